/* What gprof uses of AMD's libroctx64. No header declares it, so tests/interop/markers.sh checks it
 * against the library itself. */
#ifndef GPROF_MARKERS_ROCTX_ABI_H
#define GPROF_MARKERS_ROCTX_ABI_H

#include "core/base/common.h"

#include <string.h>

/* It takes a gprof_roctx_callback, and keeps only the last. */
#define GPROF_ROCTX_REGISTER "roctxRegisterTracerCallback"

enum {
    GPROF_ROCTX_MARK,
    GPROF_ROCTX_PUSH,
    GPROF_ROCTX_POP,
    GPROF_ROCTX_START,
    GPROF_ROCTX_STOP
};

typedef struct gprof_roctx_call {
    const char *message;
    uint64_t id; /* of a start or a stop */
} gprof_roctx_call;

typedef int (*gprof_roctx_callback)(int api, uint32_t operation, const gprof_roctx_call *call);

/* Python's wheels put a hash into the name. */
static inline bool gprof_roctx_is_library(const char *path)
{
    return strncmp(basename(path), "libroctx64", strlen("libroctx64")) == 0;
}

#endif
