#include "backends/opencl/objects/object.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/record/note.h"

#include <stdlib.h>

gprof_handle_map gprof_cl_objects;

/* X(the name in clRetain and clRelease, our type, the handle's) */
#define COUNTED(X)                                               \
    X(Context, context, cl_context)                              \
    X(CommandQueue, queue, cl_command_queue)                     \
    X(Program, program, cl_program)                              \
    X(Kernel, kernel, cl_kernel)                                 \
    X(MemObject, memory, cl_mem)                                 \
    X(Sampler, sampler, cl_sampler)                              \
    X(Event, event, cl_event)                                    \
    X(CommandBufferKHR, command_buffer, gprof_cl_command_buffer) \
    X(RecordingQCOM, recording, gprof_cl_recording)

static void announce(const gprof_cl_object *object, bool destroyed)
{
    const gprof_object_event event = {
        .id = object->id,
        .handle = (uintptr_t)object->handle,
        .parent = object->parent ? object->parent->id : 0,
        .backend = gprof_cl.name,
        .type = gprof_lazy_entry(&object->type->name),
        .name = object->name,
        .device = object->device,
        .destroyed = destroyed,
    };
    gprof_raise_object(gprof_host_thread(), &event);
}

static void publish(gprof_cl_object *object)
{
    if (object->type->publish) {
        object->type->publish(object);
    }
    announce(object, false);
}

/* Returns its parent, whose hold the caller drops. */
static gprof_cl_object *destroy(gprof_cl_object *object)
{
    gprof_cl_object *parent = object->parent;
    if (object->type->destroy) {
        object->type->destroy(object);
    } else {
        free(object);
    }
    return parent;
}

void gprof_cl_drop_hold(gprof_cl_object *object)
{
    while (object && --object->holds == 0) {
        if (gprof_cl_find(object->type, object->handle) == object) {
            gprof_handle_map_remove(&gprof_cl_objects, gprof_cl_key(object->type, object->handle));
        }
        object = destroy(object);
    }
    if (!gprof_cl.running && gprof_cl_objects.count == 0) {
        gprof_cl_install();
    }
}

static gprof_cl_object *new_object(gprof_cl_type *type, void *handle, bool adopted)
{
    gprof_cl_object *object = handle ? calloc(1, type->size) : NULL;
    if (!object) {
        if (handle) {
            gprof_note_gap("out_of_memory", "memory ran out, so some OpenCL objects are unknown");
        }
        return NULL;
    }
    *object = (gprof_cl_object){.type = type,
                                .handle = handle,
                                .real = gprof_cl_real(handle),
                                .references = 1,
                                .holds = 1,
                                .adopted = adopted};
    if (!type->describe(object)) {
        gprof_cl_drop_hold(destroy(object));
        return NULL;
    }
    object->id = object->id ? object->id : gprof_new_object_id();
    return object;
}

void *gprof_cl_created(gprof_cl_type *type, void *handle)
{
    GPROF_KEEP_ERRNO;
    gprof_cl_object *object = new_object(type, handle, false);
    if (!object) {
        return NULL;
    }
    void *found = NULL;
    if (!gprof_handle_map_put(&gprof_cl_objects, gprof_cl_key(type, handle), object, object->id,
                              &found)) {
        gprof_cl_drop_hold(object);
        return NULL;
    }
    /* An adopted object, whose end we could not tell, had this address. */
    gprof_cl_object *stale = found;
    if (stale && atomic_exchange(&stale->references, 0) != 0) {
        announce(stale, true);
        gprof_cl_drop_hold(stale);
    }
    publish(object);
    return object;
}

/* An ICD may not survive a query of one object as if it were another. */
static bool is_of_any_type(const void *handle)
{
#define OR_HAS_ID(Name, name, handle_type) || gprof_cl_object_id(&gprof_cl_##name##_type, handle)
    return false COUNTED(OR_HAS_ID);
}

