#include "slice/frame.h"

#include "base/sha256.h"

#include "slice/features.h"

// In a file's header.
#define ATTRS_OFFSET 24
#define DATA_OFFSET 40
#define TYPE_NAMES_OFFSET 56
#define MAGIC_SIZE 8

static struct pm_input *input_of(const struct pm_cut *cut)
{
	return &cut->survey->container.streams.at->input;
}

// Has the header's field at offset tell of what was put since start.
static void list_section(struct pm_writer *writer, uint64_t base, uint64_t offset, uint64_t start)
{
	uint64_t size = pm_writer_tell(writer) - start;
	pm_writer_amend_u64(writer, base + offset, size ? start - base : 0);
	pm_writer_amend_u64(writer, base + offset + sizeof(uint64_t), size);
}

// In the order in which recorders write them, wherever the input has them.
static void put_events(const struct pm_cut *cut, struct pm_writer *writer, uint64_t base)
{
	const struct pm_file_parts *parts = &cut->survey->container.parts;
	uint64_t ids = pm_writer_tell(writer) - base;
	PM_EACH(list, &parts->id_lists)
		pm_put_copy(writer, input_of(cut), *list);

	uint64_t start = pm_writer_tell(writer);
	struct pm_payload attr = { parts->attrs.offset, parts->attr_size - PM_SECTION_SIZE };
	PM_EACH(list, &parts->id_lists) {
		pm_put_copy(writer, input_of(cut), attr);
		pm_put_u64(writer, ids);
		pm_put_u64(writer, list->size);
		attr.offset += parts->attr_size;
		ids += list->size;
	}
	list_section(writer, base, ATTRS_OFFSET, start);

	start = pm_writer_tell(writer);
	pm_put_copy(writer, input_of(cut), parts->type_names);
	list_section(writer, base, TYPE_NAMES_OFFSET, start);
}

static size_t header_size_of(const struct pm_file_parts *parts)
{
	return !parts->attr_size			    ? PM_PIPE_HEADER_SIZE
	       : parts->header_size <= PM_FIRST_HEADER_SIZE ? PM_FIRST_HEADER_SIZE
							    : PM_HEADER_SIZE;
}

struct pm_frame_places pm_frame_open(const struct pm_cut *cut, struct pm_writer *writer)
{
	const struct pm_survey *survey = cut->survey;
	const struct pm_file_parts *parts = &survey->container.parts;
	struct pm_frame_places places = { .base = parts->whole.offset };
	size_t header_size = header_size_of(parts);
	pm_put_copy(writer, input_of(cut), (struct pm_payload){ 0, places.base + MAGIC_SIZE });
	pm_put_u64(writer, header_size);
	if (header_size == PM_PIPE_HEADER_SIZE)
		return places;
	pm_put_u64(writer, parts->attr_size);
	pm_put(writer, (uint8_t[PM_HEADER_SIZE]){ 0 }, header_size - ATTRS_OFFSET);
	put_events(cut, writer, places.base);
	places.data = pm_writer_tell(writer);
	pm_put_mark(survey, writer);
	return places;
}

static void amend_bitmap(struct pm_writer *writer, uint64_t offset,
			 const bool present[PM_FEATURE_COUNT], unsigned long_bits)
{
	// Readers tell the size of the words by the host name's bit.
	unsigned width = present[PM_FEATURE_HOSTNAME] ? long_bits : 64;
	uint8_t bitmap[PM_FEATURE_COUNT / 8];
	for (unsigned base = 0; base < PM_FEATURE_COUNT; base += width) {
		uint64_t word = 0;
		for (unsigned bit = 0; bit < width; bit++)
			word |= (uint64_t)present[base + bit] << bit;
		if (width == 64)
			pm_store_u64(bitmap + base / 8, word, writer->swap);
		else
			pm_store_u32(bitmap + base / 8, (uint32_t)word, writer->swap);
	}
	pm_writer_amend(writer, offset, bitmap, sizeof bitmap);
}

// The other sections stay as they are.
static struct pm_error *close_htrace(const struct pm_cut *cut, struct pm_writer *writer,
				     uint64_t base)
{
	uint64_t size = pm_writer_tell(writer) - base, header = base - PM_HTRACE_HEADER_SIZE;
	struct pm_error *err = pm_writer_finish(writer);
	if (err)
		return err;
	uint8_t length[sizeof size], digest[PM_SHA256_SIZE];
	if (!pm_sha256_of_file(writer->output->fd, base, size, digest))
		return pm_error_system(writer->output->name, "read");
	pm_store_u64(length, PM_HTRACE_HEADER_SIZE + size, BYTE_ORDER == BIG_ENDIAN);
	pm_writer_amend(writer, header + PM_HTRACE_LENGTH_OFFSET, length, sizeof length);
	pm_writer_amend(writer, header + PM_HTRACE_DIGEST_OFFSET, digest, sizeof digest);
	uint64_t rest = base + cut->survey->container.parts.whole.size;
	pm_put_copy(writer, input_of(cut), (struct pm_payload){ rest, input_of(cut)->size - rest });
	return NULL;
}

struct pm_error *pm_frame_close(const struct pm_cut *cut, struct pm_writer *writer,
				struct pm_frame_places places)
{
	const struct pm_file_parts *parts = &cut->survey->container.parts;
	size_t header_size = header_size_of(parts);
	if (cut->times_offset) {
		pm_writer_amend_u64(writer, cut->times_offset, cut->kept_times.first);
		pm_writer_amend_u64(writer, cut->times_offset + sizeof(uint64_t),
				    cut->kept_times.last);
	}
	if (header_size != PM_PIPE_HEADER_SIZE)
		list_section(writer, places.base, DATA_OFFSET, places.data);
	if (header_size == PM_HEADER_SIZE) {
		bool present[PM_FEATURE_COUNT] = { 0 };
		pm_put_features(cut, writer, places.base, present);
		amend_bitmap(writer, places.base + PM_FIRST_HEADER_SIZE, present, parts->long_bits);
	}
	struct pm_error *err =
		pm_is_in_htrace(cut->survey) ? close_htrace(cut, writer, places.base) : NULL;
	return err ?: pm_writer_finish(writer);
}
