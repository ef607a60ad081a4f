/* The ids of the host's objects, by which a traced call names its handles. */
#ifndef GPROF_OPENCL_CALLS_IDS_H
#define GPROF_OPENCL_CALLS_IDS_H

#include "backends/opencl/calls/table.h"
#include "core/base/handle_map.h"

/* Its keys are those of gprof_cl_key(). */
extern GPROF_HIDDEN gprof_handle_map gprof_cl_objects;

typedef struct gprof_cl_type gprof_cl_type;

extern GPROF_HIDDEN gprof_cl_type gprof_cl_context_type, gprof_cl_queue_type, gprof_cl_program_type,
    gprof_cl_kernel_type, gprof_cl_memory_type, gprof_cl_sampler_type, gprof_cl_event_type,
    gprof_cl_command_buffer_type, gprof_cl_recording_type;

/* A library without a loader may number the objects of each type by themselves, so a key holds the
 * type too. It goes into the bits that an address does not use. */
GPROF_INLINE uint64_t gprof_cl_key(const gprof_cl_type *type, const void *handle)
{
    return (uintptr_t)handle ^ (uint64_t)(uintptr_t)type << 48;
}

/* The stable id of an object, or 0. Events have one only under GPROF_NEED_OBJECTS. Any value may be
 * asked for. An object has its id once the call that makes it returns, and loses it inside the
 * host's last release. */
GPROF_INLINE uint64_t gprof_cl_object_id(const gprof_cl_type *type, const void *handle)
{
    /* With the type in it, not even NULL makes a key that the map reserves. */
    return gprof_handle_map_id_of_key(&gprof_cl_objects, gprof_cl_key(type, handle));
}

/* The same, for a handle whose C type tells what it is. */
/* clang-format off */
#define GPROF_CL_OBJECT_ID(handle) \
    gprof_cl_object_id(_Generic(handle, \
        cl_context: &gprof_cl_context_type, \
        cl_command_queue: &gprof_cl_queue_type, \
        cl_program: &gprof_cl_program_type, \
        cl_kernel: &gprof_cl_kernel_type, \
        cl_mem: &gprof_cl_memory_type, \
        cl_sampler: &gprof_cl_sampler_type, \
        cl_event: &gprof_cl_event_type, \
        gprof_cl_command_buffer: &gprof_cl_command_buffer_type, \
        gprof_cl_recording: &gprof_cl_recording_type), handle)
/* clang-format on */

#endif
