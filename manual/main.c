// Writes all files into the current directory, which must have a folder man1.
#include "manual.h"

#include <err.h>

void print_replacing(const char *text, const char *const *replacements)
{
	for (; *text; text++) {
		const char *const *replacement = replacements;
		while (*replacement && **replacement != *text)
			replacement++;
		if (*replacement)
			fputs(*replacement + 1, stdout);
		else
			putchar(*text);
	}
}

static void end_file(void)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		err(FAILED, "cannot write");
}

static void start_file(const char *path)
{
	end_file();
	if (!freopen(path, "w", stdout))
		err(FAILED, "%s", path);
}

int main(void)
{
	start_file("man1/perfmill.1");
	print_main_page();
	EACH_COMMAND(command) {
		char path[64];
		snprintf(path, sizeof path, "man1/perfmill-%s.1", (*command)->name);
		start_file(path);
		print_command_page(*command);
	}
	start_file("perfmill.bash");
	print_bash();
	start_file("perfmill.zsh");
	print_zsh();
	start_file("perfmill.fish"); // last, as the build takes it to mean that all are there
	print_fish();
	end_file();
	return DONE;
}
