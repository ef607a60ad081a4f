/* Two counters of one thread's own work. */
#ifndef GPROF_SUBSCRIBERS_API_CPU_H
#define GPROF_SUBSCRIBERS_API_CPU_H

#include "core/base/common.h"

/* Zero is a closed one. Only the thread that it counts may read it. */
typedef struct gprof_cpu_counters {
    unsigned set; /* a GPROF_CPU_* */
    bool has_events;
    uint64_t ids[2];
    int events[2];
} gprof_cpu_counters;

/* Opens the best set that this machine allows, on first use. Keeps errno. */
bool gprof_cpu_read(gprof_cpu_counters *counters, uint64_t values[2]);
void gprof_cpu_close(gprof_cpu_counters *counters);

#endif
