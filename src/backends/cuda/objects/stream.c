#include "backends/cuda/objects/stream.h"

#include "core/base/handle_map.h"

#include <stdlib.h>

/* How many streams are kept that the host has destroyed, or may have. */
#define KEPT_LIMIT 1024

/* The claim's holder is inside a query, which never waits for the device. */
#define PROBE_PATIENCE_NS GPROF_SECOND

static gprof_handle_map streams;
static _Atomic uint64_t epoch;
static _Atomic uint32_t captures;
static gprof_claim probe_claim;

bool gprof_cu_is_capturing(gprof_cu_handle handle)
{
    int status = 0;
    if (GPROF_LIKELY(GPROF_CU(cuStreamIsCapturing, handle, &status) != 0 || status == 0)) {
        return false;
    }
    /* If none is counted, this capture began before CUPTI was ours. */
    atomic_compare_exchange_strong(&captures, &(uint32_t){0}, 1);
    return true;
}

static bool is_default(gprof_cu_handle handle)
{
    return handle == GPROF_CU_LEGACY_STREAM || handle == GPROF_CU_THREAD_STREAM;
}

/* A stream's id, unlike its handle, is never used again. 0 if there is no such stream. */
static uint64_t key_of(gprof_cu_handle context, gprof_cu_handle handle)
{
    unsigned long long id = 0;
    if (GPROF_UNLIKELY(GPROF_CU(cuStreamGetId, handle, &id) != 0)) {
        return 0;
    }
    return (id + 1) ^ (is_default(handle) ? (uint64_t)(uintptr_t)context << 16 : 0);
}

static void raise_object(gprof_thread *thread, const gprof_cu_stream *stream, bool destroyed)
{
    const gprof_entry name = stream->owner ? GPROF_LITERAL_ENTRY("thread's default stream")
                                           : GPROF_LITERAL_ENTRY("default stream");
    gprof_raise_object(thread, &(gprof_object_event){.id = stream->queue->id,
                                                     .handle = (uintptr_t)stream->handle,
                                                     .parent = stream->context->id,
                                                     .backend = gprof_cu_backend(),
                                                     .type = GPROF_LITERAL_ENTRY("queue"),
                                                     .name = is_default(stream->handle) ? name : 0,
                                                     .device = stream->context->device,
                                                     .destroyed = destroyed,
                                                     .is_internal = is_default(stream->handle)});
}

/* Under the lock. */
static gprof_cu_stream *open_stream(gprof_cu_context *context, gprof_cu_handle handle, uint64_t key)
{
    gprof_cu_stream *stream = malloc(sizeof *stream);
    if (!stream) {
        return NULL;
    }
    *stream = (gprof_cu_stream){
        .context = context,
        .handle = handle,
        .key = key,
        .owner = handle == GPROF_CU_THREAD_STREAM ? gprof_thread_pointer() : 0,
        .has_own_pin = true,
    };
    gprof_queue *queue = gprof_queue_open(&(gprof_queue_info){.id = gprof_new_object_id(),
                                                              .device = context->device,
                                                              .services = &gprof_cu_services,
                                                              .native = stream,
                                                              .destroy = free});
    if (!queue) {
        free(stream);
        return NULL;
    }
    stream->queue = queue;
    stream->is_gone = !gprof_handle_map_put(&streams, key, stream, 0, NULL);
    return stream->is_gone ? NULL : stream;
}

static GPROF_COLD gprof_cu_stream *describe(gprof_thread *thread, gprof_cu_handle current,
                                            gprof_cu_handle handle, uint64_t key)
{
    gprof_cu_handle own = NULL;
    gprof_cu_context *context =
        gprof_cu_context_of(thread, GPROF_CU(cuStreamGetCtx, handle, &own) == 0 ? own : current);
    if (!context) {
        return NULL;
    }
    gprof_lock(gprof_cu_lock);
    gprof_cu_stream *stream = gprof_handle_map_find(&streams, key);
    const bool is_new = !stream;
    stream = is_new ? open_stream(context, handle, key) : stream;
    gprof_unlock(gprof_cu_lock);
    if (stream) {
        stream->epoch = epoch;
        gprof_raise_device(thread, context->device);
    }
    if (stream && is_new) {
        raise_object(thread, stream, false);
    }
    return stream;
}

gprof_cu_stream *gprof_cu_stream_of(gprof_thread *thread, gprof_cu_handle context,
                                    gprof_cu_handle handle)
{
    const uint64_t key = key_of(context, handle);
    gprof_cu_stream *stream = gprof_handle_map_find(&streams, key);
    if (GPROF_LIKELY(stream && GPROF_LOAD(stream->epoch) == GPROF_LOAD(epoch))) {
        return stream;
    }
    return key != 0 ? describe(thread, context, handle, key) : NULL;
}

gprof_cu_stream *gprof_cu_stream_find(gprof_cu_handle context, gprof_cu_handle handle)
{
    return gprof_cu_is_capturing(handle) ? NULL
                                         : gprof_handle_map_find(&streams, key_of(context, handle));
}

static void let_probe_pass(void)
{
    if (gprof_claim_take(&probe_claim, PROBE_PATIENCE_NS)) {
        gprof_claim_give_back(&probe_claim);
    }
}

static void close_stream(gprof_cu_stream *stream)
{
    if (!atomic_exchange(&stream->is_gone, true)) {
        gprof_handle_map_remove(&streams, stream->key);
    }
    if (atomic_exchange(&stream->has_own_pin, false)) {
        gprof_queue_unpin(stream->queue);
    }
}

