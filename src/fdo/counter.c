#include "fdo/counter.h"

#include "perfdata/history.h"
#include "perfdata/sample.h"

#define LONGEST_RANGE PM_MIB
#define SPECULATED_WRONGLY 1
// In place of a binary's number. PM_NO_ID is code that is not counted.
#define UNMAPPED (PM_NO_ID - 1)

#define BRANCH_FILTERS                                                                         \
	(PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |                         \
	 PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_IND_JUMP | \
	 PERF_SAMPLE_BRANCH_CALL)

struct seen_image {
	bool classified;
	uint32_t binary;
	uint64_t samples;
};

struct pm_count_worker {
	PM_VECTOR(struct seen_image) images;
	PM_VECTOR(struct pm_counts) binaries;
	PM_VECTOR(uint64_t) event_samples;
	struct pm_count_totals totals;
	char gap[64]; // no two workers may share a cache line
};

// A piece of an address space.
struct window {
	uint64_t start, size, bias;
	uint32_t binary, image;
};

struct place {
	uint64_t offset;
	uint32_t binary;
};

// One sample's view. Its branches mostly stay in one object, or go back and forth between two.
struct view {
	const struct pm_counter_set *set;
	struct pm_count_worker *worker;
	const struct pm_context *task;
	const struct pm_spaces *spaces;
	struct window last, other;
};

static uint32_t binary_of(const struct view *view, const struct pm_image *image)
{
	struct pm_count_worker *worker = view->worker;
	if (!pm_extend(&worker->images, (size_t)image->id + 1))
		return UNMAPPED;
	struct seen_image *seen = &worker->images.at[image->id];
	if (!seen->classified) {
		seen->classified = true;
		seen->binary = view->set->classify(view->set->context, image);
		if (seen->binary != PM_NO_ID &&
		    !pm_extend(&worker->binaries, (size_t)seen->binary + 1))
			seen->binary = PM_NO_ID;
	}
	return seen->binary;
}

static struct window find_window(const struct view *view, uint64_t address)
{
	const struct window nowhere = { .binary = UNMAPPED };
	const struct pm_piece *piece =
		pm_space_find(view->spaces, view->task->user, address)
			?: pm_space_find(view->spaces, view->task->kernel, address);
	if (!piece)
		return nowhere;
	const struct pm_image *image = piece->image;
	struct window window = { piece->start, piece->end - piece->start, piece->bias,
				 binary_of(view, image), image->id };
	if (!pm_image_in_kernel(image))
		return window;
	// Counting from the start of its code cancels the kernel's random placement.
	uint64_t end = image->text_end ? image->text_end + piece->bias : UINT64_MAX;
	window.bias += image->first_offset;
	window.size = PM_MIN(piece->end, end) - piece->start;
	return image->first_offset && address < end ? window : nowhere;
}

static void move_window(struct view *view, uint64_t address)
{
	struct window left = view->last;
	view->last = address - view->other.start < view->other.size ? view->other
								    : find_window(view, address);
	view->other = left;
}

PM_INLINE struct place locate(struct view *view, uint64_t address)
{
	if (PM_UNLIKELY(address - view->last.start >= view->last.size))
		move_window(view, address);
	return (struct place){ address - view->last.bias, view->last.binary };
}

PM_INLINE struct pm_counts *counts_at(const struct view *view, struct place place)
{
	return place.binary < UNMAPPED ? &view->worker->binaries.at[place.binary] : NULL;
}

struct branch {
	struct place from, to;
	bool mispredicted, wrong_path;
};

PM_INLINE struct branch read_branch(struct view *view, const uint8_t *entry, bool swap)
{
	// A big-endian compiler lays out bit-fields from the top.
	bool big = swap == (BYTE_ORDER == LITTLE_ENDIAN);
	uint64_t flags = pm_load_u64(entry + 16, swap);
	struct branch branch = {
		.mispredicted = flags >> (big ? 63 : 0) & 1,
		.wrong_path = (flags >> (big ? 38 : 24) & 3) == SPECULATED_WRONGLY,
	};
	branch.to = locate(view, pm_load_u64(entry + 8, swap));
	branch.from = locate(view, pm_load_u64(entry, swap));
	return branch;
}

PM_INLINE bool is_blank(const uint8_t *entry)
{
	return !(pm_load_u64(entry, false) | pm_load_u64(entry + 8, false));
}

// Cuts the blank entries at the end, and returns whether more are left.
PM_INLINE bool trim(struct pm_cursor *entries)
{
	while (entries->end > entries->at && is_blank(entries->end - PM_BRANCH_SIZE))
		entries->end -= PM_BRANCH_SIZE;
	bool has_gap = false;
	for (const uint8_t *entry = entries->at; entry < entries->end; entry += PM_BRANCH_SIZE)
		has_gap |= is_blank(entry);
	return has_gap;
}

// Why the range from a branch's target to end is bogus, or PM_FDO_DROP_REASONS.
PM_INLINE enum pm_fdo_drop judge(const struct branch *branch, struct place end, bool repeated)
{
	if (PM_UNLIKELY(end.binary == UNMAPPED))
		return PM_FDO_UNMAPPED;
	if (PM_UNLIKELY(repeated))
		return PM_FDO_DUPLICATE;
	if (PM_UNLIKELY(end.offset < branch->to.offset))
		return PM_FDO_BACKWARD;
	return end.offset - branch->to.offset > LONGEST_RANGE ? PM_FDO_TOO_LONG
							      : PM_FDO_DROP_REASONS;
}

