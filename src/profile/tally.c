#include "profile/tally.h"

bool pm_tally_init(struct pm_tally *tally)
{
	*tally = (struct pm_tally){ 0 };
	return pm_tree_init(&tally->stacks) &&
	       pm_table_get(&tally->sites, (struct pm_site_key){ 0, PM_UNKNOWN_IMAGE });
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
	return pm_table_id(&tally->sites, (struct pm_site_key){ offset, image });
}

uint32_t pm_tally_thread(struct pm_tally *tally, struct pm_thread thread)
{
	return pm_table_id(&tally->threads, thread);
}

void pm_tally_add(struct pm_tally *tally, struct pm_row_key key, uint64_t count, uint64_t period)
{
	struct pm_row *row = pm_table_get(&tally->rows, key);
	if (row) {
		row->count += count;
		row->period += period;
	}
}
