/* Merges the threads' wire records by time, and hands each to its handler. That order keeps cause
 * before effect across threads: an allocation before its free, a launch before its end. */
#include "core/record/wire_read.h"
#include "reader/decoder/state.h"

/* How far ahead what other threads have unpacked is fetched into this core's cache. */
#define FETCHED_BYTES 1024

/* The records and their numbers were written on another core, and lie in the order of their use. */
GPROF_INLINE const gprof_wire_record *next_unpacked(gprof_producer *source)
{
    const gprof_wire_record *record = source->unpacked++;
    __builtin_prefetch((const char *)record + FETCHED_BYTES);
    __builtin_prefetch((const char *)record->words + FETCHED_BYTES);
    __builtin_prefetch((const char *)record->words + FETCHED_BYTES + 64);
    return record;
}

/* As gprof_producer_advance(), and quicker in the midst of a piece. The source must have a record
 * in `next`. */
GPROF_INLINE bool advance_again(gprof_decoder *decoder, gprof_producer *source)
{
    if (GPROF_LIKELY(source->at < source->plain_end)) {
        source->at = gprof_wire_read(source->at, source->plain_end, &source->base, &source->next);
        if (GPROF_LIKELY(source->at)) {
            return true;
        }
        source->at = source->plain_end;
        gprof_decoder_note_damage(decoder);
    }
    if (source->unpacked != source->unpacked_end) {
        source->next = *next_unpacked(source);
        return true;
    }
    return gprof_producer_advance(decoder, source);
}

void gprof_producers_enter(gprof_producers *producers, gprof_producer *source)
{
    size_t at = producers->heap_count++;
    for (; at > 0 && producers->heap[(at - 1) / 2]->next.ticks > source->next.ticks;
         at = (at - 1) / 2) {
        producers->heap[at] = producers->heap[(at - 1) / 2];
    }
    producers->heap[at] = source;
    source->in_heap = true;
}

