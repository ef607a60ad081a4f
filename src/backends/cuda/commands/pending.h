/* A command whose records are awaited. It is pushed before the driver has it, since a record can
 * come before the call returns. */
#ifndef GPROF_CUDA_COMMANDS_PENDING_H
#define GPROF_CUDA_COMMANDS_PENDING_H

#include "backends/cuda/objects/graph.h"
#include "backends/cuda/objects/stream.h"
#include "core/base/map.h"
#include "core/device/pending.h"

typedef enum gprof_cu_answer {
    GPROF_CU_UNANSWERED,
    GPROF_CU_ACCEPTED,
    GPROF_CU_REFUSED
} gprof_cu_answer;

/* What the records have said so far, on the host's clock. */
typedef struct gprof_cu_heard {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t bytes;
    uint32_t count;
    uint32_t first_stream; /* CUPTI's number */
    bool has_times;
    bool has_false_times;
} gprof_cu_heard;

typedef struct gprof_cu_pending {
    gprof_pending base;
    gprof_cu_stream *stream; /* pinned. NULL if this only stands for `ended_node` */
    uint64_t ended_node;     /* which is forgotten once the replays before it have been reported */
    gprof_ticket ticket;
    uint64_t ticks;
    uint32_t kind;
    uint32_t key; /* CUPTI's correlation */
    bool wants_timing;
    bool has_records; /* they were on for it */
    _Atomic gprof_cu_answer answer;

    gprof_cu_graph *graph; /* of a replay; pinned */
    gprof_origin origin;   /* of a replay */
    bool follows_idle;     /* of a replay: all before it on its stream was known to have ended */

    /* The harvest's. */
    gprof_map_link link;
    gprof_cu_heard heard;
    bool is_abandoned; /* its call was still open when CUPTI was given back */
    uint64_t horizon;  /* set once it is known to have ended */
    uint64_t losses;   /* how many records had been dropped when it was received */
} gprof_cu_pending;

#endif
