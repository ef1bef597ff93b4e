#include "export/firefox_tables.h"

#include "profile/tree.h"

// The tables' members are printed as they are, with PM_NO_ID for none.
struct resource {
	uint32_t key; // the lib
	uint32_t name;
};

struct function {
	struct function_key {
		uint32_t name, file, line, resource;
	} key;
};

struct frame {
	struct frame_key {
		uint32_t function, line, inline_depth, category;
	} key;
};

struct string {
	const char *key;
};

// What a thread made of a stack or a location. Those of earlier threads are stale.
struct stack_memo {
	uint32_t thread, stack, node;
};

struct location_memo {
	uint32_t thread, first_frame;
};

struct pm_firefox_tables {
	const struct pm_profile *profile;
	uint32_t *libs;			      // by image
	struct stack_memo *last_stacks;	      // by depth
	struct location_memo *location_memos; // by location
	uint32_t thread;		      // counted from 1

	PM_TABLE(struct string) strings;
	PM_TABLE(struct resource) resources;
	PM_TABLE(struct function) functions;
	PM_TABLE(struct frame) frames;
	PM_VECTOR(uint32_t) location_frames; // a run for each location, outermost first
	struct pm_tree stacks;		     // labelled with frames; node 1 is the table's row 0
};

struct pm_firefox_tables *pm_firefox_tables_create(const struct pm_profile *profile)
{
	PM_CLEANUP(pm_firefox_tables_drop)
	struct pm_firefox_tables *tables = PM_NEW(struct pm_firefox_tables, 1);
	if (!tables || !(tables->libs = PM_NEW(uint32_t, profile->images.count)) ||
	    !(tables->last_stacks = PM_NEW(struct stack_memo, (size_t)profile->max_depth + 1)) ||
	    !(tables->location_memos = PM_NEW(struct location_memo, profile->locations.count)) ||
	    !pm_tree_init(&tables->stacks))
		return NULL;
	tables->profile = profile;
	tables->thread = 1;
	for (uint32_t i = 0; i < profile->used_images.count; i++)
		tables->libs[profile->used_images.at[i]->id] = i;
	return PM_TAKE(tables);
}

static void forget_thread(struct pm_firefox_tables *tables)
{
	pm_table_deinit(&tables->strings);
	pm_table_deinit(&tables->resources);
	pm_table_deinit(&tables->functions);
	pm_table_deinit(&tables->frames);
	pm_tree_deinit(&tables->stacks);
	tables->location_frames.count = 0;
	tables->thread++;
}

void pm_firefox_tables_drop(struct pm_firefox_tables **slot)
{
	PM_AUTO_FREE struct pm_firefox_tables *tables = PM_TAKE(*slot);
	if (!tables)
		return;
	forget_thread(tables);
	pm_free(tables->libs);
	pm_free(tables->last_stacks);
	pm_free(tables->location_memos);
	pm_free(tables->location_frames.at);
}

static enum pm_firefox_category category_of(const struct pm_location *location)
{
	const struct pm_image *image = location->image;
	if (!pm_image_is_code(image))
		return PM_FIREFOX_OTHER;
	return pm_image_in_kernel(image)      ? PM_FIREFOX_KERNEL
	       : pm_image_is_generated(image) ? PM_FIREFOX_GENERATED
					      : PM_FIREFOX_USER;
}

static uint32_t add_resource(struct pm_firefox_tables *tables, const struct pm_image *image)
{
	if (!pm_image_is_code(image))
		return PM_NO_ID;
	size_t known = tables->resources.count;
	uint32_t id = pm_table_id(&tables->resources, tables->libs[image->id]);
	if (tables->resources.count > known)
		tables->resources.at[id].name =
			pm_table_id(&tables->strings, pm_base_name(image->object.path));
	return id;
}

static void add_frames(struct pm_firefox_tables *tables, const struct pm_location *location)
{
	struct function_key function = { .resource = add_resource(tables, location->image) };
	struct frame_key frame = { .category = category_of(location) };
	for (; frame.inline_depth < location->line_count; frame.inline_depth++) {
		const struct pm_line *line =
			&location->lines[location->line_count - 1 - frame.inline_depth];
		function.name = pm_table_id(&tables->strings, line->function);
		function.file = *line->file ? pm_table_id(&tables->strings, line->file) : PM_NO_ID;
		function.line = line->function_line ?: PM_NO_ID;
		frame.function = pm_table_id(&tables->functions, function);
		frame.line = line->line ?: PM_NO_ID;
		pm_push(&tables->location_frames, pm_table_id(&tables->frames, frame));
	}
}

static uint32_t add_location(struct pm_firefox_tables *tables, uint32_t node, uint32_t number)
{
	const struct pm_location *location = &tables->profile->locations.at[number];
	struct location_memo *memo = &tables->location_memos[number];
	if (memo->thread != tables->thread) {
		*memo = (struct location_memo){ tables->thread,
						(uint32_t)tables->location_frames.count };
		add_frames(tables, location);
	}
	for (uint32_t i = 0; i < location->line_count && !pm_starved; i++)
		node = pm_tree_child(&tables->stacks, node,
				     tables->location_frames.at[memo->first_frame + i]);
	return node;
}

