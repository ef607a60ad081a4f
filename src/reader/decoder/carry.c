/* The edges of a segment. What was open when it began is carried into it as the records that opened
 * it, which are decoded again here. What is open when it ends goes on in the next one. */
#include "reader/decoder/decoder.h"
#include "reader/decoder/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Early endings come from the microseconds around one round, so there are only ever a few. */
#define EARLY_BYTES_MAX GPROF_MIB

typedef struct carried {
    gprof_carried head;
    uint64_t words[GPROF_WIRE_WORDS];
    const uint8_t *data;
} carried;

/* Returns the entry's size, or 0 if it is damaged. */
static size_t parse(const uint8_t *bytes, size_t size, carried *entry)
{
    *entry = (carried){0};
    if (size < sizeof entry->head) {
        return 0;
    }
    memcpy(&entry->head, bytes, sizeof entry->head);
    const size_t words_size = entry->head.word_count * sizeof(uint64_t);
    const size_t whole = sizeof entry->head + words_size + entry->head.data_size;
    if (whole > size || words_size > sizeof entry->words ||
        entry->head.data_size > GPROF_WIRE_DATA_MAX) {
        return 0;
    }
    memcpy(entry->words, bytes + sizeof entry->head, words_size);
    entry->data = bytes + sizeof entry->head + words_size;
    return whole;
}

/* Timed things that began before a hole have come out there, cut. */
static bool has_come_out(gprof_decoder *decoder, const gprof_carried *head)
{
    const uint32_t kind = head->kind;
    return (kind == gprof_kind_range_begin || kind == gprof_kind_step_begin ||
            kind == gprof_kind_span_begin || kind == gprof_kind_submit ||
            kind == gprof_kind_local_name || kind == gprof_kind_adopt) &&
           gprof_timebase_ns(&decoder->timebase, head->ticks) <= decoder->segment.seen_ns;
}

static gprof_producer *source_of(gprof_decoder *decoder, const gprof_carried *head)
{
    gprof_segment_state *segment = &decoder->segment;
    if (head->stream != 0) {
        gprof_producer *source = gprof_producers_find(decoder, head->stream, head->tid);
        if (source) {
            source->is_carried = true;
        }
        return source;
    }
    if (!segment->stand_in) {
        segment->stand_in = gprof_decoder_alloc(decoder, sizeof *segment->stand_in);
    }
    if (segment->stand_in) {
        segment->stand_in->tid = head->tid;
    }
    return segment->stand_in;
}

/* Of the kinds that only a thread has, none may be left with the stand-in, which is never read. */
static bool may_be_carried(const gprof_carried *head)
{
    const uint32_t kind = head->kind;
    const bool is_a_threads = kind == gprof_kind_range_begin || kind == gprof_kind_range_enter ||
                              kind == gprof_kind_local_name;
    return kind < GPROF_KIND_COUNT && (head->stream != 0 || !is_a_threads);
}

static void replay(gprof_decoder *decoder, const carried *entry)
{
    const gprof_carried *head = &entry->head;
    gprof_producer *source = may_be_carried(head) ? source_of(decoder, head) : NULL;
    if (!source || has_come_out(decoder, head)) {
        return;
    }
    const gprof_wire_record record = {
        .kind = head->kind,
        .data_size = head->data_size,
        .ticks = head->ticks,
        .words = entry->words,
        .data = entry->data,
    };
    const uint64_t now_ns = decoder->now_ns;
    const uint64_t ignore_before_ticks = decoder->ignore_before_ticks;
    const size_t first = decoder->batch.count;
    decoder->ignore_before_ticks = 0;
    decoder->segment.is_replaying = true;
    gprof_decode_record(decoder, source, &record);
    decoder->segment.is_replaying = false;
    decoder->ignore_before_ticks = ignore_before_ticks;
    decoder->now_ns = now_ns;

    /* An allocation or object from before appears at the edge, and belongs to no step here. */
    for (size_t i = first; i < decoder->batch.count; i++) {
        gprof_record *out = &decoder->batch.records[i];
        if (out->kind == GPROF_RECORD_RANGE || out->kind == GPROF_RECORD_STEP) {
            continue; /* it ended in a hole, and the carried one has taken its place */
        }
        if (out->kind == GPROF_RECORD_ALLOC || out->kind == GPROF_RECORD_RESERVE ||
            out->kind == GPROF_RECORD_OBJECT) {
            out->flags |= GPROF_FLAG_CUT;
            out->step = GPROF_NO_STEP;
        }
        out->start_ns = GPROF_MAX(out->start_ns, now_ns);
        out->end_ns = GPROF_MAX(out->end_ns, now_ns);
    }
}

