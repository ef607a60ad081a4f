#include "backends/opencl/commands/recorded.h"

#include "backends/opencl/objects/buffer.h"
#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/record/note.h"

#include <stdlib.h>
#include <string.h>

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

static void forget_arguments(const gprof_cl_recorded *kernel)
{
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        free((void *)kernel->arguments[i].whole_value);
    }
    free(kernel->arguments);
    free(kernel->infos);
}

/* The declarations are asked for now, since the host may release the kernel before a replay. */
static void keep_arguments(gprof_cl_recorded *to, gprof_cl_kernel *kernel)
{
    gprof_cl_kernel_refresh(kernel);
    gprof_argument *arguments = calloc(kernel->argument_count + 1, sizeof *arguments);
    gprof_argument_info *infos = calloc(kernel->argument_count + 1, sizeof *infos);
    if (!kernel->arguments || !arguments || !infos) {
        free(arguments);
        free(infos);
        return;
    }
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        gprof_cl_argument_copy(&arguments[i], &kernel->arguments[i]);
        gprof_cl_describe_argument(kernel, i, &arguments[i], &infos[i]);
    }
    to->arguments = arguments;
    to->infos = infos;
    to->argument_count = kernel->argument_count;
}

void gprof_cl_recorded_update(gprof_cl_recorded *kernel, cl_uint index, size_t size,
                              const void *value)
{
    if (index >= kernel->argument_count) {
        return;
    }
    gprof_argument *argument = &kernel->arguments[index];
    if (argument->kind == GPROF_ARGUMENT_LOCAL) {
        argument->bytes = size;
        return;
    }
    const bool may_be_handle = size == sizeof(cl_mem) && argument->kind != GPROF_ARGUMENT_VALUE;
    const gprof_cl_memory *memory = NULL;
    if (value && may_be_handle) {
        void *handle;
        memcpy(&handle, value, sizeof handle);
        memory = gprof_cl_find(&gprof_cl_memory_type, handle);
    }
    free((void *)argument->whole_value);
    *argument = (gprof_argument){.kind = GPROF_ARGUMENT_UNKNOWN};
    if (memory && memory->type == CL_MEM_OBJECT_BUFFER) {
        *argument = (gprof_argument){.kind = GPROF_ARGUMENT_BUFFER,
                                     .handle = (uintptr_t)memory->object.handle,
                                     .bytes = memory->bytes,
                                     .allocation = memory->allocation,
                                     .offset = memory->offset};
    } else if (value && !may_be_handle && size <= sizeof argument->value) {
        *argument = (gprof_argument){.kind = GPROF_ARGUMENT_VALUE, .value_size = (uint32_t)size};
        memcpy(argument->value, value, size);
    }
}

void gprof_cl_replayable_destroy(gprof_cl_object *object)
{
    const gprof_cl_replayable *replayable = (const gprof_cl_replayable *)object;
    for (size_t i = 0; i < replayable->count; i++) {
        forget_arguments(&replayable->kernels[i]);
    }
    free(replayable->kernels);
    free(replayable->targets);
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
                             const gprof_launch_shape *shape, bool is_mutable)
{
    GPROF_KEEP_ERRNO;
    gprof_cl_kernel *kernel = gprof_cl_get(&gprof_cl_kernel_type, handle);
    gprof_cl_recorded recorded = {.shape = *shape, .handle = handle};
    if (kernel) {
        const gprof_cl_queue *queue = (const gprof_cl_queue *)replayable->object.parent;
        gprof_cl_kernel_ask_resources(kernel, queue->device, queue->device_handle);
        recorded.command = kernel->command;
        recorded.shape.local_bytes = kernel->local_bytes;
        recorded.shape.private_bytes = kernel->private_bytes;
        recorded.kernel_id = kernel->object.id;
        if (!is_mutable && (gprof_needs() & GPROF_NEED_BUFFERS)) {
            keep_arguments(&recorded, kernel);
        }
    }
    if (!kernel || !append(replayable, &recorded)) {
        forget_arguments(&recorded);
        gprof_note_gap("out_of_memory", "memory ran out, so some replays lack kernels");
    }
}

void gprof_cl_replayable_add_target(gprof_cl_replayable *replayable, cl_mem target)
{
    GPROF_KEEP_ERRNO;
    const gprof_cl_memory *memory = gprof_cl_find(&gprof_cl_memory_type, target);
    gprof_lock(gprof_cl_lock);
    uint64_t *targets =
        memory ? reallocarray(replayable->targets, replayable->target_count + 1, sizeof *targets)
               : NULL;
    if (targets) {
        targets[replayable->target_count++] = memory->allocation;
        replayable->targets = targets;
    } else {
        replayable->has_unknown_target = true;
    }
    gprof_unlock(gprof_cl_lock);
}

bool gprof_cl_recorded_kernel(const gprof_command_event *event, uint32_t index,
                              gprof_recorded_kernel *kernel)
{
    const gprof_cl_command *command = event->native;
    if (command->sort->type != GPROF_CL_COMMAND_REPLAY) {
        return false;
    }
    const gprof_cl_replayable *replayable = command->replayable;
    if (!replayable) {
        /* It holds something, which goes under the replay's own name. */
        *kernel = (gprof_recorded_kernel){.command = event->command};
        return index == 0;
    }
    if (index >= command->replayed_count) {
        return false;
    }
    const gprof_cl_recorded *recorded = &command->replayed[index];
    *kernel =
        (gprof_recorded_kernel){recorded->command, recorded->argument_count, recorded->arguments,
                                recorded->infos, replayable->has_unknown_target};
    for (uint32_t i = 0; i < recorded->argument_count; i++) {
        for (size_t target = 0; target < replayable->target_count; target++) {
            kernel->is_beside_transfers |=
                replayable->targets[target] == recorded->arguments[i].allocation;
        }
    }
    return true;
}

void gprof_cl_submit_replay(gprof_cl_command *command, gprof_cl_sort *sort, cl_command_queue queue,
                            const gprof_cl_replayable *replayable, GPROF_CL_EVENTS)
{
    if (gprof_cl_begin(command, sort, queue, false, wait_count, wait_list, event) && replayable) {
        command->replayed = replayable->kernels;
        command->replayed_count = (uint32_t)replayable->count;
    }
    command->replayable = replayable;
    gprof_cl_submit(command);
}