PM_INLINE void add_trace(struct pm_counts *counts, uint64_t from, uint64_t to, uint64_t end,
			 const struct branch *branch)
{
	pm_counts_add_trace(counts,
			    (struct pm_trace){ { from, to, end }, 1, branch->mispredicted });
}

// Entries are newest first, so each one's range ends where the one before it starts.
PM_INLINE void count_branches(struct view *view, struct pm_cursor entries, bool swap)
{
	bool has_gap = trim(&entries), is_newest = true;
	struct place end = { 0 };
	for (const uint8_t *entry = entries.at; entry < entries.end; entry += PM_BRANCH_SIZE) {
		const struct branch branch = read_branch(view, entry, swap);
		struct pm_counts *counts = counts_at(view, branch.to);
		bool crosses = branch.from.binary != branch.to.binary;
		uint64_t from = crosses ? PM_OUTSIDE : branch.from.offset;
		if (PM_UNLIKELY(has_gap || branch.wrong_path)) {
			if (counts)
				counts->dropped[has_gap ? PM_FDO_GAP : PM_FDO_WRONG_PATH]++;
			end = branch.from;
			continue;
		}
		if (crosses && counts_at(view, branch.from))
			add_trace(counts_at(view, branch.from), branch.from.offset, PM_OUTSIDE,
				  PM_UNSEEN, &branch);
		if (counts && is_newest) {
			add_trace(counts, from, branch.to.offset, PM_UNSEEN, &branch);
		} else if (counts) {
			bool repeated =
				entry == entries.at + PM_BRANCH_SIZE &&
				memcmp(entries.at, entry, 2 * sizeof(uint64_t)) == 0 &&
				branch.from.offset - branch.to.offset > view->set->duplicate_stride;
			enum pm_fdo_drop drop = judge(&branch, end, repeated);
			if (PM_LIKELY(drop == PM_FDO_DROP_REASONS))
				add_trace(counts, from, branch.to.offset, end.offset, &branch);
			else
				counts->dropped[drop]++;
		}
		is_newest = false;
		end = branch.from;
	}
}

// Between two calls, or two frames of a call stack, the CPU has not run straight.
static bool is_filtered(const struct pm_attr *attr)
{
	uint64_t type = attr->branch_sample_type;
	return type & PERF_SAMPLE_BRANCH_CALL_STACK ||
	       (type & BRANCH_FILTERS && !(type & PERF_SAMPLE_BRANCH_ANY));
}

static void count_address(struct view *view, const struct pm_sample_record *sample, bool plain)
{
	struct place place = locate(view, sample->ip);
	if (place.binary != UNMAPPED)
		view->worker->images.at[view->last.image].samples++;
	struct pm_counts *counts = counts_at(view, place);
	if (!counts)
		return;
	pm_counts_add_hit(counts, (struct pm_hit){ place.offset, 1, sample->time });
	counts->plain_samples += plain;
	uint32_t event = sample->attr->event;
	if (event != PM_NO_ID && pm_extend(&view->worker->event_samples, (size_t)event + 1))
		view->worker->event_samples.at[event]++;
}

void pm_count_sample(struct pm_counter_set *set, const struct pm_sample_record *sample,
		     const struct pm_context *task, const struct pm_spaces *spaces)
{
	struct pm_count_worker **worker = &set->workers[pm_worker()];
	if (!*worker && !(*worker = PM_NEW(struct pm_count_worker, 1)))
		return;
	(*worker)->totals.samples++;
	if (sample->cpu_mode > PERF_RECORD_MISC_USER)
		return; // a guest's or a hypervisor's addresses match no map of ours
	struct view view = { .set = set, .worker = *worker, .task = task, .spaces = spaces };
	bool has_branches = pm_left(&sample->branches);
	bool filtered = has_branches && is_filtered(sample->attr);
	(*worker)->totals.filtered_branches |= filtered;
	count_address(&view, sample, !has_branches || filtered);
	if (!has_branches || filtered)
		return;
	if (PM_UNLIKELY(sample->branches.swap))
		count_branches(&view, sample->branches, true);
	else
		count_branches(&view, sample->branches, false);
}

#define EACH_WORKER(worker, set)                                                     \
	for (size_t i_ = 0; i_ < PM_MAX_THREADS; i_++)                               \
		for (struct pm_count_worker * (worker) = (set)->workers[i_]; worker; \
		     (worker) = NULL)

void pm_collect_counts(struct pm_counter_set *set, uint32_t binary, struct pm_counts *into)
{
	EACH_WORKER(worker, set)
	{
		if (binary < worker->binaries.count)
			pm_counts_move(into, &worker->binaries.at[binary]);
	}
}

struct pm_count_totals pm_collect_totals(const struct pm_counter_set *set,
					 struct pm_profile *profile)
{
	struct pm_count_totals totals = { 0 };
	EACH_WORKER(worker, set)
	{
		totals.samples += worker->totals.samples;
		totals.filtered_branches |= worker->totals.filtered_branches;
		for (size_t id = 0; id < worker->images.count; id++)
			profile->images.at[id].image->object.samples +=
				(int64_t)worker->images.at[id].samples;
		for (size_t id = 0; id < worker->event_samples.count; id++)
			profile->events.at[id].samples += (int64_t)worker->event_samples.at[id];
	}
	return totals;
}

void pm_counter_set_deinit(struct pm_counter_set *set)
{
	EACH_WORKER(worker, set)
	{
		PM_EACH(counts, &worker->binaries)
			pm_counts_deinit(counts);
		free(worker->binaries.at);
		free(worker->images.at);
		free(worker->event_samples.at);
		free(worker);
	}
}
