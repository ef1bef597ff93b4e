#include "fdo/counts.h"

#include "base/sort.h"

void pm_counts_add_hit(struct pm_counts *counts, struct pm_hit hit)
{
	struct pm_hit *sum = pm_table_get(&counts->hits, hit.key);
	if (!sum)
		return;
	pm_count_add(&sum->count, hit.count);
	pm_count_add(&counts->samples, hit.count);
	if (hit.first_time && (!sum->first_time || hit.first_time < sum->first_time))
		sum->first_time = hit.first_time;
}

void pm_counts_move(struct pm_counts *into, struct pm_counts *from)
{
	if (from->traces.count > into->traces.count) {
		const struct pm_counts smaller = *into;
		*into = *from;
		*from = smaller;
	}
	PM_EACH(trace, &from->traces)
		pm_counts_add_trace(into, *trace);
	PM_EACH(hit, &from->hits)
		pm_counts_add_hit(into, *hit);
	pm_count_add(&into->plain_samples, from->plain_samples);
	for (size_t i = 0; i < PM_FDO_DROP_REASONS; i++)
		pm_count_add(&into->dropped[i], from->dropped[i]);
	pm_counts_deinit(from);
}

void pm_counts_deinit(struct pm_counts *counts)
{
	pm_table_deinit(&counts->traces);
	pm_table_deinit(&counts->hits);
	*counts = (struct pm_counts){ 0 };
}

void pm_count_list_settle(struct pm_count_list *list)
{
	PM_AUTO_FREE struct pm_keyed *order = pm_alloc_raw(list->count, sizeof *order);
	PM_AUTO_FREE struct pm_fdo_count *sorted = pm_alloc_raw(list->count, sizeof *sorted);
	if (!order || !sorted)
		return;
	for (size_t i = 0; i < list->count; i++)
		order[i] = (struct pm_keyed){ list->at[i].to, i };
	pm_sort_keyed(order, list->count);
	for (size_t i = 0; i < list->count; i++)
		order[i].key = list->at[order[i].value].from;
	pm_sort_keyed(order, list->count);

	size_t kept = 0;
	for (size_t i = 0; i < list->count; i++) {
		const struct pm_fdo_count *next = &list->at[order[i].value];
		if (kept && sorted[kept - 1].from == next->from && sorted[kept - 1].to == next->to)
			pm_count_add(&sorted[kept - 1].count, next->count);
		else
			sorted[kept++] = *next;
	}
	free(list->at);
	*list = (struct pm_count_list){ PM_TAKE(sorted), kept, kept };
}

static struct pm_fdo_map map_of(struct pm_count_list *list)
{
	pm_count_list_settle(list);
	return (struct pm_fdo_map){ list->at, list->count };
}

void pm_maps_init(struct pm_fdo_counts *maps, const struct pm_counts *counts)
{
	struct pm_count_list ranges = { 0 }, addresses = { 0 }, branches = { 0 };
	PM_EACH(trace, &counts->traces) {
		struct pm_trace_key key = trace->key;
		if (pm_is_offset(key.end))
			pm_push(&ranges, (struct pm_fdo_count){ key.to, key.end, trace->count });
		if (pm_is_offset(key.from) && pm_is_offset(key.to))
			pm_push(&branches, (struct pm_fdo_count){ key.from, key.to, trace->count });
	}
	PM_EACH(hit, &counts->hits)
		pm_push(&addresses, (struct pm_fdo_count){ hit->key, hit->key, hit->count });
	maps->ranges = map_of(&ranges);
	maps->addresses = map_of(&addresses);
	maps->branches = map_of(&branches);
	maps->matched_samples = counts->samples;
	memcpy(maps->dropped, counts->dropped, sizeof maps->dropped);

	PM_VECTOR(uint64_t) sampled = { 0 };
	const struct pm_fdo_map *measured = ranges.count ? &maps->ranges : &maps->addresses;
	PM_EACH(item, measured) {
		pm_count_add(&maps->total_samples, item->count);
		pm_count_add(&maps->total_count,
			     pm_count_product(item->count, item->to - item->from + 1));
		if (item == measured->at || item->from != item[-1].from)
			pm_push(&sampled, item->from);
	}
	maps->sampled = sampled.at;
	maps->sampled_count = sampled.count;
}

void pm_maps_deinit(struct pm_fdo_counts *maps)
{
	free((void *)maps->ranges.at);
	free((void *)maps->addresses.at);
	free((void *)maps->branches.at);
	free((void *)maps->sampled);
}
