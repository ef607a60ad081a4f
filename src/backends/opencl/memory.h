/* The count of live allocations, and those that kernels reach by pointer: SVM and Intel's USM. */
#ifndef GPROF_OPENCL_MEMORY_H
#define GPROF_OPENCL_MEMORY_H

#include "backends/opencl/state.h"

/* Report an allocation and its end, and keep count. */
void gprof_cl_report_alloc(gprof_thread *thread, const gprof_memory_event *event);
void gprof_cl_report_free(const gprof_memory_event *event);
bool gprof_cl_has_allocations(void);

typedef struct gprof_cl_allocation {
    gprof_memory_event event;
    bool is_usm;
    bool is_counted;
} gprof_cl_allocation;

/* Copies the allocation that holds this address. False if there is none. */
bool gprof_cl_find_allocation(const void *pointer, gprof_cl_allocation *allocation);

/* Which way a copy between two pointers goes. */
gprof_direction gprof_cl_copy_direction(const void *to, const void *from);

/* Keeps the allocation, and reports it if the host itself made it. */
void gprof_cl_pointer_allocated(const gprof_memory_event *event, bool is_usm);

/* The allocation that starts here has been freed. */
void gprof_cl_pointer_freed(const void *pointer);

#endif
