/* The rows of table/rows.h, by CUPTI's number for each function. */
#ifndef GPROF_CUDA_TABLE_FUNCTIONS_H
#define GPROF_CUDA_TABLE_FUNCTIONS_H

#include "core/device/raise.h"

/* CUPTI 13.5 numbers fewer than 900. */
#define GPROF_CU_FUNCTION_LIMIT 2048

/* What a function does. Runs of these are taken together, so their order counts. A comment says
 * what the row's `detail` is. */
typedef enum gprof_cu_role {
    GPROF_CU_LAUNCH, /* 1 if it takes `extra` */
    GPROF_CU_LAUNCH_EX,
    GPROF_CU_REPLAY,
    GPROF_CU_COPY, /* a gprof_cu_way */
    GPROF_CU_COPY_2D,
    GPROF_CU_COPY_3D,
    GPROF_CU_BATCH,
    GPROF_CU_BATCH_3D,
    GPROF_CU_FILL, /* the bytes of an element, as for the next */
    GPROF_CU_FILL_2D,
    GPROF_CU_WAIT_STREAM,
    GPROF_CU_POLL_STREAM,
    GPROF_CU_WAIT_EVENT,
    GPROF_CU_POLL_EVENT,
    GPROF_CU_WAIT_CONTEXT, /* 1 if the context is an argument */
    GPROF_CU_RECORD_EVENT,
    GPROF_CU_END_EVENT,
    GPROF_CU_END_STREAM,
    GPROF_CU_BEGIN_CAPTURE,
    GPROF_CU_END_CAPTURE,
    GPROF_CU_MAKE_CONDITION,
    GPROF_CU_INSTANTIATE, /* 1 if it takes flags, 2 if a struct that begins with them */
    GPROF_CU_CHANGE_GRAPH,
    GPROF_CU_END_GRAPH,
    GPROF_CU_LOAD,
    GPROF_CU_MAY_LOAD, /* the driver loads a module when it is first needed; or it unloads one */
    GPROF_CU_ALLOCATE, /* a gprof_cu_memory_sort */
    GPROF_CU_ALLOCATE_PITCHED,
    GPROF_CU_FREE,
    GPROF_CU_MAKE_ARRAY, /* its dimensions */
    GPROF_CU_MAKE_PHYSICAL,
    GPROF_CU_RETAIN,
    GPROF_CU_RELEASE,
    GPROF_CU_MAP,
    GPROF_CU_UNMAP,
    GPROF_CU_ROLE_COUNT
} gprof_cu_role;

typedef enum gprof_cu_way {
    GPROF_CU_EITHER_WAY,
    GPROF_CU_UP,
    GPROF_CU_DOWN,
    GPROF_CU_ACROSS
} gprof_cu_way;

typedef enum gprof_cu_memory_sort {
    GPROF_CU_PLAIN,
    GPROF_CU_MANAGED,
    GPROF_CU_PINNED,
    GPROF_CU_POOLED
} gprof_cu_memory_sort;

typedef struct gprof_cu_function {
    gprof_lazy_name name; /* without its version */
    gprof_cu_role role;
    uint16_t id;
    uint16_t twin_id;
    int8_t stream;
    int8_t amount;
    uint8_t detail;
    _Atomic gprof_entry command; /* of a transfer or a replay, from its first use */
} gprof_cu_function;

/* NULL for a function that has no row. */
extern GPROF_HIDDEN gprof_cu_function *gprof_cu_functions[GPROF_CU_FUNCTION_LIMIT];

void gprof_cu_functions_open(void);

#endif
