#include "profile/tally.h"

bool pm_tally_init(struct pm_tally *tally)
{
	*tally = (struct pm_tally){ 0 };
	return pm_tree_init(&tally->stacks) &&
	       pm_table_get(&tally->sites, (struct pm_site_key){ .image = PM_UNKNOWN_IMAGE });
}

void pm_tally_deinit(struct pm_tally *tally)
{
	pm_table_deinit(&tally->sites);
	pm_table_deinit(&tally->threads);
	pm_tree_deinit(&tally->stacks);
	pm_table_deinit(&tally->rows);
}

uint32_t pm_tally_site(struct pm_tally *tally, uint32_t image, uint64_t offset)
{
	return pm_table_id(&tally->sites, (struct pm_site_key){ offset, image, 0 });
}

uint32_t pm_tally_thread(struct pm_tally *tally, struct pm_thread thread)
{
	return pm_table_id(&tally->threads, thread);
}

void pm_tally_add(struct pm_tally *tally, struct pm_row_key key, uint64_t count, uint64_t period)
{
	// Rows with a time are almost never equal, and the merge adds up those that are.
	if (key.time || key.serial) {
		pm_push(&tally->rows, (struct pm_row){ key, count, period });
		return;
	}
	struct pm_row *row = pm_table_get(&tally->rows, key);
	if (row) {
		row->count += count;
		row->period += period;
	}
}

uint32_t pm_tally_stack(struct pm_tally *tally, struct pm_leaf leaf)
{
	return pm_tree_child(&tally->stacks, leaf.callers, pm_table_id(&tally->sites, leaf.site));
}

void pm_tally_flush(struct pm_tally *tally)
{
	struct pm_queued_sample *samples = tally->queue;
	const size_t count = tally->queued;
	struct pm_edge edges[PM_TALLY_QUEUE];
	tally->queued = 0;

	for (int item = 0; item < 2; item++)
		for (size_t i = 0; i < count; i++)
			pm_table_prefetch(&tally->sites, item, samples[i].leaf.site);
	for (size_t i = 0; i < count; i++)
		edges[i] = (struct pm_edge){ samples[i].leaf.callers,
					     pm_table_id(&tally->sites, samples[i].leaf.site) };

	for (int item = 0; item < 2; item++)
		for (size_t i = 0; i < count; i++)
			pm_table_prefetch(&tally->stacks.nodes, item, edges[i]);
	for (size_t i = 0; i < count; i++)
		samples[i].row.stack =
			pm_tree_child(&tally->stacks, edges[i].parent, edges[i].label);

	for (int item = 0; item < 2; item++)
		for (size_t i = 0; i < count; i++)
			pm_table_prefetch(&tally->rows, item, samples[i].row);
	for (size_t i = 0; i < count; i++)
		pm_tally_add(tally, samples[i].row, samples[i].count, samples[i].period);
}
