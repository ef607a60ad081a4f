/* Memory objects: buffers, images and pipes. */
#ifndef GPROF_OPENCL_OBJECTS_BUFFER_H
#define GPROF_OPENCL_OBJECTS_BUFFER_H

#include "backends/opencl/memory.h"
#include "backends/opencl/objects/object.h"

typedef struct gprof_cl_memory {
    gprof_cl_object object;
    cl_mem_object_type type;
    cl_mem_flags flags;
    uint64_t bytes;
    uint64_t allocation; /* the handle or pointer that owns its storage: as a rule, its own */
    uint64_t offset;
    gprof_memory_event
        counted; /* as it was reported; its address is 0 unless it was, or once freed */
} gprof_cl_memory;

GPROF_INLINE bool gprof_cl_is_image(const gprof_cl_memory *memory)
{
    return memory->type != CL_MEM_OBJECT_BUFFER && memory->type != CL_MEM_OBJECT_PIPE;
}

/* A driver may destroy a released object a moment after the last wait has returned. This reports
 * all that the host has let go of as freed, so that they are not taken for leaks. */
void gprof_cl_report_released(void);

void gprof_cl_memory_forked(void);

#endif
