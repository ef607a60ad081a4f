/* The host's waits, and which commands each of them proves to have ended. */
#ifndef GPROF_OPENCL_COMMANDS_WAIT_H
#define GPROF_OPENCL_COMMANDS_WAIT_H

#include "backends/opencl/objects/queue.h"

/* Remembers, for a while, that this event's end retires the queue's commands up to `covers`. */
void gprof_cl_remember_event(gprof_cl_queue *queue, cl_event event, uint64_t covers);

/* The host has waited: retires up to `sequence` and harvests. With `polls`, other commands may have
 * finished too. */
void gprof_cl_queue_finished(gprof_thread *thread, gprof_cl_queue *queue, uint64_t sequence,
                             bool polls);

#endif
