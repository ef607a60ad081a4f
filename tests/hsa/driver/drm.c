/* The libdrm functions through which ROCr learns about a GPU, and maps virtual memory. */
#include "driver.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <xf86drm.h>

/* With ADDRESS_CONFIG, that of a Vega GPU. */
#define GPU_FAMILY 141

HOOK int drmOpenRender(int minor)
{
    (void)minor;
    return open("/dev/dri/renderD128", O_RDWR);
}

HOOK int drmClose(int fd)
{
    return close(fd);
}

HOOK int amdgpu_device_initialize(int fd, uint32_t *major, uint32_t *minor,
                                  amdgpu_device_handle *device)
{
    static char any_device;
    (void)fd;
    *major = 3;
    *minor = 49;
    *device = (amdgpu_device_handle)&any_device;
    return 0;
}

HOOK int amdgpu_device_deinitialize(amdgpu_device_handle device)
{
    (void)device;
    return 0;
}

HOOK int amdgpu_device_get_fd(amdgpu_device_handle device)
{
    (void)device;
    return drmOpenRender(128);
}

HOOK const char *amdgpu_get_marketing_name(amdgpu_device_handle device)
{
    (void)device;
    return "Simulated gfx90a";
}

HOOK int amdgpu_query_gpu_info(amdgpu_device_handle device, struct amdgpu_gpu_info *info)
{
    (void)device;
    *info = (struct amdgpu_gpu_info){.gpu_counter_freq = GPU_CLOCK_KHZ, .family_id = GPU_FAMILY};
    return 0;
}

/* A buffer's handle is its offset in the memory file. Its GEM handle counts that in pages. */

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libdrm's say less */
HOOK int amdgpu_bo_import(amdgpu_device_handle device, enum amdgpu_bo_handle_type type,
                          uint32_t shared, struct amdgpu_bo_import_result *result)
{
    (void)device;
    (void)type;
    memory_buffer buffer;
    if (pread((int)shared, &buffer, sizeof buffer, 0) != sizeof buffer) {
        return -EINVAL;
    }
    *result = (struct amdgpu_bo_import_result){(amdgpu_bo_handle)buffer.offset, buffer.size};
    return 0;
}

HOOK int amdgpu_bo_export(amdgpu_bo_handle buffer, enum amdgpu_bo_handle_type type,
                          uint32_t *shared)
{
    (void)type;
    *shared = (uint32_t)((uintptr_t)buffer / PAGE_BYTES);
    return 0;
}

HOOK int amdgpu_bo_free(amdgpu_bo_handle buffer)
{
    (void)buffer;
    return 0;
}

HOOK int amdgpu_bo_va_op(amdgpu_bo_handle buffer, uint64_t offset, uint64_t size, uint64_t address,
                         uint64_t flags, uint32_t operation)
{
    (void)flags;
    if (operation == AMDGPU_VA_OP_MAP) {
        return -memory_map(address, size, (uintptr_t)buffer + offset);
    }
    memory_unmap(address);
    return 0;
}

HOOK int drmCommandWriteRead(int fd, unsigned long command, void *data, unsigned long size)
{
    (void)fd;
    (void)size;
    if (command != DRM_AMDGPU_GEM_MMAP) {
        return -EINVAL;
    }
    union drm_amdgpu_gem_mmap *args = data;
    args->out.addr_ptr = (uint64_t)args->in.handle * PAGE_BYTES;
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
