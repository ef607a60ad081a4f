/* What the library offers the small libraries that a loader loads. It only grows. */
#ifndef GPROF_OPENCL_SHIM_ENTRY_H
#define GPROF_OPENCL_SHIM_ENTRY_H

#include "core/base/instance.h"

#include <CL/cl_icd.h>
#include <gprof/opencl.h>

typedef struct gprof_cl_entry_points {
    size_t size;
    void (*attach_loader)(const cl_icd_dispatch *loader);
    void (*attach_vendors)(const void *inside_loader);
    void (*attach_table)(const gprof_opencl_table *table);
    /* The loader is about to free its tables and let go of its drivers. */
    void (*leave_loader)(void);
    /* What the host gets for a function that the loader fetched from a vendor, past its table. */
    void *(*wrap_function)(const char *name, void *function);
} gprof_cl_entry_points;

/* Whether this copy of gprof, which may be an older one inside the host, has that entry point. */
#define GPROF_CL_OFFERS(gprof, member) \
    ((gprof) && (gprof)->size > offsetof(gprof_cl_entry_points, member))

/* Joins the process's gprof, or loads and starts one. NULL if there is none to be had. */
const gprof_cl_entry_points *gprof_cl_join(void);

/* Some loaders split a list by writing NULs over its colons, in the environment itself. Since `run`
 * puts our library first, the program and its children would then miss the user's own entries. This
 * puts back the colon after ours, which the loader has read past by now. It is one byte, so a
 * thread that reads the variable meanwhile sees a whole string either way. */
void gprof_cl_mend_list(const char *variable);

/* `run` keeps a copy of each such list, under its name with this in front. */
#define GPROF_CL_COPY_PREFIX "GPROF_"

/* Names a file of `run`'s. gprof_cl_join() adds a line to it: an empty one if it succeeds, and
 * else the reason. */
#define GPROF_CL_JOIN_LOG "GPROF_OPENCL_LOG"

#endif
