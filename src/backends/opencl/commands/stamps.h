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
    bool was_prompt;  /* of its stamps, only the start and the end were read */
    bool is_in_order; /* it could not start before earlier commands had ended */
    bool is_lost;     /* the driver no longer says whether it ran */
} gprof_cl_outcome;

/* Reads the start and the end. */
GPROF_INLINE bool gprof_cl_read_run(const gprof_cl_table *real, cl_event event,
                                    gprof_stamps *stamps)
{
    const __auto_type ask = real->clGetEventProfilingInfo;
    return GPROF_CL_ASK(ask, &stamps->end, event, CL_PROFILING_COMMAND_END) &&
           GPROF_CL_ASK(ask, &stamps->start, event, CL_PROFILING_COMMAND_START);
}

/* Reads the other two. */
GPROF_INLINE bool gprof_cl_read_queuing(const gprof_cl_table *real, cl_event event,
                                        gprof_stamps *stamps)
{
    const __auto_type ask = real->clGetEventProfilingInfo;
    return GPROF_CL_ASK(ask, &stamps->submitted, event, CL_PROFILING_COMMAND_SUBMIT) &&
           GPROF_CL_ASK(ask, &stamps->queued, event, CL_PROFILING_COMMAND_QUEUED);
}

/* A recent command whose queued stamp was read, and so ties the device's clock to the host's. */
typedef struct gprof_cl_witness {
    uint64_t queued; /* 0 if there is none */
    uint64_t submitted;
    uint64_t before_ns;
    uint64_t call_ns;
} gprof_cl_witness;

#define GPROF_CL_WITNESS_NS (500 * GPROF_US) /* the clocks cannot drift far in this time */
#define GPROF_CL_PROMPT_NS (20 * GPROF_US)

/* A prompt command started at once, while the host was still in the call that submitted it. It
 * waited in no queue, so its other two stamps lie in that call, and are put where the witness had
 * its own. Asking for them is a third of what the driver charges for a harvest. */
GPROF_INLINE bool gprof_cl_read_outcome(const gprof_cl_table *real, cl_event event,
                                        gprof_cl_witness *witness, gprof_cl_outcome *result)
{
    if (!gprof_cl_read_run(real, event, &result->stamps)) {
        return false;
    }
    const uint64_t before_ns = result->entry->before_ns;
    const uint64_t call_ns = (uint64_t)result->entry->call_time << GPROF_CALL_TIME_SHIFT;
    const uint64_t since_ns = before_ns - witness->before_ns;
    const uint64_t delay_ns = result->stamps.start - (witness->queued + since_ns);
    /* A witness whose call was slow may have been stamped late in it. */
    result->was_prompt = witness->queued != 0 && since_ns <= GPROF_CL_WITNESS_NS &&
                         witness->call_ns <= 2 * call_ns &&
                         delay_ns <= GPROF_MIN(call_ns, GPROF_CL_PROMPT_NS);
    if (result->was_prompt) {
        result->stamps.queued = witness->queued + since_ns;
        result->stamps.submitted = witness->submitted + since_ns;
        return true;
    }
    if (!gprof_cl_read_queuing(real, event, &result->stamps)) {
        return false;
    }
    *witness =
        (gprof_cl_witness){result->stamps.queued, result->stamps.submitted, before_ns, call_ns};
    return true;
}

/* The last command of a backlog ended closest to the host's look, and so shows best whether the
 * device has a second clock. This tells the clock of it before the earlier ones are placed. */
void gprof_cl_preview_stamps(gprof_cl_device *device, const gprof_pending *entry,
                             const gprof_stamps *stamps, uint64_t seen_ns);

/* Sets the flags and times in the events of those that have stamps. The caller has the queue's
 * claim. */
void gprof_cl_place_stamps(gprof_cl_queue *queue, gprof_cl_outcome *outcomes, size_t count);

#endif
