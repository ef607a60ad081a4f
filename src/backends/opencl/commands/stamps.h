/* Reads a finished command's stamps, and puts them on the host's clock. */
#ifndef GPROF_OPENCL_COMMANDS_STAMPS_H
#define GPROF_OPENCL_COMMANDS_STAMPS_H

#include "backends/opencl/objects/queue.h"

/* A command that has ended, on its way to `complete`. */
typedef struct gprof_cl_outcome {
    gprof_pending *entry;
    gprof_stamps stamps;
    gprof_complete_event event;
    uint64_t seen_ns; /* by when it had ended; 0 if that is only known of the present moment */
    bool has_stamps;
    bool is_in_order; /* it could not start before earlier commands had ended */
    bool is_lost;     /* the driver no longer says whether it ran */
} gprof_cl_outcome;

GPROF_INLINE bool gprof_cl_read_stamps(const gprof_cl_table *real, cl_event event,
                                       gprof_stamps *stamps)
{
    const __auto_type ask = real->clGetEventProfilingInfo;
    return GPROF_CL_ASK(ask, &stamps->end, event, CL_PROFILING_COMMAND_END) &&
           GPROF_CL_ASK(ask, &stamps->start, event, CL_PROFILING_COMMAND_START) &&
           GPROF_CL_ASK(ask, &stamps->submitted, event, CL_PROFILING_COMMAND_SUBMIT) &&
           GPROF_CL_ASK(ask, &stamps->queued, event, CL_PROFILING_COMMAND_QUEUED);
}

/* The last command of a backlog ended closest to the host's look, and so shows best whether the
 * device has a second clock. This tells the clock of it before the earlier ones are placed. */
void gprof_cl_preview_stamps(gprof_cl_device *device, const gprof_pending *entry,
                             const gprof_stamps *stamps, uint64_t seen_ns);

/* Sets the flags and times in the events of those that have stamps. The caller has the queue's
 * claim. */
void gprof_cl_place_stamps(gprof_cl_queue *queue, gprof_cl_outcome *outcomes, size_t count);

#endif