static void keep_early(gprof_decoder *decoder, const uint8_t *bytes, size_t size)
{
    gprof_segment_state *segment = &decoder->segment;
    uint8_t *early = segment->early_size < EARLY_BYTES_MAX
                         ? realloc(segment->early, segment->early_size + size)
                         : NULL;
    if (early) {
        memcpy(early + segment->early_size, bytes, size);
        segment->early = early;
        segment->early_size += size;
    }
}

void gprof_carry_end_round(gprof_decoder *decoder)
{
    gprof_segment_state *segment = &decoder->segment;
    carried entry;
    for (size_t at = 0, size = 1; at < segment->early_size && size != 0; at += size) {
        if ((size = parse(segment->early + at, segment->early_size - at, &entry)) != 0) {
            replay(decoder, &entry);
        }
    }
    segment->early_size = 0;
}

static void begin_carry(gprof_decoder *decoder, const gprof_carry_block *block)
{
    gprof_timebase_add(&decoder->timebase, block->anchor);
    decoder->now_ns = GPROF_MAX(decoder->now_ns, block->anchor.ns);
    gprof_memory_forget(decoder);
    if (block->flags & GPROF_CARRY_AT_START) {
        decoder->segment.begins_ns = block->anchor.ns;
    }
    if (block->flags & GPROF_CARRY_PARTIAL) {
        gprof_decoder_note_gap(decoder, "memory_partial",
                               "not all that was allocated earlier is known, so the peak and the "
                               "leaks are partial");
    }
}

bool gprof_carry_take(gprof_decoder *decoder, const uint8_t *bytes, size_t size)
{
    gprof_carry_block block;
    if (size < sizeof block) {
        return false;
    }
    memcpy(&block, bytes, sizeof block);
    if (block.flags & GPROF_CARRY_AT_START && decoder->segment.follows) {
        return true;
    }
    if (block.flags & GPROF_CARRY_FIRST) {
        begin_carry(decoder, &block);
    }
    carried entry;
    for (size_t at = sizeof block, taken = 0; at < size; at += taken) {
        if ((taken = parse(bytes + at, size - at, &entry)) == 0) {
            return false;
        }
        if (entry.head.kind == GPROF_CARRIED_PAGE) {
            gprof_producers_mark(decoder, (const gprof_carried_page *)entry.words);
        } else if (entry.head.flags & GPROF_CARRIED_EARLY) {
            keep_early(decoder, bytes + at, taken);
        } else if (block.flags & GPROF_CARRY_AT_START || entry.head.ticks <= block.anchor.ticks) {
            /* A flight recorder's later records are still to be decoded from their pages. */
            replay(decoder, &entry);
        }
    }
    return true;
}

void gprof_carry_cut_beginnings(gprof_decoder *decoder)
{
    const uint64_t begins_ns = decoder->segment.begins_ns;
    for (size_t i = decoder->batch.finished; begins_ns != 0 && i < decoder->batch.count; i++) {
        gprof_record *out = &decoder->batch.records[i];
        if ((out->kind == GPROF_RECORD_RANGE || out->kind == GPROF_RECORD_STEP) &&
            out->start_ns < begins_ns) {
            out->flags |= GPROF_FLAG_CUT;
            out->start_ns = begins_ns;
            out->end_ns = GPROF_MAX(out->end_ns, begins_ns);
        }
    }
}

