/* Stalls: the time that the host stands still inside the runtime. */
#include "backends/hsa/commands/harvest.h"
#include "backends/hsa/commands/signal.h"

/* A wait with no timeout is a poll. */
static uint64_t begin_wait(const gprof_hsa_signal *signal, uint64_t timeout)
{
    return timeout != 0 && !gprof_hsa_signal_is_claimed(signal) ? gprof_stall_start() : 0;
}

static bool is_met(hsa_signal_value_t seen, hsa_signal_condition_t condition,
                   hsa_signal_value_t value)
{
    switch (condition) {
    case HSA_SIGNAL_CONDITION_EQ:
        return seen == value;
    case HSA_SIGNAL_CONDITION_NE:
        return seen != value;
    case HSA_SIGNAL_CONDITION_LT:
        return seen < value;
    case HSA_SIGNAL_CONDITION_GTE:
        return seen >= value;
    default:
        return true;
    }
}

/* A host that spins on a signal that we owe it may keep the harvest off the processor for a whole
 * time slice. So it watches our signal too, and harvests itself. Returns what is left of `timeout`.
 */
static uint64_t spin_and_harvest(const gprof_hsa_signal *signal, hsa_signal_condition_t condition,
                                 hsa_signal_value_t value, uint64_t timeout)
{
    const amd_signal_t *ours = gprof_hsa_raw((hsa_signal_t){signal->stand_in});
    const amd_signal_t *hosts = gprof_hsa_raw(signal->handle);
    uint64_t frequency = 0;
    GPROF_HSA_DRIVER(hsa_system_get_info)(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency);
    const uint64_t start_ns = gprof_now_ns();
    uint64_t spent = 0;
    while (spent < timeout &&
           !is_met(__atomic_load_n(&hosts->value, __ATOMIC_RELAXED), condition, value)) {
        if (__atomic_load_n(&ours->value, __ATOMIC_RELAXED) <= 0) {
            gprof_hsa_harvest();
            break;
        }
        spent = (uint64_t)((double)(gprof_now_ns() - start_ns) * (double)frequency / GPROF_SECOND);
    }
    return timeout == UINT64_MAX ? timeout : timeout - GPROF_MIN(spent, timeout);
}

#define SIGNAL_WAIT(function)                                                                      \
    static hsa_signal_value_t on_##function(hsa_signal_t handle, hsa_signal_condition_t condition, \
                                            hsa_signal_value_t value, uint64_t timeout,            \
                                            hsa_wait_state_t state)                                \
    {                                                                                              \
        const gprof_hsa_signal *signal = gprof_handle_map_find(&gprof_hsa_signals, handle.handle); \
        const uint64_t queue = signal ? GPROF_LOAD(signal->queue) : 0;                             \
        const uint64_t start = begin_wait(signal, timeout);                                        \
        if (signal && signal->stand_in != 0 && state == HSA_WAIT_STATE_ACTIVE) {                   \
            timeout = spin_and_harvest(signal, condition, value, timeout);                         \
        }                                                                                          \
        const hsa_signal_value_t seen =                                                            \
            GPROF_HSA_NEXT(function)(handle, condition, value, timeout, state);                    \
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
        const uint64_t start = gprof_stall_start();                                             \
        const hsa_status_t status =                                                             \
            GPROF_HSA_NEXT(function)(group, conditions, values, state, signal, value);          \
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
            GPROF_HSA_NEXT(function)(count, signals, conditions, values, timeout, state, seen);   \
        gprof_hsa_stall_end(start, gprof_row_##function, GPROF_STALL_WAIT, 0, 0);                 \
        return result;                                                                            \
    }
LIST_WAIT(hsa_amd_signal_wait_any)
LIST_WAIT(hsa_amd_signal_wait_all)

void gprof_hsa_wait_hooks(gprof_hsa_table *hooks, uint32_t needs)
{
    if (needs & (GPROF_NEED_STALLS | GPROF_NEED_COMMANDS)) {
        hooks->hsa_signal_wait_relaxed = on_hsa_signal_wait_relaxed;
        hooks->hsa_signal_wait_scacquire = on_hsa_signal_wait_scacquire;
    }
    if (needs & GPROF_NEED_STALLS) {
        hooks->hsa_signal_group_wait_any_relaxed = on_hsa_signal_group_wait_any_relaxed;
        hooks->hsa_signal_group_wait_any_scacquire = on_hsa_signal_group_wait_any_scacquire;
        hooks->hsa_amd_signal_wait_any = on_hsa_amd_signal_wait_any;
        hooks->hsa_amd_signal_wait_all = on_hsa_amd_signal_wait_all;
    }
}
