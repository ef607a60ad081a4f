/* Reading the host's allocations, for the dumps. */
#include "backends/hsa/memory.h"
#include "core/base/error.h"
#include "core/device/errand.h"

#include <stdlib.h>

typedef struct device_read {
    const void *from;
    size_t bytes;
    hsa_status_t status;
    uint8_t data[];
} device_read;

/* Once a copy has been given up on, no other is tried until one has returned. */
static _Atomic uint64_t reads_returned;
static _Atomic uint64_t stuck_at = UINT64_MAX;

static void copy_from_device(void *context)
{
    device_read *read = context;
    read->status = GPROF_HSA_DRIVER(hsa_memory_copy)(read->data, read->from, read->bytes);
    reads_returned++;
}

/* ROCr's copy may queue behind one of the host's that waits for a signal, and has no timeout. */
static gprof_status read_device(uint64_t address, size_t bytes, void *to)
{
    const uint64_t returned = reads_returned;
    if (returned == stuck_at) {
        return gprof_fail(GPROF_ERROR_LIMIT, "an earlier copy from the device has not ended");
    }
    device_read *read = malloc(sizeof *read + bytes);
    if (!read) {
        return gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
    }
    *read = (device_read){.from = (const void *)(uintptr_t)address, .bytes = bytes};
    if (!gprof_errand(copy_from_device, read, gprof_now_ns() + gprof_wait_patience_ns)) {
        stuck_at = errno == ETIMEDOUT ? returned : stuck_at;
        return gprof_fail(GPROF_ERROR_LIMIT, "the copy from the device did not end in time");
    }
    const hsa_status_t status = read->status;
    if (status == HSA_STATUS_SUCCESS) {
        memcpy(to, read->data, bytes);
    }
    free(read);
    return status == HSA_STATUS_SUCCESS ? GPROF_OK
                                        : gprof_fail(GPROF_ERROR_DRIVER, "hsa_memory_copy gave %s",
                                                     gprof_hsa_status_name(status));
}

gprof_status gprof_hsa_memory_read(const gprof_hsa_range *range, uint64_t offset, size_t bytes,
                                   void *to)
{
    if (!range->host) {
        return read_device(range->address + offset, bytes, to);
    }
    if (range->is_managed && !gprof_hsa_range_is_mapped(range)) {
        return gprof_fail(GPROF_ERROR_UNSUPPORTED, "its memory has been freed");
    }
    memcpy(to, range->host + offset, bytes);
    return GPROF_OK;
}
