#include "core/record/output.h"

#include "core/base/command_line.h"
#include "core/base/text.h"
#include "core/record/wire.h"

#include <stdlib.h>
#include <unistd.h>

_Atomic bool gprof_keeps_arguments;

static _Alignas(8) uint8_t block[GPROF_BLOCK_BYTES_MAX];

bool gprof_output_begin(gprof_output *output, const gprof_page_view *views, size_t count)
{
    gprof_command_line_note_folder();
    *output = (gprof_output){
        .write = output->write,
        .prepare = output->prepare,
        .next = output->next,
        .cursors = calloc(gprof_pages_most(), sizeof *output->cursors),
        .registry_sent = sizeof(gprof_entry_header),
        .dropped_before = {gprof_pages_header()->dropped[0], gprof_pages_header()->dropped[1]},
    };
    for (size_t i = 0; output->cursors && i < count; i++) {
        output->cursors[views[i].index] = (gprof_page_cursor){
            .serial = views[i].serial,
            .offset = views[i].committed,
            .repeats = views[i].repeats,
            .must_resend = true,
            .finished = views[i].sealed,
        };
    }
    return output->cursors != NULL;
}

void gprof_output_restart(gprof_output *output)
{
    output->started = false;
    output->registry_sent = sizeof(gprof_entry_header);
    for (uint32_t index = 0; index < gprof_pages_count(); index++) {
        output->cursors[index].must_resend = true;
    }
}

void gprof_output_end(gprof_output *output)
{
    free(output->cursors);
    output->cursors = NULL;
}

static bool send_start(gprof_output *output, const gprof_start_block *start)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    const char *command_line = gprof_command_line(gprof_keeps_arguments);
    /* The last text tells this trace from those of release 0.1.0, which kept every argument. */
    const char *const texts[] = {gprof_version(), host, command_line, gprof_wire_table,
                                 "arguments as configured"};

    memcpy(block, start, sizeof *start);
    const size_t size = gprof_pack_texts((char *)block + sizeof *start,
                                         sizeof block - sizeof *start, texts, GPROF_COUNT(texts));
    return output->write(output, GPROF_BLOCK_START, block, sizeof *start + size);
}

/* The end of the most whole entries from `offset` on that fit in a block. */
static uint32_t end_of_entries(uint32_t offset, uint32_t end)
{
    const size_t room = sizeof block - sizeof(uint64_t);
    if (end - offset <= room) {
        return end;
    }
    const uint32_t unit = sizeof(gprof_entry_header);
    gprof_entry last = offset / unit;
    for (gprof_entry next = last; next != 0 && next * unit - offset <= room;
         next = gprof_tables_next(&gprof_registry, next)) {
        last = next;
    }
    return last * unit;
}

bool gprof_output_send_tables(gprof_output *output, const gprof_start_block *start)
{
    output->started = output->started || send_start(output, start);
    const uint32_t known = gprof_registry.size;
    while (output->started && output->registry_sent < known) {
        const uint64_t offset = output->registry_sent;
        const uint32_t end = end_of_entries(output->registry_sent, known);
        memcpy(block, &offset, sizeof offset);
        memcpy(block + sizeof offset, gprof_registry.bytes + offset, end - offset);
        if (!output->write(output, GPROF_BLOCK_TABLES, block, sizeof offset + end - offset)) {
            return false;
        }
        output->registry_sent = end;
        output->owes_round = true;
    }
    return output->started;
}

static gprof_page_cursor *cursor_of(gprof_output *output, const gprof_page_view *view)
{
    gprof_page_cursor *cursor = &output->cursors[view->index];
    if (cursor->serial != view->serial) {
        *cursor = (gprof_page_cursor){.serial = view->serial};
    }
    return cursor;
}

static bool has_news(const gprof_page_cursor *cursor, const gprof_page_view *view)
{
    return view->committed != cursor->offset || view->repeats > cursor->repeats ||
           (view->sealed && !cursor->finished);
}

static size_t put_chunk(uint8_t *to, const gprof_page_cursor *cursor, const gprof_page_view *view)
{
    const uint32_t offset = cursor->must_resend ? 0 : cursor->offset;
    const gprof_chunk chunk = {
        .serial = view->serial,
        .repeats = view->repeats,
        .repeat_ticks = view->repeats != 0 ? view->repeat_ticks : 0,
        .stream = view->page->stream,
        .number = view->page->number,
        .tid = view->page->tid,
        .index = (uint16_t)view->index,
        .flags = view->sealed ? GPROF_CHUNK_LAST : 0,
        .offset = (uint16_t)offset,
        .size = (uint16_t)(view->committed - offset),
        .muted = (uint16_t)(cursor->offset - offset),
    };
    memcpy(to, &chunk, sizeof chunk);
    memcpy(to + sizeof chunk, view->page->bytes + offset, chunk.size);
    return sizeof chunk + chunk.size;
}

static void advance(gprof_output *output, const gprof_page_view *view, bool written)
{
    gprof_page_cursor *cursor = cursor_of(output, view);
    if (!has_news(cursor, view)) {
        return;
    }
    if (!written || !output->has_records) {
        /* Decoding reads a little past the end, where the page's writer may be at work. */
        static uint8_t copy[GPROF_PAGE_ROOM + GPROF_WIRE_RECORD_MAX];
        const size_t size = view->committed - cursor->offset;
        uint64_t counts[3] = {0};
        memcpy(copy, view->page->bytes + cursor->offset, size);
        gprof_wire_count(copy, copy + size, counts);
        output->has_records |= counts[GPROF_ROLE_RECORD] != 0;
        if (!written) {
            output->round.unwritten[GPROF_ROLE_RECORD] += counts[GPROF_ROLE_RECORD];
            output->round.unwritten[GPROF_ROLE_ENDING] += counts[GPROF_ROLE_ENDING];
        }
    }
    cursor->offset = view->committed;
    cursor->repeats = view->repeats;
    cursor->finished = view->sealed;
    cursor->must_resend = !written;
    output->owes_round = true;
}

void gprof_output_send_pages(gprof_output *output, const gprof_page_view *views, size_t count,
                             bool usable)
{
    for (size_t first = 0; first < count;) {
        size_t size = 0;
        size_t end = first;
        for (; end < count && size + sizeof(gprof_chunk) + GPROF_PAGE_ROOM <= sizeof block; end++) {
            const gprof_page_cursor *cursor = cursor_of(output, &views[end]);
            if (has_news(cursor, &views[end])) {
                size += put_chunk(block + size, cursor, &views[end]);
            }
        }
        const bool written =
            size == 0 || (usable && output->write(output, GPROF_BLOCK_PAGES, block, size));
        for (; first < end; first++) {
            advance(output, &views[first], written);
        }
    }
}

void gprof_output_send_round(gprof_output *output, gprof_anchor anchor, uint64_t flags)
{
    gprof_round_block *round = &output->round;
    const bool had_news = output->owes_round || flags != 0;
    bool changed = had_news;
    for (size_t role = 0; role < GPROF_COUNT(round->dropped) && gprof_pages_header()->page_count;
         role++) {
        const uint64_t dropped = gprof_pages_header()->dropped[role] - output->dropped_before[role];
        changed |= dropped != round->dropped[role];
        round->dropped[role] = dropped;
    }
    /* Records that came in just after the last anchor wait in the reader for one more. */
    if (!output->started || !(changed || output->owes_anchor)) {
        return;
    }
    round->anchor = anchor;
    round->flags = flags;
    output->owes_round = !output->write(output, GPROF_BLOCK_ROUND, round, sizeof *round);
    output->owes_anchor = had_news;
}
