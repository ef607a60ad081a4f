#include "backends/opencl/commands/recorded.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/record/note.h"

#include <stdlib.h>

/* The queue of the object that is being registered. A recording cannot be asked for it, and a
 * command buffer's query changed its form. */
static _Thread_local cl_command_queue made_for;

gprof_cl_replayable *gprof_cl_replayable_created(gprof_cl_type *type, void *handle,
                                                 cl_command_queue queue)
{
    made_for = queue;
    return gprof_cl_created(type, handle);
}

bool gprof_cl_replayable_describe(gprof_cl_object *object)
{
    return gprof_cl_set_parent(object, &gprof_cl_queue_type, made_for);
}

void gprof_cl_replayable_destroy(gprof_cl_object *object)
{
    free(((gprof_cl_replayable *)object)->kernels);
    free(object);
}

static bool append(gprof_cl_replayable *to, const gprof_cl_recorded *kernel)
{
    gprof_lock(gprof_cl_lock);
    if (to->count == to->capacity) {
        const size_t capacity = 2 * to->capacity + 8;
        gprof_cl_recorded *kernels = reallocarray(to->kernels, capacity, sizeof *kernels);
        to->kernels = kernels ? kernels : to->kernels;
        to->capacity = kernels ? capacity : to->capacity;
    }
    const bool fits = to->count < to->capacity;
    if (fits) {
        to->kernels[to->count++] = *kernel;
    }
    gprof_unlock(gprof_cl_lock);
    return fits;
}

void gprof_cl_replayable_add(gprof_cl_replayable *replayable, cl_kernel handle,
                             const gprof_launch_shape *shape)
{
    GPROF_KEEP_ERRNO;
    gprof_cl_kernel *kernel = gprof_cl_get(&gprof_cl_kernel_type, handle);
    gprof_cl_recorded recorded = {.shape = *shape};
    if (kernel) {
        const gprof_cl_queue *queue = (const gprof_cl_queue *)replayable->object.parent;
        gprof_cl_kernel_ask_resources(kernel, queue->device, queue->device_handle);
        recorded.command = kernel->command;
        recorded.shape.local_bytes = kernel->local_bytes;
        recorded.shape.private_bytes = kernel->private_bytes;
    }
    if (!kernel || !append(replayable, &recorded)) {
        gprof_note_gap("out_of_memory", "memory ran out, so some replays lack kernels");
    }
}

void gprof_cl_submit_replay(gprof_cl_command *command, gprof_cl_sort *sort, cl_command_queue queue,
                            const gprof_cl_replayable *replayable, GPROF_CL_EVENTS)
{
    if (gprof_cl_begin(command, sort, queue, false, wait_count, wait_list, event) && replayable) {
        command->replayed = replayable->kernels;
        command->replayed_count = (uint32_t)replayable->count;
    }
    gprof_cl_submit(command);
}
