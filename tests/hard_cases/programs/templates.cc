// The spinning function is reached through the standard library's inlined templates.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "phase.h"

namespace shapes
{
template <int Sides> struct Polygon {
	FRAME void inner() const
	{
		SPIN_AS(PHASE);
	}

	__attribute__((always_inline)) void operator()(int) const
	{
		inner();
		ESCAPE(this);
	}
};
} // namespace shapes

// Never runs. It adds code with deep inline chains.
std::size_t count_words(std::vector<std::string> &words)
{
	std::map<std::string, int> counts;
	std::sort(words.begin(), words.end());
	for (const auto &word : words)
		counts[word]++;
	return counts.size();
}

extern "C" FRAME void middle()
{
	const int once[] = { 1 };
	ESCAPE(count_words);
	std::for_each(once, once + 1, shapes::Polygon<3>());
}
