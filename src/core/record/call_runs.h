/* Where a page has nothing but driver calls. Its writer notes that, so that the ledger, which has
 * no use for calls, can jump over them. The notes lie beside the rings, and no trace holds them. */
#ifndef GPROF_CORE_RECORD_CALL_RUNS_H
#define GPROF_CORE_RECORD_CALL_RUNS_H

#include "core/record/rings.h"

/* A run with fewer bytes is forgotten when the next begins, so a page's runs always fit. */
#define GPROF_CALL_RUN_MIN 1024
#define GPROF_CALL_RUN_LIMIT (GPROF_PAGE_ROOM / GPROF_CALL_RUN_MIN + 1)

/* Its bounds are the low halves of addresses, as a page's are. */
typedef struct gprof_call_run {
    _Atomic uint32_t begin;
    _Atomic uint32_t end; /* stored before the call is committed */
    uint64_t ticks;       /* of its last call, against which the next record's time is coded */
} gprof_call_run;

typedef struct gprof_call_runs {
    _Atomic uint32_t closed; /* so many no longer change. The one after them is the writer's */
    gprof_call_run runs[GPROF_CALL_RUN_LIMIT];
} gprof_call_runs;

#endif
