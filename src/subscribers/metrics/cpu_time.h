/* The processor time of gprof's own threads. It is for the one writer of the metrics. */
#ifndef GPROF_SUBSCRIBERS_METRICS_CPU_TIME_H
#define GPROF_SUBSCRIBERS_METRICS_CPU_TIME_H

#include "core/base/common.h"

/* It never falls. A thread that has ended counts up to the last call that saw it. */
uint64_t gprof_workers_cpu_ns(void);

void gprof_workers_cpu_forked(void);

#endif
