#include "backends/opencl/commands/delivery.h"

#include "backends/opencl/commands/fault.h"
#include "core/record/note.h"

gprof_pending_pool gprof_cl_pool = {.entry_size = sizeof(gprof_cl_pending), .batch = 64};

void gprof_cl_check_drained(void)
{
    if (GPROF_UNLIKELY(!(gprof_needs() & GPROF_NEED_COMMANDS)) && !gprof_cl_queues_busy() &&
        atomic_exchange(&gprof_cl.draining, false)) {
        gprof_cl_install();
    }
}

/* Says why a command has no times. False if it is to stay in flight. */
static GPROF_COLD bool explain(const gprof_cl_batch *batch, gprof_cl_outcome *result)
{
    const gprof_command_entry *command = gprof_tables_find(
        &gprof_registry, result->event.command, GPROF_ENTRY_COMMAND, sizeof *command, NULL);
    const cl_int status = (cl_int)result->event.status;
    if (result->is_lost) {
        gprof_cl_fault(batch->thread, batch->queue, status, 0, "clGetEventInfo");
        gprof_note_gap("device_lost",
                       "the OpenCL driver stopped answering for its events, as NVIDIA's does after "
                       "a fault: the commands that were in flight have no times");
        result->event.status = 0;
        return result->entry->sequence <= batch->proven;
    }
    if (status != CL_COMPLETE) {
        const char *name = command ? gprof_tables_text(&gprof_registry, command->name) : NULL;
        gprof_cl_fault(batch->thread, batch->queue, status, result->event.correlation,
                       name ? name : "a command");
        result->event.flags = GPROF_FLAG_FAILED;
    } else if (command && command->kind == GPROF_RECORD_COMMAND) {
        result->event.flags = 0; /* some drivers stamp no markers or barriers */
    } else if (command && gprof_cl_is_migration(command->type)) {
        gprof_note_gap("untimed_migration",
                       "the OpenCL driver does not stamp migrations of memory, as NVIDIA's does "
                       "not, so those are counted but have no times");
    } else if (result->has_stamps) {
        gprof_note_gap("false_stamps",
                       "an OpenCL device's time stamps are not real (zero, backward or constant), "
                       "so its commands are counted but have no times");
    } else {
        gprof_note_gap("no_stamps", "the OpenCL driver gave no times for some finished commands");
    }
    return true;
}

/* Tells the queue of the commands in the chain, which is in the list's order. Neighbours go
 * together, so that a batch raises one `retire`. */
static bool end_each(const gprof_cl_batch *batch, const gprof_pending *chain)
{
    bool has_retired = false;
    while (chain) {
        const uint64_t first = chain->sequence;
        uint64_t count = 0;
        for (; chain && chain->sequence == first + count; chain = chain->next) {
            count += chain->count;
        }
        has_retired |=
            count != 0 && gprof_queue_end(batch->thread, batch->queue->progress, first, count);
    }
    return has_retired;
}

void gprof_cl_deliver(gprof_cl_batch *batch)
{
    if (batch->count == 0) {
        return;
    }
    gprof_cl_place_stamps(batch->queue, batch->outcomes, batch->count);
    gprof_pending *spent = NULL;
    gprof_pending **tail = &spent;
    uint64_t proven = 0;
    bool has_stragglers = false; /* whose own end is not among what they prove */
    for (size_t i = 0; i < batch->count; i++) {
        gprof_cl_outcome *result = &batch->outcomes[i];
        gprof_cl_pending *entry = gprof_cl_entry(result->entry);
        if (GPROF_LIKELY(result->event.flags & GPROF_FLAG_TIMED) || explain(batch, result)) {
            gprof_cl_cost_charge(batch->queue, &entry->common, &entry->bill, &result->event);
            gprof_emit_complete(batch->thread, &result->event);
            proven = result->event.status ? proven : GPROF_MAX(proven, entry->proves);
            has_stragglers |= proven < entry->common.sequence;
        } else {
            entry->common.count = 0; /* so that it stays in flight */
        }
        batch->queue->object.real->clReleaseEvent(entry->event);
        *tail = &entry->common;
        tail = &entry->common.next;
    }
    *tail = NULL;
    batch->count = 0;
    bool has_retired = gprof_queue_retire(batch->thread, batch->queue->progress, proven);
    if (GPROF_UNLIKELY(has_stragglers)) {
        has_retired |= end_each(batch, spent);
    }
    gprof_pending_return(&gprof_cl_pool, spent);
    if (has_retired) {
        gprof_cl_check_drained();
    }
}
