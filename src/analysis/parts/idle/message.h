/* What the lane of idle time is told of a record. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_MESSAGE_H
#define GPROF_ANALYSIS_PARTS_IDLE_MESSAGE_H

#include "core/base/common.h"

#include <gprof/record.h>

typedef enum gprof_idle_sort {
    GPROF_MESSAGE_COMMAND,
    GPROF_MESSAGE_STALL,
    GPROF_MESSAGE_RANGE,
    GPROF_MESSAGE_SPAN,
    GPROF_MESSAGE_ALLOCATION,   /* from a driver, in a steady step */
    GPROF_MESSAGE_BREAK,        /* a switch, or a time that the trace does not hold */
    GPROF_MESSAGE_STEP_GOES_ON, /* before a command of another step than the last command's */
    GPROF_MESSAGE_STEP_ENDS
} gprof_idle_sort;

/* Each sort sets only the members that it has. */
typedef struct gprof_idle_message {
    uint64_t start_ns;
    uint64_t end_ns; /* never before the start */
    uint64_t step;   /* its serial */
    const gprof_path *path;
    uint32_t tid;
    uint32_t flags;
    uint8_t sort;
    uint8_t kind;
    bool is_steady;
    bool first_launch;
    uint8_t direction;
    bool has_few_bytes;
    bool trains; /* it is of a backward pass or an update */
    union {
        struct {
            uint64_t enqueue_ns;
            uint64_t queued_ns;
            uint64_t queue;
            uint64_t host_cost_ns;
            uint64_t device_cost_ns;
            uint32_t device;
            uint32_t weight;
        } command;
        struct {
            uint64_t queue;
            uint64_t own_ns;
            uint32_t cause;
        } stall;
        uint64_t held_until_ns; /* of a step that goes on */
        uint64_t gap_ns;        /* of one that ends */
    };
} gprof_idle_message;

#endif
