#include "core/record/flight.h"

#include "core/record/note.h"

static struct {
    _Atomic uint64_t keep_ns;
    _Atomic uint64_t after_ns;
    _Atomic bool triggered;
} shared;

static struct {
    bool holding;
    bool wrote; /* in this round */
    uint64_t write_until_ns;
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

bool gprof_flight_retains(const gprof_page_view *view, gprof_anchor now, size_t newer)
{
    if (flight.wrote) {
        return false;
    }
    /* A quarter of the pool stays free for writers. */
    const uint64_t last_ticks = view->page->last_ticks;
    const uint64_t age_ns = gprof_ticks_between_ns(last_ticks, now.ticks);
    if (age_ns < shared.keep_ns && newer <= (size_t)gprof_pages_usable() * 3 / 4) {
        return true;
    }
    if (last_ticks > flight.horizon.ticks) {
        flight.horizon = (gprof_anchor){last_ticks, now.ns - age_ns};
    }
    return false;
}

bool gprof_flight_is_settled(void)
{
    return flight.holding || !gprof_flight_is_on();
}
