"""A standalone Spark cluster on the loopback address, and the fleet job on it."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from .environment import BUILD, ROOT, lacking, tool

BUNDLE = BUILD / "fleet"
LOOPBACK = "127.0.0.1"
PATIENCE = 500  # seconds
_SETTINGS = {
    "spark.master.rest.enabled": "false",
    "spark.ui.enabled": "false",
    "spark.driver.host": LOOPBACK,
    "spark.executor.memory": "600m",
    "spark.network.timeout": PATIENCE,
    "spark.worker.timeout": PATIENCE,
    # These only save the time spent in waiting for a dead executor.
    "spark.shuffle.io.maxRetries": 0,
    "spark.locality.wait": 0,
    # A file system that is not the local one to the job, and that needs no server.
    "spark.hadoop.fs.viewfs.mounttable.remote.linkFallback": "file:///",
}


def remote(path):
    return f"viewfs://remote{path}"


def _log_of(process):
    return process.log.read_text(errors="replace")


def wait_for(find, process):
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline and process.poll() is None, _log_of(process)[-6000:]
        time.sleep(0.02)
    return found


def _parent(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


class Cluster(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        bundled = subprocess.run([ROOT / "fleet/bundle", BUILD], capture_output=True, text=True)
        if bundled.returncode:
            lacking(f"Spark and a JDK:\n{bundled.stderr}")
        self.home, self.folder, self.processes = Path(bundled.stdout.strip()), folder, []
        (folder / "spark-defaults.conf").write_text(
            "".join(f"{key} {value}\n" for key, value in _SETTINGS.items())
        )
        self.environment = {
            **os.environ,
            "SPARK_HOME": self.home,
            "SPARK_CONF_DIR": folder,
            "SPARK_LOCAL_IP": LOOPBACK,
            "SPARK_LOCAL_HOSTNAME": "localhost",
            "SPARK_LOCAL_DIRS": folder / "local",
            "PYSPARK_PYTHON": sys.executable,
            "PERF_BUILDID_DIR": "/nonexistent",
            # These programs end before an optimizing compiler pays.
            "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        }

    def start(self):
        master = self._start_daemon("master", "master.Master")
        self.url = wait_for(lambda: re.search(r"spark://\S+:\d+", _log_of(master)), master)[0]
        self.workers = [
            self._start_daemon(
                name, "worker.Worker", "-c", 1, "-m", "1g", "-d", self.folder / name, self.url
            ).pid
            for name in ("worker-1", "worker-2")
        ]

    def _start_daemon(self, name, main_class, *arguments):
        where = ("--host", LOOPBACK, "--port", 0, "--webui-port", 0)
        return self._start(
            name, "spark-class", f"org.apache.spark.deploy.{main_class}", *where, *arguments
        )

    def _start(self, name, program, *arguments):
        log = self.folder / f"{name}.log"
        mortal = (tool("setpriv"), "--pdeathsig", "TERM")  # even if the test is killed
        with open(log, "wb") as output:
            process = subprocess.Popen(
                [*mortal, self.home / "bin" / program, *map(str, arguments)],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.callback(self._stop, process)
        self.processes.append(process)
        process.log = log
        return process

    @staticmethod
    def _stop(process):
        """A worker's executors are in its group. Their Python ends with them."""
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def submit(self, *arguments, perfmill=BUNDLE / "perfmill"):
        shipped = ("--files", perfmill, "--jars", BUNDLE / "fetch.jar")
        name = f"job-{len(self.processes)}"
        job = (ROOT / "fleet/job.py", *arguments)
        return self._start(name, "spark-submit", "--master", self.url, *shipped, *job)

    def kill_executor_of(self, pid):
        """pid is the executor or runs below it."""
        while _parent(pid) not in self.workers:
            pid = _parent(pid)
        os.kill(pid, signal.SIGKILL)

    def executor_writing(self, text):
        """One that has a file open whose path holds text, or None."""
        for worker in self.workers:
            with contextlib.suppress(OSError):  # processes and files come and go
                for children in Path(f"/proc/{worker}/task").glob("*/children"):
                    for pid in children.read_text().split():
                        if any(text in os.readlink(fd) for fd in Path(f"/proc/{pid}/fd").iterdir()):
                            return int(pid)

    def listening_addresses(self):
        """Of the daemons, the drivers and the executors."""
        sessions = {process.pid for process in self.processes}
        listing = subprocess.check_output([tool("ss"), "-Hltnp"], text=True)
        addresses = set()
        for address, pid in re.findall(r"(\S+):\d+ .*pid=(\d+)", listing):
            with contextlib.suppress(ProcessLookupError):
                if os.getsid(int(pid)) in sessions:
                    addresses.add(address.strip("[]").removeprefix("::ffff:"))
        return addresses


def finish(job, status=0):
    """What the job itself said."""
    job.wait(PATIENCE)
    log = _log_of(job)
    assert job.returncode == status, log[-6000:]
    return re.findall(r"^perfmill: (.*)", log, re.MULTILINE)
