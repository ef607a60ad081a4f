/* The host's signals. We complete some on the GPU's behalf, so we must know which are alive. */
#ifndef GPROF_HSA_COMMANDS_SIGNAL_H
#define GPROF_HSA_COMMANDS_SIGNAL_H

#include "backends/hsa/clients.h"
#include "backends/hsa/objects/object.h"

/* Who answers hsa_amd_profiling_get_async_copy_time() for a signal. */
typedef enum gprof_hsa_copy_stamps {
    GPROF_HSA_STAMPS_NONE, /* the host never asked for them */
    GPROF_HSA_STAMPS_OURS,
    GPROF_HSA_STAMPS_RUNTIME
} gprof_hsa_copy_stamps;

typedef struct gprof_hsa_signal {
    hsa_signal_t handle;
    uint64_t id;
    bool is_opencl;              /* AMD's OpenCL made it */
    _Atomic uint32_t references; /* an IPC signal can be attached several times */
    _Atomic uint64_t queue;      /* whose command it last stood for */
    _Atomic uint64_t stand_in;   /* the signal of ours that last took its place, or 0 */
    _Atomic gprof_hsa_copy_stamps stamps;
    hsa_amd_profiling_async_copy_time_t copy_time;
} gprof_hsa_signal;

GPROF_COLD gprof_hsa_signal *gprof_hsa_signal_adopt(hsa_signal_t handle);

/* The record of a signal, even one that we did not see being made. NULL for no signal, and for one
 * that only the device can safely complete: in device memory, or laid out by the host itself. */
GPROF_INLINE gprof_hsa_signal *gprof_hsa_signal_of(hsa_signal_t handle)
{
    gprof_hsa_signal *signal = gprof_handle_map_find(&gprof_hsa_signals, handle.handle);
    return GPROF_LIKELY(signal || handle.handle == 0) ? signal : gprof_hsa_signal_adopt(handle);
}

/* Whether the OpenCL backend reports what is done with this signal, which may be NULL. */
GPROF_INLINE bool gprof_hsa_signal_is_claimed(const gprof_hsa_signal *signal)
{
    return signal && signal->is_opencl && gprof_hsa_opencl_is_claimed();
}

/* Keeps the host from destroying a signal until it is unpinned. NULL if the signal with that id is
 * gone already. Only one is pinned at a time, by the thread that runs the harvest. */
gprof_hsa_signal *gprof_hsa_signal_pin(hsa_signal_t handle, uint64_t id);
void gprof_hsa_signal_unpin(void);

#endif