static void cut_endings(gprof_decoder *decoder)
{
    const size_t first = decoder->batch.count;
    GPROF_MAP_EACH (gprof_producer, source, &decoder->producers.all) {
        gprof_poll_end(decoder, source);
        gprof_ranges_abandon(decoder, source);
    }
    gprof_spans_abandon(decoder);
    gprof_suspended_abandon(decoder);
    for (size_t i = first; i < decoder->batch.count; i++) {
        gprof_record *out = &decoder->batch.records[i];
        if (out->flags & GPROF_FLAG_UNFINISHED) {
            out->flags = (out->flags & ~GPROF_FLAG_UNFINISHED) | GPROF_FLAG_CUT;
            out->end_ns = GPROF_MAX(out->end_ns, decoder->now_ns);
        }
    }
    gprof_carry_cut_beginnings(decoder);
}

static void note_hole(gprof_decoder *decoder)
{
    const gprof_segment_state *segment = &decoder->segment;
    const uint64_t first = segment->number_before_hole + 1;
    char text[160];
    if (first >= segment->number) {
        snprintf(text, sizeof text, "a part of the run is missing before segment %" PRIu64,
                 segment->number);
    } else if (first + 1 == segment->number) {
        snprintf(text, sizeof text, "segment %" PRIu64 " of the run is missing", first);
    } else {
        snprintf(text, sizeof text, "segments %" PRIu64 " to %" PRIu64 " of the run are missing",
                 first, segment->number - 1);
    }
    const uint64_t end_ns = GPROF_MAX(segment->start.anchor.ns, decoder->now_ns);
    const size_t length = strlen(text);
    snprintf(text + length, sizeof text - length, ": nothing is known of those %.3f s",
             (double)(end_ns - decoder->now_ns) / GPROF_SECOND);
    const char *message = gprof_batch_text(decoder, text);
    gprof_emit_note(decoder, GPROF_FLAG_GAP, "segment_missing", message ? message : "");
    if (!decoder->out_of_memory) {
        decoder->batch.records[decoder->batch.count - 1].end_ns = end_ns;
    }
    decoder->now_ns = end_ns;
    decoder->switch_count++;
    gprof_emit(decoder, NULL, GPROF_RECORD_SWITCH)->switches =
        (gprof_record_switches){.profiling = segment->start.profiling, .dump = segment->start.dump};
}

void gprof_carry_end_segment(gprof_decoder *decoder)
{
    cut_endings(decoder);
    gprof_memory_forget(decoder);
    if (decoder->round.flags & GPROF_ROUND_LAST) {
        /* Work in flight comes out, whole, in the segment where it ends. */
        gprof_commands_forget(decoder);
        gprof_decoder_note_info(decoder, "segment_follows",
                                "the run goes on in a later segment, so nothing here is a leak");
        decoder->stage = GPROF_STAGE_ENDING;
    } else {
        gprof_commands_abandon(decoder, GPROF_FLAG_CUT);
        decoder->segment.seen_ns = decoder->now_ns;
        decoder->segment.begins_ns = 0;
        note_hole(decoder);
    }
}

void gprof_decoder_begin_segment(gprof_decoder *decoder, const gprof_origin_block *origin)
{
    decoder->segment.number = origin->segment;
    memcpy(decoder->reported.dropped, origin->dropped_before, sizeof origin->dropped_before);
    memcpy(decoder->reported.unwritten, origin->unwritten_before, sizeof origin->unwritten_before);
    if (origin->segment > 1) {
        gprof_decoder_note_info(decoder, "segment_precedes",
                                "the run began in an earlier segment, which is not counted here");
    }
}

void gprof_decoder_next_segment(gprof_decoder *decoder, const gprof_start_block *start,
                                uint64_t number, bool follows)
{
    gprof_segment_state *segment = &decoder->segment;
    segment->number_before_hole = segment->number;
    segment->number = number;
    segment->start = *start;
    segment->follows = follows;
    segment->is_later = true;
    gprof_timebase_add(&decoder->timebase, start->anchor);
    if (!follows) {
        decoder->round.flags = GPROF_ROUND_CONTINUED;
        decoder->cut_ticks = UINT64_MAX;
        decoder->stage = GPROF_STAGE_MERGING;
    }
}
