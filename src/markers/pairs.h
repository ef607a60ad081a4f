/* Spans whose two ends are paired by an id of the program's. */
#ifndef GPROF_MARKERS_PAIRS_H
#define GPROF_MARKERS_PAIRS_H

#include "markers/nesting.h"
#include "subscribers/meters/meters.h"
#include "switch/switch.h"

/* Whether a span that begins now is of use to anybody. */
GPROF_INLINE bool gprof_markers_span(void)
{
    return gprof_profiling_on(GPROF_PROFILING_HOST) || gprof_metrics_are_on();
}

/* An id is `size` bytes, and means something within its domain alone. */
void gprof_marker_start(gprof_marker_domain domain, const void *id, size_t size, const char *text);
void gprof_marker_stop(gprof_marker_domain domain, const void *id, size_t size);

#endif
