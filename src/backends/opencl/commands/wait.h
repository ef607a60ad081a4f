/* The host's waits, and which commands each of them proves to have ended. */
#ifndef GPROF_OPENCL_COMMANDS_WAIT_H
#define GPROF_OPENCL_COMMANDS_WAIT_H

#include "backends/opencl/objects/queue.h"

/* Remembers, for a while, the ticket of the command that this event stands for. */
void gprof_cl_remember_event(gprof_cl_queue *queue, cl_event event, const gprof_ticket *ticket);

/* A wait has succeeded. It showed that all commands up to `proven` have ended, and also the one
 * numbered `single`, unless that is 0. Harvests those, and then tells the queue. */
void gprof_cl_waited(gprof_thread *thread, gprof_cl_queue *queue, uint64_t proven, uint64_t single);

#endif
