#include "backends/opencl/commands/fault.h"

#include "core/base/error.h"

#include <stdio.h>

/* What NVIDIA's driver answers after a fault. */
#define GPROF_CL_DEVICE_LOST (-9999)

/* The errors that tell of the device or of earlier work, and not of this call's arguments. The
 * queue is known to be valid; NVIDIA's driver calls it invalid after a fault, or answers -9999. */
bool gprof_cl_is_fault(cl_int status)
{
    return status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY ||
           status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_INVALID_COMMAND_QUEUE ||
           status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST || status <= GPROF_CL_DEVICE_LOST;
}

/* Once NVIDIA's driver has lost the device, every call fails, each with a code of its own. */
static bool is_echo(gprof_cl_queue *queue, cl_int status)
{
    const cl_int last = queue->last_fault;
    if (last <= GPROF_CL_DEVICE_LOST) {
        return true;
    }
    queue->last_fault = status;
    return status == last || (last != CL_SUCCESS && status <= GPROF_CL_DEVICE_LOST);
}

void gprof_cl_fault(gprof_thread *thread, gprof_cl_queue *queue, cl_int status,
                    uint64_t correlation, const char *what)
{
    if (!thread || (queue && (queue->only_records || is_echo(queue, status)))) {
        return;
    }
    GPROF_KEEP_ERRNO;
    const char *name = gprof_cl_error_name(status);
    char number[32];
    snprintf(number, sizeof number, "OpenCL error %d", status);
    name = name ? name : number;
    const gprof_fault_event fault = {
        .backend = gprof_cl.name,
        .status = status,
        .queue = queue ? queue->object.id : 0,
        .correlation = correlation,
    };
    gprof_raise_fault(thread, fault, name, "%s failed with %s", what, name);
}
