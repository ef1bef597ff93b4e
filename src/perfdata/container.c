#include "perfdata/container.h"

#include "input/reading.h"
#include "perfdata/hiperf.h"
#include "perfdata/simpleperf.h"

#define MAGIC 0x32454c4946524550 // "PERFILE2" from a little-endian writer
#define FIRST_ATTR_SIZE 64

struct section {
	uint64_t offset, size;
};

struct file {
	struct pm_stream *stream;
	struct pm_metadata *metadata;
	struct pm_profile *profile;
	struct pm_file_parts *parts;
	struct pm_error *error; // of reading; it sticks
};

static struct section take_section(struct pm_cursor *c)
{
	uint64_t offset = pm_take_u64(c);
	return (struct section){ offset, pm_take_u64(c) };
}

static bool in_file(const struct file *file, struct section section)
{
	uint64_t size = file->parts->whole.size;
	return !section.size || (section.offset <= size && section.size <= size - section.offset);
}

static struct pm_payload in_input(const struct file *file, struct section section)
{
	if (!section.size || !in_file(file, section))
		return (struct pm_payload){ 0 };
	return (struct pm_payload){ file->parts->whole.offset + section.offset, section.size };
}

// The cursor is overrun if the section is not all there.
static struct pm_cursor load(struct file *file, struct section section, struct pm_buffer *storage)
{
	size_t got = 0;
	if (!file->error && in_file(file, section) && pm_reserve(storage, section.size))
		file->error = pm_input_read(&file->stream->input,
					    file->parts->whole.offset + section.offset, storage->at,
					    section.size, &got);
	struct pm_cursor c = pm_cursor(storage->at, got, file->stream->swap);
	return pm_take_part(&c, section.size);
}

static bool read_attrs(struct file *file, struct section section, uint64_t entry_size)
{
	PM_AUTO_FREE struct pm_buffer entries = { 0 };
	PM_AUTO_FREE struct pm_buffer ids = { 0 };
	struct pm_cursor c = load(file, section, &entries);
	uint64_t id_bytes = 0;
	if (entry_size < FIRST_ATTR_SIZE + PM_SECTION_SIZE || c.overrun)
		return false;
	while (pm_left(&c) >= entry_size) {
		struct pm_cursor attr = pm_take_part(&c, entry_size - PM_SECTION_SIZE);
		struct section id_list = take_section(&c);
		struct pm_cursor list = load(file, id_list, &ids);
		pm_push(&file->parts->id_lists, in_input(file, id_list));
		id_bytes += pm_left(&list);
		if (list.overrun || id_bytes > file->stream->input.size)
			return false;
		pm_attrs_add(&file->metadata->attrs, attr, list);
	}
	return file->metadata->attrs.list.count;
}

// The bitmap is made of the writer's longs, and their size shows only in a big-endian file. Every
// recording has a host name. Returns that size.
static unsigned take_feature_bits(struct pm_cursor *c, bool present[PM_FEATURE_COUNT])
{
	struct pm_cursor probe = *c;
	uint64_t first = pm_take_u64(&probe);
	bool big_endian = c->swap != (BYTE_ORDER == BIG_ENDIAN);
	unsigned width = big_endian && !(first >> PM_FEATURE_HOSTNAME & 1) &&
					 first >> (32 + PM_FEATURE_HOSTNAME) & 1
				 ? 32
				 : 64;
	for (unsigned base = 0; base < PM_FEATURE_COUNT; base += width) {
		uint64_t word = width == 64 ? pm_take_u64(c) : pm_take_u32(c);
		for (unsigned bit = 0; bit < width; bit++)
			present[base + bit] = word >> bit & 1;
	}
	return width;
}

// Returns false if damage has cost symbols or stacks.
static bool read_feature(struct file *file, unsigned feature, struct section section,
			 struct pm_buffer *storage)
{
	struct pm_dialect *dialect = &file->metadata->dialect;
	pm_feature_reader *own_reader = NULL;
	if (dialect->kind == PM_DIALECT_HIPERF)
		own_reader = pm_hiperf_feature_reader(feature);
	else if (dialect->kind == PM_DIALECT_SIMPLEPERF)
		own_reader = pm_simpleperf_feature_reader(feature);
	if (own_reader)
		return own_reader(file->metadata, load(file, section, storage));
	if (pm_metadata_wants_feature(feature))
		pm_metadata_add_feature(file->metadata, feature, load(file, section, storage));
	if (feature == PM_SIMPLEPERF_FIRST_MAPS) {
		struct pm_payload maps = in_input(file, section);
		dialect->first_maps_start = maps.offset;
		dialect->first_maps_end = maps.offset + maps.size;
	}
	return true;
}

