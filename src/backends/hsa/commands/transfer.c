#include "backends/hsa/commands/transfer.h"

#include "backends/hsa/commands/command.h"
#include "backends/hsa/memory.h"
#include "core/base/error.h"
#include "core/record/note.h"

/* Stamping is one switch for the process. Once we have needed it, it stays on. */
static _Atomic bool we_stamp;
static _Atomic bool host_stamps;

typedef struct copy {
    gprof_hsa_row function;
    gprof_hsa_agent *agent;
    gprof_direction direction;
    uint64_t bytes;

    gprof_thread *thread; /* NULL if it goes unrecorded */
    gprof_hsa_lane *lane;
    gprof_hsa_command *command; /* NULL unless our signal stands in for the host's */
    gprof_command_event event;
    uint64_t stall;
} copy;

static gprof_hsa_lane *lane_of(gprof_hsa_agent *agent)
{
    gprof_hsa_lane *known = agent->copies;
    gprof_hsa_lane *lane = known ? NULL : gprof_hsa_lane_new(agent, true);
    if (lane && atomic_compare_exchange_strong(&agent->copies, &known, lane)) {
        gprof_hsa_lane_announce(lane, NULL);
    } else if (lane) {
        gprof_queue_unpin(lane->progress);
    }
    return agent->copies;
}

static gprof_entry command_of(gprof_hsa_row function)
{
    static _Atomic gprof_entry entries[GPROF_HSA_ROW_COUNT];
    if (GPROF_UNLIKELY(!entries[function])) {
        entries[function] =
            gprof_intern_command("hsa", GPROF_RECORD_COPY, gprof_hsa_function_name(function), 0, 0);
    }
    return entries[function];
}

static void begin(copy *work, gprof_hsa_signal *hosts, uint32_t flags)
{
    GPROF_KEEP_ERRNO;
    /* ROCr never completes the signal of an empty copy. */
    const bool is_wanted = gprof_needs() & GPROF_NEED_COMMANDS && work->agent && work->bytes != 0;
    gprof_thread *thread = is_wanted ? gprof_unmuted_thread() : NULL;
    work->lane = thread ? lane_of(work->agent) : NULL;
    if (!work->lane || (hosts && !(work->command = gprof_hsa_command_take(work->lane, hosts)))) {
        return;
    }
    work->thread = thread;
    gprof_command_event *event = &work->event;
    gprof_command_begin(event, work->lane->progress, GPROF_RECORD_COPY, command_of(work->function));
    event->flags |= flags;
    event->direction = work->direction;
    event->bytes = work->bytes;
    event->can_time = hosts != NULL;
    gprof_hsa_command_submit(thread, work->command, event);
}

/* Returns the signal to give ROCr. A copy whose signal we cannot stand in for is only counted. */
static hsa_signal_t begin_async(copy *work, hsa_signal_t host_signal)
{
    gprof_hsa_signal *signal = gprof_hsa_signal_of(host_signal);
    if (!gprof_hsa_signal_is_claimed(signal)) {
        begin(work, signal, 0);
    }
    if (!signal) {
        return host_signal;
    }
    if (!work->command) {
        signal->stamps = host_stamps ? GPROF_HSA_STAMPS_RUNTIME : signal->stamps;
        return host_signal;
    }
    if (work->command->timed && !we_stamp) {
        GPROF_HSA_DRIVER(hsa_amd_profiling_async_copy_enable)(true);
        we_stamp = true;
    }
    work->command->host_wants_stamps = host_stamps;
    return work->command->signal;
}

/* A copy without a command is blocking, and so has ended; or it is only counted, and nothing will
 * ever tell us of its end. */
static hsa_status_t end(copy *work, hsa_status_t status)
{
    if (!work->thread) {
        return status;
    }
    GPROF_KEEP_ERRNO;
    gprof_raise_submitted(work->thread, &work->event, 1, status);
    if (status != HSA_STATUS_SUCCESS && work->command) {
        /* A wait for the host's signal must not go on watching ours. */
        __atomic_store_n(&gprof_hsa_raw(work->command->signal)->value, 0, __ATOMIC_RELEASE);
        gprof_hsa_pending_return(work->command);
    } else if (work->command) {
        gprof_hsa_hand_over(work->lane, work->command);
    } else if (status == HSA_STATUS_SUCCESS) {
        gprof_queue_end(work->thread, work->lane->progress, work->event.sequence, 1);
    }
    return status;
}

/* As in ROCr, the source does the work if it is a GPU. NULL agents stand for host memory. */
static copy describe(gprof_hsa_row function, gprof_hsa_agent *to, gprof_hsa_agent *from,
                     uint64_t bytes)
{
    const bool from_device = from && !from->is_cpu;
    gprof_hsa_agent *agent = from_device || !to ? from : to;
    return (copy){.function = function,
                  .agent = agent ? agent : gprof_hsa_first_cpu(),
                  .direction = gprof_hsa_direction(from_device, to && !to->is_cpu),
                  .bytes = bytes};
}

