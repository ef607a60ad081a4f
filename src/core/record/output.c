#include "core/record/output.h"

#include "core/base/command_line.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/record/slice.h"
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
        .after_round = output->after_round,
        .ledger = output->ledger,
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
    output->owes_carry = output->ledger != NULL;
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

typedef struct carry {
    gprof_output *output;
    gprof_carry_block head;
    size_t size;
    bool refused;
} carry;

static void send_carry_block(carry *self)
{
    memcpy(block, &self->head, sizeof self->head);
    self->refused =
        self->refused || !self->output->write(self->output, GPROF_BLOCK_CARRY, block, self->size);
    self->head.flags &= ~(uint64_t)GPROF_CARRY_FIRST;
    self->size = sizeof self->head;
}

static void put_carried(void *user, const gprof_carried *head, const uint64_t *words,
                        const void *data)
{
    carry *self = user;
    const size_t words_size = head->word_count * sizeof *words;
    if (self->size + sizeof *head + words_size + head->data_size > sizeof block) {
        send_carry_block(self);
    }
    uint8_t *at = mempcpy(mempcpy(block + self->size, head, sizeof *head), words, words_size);
    if (head->data_size != 0) {
        memcpy(at, data, head->data_size);
    }
    self->size += sizeof *head + words_size + head->data_size;
}

static void put_pages(carry *self)
{
    const gprof_carried head = {.kind = GPROF_CARRIED_PAGE,
                                .word_count = sizeof(gprof_carried_page) / sizeof(uint64_t)};
    for (uint32_t index = 0; index < gprof_pages_count(); index++) {
        const gprof_page_cursor *cursor = &self->output->cursors[index];
        if (cursor->serial != 0 && cursor->serial == gprof_rings_page(index)->serial) {
            const gprof_carried_page page = {index, cursor->serial, cursor->offset,
                                             cursor->finished};
            put_carried(self, &head, (const uint64_t *)&page, "");
        }
    }
}

static bool send_carry(gprof_output *output, gprof_anchor anchor, bool at_start)
{
    carry self = {.output = output, .head = {anchor, GPROF_CARRY_FIRST}, .size = sizeof self.head};
    if (at_start) {
        self.head.flags |= GPROF_CARRY_AT_START;
        put_pages(&self);
    }
    /* While a flight recorder holds its pages, the carry comes when it resumes. */
    if (!output->is_paused) {
        self.head.flags |= gprof_ledger_is_whole(output->ledger) ? 0 : GPROF_CARRY_PARTIAL;
        gprof_ledger_give(output->ledger, put_carried, &self);
    }
    send_carry_block(&self);
    return !self.refused;
}

bool gprof_output_send_tables(gprof_output *output, const gprof_start_block *start)
{
    output->start = *start;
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
    if (output->started && output->owes_carry) {
        output->owes_carry = !send_carry(output, output->round.anchor, true);
    }
    return output->started && !output->owes_carry;
}

bool gprof_output_send_head(gprof_output *output)
{
    const uint32_t registry_sent = output->registry_sent;
    const bool started = output->started;
    const bool owed_carry = output->owes_carry;
    gprof_start_block start = output->start;
    start.anchor = output->round.anchor.ns > start.anchor.ns ? output->round.anchor : start.anchor;
    start.wall_offset_ns = (int64_t)(gprof_wall_ns() - gprof_now_ns());
    start.rank = gprof_rank();
    gprof_output_restart(output);
    if (gprof_output_send_tables(output, &start)) {
        return true;
    }
    output->registry_sent = registry_sent;
    output->started = started;
    output->owes_carry = owed_carry;
    return false;
}

