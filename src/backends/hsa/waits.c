/* Stalls: the time that the host stands still inside the runtime. */
#include "backends/hsa/objects.h"

uint64_t gprof_hsa_stall_begin(void)
{
    return gprof_needs() & GPROF_NEED_STALLS ? gprof_ticks() : 0;
}

void gprof_hsa_stall_end(uint64_t start_ticks, gprof_hsa_row function, gprof_stall_cause cause,
                         uint64_t queue, uint64_t correlation)
{
    gprof_thread *thread = start_ticks != 0 ? gprof_hsa_thread() : NULL;
    if (!thread) {
        return;
    }
    const uint64_t end_ticks = gprof_ticks();
    const gprof_stall_event event = {.cause = cause,
                                     .backend = gprof_intern_text("hsa"),
                                     .name = gprof_intern_text(gprof_hsa_function_name(function)),
                                     .start_ticks = start_ticks,
                                     .end_ticks = end_ticks,
                                     .queue = queue,
                                     .correlation = correlation};
    gprof_emit_stall(thread, &event);
}

/* A wait with no timeout is a poll. */
static uint64_t begin_wait(uint64_t timeout)
{
    return timeout != 0 ? gprof_hsa_stall_begin() : 0;
}

#define SIGNAL_WAIT(function)                                                                      \
    static hsa_signal_value_t on_##function(hsa_signal_t handle, hsa_signal_condition_t condition, \
                                            hsa_signal_value_t value, uint64_t timeout,            \
                                            hsa_wait_state_t state)                                \
    {                                                                                              \
        const gprof_hsa_signal *signal = gprof_handle_map_find(&gprof_hsa_signals, handle.handle); \
        const uint64_t queue = signal ? GPROF_LOAD(signal->queue) : 0;                             \
        const uint64_t start = begin_wait(timeout);                                                \
        const hsa_signal_value_t seen =                                                            \
            gprof_hsa_next.function(handle, condition, value, timeout, state);                     \
        gprof_hsa_stall_end(start, gprof_row_##function, GPROF_STALL_WAIT, queue, 0);              \
        return seen;                                                                               \
    }
SIGNAL_WAIT(hsa_signal_wait_relaxed)
SIGNAL_WAIT(hsa_signal_wait_scacquire)

#define GROUP_WAIT(function)                                                                    \
    static hsa_status_t on_##function(hsa_signal_group_t group,                                 \
                                      const hsa_signal_condition_t *conditions,                 \
                                      const hsa_signal_value_t *values, hsa_wait_state_t state, \
                                      hsa_signal_t *signal, hsa_signal_value_t *value)          \
    {                                                                                           \
        const uint64_t start = gprof_hsa_stall_begin();                                         \
        const hsa_status_t status =                                                             \
            gprof_hsa_next.function(group, conditions, values, state, signal, value);           \
        gprof_hsa_stall_end(start, gprof_row_##function, GPROF_STALL_WAIT, 0, 0);               \
        return status;                                                                          \
    }
GROUP_WAIT(hsa_signal_group_wait_any_relaxed)
GROUP_WAIT(hsa_signal_group_wait_any_scacquire)

static uint32_t wait_any(uint32_t count, hsa_signal_t *signals, hsa_signal_condition_t *conditions,
                         hsa_signal_value_t *values, uint64_t timeout, hsa_wait_state_t state,
                         hsa_signal_value_t *value)
{
    const uint64_t start = begin_wait(timeout);
    const uint32_t index = gprof_hsa_next.hsa_amd_signal_wait_any(count, signals, conditions,
                                                                  values, timeout, state, value);
    gprof_hsa_stall_end(start, gprof_row_hsa_amd_signal_wait_any, GPROF_STALL_WAIT, 0, 0);
    return index;
}

void gprof_hsa_wait_hooks(gprof_hsa_table *hooks, uint32_t needs)
{
    if (needs & GPROF_NEED_STALLS) {
        hooks->hsa_signal_wait_relaxed = on_hsa_signal_wait_relaxed;
        hooks->hsa_signal_wait_scacquire = on_hsa_signal_wait_scacquire;
        hooks->hsa_signal_group_wait_any_relaxed = on_hsa_signal_group_wait_any_relaxed;
        hooks->hsa_signal_group_wait_any_scacquire = on_hsa_signal_group_wait_any_scacquire;
        hooks->hsa_amd_signal_wait_any = wait_any;
    }
}
