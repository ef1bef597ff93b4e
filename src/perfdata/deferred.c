#include "perfdata/deferred.h"

void pm_deferred_add(struct pm_deferred *deferred, struct pm_cursor *body, int32_t tid)
{
	uint64_t cookie = pm_take_u64(body), count = pm_take_u64(body);
	const uint8_t *addresses = pm_take(body, count, sizeof(uint64_t));
	struct pm_deferred_chain *chain =
		addresses ? pm_table_get(&deferred->chains, (struct pm_deferred_key){ cookie, tid })
			  : NULL;
	if (chain)
		chain->addresses =
			pm_intern_bytes(&deferred->distinct, addresses, count * sizeof(uint64_t));
}

struct pm_cursor pm_deferred_find(const struct pm_deferred *deferred, int32_t tid, uint64_t cookie,
				  bool swap)
{
	const struct pm_deferred_chain *chain =
		pm_table_find(&deferred->chains, (struct pm_deferred_key){ cookie, tid });
	const char *addresses = chain ? chain->addresses : pm_empty;
	return pm_cursor(addresses, pm_string_length(addresses), swap);
}

void pm_deferred_deinit(struct pm_deferred *deferred)
{
	pm_strings_deinit(&deferred->distinct);
	pm_table_deinit(&deferred->chains);
}
