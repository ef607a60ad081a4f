#include "backends/custom/objects/clock.h"

#include <math.h>
#include <string.h>

/* The model is told of device times counted from here, so that none is 0 or negative. */
#define FIRST_STAMP_NS (UINT64_C(1) << 62)

/* Times that break the host's bounds by more than this and their own error are false. */
#define TOLERANCE_NS GPROF_MS

typedef union state_words {
    gprof_custom_clock_state state;
    uint64_t words[sizeof(gprof_custom_clock_state) / sizeof(uint64_t)];
} state_words;

/* A copy is overwritten only after the version has moved on from it. */
static gprof_custom_clock_state read_state(const gprof_custom_clock *clock)
{
    state_words copy;
    uint64_t version = 0;
    do {
        version = clock->version;
        for (size_t i = 0; i < GPROF_COUNT(copy.words); i++) {
            copy.words[i] =
                atomic_load_explicit(&clock->copies[version & 1][i], memory_order_acquire);
        }
    } while (version != clock->version);
    return copy.state;
}

static void publish(gprof_custom_clock *clock, const gprof_custom_clock_state *state)
{
    state_words copy;
    memcpy(&copy, state, sizeof copy);
    const uint64_t version = clock->version + 1;
    for (size_t i = 0; i < GPROF_COUNT(copy.words); i++) {
        atomic_store_explicit(&clock->copies[version & 1][i], copy.words[i], memory_order_release);
    }
    clock->version = version;
}

/* Rounds, within limits that keep the sums of garbage stamps from overflowing. */
static int64_t rounded(double value)
{
    return llrint(GPROF_MAX(GPROF_MIN(value, 0x1p60), -0x1p60));
}

/* The shortest way from one stamp to another, on a clock that wraps. */
static int64_t ticks_between(const gprof_custom_clock *clock, uint64_t from, uint64_t to)
{
    return (int64_t)((to - from) << (64 - clock->bits)) >> (64 - clock->bits);
}

/* Ticks since the first stamp. The host's time, roughly, says how often the clock has wrapped. */
static int64_t unwrap(const gprof_custom_clock *clock, const gprof_custom_clock_state *state,
                      uint64_t ticks, uint64_t host_ns)
{
    if (state->host_ns == 0) {
        return 0;
    }
    const uint64_t expected =
        (uint64_t)rounded((double)(int64_t)(host_ns - state->host_ns) / clock->ns_per_tick);
    return (int64_t)((uint64_t)state->elapsed + expected +
                     (uint64_t)ticks_between(clock, state->ticks + expected, ticks));
}

static uint64_t device_ns(const gprof_custom_clock *clock, int64_t elapsed)
{
    return FIRST_STAMP_NS + (uint64_t)rounded((double)elapsed * clock->ns_per_tick);
}

/* A tick lasts a while, so a stamp's true moment may lie that much before the bounds. */
static void learn(const gprof_custom_clock *clock, gprof_custom_clock_state *state, uint64_t ticks,
                  uint64_t before_ns, uint64_t after_ns)
{
    state->elapsed = unwrap(clock, state, ticks, after_ns);
    state->ticks = ticks;
    state->host_ns = after_ns;
    const uint64_t tick_ns = clock->ns_per_tick > 1 ? (uint64_t)rounded(clock->ns_per_tick) : 0;
    gprof_device_clock_observe(&state->model, device_ns(clock, state->elapsed),
                               before_ns - GPROF_MIN(tick_ns, before_ns), after_ns);
}

void gprof_custom_clock_sync(gprof_custom_clock *clock, uint64_t ticks, uint64_t before_ns,
                             uint64_t after_ns)
{
    if (clock->ns_per_tick != 0 && before_ns != 0 && before_ns <= after_ns &&
        gprof_claim_take(&clock->claim, GPROF_MS)) {
        gprof_custom_clock_state state = read_state(clock);
        learn(clock, &state, ticks, before_ns, after_ns);
        state.is_synced = true;
        publish(clock, &state);
        gprof_claim_give_back(&clock->claim);
    }
}

/* With no reading of the clock, each piece of work bounds it: it started after it was issued, and
 * early enough to have ended when it was seen to. */
static gprof_custom_clock_state learn_from_work(gprof_custom_clock *clock, uint64_t start_ticks,
                                                uint64_t issued_ns, uint64_t latest_start_ns)
{
    const bool may_publish = gprof_claim_take(&clock->claim, 0);
    gprof_custom_clock_state state = read_state(clock);
    learn(clock, &state, start_ticks, issued_ns, GPROF_MAX(latest_start_ns, issued_ns));
    if (may_publish) {
        publish(clock, &state);
        gprof_claim_give_back(&clock->claim);
    }
    return state;
}

/* Moves times that break the bounds by a little back between them, and keeps their length. */
static bool confine(gprof_custom_times *times, uint64_t issued_ns, uint64_t seen_ns)
{
    const uint64_t whole = times->end_ns - times->start_ns;
    const uint64_t duration = GPROF_MIN(whole, seen_ns - issued_ns);
    const uint64_t start = GPROF_MAX(GPROF_MIN(times->start_ns, seen_ns - duration), issued_ns);
    const uint64_t shift = GPROF_MAX(start, times->start_ns) - GPROF_MIN(start, times->start_ns);
    const uint64_t moved = GPROF_MAX(shift, whole - duration);
    if (times->end_ns < times->start_ns || moved > times->error_ns + TOLERANCE_NS) {
        return false;
    }
    *times = (gprof_custom_times){start, start + duration, GPROF_MAX(times->error_ns, moved)};
    return true;
}

bool gprof_custom_clock_map(gprof_custom_clock *clock, uint64_t start_ticks, uint64_t end_ticks,
                            uint64_t issued_ns, uint64_t seen_ns, gprof_custom_times *times)
{
    if (clock->ns_per_tick == 0) {
        *times = (gprof_custom_times){start_ticks, end_ticks, 0};
        return confine(times, issued_ns, seen_ns);
    }
    const double ticks = (double)ticks_between(clock, start_ticks, end_ticks);
    const int64_t nominal_ns = rounded(ticks * clock->ns_per_tick);
    const uint64_t window_ns = seen_ns - issued_ns;
    if (ticks < 0 || (uint64_t)nominal_ns > window_ns + window_ns / 1024 + TOLERANCE_NS) {
        return false;
    }
    gprof_custom_clock_state state = read_state(clock);
    if (!state.is_synced && issued_ns != 0) {
        state = learn_from_work(clock, start_ticks, issued_ns,
                                seen_ns - GPROF_MIN((uint64_t)nominal_ns, window_ns));
    }
    if (state.host_ns == 0) {
        return false;
    }
    const int64_t elapsed = unwrap(clock, &state, start_ticks, seen_ns - (uint64_t)nominal_ns);
    times->start_ns =
        gprof_device_clock_to_host(&state.model, device_ns(clock, elapsed), &times->error_ns);
    times->end_ns =
        times->start_ns + (uint64_t)rounded((double)nominal_ns * (1 + state.model.drift));
    return confine(times, issued_ns, seen_ns);
}

uint64_t gprof_ticks_at(gprof_anchor now, uint64_t ns)
{
    const gprof_anchor origin = gprof_clock_origin();
    const double rate =
        (double)(now.ticks - origin.ticks) / (double)GPROF_MAX(now.ns - origin.ns, 1);
    const uint64_t ago = (uint64_t)rounded((double)(now.ns - ns) * rate);
    return now.ticks - GPROF_MIN(ago, now.ticks);
}
