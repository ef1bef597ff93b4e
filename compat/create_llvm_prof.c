// Stands in for AutoFDO's tool, which makes a profile for clang -fprofile-sample-use.
#include "autofdo_flags.h"

#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define NEWEST_LLVM 40
#define OLDEST_LLVM 12

// Debian's packages add their version to the name.
static bool run_profdata(char **arguments)
{
	char name[32] = "llvm-profdata";
	arguments[0] = name;
	pid_t child;
	int failure, status, version = NEWEST_LLVM;
	while ((failure = posix_spawnp(&child, name, NULL, NULL, arguments, environ)) == ENOENT &&
	       version >= OLDEST_LLVM)
		snprintf(name, sizeof name, "llvm-profdata-%d", version--);
	arguments[0] = NULL;
	return !failure && waitpid(child, &status, 0) == child && status == 0;
}

// Replaces the text at path with a binary format.
static enum exit_status encode(const char *path, const char *format, bool flow_sensitive)
{
	char text[PATH_MAX], encoded[PATH_MAX + 32], option[32];
	snprintf(option, sizeof option, "--%s", format);
	bool found = realpath(path, text);
	snprintf(encoded, sizeof encoded, "%s.%d.tmp", found ? text : "", getpid());
	char *arguments[] = { NULL, "merge", "--sample", option,
			      text, "-o",    encoded,	 flow_sensitive ? "--profile-isfs" : NULL,
			      NULL };
	// An interruption waits until the temporary file is gone.
	sigset_t all, previous;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &previous);
	bool is_encoded = found && run_profdata(arguments) && rename(encoded, text) == 0;
	if (found && !is_encoded)
		unlink(encoded);
	sigprocmask(SIG_SETMASK, &previous, NULL);
	if (is_encoded)
		return DONE;
	put_line(stderr,
		 "create_llvm_prof: %s: is left as text, as llvm-profdata is missing or failed; "
		 "install LLVM, or use --format=text, which Clang reads too",
		 path);
	return FAILED;
}

static bool parse_policy(const char *name, enum pm_fdo_suffixes *suffixes)
{
	static const char *const names[] = { [PM_FDO_SELECTED_SUFFIXES] = "selected",
					     [PM_FDO_ALL_SUFFIXES] = "all",
					     [PM_FDO_NO_SUFFIXES] = "none" };
	for (*suffixes = PM_FDO_SELECTED_SUFFIXES; *suffixes < COUNT(names); ++*suffixes)
		if (strcmp(name, names[*suffixes]) == 0)
			return true;
	return false;
}

int main(int argc, char **argv)
{
	static struct autofdo_tool tool = {
		.own = { .read.binary = "a.out", .write.format = "llvm" },
		.profile = "perf.data",
	};
	struct fdo_request *own = &tool.own;
	const char *format = "text", *policy = NULL;
	const struct flag flags[] = {
		{ "out", "the profile to write", &own->request.output, VALUE },
		{ "gcov", "the same", &own->request.output, VALUE },
		{ "format", "text, or with llvm-profdata binary or extbinary", &format, VALUE },
		{ "suffix_elision_policy", "selected, all or none", &policy, VALUE },
		{ "prof_sym_list", NULL, NULL, SWITCH },
		{ "use_fs_discriminator", NULL, NULL, SWITCH },
		{ "use_discriminator_encoding", NULL, NULL, SWITCH },
		{ 0 },
	};
	parse_flags(&tool, flags, argc, argv);
	bool is_text = strcmp(format, "text") == 0;
	if (!is_text && strcmp(format, "binary") != 0 && strcmp(format, "extbinary") != 0)
		return refuse("format", format, "is not supported; use text, binary or extbinary");
	if (policy && !parse_policy(policy, &own->write.suffixes))
		return refuse("suffix_elision_policy", policy,
			      "is no policy; use selected, all or none");
	if (!own->request.output || !*own->request.output)
		return refuse("out", "", "is needed; name the profile to write");
	struct stat status;
	if (!is_text && (strcmp(own->request.output, "-") == 0 ||
			 (stat(own->request.output, &status) == 0 && !S_ISREG(status.st_mode))))
		return refuse("out", own->request.output,
			      "is no file; name one, or use --format=text");
	return (int)(run_tool(&tool)
			     ?: is_text
				? DONE
				: encode(own->request.output, format, own->written.flow_sensitive));
}
