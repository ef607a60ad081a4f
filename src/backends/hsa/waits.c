/* Stalls: the time that the host stands still inside the runtime. */
#include "backends/hsa/signals.h"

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
static uint64_t begin_wait(const gprof_hsa_signal *signal, uint64_t timeout)
{
    return timeout != 0 && !gprof_hsa_signal_is_claimed(signal) ? gprof_hsa_stall_begin() : 0;
}

#define SIGNAL_WAIT(function)                                                                      \
    static hsa_signal_value_t on_##function(hsa_signal_t handle, hsa_signal_condition_t condition, \
                                            hsa_signal_value_t value, uint64_t timeout,            \
                                            hsa_wait_state_t state)                                \
    {                                                                                              \
        const gprof_hsa_signal *signal = gprof_handle_map_find(&gprof_hsa_signals, handle.handle); \
        const uint64_t queue = signal ? GPROF_LOAD(signal->queue) : 0;                             \
        const uint64_t start = begin_wait(signal, timeout);                                        \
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

#define LIST_WAIT(function)                                                                       \
    static uint32_t on_##function(uint32_t count, hsa_signal_t *signals,                          \
                                  hsa_signal_condition_t *conditions, hsa_signal_value_t *values, \
                                  uint64_t timeout, hsa_wait_state_t state,                       \
                                  hsa_signal_value_t *seen)                                       \
    {                                                                                             \
        const uint64_t first = count > 0 && signals ? signals->handle : 0;                        \
        const uint64_t start =                                                                    \
            begin_wait(gprof_handle_map_find(&gprof_hsa_signals, first), timeout);                \
        const uint32_t result =                                                                   \
            gprof_hsa_next.function(count, signals, conditions, values, timeout, state, seen);    \
        gprof_hsa_stall_end(start, gprof_row_##function, GPROF_STALL_WAIT, 0, 0);                 \
        return result;                                                                            \
    }
LIST_WAIT(hsa_amd_signal_wait_any)
LIST_WAIT(hsa_amd_signal_wait_all)

void gprof_hsa_wait_hooks(gprof_hsa_table *hooks, uint32_t needs)
{
    if (needs & GPROF_NEED_STALLS) {
        hooks->hsa_signal_wait_relaxed = on_hsa_signal_wait_relaxed;
        hooks->hsa_signal_wait_scacquire = on_hsa_signal_wait_scacquire;
        hooks->hsa_signal_group_wait_any_relaxed = on_hsa_signal_group_wait_any_relaxed;
        hooks->hsa_signal_group_wait_any_scacquire = on_hsa_signal_group_wait_any_scacquire;
        hooks->hsa_amd_signal_wait_any = on_hsa_amd_signal_wait_any;
        hooks->hsa_amd_signal_wait_all = on_hsa_amd_signal_wait_all;
    }
}
