/* The host's signals. We complete some on the GPU's behalf, so we must know which are alive. */
#include "backends/hsa/objects.h"
#include "core/error.h"

#include <sched.h>
#include <stdlib.h>

static _Atomic uint64_t pinned;

static hsa_status_t remember(hsa_status_t status, const hsa_signal_t *handle)
{
    if (status != HSA_STATUS_SUCCESS) {
        return status;
    }
    GPROF_KEEP_ERRNO;
    gprof_hsa_signal *signal = gprof_handle_map_find(&gprof_hsa_signals, handle->handle);
    if (signal) {
        signal->references++;
        return status;
    }
    signal = malloc(sizeof *signal);
    if (!signal) {
        return status;
    }
    *signal = (gprof_hsa_signal){.id = gprof_new_object_id(), .references = 1};
    if (!gprof_handle_map_put(&gprof_hsa_signals, handle->handle, signal, signal->id, NULL)) {
        free(signal);
    } else if (gprof_needs() & GPROF_NEED_OBJECTS) {
        gprof_hsa_announce("signal", NULL, signal->id, handle->handle, 0, false);
    }
    return status;
}

static hsa_status_t create(hsa_signal_value_t value, uint32_t count, const hsa_agent_t *consumers,
                           hsa_signal_t *signal)
{
    return remember(gprof_hsa_next.hsa_signal_create(value, count, consumers, signal), signal);
}

static hsa_status_t create_amd(hsa_signal_value_t value, uint32_t count,
                               const hsa_agent_t *consumers, uint64_t attributes,
                               hsa_signal_t *signal)
{
    return remember(
        gprof_hsa_next.hsa_amd_signal_create(value, count, consumers, attributes, signal), signal);
}

static hsa_status_t attach(const hsa_amd_ipc_signal_t *shared, hsa_signal_t *signal)
{
    return remember(gprof_hsa_next.hsa_amd_ipc_signal_attach(shared, signal), signal);
}

/* A host may see a value change, and destroy the signal, while we are still waking its waiters. */
static hsa_status_t destroy(hsa_signal_t handle)
{
    gprof_hsa_signal *signal = gprof_handle_map_find(&gprof_hsa_signals, handle.handle);
    if (signal && --signal->references == 0) {
        GPROF_KEEP_ERRNO;
        gprof_handle_map_remove(&gprof_hsa_signals, handle.handle);
        atomic_thread_fence(memory_order_seq_cst);
        while (pinned == handle.handle) {
            sched_yield();
        }
        if (gprof_needs() & GPROF_NEED_OBJECTS) {
            gprof_hsa_announce("signal", NULL, signal->id, handle.handle, 0, true);
        }
        free(signal);
    }
    return gprof_hsa_next.hsa_signal_destroy(handle);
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
