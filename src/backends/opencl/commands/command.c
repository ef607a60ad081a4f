#include "backends/opencl/commands/command.h"

#include "core/base/error.h"
#include "core/record/note.h"

/* The driver does not say whether these found their bytes in place. */
static bool may_not_move(cl_command_type type)
{
    return type == CL_COMMAND_MAP_BUFFER || type == CL_COMMAND_MAP_IMAGE ||
           type == CL_COMMAND_SVM_MAP || gprof_cl_is_migration(type);
}

gprof_entry gprof_cl_intern_sort(gprof_cl_sort *sort)
{
    GPROF_KEEP_ERRNO;
    const char *name = sort->function.text;
    if (may_not_move(sort->type)) {
        const gprof_command_entry command = {.name = gprof_intern_text(name),
                                             .backend = gprof_intern_text(GPROF_CL_BACKEND),
                                             .kind = sort->kind,
                                             .type = sort->type,
                                             .flags = GPROF_FLAG_MAY_NOT_MOVE};
        sort->command = gprof_intern(GPROF_ENTRY_COMMAND, &command, sizeof command);
        return sort->command;
    }
    sort->command = sort->type == CL_COMMAND_MARKER || sort->type == CL_COMMAND_BARRIER
                        ? gprof_intern_barrier(GPROF_CL_BACKEND, name, sort->type)
                        : gprof_intern_command(GPROF_CL_BACKEND, sort->kind, name, sort->type, 0);
    return sort->command;
}

void gprof_cl_seek_timing(gprof_cl_queue *queue)
{
    const uint32_t session = gprof_session() + 1;
    if (atomic_exchange(&queue->sought_timing, session) != session) {
        gprof_cl_queue_seek_timing(queue);
    }
}

/* A command buffer's kernels have no events of their own, so they are listed and not timed. */
void gprof_cl_list_replayed(gprof_cl_command *command)
{
    gprof_thread *thread = command->thread;
    for (uint64_t i = 0; i < command->replayed_count; i++) {
        gprof_command_event kernel = {
            .correlation = gprof_new_correlation(thread),
            .ticks = command->event.ticks,
            .queue = command->event.queue,
            .context = command->event.context,
            .sequence = command->event.sequence + 1 + i,
            .parent = command->event.correlation,
            .command = command->replayed[i].command,
            .device = command->event.device,
            .kind = GPROF_RECORD_KERNEL,
            .flags = command->event.flags | GPROF_FLAG_REPLAYED,
            .shape = &command->replayed[i].shape,
            .progress = command->event.progress,
            .services = &gprof_cl_services,
            .native = command->event.native,
        };
        gprof_cl_kernel *object = gprof_cl_find(&gprof_cl_kernel_type, command->replayed[i].handle);
        command->kernel =
            object && object->object.id == command->replayed[i].kernel_id ? object : NULL;
        gprof_emit_submit(thread, &kernel);
        gprof_emit_submitted(thread, &kernel);
    }
    command->kernel = NULL;
    thread->correlation = command->event.correlation;
}

static bool is_write(cl_command_type type)
{
    return type == CL_COMMAND_WRITE_BUFFER || type == CL_COMMAND_WRITE_BUFFER_RECT ||
           type == CL_COMMAND_WRITE_IMAGE;
}

void gprof_cl_begin_blocking(gprof_cl_command *command)
{
    gprof_queue_pin(command->event.progress);
    if (!is_write(command->sort->type)) {
        gprof_cl_harvest_early(command->queue);
        command->first_ticks = gprof_ticks();
    }
}

/* A blocking write may return once it has copied its source. OpenCL 3.0 forbids that, but Intel's
 * CPU runtime still does it, so where the command has an event, the event decides. */
static bool may_be_staged(const gprof_cl_command *command)
{
    return is_write(command->sort->type) &&
           (command->pending ||
            gprof_cl_driver_of(command->queue->object.handle)->may_stage_writes);
}

void gprof_cl_end_blocking(gprof_cl_command *command, cl_int status)
{
    const uint64_t returned_ticks = gprof_stall_start();
    if (status == CL_SUCCESS) {
        const gprof_ticket ticket = may_be_staged(command) ? (gprof_ticket){0} : command->ticket;
        gprof_cl_waited(command->thread, command->queue, ticket.proves, ticket.sequence);
        gprof_cl_cost_measure(command->queue);
    }
    if (status == CL_SUCCESS && returned_ticks != 0) {
        gprof_stall_event stall = {
            .cause = GPROF_STALL_TRANSFER,
            .backend = gprof_cl.name,
            .name = gprof_lazy_entry(&command->sort->function),
            .start_ticks = command->event.ticks,
            .queue = command->event.queue,
            .correlation = command->event.correlation,
            .own_ns = gprof_ticks_between_ns(returned_ticks, gprof_ticks()),
        };
        gprof_raise_stall(command->thread, &stall);
    }
    gprof_queue_unpin(command->event.progress);
}
