/* How a backend raises its events: on which thread, under which names, and in which order. */
#ifndef GPROF_CORE_DEVICE_RAISE_H
#define GPROF_CORE_DEVICE_RAISE_H

#include "core/base/clock.h"
#include "core/device/queue.h"

/* The calling thread, unless it is inside a host's subscriber, where nothing raises events. */
GPROF_INLINE gprof_thread *gprof_unmuted_thread(void)
{
    gprof_thread *thread = gprof_thread_self();
    return GPROF_LIKELY(thread && !thread->muted) ? thread : NULL;
}

/* The same, and not inside a hook either, where a call is the driver's or ours, not the host's. */
GPROF_INLINE gprof_thread *gprof_host_thread(void)
{
    gprof_thread *thread = gprof_thread_self();
    return GPROF_LIKELY(thread && !(thread->in_hook | thread->muted)) ? thread : NULL;
}

/* A text that is interned at its first use. Set `text`, which must last. */
typedef struct gprof_lazy_name {
    const char *text;
    _Atomic gprof_entry entry;
} gprof_lazy_name;

gprof_entry gprof_lazy_name_intern(gprof_lazy_name *name);

/* Keeps errno. */
GPROF_INLINE gprof_entry gprof_lazy_entry(gprof_lazy_name *name)
{
    const gprof_entry entry = GPROF_LOAD(name->entry);
    return GPROF_LIKELY(entry) ? entry : gprof_lazy_name_intern(name);
}

/* The same for a literal. */
#define GPROF_LITERAL_ENTRY(literal)                         \
    __extension__({                                          \
        static gprof_lazy_name literal_ = {.text = literal}; \
        gprof_lazy_entry(&literal_);                         \
    })

/* A command's way to the driver:
 *
 *   1. gprof_command_begin(), and the backend fills in what else it knows.
 *   2. gprof_raise_submit().
 *   3. The backend calls the driver, and raises a `fault` if the answer tells of one.
 *   4. gprof_raise_submitted(), with that answer.
 *   5. If the driver took it, the backend may push it as pending.
 *
 * `count` is 1, plus the number of commands that this one holds, as a command buffer does. */

/* Sets every member but `sequence`, one by one, which costs less than zeroing the whole. */
GPROF_INLINE void gprof_command_begin(gprof_command_event *event, gprof_queue *queue,
                                      gprof_record_kind kind, gprof_entry command)
{
    event->ticks = gprof_ticks();
    event->queue = GPROF_LOAD(queue->id);
    event->flags = GPROF_LOAD(queue->out_of_order) ? GPROF_FLAG_OUT_OF_ORDER : 0;
    event->correlation = 0;
    event->context = 0;
    event->parent = 0;
    event->bytes = 0;
    event->command = command;
    event->device = queue->device;
    event->kind = kind;
    event->direction = GPROF_DIRECTION_NONE;
    event->can_time = false;
    event->wants_timing = false;
    event->in_bulk = 0;
    event->status = 0;
    event->shape = NULL;
    event->origin = NULL;
    event->progress = queue;
    event->arguments = NULL;
    event->argument_count = 0;
    event->tag = (gprof_command_tag){0};
    event->services = queue->services;
    event->native = NULL;
}

/* Numbers the command and raises `submit`. `*ticket` is set first, so the services can read it. */
GPROF_INLINE void gprof_raise_submit(gprof_thread *thread, gprof_command_event *event,
                                     uint64_t count, gprof_ticket *ticket)
{
    event->correlation = gprof_new_correlation(thread);
    *ticket = gprof_queue_number(event->progress, count);
    event->sequence = ticket->sequence;
    gprof_emit_submit(thread, event);
}

/* A status other than 0 means that the driver refused the command, which ends it. */
GPROF_INLINE void gprof_raise_submitted(gprof_thread *thread, gprof_command_event *event,
                                        uint64_t count, int64_t status)
{
    event->status = status;
    gprof_emit_submitted(thread, event);
    gprof_queue_answered(event->progress, count);
    if (GPROF_UNLIKELY(status != 0)) {
        gprof_queue_end(thread, event->progress, event->sequence, count);
    }
}

/* A command of a replay, heard of when it has run. It takes no number, since the replay's stands
 * for it. Fill in `event` as for `submit`, with its `parent` and `origin`. `times` is NULL if the
 * replay was not timed; otherwise set its flags, times and shape. */
void gprof_raise_replayed(gprof_thread *thread, gprof_command_event *event,
                          gprof_complete_event *times);

/* The rest do nothing if `thread` is NULL, and keep errno. */

/* The `start_ticks` of a stall that begins now, or 0 if nobody wants stalls. */
GPROF_INLINE uint64_t gprof_stall_start(void)
{
    return gprof_needs() & GPROF_NEED_STALLS ? gprof_ticks() : 0;
}

/* Ends the stall now, unless its `start_ticks` is 0. */
void gprof_raise_stall(gprof_thread *thread, gprof_stall_event *stall);

/* Gives the fault its error's name, and the formatted text as its `detail`. */
void gprof_raise_fault(gprof_thread *thread, gprof_fault_event fault, const char *error_name,
                       const char *format, ...) GPROF_PRINTF(4, 5);

/* The driver has dropped so many of its own records. */
void gprof_raise_loss(gprof_thread *thread, uint64_t count);

void gprof_raise_object(gprof_thread *thread, const gprof_object_event *object);
void gprof_raise_device(gprof_thread *thread, gprof_entry device);
void gprof_raise_alloc(gprof_thread *thread, const gprof_memory_event *memory);
void gprof_raise_free(gprof_thread *thread, const gprof_memory_event *memory);

#endif
