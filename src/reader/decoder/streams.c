/* Queues each thread's pieces of pages, and merges the threads' records by time. That order keeps
 * cause before effect across threads: an allocation before its free, a launch before its end. */
#include "core/record/wire_read.h"
#include "reader/decoder/state.h"

#include <stdlib.h>
#include <utlist.h>

/* Past this many threads, one that has nothing open is forgotten for each new one. */
#define SOURCE_LIMIT 4096

/* How many of the oldest threads are looked at for that. */
#define SOURCE_SEARCH 64

/* The unpackers get up to so many of a thread's pages, and more once half are done: waking them for
 * each would cost much of what they save. */
#define PAGES_AHEAD 16

/* How far ahead what they have unpacked is fetched into this core's cache. */
#define FETCHED_BYTES 1024

typedef struct gprof_piece {
    struct gprof_piece *prev;
    struct gprof_piece *next;
    gprof_chunk chunk;
    bool begun;
    bool after_gap;
    bool repeats_given;
    gprof_unpacking *unpacking; /* or NULL */
    uint8_t bytes[];
} gprof_piece;

typedef struct gprof_page_mark {
    uint64_t serial;
    uint64_t repeats;
    uint32_t end;
    bool finished;
} gprof_page_mark;

static void drop_piece(gprof_decoder *decoder, gprof_producer *source)
{
    gprof_piece *piece = source->pieces;
    decoder->producers.buffered_bytes -= sizeof *piece + piece->chunk.size;
    if (piece->unpacking) {
        gprof_unpackers_release(decoder->producers.unpackers, piece->unpacking);
        source->offered--;
    }
    DL_DELETE(source->pieces, piece);
    free(piece);
}

static void drop_source(gprof_decoder *decoder, gprof_producer *source)
{
    gprof_poll_end(decoder, source);
    gprof_ranges_abandon(decoder, source);
    while (source->pieces) {
        drop_piece(decoder, source);
    }
    for (size_t i = 0; i < GPROF_RANGE_DEPTH; i++) {
        free(source->local_names[i]);
    }
    gprof_map_remove(&decoder->producers.all, source);
    free(source);
}

static void offer_pages(gprof_unpackers *unpackers, gprof_producer *source)
{
    const uint32_t offered = source->offered;
    for (gprof_piece *piece; (piece = source->unoffered) && source->offered < PAGES_AHEAD;
         source->unoffered = piece->next) {
        const gprof_chunk *chunk = &piece->chunk;
        if (chunk->offset == 0 && chunk->muted == 0 && chunk->flags & GPROF_CHUNK_LAST) {
            if (!(piece->unpacking = gprof_unpackers_offer(unpackers, piece->bytes, chunk->size))) {
                break;
            }
            source->offered++;
        }
    }
    if (source->offered != offered) {
        gprof_unpackers_wake(unpackers);
    }
}

static void take_unpacked(gprof_unpackers *unpackers, gprof_producer *source, gprof_piece *piece)
{
    if (piece->unpacking) {
        source->unpacked =
            gprof_unpackers_claim(unpackers, piece->unpacking, &source->unpacked_end);
        source->at += source->unpacked ? piece->chunk.size : 0;
    }
    if (source->offered <= PAGES_AHEAD / 2) {
        offer_pages(unpackers, source);
    }
}

/* The records and their numbers were written on another core, and lie in the order of their use. */
GPROF_INLINE const gprof_wire_record *next_unpacked(gprof_producer *source)
{
    const gprof_wire_record *record = source->unpacked++;
    __builtin_prefetch((const char *)record + FETCHED_BYTES);
    __builtin_prefetch((const char *)record->words + FETCHED_BYTES);
    __builtin_prefetch((const char *)record->words + FETCHED_BYTES + 64);
    return record;
}

GPROF_INLINE bool advance_unpacked(gprof_producer *source)
{
    if (source->unpacked == source->unpacked_end) {
        return false;
    }
    source->next = *next_unpacked(source);
    return true;
}

