/* Devices and contexts, which are described when they are first used. */
#ifndef GPROF_CUDA_OBJECTS_CONTEXT_H
#define GPROF_CUDA_OBJECTS_CONTEXT_H

#include "backends/cuda/driver.h"

/* Its memory is never freed, and serves each context that has this handle in turn. */
typedef struct gprof_cu_context {
    gprof_cu_handle handle;
    _Atomic uint64_t id; /* 0 once it has been destroyed */
    int ordinal;         /* the driver's number for its device */
    gprof_entry device;
    _Atomic bool has_faulted; /* it will run nothing more */
    _Atomic int probe_error;  /* what a probe was told, which the host may not have been yet */
} gprof_cu_context;

/* Guards the making of contexts, streams and graphs. */
extern GPROF_HIDDEN gprof_lock_id gprof_cu_lock;

/* The entry of the device with this number, or 0. */
gprof_entry gprof_cu_device(int ordinal);

/* NULL for a handle that is no context. */
gprof_cu_context *gprof_cu_context_of(gprof_thread *thread, gprof_cu_handle handle);

/* The same, but only if it has been seen. */
gprof_cu_context *gprof_cu_context_find(gprof_cu_handle handle);

void gprof_cu_context_ends(gprof_thread *thread, gprof_cu_context *context);

/* Has each context described anew, since it may be replaced while CUPTI is not ours. */
void gprof_cu_contexts_doubt(void);

/* Whether the process has a context, as far as the driver tells. */
bool gprof_cu_has_context(void);

#endif
