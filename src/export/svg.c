// Writes a flame graph as SVG, with its root at the top.
//
// The picture is whole without its script. In a browser, web/svg.js draws it again from three
// tables in the file, which also hold the boxes that are too narrow to see before a zoom.
#include "export/assets.h"
#include "export/formats.h"
#include "export/svg_text.h"

#include <math.h>
#include <stdio.h>

PM_ASSET(pm_svg_script, "svg.js");
PM_ASSET(pm_svg_style, "svg.css");

// In pixels. The script reads these from the file.
#define WIDTH 1200
#define MARGIN 12
#define TOP 104
#define ROW 17
#define PADDING 3
#define COLUMN 6.63 // of any monospace font at the style's size
#define NARROWEST 1.5
#define LEAST_COLUMNS 3

#define GRAPH_WIDTH (WIDTH - 2 * MARGIN)
#define TITLE_COLUMNS 84
#define TOOLTIP_COLUMNS 300
#define SHADES 4
// A change of less than this part of the whole is paler, however large it is for its box.
#define NOTABLE_CHANGE 0.01

struct size_entry {
	struct pm_flame_size key;
};

struct picture {
	struct pm_flame flame;
	struct pm_printer *printer;
	double scale; // pixels for a weight of 1
};

// Only for markup and numbers. Those are whole or formatted by hand, as a locale may have a comma.
static PM_PRINTF(2) void print_markup(struct pm_printer *printer, const char *format, ...)
{
	char text[512];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	pm_print(printer, text);
}

#define TENTHS "%ld.%ld"
#define IN_TENTHS(pixels) lrint((pixels)*10) / 10, lrint((pixels)*10) % 10

// A class of web/svg.css.
static const char *colour_of(const struct picture *picture, const struct pm_flame_box *box)
{
	static const char *const by_kind[][SHADES] = {
		[PM_FRAME_NATIVE] = { "n0", "n1", "n2", "n3" },
		[PM_FRAME_KERNEL] = { "k0", "k1", "k2", "k3" },
		[PM_FRAME_GENERATED] = { "j0", "j1", "j2", "j3" },
		[PM_FRAME_OTHER] = { "o", "o", "o", "o" },
		[PM_FRAME_THREAD] = { "t", "t", "t", "t" },
	};
	static const char *const by_change[][SHADES + 1] = { { "e", "s0", "s1", "s2", "s3" },
							     { "e", "g0", "g1", "g2", "g3" } };
	const struct pm_flame *flame = &picture->flame;
	if (flame->kind == PM_FLAME_PLAIN) {
		const char *name = flame->names.at[box->name].key;
		return by_kind[box->kind][pm_hash_key(name, strlen(name)) % SHADES];
	}
	struct pm_flame_weights total = box->size.total;
	double change = fabs(total.after - total.before);
	double strength = change / fmax(fmax(total.before, total.after),
					fmax(NOTABLE_CHANGE * flame->boxes.at->size.width, 1));
	size_t shade = (strength > 0.03) + (strength > 0.1) + (strength > 0.25) + (strength > 0.5);
	return by_change[total.after > total.before][shade];
}

static const char *mark_of(const struct picture *picture, const struct pm_flame_box *box)
{
	bool gone = picture->flame.kind == PM_FLAME_COMPARISON && !box->size.total.after;
	return gone ? " gone" : box->inlined ? " inlined" : "";
}

// The longest form of the name that fits, as in web/svg.js.
static void print_label(struct picture *picture, const struct pm_flame_box *box, size_t columns)
{
	const char *name = picture->flame.names.at[box->name].key;
	const char *change = pm_svg_change(&picture->flame, box->size.total);
	change = columns >= 2 * strlen(change) + LEAST_COLUMNS ? change : "";
	columns -= strlen(change);
	pm_svg_print_name(picture->printer, name, columns);
	pm_print(picture->printer, change);
}

static void print_rectangle(struct pm_printer *printer, double x, uint32_t row, double width)
{
	print_markup(printer,
		     "<rect x=\"" TENTHS "\" y=\"%u\" width=\"" TENTHS "\" height=\"%d\"/>",
		     IN_TENTHS(x), TOP + row * ROW, IN_TENTHS(width), ROW - 1);
}

static void print_box(struct picture *picture, const struct pm_flame_box *box, double x)
{
	struct pm_printer *printer = picture->printer;
	double width = box->size.width * picture->scale;
	print_markup(printer, "<g class=\"%s%s\"><title>", colour_of(picture, box),
		     mark_of(picture, box));
	pm_svg_print_within(printer, picture->flame.names.at[box->name].key, TOOLTIP_COLUMNS);
	pm_print(printer, box->inlined ? " [inlined] (" : " (");
	pm_svg_print(printer, pm_svg_figures(&picture->flame, box->size.total));
	pm_print(printer, ")</title>");
	print_rectangle(printer, x, box->depth, width);
	double columns = (width - 2 * PADDING) / COLUMN;
	if (columns >= LEAST_COLUMNS) {
		print_markup(printer, "<text x=\"" TENTHS "\" y=\"%u\">", IN_TENTHS(x + PADDING),
			     TOP + box->depth * ROW + ROW - 5);
		print_label(picture, box, (size_t)columns);
		pm_print(printer, "</text>");
	}
	pm_print(printer, "</g>\n");
}

