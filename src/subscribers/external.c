#include "subscribers/external.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/calls/schema.h"
#include "core/record/exit.h"
#include "core/record/recent_commands.h"
#include "switch/module.h"

#include <inttypes.h>

#define SUBSCRIBER_LIMIT 8

static struct slot {
    _Atomic uint64_t events; /* 0 while it takes none */
    _Atomic uint32_t calls;  /* under way */
    uint64_t id;             /* under the switch lock; 0 if the slot is free */
    gprof_subscriber subscriber;
} slots[SUBSCRIBER_LIMIT];

static _Atomic uint64_t all_events;

static void deliver(gprof_thread *thread, gprof_event *event)
{
    if (thread->muted) {
        return;
    }
    GPROF_KEEP_ERRNO;
    event->size = sizeof *event;
    thread->muted++;
    for (struct slot *slot = slots; slot < slots + SUBSCRIBER_LIMIT; slot++) {
        if (GPROF_LOAD(slot->events) & event->type) {
            slot->calls++;
            if (slot->events & event->type) {
                gprof_assert_unlocked();
                slot->subscriber.on_event(event, slot->subscriber.user);
            }
            slot->calls--;
        }
    }
    thread->muted--;
}

static bool is_wanted(uint32_t type)
{
    return GPROF_LOAD(all_events) & type;
}

static const char *text_of(gprof_entry entry)
{
    return gprof_tables_text(&gprof_registry, entry);
}

static gprof_event event_here(const gprof_thread *thread, uint32_t type)
{
    return (gprof_event){
        .type = type, .op = gprof_thread_op_name(thread), .step = gprof_thread_step(thread)};
}

static void name_command(gprof_event *event, gprof_entry entry)
{
    const gprof_command_names command = gprof_command_names_of(entry);
    event->backend = command.backend;
    event->name = command.name;
    event->kernel_id = command.kernel_id;
}

static void on_call(gprof_thread *thread, const gprof_call_event *call)
{
    if (is_wanted(GPROF_EVENT_CALL)) {
        gprof_event event = event_here(thread, GPROF_EVENT_CALL);
        event.backend = call->definition->backend;
        event.name = call->definition->name;
        event.correlation = thread->correlation;
        event.start_ns = gprof_ticks_to_ns(call->start_ticks);
        event.end_ns = event.start_ns + gprof_ticks_between_ns(call->start_ticks, call->end_ticks);
        event.status = call->status;
        deliver(thread, &event);
    }
}

static void deliver_command(gprof_thread *thread, uint32_t type, const gprof_command_event *command)
{
    if (is_wanted(type)) {
        gprof_event event = {.type = type,
                             .op = gprof_command_op_name(thread, command),
                             .step = gprof_command_step(thread, command)};
        name_command(&event, command->command);
        event.correlation = command->correlation;
        event.queue = command->queue;
        event.bytes = command->bytes;
        event.status = command->status;
        deliver(thread, &event);
    }
}

static void on_submit(gprof_thread *thread, gprof_command_event *command)
{
    command->wants_timing |= command->can_time && is_wanted(GPROF_EVENT_COMPLETE);
    deliver_command(thread, GPROF_EVENT_SUBMIT, command);
}

static void on_submitted(gprof_thread *thread, const gprof_command_event *command)
{
    deliver_command(thread, GPROF_EVENT_SUBMITTED, command);
}

static void on_complete(gprof_thread *thread, const gprof_complete_event *done)
{
    const bool timed = done->flags & GPROF_FLAG_TIMED;
    gprof_event event = {
        .type = GPROF_EVENT_COMPLETE,
        .step = GPROF_NO_STEP,
        .correlation = done->correlation,
        .queue = done->queue,
        .bytes = done->bytes,
        .start_ns = timed ? done->start_ns : 0,
        .end_ns = timed ? done->end_ns : 0,
        .status = done->status,
    };
    name_command(&event, done->command);
    deliver(thread, &event);
}

static void deliver_memory(gprof_thread *thread, gprof_event event,
                           const gprof_memory_event *memory)
{
    event.backend = text_of(memory->backend);
    event.name = text_of(memory->name);
    event.address = memory->address;
    event.bytes = memory->bytes;
    deliver(thread, &event);
}

static void on_alloc(gprof_thread *thread, const gprof_memory_event *memory)
{
    deliver_memory(thread, event_here(thread, GPROF_EVENT_ALLOC), memory);
}

static void on_free(gprof_thread *thread, const gprof_memory_event *memory)
{
    deliver_memory(thread, (gprof_event){.type = GPROF_EVENT_FREE, .step = GPROF_NO_STEP}, memory);
}

static void on_fault(gprof_thread *thread, const gprof_fault_event *fault)
{
    gprof_event event = {
        .type = GPROF_EVENT_FAULT,
        .backend = text_of(fault->backend),
        .name = text_of(fault->name),
        .step = GPROF_NO_STEP,
        .correlation = fault->correlation,
        .queue = fault->queue,
        .address = fault->address,
        .status = fault->status,
    };
    deliver(thread, &event);
}

