#include "subscribers/api/objects.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/base/map.h"
#include "core/calls/stack.h"
#include "core/record/note.h"

#include <stdlib.h>

typedef struct live_object {
    gprof_map_link link;
    gprof_object_event details;
    uint32_t session;         /* whose trace has it, plus one */
    struct live_object *next; /* among the spare ones */
} live_object;

static gprof_map live; /* under GPROF_LOCK_CALLS */

/* Likewise. A signal handler that calls exit() hangs if it has interrupted the allocator, so these
 * are reused, and signals are held off for the few times that the allocator is needed. */
static live_object *spare;

/* These come and go with each launch, where a lock and an allocation would cost too much. */
static _Atomic gprof_entry fleeting[2];

void gprof_objects_start(void)
{
    GPROF_STORE(fleeting[0], gprof_intern_text("event"));
    GPROF_STORE(fleeting[1], gprof_intern_text("signal"));
}

void gprof_objects_stop(void)
{
    gprof_lock(GPROF_LOCK_CALLS);
    gprof_map_clear(&live, free);
    while (spare) {
        live_object *object = spare;
        spare = object->next;
        free(object);
    }
    gprof_unlock(GPROF_LOCK_CALLS);
}

static void put_by(live_object *object)
{
    object->next = spare;
    spare = object;
}

static void remember(const gprof_object_event *details, bool recorded)
{
    GPROF_KEEP_ERRNO;
    gprof_lock(GPROF_LOCK_CALLS);
    const bool allocates = !spare || gprof_map_count(&live) == 0;
    if (allocates) {
        gprof_hold_signals();
    }
    live_object *object = spare ? spare : calloc(1, sizeof *object);
    if (object) {
        spare = object->next;
        *object = (live_object){.details = *details, .session = recorded ? gprof_session() + 1 : 0};
        if (!GPROF_MAP_ADD(&live, object, details.id)) {
            put_by(object);
        }
    }
    if (allocates) {
        gprof_release_signals();
    }
    gprof_unlock(GPROF_LOCK_CALLS);
}

/* Returns whether the trace has the object's beginning. */
static bool forget(uint64_t id)
{
    gprof_lock(GPROF_LOCK_CALLS);
    live_object *object = GPROF_MAP_FIND(&live, id);
    const bool recorded = object && object->session == gprof_session() + 1;
    const bool frees_table = object && gprof_map_count(&live) == 1;
    if (frees_table) {
        gprof_hold_signals();
    }
    if (object) {
        gprof_map_remove(&live, object);
        put_by(object);
    }
    if (frees_table) {
        gprof_release_signals();
    }
    gprof_unlock(GPROF_LOCK_CALLS);
    return recorded;
}

static gprof_wire_object on_wire(const gprof_object_event *object)
{
    return (gprof_wire_object){.id = object->id,
                               .handle = object->handle,
                               .flags = (object->destroyed ? GPROF_FLAG_DESTROYED : 0) |
                                        (object->is_internal ? GPROF_FLAG_INTERNAL : 0),
                               .type = object->type,
                               .name = object->name,
                               .parent = object->parent,
                               .backend = object->backend,
                               .device = object->device};
}

static void write_object(gprof_thread *thread, uint64_t ticks, const gprof_wire_object *wire)
{
    gprof_stream_write(&thread->stream, gprof_kind_object, ticks, (const uint64_t *)wire,
                       sizeof *wire / sizeof(uint64_t), NULL, 0);
}

void gprof_objects_track(gprof_thread *thread, const gprof_object_event *object, bool recording)
{
    if (object->type != GPROF_LOAD(fleeting[0]) && object->type != GPROF_LOAD(fleeting[1])) {
        if (object->destroyed) {
            recording |= forget(object->id);
        } else {
            remember(object, recording);
        }
    }
    if (recording) {
        gprof_wire_object wire = on_wire(object);
        wire.op = thread->op;
        wire.step = gprof_thread_step(thread) + 1;
        wire.stack = object->destroyed ? 0 : gprof_stack_here();
        write_object(thread, gprof_ticks_in_order(), &wire);
    }
}

/* Writing may wait for the disk, so it works from a copy. */
void gprof_objects_announce(gprof_thread *thread, uint64_t ticks)
{
    GPROF_KEEP_ERRNO;
    const uint32_t session = gprof_session() + 1;
    size_t count = 0;
    gprof_lock(GPROF_LOCK_CALLS);
    gprof_wire_object *missing = calloc(gprof_map_count(&live) + 1, sizeof *missing);
    GPROF_MAP_EACH (live_object, object, &live) {
        if (missing && object->session != session) {
            object->session = session;
            missing[count++] = on_wire(&object->details);
        }
    }
    gprof_unlock(GPROF_LOCK_CALLS);
    for (size_t i = 0; i < count; i++) {
        missing[i].flags |= GPROF_FLAG_CUT;
        write_object(thread, ticks, &missing[i]);
    }
    free(missing);
}
