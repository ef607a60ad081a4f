#include "backends/hsa/commands/stamps.h"

#define OBSERVE_EVERY_NS (50 * GPROF_MS)

/* ROCr extrapolates from a few readings of both clocks. A stamp further off than this is false. */
#define TOLERANCE_NS GPROF_MS

static gprof_device_clock system_clock;
static uint64_t frequency;
static uint64_t observed_ns;

static uint64_t to_ns(uint64_t ticks)
{
    return ticks / frequency * GPROF_SECOND + ticks % frequency * GPROF_SECOND / frequency;
}

/* The tightest of a few readings counts, since any one may be interrupted. */
static void observe(void)
{
    GPROF_HSA_DRIVER(hsa_system_get_info)(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency);
    for (int i = 0; i < 3 && frequency != 0; i++) {
        uint64_t ticks = 0;
        const uint64_t before_ns = gprof_now_ns();
        GPROF_HSA_DRIVER(hsa_system_get_info)(HSA_SYSTEM_INFO_TIMESTAMP, &ticks);
        observed_ns = gprof_now_ns();
        gprof_device_clock_observe(&system_clock, to_ns(ticks), before_ns,
                                   observed_ns + GPROF_SECOND / frequency);
    }
}

bool gprof_hsa_read_stamps(const gprof_hsa_lane *lane, const gprof_hsa_command *command,
                           hsa_amd_profiling_async_copy_time_t *stamps)
{
    if (lane->is_copies) {
        return GPROF_HSA_DRIVER(hsa_amd_profiling_get_async_copy_time)(command->signal, stamps) ==
               HSA_STATUS_SUCCESS;
    }
    const amd_signal_t *raw = gprof_hsa_raw(command->signal);
    hsa_amd_profiling_dispatch_time_t time = {0};
    if (raw->start_ts != 0 && raw->end_ts != 0) {
        GPROF_HSA_DRIVER(hsa_amd_profiling_get_dispatch_time)
        (lane->agent->handle, command->signal, &time);
    }
    *stamps = (hsa_amd_profiling_async_copy_time_t){time.start, time.end};
    return true;
}

void gprof_hsa_place_stamps(gprof_hsa_lane *lane, const gprof_hsa_command *command,
                            const hsa_amd_profiling_async_copy_time_t *stamps,
                            gprof_complete_event *event)
{
    const uint64_t seen_ns = gprof_now_ns();
    if (seen_ns > observed_ns + OBSERVE_EVERY_NS) {
        observe();
    }
    event->flags = GPROF_FLAG_FALSE_STAMPS;
    if (frequency == 0 || stamps->start == 0 || stamps->end < stamps->start) {
        return;
    }
    uint64_t error_ns;
    const uint64_t mapped =
        gprof_device_clock_to_host(&system_clock, to_ns(stamps->start), &error_ns);
    const uint64_t measured = to_ns(stamps->end - stamps->start);

    /* It ran after it was submitted and before it was seen to end. Move it there, whole if it fits.
     */
    const uint64_t earliest =
        GPROF_MAX(command->pending.before_ns, command->waits_for_earlier ? lane->last_end_ns : 0);
    const uint64_t duration = GPROF_MIN(measured, seen_ns - earliest);
    const uint64_t start = GPROF_MIN(GPROF_MAX(mapped, earliest), seen_ns - duration);
    const uint64_t moved =
        GPROF_MAX(start, mapped) - GPROF_MIN(start, mapped) + measured - duration;
    if (moved > TOLERANCE_NS + error_ns) {
        return;
    }
    event->flags = GPROF_FLAG_TIMED;
    event->queued_ns = event->submitted_ns = command->pending.before_ns;
    event->start_ns = start;
    event->end_ns = start + duration;
    event->error_ns = error_ns + moved;
    lane->last_end_ns = GPROF_MAX(lane->last_end_ns, event->end_ns);
}
