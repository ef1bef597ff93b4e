// C++ functions with mangled names: a template's method, an inlined one, and two overloads.
#include "cpu_time.h"

namespace mill
{

volatile unsigned sink;

template <typename Grain> struct Stone {
	__attribute__((always_inline)) void turn(Grain grain) const
	{
		for (int i = 0; i < 100000; i++)
			sink = sink * 31 + static_cast<unsigned>(grain);
	}

	__attribute__((noipa)) void grind(Grain grain) const
	{
		turn(grain);
	}
};

__attribute__((noipa)) void feed(int grain)
{
	Stone<int>().grind(grain);
	sink = 0; // keeps the call from becoming a jump
}

__attribute__((noipa)) void feed(double grain)
{
	Stone<double>().grind(grain);
	sink = 0;
}

} // namespace mill

int main()
{
	while (thread_milliseconds() < 100) {
		mill::feed(1);
		mill::feed(1.0);
	}
}
