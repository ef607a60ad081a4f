/* The backend behind <gprof/device.h>. It hooks nothing: a runtime declares its devices, and then
 * tells of their work itself. */
#include "switch/module.h"
#include "backends/custom/commands/work.h"
#include "backends/custom/memory.h"
#include "backends/custom/objects/device.h"
#include "backends/custom/services.h"
#include "core/base/error.h"
#include "core/record/note.h"
#include "switch/first_use.h"

#include <stdlib.h>

static gprof_status check_info(const gprof_device_info *info)
{
    if (!info->name || *info->name == '\0') {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "a device needs a name");
    }
    if (info->ns_per_tick != 0 && !(info->ns_per_tick >= 1e-6 && info->ns_per_tick <= 1e9)) {
        return gprof_fail(GPROF_ERROR_ARGUMENT,
                          "ns_per_tick is %g: it must be 0, or from 1e-6 to 1e9",
                          info->ns_per_tick);
    }
    if (info->tick_bits != 0 && (info->tick_bits < 16 || info->tick_bits > 64)) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "tick_bits must be 0, or from 16 to 64");
    }
    return GPROF_OK;
}

/* False if the table of names is full. */
static bool describe(gprof_custom_device *device)
{
    const gprof_device_info *info = &device->info;
    device->backend = gprof_intern_text(info->backend && *info->backend ? info->backend : "custom");
    const gprof_device_entry entry = {
        .id = gprof_new_device_id(),
        .backend = device->backend,
        .name = gprof_intern_text(info->name),
        .type = gprof_intern_text(info->type ? info->type : "accelerator"),
        .vendor = gprof_intern_text(info->vendor),
        .driver = gprof_intern_text(info->driver),
        .compute_units = info->compute_units,
        .clock_mhz = info->clock_mhz,
        .memory_bytes = info->memory_bytes,
        .local_bytes = info->local_bytes,
        .max_group_size = info->max_group_size,
        .wave_size = info->wave_size,
        .unified_memory = info->unified_memory != 0,
        .graph = gprof_intern_text(info->graph),
    };
    device->entry = gprof_intern(GPROF_ENTRY_DEVICE, &entry, sizeof entry);
    device->space = info->unified_memory ? 0 : entry.id;
    device->services = gprof_custom_services;
    device->services.backend = gprof_tables_text(&gprof_registry, device->backend);
    device->services.probe = info->poll ? device->services.probe : NULL;
    device->clock.ns_per_tick = info->ns_per_tick;
    device->clock.bits = info->tick_bits != 0 ? (unsigned)info->tick_bits : 64;
    return device->entry != 0 && device->backend != 0;
}

gprof_status gprof_device_declare(const gprof_device_info *info, gprof_device *device)
{
    GPROF_KEEP_ERRNO;
    static _Atomic uint64_t last_handle;
    if (!device) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "there is nowhere to put the device's handle");
    }
    *device = 0;
    gprof_device_info copy;
    gprof_status status = gprof_copy_sized(&copy, sizeof copy, info, "gprof_device_info");
    if (status != GPROF_OK || (status = check_info(&copy)) != GPROF_OK) {
        return status;
    }
    gprof_start_if_awaited();
    const gprof_device handle = ++last_handle;
    if (handle > GPROF_CUSTOM_DEVICE_LIMIT) {
        return gprof_fail(GPROF_ERROR_LIMIT, "there can be at most %d devices: declare each once",
                          GPROF_CUSTOM_DEVICE_LIMIT);
    }
    gprof_process_setup();
    gprof_custom_work_setup();
    gprof_custom_device *made = calloc(1, sizeof *made);
    if (made) {
        made->info = copy;
        made->handle = handle;
    }
    if (!made || !describe(made)) {
        free(made);
        return gprof_fail(GPROF_ERROR_LIMIT, "there is no memory for a device");
    }
    gprof_custom_devices[handle - 1] = made;
    *device = handle;
    return GPROF_OK;
}

static void flush(void)
{
    for (size_t i = 0; i < GPROF_CUSTOM_DEVICE_LIMIT; i++) {
        const gprof_custom_device *device = gprof_custom_devices[i];
        for (gprof_queue *queue = NULL;
             device && device->info.poll && (queue = gprof_queue_next(queue, &device->services));) {
            gprof_custom_poll(queue->id);
        }
    }
}

static gprof_status change(uint64_t profiling, uint64_t dump, uint32_t needs)
{
    (void)dump;
    gprof_custom_work_set_recording(profiling & GPROF_PROFILING_TASK_TIME);
    if (!(needs & GPROF_NEED_ALLOCATIONS) || !gprof_custom_memory_was_missed()) {
        return GPROF_OK;
    }
    static const char reason[] = "a runtime allocated device memory before gprof was started, so "
                                 "the peak and the leaks are partial. Start gprof first";
    gprof_note_gap("memory_partial", reason);
    return gprof_fail(GPROF_PARTIAL, reason);
}

/* The threads that were polling, or learning a clock, are gone. */
static void forked(void)
{
    for (size_t i = 0; i < GPROF_CUSTOM_DEVICE_LIMIT; i++) {
        gprof_custom_device *device = gprof_custom_devices[i];
        if (device) {
            device->running_polls = 0;
            gprof_claim_give_back(&device->clock.claim);
        }
    }
}

const gprof_module gprof_custom_module = {
    .name = "custom",
    .flush = flush,
    .stop = gprof_custom_memory_forget,
    .forked = forked,
    .change = change,
};
