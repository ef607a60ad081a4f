#include "backends/cuda/objects/stream.h"

#include "core/base/handle_map.h"

#include <stdlib.h>

/* How many streams are kept that the host has destroyed, or may have. */
#define KEPT_LIMIT 1024

/* The claim's holder is inside a query, which never waits for the device. */
#define PROBE_PATIENCE_NS GPROF_SECOND

static gprof_handle_map streams;
static _Atomic uint64_t epoch;
static _Atomic bool is_blind; /* a stream may be destroyed without our hearing of it */
static _Atomic uint32_t captures;
static gprof_claim probe_claim;
_Atomic uint64_t gprof_cu_streams_version;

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

/* A stream is met at its first command, which may be long after it was made, as with those of a
 * pool. Only the call trace sees them made, so without it none is taken for a leak. */
static void raise_object(gprof_thread *thread, const gprof_cu_stream *stream, bool destroyed)
{
    const bool is_internal =
        is_default(stream->handle) || stream->epoch != epoch || !(gprof_needs() & GPROF_NEED_CALLS);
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
                                                     .is_internal = is_internal});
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
        .epoch = epoch,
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
    if (!stream) {
        return NULL;
    }
    const uint64_t now = epoch;
    const bool is_back = atomic_exchange(&stream->epoch, now) != now;
    gprof_raise_device(thread, context->device);
    if (is_new || is_back) {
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

static void forget(const gprof_cu_stream *stream)
{
    gprof_handle_map_remove(&streams, stream->key);
    gprof_cu_streams_version++;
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
        forget(stream);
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
        forget(stream);
        let_probe_pass();
        queue->is_released = true;
        raise_object(thread, stream, true);
    }
    if ((gprof_queue_is_idle(queue) && !stream->marker) || stream->context->id == 0) {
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
    gprof_cu_streams_version++;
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

typedef enum marking {
    NEVER,
    IF_UNMARKED,
    FOR_THE_LAST_TIME /* the stream is about to be destroyed */
} marking;

/* These return the number up to which the stream has been seen to end, or 0. */
static uint64_t ask_marker(gprof_cu_stream *stream)
{
    const int status = stream->marker ? GPROF_CU(cuEventQuery, stream->marker) : GPROF_CU_NOT_READY;
    if (status == GPROF_CU_NOT_READY) {
        return 0;
    }
    if (status != 0) {
        stream->context->probe_error = status;
    }
    GPROF_CU(cuEventDestroy_v2, atomic_exchange(&stream->marker, NULL));
    return status == 0 ? stream->marked : 0;
}

static uint64_t ask(gprof_cu_stream *stream, uint64_t settled, marking marks)
{
    const int status = GPROF_CU(cuStreamQuery, stream->handle);
    uint64_t ended = status == 0 ? settled : 0;
    if (status != 0 && status != GPROF_CU_NOT_READY) {
        stream->context->probe_error = status;
        return 0;
    }
    const uint64_t marked = ask_marker(stream);
    ended = GPROF_MAX(ended, marked);
    gprof_cu_handle marker = stream->marker;
    if (ended < settled && marks > (marker ? IF_UNMARKED : NEVER) &&
        (marker || GPROF_CU(cuEventCreate, &marker, GPROF_CU_EVENT_UNTIMED) == 0)) {
        stream->marked = GPROF_CU(cuEventRecord, marker, stream->handle) == 0 ? settled : 0;
        stream->marker = marker;
    }
    return ended;
}

/* The relaxed mode keeps the questions from spoiling a capture that gprof knows nothing of. */
static uint64_t ask_in_context(gprof_cu_stream *stream, uint64_t settled, marking marks)
{
    if (GPROF_CU(cuCtxPushCurrent_v2, stream->context->handle) != 0) {
        return 0;
    }
    int mode = GPROF_CU_CAPTURE_RELAXED;
    int status = 0;
    GPROF_CU(cuThreadExchangeStreamCaptureMode, &mode);
    const bool is_gone = stream->is_gone;
    const int refusal = is_gone ? 0 : GPROF_CU(cuStreamIsCapturing, stream->handle, &status);
    const uint64_t ended = is_gone                       ? ask_marker(stream)
                           : refusal == 0 && status == 0 ? ask(stream, settled, marks)
                                                         : 0;
    if (refusal != 0) {
        stream->context->probe_error = refusal;
    }
    GPROF_CU(cuThreadExchangeStreamCaptureMode, &mode);
    GPROF_CU(cuCtxPopCurrent_v2, &(gprof_cu_handle){NULL});
    return ended;
}

static bool has_last_marker(const gprof_cu_stream *stream)
{
    return stream->is_gone && stream->has_own_pin && stream->marker;
}

static bool can_ask(const gprof_cu_stream *stream)
{
    return !is_blind && (!stream->is_gone || has_last_marker(stream)) && stream->epoch == epoch &&
           !stream->context->has_faulted &&
           (stream->owner == 0 || stream->owner == gprof_thread_pointer());
}

static void probe(gprof_thread *thread, gprof_cu_stream *stream, marking marks)
{
    gprof_queue *queue = stream->queue;
    const uint64_t settled = gprof_queue_settled(queue);
    if ((settled <= queue->retired && !has_last_marker(stream)) ||
        !gprof_claim_take(&probe_claim, PROBE_PATIENCE_NS)) {
        return;
    }
    /* A stream that the host is destroying cannot join a capture meanwhile. */
    const bool may_ask = captures == 0 || marks == FOR_THE_LAST_TIME;
    /* Work whose end could not be seen must not be taken for a hang. */
    queue->is_released = stream->is_gone || !may_ask;
    thread->in_hook++;
    const uint64_t ended = may_ask && can_ask(stream) ? ask_in_context(stream, settled, marks) : 0;
    thread->in_hook--;
    gprof_claim_give_back(&probe_claim);
    gprof_queue_retire(thread, queue, ended);
}

void gprof_cu_stream_probe(gprof_thread *thread, gprof_cu_stream *stream, bool may_mark)
{
    probe(thread, stream, may_mark ? IF_UNMARKED : NEVER);
}

/* One that is in a capture cannot be asked for its id, and is found by its handle. */
void gprof_cu_stream_is_destroyed(gprof_thread *thread, gprof_cu_handle context,
                                  gprof_cu_handle handle)
{
    gprof_cu_stream *found = gprof_cu_stream_find(context, handle);
    if (found) {
        probe(thread, found, FOR_THE_LAST_TIME);
        gprof_cu_stream_ends(thread, found);
    } else if (gprof_cu_any_capture()) {
        GPROF_CU_EACH_STREAM (queue) {
            if (((gprof_cu_stream *)queue->native)->handle == handle) {
                gprof_cu_stream_ends(thread, queue->native);
            }
        }
    }
}

void gprof_cu_streams_probe(gprof_thread *thread)
{
    unsigned gone = 0;
    GPROF_CU_EACH_STREAM (queue) {
        gprof_cu_stream *stream = queue->native;
        gprof_cu_stream_probe(thread, stream, false);
        if (stream->is_gone &&
            ((gprof_queue_is_idle(queue) && !stream->marker) || ++gone > KEPT_LIMIT)) {
            close_stream(stream);
        }
    }
}

bool gprof_cu_streams_are_done(void)
{
    bool are_done = true;
    GPROF_CU_EACH_STREAM (queue) {
        const gprof_cu_stream *stream = queue->native;
        const bool is_awaited =
            stream->is_gone ? has_last_marker(stream) : !gprof_queue_is_idle(queue);
        are_done &= !is_awaited || stream->context->has_faulted || stream->epoch != epoch;
    }
    return are_done;
}

void gprof_cu_streams_leave_alone(void)
{
    is_blind = true;
    let_probe_pass();
}

void gprof_cu_streams_doubt(gprof_thread *thread, bool may_close)
{
    epoch++;
    is_blind = false;
    gprof_cu_streams_version++;
    let_probe_pass();
    captures = 0;
    gprof_cu_contexts_doubt();
    unsigned kept = 0;
    GPROF_CU_EACH_STREAM (queue) {
        gprof_cu_stream *stream = queue->native;
        if (thread && !stream->is_gone && stream->epoch + 1 == epoch) {
            raise_object(thread, stream, true);
        }
        /* A call that is still open may never be answered, and would hold up all after it. */
        if (queue->answered != queue->numbered && !atomic_exchange(&stream->is_gone, true)) {
            forget(stream);
            queue->is_released = true;
        }
        if (may_close && (stream->is_gone || !gprof_queue_is_idle(queue) || ++kept > KEPT_LIMIT)) {
            close_stream(stream);
        }
    }
}
