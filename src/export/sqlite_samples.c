// The samples in the order of their inputs, and each process's distinct call chains.
#include "base/sort.h"
#include "export/sqlite.h"
#include "export/timeline.h"
#include "profile/selection.h"
#include "profile/tree.h"

struct chain {
	struct chain_key {
		int32_t pid;
		uint32_t stack; // the same for stacks that differ only in a root that is no frame
		uint32_t addresses; // the id of a blob
	} key;
};

struct frame {
	uint64_t ip, location;
};

struct used_fields {
	uint32_t key; // the id of a blob
};

struct samples {
	struct pm_sqlite_writer *writer;
	bool has_times, wants_chains;
	uint32_t *order;	// positions of rows
	uint32_t *plain_stacks; // by stack, as in a chain's key
	const char **states;	// by event
	PM_TABLE(struct chain) chains;
	PM_TABLE(struct used_fields) fields;
	PM_VECTOR(struct frame) frames; // of one chain, innermost first
	struct pm_strings kept_frames;	// when some are hidden, these tell chains apart
	uint64_t frame_count;
};

static void samples_deinit(struct samples *samples)
{
	free(samples->order);
	free(samples->plain_stacks);
	free(samples->states);
	pm_table_deinit(&samples->chains);
	pm_table_deinit(&samples->fields);
	free(samples->frames.at);
	pm_strings_deinit(&samples->kept_frames);
}

// Rows without a serial go by time, before the others.
static uint32_t *order_rows(const struct pm_profile *profile, size_t serials)
{
	const struct pm_row *rows = profile->rows.at;
	PM_AUTO_FREE uint32_t *order = pm_alloc_raw(profile->rows.count, sizeof *order);
	PM_AUTO_FREE uint32_t *starts = PM_NEW(uint32_t, serials + 1);
	PM_AUTO_FREE PM_VECTOR(struct pm_keyed) by_time = { 0 };
	if (!order || !starts)
		return NULL;
	bool has_serials = !profile->is_wall;
	for (size_t i = 0; i < profile->rows.count; i++)
		if (has_serials && rows[i].key.serial)
			starts[rows[i].key.serial + 1]++;
		else
			pm_push(&by_time, (struct pm_keyed){ rows[i].key.time, i });
	pm_sort_keyed(by_time.at, by_time.count);
	for (size_t i = 0; i < by_time.count; i++)
		order[starts[0]++] = (uint32_t)by_time.at[i].value;
	for (size_t serial = 1; serial < serials; serial++)
		starts[serial] += starts[serial - 1];
	for (uint32_t i = 0; has_serials && i < profile->rows.count; i++)
		if (rows[i].key.serial)
			order[starts[rows[i].key.serial]++] = i;
	return pm_out_of_memory ? NULL : PM_TAKE(order);
}

static const char *state_called(const char *frame)
{
	static const char *const states[][2] = { { "[running]", "running" },
						 { "[runnable]", "runnable" },
						 { "[blocked]", "blocked" } };
	for (size_t i = 0; i < PM_COUNT(states); i++)
		if (strcmp(frame, states[i][0]) == 0)
			return states[i][1];
	return NULL;
}

// Whether it is no code, but says something about the stack: that it is truncated, the thread's
// state, or its waker.
static bool is_remark(const struct pm_profile *profile, const struct pm_location *location)
{
	if (pm_image_is_code(location->image))
		return false;
	const char *name = location->lines->function;
	return location->image->id == PM_TRUNCATED_IMAGE ||
	       (profile->is_wall && location->image->id == PM_UNKNOWN_IMAGE &&
		(state_called(name) || pm_starts_with(name, "[woken by ")));
}

static uint32_t *find_plain_stacks(const struct pm_profile *profile)
{
	PM_CLEANUP(pm_tree_deinit) struct pm_tree tree;
	uint32_t *plain = pm_tree_init(&tree) ? PM_NEW(uint32_t, profile->stacks.count) : NULL;
	for (uint32_t i = 1; plain && i < profile->stacks.count && !pm_out_of_memory; i++) {
		const struct pm_stack *stack = &profile->stacks.at[i];
		plain[i] = is_remark(profile, pm_leaf(profile, i))
				   ? plain[stack->parent]
				   : pm_tree_child(&tree, plain[stack->parent], stack->location);
	}
	return plain;
}

// For a frame that no sample gave an address: one from stitching, or from an input without maps.
static uint64_t usual_address(const struct pm_location *location, struct pm_address_runs runs,
			      int32_t pid)
{
	const struct pm_image *image = location->image;
	if (!pm_image_is_code(image))
		return image->id == PM_UNKNOWN_IMAGE ? location->offset : 0;
	PM_EACH(run, &runs)
		if (run->image == image->id)
			return location->offset + run->shift;
	return image->pid == -1 || image->pid == pid || pm_image_in_kernel(image)
		       ? location->offset + image->bias
		       : 0;
}

