/* The slow path of a thread's ring. */
#include "core/record/stream.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/record/drain.h"
#include "core/record/flight.h"
#include "core/record/recorder.h"
#include "core/record/rings.h"

#include <sys/prctl.h>

/* A record that starts below the limit leaves room for itself and for a `repeat` after it. */
#define PAGE_LIMIT (GPROF_PAGE_ROOM - 2 * GPROF_WIRE_RECORD_MAX)

static bool has_live_page(const gprof_stream *stream, uint32_t generation)
{
    return stream->page && stream->generation == generation;
}

/* A run of polls that was pending on a page that the drain took went with that page. */
static void enter(gprof_stream *stream)
{
    if (!gprof_page_enter(&stream->hold)) {
        stream->page = NULL;
        stream->repeats = 0;
    }
}

static void end_repeats(gprof_stream *stream)
{
    if (stream->repeats != 0 && stream->page) {
        gprof_stream_put(stream, gprof_kind_repeat, GPROF_LOAD(stream->page->repeat_ticks),
                         &stream->repeats, 1, NULL, 0);
    }
    stream->repeats = 0;
}

static void hand_over(gprof_stream *stream)
{
    GPROF_STORE(stream->hold.limit, 0);
    if (stream->page) {
        stream->page->last_ticks = stream->base.ticks;
        gprof_page_hand_over(stream->page, stream->generation);
        stream->page = NULL;
        gprof_drain_page_sealed();
    }
}

static bool take_page(gprof_stream *stream, uint32_t generation)
{
    static _Atomic uint32_t last_id;
    if (stream->generation != generation || stream->id == 0) {
        stream->generation = generation;
        stream->id = ++last_id;
        stream->page_count = 0;
        prctl(PR_GET_NAME, stream->name);
    }

    /* Under a flight recorder the pool grows, if it may, where a thread would otherwise wait. */
    const bool flies = gprof_flight_is_on();
    gprof_page_wait wait = {.allowed = stream->may_not_wait == 0 && !stream->in_signal};
    do {
        gprof_drain_prepare_wait(&wait);
        stream->page = gprof_page_take(generation, stream->id, stream->page_count + 1, stream->tid,
                                       stream->in_signal);
    } while (!stream->page && gprof_pages_generation() == generation &&
             (flies ? gprof_pages_grow() : gprof_drain_wait(&wait)));
    gprof_drain_page_wanted();
    if (!stream->page) {
        return false;
    }

    stream->page_count++;
    stream->call_runs = gprof_page_call_runs(stream->page);
    stream->call_run = stream->call_runs->runs;
    stream->brief_epoch = 0;
    __atomic_store_n(&stream->hold.cursor, &stream->page->bytes[0], __ATOMIC_RELEASE);
    gprof_delta_base_restart(&stream->base);
    return true;
}

bool gprof_stream_make_room(gprof_stream *stream, uint32_t kind, size_t data_size)
{
    GPROF_KEEP_ERRNO;
    if (!stream->in_signal) {
        gprof_rings_await_change();
    }
    enter(stream);
    end_repeats(stream);
    const gprof_wire_role role = gprof_wire_role_of(kind);
    if (!(gprof_pages_generation() & 1) && role == GPROF_ROLE_RECORD && !stream->in_signal) {
        gprof_recorder_open_late();
    }
    const uint32_t generation = gprof_pages_generation();
    if (!(generation & 1)) {
        hand_over(stream);
        return false;
    }

    if (!has_live_page(stream, generation) ||
        stream->hold.cursor + data_size >= stream->page->bytes + PAGE_LIMIT) {
        hand_over(stream);
        if (!take_page(stream, generation)) {
            if (role != GPROF_ROLE_BOOKKEEPING) {
                gprof_pages_header()->dropped[role]++;
            }
            return false;
        }
        /* Its time of 0 puts it first in the reader's order. */
        const uint64_t none = 0;
        gprof_stream_put(stream, gprof_kind_thread, 0, &none, 1, stream->name,
                         strlen(stream->name));
    }

    /* Whoever clears the limit has changed what is read after this store, so no change is missed.
     */
    stream->hold.limit = (uintptr_t)stream->page->bytes + PAGE_LIMIT;
    if (gprof_pages_generation() != generation || gprof_rings_are_changing()) {
        stream->hold.limit = 0;
    }
    GPROF_STORE(stream->hold.writing, (uintptr_t)stream->hold.cursor);
    gprof_page_leave(&stream->hold, stream->page);
    gprof_drain_rouse();
    return true;
}

uint64_t gprof_stream_position(const gprof_stream *stream)
{
    if (!stream->page) {
        return 0;
    }
    return GPROF_LOAD(stream->page->serial) << 16 |
           (uint64_t)(stream->hold.cursor - stream->page->bytes);
}

bool gprof_stream_repeat(gprof_stream *stream, uint64_t written, uint64_t end_ticks)
{
    enter(stream);
    const bool repeats = has_live_page(stream, gprof_pages_generation()) &&
                         !gprof_rings_are_changing() && gprof_stream_position(stream) == written;
    if (repeats) {
        /* The next record then takes the slow path, which writes the count before it. */
        GPROF_STORE(stream->hold.limit, 0);
        GPROF_STORE(stream->page->repeat_ticks, end_ticks);
        atomic_store_explicit(&stream->page->repeats, ++stream->repeats << 16 | (written & 0xffff),
                              memory_order_release);
    }
    gprof_page_leave(&stream->hold, stream->page);
    return repeats;
}

void gprof_stream_end(gprof_stream *stream)
{
    if (stream->id != 0 && stream->generation == gprof_pages_generation()) {
        const uint64_t none = 0;
        gprof_stream_write(stream, gprof_kind_thread_end, gprof_ticks(), &none, 1, NULL, 0);
    }
    enter(stream);
    hand_over(stream);
    stream->repeats = 0;
    stream->id = 0;
}
