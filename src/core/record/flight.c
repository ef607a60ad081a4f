#include "core/record/flight.h"

#include "core/record/note.h"

#include <stdlib.h>

static struct {
    _Atomic uint64_t keep_ns;
    _Atomic uint64_t after_ns;
    _Atomic bool triggered;
} shared;

static struct {
    bool holding;
    bool wrote; /* in this round */
    uint64_t write_until_ns;
    size_t first_page_count;
    gprof_anchor horizon;
} flight;

void gprof_flight_configure(const gprof_flight_settings *settings)
{
    shared.keep_ns = settings->keep_ms * GPROF_MS;
    shared.after_ns = settings->after_ms * GPROF_MS;
    if (settings->keep_ms != 0) {
        gprof_note_gap(
            "flight_recorder",
            "a flight recorder wrote this trace: it holds only the time around triggers");
    }
}

bool gprof_flight_is_on(void)
{
    return GPROF_LOAD(shared.keep_ns) != 0;
}

void gprof_flight_request(void)
{
    shared.triggered = true;
}

void gprof_flight_begin(void)
{
    flight.holding = false;
    flight.write_until_ns = 0;
    flight.first_page_count = gprof_pages_count();
    flight.horizon = gprof_clock_origin();
    shared.triggered = false;
}

gprof_flight_plan gprof_flight_next(gprof_anchor now, bool has_records)
{
    /* The trace is opened before the config that turns this on is applied. */
    flight.holding |= gprof_flight_is_on() && !has_records;
    const bool triggered = atomic_exchange(&shared.triggered, false);
    if (triggered) {
        flight.write_until_ns = now.ns + shared.after_ns;
    }
    gprof_flight_plan plan = {
        .resumes = flight.holding && (triggered || !gprof_flight_is_on()),
        .horizon = flight.horizon,
    };
    plan.writes = plan.resumes || !flight.holding;
    plan.pauses = plan.writes && gprof_flight_is_on() && now.ns >= flight.write_until_ns;
    flight.holding = !plan.writes || plan.pauses;
    flight.wrote = plan.writes;
    if (plan.pauses) {
        flight.horizon = now;
    }
    return plan;
}

static int latest_first(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a < b) - (a > b);
}

/* A quarter of the pool stays free, so that writers need not wait. What the pool has grown by is
 * theirs too. */
static size_t most_to_keep(size_t held)
{
    const size_t share = (size_t)gprof_pages_usable() * 3 / 4;
    return GPROF_MIN(share - GPROF_MIN(held, share), flight.first_page_count * 3 / 4);
}

uint64_t gprof_flight_advance(const gprof_page_view *views, size_t count, gprof_anchor now)
{
    if (flight.wrote) {
        return UINT64_MAX;
    }
    /* Pages go by when they end. A quiet thread's page may be taken early and hold the latest. */
    static uint64_t ends[GPROF_PAGE_LIMIT];
    size_t sealed = 0;
    for (size_t i = 0; i < count; i++) {
        if (views[i].sealed) {
            ends[sealed++] = views[i].page->last_ticks;
        }
    }
    qsort(ends, sealed, sizeof *ends, latest_first);
    const size_t most = most_to_keep(count - sealed);
    for (size_t i = 0; i < sealed && ends[i] > flight.horizon.ticks; i++) {
        const uint64_t ticks = GPROF_MIN(ends[i], now.ticks);
        const uint64_t age_ns = gprof_ticks_between_ns(ticks, now.ticks);
        if (i >= most || age_ns >= shared.keep_ns) {
            flight.horizon = (gprof_anchor){ticks, now.ns - age_ns};
            gprof_pages_header()->horizon_ticks = ticks;
            break;
        }
    }
    return flight.horizon.ticks;
}

bool gprof_flight_is_settled(void)
{
    return flight.holding || !gprof_flight_is_on();
}