/* Who owns the memory at an address, or else `named`. */
static gprof_hsa_agent *owner_of(const void *address, gprof_hsa_agent *named)
{
    gprof_hsa_range range;
    const bool is_known =
        gprof_needs() & GPROF_NEED_COMMANDS && gprof_hsa_memory_find((uintptr_t)address, &range);
    return is_known && range.agent ? range.agent : named;
}

/* Hosts name a GPU for both ends to choose its engine, so the memory itself gives the direction. */
static copy describe_async(gprof_hsa_row function, const void *to, hsa_agent_t to_agent,
                           const void *from, hsa_agent_t from_agent, uint64_t bytes)
{
    gprof_hsa_agent *target = gprof_hsa_agent_of(to_agent);
    gprof_hsa_agent *source = gprof_hsa_agent_of(from_agent);
    copy work = describe(function, target, source, bytes);
    work.direction = describe(function, owner_of(to, target), owner_of(from, source), 0).direction;
    return work;
}

static hsa_status_t copy_async(void *to, hsa_agent_t to_agent, const void *from,
                               hsa_agent_t from_agent, size_t bytes, uint32_t count,
                               const hsa_signal_t *after, hsa_signal_t done)
{
    copy work =
        describe_async(gprof_row_hsa_amd_memory_async_copy, to, to_agent, from, from_agent, bytes);
    done = begin_async(&work, done);
    return end(&work, GPROF_HSA_NEXT(hsa_amd_memory_async_copy)(to, to_agent, from, from_agent,
                                                                bytes, count, after, done));
}

static hsa_status_t copy_on_engine(void *to, hsa_agent_t to_agent, const void *from,
                                   hsa_agent_t from_agent, size_t bytes, uint32_t count,
                                   const hsa_signal_t *after, hsa_signal_t done, uint32_t engine,
                                   bool force)
{
    copy work = describe_async(gprof_row_hsa_amd_memory_async_copy_on_engine, to, to_agent, from,
                               from_agent, bytes);
    done = begin_async(&work, done);
    return end(&work,
               GPROF_HSA_NEXT(hsa_amd_memory_async_copy_on_engine)(
                   to, to_agent, from, from_agent, bytes, count, after, done, engine, force));
}

static hsa_status_t copy_rectangle(const hsa_pitched_ptr_t *to, const hsa_dim3_t *to_offset,
                                   const hsa_pitched_ptr_t *from, const hsa_dim3_t *from_offset,
                                   const hsa_dim3_t *range, hsa_agent_t agent,
                                   hsa_amd_copy_direction_t direction, uint32_t count,
                                   const hsa_signal_t *after, hsa_signal_t done)
{
    copy work = {
        .function = gprof_row_hsa_amd_memory_async_copy_rect,
        .agent = gprof_hsa_agent_of(agent),
        .direction =
            gprof_hsa_direction(direction == hsaDeviceToHost || direction == hsaDeviceToDevice,
                                direction == hsaHostToDevice || direction == hsaDeviceToDevice),
        .bytes = range ? (uint64_t)range->x * range->y * range->z : 0,
    };
    done = begin_async(&work, done);
    return end(&work,
               GPROF_HSA_NEXT(hsa_amd_memory_async_copy_rect)(
                   to, to_offset, from, from_offset, range, agent, direction, count, after, done));
}

/* One operation of a batch, which may have many entries. If they differ, it has no direction. */
static copy describe_operation(const gprof_hsa_copy_descriptor *operation)
{
    const gprof_hsa_row row = gprof_row_hsa_amd_memory_async_batch_copy;
    const bool is_broadcast = operation->type == GPROF_HSA_COPY_BROADCAST;
    /* Where the device looks the addresses up, only the agents tell the direction. */
    const bool has_addresses = operation->type <= GPROF_HSA_COPY_SWAP;
    const bool has_lists = operation->entries > 0;
    copy work = {0};
    if (has_lists &&
        !(operation->from && operation->to_list && operation->to_agent_list && operation->bytes)) {
        return work;
    }
    for (uint32_t i = 0; i < GPROF_MAX(operation->entries, 1); i++) {
        const bool has_own_source = has_lists && !is_broadcast;
        const void *to = has_lists ? operation->to_list[i] : operation->to;
        const void *from = has_own_source ? operation->from_list[i] : operation->from;
        const copy entry =
            describe_async(row, has_addresses ? to : NULL,
                           has_lists ? operation->to_agent_list[i] : operation->to_agent,
                           has_addresses ? from : NULL, operation->from_agent,
                           has_own_source ? operation->bytes_list[i] : operation->bytes);
        if (i == 0) {
            work = entry;
        } else {
            work.bytes += entry.bytes;
            work.direction =
                entry.direction == work.direction ? work.direction : GPROF_DIRECTION_NONE;
        }
    }
    if (operation->type == GPROF_HSA_COPY_SWAP) {
        work.bytes += has_lists ? work.bytes : operation->swapped_bytes;
        const bool crosses = work.direction == GPROF_DIRECTION_TO_DEVICE ||
                             work.direction == GPROF_DIRECTION_TO_HOST;
        work.direction = crosses ? GPROF_DIRECTION_NONE : work.direction;
    }
    return work;
}

