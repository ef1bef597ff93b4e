#include "unwind/stitch.h"

#define UNSEEN 0
#define NO_CALLER (UINT32_MAX - 1)
#define SEVERAL UINT32_MAX

static uint32_t frame_for(struct pm_stitcher *stitcher, struct pm_frame_key key)
{
	uint32_t id = pm_table_id(&stitcher->frames, key);
	if (id && !stitcher->frames.at[id].general) {
		key.fingerprint = 0;
		uint32_t general = pm_table_id(&stitcher->frames, key);
		stitcher->frames.at[id].general = stitcher->frames.at[general].general = general;
	}
	return id;
}

static uint32_t in_general(const struct pm_stitcher *stitcher, uint32_t caller)
{
	return caller < NO_CALLER ? stitcher->frames.at[caller].general : caller;
}

// What two sightings of a frame's caller agree on.
static uint32_t agree(const struct pm_stitcher *stitcher, uint32_t known, uint32_t seen)
{
	if (known == UNSEEN || known == seen)
		return seen;
	return in_general(stitcher, known) == in_general(stitcher, seen)
		       ? in_general(stitcher, seen)
		       : SEVERAL;
}

uint32_t pm_stitcher_learn(struct pm_stitcher *stitcher, const struct pm_tally *tally, int32_t tid,
			   const struct pm_unwound *stack, bool complete)
{
	uint32_t caller = complete ? NO_CALLER : UNSEEN, outermost = 0;
	pthread_mutex_lock(&stitcher->lock);
	pm_table_id(&stitcher->frames, (struct pm_frame_key){ 0 }); // no frame has the id UNSEEN
	// The innermost frame is not at a call, so no other stack is cut there.
	for (size_t i = stack->count; i-- > 1 && !pm_starved;) {
		struct pm_site_key site = tally->sites.at[stack->sites[i]].key;
		uint32_t id = frame_for(stitcher,
					(struct pm_frame_key){ stack->identities[i].sp, site.offset,
							       stack->identities[i].fingerprint | 1,
							       (uint32_t)site.image, tid });
		struct pm_seen_frame *frame = &stitcher->frames.at[id];
		struct pm_seen_frame *general = &stitcher->frames.at[frame->general];
		if (caller != UNSEEN) {
			frame->caller = agree(stitcher, frame->caller, caller);
			general->caller =
				agree(stitcher, general->caller, in_general(stitcher, caller));
		}
		outermost = outermost ?: id;
		caller = id;
	}
	pthread_mutex_unlock(&stitcher->lock);
	return outermost;
}

void pm_stitcher_hold(struct pm_stitcher *stitcher, struct pm_row_key row, uint32_t outermost,
		      uint64_t period)
{
	pthread_mutex_lock(&stitcher->lock);
	struct pm_cut_stack *cut = pm_table_get(&stitcher->cut_stacks,
						(struct pm_cut_key){ row, pm_worker(), outermost });
	if (cut) {
		cut->count++;
		cut->period += period;
	}
	pthread_mutex_unlock(&stitcher->lock);
}

static uint32_t caller_of(const struct pm_stitcher *stitcher, uint32_t id)
{
	const struct pm_seen_frame *frame = &stitcher->frames.at[id];
	return frame->caller != UNSEEN ? frame->caller : stitcher->frames.at[frame->general].caller;
}

struct sites {
	uint32_t *at;
	size_t count, capacity;
};

// Appends the callers of a frame. Returns false if they do not lead to the root.
static bool add_callers(const struct pm_stitcher *stitcher, uint32_t frame, struct pm_tally *tally,
			struct sites *sites)
{
	// Signal frames could lead in a circle.
	for (size_t left = stitcher->frames.count; left; left--) {
		frame = caller_of(stitcher, frame);
		if (frame == UNSEEN || frame >= NO_CALLER)
			return frame == NO_CALLER;
		const struct pm_frame_key *key = &stitcher->frames.at[frame].key;
		pm_push(sites, pm_tally_site(tally, key->image, key->offset));
	}
	return false;
}

void pm_stitcher_finish(struct pm_stitcher *stitcher, struct pm_tally *tallies,
			pm_stitched_function *take, void *context)
{
	PM_AUTO_FREE struct sites sites = { 0 };
	PM_EACH(cut, &stitcher->cut_stacks) {
		struct pm_tally *tally = &tallies[cut->key.worker];
		struct pm_row_key row = cut->key.row;
		sites.count = 0;
		for (uint32_t node = row.stack; node;
		     node = tally->stacks.nodes.at[node].key.parent)
			pm_push(&sites, tally->stacks.nodes.at[node].key.label);
		size_t seen = sites.count;
		if (add_callers(stitcher, cut->key.outermost, tally, &sites)) {
			row.inferred = (uint16_t)PM_MIN(sites.count - seen, UINT16_MAX);
		} else {
			sites.count = seen;
			pm_push(&sites, pm_tally_site(tally, PM_TRUNCATED_IMAGE,
						      pm_stop_offset(PM_STOP_DUMP_TOO_SHORT, 0)));
		}
		row.stack = pm_tree_path(&tally->stacks, sites.at, sites.count);
		if (take)
			take(context, cut->key.worker, row);
		else
			pm_tally_add(tally, row, cut->count, cut->period);
	}
}

void pm_stitcher_deinit(struct pm_stitcher *stitcher)
{
	pm_table_deinit(&stitcher->frames);
	pm_table_deinit(&stitcher->cut_stacks);
}