static void begin_piece(gprof_decoder *decoder, gprof_producer *source, gprof_piece *piece)
{
    piece->begun = true;
    source->at = piece->bytes;
    source->plain_end = piece->bytes + (piece->chunk.muted == 0 ? piece->chunk.size : 0);
    if (piece->after_gap) {
        gprof_poll_end(decoder, source);
        if (decoder->hole_end_ns != 0) {
            gprof_ranges_suspend(source, source->last_ns);
        }
        gprof_ranges_abandon(decoder, source);
        for (size_t i = 0; i < GPROF_RANGE_DEPTH; i++) {
            free(source->local_names[i]);
            source->local_names[i] = NULL;
        }
    }
    if (piece->chunk.offset == 0) {
        gprof_delta_base_restart(&source->base);
    }
    source->unoffered = source->unoffered == piece ? piece->next : source->unoffered;
    if (decoder->producers.unpackers) {
        take_unpacked(decoder->producers.unpackers, source, piece);
    }
}

/* Decodes the source's next record into `next`. False if it has none for now. */
static bool advance(gprof_decoder *decoder, gprof_producer *source)
{
    for (gprof_piece *piece; (piece = source->pieces); drop_piece(decoder, source)) {
        if (GPROF_UNLIKELY(!piece->begun)) {
            begin_piece(decoder, source, piece);
        }
        if (advance_unpacked(source)) {
            return true;
        }
        const uint8_t *end = piece->bytes + piece->chunk.size;
        while (source->at < end) {
            const bool muted = source->at < piece->bytes + piece->chunk.muted;
            source->at = gprof_wire_decode(source->at, end, &source->base, &source->next);
            if (GPROF_UNLIKELY(!source->at)) {
                source->at = end;
                gprof_decoder_note_damage(decoder);
            } else if (GPROF_LIKELY(!muted) || source->next.kind == gprof_kind_thread) {
                return true;
            }
        }
        if (piece->chunk.repeats != 0 && !piece->repeats_given) {
            piece->repeats_given = true;
            source->next = (gprof_wire_record){
                .kind = gprof_kind_repeat,
                .ticks = piece->chunk.repeat_ticks,
                .words = &piece->chunk.repeats,
            };
            return true;
        }
    }
    return false;
}

/* The same, and quicker in the midst of a piece. The source must have a record in `next`. */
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
    return advance_unpacked(source) || advance(decoder, source);
}

static void heap_push(gprof_producers *producers, gprof_producer *source)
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

/* Forgets an idle thread if too many are known. That happens only when many threads' end records
 * were lost, or thousands of threads run at once. */
static bool make_room_for_source(gprof_decoder *decoder)
{
    const size_t count = gprof_map_count(&decoder->producers.all);
    if (count < GPROF_MAX(SOURCE_LIMIT, 2 * decoder->start.page_count)) {
        return true;
    }
    const bool is_full = count >= 2 * GPROF_PAGE_LIMIT;
    size_t looked = 0;
    GPROF_MAP_EACH (gprof_producer, source, &decoder->producers.all) {
        const bool is_blank = source->depth == 0 && !source->has_step && source->page_offset == 0;
        if (!source->in_heap && (is_blank || is_full)) {
            drop_source(decoder, source);
            return true;
        }
        if (!is_full && ++looked == SOURCE_SEARCH) {
            return true;
        }
    }
    return false;
}

gprof_producer *gprof_producers_find(gprof_decoder *decoder, uint32_t stream, uint32_t tid)
{
    const uint64_t id = stream;
    gprof_producer *source = GPROF_MAP_FIND(&decoder->producers.all, id);
    if (source || !make_room_for_source(decoder)) {
        return source;
    }
    source = gprof_decoder_alloc(decoder, sizeof *source);
    if (source) {
        source->id = id;
        source->tid = tid;
    }
    if (source && !GPROF_MAP_ADD(&decoder->producers.all, source, id)) {
        decoder->out_of_memory = true;
        free(source);
        return NULL;
    }
    return source;
}

static bool set_up(gprof_decoder *decoder)
{
    gprof_producers *producers = &decoder->producers;
    if (!producers->heap) {
        producers->heap = gprof_decoder_alloc(decoder, sizeof(void *) * 2 * GPROF_PAGE_LIMIT);
    }
    if (!producers->marks) {
        producers->marks =
            gprof_decoder_alloc(decoder, GPROF_PAGE_LIMIT * sizeof *producers->marks);
    }
    return producers->heap && producers->marks;
}

