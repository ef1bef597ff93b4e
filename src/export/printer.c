#include "export/printer.h"

#include "base/characters.h"
#include "base/intern.h"

#include <stdio.h>
#include <zlib.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16) // the 16 asks for gzip's header
#define GZIP_MEMORY_LEVEL 8
#define NUMBER_SIZE 32
#define MILLION 1000000

struct pm_gzip {
	z_stream stream;
	uint8_t packed[PM_PRINTER_SIZE];
};

struct pm_printer *pm_printer_create(struct pm_output *output)
{
	return pm_printer_create_as(output, pm_ends_with(output->name, ".gz"));
}

struct pm_printer *pm_printer_create_as(struct pm_output *output, bool gzipped)
{
	PM_AUTO_FREE struct pm_printer *printer = PM_NEW(struct pm_printer, 1);
	if (!printer)
		return NULL;
	printer->output = output;
	if (gzipped) {
		PM_AUTO_FREE struct pm_gzip *gzip = PM_NEW(struct pm_gzip, 1);
		if (!gzip || deflateInit2(&gzip->stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
					  GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
			return pm_allocated(NULL);
		printer->gzip = PM_TAKE(gzip);
	}
	return PM_TAKE(printer);
}

static void write_packed(struct pm_printer *printer, bool last)
{
	struct pm_gzip *gzip = printer->gzip;
	gzip->stream.next_in = (Bytef *)printer->text;
	gzip->stream.avail_in = (uInt)printer->count;
	do {
		gzip->stream.next_out = gzip->packed;
		gzip->stream.avail_out = sizeof gzip->packed;
		deflate(&gzip->stream, last ? Z_FINISH : Z_NO_FLUSH);
		pm_output_write(printer->output, gzip->packed,
				sizeof gzip->packed - gzip->stream.avail_out);
	} while (!gzip->stream.avail_out);
}

static void flush(struct pm_printer *printer, bool last)
{
	if (printer->pass_on)
		printer->pass_on(printer);
	else if (printer->gzip)
		write_packed(printer, last);
	else
		pm_output_write(printer->output, printer->text, printer->count);
	printer->count = 0;
}

void pm_print_unbuffered(struct pm_printer *printer, const void *bytes, size_t size)
{
	// What deflate makes of a text depends on where it is cut.
	if (printer->gzip) {
		pm_print_in_parts(printer, bytes, size);
		return;
	}
	flush(printer, false);
	pm_output_write(printer->output, bytes, size);
}

void pm_printer_finish(struct pm_printer **slot)
{
	PM_AUTO_FREE struct pm_printer *printer = PM_TAKE(*slot);
	if (!printer)
		return;
	if (!pm_printer_failed(printer))
		flush(printer, true);
	if (printer->gzip)
		deflateEnd(&printer->gzip->stream);
	free(printer->gzip);
}

void pm_print_in_parts(struct pm_printer *printer, const char *bytes, size_t size)
{
	while (size) {
		if (printer->count == PM_PRINTER_SIZE)
			flush(printer, false);
		size_t part = PM_MIN(size, PM_PRINTER_SIZE - printer->count);
		memcpy(printer->text + printer->count, bytes, part);
		printer->count += part;
		bytes += part;
		size -= part;
	}
}

// Puts at least count digits before end, and returns their start.
PM_INLINE char *put_digits(char *end, uint64_t number, unsigned count)
{
	for (unsigned i = 0; i < count || number; i++, number /= 10)
		*--end = (char)('0' + number % 10);
	return end;
}

PM_INLINE void print_decimal(struct pm_printer *printer, int64_t number, unsigned width,
			     bool millionths)
{
	char text[2 * NUMBER_SIZE], *end = text + NUMBER_SIZE, *start = end;
	memset(text, ' ', sizeof text);
	uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
	if (millionths) {
		start = put_digits(start, size % MILLION, 6);
		*--start = '.';
		size /= MILLION;
	}
	start = put_digits(start, size, 1);
	if (number < 0)
		*--start = '-';
	size_t length = PM_MAX((size_t)(end - start), width);
	if (PM_PRINTER_SIZE - printer->count < NUMBER_SIZE)
		flush(printer, false);
	// A copy of constant size needs no call. What it takes along is overwritten next.
	memcpy(printer->text + printer->count, end - length, NUMBER_SIZE);
	printer->count += length;
}

void pm_print_number(struct pm_printer *printer, int64_t number, unsigned width)
{
	print_decimal(printer, number, width, false);
}

void pm_print_unsigned(struct pm_printer *printer, uint64_t number)
{
	char text[NUMBER_SIZE], *end = text + sizeof text, *start = put_digits(end, number, 1);
	pm_print_bytes(printer, start, (size_t)(end - start));
}

void pm_print_hex(struct pm_printer *printer, uint64_t number)
{
	char text[NUMBER_SIZE], *end = text + sizeof text, *start = end;
	do
		*--start = "0123456789abcdef"[number % 16];
	while (number /= 16);
	pm_print_bytes(printer, start, (size_t)(end - start));
}

void pm_print_millionths(struct pm_printer *printer, int64_t number, unsigned width)
{
	print_decimal(printer, number, width, true);
}

void pm_print_json_string(struct pm_printer *printer, const char *text)
{
	pm_print(printer, "\"");
	const char *plain = text;
	for (; *text; text++) {
		bool is_special =
			*text == '"' || *text == '\\' || (*text == '<' && printer->in_markup);
		size_t size = pm_control_size(text) ?: is_special;
		if (!size)
			continue;
		pm_print_bytes(printer, plain, (size_t)(text - plain));
		text += size - 1;
		plain = text + 1;
		char escape[sizeof "\\u0000"];
		snprintf(escape, sizeof escape, "\\u%04x", (unsigned char)*text);
		pm_print(printer, escape);
	}
	pm_print(printer, plain);
	pm_print(printer, "\"");
}