// Gives the stack's frames their addresses. The runs also have those that were hidden since.
static void find_frames(struct samples *samples, uint32_t stack, int32_t pid, uint32_t addresses)
{
	const struct pm_profile *profile = samples->writer->profile;
	const char *blob = pm_string_with_id(&samples->writer->ledger->blobs, addresses);
	const struct pm_address_runs runs = { .at = (void *)blob,
					      .count = pm_string_length(blob) / sizeof *runs.at };
	size_t run = 0, taken = 0;
	samples->frames.count = 0;
	for (; stack; stack = profile->stacks.at[stack].parent) {
		const struct pm_location *location = pm_leaf(profile, stack);
		if (is_remark(profile, location))
			continue;
		while (run < runs.count &&
		       (taken == runs.at[run].count || runs.at[run].image != location->image->id)) {
			run++;
			taken = 0;
		}
		taken++;
		pm_push(&samples->frames,
			(struct frame){ run < runs.count ? location->offset + runs.at[run].shift
							 : usual_address(location, runs, pid),
					profile->stacks.at[stack].location });
	}
}

static struct chain_key chain_key_of(const struct samples *samples, const struct pm_row *row,
				     struct pm_ledger_entry entry)
{
	return (struct chain_key){ samples->writer->profile->threads.at[row->key.thread].pid,
				   samples->plain_stacks[row->key.stack], entry.addresses };
}

// Returns the id of the row's chain, and writes that if it is new. 0 if it has no frames.
static uint32_t put_chain(struct samples *samples, const struct pm_row *row,
			  struct pm_ledger_entry entry)
{
	struct pm_sqlite_writer *writer = samples->writer;
	struct chain_key key = chain_key_of(samples, row, entry);
	__auto_type frames = &samples->frames;
	if (!key.stack)
		return 0;
	if (writer->ledger->hides_frames) {
		find_frames(samples, row->key.stack, key.pid, entry.addresses);
		key.addresses = pm_string_id(pm_intern_bytes(&samples->kept_frames, frames->at,
							     frames->count * sizeof *frames->at));
	}
	size_t known = samples->chains.count;
	uint32_t id = pm_table_id(&samples->chains, key) + 1;
	if (id <= known || !(writer->tables[PM_FRAME_TABLE] || writer->tables[PM_CALLCHAIN_TABLE]))
		return id;
	find_frames(samples, row->key.stack, key.pid, entry.addresses);
	PM_PUT_ROW(writer, PM_CALLCHAIN_TABLE, pm_integer(id), pm_unless_unknown(key.pid),
		   pm_integer(frames->count));
	for (size_t depth = 0; depth < frames->count; depth++) {
		const struct frame *frame = &frames->at[frames->count - 1 - depth];
		PM_PUT_ROW(writer, PM_FRAME_TABLE, pm_integer(id), pm_integer(depth),
			   pm_integer(samples->frame_count++), pm_integer(frame->ip),
			   pm_integer(frame->location));
	}
	return id;
}

// The same for its tracepoint fields, or 0.
static uint32_t put_fields(struct samples *samples, uint32_t blob)
{
	size_t known = samples->fields.count;
	uint32_t id = blob ? pm_table_id(&samples->fields, blob) + 1 : 0;
	if (id > known)
		PM_PUT_ROW(samples->writer, PM_FIELDS_TABLE, pm_integer(id),
			   pm_string(pm_string_with_id(&samples->writer->ledger->blobs, blob)));
	return id;
}

static bool is_event(const struct pm_event *event, const char *name)
{
	return strcmp(event->name, name) == 0 || pm_event_is_variant(event->name, name);
}

// As trace_streamer has them.
static const char *state_of_event(const struct pm_event *event)
{
	return is_event(event, "sched:sched_waking")   ? "Running"
	       : is_event(event, "sched:sched_switch") ? "Suspend"
						       : "-";
}

static struct pm_ledger_entry entry_of(const struct pm_ledger *ledger, const struct pm_row *row)
{
	// Where there is only one clock, it also holds for the rows that no one sample made.
	return row->key.serial ? ledger->entries.at[row->key.serial]
			       : (struct pm_ledger_entry){ .clock = ledger->clocks.count == 1 };
}

static const char *state_of(const struct samples *samples, const struct pm_row *row)
{
	const struct pm_profile *profile = samples->writer->profile;
	if (!profile->is_wall)
		return samples->states[row->key.event];
	uint32_t root = row->key.stack;
	while (profile->stacks.at[root].parent)
		root = profile->stacks.at[root].parent;
	return state_called(pm_leaf(profile, root)->lines->function) ?: "-";
}

