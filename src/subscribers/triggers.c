#include "subscribers/triggers.h"

#include "core/base/error.h"
#include "core/record/trigger.h"
#include "switch/module.h"

#include <gprof/lifecycle.h>
#include <inttypes.h>
#include <stdio.h>

#define PEERS 32
#define FEWEST_PEERS 8

/* A scheduler's hiccup makes any very short step many times slower than its peers. */
#define LEAST_EXCESS_NS (5 * GPROF_MS)

typedef struct trigger_settings {
    double step_ms;
    double step_factor;
} trigger_settings;

static const gprof_config_key keys[] = {
    {.name = "flight.step_ms",
     .type = GPROF_KEY_NUMBER,
     .offset = offsetof(trigger_settings, step_ms),
     .most = 1000000000,
     .help = "trigger on a step that takes longer than this; 0: never"},
    {.name = "flight.step_factor",
     .type = GPROF_KEY_NUMBER,
     .offset = offsetof(trigger_settings, step_factor),
     .initial = "3",
     .most = 1000000,
     .help = "trigger on a step this many times as long as most of the last 32; 0: never"},
    {0},
};

static _Atomic uint64_t threshold_ns;
static _Atomic double factor;
static _Atomic uint64_t peers[PEERS];
static _Atomic uint64_t peer_count;

/* Longer than the factor times the median, which takes a count and no sorting. */
static bool is_slower_than_peers(uint64_t ns)
{
    const uint64_t seen = peer_count++;
    const uint64_t count = GPROF_MIN(seen, PEERS);
    const double times = GPROF_LOAD(factor);
    uint64_t outrun = 0;
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t peer = GPROF_LOAD(peers[i]);
        outrun += (double)ns > (double)peer * times && ns > peer + LEAST_EXCESS_NS;
    }
    GPROF_STORE(peers[seen % PEERS], ns);
    return times > 0 && count >= FEWEST_PEERS && outrun > count / 2;
}

void gprof_triggers_step_ended(uint64_t step, uint64_t start_ticks, uint64_t end_ticks)
{
    if (!gprof_flight_is_on()) {
        return;
    }
    const uint64_t ns = gprof_ticks_between_ns(start_ticks, end_ticks);
    const uint64_t threshold = GPROF_LOAD(threshold_ns);
    if (is_slower_than_peers(ns) || (threshold != 0 && ns > threshold)) {
        GPROF_KEEP_ERRNO;
        char reason[64];
        snprintf(reason, sizeof reason, "step %" PRIu64 " took %" PRIu64 " us", step,
                 ns / GPROF_US);
        gprof_flight_trigger(reason);
    }
}

void gprof_trigger(const char *reason)
{
    gprof_flight_trigger(reason);
}

static void on_fault(gprof_thread *thread, const gprof_fault_event *fault)
{
    (void)thread;
    gprof_flight_trigger(gprof_tables_text(&gprof_registry, fault->name));
}

static bool is_on(uint32_t *needs)
{
    *needs = 0;
    return gprof_flight_is_on();
}

static void apply(const void *data)
{
    const trigger_settings *settings = data;
    threshold_ns = (uint64_t)(settings->step_ms * (double)GPROF_MS);
    factor = settings->step_factor;
    peer_count = 0;
}

static const gprof_config_section section = {
    .keys = keys, .size = sizeof(trigger_settings), .apply = apply};
static const gprof_listener listener = {.is_on = is_on, .on_fault = on_fault};

const gprof_module gprof_triggers_module = {
    .name = "triggers", .config = &section, .listener = &listener};
