#include "input/turns.h"

void pm_turns_wait(struct pm_turns *turns, size_t input)
{
	if (turns->current < input)
		pm_pool_help_until(turns->pool, &turns->job, &turns->current, input);
}

void pm_turns_end(struct pm_turns *turns, size_t input)
{
	pthread_mutex_lock(&turns->lock);
	turns->ended[input] = true;
	while (turns->ended[turns->current])
		turns->current++;
	pthread_mutex_unlock(&turns->lock);
	pm_pool_wake(turns->pool);
}
