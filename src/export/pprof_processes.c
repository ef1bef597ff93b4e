// pprof as perf_data_converter lays it out: each process has mappings and locations of its own.
//
// The model shares them among a process and its forks, so they are split here.
#include "export/pprof_writer.h"

// What the current process has made of a location or a mapping.
struct use {
	size_t process; // its position plus 1
	uint64_t id;
};

struct splitter {
	struct pm_pprof_writer *writer;
	size_t process;
	struct use *locations, *mappings, *images;
	uint64_t location_count, mapping_count;
	struct pm_buffer encoded;
};

static uint64_t mapping_id(struct splitter *splitter, struct use *use,
			   const struct pm_mapping *mapping)
{
	if (use->process != splitter->process) {
		*use = (struct use){ splitter->process, ++splitter->mapping_count };
		pm_pprof_put_mapping(splitter->writer, mapping, use->id);
	}
	return use->id;
}

static uint64_t recorded_mapping_id(struct splitter *splitter, uint32_t number)
{
	return mapping_id(splitter, &splitter->mappings[number - 1],
			  &splitter->writer->profile->mappings.at[number - 1]);
}

static uint64_t location_id(struct splitter *splitter, uint32_t index)
{
	struct use *use = &splitter->locations[index];
	if (use->process == splitter->process)
		return use->id;
	const struct pm_location *location = &splitter->writer->profile->locations.at[index];
	uint64_t mapping = location->mapping ? recorded_mapping_id(splitter, location->mapping) : 0;
	if (!mapping && pm_image_is_code(location->image)) {
		struct pm_mapping whole = pm_mapping_of_image(location->image);
		mapping = mapping_id(splitter, &splitter->images[location->image->id], &whole);
	}
	*use = (struct use){ splitter->process, ++splitter->location_count };
	pm_pprof_put_location(splitter->writer, location, use->id, mapping);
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

static void splitter_deinit(struct splitter *splitter)
{
	free(splitter->locations);
	free(splitter->mappings);
	free(splitter->images);
	free(splitter->encoded.at);
}

void pm_pprof_put_processes(struct pm_pprof_writer *writer, const struct pm_process_run *only)
{
	const struct pm_profile *profile = writer->profile;
	PM_CLEANUP(splitter_deinit)
	struct splitter splitter = {
		.writer = writer,
		.locations = PM_NEW(struct use, profile->locations.count),
		.mappings = PM_NEW(struct use, profile->mappings.count),
		.images = PM_NEW(struct use, profile->images.count),
	};
	if (!profile->runs.count)
		return;
	const struct pm_run *first = only ? (const struct pm_run *)only : profile->runs.at;
	const struct pm_run *end = only ? first + 1 : first + profile->runs.count;
	for (const struct pm_run *run = first; run < end && !pm_out_of_memory; run++) {
		splitter.process = (size_t)(run - first) + 1;
		if (run == first)
			recorded_mapping_id(&splitter, run->main_mapping);
		const struct pm_row *done = NULL;
		for (size_t i = 0; i < run->row_count; i++) {
			const struct pm_row *row = &profile->rows.at[run->rows[i]];
			if (!done || row >= done)
				done = put_sample(&splitter, row);
		}
	}
}
