/* The ways in which time is lost, as the report and its advice name them. */
#ifndef GPROF_ANALYSIS_HABITS_H
#define GPROF_ANALYSIS_HABITS_H

/* Why a device stood idle: X(constant, name, in words). */
#define GPROF_IDLE_CAUSES(X)                                   \
    X(BUILD, "build", "program build")                         \
    X(ALLOCATION, "allocation", "allocation")                  \
    X(BLOCKING_READ, "blocking_read", "blocking read")         \
    X(BLOCKING_WRITE, "blocking_write", "blocking write")      \
    X(BLOCKING_COPY, "blocking_copy", "blocking copy")         \
    X(WAIT, "wait", "wait")                                    \
    X(LATE_HOST, "late_host", "late host")                     \
    X(LAUNCH, "launch", "submitted, not started")              \
    X(FIRST_LAUNCH, "first_launch", "a kernel's first launch") \
    X(NO_REQUEST, "no_request", "no request was open")         \
    X(PROFILING, "profiling", "gprof's own cost")

typedef enum gprof_idle_cause {
#define GPROF_IDLE_CONSTANT(constant, name, words) GPROF_IDLE_##constant,
    GPROF_IDLE_CAUSES(GPROF_IDLE_CONSTANT)
#undef GPROF_IDLE_CONSTANT
    GPROF_IDLE_COUNT
} gprof_idle_cause;

/* Where the time of a step can go wrong. Each has a count, a time and the op most to blame, under
 * these names in the document's `workload` and `losses`. A moment of idle time is the cost of one
 * habit at most. */
#define GPROF_HABITS(X)                                                               \
    X(builds) /* the host's time in them, as for the next three */                    \
    X(allocations)                                                                    \
    X(stalls) /* waits and blocking transfers */                                      \
    X(polls)                                                                          \
    X(blocking_reads) /* the device's idle time that they caused, from here on */     \
    X(blocking_writes)                                                                \
    X(needless_waits)                                                                 \
    X(late_host)                                                                      \
    X(tiny_kernels)                                                                   \
    X(small_transfers) /* with their own time */                                      \
    X(late_starts)     /* commands that the driver was slow to start */               \
    X(between_steps)   /* late work, or a wait for requests: the trace cannot tell */ \
    X(no_request)      /* known to be a wait for requests, and so no fault */

typedef enum gprof_habit_kind {
#define GPROF_HABIT_CONSTANT(name) gprof_habit_##name,
    GPROF_HABITS(GPROF_HABIT_CONSTANT)
#undef GPROF_HABIT_CONSTANT
    GPROF_HABIT_COUNT
} gprof_habit_kind;

#endif
