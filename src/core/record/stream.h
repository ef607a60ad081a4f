/* A thread's ring: the chain of pages that it alone writes records into. This is the hot path. */
#ifndef GPROF_CORE_RECORD_STREAM_H
#define GPROF_CORE_RECORD_STREAM_H

#include "core/base/compare.h"
#include "core/base/text.h"
#include "core/record/pages.h"
#include "core/record/wire.h"

typedef struct gprof_stream {
    gprof_page_hold hold;
    gprof_page *page;
    gprof_call_runs *call_runs; /* the page's */
    gprof_call_run *call_run;   /* the last of those */

    /* The gprof_epoch in which a range on this page may begin briefly, or 0. */
    uint64_t brief_epoch;

    uint32_t may_not_wait; /* non-zero inside a driver's callback: a full ring then drops at once */
    uint32_t tid;
    uint32_t id;         /* unique in the recording; 0 until its first record there */
    uint32_t page_count; /* taken in this recording */
    uint32_t generation; /* of the recording that `page` belongs to */
    bool in_signal;
    char name[16]; /* the thread's, which each page repeats */
    uint64_t repeats;
    gprof_delta_base base;
} gprof_stream;

/* The slow path: makes room for a record with so much data, or counts it as lost. */
bool gprof_stream_make_room(gprof_stream *stream, uint32_t kind, size_t data_size);

/* As gprof_stream_has_room(), for a caller that has read the cursor already. */
GPROF_INLINE bool gprof_stream_has_room_at(gprof_stream *stream, const uint8_t *cursor,
                                           size_t data_size)
{
    GPROF_STORE(stream->hold.writing, (uintptr_t)cursor);
    return gprof_exceeds(&stream->hold.limit, (uintptr_t)cursor + data_size);
}

/* After this has said yes, the page stays the thread's until it has committed one record. */
GPROF_INLINE bool gprof_stream_has_room(gprof_stream *stream, size_t data_size)
{
    return gprof_stream_has_room_at(stream, stream->hold.cursor, data_size);
}

/* Takes the bytes up to `end` as whole records. Once this returns, they survive a kill. */
GPROF_INLINE void gprof_stream_commit(gprof_stream *stream, uint8_t *end)
{
    atomic_store_explicit(&stream->page->end, (uint32_t)(uintptr_t)end, memory_order_release);
    __atomic_store_n(&stream->hold.cursor, end, __ATOMIC_RELEASE);
}

/* Before a call is written at the cursor: makes it part of a run, which this returns. */
GPROF_INLINE gprof_call_run *gprof_stream_join_calls(gprof_stream *stream, const uint8_t *cursor,
                                                     uint64_t ticks)
{
    gprof_call_run *run = stream->call_run;
    const uint32_t here = (uint32_t)(uintptr_t)cursor;
    if (GPROF_UNLIKELY(GPROF_LOAD(run->end) != here)) {
        if (GPROF_UNLIKELY(GPROF_LOAD(run->end) - GPROF_LOAD(run->begin) >= GPROF_CALL_RUN_MIN)) {
            stream->call_run = ++run;
            GPROF_STORE(run->end, here);
            GPROF_STORE(run->begin, here);
            stream->call_runs->closed++;
        }
        atomic_store_explicit(&run->begin, here, memory_order_release);
    }
    run->ticks = ticks;
    return run;
}

GPROF_INLINE void gprof_stream_commit_call(gprof_stream *stream, gprof_call_run *run, uint8_t *end)
{
    atomic_store_explicit(&run->end, (uint32_t)(uintptr_t)end, memory_order_release);
    gprof_stream_commit(stream, end);
}

/* Writes a record that there is room for. */
GPROF_INLINE void gprof_stream_put(gprof_stream *stream, uint32_t kind, uint64_t ticks,
                                   const uint64_t *words, unsigned count, const void *data,
                                   size_t data_size)
{
    uint8_t *at = gprof_wire_encode(stream->hold.cursor, &stream->base, kind, ticks, words, count,
                                    data_size != 0);
    if (data_size != 0) {
        at = gprof_put_varint(at, data_size);
        memcpy(at, data, data_size);
        at += data_size;
    }
    if (kind < GPROF_KIND_FIRST_CALL) {
        gprof_stream_commit(stream, at);
    } else {
        gprof_stream_commit_call(stream,
                                 gprof_stream_join_calls(stream, stream->hold.cursor, ticks), at);
    }
}

/* False if the record was dropped. `data_size` is at most GPROF_WIRE_DATA_MAX. Keeps errno. */
GPROF_INLINE bool gprof_stream_write(gprof_stream *stream, uint32_t kind, uint64_t ticks,
                                     const uint64_t *words, unsigned count, const void *data,
                                     size_t data_size)
{
    if (GPROF_UNLIKELY(!gprof_stream_has_room(stream, data_size)) &&
        !gprof_stream_make_room(stream, kind, data_size)) {
        return false;
    }
    gprof_stream_put(stream, kind, ticks, words, count, data, data_size);
    return true;
}

/* GPROF_WRITE(thread, retire, gprof_ticks(), .queue = id, .sequence = n) */
#define GPROF_WRITE(thread, kind, ticks, ...) \
    GPROF_WRITE_DATA(thread, kind, ticks, NULL, 0, __VA_ARGS__)

#define GPROF_WRITE_DATA(thread, kind, ticks, data, data_size, ...)               \
    gprof_stream_write(&(thread)->stream, gprof_kind_##kind, ticks,               \
                       (const uint64_t *)&(const gprof_wire_##kind){__VA_ARGS__}, \
                       sizeof(gprof_wire_##kind) / sizeof(uint64_t), data, data_size)

/* Counts one more of the call just written, which has the POLLS trait, without a new record. The
 * count lies in the page's header, where a flush and the reader after a kill both find it.
 * `written` is the stream's position after that call. False if another record has come since: the
 * caller then writes the call in full. */
bool gprof_stream_repeat(gprof_stream *stream, uint64_t written, uint64_t end_ticks);
uint64_t gprof_stream_position(const gprof_stream *stream);

/* Ends the stream as its thread ends, and hands its page to the drain thread. */
void gprof_stream_end(gprof_stream *stream);

#endif