/* Each operation lowers the signal by one. They are submitted singly, to get stamps of their own.
 */
static hsa_status_t copy_batch(const gprof_hsa_copy_descriptor *operations, uint32_t count,
                               uint32_t after_count, const hsa_signal_t *after)
{
    bool is_known = operations != NULL;
    for (uint32_t i = 0; is_known && i < count; i++) {
        is_known = operations[i].version == GPROF_HSA_DESCRIPTOR_VERSION &&
                   operations[i].type < GPROF_HSA_COPY_TYPES;
    }
    const bool is_wanted = gprof_needs() & GPROF_NEED_COMMANDS;
    if (!is_known || count == 0 || !is_wanted) {
        const hsa_status_t status =
            GPROF_HSA_NEXT(hsa_amd_memory_async_batch_copy)(operations, count, after_count, after);
        if (status == HSA_STATUS_SUCCESS && is_known && count > 0) {
            begin_async(&(copy){0}, operations->done); /* only says who has the stamps */
        } else if (status == HSA_STATUS_SUCCESS && is_wanted) {
            gprof_note_gap("hsa_newer_runtime", "Batches of copies of a kind that is newer than "
                                                "gprof were passed on unrecorded.");
        }
        return status;
    }
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (uint32_t i = 0; i < count && status == HSA_STATUS_SUCCESS; i++) {
        gprof_hsa_copy_descriptor ours = operations[i];
        copy work = describe_operation(&ours);
        ours.done = begin_async(&work, ours.done);
        status = end(&work,
                     GPROF_HSA_NEXT(hsa_amd_memory_async_batch_copy)(&ours, 1, after_count, after));
    }
    return status;
}

/* These two have no signal and so no stamps. Their stall says how long they took. */

static void begin_blocking(copy *work)
{
    if (!gprof_hsa_caller_is_claimed()) {
        begin(work, NULL, GPROF_FLAG_BLOCKING);
        work->stall = gprof_stall_start();
    }
}

static hsa_status_t end_blocking(copy *work, hsa_status_t status)
{
    gprof_hsa_stall_end(work->stall, work->function, GPROF_STALL_TRANSFER, work->event.queue,
                        work->event.correlation);
    return end(work, status);
}

static hsa_status_t copy_now(void *to, const void *from, size_t bytes)
{
    copy work =
        describe(gprof_row_hsa_memory_copy, owner_of(to, NULL), owner_of(from, NULL), bytes);
    begin_blocking(&work);
    return end_blocking(&work, GPROF_HSA_NEXT(hsa_memory_copy)(to, from, bytes));
}

static hsa_status_t fill(void *to, uint32_t value, size_t count)
{
    copy work =
        describe(gprof_row_hsa_amd_memory_fill, owner_of(to, NULL), NULL, count * sizeof value);
    work.direction = GPROF_DIRECTION_NONE;
    begin_blocking(&work);
    return end_blocking(&work, GPROF_HSA_NEXT(hsa_amd_memory_fill)(to, value, count));
}

static hsa_status_t enable_stamps(bool enable)
{
    host_stamps = enable;
    return GPROF_HSA_NEXT(hsa_amd_profiling_async_copy_enable)(enable || we_stamp);
}

/* ROCr keeps a copy's stamps where we cannot put them, so we answer for the signals that we stood
 * in for. A host that never asked for stamps is refused, as it would have been. */
static hsa_status_t get_stamps(hsa_signal_t handle, hsa_amd_profiling_async_copy_time_t *time)
{
    const gprof_hsa_signal *signal = gprof_handle_map_find(&gprof_hsa_signals, handle.handle);
    if (!signal || !time || signal->stamps == GPROF_HSA_STAMPS_RUNTIME) {
        return GPROF_HSA_NEXT(hsa_amd_profiling_get_async_copy_time)(handle, time);
    }
    if (signal->stamps == GPROF_HSA_STAMPS_NONE) {
        return HSA_STATUS_ERROR;
    }
    *time = signal->copy_time;
    return HSA_STATUS_SUCCESS;
}

void gprof_hsa_transfer_hooks(gprof_hsa_table *hooks, uint32_t needs)
{
    hooks->hsa_amd_memory_async_copy = copy_async;
    hooks->hsa_amd_memory_async_copy_on_engine = copy_on_engine;
    hooks->hsa_amd_memory_async_copy_rect = copy_rectangle;
    hooks->hsa_amd_memory_async_batch_copy = copy_batch;
    hooks->hsa_amd_profiling_async_copy_enable = enable_stamps;
    hooks->hsa_amd_profiling_get_async_copy_time = get_stamps;
    if (needs & (GPROF_NEED_COMMANDS | GPROF_NEED_STALLS)) {
        hooks->hsa_memory_copy = copy_now;
        hooks->hsa_amd_memory_fill = fill;
    }
}

void gprof_hsa_transfers_close(void)
{
    we_stamp = host_stamps = false;
}
