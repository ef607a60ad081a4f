/* Our work inside exit(), kept from ever hanging it.
 *
 * exit() may come from a signal handler that interrupted us, malloc() or a driver, whose locks will
 * then never be free again. So each step runs on a thread of ours, while the exiting thread only
 * waits, and leaves the step behind once it has stopped moving. */
#ifndef GPROF_CORE_RECORD_EXIT_H
#define GPROF_CORE_RECORD_EXIT_H

#include "core/base/clock.h"

/* How long a step may itself wait for a disk or a sink that makes no progress. */
#define GPROF_EXIT_PATIENCE_NS (2 * GPROF_SECOND)

typedef enum gprof_exit_work {
    GPROF_EXIT_MODULES, /* asks drivers and stops threads, which takes no time if all is well */
    GPROF_EXIT_OUTPUTS  /* writes out what was recorded, which may take a while */
} gprof_exit_work;

/* For exit handlers and destructors. Records that the step writes count as the calling thread's. */
void gprof_exit_step(gprof_exit_work work, void (*step)(void));

/* How long a host that removes a callback waits for its running call. The host may free what that
 * call uses as soon as we return, so there is no limit until exit() has begun. */
uint64_t gprof_callback_patience_ns(void);

/* Ends the thread that ran the steps. */
void gprof_exit_finish(void);

#endif
