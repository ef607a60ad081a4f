#include "backends/hsa/commands/pending.h"

/* The driver has 4096 interrupts for the whole process. Past this share, signals are polled. */
#define INTERRUPT_LIMIT 1024

/* Without and with an interrupt. The second's batches are small, so that idle lanes hold few. */
static gprof_pending_pool pools[] = {
    {.entry_size = sizeof(gprof_hsa_command), .batch = 32, .limit = UINT64_MAX},
    {.entry_size = sizeof(gprof_hsa_command), .batch = 4, .limit = INTERRUPT_LIMIT},
};

/* Alarms last for good, since ROCr may call a handler even after it has shut down. */
static _Atomic bool alarms[INTERRUPT_LIMIT];
static _Atomic uint32_t alarm_count;

static GPROF_COLD bool make_signal(gprof_hsa_command *command, bool interrupts)
{
    const uint32_t alarm = interrupts ? alarm_count++ : INTERRUPT_LIMIT;
    command->alarm = alarm < INTERRUPT_LIMIT ? &alarms[alarm] : NULL;
    if (command->alarm) {
        *command->alarm = false;
    }
    return GPROF_HSA_DRIVER(hsa_amd_signal_create)(1, 0, NULL,
                                                   command->alarm ? 0 : HSA_AMD_SIGNAL_AMD_GPU_ONLY,
                                                   &command->signal) == HSA_STATUS_SUCCESS;
}

gprof_hsa_command *gprof_hsa_pending_take(gprof_hsa_lane *lane, bool interrupts)
{
    gprof_local own = {0};
    gprof_hsa_command *command =
        gprof_pending_take(&pools[interrupts], lane->is_copies ? &own : &lane->spares[interrupts]);
    if (own.data) {
        gprof_pending_return_spares(own.data);
    }
    if (!command) {
        return NULL;
    }
    command->pool = &pools[interrupts];
    if (GPROF_UNLIKELY(command->signal.handle == 0) && !make_signal(command, interrupts)) {
        gprof_hsa_pending_return(command);
        return NULL;
    }
    command->pending.sequence = command->host_signal.handle = command->ring_end = 0;
    command->timed = command->waits_for_earlier = command->holds_up_later = false;
    command->host_wants_stamps = false;
    amd_signal_t *raw = gprof_hsa_raw(command->signal);
    raw->start_ts = raw->end_ts = 0;
    __atomic_store_n(&raw->value, 1, __ATOMIC_RELEASE);
    return command;
}

static void destroy_signal(void *entry)
{
    const gprof_hsa_command *command = entry;
    if (command->signal.handle != 0) {
        GPROF_HSA_DRIVER(hsa_signal_destroy)(command->signal);
    }
}

void gprof_hsa_pending_close(void)
{
    for (size_t i = 0; i < GPROF_COUNT(pools); i++) {
        gprof_pending_pool_empty(&pools[i], destroy_signal);
    }
    alarm_count = 0;
}
