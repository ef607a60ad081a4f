#include "backends/opencl/objects/object.h"

#include "core/base/lock.h"

#include <stdlib.h>
#include <string.h>

/* Vendors' own queries; older headers lack the names. */
enum {
    WARP_SIZE_NV = 0x4003,
    WAVEFRONT_WIDTH_AMD = 0x4043
};

static gprof_cl_device *devices; /* under gprof_cl_lock */

static gprof_entry ask_text(const gprof_cl_table *real, cl_device_id device, cl_device_info name)
{
    size_t size = 0;
    char *text = GPROF_CL_ASK_ALL(real->clGetDeviceInfo, size, device, name);
    const gprof_entry entry = text ? gprof_intern_text(text) : 0;
    free(text);
    return entry;
}

/* For answers of 4 or 8 bytes, on a little-endian machine. 0 if there is none. */
static uint64_t ask_number(const gprof_cl_table *real, cl_device_id device, cl_device_info name,
                           size_t size)
{
    uint64_t number = 0;
    return real->clGetDeviceInfo(device, name, size, &number, NULL) == CL_SUCCESS ? number : 0;
}

static bool has_command_buffers(const gprof_cl_table *real, cl_device_id device)
{
    size_t size = 0;
    char *extensions = GPROF_CL_ASK_ALL(real->clGetDeviceInfo, size, device, CL_DEVICE_EXTENSIONS);
    const bool has_them = extensions && strstr(extensions, "cl_khr_command_buffer");
    free(extensions);
    return has_them;
}

static gprof_entry describe(const gprof_cl_table *real, cl_device_id device)
{
    cl_platform_id platform = NULL;
    char platform_name[256] = "";
    if (GPROF_CL_ASK(real->clGetDeviceInfo, &platform, device, CL_DEVICE_PLATFORM)) {
        real->clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name - 1, platform_name,
                                NULL);
    }
    const cl_device_type type = ask_number(real, device, CL_DEVICE_TYPE, sizeof type);
    const uint64_t warp = ask_number(real, device, WARP_SIZE_NV, sizeof(cl_uint));
    const gprof_device_entry entry = {
        .id = gprof_new_device_id(),
        .backend = gprof_cl.name,
        .name = ask_text(real, device, CL_DEVICE_NAME),
        .type = gprof_intern_text(type & CL_DEVICE_TYPE_GPU           ? "gpu"
                                  : type & CL_DEVICE_TYPE_CPU         ? "cpu"
                                  : type & CL_DEVICE_TYPE_ACCELERATOR ? "accelerator"
                                                                      : "other"),
        .vendor = ask_text(real, device, CL_DEVICE_VENDOR),
        .platform = gprof_intern_text(platform_name),
        .version = ask_text(real, device, CL_DEVICE_VERSION),
        .driver = ask_text(real, device, CL_DRIVER_VERSION),
        .compute_units = ask_number(real, device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint)),
        .clock_mhz = ask_number(real, device, CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof(cl_uint)),
        .memory_bytes = ask_number(real, device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong)),
        .local_bytes = ask_number(real, device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong)),
        .max_group_size = ask_number(real, device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t)),
        .wave_size = warp ? warp : ask_number(real, device, WAVEFRONT_WIDTH_AMD, sizeof(cl_uint)),
        .unified_memory = ask_number(real, device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(cl_bool)),
        .graph = has_command_buffers(real, device) ? gprof_intern_text("a command buffer") : 0,
    };
    return gprof_intern(GPROF_ENTRY_DEVICE, &entry, sizeof entry);
}

static bool is_same(const gprof_cl_device *device, const gprof_cl_device *wanted)
{
    return device->parent == wanted->parent && device->compute_units == wanted->compute_units &&
           (wanted->position ? device->position == wanted->position
                             : device->handle == wanted->handle);
}

/* The known device that is like `wanted`. If there is none, `fresh` becomes it, unless NULL. */
static gprof_cl_device *find(const gprof_cl_device *wanted, gprof_cl_device *fresh)
{
    gprof_lock(gprof_cl_lock);
    gprof_cl_device *found = NULL;
    for (gprof_cl_device *device = devices; device; device = device->next) {
        if (is_same(device, wanted)) {
            found = device;
            found->handle = wanted->handle;
        } else if (device->handle == wanted->handle) {
            device->handle = NULL; /* the driver has given its handle out again */
        }
    }
    if (!found && fresh) {
        fresh->next = devices;
        found = devices = fresh;
    }
    gprof_unlock(gprof_cl_lock);
    return found;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the partitions nest */
static gprof_cl_device *device_at(const gprof_cl_table *real, cl_device_id handle, cl_uint position)
{
    cl_device_id parent = NULL;
    const bool is_part =
        GPROF_CL_ASK(real->clGetDeviceInfo, &parent, handle, CL_DEVICE_PARENT_DEVICE) && parent &&
        parent != handle;
    const gprof_cl_device wanted = {
        .handle = handle,
        .parent = is_part ? device_at(real, parent, 0) : NULL,
        .position = position,
        .compute_units =
            (cl_uint)ask_number(real, handle, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint)),
    };
    gprof_cl_device *device = find(&wanted, NULL);
    gprof_cl_device *fresh = device ? NULL : malloc(sizeof *fresh);
    if (fresh) {
        *fresh = wanted;
        fresh->entry = describe(real, handle);
        device = find(&wanted, fresh);
        if (device != fresh) {
            free(fresh);
        }
    }
    return device;
}

gprof_cl_device *gprof_cl_device_of(const gprof_cl_table *real, cl_device_id handle)
{
    return device_at(real, handle, 0);
}

void gprof_cl_devices_partitioned(const gprof_cl_table *real, const cl_device_id *handles,
                                  cl_uint count)
{
    for (cl_uint i = 0; i < count; i++) {
        device_at(real, handles[i], i + 1);
    }
}

/* A thread that was using a clock no longer exists, and may have left it half changed. */
void gprof_cl_devices_forked(void)
{
    for (gprof_cl_device *device = devices; device; device = device->next) {
        if (gprof_claim_is_taken(&device->clock_claim)) {
            device->clock = (gprof_device_clock){0};
            gprof_claim_give_back(&device->clock_claim);
        }
    }
}
