/* Takes blocks, and works through each round. */
#include "reader/decoder/decoder.h"

#include "reader/decoder/state.h"

#include <stdlib.h>

static gprof_command_line_filter old_command_line_filter;

void gprof_decoder_filter_old_command_lines(gprof_command_line_filter filter)
{
    old_command_line_filter = filter;
}

gprof_decoder *gprof_decoder_new(bool live)
{
    gprof_decoder *decoder = calloc(1, sizeof *decoder);
    uint8_t *table_bytes = malloc(GPROF_REGISTRY_BYTES); /* only what has come is read */
    if (!decoder || !table_bytes) {
        free(decoder);
        free(table_bytes);
        return NULL;
    }
    decoder->live = live;
    decoder->table_bytes = memset(table_bytes, 0, sizeof(gprof_entry_header));
    decoder->tables.bytes = table_bytes;
    decoder->tables.size = sizeof(gprof_entry_header);
    return decoder;
}

void gprof_decoder_free(gprof_decoder *decoder)
{
    if (!decoder) {
        return;
    }
    gprof_producers_free(decoder);
    gprof_spans_abandon(decoder);
    gprof_suspended_abandon(decoder);
    gprof_commands_free(decoder);
    gprof_memory_forget(decoder);
    gprof_batch_free(&decoder->batch);
    gprof_map_clear(&decoder->paths.all, free);
    gprof_kernel_names_free(&decoder->kernel_names);
    free(decoder->segment.stand_in);
    free(decoder->segment.early);
    free(decoder->stored);
    free(decoder->captures);
    free(decoder->table_bytes);
    free(decoder);
}

void gprof_decoder_unpack_ahead(gprof_decoder *decoder, size_t threads)
{
    decoder->producers.unpackers = gprof_unpackers_start(threads);
}

const gprof_start_block *gprof_decoder_start(const gprof_decoder *decoder)
{
    return decoder->has_start ? &decoder->start : NULL;
}

bool gprof_decoder_has_ended(const gprof_decoder *decoder)
{
    return decoder->round.flags & GPROF_ROUND_LAST;
}

bool gprof_decoder_ran_out_of_memory(const gprof_decoder *decoder)
{
    return decoder->out_of_memory;
}

static bool take_start(gprof_decoder *decoder, const uint8_t *bytes, size_t size)
{
    gprof_start_block start;
    if (decoder->has_start || size < sizeof start) {
        return false;
    }
    memcpy(&start, bytes, sizeof start);
    if (start.size < sizeof start || start.size > size || start.page_count > GPROF_PAGE_LIMIT) {
        return false;
    }
    decoder->start = start;
    decoder->has_start = true;
    decoder->now_ns = start.anchor.ns;
    gprof_timebase_add(&decoder->timebase, start.origin);
    gprof_timebase_add(&decoder->timebase, start.anchor);

    const uint8_t *at = bytes + start.size;
    const char *version = gprof_batch_unpack(decoder, &at, bytes + size);
    const char *host = gprof_batch_unpack(decoder, &at, bytes + size);
    const char *command_line = gprof_batch_unpack(decoder, &at, bytes + size);
    const char *kinds = gprof_batch_unpack(decoder, &at, bytes + size);
    decoder->commands.is_first_release = !kinds || !strstr(kinds, "\nended");
    const bool is_old = !gprof_batch_unpack(decoder, &at, bytes + size);
    if (is_old && command_line && old_command_line_filter) {
        command_line = gprof_batch_text(decoder, old_command_line_filter(command_line));
    }
    gprof_record *record = gprof_emit(decoder, NULL, GPROF_RECORD_PROCESS);
    record->name = command_line ? command_line : "";
    record->process = (gprof_record_process){
        .host = host ? host : "",
        .version = version ? version : "",
        .rank = start.rank,
        .wall_offset_ns = start.wall_offset_ns,
    };
    if (start.profiling != 0 || start.dump != 0) {
        gprof_emit(decoder, NULL, GPROF_RECORD_SWITCH)->switches =
            (gprof_record_switches){.profiling = start.profiling, .dump = start.dump};
    }
    return true;
}

static void take_entry(gprof_decoder *decoder, gprof_entry entry)
{
    const gprof_tables *tables = &decoder->tables;
    const gprof_note_entry *note =
        gprof_tables_find(tables, entry, GPROF_ENTRY_NOTE, sizeof *note, NULL);
    if (note && note->session == decoder->start.session) {
        gprof_emit_note(decoder, note->flags, gprof_decoder_name(decoder, note->code),
                        gprof_decoder_name(decoder, note->message));
    }
    const gprof_function_entry *function =
        gprof_tables_find(tables, entry, GPROF_ENTRY_FUNCTION, sizeof *function, NULL);
    if (function && function->function < GPROF_FUNCTION_LIMIT) {
        decoder->functions[function->function] = entry;
    }
}

