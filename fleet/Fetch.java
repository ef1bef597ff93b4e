package perfmill;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.Utils;

/**
 * Puts a recording on an executor's disk until its task ends. Only the executor's JVM has Hadoop's
 * file systems and the job's credentials, and Spark's own readers hold a file in one array of at
 * most 2 GB.
 */
public final class Fetch implements UDF1<String, String[]> {
    /** Returns a local path and null, or null and why no further attempt could succeed. */
    @Override
    public String[] call(String uri) throws IOException {
        SparkConf conf = SparkEnv.get().conf();
        Path path = new Path(URI.create(uri));
        FileSystem system = path.getFileSystem(SparkHadoopUtil.get().newConfiguration(conf));
        if (system instanceof LocalFileSystem) {
            return new String[] {path.toUri().getPath(), null};
        }

        File folder = Utils.createDirectory(Utils.getLocalDir(conf), "perfmill");
        TaskCompletionListener remove = task -> FileUtil.fullyDelete(folder);
        TaskContext.get().addTaskCompletionListener(remove);
        File copy = new File(folder, "recording");
        try {
            copy(system, system.getFileStatus(path), copy);
        } catch (FileNotFoundException | AccessControlException | AccessDeniedException error) {
            return new String[] {null, error.toString()};
        }
        return new String[] {copy.getPath(), null};
    }

    private static void copy(FileSystem system, FileStatus source, File target) throws IOException {
        if (source.isDirectory()) {
            target.mkdir();
            for (FileStatus child : system.listStatus(source.getPath())) {
                copy(system, child, new File(target, child.getPath().getName()));
            }
        } else {
            try (InputStream bytes = system.open(source.getPath())) {
                Files.copy(bytes, target.toPath());
            }
        }
        // It dates the samples of a recording that has no clock data.
        target.setLastModified(source.getModificationTime());
    }
}