static struct pm_datum leaf_of(const struct pm_profile *profile, uint32_t stack)
{
	while (stack && is_remark(profile, pm_leaf(profile, stack)))
		stack = profile->stacks.at[stack].parent;
	return pm_integer_if(stack, profile->stacks.at[stack].location);
}

static void put_sample(struct samples *samples, size_t id, const struct pm_row *row)
{
	struct pm_sqlite_writer *writer = samples->writer;
	const struct pm_profile *profile = writer->profile;
	const struct pm_thread *thread = &profile->threads.at[row->key.thread];
	const struct pm_ledger_entry entry = entry_of(writer->ledger, row);
	uint64_t trace_time =
		row->key.time +
		(entry.clock ? writer->ledger->clocks.at[entry.clock - 1].to_trace : 0);
	if (samples->has_times) {
		writer->first_trace_time = PM_MIN(writer->first_trace_time, trace_time);
		writer->last_trace_time = PM_MAX(writer->last_trace_time,
						 trace_time + (profile->is_wall ? row->period : 0));
	}
	uint32_t chain = samples->wants_chains ? put_chain(samples, row, entry) : 0,
		 fields = put_fields(samples, entry.fields);
	PM_PUT_ROW(writer, PM_SAMPLE_TABLE, pm_integer(id),
		   pm_integer_if(samples->has_times, row->key.time),
		   pm_integer_if(samples->has_times, trace_time), pm_unless_unknown(thread->tid),
		   pm_unless_unknown(thread->cpu), pm_integer(row->key.event),
		   pm_integer(row->period), pm_integer(row->count),
		   pm_string(state_of(samples, row)), pm_integer(chain ?: UINT64_MAX),
		   leaf_of(profile, row->key.stack), pm_integer(row->key.thread),
		   pm_integer(row->key.stack), pm_integer(row->key.inferred),
		   pm_integer_if(entry.clock, entry.clock), pm_integer_if(fields, fields));
}

// Each step towards a row's frames misses the cache, so each is taken some turns before the next.
static void fetch_ahead(const struct samples *samples, size_t id)
{
	const struct pm_profile *profile = samples->writer->profile;
	const struct pm_ledger *ledger = samples->writer->ledger;
	const size_t step = PM_ROWS_AHEAD / 2;
	if (id + 4 * step >= profile->rows.count)
		return;
	__builtin_prefetch(&profile->rows.at[samples->order[id + 4 * step]]);
	const struct pm_row *row = &profile->rows.at[samples->order[id + 3 * step]];
	__builtin_prefetch(&profile->stacks.at[row->key.stack]);
	if (!samples->wants_chains)
		return;
	__builtin_prefetch(&samples->plain_stacks[row->key.stack]);
	row = &profile->rows.at[samples->order[id + 2 * step]];
	pm_table_prefetch(&samples->chains, false,
			  chain_key_of(samples, row, entry_of(ledger, row)));
	__builtin_prefetch(pm_leaf(profile, row->key.stack));
	__builtin_prefetch(&profile->stacks.at[profile->stacks.at[row->key.stack].parent]);
	row = &profile->rows.at[samples->order[id + step]];
	pm_table_prefetch(&samples->chains, true,
			  chain_key_of(samples, row, entry_of(ledger, row)));
}

void pm_sqlite_put_samples(struct pm_sqlite_writer *writer)
{
	const struct pm_profile *profile = writer->profile;
	struct pm_btree *const *tables = writer->tables;
	PM_CLEANUP(samples_deinit)
	struct samples samples = {
		.writer = writer,
		.has_times = pm_has_times(profile),
		.wants_chains = tables[PM_SAMPLE_TABLE] || tables[PM_CALLCHAIN_TABLE] ||
				tables[PM_FRAME_TABLE],
	};
	if (!samples.wants_chains && !tables[PM_FIELDS_TABLE] && !tables[PM_RECORDING_TABLE])
		return;
	samples.plain_stacks = samples.wants_chains ? find_plain_stacks(profile) : NULL;
	samples.order = order_rows(profile, writer->ledger->entries.count);
	samples.states = PM_NEW(const char *, profile->events.count);
	for (size_t i = 0; samples.states && i < profile->events.count; i++)
		samples.states[i] = state_of_event(&profile->events.at[i]);
	for (size_t id = 0;
	     samples.order && samples.states && id < profile->rows.count && !pm_out_of_memory;
	     id++) {
		fetch_ahead(&samples, id);
		put_sample(&samples, id, &profile->rows.at[samples.order[id]]);
	}
}
