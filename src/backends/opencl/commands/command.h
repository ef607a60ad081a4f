/* One enqueue, from the host's call to the driver's answer:
 *
 *   gprof_cl_begin(), fill in the event, gprof_cl_submit(), call the driver with `event_out`, and
 *   pass its answer through gprof_cl_end(). */
#ifndef GPROF_OPENCL_COMMANDS_COMMAND_H
#define GPROF_OPENCL_COMMANDS_COMMAND_H

#include "backends/opencl/commands/pending.h"
#include "backends/opencl/objects/kernel.h"

/* What an enqueue function submits. Kernels have entries of their own. */
typedef struct gprof_cl_sort {
    gprof_lazy_name function;
    gprof_record_kind kind;
    cl_command_type type;
    _Atomic gprof_entry command;
} gprof_cl_sort;

#define GPROF_CL_SORT(name, kind, type)               \
    {                                                 \
        {.text = #name}, GPROF_RECORD_##kind, type, 0 \
    }

/* The last three parameters of an enqueue function, and their names. */
#define GPROF_CL_EVENTS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define GPROF_CL_PASS_EVENTS(command) wait_count, wait_list, (command).event_out

#define GPROF_CL_ENQUEUES (GPROF_NEED_COMMANDS | GPROF_NEED_OBJECTS)

/* A kernel that a command buffer holds. */
typedef struct gprof_cl_recorded {
    gprof_entry command;
    gprof_launch_shape shape;
} gprof_cl_recorded;

typedef struct gprof_cl_command {
    gprof_command_event event;
    gprof_cl_sort *sort;
    gprof_thread *thread; /* NULL where the call only passes through */
    gprof_cl_queue *queue;
    gprof_cl_kernel *kernel;
    gprof_cl_pending *pending;
    cl_event *event_out;
    cl_event *host_event;
    cl_event own_event;
    const cl_event *wait_list;
    cl_uint wait_count;
    bool is_recorded;
    bool has_returned;
    gprof_ticket ticket; /* its `sequence` is 0 unless the command is recorded */
    const gprof_cl_recorded *replayed;
    uint32_t replayed_count;
} gprof_cl_command;

/* True if the command is recorded. The next two are called either way. */
bool gprof_cl_begin(gprof_cl_command *command, gprof_cl_sort *sort, cl_command_queue queue,
                    bool blocking, GPROF_CL_EVENTS);
void gprof_cl_submit(gprof_cl_command *command);
cl_int gprof_cl_end(gprof_cl_command *command, cl_int status);

#endif
