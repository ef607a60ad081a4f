/* Programs and kernels: what identifies a kernel, and the arguments that the host has set. */
#ifndef GPROF_OPENCL_OBJECTS_KERNEL_H
#define GPROF_OPENCL_OBJECTS_KERNEL_H

#include "backends/opencl/objects/object.h"

#include <string.h>

typedef struct gprof_cl_program {
    gprof_cl_object object;
    _Atomic uint64_t content; /* a hash; 0 until it is needed, for a program that has a source */
    /* The options of its last build, as the host gave them, if we added to those; else NULL. */
    char *_Atomic host_options;
    /* A copy, for a driver that answers no more once the host has released the program. */
    gprof_program *_Atomic kept;
} gprof_cl_program;

/* Hashes the program's content and the host's build options. */
uint64_t gprof_cl_program_hash(gprof_cl_program *program);

/* Copies the source, or else the binary for this device, and the host's build options. A NULL
 * device stands for the first. False if there is neither. */
bool gprof_cl_program_copy(const gprof_cl_program *program, cl_device_id device,
                           gprof_program *copy);

/* Its parent is its program, or NULL for one found late whose program the driver has forgotten. */
typedef struct gprof_cl_kernel {
    gprof_cl_object object;
    gprof_entry command;
    uint32_t argument_count;
    _Atomic bool was_launched;
    uint32_t epoch;            /* in which the members below were learnt */
    gprof_argument *arguments; /* NULL until one is set or needed */
    uint8_t *spaces;           /* each argument's address space, once asked for */

    const gprof_cl_device *_Atomic resources_for; /* NULL while the next two are unknown */
    _Atomic uint64_t local_bytes;
    _Atomic uint64_t private_bytes;
} gprof_cl_kernel;

/* The caller frees the copy's `whole_value`. */
void gprof_cl_argument_copy(gprof_argument *to, const gprof_argument *from);

/* Asks the driver about an argument, into a zeroed `info`. */
void gprof_cl_describe_argument(const gprof_cl_kernel *kernel, uint32_t index,
                                const gprof_argument *argument, gprof_argument_info *info);

GPROF_COLD void gprof_cl_kernel_renew(gprof_cl_kernel *kernel);

/* Forgets what may have changed while the hooks were out. */
GPROF_INLINE void gprof_cl_kernel_refresh(gprof_cl_kernel *kernel)
{
    if (GPROF_UNLIKELY(kernel->epoch != GPROF_LOAD(gprof_cl.argument_epoch))) {
        gprof_cl_kernel_renew(kernel);
    }
}

GPROF_COLD void gprof_cl_kernel_ask_resources(gprof_cl_kernel *kernel,
                                              const gprof_cl_device *device, cl_device_id handle);

/* A launch's geometry, from arguments that the driver has yet to check. */
GPROF_INLINE void gprof_cl_fill_shape(gprof_launch_shape *shape, cl_uint dimensions,
                                      const size_t *offset, const size_t *global,
                                      const size_t *local)
{
    /* GCC zeroes each half with a few stores, but the whole with a slow string instruction. */
    const size_t half = 64;
    memset(shape, 0, half);
    memset((char *)shape + half, 0, sizeof *shape - half);
    shape->dimensions = dimensions;
    for (cl_uint i = 0; dimensions <= 3 && i < dimensions; i++) {
        shape->global[i] = global ? global[i] : 0;
        shape->local[i] = local ? local[i] : 0;
        shape->offset[i] = offset ? offset[i] : 0;
    }
}

#endif