void *gprof_cl_adopt(gprof_cl_type *type, void *handle)
{
    if (is_of_any_type(handle) && !gprof_cl_driver_of(handle)->is_table) {
        return gprof_cl_find(type, handle);
    }
    GPROF_KEEP_ERRNO;
    gprof_cl_object *object = new_object(type, handle, true);
    if (!object) {
        return NULL;
    }
    gprof_lock(gprof_cl_lock);
    const bool is_first = !gprof_cl_find(type, handle) &&
                          gprof_handle_map_put(&gprof_cl_objects, gprof_cl_key(type, handle),
                                               object, object->id, NULL);
    gprof_unlock(gprof_cl_lock);
    if (!is_first) {
        gprof_cl_drop_hold(object);
        return gprof_cl_find(type, handle);
    }
    publish(object);
    return object;
}

void *gprof_cl_set_parent(gprof_cl_object *object, gprof_cl_type *type, void *handle)
{
    object->parent = gprof_cl_get(type, handle);
    if (object->parent) {
        object->parent->holds++;
        object->device = object->parent->device;
    }
    return object->parent;
}

gprof_cl_context *gprof_cl_context_of(const gprof_cl_object *object)
{
    while (object && object->type != &gprof_cl_context_type) {
        object = object->parent;
    }
    return (gprof_cl_context *)object;
}

static void retained(const gprof_cl_type *type, void *handle)
{
    gprof_cl_object *object = gprof_cl_find(type, handle);
    if (object && !object->adopted && object->references++ == 0) {
        object->holds++; /* the host got it back from a child */
    }
}

static bool is_last_reference(gprof_cl_object *object)
{
    if (object->adopted) {
        return object->type->count_references(object) == 1 &&
               atomic_exchange(&object->references, 0) != 0;
    }
    uint32_t count = object->references;
    while (count != 0 && !atomic_compare_exchange_weak(&object->references, &count, count - 1)) {
    }
    return count == 1;
}

static void releasing(const gprof_cl_type *type, void *handle)
{
    gprof_cl_object *object = gprof_cl_find(type, handle);
    if (!object) {
        return;
    }
    GPROF_KEEP_ERRNO;
    if (is_last_reference(object)) {
        if (type->abandon) {
            type->abandon(object);
        }
        announce(object, true);
        gprof_cl_drop_hold(object);
    }
}

gprof_cl_stall gprof_cl_stall_begin(void)
{
    gprof_cl_stall stall = {.thread = gprof_host_thread()};
    if (stall.thread) {
        stall.thread->in_hook++;
        stall.start_ticks = gprof_stall_start();
    }
    return stall;
}

void gprof_cl_stall_end(const gprof_cl_stall *stall, gprof_stall_cause cause,
                        gprof_lazy_name *function, uint64_t queue)
{
    if (!stall->thread) {
        return;
    }
    stall->thread->in_hook--;
    if (stall->start_ticks) {
        gprof_stall_event event = {
            .cause = cause,
            .start_ticks = stall->start_ticks,
            .backend = gprof_cl.name,
            .name = gprof_lazy_entry(function),
            .queue = queue,
            .own_ns = stall->returned_ticks
                          ? gprof_ticks_between_ns(stall->returned_ticks, gprof_ticks())
                          : 0,
        };
        gprof_raise_stall(stall->thread, &event);
    }
}

#define DEFINE_HOOKS(Name, name, handle_type)                                \
    static cl_int retain_##name(handle_type handle)                          \
    {                                                                        \
        const cl_int status = gprof_cl_real(handle)->clRetain##Name(handle); \
        if (status == CL_SUCCESS) {                                          \
            retained(&gprof_cl_##name##_type, handle);                       \
        }                                                                    \
        return status;                                                       \
    }                                                                        \
    static cl_int release_##name(handle_type handle)                         \
    {                                                                        \
        releasing(&gprof_cl_##name##_type, handle);                          \
        return gprof_cl_real(handle)->clRelease##Name(handle);               \
    }
COUNTED(DEFINE_HOOKS)

#define LIST_HOOKS(Name, name, handle_type)                        \
    GPROF_CL_HOOK(clRetain##Name, retain_##name, GPROF_CL_ALWAYS), \
        GPROF_CL_HOOK(clRelease##Name, release_##name, GPROF_CL_ALWAYS),
const gprof_cl_hook gprof_cl_object_hooks[] = {COUNTED(LIST_HOOKS){0}};
