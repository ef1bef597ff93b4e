#include "perfdata/bookkeeper.h"

#include <time.h>

static int by_since(const void *left, const void *right)
{
	const struct pm_clock *a = left, *b = right;
	return PM_COMPARE(a->since, b->since) ?: PM_COMPARE(a->to_trace, b->to_trace) ?: PM_COMPARE(a->to_unix, b->to_unix);
}

// The trace's clock is boot time. perf's default clock is none that a snapshot has.
static void add_clocks(struct pm_book *book, struct pm_ledger *ledger,
		       const struct pm_metadata *metadata)
{
	const struct pm_attr *first = metadata->attrs.list.at;
	uint32_t own = first->own_clock ? first->clock : PM_CLOCK_IDS;
	struct pm_clock stated = { .knows_unix =
					   own == CLOCK_REALTIME || metadata->has_clock_data };
	if (own != CLOCK_REALTIME && metadata->has_clock_data)
		stated.to_unix = (uint64_t)metadata->source->clock_offset_ns;
	PM_EACH(snapshot, &metadata->snapshots) {
		const uint64_t *times = snapshot->times;
		if (own >= PM_CLOCK_IDS || !times[own] || !times[CLOCK_BOOTTIME])
			continue;
		struct pm_clock clock = stated;
		clock.since = times[own];
		clock.to_trace = times[CLOCK_BOOTTIME] - times[own];
		if (!stated.knows_unix && times[CLOCK_REALTIME]) {
			clock.to_unix = times[CLOCK_REALTIME] - times[own];
			clock.knows_unix = true;
		}
		pm_push(&ledger->clocks, clock);
	}
	size_t count = ledger->clocks.count - book->first_clock;
	if (count)
		qsort(ledger->clocks.at + book->first_clock, count, sizeof stated, by_since);
	else
		pm_push(&ledger->clocks, stated);
}

struct pm_error *pm_book_prepare(struct pm_book *book, struct pm_profile *profile,
				 const struct pm_metadata *metadata, uint64_t sample_count,
				 bool decodes_fields)
{
	struct pm_ledger *ledger = profile->ledger;
	if (!metadata->attrs.list.count)
		return NULL;
	if (!book->first_serial) {
		book->first_serial = ledger->entries.count;
		ledger->lists_all |= metadata->dialect.kind == PM_DIALECT_HIPERF;
		book->first_clock = ledger->clocks.count;
		add_clocks(book, ledger, metadata);
	}
	if (decodes_fields)
		pm_tracepoints_learn(&book->tracepoints, profile, metadata);
	return pm_error_settle(
		pm_ledger_extend(ledger, metadata->source->name, book->first_serial, sample_count));
}

void pm_book_deinit(struct pm_book *book)
{

	pm_tracepoints_deinit(&book->tracepoints);
}

static uint32_t enter_addresses(struct pm_address_runs *runs, struct pm_profile *profile,
				const struct pm_stack_builder *builder)
{
	const struct pm_site *sites = builder->resolver.tally->sites.at;
	runs->count = 0;
	for (size_t i = 0; i < builder->count; i++) {
		struct pm_site_key site = i ? sites[builder->sites[i]].key : builder->leaf;
		pm_runs_add_frame(
			runs, pm_site_mapping(site) ? pm_site_image(profile, site)->id : site.image,
			builder->addresses[i] - site.offset);
	}
	return pm_ledger_store_runs(profile->ledger, runs);
}

void pm_bookkeeper_enter(struct pm_bookkeeper *keeper, const struct pm_book *book,
			 struct pm_profile *profile, const struct pm_stack_builder *builder,
			 const struct pm_sample_record *sample, uint64_t position)
{
	struct pm_ledger *ledger = profile->ledger;

	keeper->fields.count = 0;
	pm_tracepoints_decode(&book->tracepoints, sample, &keeper->fields);
	ledger->entries.at[book->first_serial + position] = (struct pm_ledger_entry){
		.addresses = enter_addresses(&keeper->runs, profile, builder),
		.fields = pm_ledger_blob(ledger, keeper->fields.at, keeper->fields.count),
		.clock = pm_ledger_clock(ledger, book->first_clock, sample->time),
	};
}

void pm_bookkeeper_deinit(struct pm_bookkeeper *keeper)
{
	pm_address_runs_deinit(&keeper->runs);
	free(keeper->fields.at);
}
