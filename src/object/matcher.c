#include "object/matcher.h"

#include "base/sort.h"

bool pm_matcher_init(struct pm_matcher *matcher, const uint64_t *addresses, size_t count)
{
	*matcher = (struct pm_matcher){
		.addresses = addresses,
		.count = count,
		.holders = PM_NEW(struct pm_candidate, count),
		.marks = PM_NEW(struct pm_candidate, count),
	};
	return matcher->holders && matcher->marks;
}

void pm_matcher_deinit(struct pm_matcher *matcher)
{
	pm_free(matcher->holders);
	pm_free(matcher->marks);
}

size_t pm_matcher_position(const struct pm_matcher *matcher, uint64_t start)
{
	return pm_count_below(matcher->addresses, matcher->count, sizeof(uint64_t), start);
}

void pm_matcher_offer(struct pm_matcher *matcher, size_t position, struct pm_candidate symbol)
{
	for (; position < matcher->count && matcher->addresses[position] < symbol.limit; position++)
		if (symbol.rank > matcher->holders[position].rank)
			matcher->holders[position] = symbol;
}

void pm_matcher_mark(struct pm_matcher *matcher, size_t position, struct pm_candidate symbol)
{
	if (position == matcher->count)
		return;
	struct pm_candidate *mark = &matcher->marks[position];
	if (symbol.start > mark->start || (symbol.start == mark->start && symbol.rank > mark->rank))
		*mark = symbol;
}

void pm_matcher_finish(struct pm_matcher *matcher)
{
	struct pm_candidate nearest = { 0 };
	for (size_t i = 0; i < matcher->count; i++) {
		if (matcher->marks[i].rank)
			nearest = matcher->marks[i];
		if (!matcher->holders[i].rank && matcher->addresses[i] < nearest.limit)
			matcher->holders[i] = nearest;
	}
}

uint32_t pm_alias_rank(struct pm_text name, bool exported)
{
	uint32_t underscores = 0;
	while (underscores < name.length && underscores < 7 && name.at[underscores] == '_')
		underscores++;
	// A name with one @ is kept only for programs that were linked long ago.
	const char *version = memchr(name.at, '@', name.length);
	size_t length = version ? (size_t)(version - name.at) : name.length;
	bool current = !version || (length + 1 < name.length && version[1] == '@');
	return 1U << 21 | (uint32_t)current << 20 | (uint32_t)exported << 19 |
	       (7 - underscores) << 16 | (uint32_t)(UINT16_MAX - PM_MIN(length, UINT16_MAX));
}