/* Entries only ever come after those that are there, so texts already handed out stay as they are.
 */
static bool take_entries(gprof_decoder *decoder, uint64_t offset, const uint8_t *bytes, size_t size)
{
    const size_t unit = sizeof(gprof_entry_header);
    if (offset < decoder->tables.size || offset % unit != 0 || offset > GPROF_REGISTRY_BYTES ||
        size > GPROF_REGISTRY_BYTES - offset) {
        return false;
    }
    memset(decoder->table_bytes + decoder->tables.size, 0, offset - decoder->tables.size);
    memcpy(decoder->table_bytes + offset, bytes, size);
    decoder->tables.size = (uint32_t)(offset + size);
    for (gprof_entry entry = (gprof_entry)(offset / unit); entry != 0;
         entry = gprof_tables_next(&decoder->tables, entry)) {
        take_entry(decoder, entry);
    }
    return true;
}

static bool take_tables(gprof_decoder *decoder, const uint8_t *bytes, size_t size)
{
    uint64_t offset = 0;
    if (size < sizeof offset) {
        return false;
    }
    memcpy(&offset, bytes, sizeof offset);
    bytes += sizeof offset;
    size -= sizeof offset;

    /* Each segment repeats the entries of those before it. */
    const size_t known = decoder->segment.is_later && offset < decoder->tables.size
                             ? GPROF_MIN(decoder->tables.size - offset, size)
                             : 0;
    return (known != 0 && known == size) ||
           take_entries(decoder, offset + known, bytes + known, size - known);
}

static bool take_pages(gprof_decoder *decoder, const uint8_t *bytes, size_t size)
{
    bool whole = true;
    for (size_t at = 0; at < size;) {
        gprof_chunk chunk;
        if (size - at < sizeof chunk) {
            return false;
        }
        memcpy(&chunk, bytes + at, sizeof chunk);
        at += sizeof chunk;
        if (size - at < chunk.size) {
            return false;
        }
        whole &= gprof_producers_add(decoder, &chunk, bytes + at);
        at += chunk.size;
    }
    /* If more is buffered than the rings can hold, the rounds that would release it were lost, so
     * the decoder stops waiting for one. */
    if (decoder->producers.buffered_bytes >
        (2 * decoder->start.page_count + 64) * GPROF_PAGE_BYTES) {
        decoder->cut_ticks = UINT64_MAX;
        decoder->round.flags = 0;
        decoder->stage = GPROF_STAGE_MERGING;
    }
    return whole;
}

static bool take_round(gprof_decoder *decoder, const uint8_t *bytes, size_t size)
{
    gprof_round_block *round = &decoder->round;
    if (size < sizeof *round) {
        return false;
    }
    memcpy(round, bytes, sizeof *round);
    gprof_timebase_add(&decoder->timebase, round->anchor);
    if (round->flags & GPROF_ROUND_RESUME) {
        gprof_holes_resume(decoder);
    } else if (round->flags & GPROF_ROUND_LAST) {
        gprof_holes_end(decoder);
    }
    decoder->end.closed = gprof_decoder_has_ended(decoder);
    decoder->cut_ticks = decoder->end.closed ? UINT64_MAX : round->anchor.ticks;
    decoder->stage = GPROF_STAGE_MERGING;
    return true;
}

bool gprof_decoder_feed(gprof_decoder *decoder, uint32_t type, const uint8_t *bytes, size_t size)
{
    if (type == GPROF_BLOCK_START) {
        return take_start(decoder, bytes, size);
    }
    if (!decoder->has_start || gprof_decoder_has_ended(decoder)) {
        return false;
    }
    switch (type) {
    case GPROF_BLOCK_TABLES:
        return take_tables(decoder, bytes, size);
    case GPROF_BLOCK_PAGES:
        return take_pages(decoder, bytes, size);
    case GPROF_BLOCK_ROUND:
        return take_round(decoder, bytes, size);
    case GPROF_BLOCK_CARRY:
        return gprof_carry_take(decoder, bytes, size);
    case GPROF_BLOCK_RECORDS:
        return gprof_stored_take(decoder, bytes, size);
    default:
        return true; /* a later version's */
    }
}

void gprof_decoder_recover_tables(gprof_decoder *decoder, const gprof_rings_header *header,
                                  const uint8_t *registry, size_t size)
{
    const size_t known = decoder->tables.size;
    if (size > known) {
        take_entries(decoder, known, registry + known, size - known);
    }
    gprof_timebase_add(&decoder->timebase, header->anchors[header->newest_anchor & 1]);
    gprof_holes_recover(decoder, header->horizon_ticks);
    for (size_t role = 0; role < GPROF_COUNT(header->unwritten); role++) {
        decoder->round.dropped[role] = header->dropped[role];
        decoder->round.unwritten[role] = header->unwritten[role];
    }
}

