/* Allocations: plain, managed, pinned and stream-ordered ones, arrays, and the physical memory
 * behind virtual addresses. */
#ifndef GPROF_CUDA_MEMORY_H
#define GPROF_CUDA_MEMORY_H

#include "backends/cuda/call.h"

void gprof_cu_memory_begins(gprof_cu_call *call);
void gprof_cu_memory_ends(gprof_cu_call *call, int status);

/* The driver frees what a context owns as it destroys it. */
void gprof_cu_memory_context_ends(gprof_thread *thread, uint64_t context);

/* Memory may be freed unseen while CUPTI is not ours. Returns whether any was live. */
bool gprof_cu_memory_forget(void);

#endif