static void queue_piece(gprof_decoder *decoder, gprof_producer *source, const gprof_chunk *chunk,
                        const uint8_t *bytes)
{
    gprof_piece *piece = malloc(sizeof *piece + chunk->size + GPROF_WIRE_RECORD_MAX);
    if (!piece) {
        decoder->out_of_memory = true;
        return;
    }
    *piece = (gprof_piece){
        .chunk = *chunk,
        .after_gap =
            !source->is_carried && (chunk->number != source->page_number ||
                                    (uint32_t)chunk->offset + chunk->muted != source->page_offset),
    };
    source->is_carried = false;
    memcpy(piece->bytes, bytes, chunk->size);
    memset(piece->bytes + chunk->size, 0, GPROF_WIRE_RECORD_MAX);
    DL_APPEND(source->pieces, piece);
    source->unoffered = source->unoffered ? source->unoffered : piece;
    decoder->producers.buffered_bytes += sizeof *piece + chunk->size;

    const bool last = chunk->flags & GPROF_CHUNK_LAST;
    source->page_number = chunk->number + last;
    source->page_offset = last ? 0 : (uint32_t)chunk->offset + chunk->size;
    if (!source->in_heap && advance(decoder, source)) {
        heap_push(&decoder->producers, source);
    }
}

bool gprof_producers_add(gprof_decoder *decoder, const gprof_chunk *chunk, const uint8_t *bytes)
{
    const uint32_t end = (uint32_t)chunk->offset + chunk->size;
    if (chunk->index >= GPROF_PAGE_LIMIT || end > GPROF_PAGE_ROOM || chunk->muted > chunk->size ||
        !set_up(decoder)) {
        return false;
    }
    gprof_page_mark *mark = &decoder->producers.marks[chunk->index];
    const bool continues = mark->serial == chunk->serial && mark->end == chunk->offset;
    gprof_producer *source = gprof_producers_find(decoder, chunk->stream, chunk->tid);
    if (!source || (chunk->offset != 0 && !continues)) {
        return false;
    }
    *mark = (gprof_page_mark){
        .serial = chunk->serial,
        .repeats = chunk->repeats,
        .end = end,
        .finished = chunk->flags & GPROF_CHUNK_LAST,
    };
    queue_piece(decoder, source, chunk, bytes);
    return true;
}

void gprof_producers_mark(gprof_decoder *decoder, const gprof_carried_page *page)
{
    if (page->index < GPROF_PAGE_LIMIT && page->end <= GPROF_PAGE_ROOM && set_up(decoder)) {
        decoder->producers.marks[page->index] = (gprof_page_mark){
            .serial = page->serial, .end = (uint32_t)page->end, .finished = page->finished};
    }
}

void gprof_decoder_recover_page(gprof_decoder *decoder, const gprof_page_view *view)
{
    if (view->committed > GPROF_PAGE_ROOM || !set_up(decoder)) {
        gprof_decoder_note_damage(decoder);
        return;
    }
    const gprof_page_mark *mark = &decoder->producers.marks[view->index];
    const bool known = mark->serial == view->serial;
    if (mark->serial > view->serial || (known && (mark->finished || mark->end > view->committed))) {
        return;
    }
    const gprof_chunk chunk = {
        .serial = view->serial,
        .repeats = view->repeats,
        .repeat_ticks = view->repeat_ticks,
        .stream = view->page->stream,
        .number = view->page->number,
        .tid = view->page->tid,
        .index = (uint16_t)view->index,
        .flags = GPROF_CHUNK_LAST,
        .size = (uint16_t)view->committed,
        .muted = (uint16_t)(known ? mark->end : 0),
    };
    if (!gprof_producers_add(decoder, &chunk, view->page->bytes)) {
        gprof_decoder_note_damage(decoder);
    }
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
                drop_source(decoder, source);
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

void gprof_producers_free(gprof_decoder *decoder)
{
    GPROF_MAP_EACH (gprof_producer, source, &decoder->producers.all) {
        drop_source(decoder, source);
    }
    gprof_unpackers_stop(decoder->producers.unpackers);
    free(decoder->producers.heap);
    free(decoder->producers.marks);
    decoder->producers = (gprof_producers){0};
}
