// Loops, nested inlining, indirect calls, a callback from libc, a clone and a cold part. The tests
// find lines by the words in their comments.
#include <stdio.h>
#include <stdlib.h>

#define KEPT __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))
#define ROUNDS 120
#define SORTED 24

static volatile unsigned sink;

KEPT unsigned often(unsigned value) // often
{
	return value * 3 + sink;
}

#ifdef WITH_ALIAS
unsigned twin(unsigned value) __attribute__((alias("often")));
#endif

KEPT unsigned seldom(unsigned value)
{
	return value / (sink | 3);
}

KEPT __attribute__((cold)) void complain(unsigned value)
{
	printf("%u\n", value);
}

INLINED void stir(unsigned value) // stir
{
	sink = value;	       // stirs
	if (value % 4 == 0)    // tests
		sink += value; // every fourth
}

INLINED void mix(unsigned value) // mix
{
	stir(value); // calls stir
	sink ^= 5;
}

static KEPT unsigned scaled(unsigned value, unsigned factor)
{
	for (unsigned i = 0; i < value % 5; i++)
		sink += factor;
	return sink;
}

static unsigned (*volatile steps[])(unsigned) = { often, often, seldom };

KEPT void work(unsigned rounds) // work
{
	for (unsigned round = 0; round < rounds; round++) {
		mix(round);			// calls mix
		sink = steps[round % 3](round); // indirect
		sink = scaled(round, 7);
		if (round == 1000000) {
			complain(round); // never
			sink = 9;
		}
	}
}

static int compare(const void *left, const void *right)
{
	sink++;
	return *(const int *)left - *(const int *)right;
}

int main(int argc, char **argv)
{
	unsigned rounds = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : ROUNDS;
	int numbers[SORTED];
	for (unsigned i = 0; i < SORTED; i++)
		numbers[i] = (int)((i * 7 + rounds) % SORTED);
	qsort(numbers, SORTED, sizeof *numbers, compare);
	for (unsigned i = 0; i < 2; i++)
		work(rounds);
	return numbers[0];
}
