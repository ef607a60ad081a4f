/* What a sink that takes many traces needs to know beyond their records. */
#ifndef GPROF_OFFLINE_SOURCE_H
#define GPROF_OFFLINE_SOURCE_H

#include "core/base/common.h"

typedef struct gprof_source {
    const char *path;
    size_t index;      /* among the traces that could be read, from 0 */
    size_t count;      /* of the traces that are to be read; 0 if that is not known */
    int64_t rank;      /* the trace's own or, if it has none, its index */
    int64_t offset_ns; /* add to one of its times to get the first trace's clock */
    bool by_wall_time; /* another host or boot, so the offset is as good as their wall clocks */
} gprof_source;

#endif