static bool is_on(uint32_t *needs)
{
    static const struct {
        uint64_t events;
        uint32_t needs;
    } table[] = {
        {GPROF_EVENT_CALL, GPROF_NEED_CALLS},
        {GPROF_EVENT_SUBMIT | GPROF_EVENT_SUBMITTED | GPROF_EVENT_FAULT, GPROF_NEED_COMMANDS},
        {GPROF_EVENT_COMPLETE, GPROF_NEED_COMMANDS | GPROF_NEED_TIMING},
        {GPROF_EVENT_ALLOC | GPROF_EVENT_FREE, GPROF_NEED_ALLOCATIONS},
    };
    uint64_t events = 0;
    for (size_t i = 0; i < SUBSCRIBER_LIMIT; i++) {
        events |= slots[i].events;
    }
    for (size_t i = 0; i < GPROF_COUNT(table); i++) {
        *needs |= events & table[i].events ? table[i].needs : 0;
    }
    all_events = events;
    return events != 0;
}

gprof_status gprof_subscribers_add(const gprof_subscriber *subscriber, uint64_t *id)
{
    static uint64_t last_id;
    gprof_subscriber copy;
    const gprof_status status =
        gprof_copy_sized(&copy, sizeof copy, subscriber, "gprof_subscriber");
    if (status != GPROF_OK) {
        return status;
    }
    if (!copy.on_event || copy.events == 0 || (copy.events & ~(uint64_t)GPROF_EVENT_ALL)) {
        return gprof_fail(GPROF_ERROR_ARGUMENT,
                          "a subscriber needs on_event and GPROF_EVENT_* bits");
    }

    gprof_lock(GPROF_LOCK_SWITCH);
    struct slot *slot = slots;
    while (slot < slots + SUBSCRIBER_LIMIT && (slot->id != 0 || slot->calls != 0)) {
        slot++;
    }
    const bool has_room = slot < slots + SUBSCRIBER_LIMIT;
    if (has_room) {
        slot->id = ++last_id;
        slot->subscriber = copy;
        slot->events = copy.events;
        if (id) {
            *id = slot->id;
        }
    }
    gprof_unlock(GPROF_LOCK_SWITCH);
    return has_room ? gprof_switch_refresh()
                    : gprof_fail(GPROF_ERROR_LIMIT, "there can be at most %d subscribers",
                                 SUBSCRIBER_LIMIT);
}

/* Waking a waiter would cost every event a system call, so the waiter looks again now and then.
 * False if calls are still under way at the deadline. */
static bool await_calls(struct slot *slot, uint64_t deadline_ns)
{
    const gprof_thread *thread = gprof_thread_self();
    for (uint32_t calls;
         !(thread && thread->muted) && (calls = slot->calls) != 0 && slot->events == 0;) {
        if (gprof_now_ns() >= deadline_ns) {
            return false;
        }
        gprof_await(&slot->calls, calls, gprof_now_ns() + GPROF_MS);
    }
    return true;
}

/* Removes the subscriber with this id, or with 0, any. */
static struct slot *take_out(uint64_t id)
{
    struct slot *found = NULL;
    gprof_lock(GPROF_LOCK_SWITCH);
    for (struct slot *slot = slots; !found && slot < slots + SUBSCRIBER_LIMIT; slot++) {
        if (slot->id != 0 && (id == 0 || slot->id == id)) {
            slot->id = 0;
            slot->events = 0;
            found = slot;
        }
    }
    gprof_unlock(GPROF_LOCK_SWITCH);
    return found;
}

gprof_status gprof_remove_subscriber(uint64_t id)
{
    GPROF_KEEP_ERRNO;
    struct slot *slot = id != 0 ? take_out(id) : NULL;
    if (!slot) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "there is no subscriber %" PRIu64, id);
    }
    gprof_switch_refresh();
    return await_calls(slot, gprof_deadline(gprof_callback_patience_ns()))
               ? GPROF_OK
               : gprof_fail(GPROF_ERROR_TIMEOUT, "a call of the subscriber does not return");
}

static void remove_all(void)
{
    for (struct slot *slot; (slot = take_out(0));) {
        await_calls(slot, gprof_now_ns() + GPROF_SECOND);
    }
}

/* Calls that other threads were in will never end here. */
static void forked(void)
{
    const gprof_thread *thread = gprof_thread_known();
    for (size_t i = 0; i < SUBSCRIBER_LIMIT && !(thread && thread->muted); i++) {
        slots[i].calls = 0;
    }
}

static const gprof_listener listener = {
    .is_on = is_on,
    .on_call = on_call,
    .on_submit = on_submit,
    .on_submitted = on_submitted,
    .on_complete = on_complete,
    .on_alloc = on_alloc,
    .on_free = on_free,
    .on_fault = on_fault,
};

/* Once exit() has begun, the host's data may be gone. */
const gprof_module gprof_external_module = {
    .name = "external",
    .listener = &listener,
    .leave = remove_all,
    .stop = remove_all,
    .forked = forked,
};