// Returns false if some are not there.
static bool read_features(struct file *file, const bool present[PM_FEATURE_COUNT], uint64_t offset)
{
	PM_AUTO_FREE struct pm_buffer storage = { 0 };
	bool whole = true, intact = true;
	for (unsigned feature = 0; feature < PM_FEATURE_COUNT; feature++) {
		if (!present[feature])
			continue;
		struct pm_cursor entry =
			load(file, (struct section){ offset, PM_SECTION_SIZE }, &storage);
		struct section section = take_section(&entry);
		offset += PM_SECTION_SIZE;
		bool stored = !entry.overrun && in_file(file, section);
		if (stored)
			pm_push(&file->parts->features,
				(struct pm_stored_feature){ feature, in_input(file, section) });
		whole &= stored;
		intact &= read_feature(file, feature, section, &storage) &&
			  !(entry.overrun && pm_dialect_of_feature(feature));
	}
	if (!intact)
		pm_profile_warn(
			file->profile,
			"%s: its symbols or stacks are damaged, so frames or their names are missing",
			file->stream->input.name);
	return whole;
}

static struct pm_error *read_file_header(struct file *file, uint64_t header_size)
{
	struct pm_stream *stream = file->stream;
	const char *name = stream->input.name;
	PM_AUTO_FREE struct pm_buffer header = { 0 };
	PM_AUTO_FREE struct pm_buffer type_names = { 0 };
	struct pm_cursor c =
		load(file, (struct section){ 0, PM_MIN(header_size, PM_HEADER_SIZE) }, &header);
	pm_take(&c, PM_PIPE_HEADER_SIZE, 1);
	uint64_t attr_size = pm_take_u64(&c);
	struct section attrs = take_section(&c), data = take_section(&c), types = take_section(&c);
	if (c.overrun)
		return file->error ?: pm_error_damaged(name, "its header is cut short");
	if (!read_attrs(file, attrs, attr_size))
		return file->error ?: pm_error_damaged(name, "its list of events is missing");
	if (data.offset < PM_FIRST_HEADER_SIZE || data.size >= UINT64_MAX - data.offset ||
	    data.offset + data.size >= UINT64_MAX - file->parts->whole.offset)
		return pm_error_damaged(name, "its header does not say where the records are");
	pm_metadata_add_type_names(file->metadata, load(file, types, &type_names));

	bool present[PM_FEATURE_COUNT];
	file->parts->long_bits = take_feature_bits(&c, present);
	file->parts->header_size = header_size;
	file->parts->attr_size = attr_size;
	file->parts->attrs = in_input(file, attrs);
	file->parts->type_names = in_input(file, types);
	struct pm_dialect *dialect = &file->metadata->dialect;
	for (unsigned feature = 0; feature < PM_FEATURE_COUNT && !dialect->kind; feature++)
		dialect->kind =
			present[feature] ? pm_dialect_of_feature(feature) : PM_DIALECT_LINUX;
	stream->has_large_records = dialect->kind == PM_DIALECT_SIMPLEPERF;
	stream->start = file->parts->whole.offset + data.offset;
	stream->unfinished = !data.size && data.offset < file->parts->whole.size;
	stream->end = stream->unfinished ? UINT64_MAX : stream->start + data.size;
	file->metadata->has_thread_files = stream->unfinished && present[PM_FEATURE_DIRECTORY];
	if (stream->unfinished)
		pm_profile_warn(
			file->profile,
			"%s: is unfinished, as perf was killed or still runs; every whole record "
			"is used, but it has no build ids",
			name);
	else if (!read_features(file, present, data.offset + data.size) && in_file(file, data))
		pm_profile_warn(
			file->profile,
			"%s: is cut short after its samples; all are used, but build ids and "
			"event names may be missing",
			name);
	return file->error;
}

bool pm_is_recording(struct pm_cursor start)
{
	uint64_t magic = pm_take_u64(&start);
	return magic == MAGIC || magic == __builtin_bswap64(MAGIC);
}

