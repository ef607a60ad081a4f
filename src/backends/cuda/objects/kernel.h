/* What is known of each kernel that has been launched, by its handle. */
#ifndef GPROF_CUDA_OBJECTS_KERNEL_H
#define GPROF_CUDA_OBJECTS_KERNEL_H

#include "backends/cuda/objects/context.h"

typedef struct gprof_cu_kernel {
    gprof_entry command;
    uint32_t registers;    /* these three are 0 unless a subscriber has needed them */
    uint32_t shared_bytes; /* without what a launch adds */
    uint32_t local_bytes;  /* of a thread */
} gprof_cu_kernel;

/* The same for a launch and for a record of a graph's kernel, which has only the name. */
gprof_entry gprof_cu_kernel_command(const char *name);

/* `handle` is a CUfunction or, as the CUDA runtime passes it, a CUkernel. */
gprof_cu_kernel gprof_cu_kernel_of(gprof_cu_handle handle, const char *name,
                                   const gprof_cu_context *context);

/* Handles are used again once their module has been unloaded. */
void gprof_cu_kernels_forget(void);

/* Rises at each of those calls, for what is kept of kernels elsewhere. */
extern GPROF_HIDDEN _Atomic uint32_t gprof_cu_kernels_epoch;

/* CUDA counts blocks, where a shape counts threads. */
GPROF_INLINE gprof_launch_shape gprof_cu_shape(const uint32_t grid[3], const uint32_t block[3])
{
    return (gprof_launch_shape){
        .dimensions = 3,
        .global = {(uint64_t)grid[0] * block[0], (uint64_t)grid[1] * block[1],
                   (uint64_t)grid[2] * block[2]},
        .local = {block[0], block[1], block[2]},
    };
}

#endif