void gprof_cu_stream_ends(gprof_thread *thread, gprof_cu_stream *stream)
{
    gprof_queue *queue = stream->queue;
    gprof_queue_pin(queue);
    if (!atomic_exchange(&stream->is_gone, true)) {
        gprof_handle_map_remove(&streams, stream->key);
        let_probe_pass();
        raise_object(thread, stream, true);
    }
    if (gprof_queue_is_idle(queue) || stream->context->id == 0) {
        close_stream(stream);
    }
    gprof_queue_unpin(queue);
}

void gprof_cu_thread_streams_end(void)
{
    GPROF_CU_EACH_STREAM (queue) {
        gprof_cu_stream *stream = queue->native;
        if (stream->owner == gprof_thread_pointer()) {
            gprof_cu_stream_ends(NULL, stream);
        }
    }
}

void gprof_cu_capture_begins(void)
{
    captures++;
    let_probe_pass();
}

void gprof_cu_capture_ends(void)
{
    uint32_t count = captures;
    while (count != 0 && !atomic_compare_exchange_weak(&captures, &count, count - 1)) {
    }
}

bool gprof_cu_any_capture(void)
{
    return captures != 0;
}

/* Returns the number up to which the stream has been seen to end, or 0. */
static uint64_t ask(gprof_cu_stream *stream, uint64_t settled, bool may_mark)
{
    const int status = GPROF_CU(cuStreamQuery, stream->handle);
    uint64_t ended = status == 0 ? settled : 0;
    if (status != 0 && status != GPROF_CU_NOT_READY) {
        stream->context->probe_error = status;
        return 0;
    }
    if (stream->marker && GPROF_CU(cuEventQuery, stream->marker) == 0) {
        ended = GPROF_MAX(ended, stream->marked);
        GPROF_CU(cuEventDestroy_v2, stream->marker);
        stream->marker = NULL;
    }
    if (may_mark && ended < settled && !stream->marker &&
        GPROF_CU(cuEventCreate, &stream->marker, GPROF_CU_EVENT_UNTIMED) == 0) {
        stream->marked = GPROF_CU(cuEventRecord, stream->marker, stream->handle) == 0 ? settled : 0;
    }
    return ended;
}

/* The relaxed mode keeps the questions from spoiling a capture that gprof knows nothing of. */
static uint64_t ask_in_context(gprof_cu_stream *stream, uint64_t settled, bool may_mark)
{
    if (GPROF_CU(cuCtxPushCurrent_v2, stream->context->handle) != 0) {
        return 0;
    }
    int mode = GPROF_CU_CAPTURE_RELAXED;
    int status = 0;
    GPROF_CU(cuThreadExchangeStreamCaptureMode, &mode);
    const int refusal = GPROF_CU(cuStreamIsCapturing, stream->handle, &status);
    const uint64_t ended = refusal == 0 && status == 0 ? ask(stream, settled, may_mark) : 0;
    if (refusal != 0) {
        stream->context->probe_error = refusal;
    }
    GPROF_CU(cuThreadExchangeStreamCaptureMode, &mode);
    GPROF_CU(cuCtxPopCurrent_v2, &(gprof_cu_handle){NULL});
    return ended;
}

static bool can_ask(const gprof_cu_stream *stream)
{
    return !stream->is_gone && stream->epoch == epoch && !stream->context->has_faulted &&
           (stream->owner == 0 || stream->owner == gprof_thread_pointer());
}

void gprof_cu_stream_probe(gprof_thread *thread, gprof_cu_stream *stream, bool may_mark)
{
    gprof_queue *queue = stream->queue;
    const uint64_t settled = gprof_queue_settled(queue);
    if (settled <= queue->retired || !gprof_claim_take(&probe_claim, PROBE_PATIENCE_NS)) {
        return;
    }
    thread->in_hook++;
    const uint64_t ended =
        captures == 0 && can_ask(stream) ? ask_in_context(stream, settled, may_mark) : 0;
    thread->in_hook--;
    gprof_claim_give_back(&probe_claim);
    gprof_queue_retire(thread, queue, ended);
}

void gprof_cu_streams_probe(gprof_thread *thread)
{
    unsigned gone = 0;
    GPROF_CU_EACH_STREAM (queue) {
        gprof_cu_stream *stream = queue->native;
        gprof_cu_stream_probe(thread, stream, false);
        if (stream->is_gone && (gprof_queue_is_idle(queue) || ++gone > KEPT_LIMIT)) {
            close_stream(stream);
        }
    }
}

bool gprof_cu_streams_are_done(void)
{
    bool are_done = true;
    GPROF_CU_EACH_STREAM (queue) {
        const gprof_cu_stream *stream = queue->native;
        are_done &=
            gprof_queue_is_idle(queue) || stream->context->has_faulted || stream->epoch != epoch;
    }
    return are_done;
}

void gprof_cu_streams_doubt(bool may_close)
{
    epoch++;
    let_probe_pass();
    captures = 0;
    gprof_cu_contexts_doubt();
    unsigned kept = 0;
    GPROF_CU_EACH_STREAM (queue) {
        gprof_cu_stream *stream = queue->native;
        if (may_close && (stream->is_gone || !gprof_queue_is_idle(queue) || ++kept > KEPT_LIMIT)) {
            close_stream(stream);
        }
    }
}