static bool is_visible(const struct picture *picture, const struct pm_flame_box *box)
{
	return box->depth < PM_FLAME_ROWS && box->size.width * picture->scale >= NARROWEST;
}

// The callees of one box: where the next goes, and where the last will end.
struct span {
	double next, end;
};

static void print_rest(struct pm_printer *printer, struct span span, uint32_t row)
{
	if (span.end - span.next < NARROWEST)
		return;
	pm_print(printer, "<g class=\"rest\">");
	print_rectangle(printer, span.next, row, span.end - span.next);
	pm_print(printer, "</g>\n");
}

static void print_boxes(struct picture *picture)
{
	struct span spans[PM_FLAME_ROWS + 1] = { { MARGIN, MARGIN } };
	uint32_t open = 0;
	PM_EACH(box, &picture->flame.boxes) {
		if (!is_visible(picture, box))
			continue;
		for (; open > box->depth; open--)
			print_rest(picture->printer, spans[open], open);
		double x = spans[open].next;
		print_box(picture, box, x);
		spans[open].next += box->size.width * picture->scale;
		spans[++open] = (struct span){ x, x + box->size.callees * picture->scale };
	}
	for (; open; open--)
		print_rest(picture->printer, spans[open], open);
}

static void print_key(struct pm_printer *printer, int *x, const char *colour, const char *text)
{
	print_markup(printer,
		     "<g class=\"%s\"><rect x=\"%d\" y=\"%d\" width=\"14\" height=\"11\"/>"
		     "<text x=\"%d\" y=\"%d\">%s</text></g>\n",
		     colour, *x, TOP - 25, *x + 19, TOP - 16, text);
	*x += *text ? 34 + (int)(COLUMN * (double)strlen(text)) : 14;
}

static void print_legend(struct picture *picture)
{
	static const char *const kinds[][2] = {
		[PM_FRAME_NATIVE] = { "n1", "native" },
		[PM_FRAME_KERNEL] = { "k1", "kernel" },
		[PM_FRAME_GENERATED] = { "j1", "generated" },
		[PM_FRAME_OTHER] = { "o", "not code" },
		[PM_FRAME_THREAD] = { "t", "thread" },
	};
	static const char *const changes[][2] = {
		{ "s3", "" }, { "s2", "" }, { "s1", "" }, { "s0", "less" }, { "e", "same" },
		{ "g0", "" }, { "g1", "" }, { "g2", "" }, { "g3", "more" }
	};
	struct pm_printer *printer = picture->printer;
	enum pm_flame_kind kind = picture->flame.kind;
	bool present[PM_COUNT(kinds)] = { 0 }, has_inlined = false;
	PM_EACH(box, &picture->flame.boxes) {
		present[box->kind] |= box->depth > 0;
		has_inlined |= box->inlined;
	}
	int x = MARGIN;
	pm_print(printer, "<g id=\"legend\">\n");
	for (size_t i = 0; kind == PM_FLAME_PLAIN && i < PM_COUNT(kinds); i++)
		if (present[i])
			print_key(printer, &x, kinds[i][0], kinds[i][1]);
	for (size_t i = 0; kind != PM_FLAME_PLAIN && i < PM_COUNT(changes); i++)
		print_key(printer, &x, changes[i][0], changes[i][1]);
	if (kind == PM_FLAME_COMPARISON)
		print_key(printer, &x, "s3 gone", "gone");
	if (has_inlined)
		print_key(printer, &x, kind == PM_FLAME_PLAIN ? "n1 inlined" : "e inlined",
			  "inlined");
	print_key(printer, &x, "rest", "not drawn");
	if (kind != PM_FLAME_PLAIN)
		print_markup(printer, "<text x=\"%d\" y=\"%d\">Width: %s</text>\n", x, TOP - 16,
			     kind == PM_FLAME_SIGNED
				     ? "weight, whatever its sign"
				     : "the greater of base and new, for each stack");
	pm_print(printer, "</g>\n");
}

static void print_line(struct pm_printer *printer, const char *id, int y, const char *text,
		       size_t columns)
{
	print_markup(printer, "<text id=\"%s\" x=\"%d\" y=\"%d\">", id, MARGIN, y);
	pm_svg_print_within(printer, text, columns);
	pm_print(printer, "</text>\n");
}

