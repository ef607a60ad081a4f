/* The devices' work as the metrics count it: by device, by kernel and by op. */
#ifndef GPROF_SUBSCRIBERS_METRICS_WORK_H
#define GPROF_SUBSCRIBERS_METRICS_WORK_H

#include "core/base/worker.h"
#include "subscribers/counters/builtin.h"
#include "subscribers/metrics/ranking.h"

typedef struct gprof_metered_work {
    gprof_ranking kernels;
    gprof_ranking ops;
    gprof_balance busy[GPROF_DEVICE_PLACES];
    _Atomic uint64_t timed;
    _Atomic uint64_t untimeable; /* commands that the driver gave no times for, or false ones */
    _Atomic uint64_t faults;
    uint64_t sampled_out;
    gprof_worker *_Atomic writer; /* it is woken if the rankings need a sweep before their time */
} gprof_metered_work;

extern GPROF_HIDDEN gprof_metered_work gprof_metrics_work;
extern GPROF_HIDDEN const gprof_listener gprof_metrics_listener;

/* For the one writer: brings the totals up to date. */
void gprof_metrics_work_sweep(void);
bool gprof_metrics_work_is_crowded(void);

void gprof_metrics_work_forked(void);

#endif
