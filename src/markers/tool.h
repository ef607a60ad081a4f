/* The tool: the small library that NVTX and ITT load, and that leads them to gprof. */
#ifndef GPROF_MARKERS_TOOL_H
#define GPROF_MARKERS_TOOL_H

#include "markers/itt_abi.h"
#include "markers/nvtx_abi.h"

#define GPROF_MARKERS_TOOL "libgprof_markers.so"

/* `run` sets this, and the tool then starts gprof. A child of a host that embeds gprof inherits the
 * interfaces' variables alone, and is not to be profiled for that. */
#define GPROF_MARKERS_START "GPROF_MARKERS_START"

/* The module's `entry_points`. Copies of different versions meet through this, so it only grows. */
typedef struct gprof_markers_entry_points {
    size_t size;
    bool (*attach_nvtx)(gprof_nvtx_get_table get_table); /* false if gprof declines */
    void (*attach_itt)(const gprof_itt_client *client, int groups);
} gprof_markers_entry_points;

#endif
