#include "export/parts.h"

#include "base/pool.h"

#include <pthread.h>

// A part that is longer waits for its turn before it goes on.
#define MAX_HELD_SIZE (4 * PM_MIB)

struct parts {
	struct pm_printer *whole; // for the part whose turn it is
	pm_part_function *print;
	const void *context;
	struct part *by_worker;
	pthread_mutex_t lock;
	pthread_cond_t turned;
	size_t turn;
};

struct part {
	struct pm_printer printer; // first, so that it leads back here
	struct pm_output status;   // only for its failure, as the real one is another thread's
	struct parts *parts;
	size_t number;
	struct pm_buffer held;
};

static bool has_turn(struct part *part, bool waits)
{
	struct parts *parts = part->parts;
	pthread_mutex_lock(&parts->lock);
	while (waits && parts->turn != part->number)
		pthread_cond_wait(&parts->turned, &parts->lock);
	bool its_turn = parts->turn == part->number;
	pthread_mutex_unlock(&parts->lock);
	return its_turn;
}

static void hand_over(struct part *part, bool waits)
{
	const struct pm_printer *printer = &part->printer;
	struct pm_printer *whole = part->parts->whole;
	if (!has_turn(part, waits)) {
		pm_append(&part->held, printer->text, printer->count);
		return;
	}
	pm_print_unbuffered(whole, part->held.at, part->held.count);
	pm_print_unbuffered(whole, printer->text, printer->count);
	part->held.count = 0;
	part->status.failure = whole->output->failure;
}

static void pass_on(struct pm_printer *printer)
{
	struct part *part = (struct part *)printer;
	hand_over(part, part->held.count > MAX_HELD_SIZE);
}

// The pool hands out the numbers in order, so every earlier part is under way.
static void print_part(void *context, size_t number)
{
	struct parts *parts = context;
	struct part *part = &parts->by_worker[pm_worker()];
	part->parts = parts;
	part->number = number;
	part->printer.output = &part->status;
	part->printer.pass_on = pass_on;
	part->printer.count = 0;
	if (!pm_printer_failed(&part->printer))
		parts->print(parts->context, &part->printer, number);
	hand_over(part, true);

	pthread_mutex_lock(&parts->lock);
	parts->turn++;
	pthread_mutex_unlock(&parts->lock);
	pthread_cond_broadcast(&parts->turned);
}

void pm_print_parts(struct pm_printer *whole, unsigned threads, size_t count,
		    pm_part_function *print, const void *context)
{
	struct pm_pool *pool = count > 1 ? pm_pool_create((unsigned)PM_MIN(threads, count)) : NULL;
	struct parts parts = {
		.whole = whole,
		.print = print,
		.context = context,
		.by_worker = PM_NEW(struct part, pm_pool_size(pool)),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.turned = PTHREAD_COND_INITIALIZER,
	};
	if (parts.by_worker)
		pm_parallel(pool, count, print_part, &parts);
	for (unsigned i = 0; parts.by_worker && i < pm_pool_size(pool); i++)
		free(parts.by_worker[i].held.at);
	free(parts.by_worker);
	pm_pool_destroy(pool);
}
