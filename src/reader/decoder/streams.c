/* Queues each thread's pieces of pages, and reads its way from one to the next. */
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

void gprof_producer_drop(gprof_decoder *decoder, gprof_producer *source)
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

bool gprof_producer_advance(gprof_decoder *decoder, gprof_producer *source)
{
    for (gprof_piece *piece; (piece = source->pieces); drop_piece(decoder, source)) {
        if (GPROF_UNLIKELY(!piece->begun)) {
            begin_piece(decoder, source, piece);
        }
        if (source->unpacked != source->unpacked_end) {
            source->next = *source->unpacked++;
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
            gprof_producer_drop(decoder, source);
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
    if (!source->in_heap && gprof_producer_advance(decoder, source)) {
        gprof_producers_enter(&decoder->producers, source);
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

void gprof_producers_free(gprof_decoder *decoder)
{
    GPROF_MAP_EACH (gprof_producer, source, &decoder->producers.all) {
        gprof_producer_drop(decoder, source);
    }
    gprof_unpackers_stop(decoder->producers.unpackers);
    free(decoder->producers.heap);
    free(decoder->producers.marks);
    decoder->producers = (gprof_producers){0};
}
