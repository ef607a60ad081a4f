#include "sinks/live.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/worker.h"
#include "core/record/exit.h"
#include "core/record/recorder.h"
#include "reader/decoder/decoder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#define SINK_LIMIT 16

/* A block is in its sink's queue for all of its life, and is made and freed under the lock, so that
 * a forked child's leak checker finds it there. */
typedef struct queued_block {
    struct queued_block *prev;
    struct queued_block *next;
    gprof_block_type type;
    bool flushes;
    size_t size;
    uint8_t bytes[];
} queued_block;

typedef enum slot_state {
    SLOT_FREE,
    SLOT_ADDING,
    SLOT_LIVE,
    SLOT_LEAVING, /* somebody is removing it */
    SLOT_LEFT     /* nobody waits for it: once it has closed, whoever comes next frees the slot */
} slot_state;

/* Slots are never freed, so a stuck sink's thread can be left behind with its own. */
typedef struct slot {
    gprof_output queue_output;
    gprof_sink_parts parts;
    gprof_worker worker;
    gprof_decoder *decoder;
    uint64_t id;
    slot_state state;
    queued_block *queue;
    size_t queued_bytes;
    _Atomic uint64_t blocks_queued;
    _Atomic uint64_t blocks_done;
    _Atomic uint64_t calls;
    _Atomic uint32_t progress;
    _Atomic bool closing;
    _Atomic bool closed;
    _Atomic bool silenced;        /* its owner has stopped waiting, so its functions may be gone */
    _Atomic gprof_status verdict; /* the last answer of the host's `check` */
} slot;

static slot slots[SINK_LIMIT];
static uint64_t last_id;
static _Atomic size_t queue_limit;

void gprof_sinks_set_queue_limit(size_t bytes)
{
    queue_limit = bytes;
}

static bool enqueue(gprof_output *output, gprof_block_type type, const void *bytes, size_t size)
{
    slot *sink = (slot *)output;
    const uint64_t flags =
        type == GPROF_BLOCK_ROUND ? ((const gprof_round_block *)bytes)->flags : 0;
    /* Rounds have room of their own, since they say what was lost. */
    const size_t room = queue_limit + (type == GPROF_BLOCK_PAGES ? 0 : GPROF_MIB);

    gprof_lock(GPROF_LOCK_SINKS);
    const bool fits = sink->queued_bytes < room || (flags & GPROF_ROUND_LAST);
    queued_block *block = fits ? malloc(sizeof *block + size) : NULL;
    if (block) {
        *block = (queued_block){.type = type, .flushes = flags & GPROF_ROUND_FLUSH, .size = size};
        memcpy(block->bytes, bytes, size);
        DL_APPEND(sink->queue, block);
        sink->queued_bytes += sizeof *block + size;
        sink->blocks_queued++;
    }
    gprof_unlock(GPROF_LOCK_SINKS);

    if (block && type == GPROF_BLOCK_ROUND) {
        gprof_worker_wake(&sink->worker);
    }
    return block != NULL;
}

/* Frees `done`, the queue's first block, unless it is NULL. Returns the next to deliver. */
static queued_block *next_block(slot *sink, queued_block *done)
{
    gprof_lock(GPROF_LOCK_SINKS);
    if (done) {
        DL_DELETE(sink->queue, done);
        free(done);
    }
    queued_block *first = sink->queue;
    if (first) {
        sink->queued_bytes -= sizeof *first + first->size;
    }
    gprof_unlock(GPROF_LOCK_SINKS);
    return first;
}

static bool wants_more(const slot *sink)
{
    return !sink->silenced && sink->verdict == GPROF_OK;
}

static void ask_verdict(slot *sink)
{
    const gprof_sink *to = &sink->parts.sink;
    if (!to->check || sink->silenced) {
        return;
    }
    sink->verdict = to->check(to->user);
    if (sink->verdict < GPROF_OK) {
        gprof_log(GPROF_LOG_ERROR, "sink %" PRIu64 " has failed, and gets no more records",
                  sink->id);
    }
}

static void deliver(slot *sink, const queued_block *block)
{
    const gprof_sink *to = &sink->parts.sink;
    gprof_assert_unlocked();
    if (block->type == GPROF_BLOCK_START) {
        gprof_decoder_free(sink->decoder);
        sink->decoder = gprof_decoder_new(true);
        if (!sink->decoder) {
            gprof_log(GPROF_LOG_ERROR, "a sink gets no records: there is no memory to decode them");
        }
    }
    if (!sink->decoder) {
        return;
    }
    gprof_decoder_feed(sink->decoder, block->type, block->bytes, block->size);
    const gprof_record *const *records = NULL;
    for (size_t count; wants_more(sink) && (count = gprof_decoder_next(sink->decoder, &records));) {
        to->write(records, count, to->user);
        sink->calls++;
        ask_verdict(sink);
    }
    if (block->flushes && to->flush && wants_more(sink)) {
        to->flush(to->user);
        ask_verdict(sink);
    }
}

