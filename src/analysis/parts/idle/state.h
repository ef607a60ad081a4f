/* What is known of the devices, queues and host threads of the trace being read. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_STATE_H
#define GPROF_ANALYSIS_PARTS_IDLE_STATE_H

#include "analysis/parts/idle/intervals.h"
#include "analysis/parts/idle/leads.h"
#include "analysis/parts/idle/outlines.h"

#define GPROF_BREAK_MEMORY 1024

/* A row that makes way once it has not been used while many others came. */
typedef struct gprof_aging_row {
    gprof_row row;
    uint64_t used; /* how many rows had come by then; 0 while it is new */
} gprof_aging_row;

/* What the host waits for, when it waits for a command. */
typedef struct gprof_awaited {
    const struct gprof_gap_device *device;
    uint8_t direction;
    bool is_small;
    bool is_gatherable; /* one of a run of small transfers */
    bool is_needed;     /* the read that brings a step's result */
} gprof_awaited;

typedef struct gprof_host_thread {
    gprof_aging_row aging;
    gprof_interval_ring stalls;
    gprof_interval_ring ranges;
    uint64_t last_enqueue_ns;
    gprof_awaited blocking; /* its last blocking transfer */
} gprof_host_thread;

typedef struct gprof_gap_device {
    gprof_row row;
    gprof_device_account *account;
    uint64_t busy_until_ns; /* 0 before its first command */
    uint64_t last_gap_end_ns;
    uint64_t last_enqueue_ns;
    uint64_t latency_ns;  /* how soon it usually starts a command when it is idle */
    uint64_t shortest_ns; /* of its launches so far */
    uint64_t unsure_queues;
    uint64_t last_queue;
    uint64_t last_serial;   /* of the last command's step */
    uint64_t last_step;     /* the same, of the last command that had one */
    uint64_t upload_turn;   /* and of the last upload */
    uint64_t step_commands; /* so far, in the last command's step */
    gprof_awaited last;
    bool last_was_launch;
    bool has_run_kernels;
    bool has_results; /* something was read or mapped since the host last waited */
    bool has_needed_results;
    gprof_leads leads;
    /* For a look through the waiting commands; see waiting.c. */
    uint64_t latest_turn;
    uint64_t next_read_turn;
    uint64_t later_read_turn;
} gprof_gap_device;

typedef struct gprof_gap_queue {
    gprof_aging_row aging;
    gprof_gap_device *device;
    uint64_t unsure_from_ns; /* when it last got an untimed command that may still run; else 0 */
} gprof_gap_queue;

/* What is kept of a command until its turn. */
typedef struct gprof_gap_command {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t enqueue_ns;
    uint64_t own_idle_ns;
    uint64_t step; /* its serial */
    uint64_t turn; /* the same or, outside any step, that of the device's last step before it */
    const gprof_path *path;
    gprof_gap_queue *queue;
    gprof_host_thread *thread;
    uint32_t flags;
    uint8_t kind;
    uint8_t direction;
    bool is_launch; /* fills and copies within the device are launched and fused as kernels are */
    bool first_launch;
    bool is_small;
    bool is_steady;
    bool is_last_read; /* no kernel and further read follow it in its step */
} gprof_gap_command;

/* A time that the trace does not hold, or the moment of a switch. */
typedef struct gprof_gap_break {
    uint64_t start_ns;
    uint64_t end_ns;
} gprof_gap_break;

/* Zero it, then set the first four. */
typedef struct gprof_gaps {
    gprof_step_window *steps;
    gprof_outlines outlines;
    gprof_idle_account *account;
    gprof_table queues;           /* by id */
    gprof_interval_ring requests; /* the times at which some span was open */
    bool trains;                  /* work was submitted in a backward pass or an update */
    uint64_t late;                /* commands that came after their time had been called idle */
    /* The latest switches and holes. A gap that touches one is not known to be a gap. */
    gprof_gap_break breaks[GPROF_BREAK_MEMORY];
    uint64_t break_count;
    uint64_t breaks_end_ns; /* none ends after this */
} gprof_gaps;

#endif
