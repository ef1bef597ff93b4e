// Holding back the signals that would end the process, while a temporary name is in the file
// system.
//
// No handler is involved. A held signal makes the thread's reads and writes fail, so its owner
// cleans up as after any failure, and the signal takes effect on release. Signals that the program
// handles, ignores or blocks are left alone. Holds nest, and belong to the calling thread.
#ifndef PM_BASE_INTERRUPT_H
#define PM_BASE_INTERRUPT_H

#include <stdbool.h>

void pm_hold_signals(void);
// Keeps errno.
void pm_release_signals(void);
// Whether a held signal has come. If so, errno is EINTR.
bool pm_is_interrupted(void);

#endif
