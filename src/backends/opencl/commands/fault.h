/* Turns a driver's errors into faults. */
#ifndef GPROF_OPENCL_COMMANDS_FAULT_H
#define GPROF_OPENCL_COMMANDS_FAULT_H

#include "backends/opencl/objects/queue.h"

/* Whether this answer to an enqueue tells of the device or of earlier work. */
bool gprof_cl_is_fault(cl_int status);

/* Raises a fault, unless it is the queue's last again. `queue` and `thread` may be NULL. */
void gprof_cl_fault(gprof_thread *thread, gprof_cl_queue *queue, cl_int status,
                    uint64_t correlation, const char *what);

#endif