// Also learns the byte order.
static uint64_t take_header_size(struct pm_stream *stream, struct pm_cursor start)
{
	stream->swap = start.swap = pm_take_u64(&start) != MAGIC;
	return pm_take_u64(&start);
}

static struct pm_error *read_in_htrace(struct file *file)
{
	struct pm_input *input = &file->stream->input;
	struct pm_error *err = input->seekable ? NULL : pm_input_spool(input);
	if (err || (err = pm_htrace_find_recording(input, &file->parts->whole)) ||
	    (file->metadata->ledger &&
	     (err = pm_htrace_read_snapshots(input, &file->metadata->snapshots))))
		return err;
	PM_AUTO_FREE struct pm_buffer start = { 0 };
	struct pm_cursor c = load(file, (struct section){ 0, PM_PIPE_HEADER_SIZE }, &start);
	if (!pm_is_recording(c))
		return file->error
			       ?: pm_error_damaged(input->name,
						   "its HiPerf section holds no recording");
	return read_file_header(file, take_header_size(file->stream, c));
}

static struct pm_error *read_header(struct pm_container *container, struct pm_metadata *metadata,
				    struct pm_profile *profile)
{
	struct pm_stream *stream = container->streams.at;
	struct pm_error *err;
	struct pm_cursor c = pm_cursor(stream->input.start.at, stream->input.start.count, false);
	struct file file = { .stream = stream,
			     .metadata = metadata,
			     .profile = profile,
			     .parts = &container->parts };
	if (pm_is_htrace(c)) {
		container->layout = "htrace";
		return read_in_htrace(&file);
	}
	uint64_t header_size = take_header_size(stream, c);
	if (header_size == PM_PIPE_HEADER_SIZE) {
		container->layout = "pipe";
		stream->start = PM_PIPE_HEADER_SIZE;
		return NULL;
	}
	// A file's description follows its records.
	if (!stream->input.seekable && (err = pm_input_spool(&stream->input)))
		return err;
	container->parts.whole.size = stream->input.size;
	return read_file_header(&file, header_size);
}

// A machine has fewer CPUs than this, so a longer gap in the numbers is their end.
#define LONGEST_GAP 1024

static struct pm_error *add_thread_files(struct pm_container *container, struct pm_profile *profile)
{
	const struct pm_stream first = *container->streams.at;
	for (size_t number = 0, expected = 0; number < expected + LONGEST_GAP; number++) {
		PM_AUTO_FREE char *path = pm_sprintf("%s.%zu", first.input.name, number);
		if (!pm_is_regular_file(path) || !pm_reserve(&container->streams, 1))
			continue;
		if (number > expected)
			pm_profile_warn(
				profile,
				"%s.%zu: is missing, and so are its samples; copy the whole directory",
				first.input.name, expected);
		expected = number + 1;
		struct pm_stream stream = { .end = UINT64_MAX,
					    .swap = first.swap,
					    .unfinished = first.unfinished };
		struct pm_error *err = pm_open_input(profile, path, &stream.input);
		pm_push(&container->streams, stream);
		if (err)
			return err;
	}
	if (container->streams.count > 1)
		return NULL;
	return pm_error_new(PM_ERROR_CORRUPT,
			    "%s: its samples are in data.0 and so on, which are not "
			    "beside it; give the recording's whole directory",
			    first.input.name);
}

struct pm_error *pm_container_open(struct pm_container *container, struct pm_input *input,
				   struct pm_metadata *metadata, struct pm_profile *profile)
{
	*container = (struct pm_container){ .layout = "file" };
	if (!pm_push(&container->streams, (struct pm_stream){ .input = *input, .end = UINT64_MAX }))
		return pm_error_memory();
	*input = (struct pm_input){ .name = input->name, .fd = -1 };
	struct pm_error *err = read_header(container, metadata, profile);
	if (*metadata->source->directory || metadata->has_thread_files)
		container->layout = "directory";
	return err || !metadata->has_thread_files ? err : add_thread_files(container, profile);
}

void pm_container_close(struct pm_container *container)
{
	PM_EACH(stream, &container->streams)
		pm_input_close(&stream->input);
	free(container->streams.at);
	free(container->parts.id_lists.at);
	free(container->parts.features.at);
}
