// pprof as perf_data_converter lays it out: each process has mappings and locations of its own.
//
// The model shares them among a process and its forks, so they are split here.
#include "export/pprof_writer.h"

// The id that the current process has for a location, a mapping or an image.
struct use {
	uint32_t key; // its position; an image's has IMAGE_BIT
	uint32_t id;
};

#define IMAGE_BIT (1U << 31)

struct splitter {
	struct pm_pprof_writer *writer;
	PM_TABLE(struct use) locations, mappings;
	uint32_t location_count, mapping_count;
	struct pm_buffer encoded;
};

static uint32_t mapping_id(struct splitter *splitter, uint32_t key,
			   const struct pm_mapping *mapping)
{
	struct use *use = pm_table_get(&splitter->mappings, key);
	if (use && !use->id)
		pm_pprof_put_mapping(splitter->writer, mapping,
				     use->id = ++splitter->mapping_count);
	return use ? use->id : 0;
}

static uint32_t recorded_mapping_id(struct splitter *splitter, uint32_t number)
{
	return mapping_id(splitter, number, &splitter->writer->profile->mappings.at[number - 1]);
}

static uint32_t location_id(struct splitter *splitter, uint32_t index)
{
	struct use *use = pm_table_get(&splitter->locations, index);
	if (!use || use->id)
		return use ? use->id : 0;
	const struct pm_location *location = &splitter->writer->profile->locations.at[index];
	uint32_t mapping = location->mapping ? recorded_mapping_id(splitter, location->mapping) : 0;
	if (!mapping && pm_image_is_code(location->image)) {
		struct pm_mapping whole = pm_mapping_of_image(location->image);
		mapping = mapping_id(splitter, IMAGE_BIT | location->image->id, &whole);
	}
	pm_pprof_put_location(splitter->writer, location, use->id = ++splitter->location_count,
			      mapping);
	return use->id;
}

static const struct pm_row *put_sample(struct splitter *splitter, const struct pm_row *row)
{
	const struct pm_stack *stacks = splitter->writer->profile->stacks.at;
	splitter->encoded.count = 0;
	for (uint32_t stack = row->key.stack; stack; stack = stacks[stack].parent)
		pm_put_varint(&splitter->encoded, location_id(splitter, stacks[stack].location));
	return pm_pprof_put_sample(splitter->writer, row, splitter->encoded.at,
				   splitter->encoded.count);
}

static void put_process(struct splitter *splitter, const struct pm_run *run)
{
	if (!splitter->mapping_count)
		recorded_mapping_id(splitter, run->main_mapping);
	const struct pm_row *done = NULL;
	for (size_t i = 0; i < run->row_count; i++) {
		const struct pm_row *row = &splitter->writer->profile->rows.at[run->rows[i]];
		if (!done || row >= done)
			done = put_sample(splitter, row);
	}
	pm_table_deinit(&splitter->locations);
	pm_table_deinit(&splitter->mappings);
}

void pm_pprof_put_processes(struct pm_pprof_writer *writer, const struct pm_process_run *only)
{
	struct splitter splitter = { .writer = writer };
	if (only)
		put_process(&splitter, (const struct pm_run *)only);
	else
		PM_EACH(run, &writer->profile->runs)
			put_process(&splitter, run);
	free(splitter.encoded.at);
}
