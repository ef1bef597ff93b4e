// Prints text of any length through a small buffer, gzipped if the output's name ends in ".gz".
#ifndef PM_EXPORT_PRINTER_H
#define PM_EXPORT_PRINTER_H

#include "base/output.h"

// Small enough to stay in the cache until the kernel has copied it.
#define PM_PRINTER_SIZE (128 * PM_KIB)

struct pm_printer {
	struct pm_output *output;
	struct pm_gzip *gzip; // or NULL
	void (*pass_on)(
		struct pm_printer *printer); // takes the text in place of output, or is NULL
	bool in_markup; // JSON strings also escape "<", so that none can end a script element
	size_t count;
	char text[PM_PRINTER_SIZE];
};

// NULL if memory ran out.
struct pm_printer *pm_printer_create(struct pm_output *output);
// The same, whatever the output's name.
struct pm_printer *pm_printer_create_as(struct pm_output *output, bool gzipped);
// Writes the rest and frees the printer, if there is one. Failures are left in its output.
void pm_printer_finish(struct pm_printer **slot);

// Whether further printing would be in vain.
static inline bool pm_printer_failed(const struct pm_printer *printer)
{
	return printer->output->failure || pm_starved;
}

// pm_print_bytes() for what does not fit.
void pm_print_in_parts(struct pm_printer *printer, const char *bytes, size_t size);

// The same, without a copy, for many kilobytes at once.
void pm_print_unbuffered(struct pm_printer *printer, const void *bytes, size_t size);

PM_INLINE void pm_print_bytes(struct pm_printer *printer, const void *bytes, size_t size)
{
	if (PM_UNLIKELY(size > PM_PRINTER_SIZE - printer->count)) {
		pm_print_in_parts(printer, bytes, size);
		return;
	}
	memcpy(printer->text + printer->count, bytes, size);
	printer->count += size;
}

PM_INLINE void pm_print(struct pm_printer *printer, const char *text)
{
	pm_print_bytes(printer, text, strlen(text));
}

// As "%*d". The width is at most 20, here and below.
void pm_print_number(struct pm_printer *printer, int64_t number, unsigned width);
// As "%u" and "%x".
void pm_print_unsigned(struct pm_printer *printer, uint64_t number);
void pm_print_hex(struct pm_printer *printer, uint64_t number);
// As "%*.6f" of a millionth of the number, but exact.
void pm_print_millionths(struct pm_printer *printer, int64_t number, unsigned width);
// In quotes, with all control characters escaped. The text is valid UTF-8.
void pm_print_json_string(struct pm_printer *printer, const char *text);

// Prints a comma and a JSON member that is an array. The last argument prints the item at index.
// NOLINTBEGIN(bugprone-macro-parentheses): index is declared here
#define PM_PRINT_COLUMN(printer, name, index, length, ...)          \
	do {                                                        \
		pm_print(printer, ",");                             \
		pm_print_json_string(printer, name);                \
		pm_print(printer, ":[");                            \
		for (size_t index = 0; index < (length); index++) { \
			if (index)                                  \
				pm_print(printer, ",");             \
			__VA_ARGS__;                                \
		}                                                   \
		pm_print(printer, "]");                             \
	} while (0)
// NOLINTEND(bugprone-macro-parentheses)

#endif
