// Writes pprof's profile.proto.
#include "export/pprof_writer.h"

#include <libdeflate.h>

// Higher levels take longer than all the rest of a conversion, for a file a quarter smaller.
#define COMPRESSION_LEVEL 1

// Those of a pprof input keep their numbers. pprof takes the first for the program.
static void put_mappings(struct pm_pprof_writer *writer, uint32_t *ids_by_image)
{
	const struct pm_profile *profile = writer->profile;
	uint32_t count = 0;
	PM_EACH(mapping, &profile->mappings)
		pm_pprof_put_mapping(writer, mapping, ++count);
	if (count)
		return;
	for (int programs_only = 1; programs_only >= 0; programs_only--) {
		PM_EACH(image, &profile->used_images) {
			if (ids_by_image[(*image)->id] ||
			    (programs_only && (count || !(*image)->is_program)))
				continue;
			struct pm_mapping mapping = pm_mapping_of_image(*image);
			pm_pprof_put_mapping(writer, &mapping,
					     ids_by_image[(*image)->id] = ++count);
		}
	}
}

// A sample lists its locations leaf first. Walking the tree, each is encoded once, in front of its
// callers'.
static void put_samples(struct pm_pprof_writer *writer, uint32_t no_frames)
{
	const struct pm_profile *profile = writer->profile;
	size_t room = (size_t)profile->max_depth * PM_MAX_VARINT;
	PM_AUTO_FREE uint8_t *encoded = pm_alloc_raw(room, 1);
	PM_AUTO_FREE size_t *sizes = PM_NEW(size_t, (size_t)profile->max_depth + 1);
	const struct pm_row *row = profile->rows.at;
	for (size_t i = 1; encoded && sizes && i < profile->stacks.count && !pm_starved; i++) {
		const struct pm_stack *stack = &profile->stacks.at[i];
		size_t size = sizes[stack->depth - 1];
		if (stack->location != no_frames) {
			size += pm_varint_size(stack->location + 1ULL);
			pm_store_varint(encoded + room - size, stack->location + 1ULL);
		}
		sizes[stack->depth] = size;

		while (row < profile->rows.at + profile->rows.count && row->key.stack == i)
			row = pm_pprof_put_sample(writer, row, encoded + room - size, size);
	}
}

static void put_shared_by_processes(struct pm_pprof_writer *writer)
{
	const struct pm_profile *profile = writer->profile;
	PM_AUTO_FREE uint32_t *mapping_ids = PM_NEW(uint32_t, profile->images.count);
	if (!mapping_ids)
		return;
	put_mappings(writer, mapping_ids);
	uint32_t no_frames = PM_NO_ID;
	for (uint32_t i = 0; i < profile->locations.count; i++) {
		const struct pm_location *location = &profile->locations.at[i];
		if (location->image->id == PM_UNKNOWN_IMAGE && location->offset == PPROF_NO_FRAMES)
			no_frames = i;
		else
			pm_pprof_put_location(writer, location, i + 1ULL,
					      location->mapping
						      ?: mapping_ids[location->image->id]);
	}
	put_samples(writer, no_frames);
}

static void write_gzip(struct pm_output *output, const struct pm_buffer *plain)
{
	struct libdeflate_compressor *compressor =
		pm_allocated(libdeflate_alloc_compressor(COMPRESSION_LEVEL));
	size_t room = compressor ? libdeflate_gzip_compress_bound(compressor, plain->count) : 0;
	PM_AUTO_FREE void *packed = pm_alloc_raw(room, 1);
	if (compressor && packed)
		pm_output_write(output, packed,
				libdeflate_gzip_compress(compressor, plain->at, plain->count,
							 packed, room));
	libdeflate_free_compressor(compressor);
}

void pm_export_pprof(const struct pm_profile *profile, const struct pm_write_options *options,
		     struct pm_output *output)
{
	PM_CLEANUP(pm_pprof_deinit) struct pm_pprof_writer writer;
	if (!pm_pprof_begin(&writer, profile, options))
		return;
	if (profile->layout == PM_BY_OBJECT)
		put_shared_by_processes(&writer);
	else
		pm_pprof_put_processes(&writer, options->process);
	pm_pprof_end(&writer);
	if (pm_starved)
		return;
	if (options->uncompressed || pm_ends_with(output->name, ".pb"))
		pm_output_write(output, writer.out.at, writer.out.count);
	else
		write_gzip(output, &writer.out);
}
