#include "core/device/raise.h"

#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>

#define RAISE(event, thread, details)            \
    do {                                         \
        if (thread) {                            \
            GPROF_KEEP_ERRNO;                    \
            gprof_emit_##event(thread, details); \
        }                                        \
    } while (0)

GPROF_COLD gprof_entry gprof_lazy_name_intern(gprof_lazy_name *name)
{
    GPROF_KEEP_ERRNO;
    const gprof_entry entry = gprof_intern_text(name->text);
    GPROF_STORE(name->entry, entry);
    return entry;
}

void gprof_raise_replayed(gprof_thread *thread, gprof_command_event *event,
                          gprof_complete_event *times)
{
    event->correlation = gprof_new_correlation(thread);
    event->sequence = 0;
    event->flags |= GPROF_FLAG_REPLAYED;
    event->can_time = true;
    gprof_emit_submit(thread, event);
    gprof_emit_submitted(thread, event);
    if (times && event->wants_timing) {
        times->correlation = event->correlation;
        times->queue = event->queue;
        times->bytes = event->bytes;
        times->command = event->command;
        times->tag = event->tag;
        gprof_emit_complete(thread, times);
    }
}

void gprof_raise_loss(gprof_thread *thread, uint64_t count)
{
    if (thread && count != 0) {
        GPROF_WRITE(thread, driver_loss, gprof_ticks(), .count = count);
    }
}

void gprof_raise_stall(gprof_thread *thread, gprof_stall_event *stall)
{
    if (stall->start_ticks != 0) {
        stall->end_ticks = gprof_ticks();
        RAISE(stall, thread, stall);
    }
}

void gprof_raise_fault(gprof_thread *thread, gprof_fault_event fault, const char *error_name,
                       const char *format, ...)
{
    GPROF_KEEP_ERRNO;
    char detail[GPROF_NAME_MAX + 256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    fault.name = gprof_intern_text(error_name);
    fault.detail = detail;
    if (thread) {
        gprof_emit_fault(thread, &fault);
    }
}

void gprof_raise_object(gprof_thread *thread, const gprof_object_event *object)
{
    RAISE(object, thread, object);
}

void gprof_raise_device(gprof_thread *thread, gprof_entry device)
{
    RAISE(device, thread, &(gprof_device_event){device});
}

void gprof_raise_alloc(gprof_thread *thread, const gprof_memory_event *memory)
{
    RAISE(alloc, thread, memory);
}

void gprof_raise_free(gprof_thread *thread, const gprof_memory_event *memory)
{
    RAISE(free, thread, memory);
}
