/* The launches that `exception` is waiting for, where a fault on any thread can find them. */
#ifndef GPROF_DUMP_RUNNING_H
#define GPROF_DUMP_RUNNING_H

#include "subscribers/dump/format/subject.h"

#define GPROF_RUNNING_LIMIT 64

/* False if that many threads already have one. */
bool gprof_running_add(gprof_launch *launch);

/* Waits while it is borrowed. Ignores a launch that was not added. */
void gprof_running_remove(const gprof_launch *launch);

/* Keeps them all from being freed until they are returned. One borrower at a time. Both are
 * async-signal-safe. */
size_t gprof_running_borrow(const gprof_launch *launches[GPROF_RUNNING_LIMIT]);
void gprof_running_return(void);

void gprof_running_forked(void);

#endif
