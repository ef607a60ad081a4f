/* What the library offers the small libraries that a loader loads. It only grows. */
#ifndef GPROF_OPENCL_SHIM_ENTRY_H
#define GPROF_OPENCL_SHIM_ENTRY_H

#include "core/instance.h"

#include <CL/cl_icd.h>
#include <gprof/opencl.h>

typedef struct gprof_cl_entry_points {
    size_t size;
    void (*attach_loader)(const cl_icd_dispatch *loader);
    void (*attach_vendors)(void);
    void (*attach_table)(const gprof_opencl_table *table);
} gprof_cl_entry_points;

/* Joins the process's gprof, or loads and starts one. NULL if there is none to be had. */
static inline const gprof_cl_entry_points *gprof_cl_join(void)
{
    const gprof_instance *instance = gprof_load_instance();
    if (!instance || instance->start_from_driver() < 0) {
        return NULL;
    }
    return instance->entry_points("opencl");
}

#endif
