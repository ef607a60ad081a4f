/* Finds each device's idle time in its commands, taken in order of start, and gives it a cause. */
#ifndef GPROF_ANALYSIS_PARTS_GAPS_H
#define GPROF_ANALYSIS_PARTS_GAPS_H

#include "analysis/intervals.h"
#include "analysis/parts.h"

#define GPROF_BREAK_MEMORY 1024

typedef struct gprof_host_thread {
    gprof_row row;
    gprof_interval_ring stalls;
    gprof_interval_ring ranges;
} gprof_host_thread;

typedef struct gprof_gap_device {
    gprof_row row;
    uint64_t busy_until_ns; /* 0 before its first command */
    uint64_t last_gap_end_ns;
    uint64_t unsure_queues;
    const struct gprof_gap_queue *last_queue;
    uint32_t blocking_direction; /* of its last blocking transfer */
    bool has_run_kernels;
    bool has_results; /* something was read or mapped since the host last waited */
    uint64_t tiny_count;
    uint64_t tiny_idle_ns;
} gprof_gap_device;

typedef struct gprof_gap_queue {
    gprof_row row;
    gprof_gap_device *device;
    uint64_t unsure_from_ns; /* when it last got an untimed command that may still run; else 0 */
} gprof_gap_queue;

/* What is kept of a command until its turn. */
typedef struct gprof_gap_command {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t enqueue_ns;
    uint64_t step; /* its serial */
    const gprof_op *op;
    gprof_gap_queue *queue;
    gprof_host_thread *thread;
    uint32_t flags;
    uint8_t kind;
    uint8_t direction;
    bool first_launch;
    bool is_small;
} gprof_gap_command;

typedef struct gprof_idle_place {
    gprof_row row;
    gprof_idle_cause cause;
    const gprof_op *op;
    uint64_t count;
    uint64_t ns;
} gprof_idle_place;

/* A time that the trace does not hold, or the moment of a switch. */
typedef struct gprof_gap_break {
    uint64_t start_ns;
    uint64_t end_ns;
} gprof_gap_break;

/* Zero it, then set `steps` and `places`. */
typedef struct gprof_gaps {
    gprof_step_window *steps;
    gprof_table places;
    uint64_t busy_ns;
    uint64_t unknown_ns; /* untimed work may have run */
    uint64_t causes_ns[GPROF_IDLE_COUNT];
    uint64_t late; /* commands that came after their time had been called idle */
    /* The latest switches and holes. A gap that touches one is not known to be a gap. */
    gprof_gap_break breaks[GPROF_BREAK_MEMORY];
    uint64_t break_count;
} gprof_gaps;

void gprof_gaps_take(gprof_gaps *gaps, const gprof_gap_command *command);

#endif