static void heap_sink_top(gprof_producers *producers)
{
    gprof_producer **heap = producers->heap;
    gprof_producer *source = heap[0];
    size_t at = 0;
    for (size_t child = 1; child < producers->heap_count; child = 2 * at + 1) {
        if (child + 1 < producers->heap_count &&
            heap[child + 1]->next.ticks < heap[child]->next.ticks) {
            child++;
        }
        if (heap[child]->next.ticks >= source->next.ticks) {
            break;
        }
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = source;
}

GPROF_INLINE void dispatch(gprof_decoder *decoder, gprof_producer *source, uint32_t kind,
                           const gprof_wire_record *record)
{
    if (GPROF_LIKELY(kind != gprof_kind_thread)) {
        decoder->now_ns = gprof_timebase_ns(&decoder->timebase, record->ticks);
    }
    switch (kind) {
#define DECODE_CASE(name, role, ...)                                                            \
    case gprof_kind_##name:                                                                     \
        gprof_decode_##name(decoder, source, (const gprof_wire_##name *)record->words, record); \
        break;
        GPROF_WIRE_KINDS(DECODE_CASE)
    default:
        /* An unknown kind below the calls' kinds comes from a later version, and is skipped. */
        if (kind >= GPROF_KIND_FIRST_CALL) {
            gprof_decode_call(decoder, source, record);
        }
    }
    source->last_ns = GPROF_MAX(source->last_ns, decoder->now_ns);
}

GPROF_INLINE void decode_record(gprof_decoder *decoder, gprof_producer *source,
                                const gprof_wire_record *record)
{
    const uint32_t kind = record->kind;
    if (GPROF_UNLIKELY(record->ticks < decoder->ignore_before_ticks) && kind != gprof_kind_thread) {
        return;
    }
    if (GPROF_UNLIKELY(source->poll) && kind != gprof_kind_repeat && kind != gprof_kind_thread) {
        gprof_poll_end(decoder, source);
    }
    dispatch(decoder, source, kind, record);
}

void gprof_decode_record(gprof_decoder *decoder, gprof_producer *source,
                         const gprof_wire_record *record)
{
    decode_record(decoder, source, record);
}

/* Emits what is ready. False if the batch is full. */
GPROF_INLINE bool make_way(gprof_decoder *decoder)
{
    while (decoder->batch.count < GPROF_BATCH_RECORDS) {
        if (!gprof_decoder_emit_ready(decoder)) {
            return true;
        }
    }
    return false;
}

typedef enum progress {
    GOES_ON,
    HAS_NEXT, /* the source's `next` must wait */
    NEEDS_NEXT
} progress;

GPROF_INLINE progress decode_next_as(gprof_decoder *decoder, gprof_producer *source, uint32_t kind,
                                     uint64_t until)
{
    const uint8_t *at = gprof_wire_read_as(kind, source->at, source->at + 1, source->plain_end,
                                           &source->base, &source->next);
    if (GPROF_UNLIKELY(!at)) {
        return NEEDS_NEXT; /* which meets the damage again */
    }
    source->at = at;
    if (GPROF_UNLIKELY(source->next.ticks > until) || !make_way(decoder)) {
        return HAS_NEXT;
    }
    dispatch(decoder, source, kind, &source->next);
    return GOES_ON;
}

/* Does the loop of decode_turn() for unpacked records, which it need not copy, up to one that is
 * about the thread itself or may be a poll. */
static void decode_unpacked(gprof_decoder *decoder, gprof_producer *source, uint64_t until)
{
    while (source->unpacked != source->unpacked_end) {
        const uint32_t kind = source->unpacked->kind;
        if (kind <= gprof_kind_thread_end || kind >= GPROF_KIND_COUNT ||
            source->unpacked->ticks > until || !make_way(decoder)) {
            return;
        }
        dispatch(decoder, source, kind, next_unpacked(source));
    }
}

/* The same for the commonest kinds of packed ones, each with code of its own, from which the
 * compiler leaves out every test of the kind. */
GPROF_INLINE progress decode_common(gprof_decoder *decoder, gprof_producer *source, uint64_t until)
{
    progress state = source->poll || decoder->ignore_before_ticks != 0 ? NEEDS_NEXT : GOES_ON;
    if (state == GOES_ON && source->unpacked != source->unpacked_end) {
        decode_unpacked(decoder, source, until);
    }
    while (state == GOES_ON && source->at < source->plain_end) {
        switch (*source->at) {
#define COMMON(name)                                                       \
    case 2 * gprof_kind_##name + 1: /* as a varint */                      \
        state = decode_next_as(decoder, source, gprof_kind_##name, until); \
        break;
            COMMON(range_enter)
            COMMON(range_leave)
            COMMON(submit)
            COMMON(shape)
            COMMON(registers)
            COMMON(complete)
            COMMON(retire)
            COMMON(stall)
            COMMON(alloc)
            COMMON(free)
        default:
            return NEEDS_NEXT;
        }
    }
    return state == HAS_NEXT ? HAS_NEXT : NEEDS_NEXT;
}

/* Decodes the earliest source until another's turn comes, or the batch is full. */
static void decode_turn(gprof_decoder *decoder, gprof_producer *source)
{
    gprof_producers *producers = &decoder->producers;
    uint64_t until = decoder->cut_ticks;
    for (size_t child = 1; child < GPROF_MIN(producers->heap_count, 3); child++) {
        until = GPROF_MIN(until, producers->heap[child]->next.ticks);
    }
    do {
        const bool thread_ends = source->next.kind == gprof_kind_thread_end;
        decode_record(decoder, source, &source->next);
        if (!thread_ends && decode_common(decoder, source, until) == HAS_NEXT) {
            break;
        }
        if (GPROF_UNLIKELY(thread_ends || !advance_again(decoder, source))) {
            source->in_heap = false;
            producers->heap[0] = producers->heap[--producers->heap_count];
            if (thread_ends) {
                gprof_producer_drop(decoder, source);
            }
            break;
        }
    } while (source->next.ticks <= until && make_way(decoder));
    if (producers->heap_count > 1) {
        heap_sink_top(producers);
    }
}

bool gprof_producers_merge(gprof_decoder *decoder)
{
    const gprof_producers *producers = &decoder->producers;
    while (make_way(decoder)) {
        if (producers->heap_count == 0 || producers->heap[0]->next.ticks > decoder->cut_ticks) {
            return true;
        }
        decode_turn(decoder, producers->heap[0]);
    }
    return false;
}