static void print_head(struct picture *picture, const struct pm_profile *profile, const char *title)
{
	struct pm_printer *printer = picture->printer;
	uint32_t rows = 2;
	PM_EACH(box, &picture->flame.boxes)
		if (is_visible(picture, box))
			rows = PM_MAX(rows, box->depth + 2);
	unsigned height = TOP + rows * ROW + MARGIN;
	print_markup(printer,
		     "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
		     "viewBox=\"0 0 %d %u\">\n<title>",
		     WIDTH, height, WIDTH, height);
	pm_svg_print(printer, title);
	pm_print(printer, "</title>\n<style>\n");
	pm_print(printer, pm_svg_style);
	pm_print(printer, "</style>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
	const size_t columns = (size_t)(GRAPH_WIDTH / COLUMN);
	print_line(printer, "heading", 28, title, TITLE_COLUMNS);
	print_line(printer, "totals", 48, pm_svg_totals(&picture->flame, profile), columns);
	print_line(printer, "trust", 66, pm_svg_trust(&picture->flame, profile), columns);
	if (picture->scale)
		print_legend(picture);
	else
		print_line(printer, "empty", TOP, "No samples to draw.", columns);
}

// ---- The script's tables: a line for each item, with tabs between its fields

static void print_field(struct pm_printer *printer, double number)
{
	pm_print_number(printer, llrint(fmin(number, 0x1p62)), 0);
	pm_print(printer, "\t");
}

static void print_names(struct picture *picture)
{
	struct pm_flame *flame = &picture->flame;
	PM_AUTO_FREE bool *has_box = PM_NEW(bool, flame->names.count);
	if (!has_box)
		return;
	PM_EACH(box, &flame->boxes)
		has_box[box->name] = true;
	pm_print(picture->printer, "<metadata id=\"names\">");
	for (size_t i = 0; i < flame->names.count; i++) {
		const struct pm_flame_name *name = &flame->names.at[i];
		print_field(picture->printer, name->total.before);
		print_field(picture->printer, name->total.after);
		pm_svg_print(picture->printer, name->key);
		if (has_box[i])
			pm_svg_print_scopes(picture->printer, name->key);
		pm_print(picture->printer, "\n");
	}
	pm_print(picture->printer, "</metadata>\n");
}

static void print_tables(struct picture *picture)
{
	struct pm_printer *printer = picture->printer;
	PM_TABLE(struct size_entry) sizes = { 0 };
	print_names(picture);
	pm_print(printer, "<metadata id=\"boxes\">");
	PM_EACH(box, &picture->flame.boxes)
		print_markup(printer, "%u\t%u\t%u\t%s%s\n", box->depth, box->name,
			     pm_table_id(&sizes, box->size), colour_of(picture, box),
			     mark_of(picture, box));
	pm_print(printer, "</metadata>\n<metadata id=\"sizes\">");
	PM_EACH(size, &sizes) {
		print_field(printer, size->key.total.before);
		print_field(printer, size->key.total.after);
		print_field(printer, size->key.width);
		print_field(printer, size->key.callees);
		pm_svg_print(printer, pm_svg_figures(&picture->flame, size->key.total));
		print_markup(printer, "\t%s\n", pm_svg_change(&picture->flame, size->key.total));
	}
	pm_print(printer, "</metadata>\n");
	pm_table_deinit(&sizes);
}

void pm_export_svg(const struct pm_profile *profile, const struct pm_write_options *options,
		   struct pm_output *output)
{
	static const char *const sides[] = { [PM_FLAME_PLAIN] = ",",
					     [PM_FLAME_SIGNED] = "negative,positive",
					     [PM_FLAME_COMPARISON] = "base,new" };
	PM_CLEANUP(pm_printer_finish) struct pm_printer *printer = pm_printer_create(output);
	struct picture picture = { .printer = printer };
	if (printer && pm_flame_init(&picture.flame, profile, options->weight)) {
		double width = picture.flame.boxes.at->size.width;
		picture.scale = width ? GRAPH_WIDTH / width : 0;
		const char *title = options->title ?: pm_svg_title(profile);
		print_head(&picture, profile, pm_intern(&picture.flame.strings, title));
		print_markup(
			printer,
			"<g id=\"frames\" data-sides=\"%s\" data-layout=\"%d %d %d %d %d %d " TENTHS
			" %de-2\">\n",
			sides[picture.flame.kind], MARGIN, TOP, ROW, PM_FLAME_ROWS, PADDING,
			LEAST_COLUMNS, IN_TENTHS(NARROWEST), (int)lrint(100 * COLUMN));
		print_boxes(&picture);
		pm_print(printer, "</g>\n");
		if (width) {
			print_tables(&picture);
			pm_print(printer, "<script><![CDATA[\n");
			pm_print(printer, pm_svg_script);
			pm_print(printer, "]]></script>\n");
		}
		pm_print(printer, "</svg>\n");
	}
	pm_flame_deinit(&picture.flame);
}
