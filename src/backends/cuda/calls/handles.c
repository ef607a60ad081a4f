#include "backends/cuda/calls/handles.h"

#include "backends/cuda/objects/stream.h"
#include "core/base/handle_map.h"

#include <stdlib.h>

/* No address has these bits, so a key holds the handle's sort there. */
#define SORT_SHIFT 60

/* The map holds no objects, so that it can be emptied while other threads read it. A slot's object
 * is this. */
typedef union details {
    struct {
        uint64_t is_set : 1;
        uint64_t is_internal : 1; /* the host was not seen to make it, and need not destroy it */
        uint64_t context : 62;
    };
    void *word;
} details;

static gprof_handle_map handles;

static uint64_t key_of(const gprof_cu_mention *mention)
{
    return (uintptr_t)mention->handle ^ (uint64_t)mention->sort << SORT_SHIFT;
}

static gprof_cu_sort sort_of(uint64_t key)
{
    return (gprof_cu_sort)(key >> SORT_SHIFT);
}

static void raise_object(gprof_thread *thread, uint64_t key, uint64_t id, details has,
                         const char *name, bool destroyed)
{
    static gprof_lazy_name types[] = {
        [GPROF_CU_A_KERNEL] = {"kernel", 0},   [GPROF_CU_A_EVENT] = {"stream_event", 0},
        [GPROF_CU_A_MODULE] = {"module", 0},   [GPROF_CU_A_EXECUTABLE] = {"graph_exec", 0},
        [GPROF_CU_A_GRAPH] = {"graph", 0},     [GPROF_CU_A_LIBRARY] = {"library", 0},
        [GPROF_CU_A_POOL] = {"memory_pool", 0}};
    if (thread && sort_of(key) != GPROF_CU_A_STREAM) {
        gprof_raise_object(thread,
                           &(gprof_object_event){.id = id,
                                                 .handle = key & ((UINT64_C(1) << SORT_SHIFT) - 1),
                                                 .parent = has.context,
                                                 .backend = gprof_cu_backend(),
                                                 .type = gprof_lazy_entry(&types[sort_of(key)]),
                                                 .name = name ? gprof_intern_text(name) : 0,
                                                 .destroyed = destroyed,
                                                 .is_internal = has.is_internal});
    }
}

static uint64_t context_id(gprof_cu_handle handle)
{
    const gprof_cu_context *context = gprof_cu_context_find(handle);
    return context ? context->id : 0;
}

/* Any other question would spoil a capture that the stream is in, or that it would have to wait
 * for, as the legacy stream must. */
static const gprof_cu_stream *ask_for_stream(const gprof_cu_mention *mention)
{
    int status = 0;
    return GPROF_CU(cuStreamIsCapturing, mention->handle, &status) == 0 && status == 0
               ? gprof_cu_stream_of(mention->thread, mention->data->context, mention->handle)
               : NULL;
}

static bool is_default_stream(const gprof_cu_mention *mention)
{
    return mention->sort == GPROF_CU_A_STREAM &&
           (uintptr_t)mention->handle <= (uintptr_t)GPROF_CU_THREAD_STREAM;
}

/* Two threads may meet an old object together, and must agree on its id. */
static GPROF_COLD uint64_t add(const gprof_cu_mention *mention, bool is_new)
{
    const uint64_t key = key_of(mention);
    details has = {.is_set = true, .is_internal = !is_new};
    if (mention->sort == GPROF_CU_A_STREAM) {
        const gprof_cu_stream *stream = ask_for_stream(mention);
        if (!stream) {
            return 0;
        }
        has.context = stream->context->id & (UINT64_MAX >> 2);
        gprof_handle_map_put(&handles, key, has.word, stream->queue->id, NULL);
        return stream->queue->id;
    }
    if (mention->sort <= GPROF_CU_A_EXECUTABLE && mention->sort != GPROF_CU_A_KERNEL) {
        const gprof_cu_context *context =
            gprof_cu_context_of(mention->thread, mention->data->context);
        has.context = (context ? context->id : 0) & (UINT64_MAX >> 2);
    }
    gprof_lock(gprof_cu_lock);
    uint64_t id = gprof_handle_map_id(&handles, key);
    const bool is_first = id == 0;
    if (is_first) {
        id = gprof_new_object_id();
        id = gprof_handle_map_put(&handles, key, has.word, id, NULL) ? id : 0;
    }
    gprof_unlock(gprof_cu_lock);
    if (is_first && id != 0) {
        raise_object(mention->thread, key, id, has,
                     mention->sort == GPROF_CU_A_KERNEL ? mention->data->kernel : NULL, false);
    }
    return id;
}

