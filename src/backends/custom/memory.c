#include "backends/custom/memory.h"

#include "backends/custom/objects/device.h"

static _Atomic int64_t live_count;
static _Atomic bool was_missed;

bool gprof_custom_memory_was_missed(void)
{
    return was_missed && live_count > 0;
}

void gprof_custom_memory_forget(void)
{
    was_missed = live_count > 0;
}

static gprof_memory_event describe(const gprof_custom_device *device, uint64_t address,
                                   uint64_t bytes, gprof_name sort)
{
    return (gprof_memory_event){
        .address = address,
        .bytes = bytes,
        .backend = device->backend,
        .name = sort != 0 ? sort : GPROF_LITERAL_ENTRY("buffer"),
        .device = device->entry,
        .space = device->space,
        .is_pointer = true,
    };
}

void gprof_device_alloc(gprof_device device, uint64_t address, uint64_t bytes, gprof_name sort)
{
    const gprof_custom_device *found = gprof_custom_device_of(device);
    if (!found) {
        return;
    }
    live_count++;
    if (GPROF_LOAD(gprof_the_bus.on_alloc) == 0) {
        GPROF_STORE(was_missed, true);
        return;
    }
    const gprof_memory_event memory = describe(found, address, bytes, sort);
    gprof_raise_alloc(gprof_unmuted_thread(), &memory);
}

void gprof_device_free(gprof_device device, uint64_t address, uint64_t bytes)
{
    const gprof_custom_device *found = gprof_custom_device_of(device);
    if (!found) {
        return;
    }
    if (--live_count == 0) {
        GPROF_STORE(was_missed, false);
    }
    if (GPROF_LOAD(gprof_the_bus.on_free) != 0) {
        const gprof_memory_event memory = describe(found, address, bytes, 0);
        gprof_raise_free(gprof_unmuted_thread(), &memory);
    }
}