uint32_t pm_firefox_tables_add(struct pm_firefox_tables *tables, uint32_t stack)
{
	const struct pm_stack *stacks = tables->profile->stacks.at;
	struct stack_memo *last = tables->last_stacks;
	const uint32_t depth = stacks[stack].depth;
	uint32_t known = depth;
	for (; known && (last[known].stack != stack || last[known].thread != tables->thread);
	     known--, stack = stacks[stack].parent)
		last[known] = (struct stack_memo){ .thread = tables->thread, .stack = stack };
	for (; known < depth; known++)
		last[known + 1].node = add_location(tables, last[known].node,
						    stacks[last[known + 1].stack].location);
	return last[depth].node - 1;
}

void pm_firefox_print_id(struct pm_printer *printer, uint32_t id)
{
	if (id == PM_NO_ID)
		pm_print(printer, "null");
	else
		pm_print_number(printer, id, 0);
}

static void start_table(struct pm_printer *printer, const char *name, size_t length)
{
	pm_print(printer, ",\n\"");
	pm_print(printer, name);
	pm_print(printer, "\":{\"length\":");
	pm_print_number(printer, (int64_t)length, 0);
}

static void print_constant(struct pm_printer *printer, const char *name, size_t length,
			   const char *value)
{
	PM_PRINT_COLUMN(printer, name, i, length, pm_print(printer, value));
}

// A column of the member that each item of a table has.
#define PRINT_MEMBER(printer, name, table, member)        \
	PM_PRINT_COLUMN(printer, name, i, (table)->count, \
			pm_firefox_print_id(printer, (table)->at[i].member))

static void print_stacks(const struct pm_firefox_tables *tables, struct pm_printer *printer)
{
	const struct pm_tree_node *nodes = tables->stacks.nodes.at + 1;
	size_t length = tables->stacks.nodes.count - 1;
	start_table(printer, "stackTable", length);
	PM_PRINT_COLUMN(printer, "prefix", i, length,
			pm_firefox_print_id(printer, nodes[i].key.parent - 1));
	PM_PRINT_COLUMN(printer, "frame", i, length,
			pm_firefox_print_id(printer, nodes[i].key.label));
	pm_print(printer, "}");
}

static void print_frames(const struct pm_firefox_tables *tables, struct pm_printer *printer)
{
	size_t length = tables->frames.count;
	start_table(printer, "frameTable", length);
	PRINT_MEMBER(printer, "func", &tables->frames, key.function);
	PRINT_MEMBER(printer, "line", &tables->frames, key.line);
	PRINT_MEMBER(printer, "inlineDepth", &tables->frames, key.inline_depth);
	PRINT_MEMBER(printer, "category", &tables->frames, key.category);
	print_constant(printer, "subcategory", length, "0");
	print_constant(printer, "address", length, "-1");
	print_constant(printer, "column", length, "null");
	print_constant(printer, "nativeSymbol", length, "null");
	print_constant(printer, "innerWindowID", length, "0");
	pm_print(printer, "}");
}

static void print_functions(const struct pm_firefox_tables *tables, struct pm_printer *printer)
{
	size_t length = tables->functions.count;
	start_table(printer, "funcTable", length);
	PRINT_MEMBER(printer, "name", &tables->functions, key.name);
	PRINT_MEMBER(printer, "fileName", &tables->functions, key.file);
	PRINT_MEMBER(printer, "lineNumber", &tables->functions, key.line);
	// Here none is -1.
	PM_PRINT_COLUMN(printer, "resource", i, length,
			pm_print_number(printer, (int32_t)tables->functions.at[i].key.resource, 0));
	print_constant(printer, "columnNumber", length, "null");
	print_constant(printer, "isJS", length, "false");
	print_constant(printer, "relevantForJS", length, "false");
	pm_print(printer, "}");
}

static void print_resources(const struct pm_firefox_tables *tables, struct pm_printer *printer)
{
	static const char library_type[] = "1";
	size_t length = tables->resources.count;
	start_table(printer, "resourceTable", length);
	PRINT_MEMBER(printer, "lib", &tables->resources, key);
	PRINT_MEMBER(printer, "name", &tables->resources, name);
	print_constant(printer, "host", length, "null");
	print_constant(printer, "type", length, library_type);
	pm_print(printer, "}");
}

void pm_firefox_tables_flush(struct pm_firefox_tables *tables, struct pm_printer *printer)
{
	print_stacks(tables, printer);
	print_frames(tables, printer);
	print_functions(tables, printer);
	print_resources(tables, printer);
	PM_PRINT_COLUMN(printer, "stringArray", i, tables->strings.count,
			pm_print_json_string(printer, tables->strings.at[i].key));
	forget_thread(tables);
	pm_tree_init(&tables->stacks);
}
