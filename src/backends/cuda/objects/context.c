#include "backends/cuda/objects/context.h"

#include "core/base/handle_map.h"

#include <stdio.h>
#include <stdlib.h>

#define DEVICE_LIMIT 64

GPROF_BACKEND_LOCK(gprof_cu_lock);

static _Atomic gprof_entry devices[DEVICE_LIMIT];

/* A context's id in this map is the value that `epoch` had when it was last described. */
static gprof_handle_map contexts;
static _Atomic uint64_t epoch = 1;

static uint64_t attribute(int ordinal, int which)
{
    int value = 0;
    return GPROF_CU(cuDeviceGetAttribute, &value, which, ordinal) == 0 ? (uint64_t)value : 0;
}

static gprof_entry describe_device(int ordinal)
{
    char name[256] = "";
    size_t memory_bytes = 0;
    int driver_version = 0;
    if (GPROF_CU(cuDeviceGetName, name, sizeof name, ordinal) != 0) {
        return 0;
    }
    GPROF_CU(cuDeviceTotalMem_v2, &memory_bytes, ordinal);
    GPROF_CU(cuDriverGetVersion, &driver_version);
    char version[32];
    char driver[32];
    snprintf(version, sizeof version, "sm_%d%d", (int)attribute(ordinal, GPROF_CU_DEVICE_MAJOR),
             (int)attribute(ordinal, GPROF_CU_DEVICE_MINOR));
    snprintf(driver, sizeof driver, "CUDA %d.%d", driver_version / 1000,
             driver_version % 1000 / 10);
    gprof_device_entry entry = {
        .backend = gprof_cu_backend(),
        .name = gprof_intern_text(name),
        .type = gprof_intern_text("gpu"),
        .vendor = gprof_intern_text("NVIDIA"),
        .version = gprof_intern_text(version),
        .driver = gprof_intern_text(driver),
        .compute_units = attribute(ordinal, GPROF_CU_DEVICE_PROCESSORS),
        .clock_mhz = attribute(ordinal, GPROF_CU_DEVICE_CLOCK_KHZ) / 1000,
        .memory_bytes = memory_bytes,
        .local_bytes = attribute(ordinal, GPROF_CU_DEVICE_SHARED_BYTES),
        .max_group_size = attribute(ordinal, GPROF_CU_DEVICE_BLOCK_THREADS),
        .wave_size = attribute(ordinal, GPROF_CU_DEVICE_WARP_THREADS),
        .unified_memory = attribute(ordinal, GPROF_CU_DEVICE_INTEGRATED),
        .graph = gprof_intern_text("a CUDA graph"),
    };
    gprof_lock(gprof_cu_lock);
    if (devices[ordinal] == 0) {
        entry.id = gprof_new_device_id();
        devices[ordinal] = gprof_intern(GPROF_ENTRY_DEVICE, &entry, sizeof entry);
    }
    gprof_unlock(gprof_cu_lock);
    return devices[ordinal];
}

gprof_entry gprof_cu_device(int ordinal)
{
    if (ordinal < 0 || ordinal >= DEVICE_LIMIT) {
        return 0;
    }
    return devices[ordinal] != 0 ? devices[ordinal] : describe_device(ordinal);
}

/* Nearly every program leaves its context to the CUDA runtime, so one that stays is no leak. */
static void raise_object(gprof_thread *thread, const gprof_cu_context *context, bool destroyed)
{
    gprof_raise_object(thread, &(gprof_object_event){.id = context->id,
                                                     .handle = (uintptr_t)context->handle,
                                                     .backend = gprof_cu_backend(),
                                                     .type = GPROF_LITERAL_ENTRY("context"),
                                                     .device = context->device,
                                                     .destroyed = destroyed,
                                                     .is_internal = true});
}

static GPROF_COLD gprof_cu_context *describe(gprof_thread *thread, gprof_cu_handle handle)
{
    int ordinal = -1;
    if (!handle || GPROF_CU(cuCtxPushCurrent_v2, handle) != 0) {
        return NULL;
    }
    GPROF_CU(cuCtxGetDevice, &ordinal);
    GPROF_CU(cuCtxPopCurrent_v2, &(gprof_cu_handle){NULL});
    const gprof_entry device = gprof_cu_device(ordinal);

    gprof_lock(gprof_cu_lock);
    gprof_cu_context *context = gprof_handle_map_find(&contexts, (uintptr_t)handle);
    context = context ? context : calloc(1, sizeof *context);
    const bool is_new = context && (context->id == 0 || context->device != device);
    if (is_new) {
        context->handle = handle;
        context->ordinal = ordinal;
        context->device = device;
        context->id = gprof_new_object_id();
    }
    if (context) {
        context->has_faulted = false;
        context->probe_error = 0;
        if (!gprof_handle_map_put(&contexts, (uintptr_t)handle, context, epoch, NULL)) {
            free(context);
            context = NULL;
        }
    }
    gprof_unlock(gprof_cu_lock);
    if (context && is_new) {
        raise_object(thread, context, false);
    }
    return context;
}

gprof_cu_context *gprof_cu_context_find(gprof_cu_handle handle)
{
    gprof_cu_context *context = gprof_handle_map_find(&contexts, (uintptr_t)handle);
    return context && context->id != 0 ? context : NULL;
}

gprof_cu_context *gprof_cu_context_of(gprof_thread *thread, gprof_cu_handle handle)
{
    gprof_cu_context *context = gprof_cu_context_find(handle);
    return context && gprof_handle_map_id(&contexts, (uintptr_t)handle) == epoch
               ? context
               : describe(thread, handle);
}

void gprof_cu_context_ends(gprof_thread *thread, gprof_cu_context *context)
{
    raise_object(thread, context, true);
    context->id = 0;
}

void gprof_cu_contexts_doubt(void)
{
    epoch++;
}

bool gprof_cu_has_context(void)
{
    gprof_cu_handle current = NULL;
    int count = 0;
    int is_active = 0;
    GPROF_CU(cuCtxGetCurrent, &current);
    GPROF_CU(cuDeviceGetCount, &count);
    for (int ordinal = 0; ordinal < count && !is_active; ordinal++) {
        GPROF_CU(cuDevicePrimaryCtxGetState, ordinal, &(unsigned){0}, &is_active);
    }
    return current || is_active;
}
