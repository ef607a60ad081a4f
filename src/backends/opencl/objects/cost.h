/* What timing a command costs on a device. commands/cost.c keeps these figures. */
#ifndef GPROF_OPENCL_OBJECTS_COST_H
#define GPROF_OPENCL_OBJECTS_COST_H

#include "core/base/common.h"

/* What a command goes to the driver with. One that gprof times has both bits. */
enum {
    GPROF_CL_WITH_EVENT = 1,
    GPROF_CL_WITH_FLAG = 2, /* its queue has CL_QUEUE_PROFILING_ENABLE */
    GPROF_CL_WITH_BOTH = 3,
    GPROF_CL_WAYS = 4
};

/* A driver may treat these differently: NVIDIA's gives each transfer an event, asked for or not. */
typedef enum gprof_cl_cost_sort {
    GPROF_CL_COST_OF_KERNEL, /* or of a fill */
    GPROF_CL_COST_OF_TRANSFER,
    GPROF_CL_COST_SORTS
} gprof_cl_cost_sort;

#define GPROF_CL_COST_ROUNDS 5

/* Each figure is how much more a command costs with both bits than in the way that is its index. */
typedef struct gprof_cl_cost {
    _Atomic bool is_known;
    _Atomic uint32_t host_ns[GPROF_CL_COST_SORTS][GPROF_CL_WAYS];
    _Atomic uint32_t device_ns[GPROF_CL_COST_SORTS][GPROF_CL_WAYS];
    _Atomic uint32_t pause_ns; /* between timed kernels that are ready */
    _Atomic uint32_t alone_ns; /* what a kernel's duration gains besides, if its device was idle */

    _Atomic uint64_t timed;  /* the commands harvested so far; threads may lose a few counts */
    _Atomic uint64_t due_at; /* the next measurement is due when that many have been */

    _Atomic bool is_measuring; /* whoever sets it may change the rest */
    uint32_t failures;
    uint32_t rounds;
    uint32_t recent_ns[GPROF_CL_WAYS][GPROF_CL_COST_ROUNDS]; /* of kernels, on the host */
} gprof_cl_cost;

#endif