static uint64_t run_sink(void *context)
{
    slot *sink = context;
    const bool closing = sink->closing;
    for (queued_block *block = NULL; (block = next_block(sink, block));) {
        if (wants_more(sink)) {
            deliver(sink, block);
        }
        sink->blocks_done++;
        gprof_signal(&sink->progress);
    }
    if (closing && !sink->closed) {
        gprof_decoder_free(sink->decoder);
        sink->decoder = NULL;
        if (sink->parts.sink.close && !sink->silenced) {
            sink->parts.sink.close(sink->parts.sink.user);
        }
        sink->closed = true;
        gprof_signal(&sink->progress);
    }
    return GPROF_NEVER;
}

static bool is_inside_sink(void)
{
    for (size_t i = 0; i < SINK_LIMIT; i++) {
        if (gprof_worker_is_self(&slots[i].worker)) {
            return true;
        }
    }
    return false;
}

/* Waits until the sink has closed or is done with so many blocks, for as long as it moves. */
static gprof_status await_sink(slot *sink, uint64_t blocks, uint64_t patience_ns)
{
    for (;;) {
        const uint32_t progress = sink->progress;
        const uint64_t calls = sink->calls;
        if (sink->closed || sink->blocks_done >= blocks) {
            return GPROF_OK;
        }
        const uint64_t deadline = gprof_deadline(patience_ns);
        if (!gprof_await(&sink->progress, progress, deadline) && sink->progress == progress &&
            sink->calls == calls) {
            return gprof_fail(GPROF_ERROR_TIMEOUT, "a sink has not returned for %" PRIu64 " s",
                              patience_ns / GPROF_SECOND);
        }
    }
}

static void set_state(slot *sink, slot_state state)
{
    gprof_lock(GPROF_LOCK_SINKS);
    sink->state = state;
    gprof_unlock(GPROF_LOCK_SINKS);
}

/* Moves the first slot in state `from`, with that id unless it is 0, to state `to`. */
static slot *claim(slot_state from, uint64_t id, slot_state to)
{
    slot *found = NULL;
    gprof_lock(GPROF_LOCK_SINKS);
    for (slot *sink = slots; !found && sink < slots + SINK_LIMIT; sink++) {
        if (sink->state == from && (id == 0 || sink->id == id) &&
            (from != SLOT_LEFT || sink->closed)) {
            sink->state = to;
            found = sink;
        }
    }
    if (found && to == SLOT_ADDING) {
        found->id = ++last_id;
    }
    gprof_unlock(GPROF_LOCK_SINKS);
    return found;
}

static void free_slot(slot *sink)
{
    gprof_worker_stop(&sink->worker, GPROF_NEVER);
    if (sink->parts.release) {
        sink->parts.release(sink->parts.sink.user);
    }
    set_state(sink, SLOT_FREE);
}

static gprof_status check_sink(const slot *sink)
{
    if (sink->verdict < GPROF_OK) {
        return gprof_fail(sink->verdict, "sink %" PRIu64 " has failed", sink->id);
    }
    return sink->parts.check ? sink->parts.check(sink->parts.sink.user) : GPROF_OK;
}

static void free_left_slots(void)
{
    for (slot *sink; (sink = claim(SLOT_LEFT, 0, SLOT_LEAVING));) {
        free_slot(sink);
    }
}

static gprof_output *output_of(slot *sink)
{
    return sink->parts.output ? sink->parts.output : &sink->queue_output;
}

gprof_status gprof_sinks_add_parts(const gprof_sink_parts *parts, uint64_t *id)
{
    free_left_slots();
    slot *sink = claim(SLOT_FREE, 0, SLOT_ADDING);
    if (!sink) {
        return gprof_fail(GPROF_ERROR_LIMIT, "there can be at most %d sinks", SINK_LIMIT);
    }
    sink->queue_output = (gprof_output){.write = enqueue};
    sink->parts = *parts;
    sink->closing = false;
    sink->closed = false;
    sink->silenced = false;
    sink->verdict = GPROF_OK;
    sink->worker.name = "gprof-sink";
    sink->worker.run = run_sink;
    sink->worker.context = sink;

    const gprof_status status =
        parts->output || gprof_worker_start(&sink->worker)
            ? gprof_recorder_add(output_of(sink))
            : gprof_fail(GPROF_ERROR_LIMIT, "there is no thread for the sink");
    if (status != GPROF_OK) {
        sink->silenced = true;
        sink->closing = true;
        gprof_worker_stop(&sink->worker, GPROF_NEVER);
        run_sink(sink);
        set_state(sink, SLOT_FREE);
        return status;
    }
    if (id) {
        *id = sink->id;
    }
    set_state(sink, SLOT_LIVE);
    return GPROF_OK;
}

