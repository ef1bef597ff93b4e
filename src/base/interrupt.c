#include "base/interrupt.h"

#include "base/memory.h"

#include <errno.h>
#include <signal.h>

static const int endings[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ };

static _Thread_local unsigned holds;
static _Thread_local sigset_t held;

void pm_hold_signals(void)
{
	if (holds++)
		return;
	sigset_t blocked;
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	sigemptyset(&held);
	for (size_t i = 0; i < PM_COUNT(endings); i++) {
		struct sigaction action;
		if (!sigismember(&blocked, endings[i]) &&
		    sigaction(endings[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
			sigaddset(&held, endings[i]);
	}
	pthread_sigmask(SIG_BLOCK, &held, NULL);
}

void pm_release_signals(void)
{
	if (!--holds)
		pthread_sigmask(SIG_UNBLOCK, &held, NULL);
}

bool pm_is_interrupted(void)
{
	sigset_t pending;
	if (!holds || sigpending(&pending) != 0)
		return false;
	for (size_t i = 0; i < PM_COUNT(endings); i++)
		if (sigismember(&held, endings[i]) && sigismember(&pending, endings[i])) {
			errno = EINTR;
			return true;
		}
	return false;
}
