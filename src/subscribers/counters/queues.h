/* Follows each queue's commands, for the counters of commands in flight and of busy time. It knows
 * only those submitted since the last reset. A queue's first command takes the counters' lock. */
#ifndef GPROF_SUBSCRIBERS_COUNTERS_QUEUES_H
#define GPROF_SUBSCRIBERS_COUNTERS_QUEUES_H

#include "core/device/event.h"

/* Under the counters' lock. */
void gprof_queues_reset(void);

/* Only in a forked child. */
void gprof_queues_forked(void);

void gprof_queues_submit(const gprof_command_event *command);
void gprof_queues_refused(const gprof_command_event *command);
void gprof_queues_retire(const gprof_retire_event *retired);
void gprof_queues_destroyed(uint64_t id);

/* Returns the time that has become known as busy. */
uint64_t gprof_queues_complete(const gprof_complete_event *command);

uint64_t gprof_queues_in_flight(void);

#endif
