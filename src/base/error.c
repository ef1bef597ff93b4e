#include "base/error.h"

#include "base/file.h"

#include <errno.h>

struct pm_error {
	enum pm_error_code code;
	char *message;
};

static char no_memory_message[] =
	"out of memory; free some, or read less with --time, --pid or --symbols names";
static struct pm_error no_memory = { PM_ERROR_MEMORY, no_memory_message };

static char no_descriptors_message[] =
	"too many open files; raise the limit with ulimit -n, or use fewer threads with -j";
static struct pm_error no_descriptors = { PM_ERROR_MEMORY, no_descriptors_message };

struct pm_error *pm_error_memory(void)
{
	return pm_starved & PM_NO_DESCRIPTORS ? &no_descriptors : &no_memory;
}

struct pm_error *pm_error_new(enum pm_error_code code, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	PM_AUTO_FREE char *message = pm_vsprintf(format, arguments);
	va_end(arguments);
	struct pm_error *error = message ? PM_NEW(struct pm_error, 1) : NULL;
	if (!error)
		return &no_memory;
	for (char *newline = message; (newline = strchr(newline, '\n'));)
		*newline = ' ';
	*error = (struct pm_error){ code, PM_TAKE(message) };
	return error;
}

static const char *remedy_for(int number)
{
	switch (number) {
	case ENOENT:
	case ENOTDIR:
	case EISDIR:
	case ELOOP:
	case ENAMETOOLONG:
		return "check the path";
	case EACCES:
	case EPERM:
	case EROFS:
		return "check its owner and permissions";
	case ENOSPC:
	case EDQUOT:
		return "free some space or choose another place";
	case EFBIG:
		return "raise the limit with ulimit -f, or choose another file system";
	case EPIPE:
		return "let the reader take all the output";
	default:
		return "check the file and its device";
	}
}

struct pm_error *pm_error_system(const char *path, const char *action)
{
	int number = errno;
	char text[128];
	if (number == ENOMEM || pm_note_shortage())
		return pm_error_memory();
	return pm_error_new(PM_ERROR_SYSTEM, "%s: cannot %s: %s; %s", path, action,
			    strerror_r(number, text, sizeof text), remedy_for(number));
}

struct pm_error *pm_error_scratch(void)
{
	char text[128];
	if (pm_note_shortage())
		return pm_error_memory();
	const char *cause = strerror_r(errno, text, sizeof text);
	return pm_error_new(
		PM_ERROR_SYSTEM,
		"%s: cannot keep a scratch file here: %s; set TMPDIR to a folder with room",
		pm_scratch_folder(), cause);
}

struct pm_error *pm_error_settle(struct pm_error *error)
{
	if (!pm_starved)
		return error;
	pm_error_destroy(error);
	return pm_error_memory();
}

enum pm_error_code pm_error_code(const struct pm_error *error)
{
	return error->code;
}

const char *pm_error_message(const struct pm_error *error)
{
	return error->message;
}

void pm_error_destroy(struct pm_error *error)
{
	if (error && error != &no_memory && error != &no_descriptors) {
		free(error->message);
		free(error);
	}
}

struct pm_error *pm_options_copy(void *copy, size_t size, const void *given)
{
	memset(copy, 0, size);
	if (!given)
		return NULL;
	size_t given_size = *(const size_t *)given;
	if (given_size < sizeof given_size)
		return pm_error_new(PM_ERROR_ARGUMENT,
				    "options: their size is not set; set .size = sizeof options");
	for (size_t i = size; i < given_size; i++)
		if (((const uint8_t *)given)[i])
			return pm_error_new(PM_ERROR_UNSUPPORTED,
					    "options: one is unknown to libperfmill %s; upgrade it",
					    pm_version());
	memcpy(copy, given, PM_MIN(size, given_size));
	return NULL;
}

const char *pm_version(void)
{
	return PM_VERSION;
}
