#include "perfdata/counters.h"

static struct pm_total_key key_of(const struct pm_sample_record *sample, struct pm_counter counter)
{
	return (struct pm_total_key){ counter.id, sample->attr->inherit ? sample->tid : -1 };
}

uint64_t pm_totals_exchange(struct pm_totals *totals, const struct pm_sample_record *sample,
			    struct pm_counter counter)
{
	struct pm_total *total = pm_table_get(&totals->table, key_of(sample, counter));
	if (!total)
		return 0;
	uint64_t previous = total->value;
	total->value = counter.total;
	return previous;
}

void pm_totals_advance(struct pm_totals *running, struct pm_totals *starting,
		       struct pm_sample_record *sample)
{
	for (struct pm_counter counter; pm_take_counter(sample, &counter);) {
		counter.total = pm_totals_exchange(running, sample, counter);
		if (!pm_table_find(&starting->table, key_of(sample, counter)))
			pm_totals_exchange(starting, sample, counter);
	}
}