gprof_status gprof_sinks_add(const gprof_sink *sink, uint64_t *id)
{
    gprof_sink_parts parts = {0};
    const gprof_status status =
        gprof_copy_sized(&parts.sink, sizeof parts.sink, sink, "gprof_sink");
    if (status == GPROF_OK && !parts.sink.write) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "the sink has no write function");
    }
    return status == GPROF_OK ? gprof_sinks_add_parts(&parts, id) : status;
}

static gprof_status remove_sink(slot *sink, uint64_t patience_ns)
{
    const uint64_t deadline = gprof_deadline(patience_ns);
    gprof_status status = gprof_recorder_remove(output_of(sink), deadline);
    if (status != GPROF_OK) {
        sink->silenced = true; /* the drain still holds it, so the slot stays taken */
        return status;
    }
    sink->closing = true;
    if (sink->parts.output) {
        run_sink(sink);
    }
    gprof_worker_wake(&sink->worker);
    if (is_inside_sink()) {
        set_state(sink, SLOT_LEFT);
        return GPROF_OK;
    }
    status = await_sink(sink, UINT64_MAX, patience_ns);
    if (status == GPROF_OK) {
        status = check_sink(sink);
        free_slot(sink);
    } else {
        sink->silenced = true;
        set_state(sink, SLOT_LEFT);
    }
    return status;
}

gprof_status gprof_remove_sink(uint64_t id)
{
    GPROF_KEEP_ERRNO;
    slot *sink = id != 0 ? claim(SLOT_LIVE, id, SLOT_LEAVING) : NULL;
    if (!sink) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "there is no sink %" PRIu64, id);
    }
    return remove_sink(sink, gprof_callback_patience_ns());
}

void gprof_sinks_path(uint64_t id, char path[PATH_MAX])
{
    path[0] = '\0';
    gprof_lock(GPROF_LOCK_SINKS);
    for (const slot *sink = slots; sink < slots + SINK_LIMIT; sink++) {
        if (sink->state == SLOT_LIVE && sink->id == id && sink->parts.path) {
            gprof_text_copy(path, PATH_MAX, sink->parts.path);
        }
    }
    gprof_unlock(GPROF_LOCK_SINKS);
}

gprof_status gprof_sinks_remove_all(uint64_t patience_ns)
{
    gprof_status result = GPROF_OK;
    for (slot *sink; (sink = claim(SLOT_LIVE, 0, SLOT_LEAVING));) {
        const gprof_status status = remove_sink(sink, patience_ns);
        result = status != GPROF_OK ? status : result;
    }
    /* One that removed itself may still be closing. */
    for (slot *sink = slots; sink < slots + SINK_LIMIT && !is_inside_sink(); sink++) {
        if (sink->closing && !sink->silenced) {
            await_sink(sink, UINT64_MAX, patience_ns);
        }
    }
    free_left_slots();
    return result;
}

void gprof_sinks_remove_callbacks(uint64_t patience_ns)
{
    for (size_t i = 0; i < SINK_LIMIT; i++) {
        gprof_lock(GPROF_LOCK_SINKS);
        const uint64_t id =
            slots[i].state == SLOT_LIVE && !slots[i].parts.abandon ? slots[i].id : 0;
        gprof_unlock(GPROF_LOCK_SINKS);
        slot *sink = id != 0 ? claim(SLOT_LIVE, id, SLOT_LEAVING) : NULL;
        if (sink) {
            remove_sink(sink, patience_ns);
        }
    }
}

gprof_status gprof_sinks_flush(uint64_t patience_ns)
{
    gprof_status result = GPROF_OK;
    for (slot *sink = slots; sink < slots + SINK_LIMIT && !is_inside_sink(); sink++) {
        if (!sink->silenced && await_sink(sink, sink->blocks_queued, patience_ns) != GPROF_OK) {
            result = GPROF_ERROR_TIMEOUT;
        }
    }
    gprof_lock(GPROF_LOCK_SINKS);
    for (const slot *sink = slots; result == GPROF_OK && sink < slots + SINK_LIMIT; sink++) {
        result = sink->state == SLOT_LIVE ? check_sink(sink) : GPROF_OK;
    }
    gprof_unlock(GPROF_LOCK_SINKS);
    return result;
}

void gprof_sinks_forked(void)
{
    for (slot *sink = slots; sink < slots + SINK_LIMIT; sink++) {
        if (sink->state == SLOT_LIVE && sink->parts.abandon) {
            sink->parts.abandon(sink->parts.sink.user);
        }
        gprof_leave_inherited(sink->queue);
        if (sink->state == SLOT_LIVE) {
            gprof_leave_inherited(sink->decoder);
            gprof_leave_inherited(sink->queue_output.cursors);
            gprof_leave_inherited(sink->parts.sink.user);
        }
        *sink = (slot){0};
    }
}
