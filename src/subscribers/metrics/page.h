/* What the metrics file says. All of this is for the one writer. */
#ifndef GPROF_SUBSCRIBERS_METRICS_PAGE_H
#define GPROF_SUBSCRIBERS_METRICS_PAGE_H

#include "subscribers/counters/table.h"
#include "subscribers/metrics/exposition.h"

/* The built-in counters that it shows. Busy time is counted apart, by device and within the
 * overhead budget. */
#define GPROF_PAGE_BUILTINS \
    (((UINT32_C(1) << GPROF_BUILTIN_COUNT) - 1) & ~GPROF_BUILTIN_BIT(device_busy))

void gprof_metrics_page(gprof_exposition *page, bool is_running, uint64_t failed_writes);

/* A child counts from 0. */
void gprof_metrics_page_forked(void);

#endif