uint64_t gprof_cu_handle_id(const gprof_cu_mention *mention, bool is_valid)
{
    if (mention->sort == GPROF_CU_A_CONTEXT) {
        return context_id(mention->handle);
    }
    if (is_default_stream(mention)) {
        const gprof_cu_stream *stream = is_valid ? ask_for_stream(mention) : NULL;
        return stream ? stream->queue->id : 0;
    }
    const uint64_t id = gprof_handle_map_id(&handles, key_of(mention));
    /* Only a launch names its kernel. */
    const bool can_add = is_valid && mention->handle &&
                         (mention->sort != GPROF_CU_A_KERNEL || mention->data->kernel);
    return id == 0 && can_add ? add(mention, false) : id;
}

/* A capture into a graph that the host has made ends by giving that graph again. */
uint64_t gprof_cu_handle_made(const gprof_cu_mention *mention)
{
    if (mention->sort == GPROF_CU_A_CONTEXT) {
        const gprof_cu_context *context = gprof_cu_context_of(mention->thread, mention->handle);
        return context ? context->id : 0;
    }
    const details before = {.word = gprof_handle_map_find(&handles, key_of(mention))};
    if (before.is_set && (before.is_internal || mention->sort != GPROF_CU_A_GRAPH)) {
        gprof_cu_handle_ends(mention, gprof_cu_handle_take(mention), true);
    }
    return mention->handle ? add(mention, true) : 0;
}

gprof_cu_taken gprof_cu_handle_take(const gprof_cu_mention *mention)
{
    const uint64_t id = gprof_cu_handle_id(mention, false);
    const bool is_listed = id != 0 && mention->sort != GPROF_CU_A_CONTEXT;
    return (gprof_cu_taken){id,
                            is_listed ? gprof_handle_map_remove(&handles, key_of(mention)) : NULL};
}

void gprof_cu_handle_ends(const gprof_cu_mention *mention, gprof_cu_taken taken, bool has_ended)
{
    if (taken.details && has_ended) {
        raise_object(mention->thread, key_of(mention), taken.id, (details){.word = taken.details},
                     NULL, true);
    } else if (taken.details) {
        gprof_handle_map_put(&handles, key_of(mention), taken.details, taken.id, NULL);
    }
}

/* Subscribers may not hear of an object under the map's lock, so a sweep only collects them. */
typedef struct sweep {
    bool takes_all;
    bool takes_kernels;
    uint64_t context;
    size_t count;
    struct {
        uint64_t key;
        uint64_t id;
        details has;
    } ended[256];
} sweep;

static bool collect(uint64_t key, void *object, void *context)
{
    sweep *its = context;
    const details has = {.word = object};
    const bool ends = its->takes_all || (its->takes_kernels && sort_of(key) == GPROF_CU_A_KERNEL) ||
                      (its->context != 0 && has.context == its->context);
    if (!ends || its->count == GPROF_COUNT(its->ended)) {
        return true;
    }
    its->ended[its->count].key = key;
    its->ended[its->count].id = gprof_handle_map_id(&handles, key);
    its->ended[its->count++].has = has;
    return false;
}

static void end_some(gprof_thread *thread, sweep *its)
{
    do {
        its->count = 0;
        gprof_handle_map_sweep(&handles, collect, its);
        for (size_t i = 0; i < its->count; i++) {
            its->ended[i].has.is_internal |= its->takes_all;
            raise_object(thread, its->ended[i].key, its->ended[i].id, its->ended[i].has, NULL,
                         true);
        }
    } while (its->count == GPROF_COUNT(its->ended));
}

void gprof_cu_handles_of_context_end(gprof_thread *thread, uint64_t context)
{
    end_some(thread, &(sweep){.takes_kernels = true, .context = context});
}

void gprof_cu_handles_of_kernels_end(gprof_thread *thread)
{
    end_some(thread, &(sweep){.takes_kernels = true});
}

void gprof_cu_handles_forget(gprof_thread *thread)
{
    end_some(thread, &(sweep){.takes_all = true});
}