void gprof_decoder_finish(gprof_decoder *decoder)
{
    gprof_holes_end(decoder);
    decoder->round.flags = GPROF_ROUND_LAST;
    decoder->cut_ticks = UINT64_MAX;
    decoder->stage = GPROF_STAGE_MERGING;
}

static void report_loss(gprof_decoder *decoder, const char *cause, const uint64_t total[2],
                        uint64_t reported[2])
{
    if (total[GPROF_ROLE_RECORD] > reported[GPROF_ROLE_RECORD]) {
        gprof_record *record = gprof_emit(decoder, NULL, GPROF_RECORD_LOSS);
        record->name = cause;
        record->count = total[GPROF_ROLE_RECORD] - reported[GPROF_ROLE_RECORD];
        decoder->end.lost += record->count;
        reported[GPROF_ROLE_RECORD] = total[GPROF_ROLE_RECORD];
    }
    if (total[GPROF_ROLE_ENDING] > reported[GPROF_ROLE_ENDING]) {
        decoder->end.lost_endings += total[GPROF_ROLE_ENDING] - reported[GPROF_ROLE_ENDING];
        reported[GPROF_ROLE_ENDING] = total[GPROF_ROLE_ENDING];
    }
}

static void abandon_open_work(gprof_decoder *decoder)
{
    GPROF_MAP_EACH (gprof_producer, source, &decoder->producers.all) {
        gprof_poll_end(decoder, source);
        gprof_ranges_abandon(decoder, source);
    }
    gprof_spans_abandon(decoder);
    gprof_suspended_abandon(decoder);
    gprof_commands_abandon(decoder, GPROF_FLAG_UNFINISHED);
}

static void end_round(gprof_decoder *decoder)
{
    const gprof_round_block *round = &decoder->round;
    decoder->now_ns = GPROF_MAX(decoder->now_ns, round->anchor.ns);
    decoder->stage = GPROF_STAGE_IDLE;
    report_loss(decoder, "rings_full", round->dropped, decoder->reported.dropped);
    report_loss(decoder, decoder->live ? "sink_too_slow" : "write_failed", round->unwritten,
                decoder->reported.unwritten);

    gprof_carry_end_round(decoder);
    if (round->flags & GPROF_ROUND_PAUSE) {
        decoder->segment.seen_ns = decoder->now_ns;
    }

    if (round->flags & GPROF_ROUND_CONTINUED) {
        gprof_carry_end_segment(decoder);
    } else if (round->flags & GPROF_ROUND_LAST) {
        abandon_open_work(decoder);
        gprof_memory_report_leaks(decoder);
        decoder->stage = GPROF_STAGE_ENDING;
    } else if (round->flags & GPROF_ROUND_PAUSE) {
        gprof_holes_pause(decoder);
    } else if (decoder->live) {
        const bool all = round->flags & GPROF_ROUND_FLUSH;
        GPROF_MAP_EACH (gprof_producer, source, &decoder->producers.all) {
            gprof_poll_report(decoder, source, all ? UINT64_MAX : decoder->now_ns - GPROF_SECOND);
        }
    }
}

static void emit_end(gprof_decoder *decoder)
{
    gprof_record_end *end = &decoder->end;
    if (decoder->out_of_memory) {
        gprof_decoder_note_gap(decoder, "out_of_memory", "memory ran out while records were read");
    }
    end->lost_endings = GPROF_MAX(end->lost_endings, decoder->commands.untimed);
    end->complete = end->closed && end->lost == 0 && end->lost_endings == 0 &&
                    end->unfinished == 0 && end->gaps == 0;
    gprof_emit(decoder, NULL, GPROF_RECORD_END)->end = *end;
    decoder->stage = GPROF_STAGE_DONE;
}

bool gprof_decoder_fill(gprof_decoder *decoder)
{
    while (decoder->batch.count < GPROF_BATCH_RECORDS) {
        if (gprof_decoder_emit_ready(decoder) ||
            (decoder->stored && gprof_stored_emit_next(decoder))) {
            continue;
        }
        if (decoder->stage == GPROF_STAGE_ENDING) {
            emit_end(decoder);
        } else if (decoder->stage != GPROF_STAGE_MERGING) {
            break;
        } else if (gprof_producers_merge(decoder)) {
            end_round(decoder);
        }
    }
    gprof_carry_cut_beginnings(decoder);
    gprof_kernel_names_trim(decoder);
    decoder->batch.finished = decoder->batch.count;
    return decoder->batch.count >= GPROF_BATCH_RECORDS;
}

size_t gprof_decoder_next(gprof_decoder *decoder, const gprof_record *const **records)
{
    if (decoder->batch_is_out) {
        gprof_batch_clear(&decoder->batch);
    }
    gprof_decoder_fill(decoder);
    decoder->batch_is_out = decoder->batch.count > 0;
    *records = (const gprof_record *const *)decoder->batch.pointers;
    return decoder->batch.count;
}
