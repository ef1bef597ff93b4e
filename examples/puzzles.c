// A program to profile: three puzzles, with inlined and recursive calls. It uses no library, so
// that its stored recording needs no other binary. It exits with 0 if the answers are right.
#include <stdbool.h>

#define NOT_INLINED __attribute__((noinline))

static bool is_prime(unsigned number)
{
	for (unsigned divisor = 2; divisor * divisor <= number; divisor++) {
		if (number % divisor == 0)
			return false;
	}
	return true;
}

NOT_INLINED unsigned count_primes(unsigned limit)
{
	unsigned count = 0;
	for (unsigned number = 2; number < limit; number++)
		count += is_prime(number);
	return count;
}

static unsigned collatz_steps(unsigned long long number)
{
	unsigned steps = 0;
	for (; number != 1; steps++)
		number = number % 2 ? 3 * number + 1 : number / 2;
	return steps;
}

NOT_INLINED unsigned longest_collatz(unsigned limit)
{
	unsigned longest = 0;
	for (unsigned start = 1; start < limit; start++) {
		unsigned steps = collatz_steps(start);
		if (steps > longest)
			longest = steps;
	}
	return longest;
}

// Each argument has a bit for each square of the next row: its column is free, or it is attacked
// along a diagonal.
NOT_INLINED unsigned place_queens(unsigned columns, unsigned left, unsigned right)
{
	unsigned solutions = columns == 0;
	for (unsigned safe = columns & ~(left | right); safe; safe &= safe - 1) {
		unsigned queen = safe & -safe;
		solutions +=
			place_queens(columns ^ queen, (left | queen) << 1, (right | queen) >> 1);
	}
	return solutions;
}

int main(void)
{
	bool right = count_primes(1000000) == 78498 && longest_collatz(1000000) == 524 &&
		     place_queens((1U << 12) - 1, 0, 0) == 14200;
	return !right;
}
