/* The skim must tell the ledger what decoding every record would. */
#include "core/record/skim.h"
#include "core.h"
#include "core/calls/writer.h"

CORE_SUITE(skim);

/* What a thread has open, and a digest of the other records. */
typedef struct outline {
    struct {
        uint64_t name;
        uint64_t ticks;
    } open[GPROF_BRIEF_DEPTH];
    uint64_t digest;
} outline;

static size_t taken;
static gprof_skim_scratch scratch;

static void take(void *user, const gprof_wire_record *record, const gprof_delta_base *base)
{
    (void)base;
    outline *seen = user;
    taken++;
    if (gprof_wire_is_brief(record->kind)) {
        const bool enters = record->kind == gprof_kind_range_enter;
        const uint64_t depth = record->words[enters];
        memset(seen->open + depth, 0, (GPROF_BRIEF_DEPTH - depth) * sizeof *seen->open);
        seen->open[depth].name = enters ? record->words[0] : 0;
        seen->open[depth].ticks = enters ? record->ticks : 0;
    } else if (record->kind == gprof_kind_span_end) {
        seen->digest = gprof_hash(seen, sizeof *seen, record->ticks + record->words[0]);
    }
}

static outline decoded(const gprof_page_view *view, uint64_t until_ticks)
{
    static gprof_delta_base base;
    memset(&base, 0, sizeof base);
    outline seen = {0};
    gprof_wire_record record;
    const uint8_t *end = view->page->bytes + view->committed;
    for (const uint8_t *at = view->page->bytes; at < end;) {
        cr_assert_not_null(at = gprof_wire_decode(at, end, &base, &record));
        if (record.ticks <= until_ticks) {
            take(&seen, &record, &base);
        }
    }
    return seen;
}

typedef struct writer {
    gprof_thread *thread;
    uint64_t ticks;
    uint64_t random;
    uint64_t depth;
} writer;

static uint64_t draw(writer *self, uint64_t limit)
{
    self->random = self->random * 6364136223846793005u + 1442695040888963407u;
    return (self->random >> 20) % limit;
}

static bool has_room(const writer *self)
{
    const gprof_stream *stream = &self->thread->stream;
    return stream->hold.cursor < stream->page->bytes + GPROF_PAGE_ROOM - 1200;
}

static void write_other(writer *self)
{
    GPROF_WRITE(self->thread, span_end, self->ticks += draw(self, 100), .id = draw(self, 1000));
}

static writer on_a_new_page(uint64_t seed)
{
    writer self = {.thread = gprof_thread_self(), .random = seed};
    gprof_stream_end(&self.thread->stream);
    write_other(&self);
    return self;
}

static void write_calls(writer *self, uint64_t count)
{
    for (; count > 0 && has_room(self); count--) {
        uint64_t words[GPROF_WIRE_WORDS] = {[5] = draw(self, 3) << draw(self, 63)};
        const unsigned size = 6 + (unsigned)draw(self, GPROF_WIRE_WORDS - 5);
        const uint32_t function = (uint32_t)draw(self, 200);
        const uint64_t start = self->ticks;
        self->ticks += draw(self, 10000);
        if (draw(self, 20) == 0) {
            gprof_stream_write(&self->thread->stream, GPROF_KIND_FIRST_CALL + function, self->ticks,
                               words, size, "data", 4);
        } else {
            gprof_call_write(self->thread, words, size, start, self->ticks, function, 0);
        }
    }
}

static void write_brief(writer *self, bool enters)
{
    gprof_stream *stream = &self->thread->stream;
    const uint64_t elapsed = draw(self, GPROF_BRIEF_TICKS);
    cr_assert(gprof_stream_has_room(stream, 0) ||
              gprof_stream_make_room(stream, gprof_kind_range_enter, 0));
    stream->base.ticks = self->ticks += elapsed;
    uint8_t *at = stream->hold.cursor;
    const gprof_brief_forms forms = gprof_brief_forms_at(enters ? self->depth++ : --self->depth);
    gprof_stream_commit(stream, enters ? gprof_wire_enter(at, &forms, elapsed, draw(self, 1 << 19))
                                       : gprof_wire_leave(at, &forms, elapsed));
}

static gprof_page_view view_of(const writer *self, bool sealed)
{
    gprof_page_view view = {.sealed = sealed};
    gprof_page_look(self->thread->stream.page, &view);
    return view;
}

