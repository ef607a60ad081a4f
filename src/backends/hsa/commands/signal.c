#include "backends/hsa/commands/signal.h"

#include "backends/hsa/memory.h"
#include "core/base/error.h"

#include <hsa/amd_hsa_signal.h>
#include <sched.h>
#include <stdlib.h>

#define PIN_PATIENCE_NS (2 * GPROF_SECOND)

static _Atomic uint64_t pinned;

static gprof_hsa_signal *add(hsa_signal_t handle)
{
    gprof_hsa_signal *signal = malloc(sizeof *signal);
    if (!signal) {
        return NULL;
    }
    *signal = (gprof_hsa_signal){.handle = handle,
                                 .id = gprof_new_object_id(),
                                 .is_opencl = gprof_hsa_caller_is_opencl(),
                                 .references = 1};
    if (!gprof_handle_map_put(&gprof_hsa_signals, handle.handle, signal, signal->id, NULL)) {
        free(signal);
        return NULL;
    }
    return signal;
}

/* One that lies in an allocation of the host's is not ROCr's. Otherwise ROCr is asked, which reads
 * as much again past the public struct to tell. */
static bool is_the_runtimes_and_in_host_memory(hsa_signal_t handle)
{
    hsa_amd_pointer_info_t info = {.size = sizeof info};
    if (gprof_hsa_memory_find(handle.handle, &(gprof_hsa_range){0}) ||
        GPROF_HSA_DRIVER(hsa_amd_pointer_info)((void *)(uintptr_t)handle.handle, &info, NULL, NULL,
                                               NULL) != HSA_STATUS_SUCCESS ||
        info.type != HSA_EXT_POINTER_TYPE_HSA) {
        return false;
    }
    const gprof_hsa_agent *owner = gprof_hsa_agent_of(info.agentOwner);
    const uint64_t end = (uintptr_t)info.agentBaseAddress + info.sizeInBytes;
    volatile hsa_signal_value_t *value;
    return owner && owner->is_cpu && handle.handle + 2 * sizeof(amd_signal_t) <= end &&
           GPROF_HSA_DRIVER(hsa_amd_signal_value_pointer)(handle, &value) !=
               HSA_STATUS_ERROR_INVALID_SIGNAL;
}

/* It came from a function that is newer than our table, or from an earlier tool. Threads take
 * turns, so that two who meet the same signal share one record. */
gprof_hsa_signal *gprof_hsa_signal_adopt(hsa_signal_t handle)
{
    static _Atomic bool is_adopting;
    GPROF_KEEP_ERRNO;
    if (!is_the_runtimes_and_in_host_memory(handle)) {
        return NULL;
    }
    while (atomic_exchange(&is_adopting, true)) {
        sched_yield();
    }
    gprof_hsa_signal *signal = gprof_handle_map_find(&gprof_hsa_signals, handle.handle);
    signal = signal ? signal : add(handle);
    is_adopting = false;
    return signal;
}

static hsa_status_t remember(hsa_status_t status, const hsa_signal_t *handle)
{
    if (status != HSA_STATUS_SUCCESS) {
        return status;
    }
    GPROF_KEEP_ERRNO;
    gprof_hsa_signal *signal = gprof_handle_map_find(&gprof_hsa_signals, handle->handle);
    if (signal) {
        signal->references++;
    } else if ((signal = add(*handle)) && gprof_needs() & GPROF_NEED_OBJECTS) {
        gprof_hsa_announce("signal", NULL, signal->id, handle->handle, 0, false);
    }
    return status;
}

static hsa_status_t create(hsa_signal_value_t value, uint32_t count, const hsa_agent_t *consumers,
                           hsa_signal_t *signal)
{
    return remember(GPROF_HSA_NEXT(hsa_signal_create)(value, count, consumers, signal), signal);
}

static hsa_status_t create_amd(hsa_signal_value_t value, uint32_t count,
                               const hsa_agent_t *consumers, uint64_t attributes,
                               hsa_signal_t *signal)
{
    return remember(
        GPROF_HSA_NEXT(hsa_amd_signal_create)(value, count, consumers, attributes, signal), signal);
}

static hsa_status_t attach(const hsa_amd_ipc_signal_t *shared, hsa_signal_t *signal)
{
    return remember(GPROF_HSA_NEXT(hsa_amd_ipc_signal_attach)(shared, signal), signal);
}

/* A host may see a value change, and destroy the signal, while we are still waking its waiters. */
static hsa_status_t destroy(hsa_signal_t handle)
{
    gprof_hsa_signal *signal = gprof_handle_map_find(&gprof_hsa_signals, handle.handle);
    if (signal && --signal->references == 0) {
        GPROF_KEEP_ERRNO;
        gprof_handle_map_remove(&gprof_hsa_signals, handle.handle);
        atomic_thread_fence(memory_order_seq_cst);
        for (uint64_t deadline_ns = 0; pinned == handle.handle; sched_yield()) {
            deadline_ns = deadline_ns != 0 ? deadline_ns : gprof_now_ns() + PIN_PATIENCE_NS;
            if (gprof_now_ns() > deadline_ns) {
                return HSA_STATUS_SUCCESS; /* the harvest is stuck, and may yet touch the signal */
            }
        }
        if (gprof_needs() & GPROF_NEED_OBJECTS) {
            gprof_hsa_announce("signal", NULL, signal->id, handle.handle, 0, true);
        }
        free(signal);
    }
    return GPROF_HSA_NEXT(hsa_signal_destroy)(handle);
}

gprof_hsa_signal *gprof_hsa_signal_pin(hsa_signal_t handle, uint64_t id)
{
    pinned = handle.handle;
    atomic_thread_fence(memory_order_seq_cst);
    gprof_hsa_signal *signal = gprof_handle_map_find(&gprof_hsa_signals, handle.handle);
    return signal && signal->id == id ? signal : NULL;
}

void gprof_hsa_signal_unpin(void)
{
    pinned = 0;
}

void gprof_hsa_signal_hooks(gprof_hsa_table *hooks)
{
    hooks->hsa_signal_create = create;
    hooks->hsa_amd_signal_create = create_amd;
    hooks->hsa_amd_ipc_signal_attach = attach;
    hooks->hsa_signal_destroy = destroy;
}
