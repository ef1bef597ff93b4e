// Runs perf, and outlives the interrupt that ends it.
#include "cli/record.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Tells the parent why, through report, if perf cannot be run.
static _Noreturn void become_perf(const char *const *words, const sigset_t *mask, int output,
				  int report)
{
	// Otherwise perf -a would fill the disk once we had been killed.
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	sigprocmask(SIG_SETMASK, mask, NULL);
	if (output >= 0) {
		dup2(output, STDOUT_FILENO);
		dup2(output, STDERR_FILENO);
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	}
	execvp(*words, (char *const *)words);
	int failure = errno;
	_exit(write(report, &failure, sizeof failure) < 0);
}

static void await(pid_t perf, const sigset_t *signals, struct ending *ending)
{
	int status = 0;
	while (waitpid(perf, &status, WNOHANG) == 0) {
		int signal = sigwaitinfo(signals, NULL);
		if (signal > 0 && signal != SIGCHLD) {
			ending->was_interrupted = true;
			kill(perf, signal == SIGINT ? SIGINT : SIGTERM);
		}
	}
	// A terminal signals us both, and perf may have been quicker.
	for (int signal; (signal = sigtimedwait(signals, NULL, &(struct timespec){ 0 })) > 0;)
		ending->was_interrupted |= signal != SIGCHLD;
	ending->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	ending->status = ending->signal ? SIGNALLED + ending->signal : WEXITSTATUS(status);
}

static sigset_t awaited_signals(void)
{
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	struct sigaction hangup;
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) // by nohup
		sigaddset(&signals, SIGHUP);
	return signals;
}

struct ending run_perf(const char *const *words, char *said, size_t size)
{
	struct ending ending = { 0 };
	sigset_t signals = awaited_signals(), before;
	int report[2] = { -1, -1 }, output = said ? memfd_create("perf", MFD_CLOEXEC) : -1;
	(void)signal(SIGCHLD, SIG_DFL); // if it were ignored, there would be no status to wait for
	sigprocmask(SIG_BLOCK, &signals, &before);
	pid_t perf = (said && output < 0) || pipe2(report, O_CLOEXEC) != 0 ? -1 : fork();
	if (perf == 0)
		become_perf(words, &before, output, report[1]);
	ending.failure = perf < 0 ? errno : 0;
	close(report[1]);
	if (perf > 0 && read(report[0], &ending.failure, sizeof ending.failure) >= 0)
		await(perf, &signals, &ending);
	close(report[0]);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (said) {
		ssize_t length = pread(output, said, size - 1, 0);
		said[length > 0 ? length : 0] = 0;
		close(output);
	}
	return ending;
}