Test(skim, agrees_with_decoding_while_a_page_fills)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    for (uint64_t seed = 1; seed <= 60; seed++) {
        writer self = on_a_new_page(seed);
        outline seen = {0};
        gprof_skim_place place = {0};
        uint64_t until = 0;
        gprof_page_view earlier = view_of(&self, false);
        for (bool is_full = false; !is_full;) {
            write_calls(&self, draw(&self, draw(&self, 4) == 0 ? 200 : 3));
            for (uint64_t left = draw(&self, 8); left > 0; left--) {
                write_brief(&self, self.depth == 0 ||
                                       (self.depth < GPROF_BRIEF_DEPTH && draw(&self, 5) < 3));
            }
            if (draw(&self, 3) == 0) {
                write_other(&self);
            }
            /* The drain's view is older than the page, and a flight recorder stops at a time. */
            is_full = !has_room(&self);
            const gprof_page_view view = is_full ? view_of(&self, true) : earlier;
            earlier = view_of(&self, false);
            until = is_full ? UINT64_MAX : until + draw(&self, 2 * (self.ticks + 1)) / 8;
            gprof_skim_page(&scratch, &view, &place, until, take, &seen);
            const outline expected = decoded(&view, until);
            cr_assert_arr_eq(&seen, &expected, sizeof seen, "seed %d", (int)seed);
        }
    }
}

Test(skim, does_not_read_a_run_of_calls)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    writer self = on_a_new_page(1);
    uint8_t *runs[3];
    for (size_t i = 0; i < GPROF_COUNT(runs); i++) {
        write_other(&self);
        runs[i] = self.thread->stream.hold.cursor;
        write_calls(&self, 150);
    }
    const gprof_page_view view = view_of(&self, false);
    const outline expected = decoded(&view, UINT64_MAX);

    /* These bytes now end any decoding that comes to them. */
    gprof_lock(GPROF_LOCK_RECORDER);
    for (size_t i = 0; i < GPROF_COUNT(runs); i++) {
        memset(runs[i] + 100, 0xf0, 100);
    }
    gprof_unlock(GPROF_LOCK_RECORDER);
    outline seen = {0};
    gprof_skim_page(&scratch, &view, &(gprof_skim_place){0}, UINT64_MAX, take, &seen);
    cr_assert_arr_eq(&seen, &expected, sizeof seen);
}

Test(skim, ranges_that_end_cost_the_ledger_one_record)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    writer self = on_a_new_page(1);
    for (int i = 0; i < 1000; i++) {
        write_brief(&self, i % 2 == 0);
    }
    const gprof_page_view view = view_of(&self, false);
    gprof_skim_page(&scratch, &view, &(gprof_skim_place){0}, UINT64_MAX, take, &(outline){0});
    assert_count(taken, 3); /* with the thread's record and the page's first */
}

Test(skim, each_writer_of_calls_reads_back)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    for (unsigned count = GPROF_CALL_HEAD_WORDS + 1; count <= GPROF_WIRE_WORDS; count++) {
        writer self = on_a_new_page(count);
        gprof_stream *stream = &self.thread->stream;
        gprof_delta_base *base = memset(&scratch.base, 0, sizeof *base);
        base->ticks = self.ticks;
        while (has_room(&self)) {
            uint64_t words[GPROF_WIRE_WORDS];
            for (unsigned i = 0; i < count; i++) {
                words[i] = draw(&self, 3) << draw(&self, 64);
            }
            const uint64_t ticks = words[0];
            const uint64_t end = self.ticks += draw(&self, 20000) - 2000;
            const uint32_t function =
                (uint32_t)draw(&self, 2) * (uint32_t)draw(&self, GPROF_FUNCTION_LIMIT);
            self.thread->correlation = words[1];
            self.thread->op = (gprof_entry)(words[2] %= 1000);
            words[3] = gprof_call_context(GPROF_NO_STEP, 0);
            const uint8_t *at = stream->hold.cursor;
            gprof_call_write(self.thread, words, count, end - ticks, end, function, words[4]);
            gprof_wire_record record;
            cr_assert_eq(gprof_wire_decode(at, stream->hold.cursor, base, &record),
                         stream->hold.cursor);
            cr_assert(record.kind == GPROF_KIND_FIRST_CALL + function && record.ticks == end);
            cr_assert_arr_eq(record.words, words, count * sizeof *words);
        }
    }
}
