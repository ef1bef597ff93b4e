#include "slice/features.h"

#include "perfdata/hiperf.h"
#include "perfdata/simpleperf.h"

enum compression_field {
	VERSION,
	METHOD,
	LEVEL,
	RATIO,
	BUFFER_SIZE, // perf sizes the output of one payload by it
	COMPRESSION_FIELDS,
};

#define ZSTD_METHOD 1
#define DIRECTORY_WITH_THREAD_FILES 1

void pm_amend_compression(const struct pm_cut *cut, uint8_t *body, size_t size)
{
	uint64_t ratio = cut->packed_size
				 ? (cut->unpacked_size + cut->packed_size / 2) / cut->packed_size
				 : 0;
	const uint32_t fields[COMPRESSION_FIELDS] = { [METHOD] = ZSTD_METHOD,
						      [LEVEL] = PM_ZSTD_LEVEL,
						      [RATIO] = (uint32_t)ratio,
						      [BUFFER_SIZE] = PM_MAX_RECORD_SIZE };
	for (size_t i = METHOD; size >= sizeof fields && i < COMPRESSION_FIELDS; i++)
		pm_store_u32(body + i * sizeof *fields, fields[i],
			     cut->survey->container.streams.at->swap);
}

static void put_compression(const struct pm_cut *cut, struct pm_writer *writer)
{
	uint8_t body[COMPRESSION_FIELDS * sizeof(uint32_t)] = { 0 };
	pm_amend_compression(cut, body, sizeof body);
	pm_put(writer, body, sizeof body);
}

static void put_trace_index(const struct pm_cut *cut, struct pm_writer *writer, uint64_t base)
{
	pm_put_u64(writer, cut->traces.count);
	PM_EACH(record, &cut->traces) {
		pm_put_u64(writer, record->offset - base);
		pm_put_u64(writer, record->size);
	}
}

static uint32_t count_kept_nodes(const struct pm_cut *cut, struct pm_stack_table table)
{
	uint32_t count = 0;
	for (struct pm_stack_node node; pm_take_stack_node(&table, &node);)
		count += !!pm_table_find(&cut->stack_nodes, node.key);
	return count;
}

// The nodes keep their indexes, which the samples hold.
static void put_unique_stacks(const struct pm_cut *cut, struct pm_writer *writer,
			      struct pm_payload stored)
{
	PM_AUTO_FREE uint8_t *bytes = pm_alloc_raw(stored.size, 1);
	size_t got = 0;
	if (bytes && !writer->error)
		writer->error = pm_input_read(&cut->survey->container.streams.at->input,
					      stored.offset, bytes, stored.size, &got);
	struct pm_cursor feature = pm_cursor(bytes, got, writer->swap);
	uint64_t start = pm_writer_tell(writer);
	uint32_t tables = 0;
	pm_put_u32(writer, tables);
	for (uint32_t left = pm_take_u32(&feature); left && !feature.overrun; left--) {
		struct pm_stack_table table = pm_take_stack_table(&feature);
		uint32_t count = count_kept_nodes(cut, table);
		if (!count)
			continue;
		tables++;
		pm_put_u32(writer, (uint32_t)table.pid);
		pm_put_u32(writer, table.room);
		pm_put_u32(writer, count);
		for (struct pm_stack_node node; pm_take_stack_node(&table, &node);)
			if (pm_table_find(&cut->stack_nodes, node.key)) {
				pm_put_u32(writer, node.key.index);
				pm_put_u64(writer, node.packed);
			}
	}
	pm_store_u32(&tables, tables, writer->swap);
	pm_writer_amend(writer, start, &tables, sizeof tables);
}

static void put_body(const struct pm_cut *cut, struct pm_writer *writer, uint64_t base,
		     struct pm_stored_feature feature)
{
	const struct pm_metadata *metadata = &cut->survey->metadata;
	if (feature.number == PM_FEATURE_SAMPLE_TIMES) {
		pm_put_u64(writer, cut->kept_times.first);
		pm_put_u64(writer, cut->kept_times.last);
	} else if (feature.number == PM_FEATURE_AUXTRACE && !metadata->dialect.kind) {
		put_trace_index(cut, writer, base);
	} else if (feature.number == PM_FEATURE_COMPRESSION) {
		put_compression(cut, writer);
	} else if (feature.number == PM_FEATURE_DIRECTORY && metadata->has_thread_files) {
		pm_put_u64(writer, DIRECTORY_WITH_THREAD_FILES);
	} else if (feature.number == PM_HIPERF_UNIQUE_STACKS &&
		   metadata->dialect.kind == PM_DIALECT_HIPERF) {
		put_unique_stacks(cut, writer, feature.body);
	} else {
		pm_put_copy(writer, &cut->survey->container.streams.at->input, feature.body);
	}
}

void pm_put_features(const struct pm_cut *cut, struct pm_writer *writer, uint64_t base,
		     bool present[PM_FEATURE_COUNT])
{
	const struct pm_survey *survey = cut->survey;
	struct pm_payload bodies[PM_FEATURE_COUNT] = { 0 };
	PM_EACH(feature, &survey->container.parts.features) {
		present[feature->number] = true;
		bodies[feature->number] = feature->body;
	}
	// An unfinished recording has none, but perf cannot read its slice without these.
	if (survey->container.parts.header_size >= PM_HEADER_SIZE)
		present[PM_FEATURE_COMPRESSION] |=
			survey->is_compressed && !survey->metadata.dialect.kind;
	present[PM_FEATURE_DIRECTORY] = !cut->joins_streams && (present[PM_FEATURE_DIRECTORY] ||
								survey->metadata.has_thread_files);
	// One feature, however empty, has to give the dialect away.
	if (survey->metadata.dialect.kind == PM_DIALECT_HIPERF)
		present[PM_HIPERF_FILES] = true;
	if (survey->metadata.dialect.kind == PM_DIALECT_SIMPLEPERF)
		present[PM_SIMPLEPERF_META_INFO] = true;

	uint64_t entry = pm_writer_tell(writer);
	for (unsigned number = 0; number < PM_FEATURE_COUNT; number++)
		pm_put(writer, (uint8_t[PM_SECTION_SIZE]){ 0 },
		       present[number] ? PM_SECTION_SIZE : 0);
	for (unsigned number = 0; number < PM_FEATURE_COUNT; number++) {
		if (!present[number])
			continue;
		uint64_t start = pm_writer_tell(writer);
		put_body(cut, writer, base, (struct pm_stored_feature){ number, bodies[number] });
		pm_writer_amend_u64(writer, entry, start - base);
		pm_writer_amend_u64(writer, entry + sizeof(uint64_t),
				    pm_writer_tell(writer) - start);
		entry += PM_SECTION_SIZE;
	}
}