void gprof_output_skip(gprof_output *output, const gprof_page_view *views, size_t count,
                       uint64_t until_ticks)
{
    output->is_paused = true;
    output->skipped_ticks = until_ticks;
    if (output->ledger) {
        gprof_ledger_read(output->ledger, views, count, until_ticks, until_ticks);
        gprof_ledger_settle(output->ledger, until_ticks);
    }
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

static void send_pages(gprof_output *output, const gprof_page_view *views, size_t count,
                       uint64_t whole_ticks, bool usable)
{
    if (output->ledger) {
        gprof_ledger_read(output->ledger, views, count, whole_ticks, UINT64_MAX);
    }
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

static int compare_ends(const void *left, const void *right)
{
    const uint64_t one = ((const gprof_page_view *)left)->page->last_ticks;
    const uint64_t other = ((const gprof_page_view *)right)->page->last_ticks;
    return (one > other) - (one < other);
}

/* The end of the sealed page with which the news fills the segment; 0 if it all fits. Pages that
 * are still open at that time add a part of theirs. `sealed` is scratch space. */
static uint64_t time_to_fill(gprof_output *output, const gprof_page_view *views, size_t count,
                             uint64_t after_ticks, gprof_page_view *sealed)
{
    size_t sealed_count = 0;
    for (const gprof_page_view *view = views; view < views + count; view++) {
        if (view->sealed && view->page->last_ticks > after_ticks) {
            sealed[sealed_count++] = *view;
        }
    }
    qsort(sealed, sealed_count, sizeof *sealed, compare_ends);
    uint64_t bytes = 0;
    for (const gprof_page_view *view = sealed; view < sealed + sealed_count; view++) {
        bytes += view->committed - cursor_of(output, view)->offset;
        if (bytes >= output->room) {
            return view->page->last_ticks;
        }
    }
    return 0;
}

/* Sends what fills the segment as a round of its own, after which the next segment can begin. */
static bool send_slice(gprof_output *output, const gprof_page_view *views, size_t count,
                       uint64_t *sent_ticks)
{
    const gprof_anchor last =
        output->round.anchor.ticks != 0 ? output->round.anchor : output->start.anchor;
    const gprof_anchor now = gprof_clock_anchor();
    gprof_page_view *slice = calloc(count + 1, sizeof *slice);
    const uint64_t after_ticks = GPROF_MAX(last.ticks, *sent_ticks);
    const uint64_t ticks = slice ? time_to_fill(output, views, count, after_ticks, slice) : 0;
    if (ticks == 0 || ticks >= now.ticks) {
        free(slice);
        return false;
    }
    gprof_slice_pages(views, count, ticks, slice);
    for (size_t i = 0; i < count; i++) {
        const gprof_page_cursor *cursor = cursor_of(output, &slice[i]);
        slice[i].committed = GPROF_MAX(slice[i].committed, cursor->offset);
    }
    send_pages(output, slice, count, ticks, true);
    free(slice);
    const double share = (double)(ticks - last.ticks) / (double)(now.ticks - last.ticks);
    gprof_output_send_round(
        output, (gprof_anchor){ticks, last.ns + (uint64_t)(share * (double)(now.ns - last.ns))}, 0);
    *sent_ticks = ticks;
    return true;
}

void gprof_output_send_pages(gprof_output *output, const gprof_page_view *views, size_t count,
                             gprof_anchor anchor, bool usable)
{
    uint64_t sent_ticks = 0;
    while (usable && output->room != 0 && send_slice(output, views, count, &sent_ticks)) {
    }
    send_pages(output, views, count, anchor.ticks, usable);
}

static void send_round(gprof_output *output, gprof_anchor anchor, uint64_t flags)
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

void gprof_output_send_round(gprof_output *output, gprof_anchor anchor, uint64_t flags)
{
    send_round(output, anchor, flags);
    output->is_paused = flags & GPROF_ROUND_PAUSE;
    if (!output->ledger || flags & GPROF_ROUND_LAST) {
        return;
    }
    if (!(flags & GPROF_ROUND_RESUME)) {
        gprof_ledger_settle(output->ledger, anchor.ticks);
        output->after_round(output);
    } else if (output->skipped_ticks < anchor.ticks) {
        gprof_ledger_clear(output->ledger); /* it has not seen what went by */
    } else if (output->started) {
        send_carry(output, anchor, false);
    }
}
