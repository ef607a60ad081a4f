/* The hooks on platforms: the probe that proves an attach, and handing out extension functions. */
#include "backends/opencl/attach/attach.h"

#include "backends/opencl/attach/entrance.h"
#include "core/base/error.h"
#include "core/record/note.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A probe is an ordinary query, which the hook knows by where its answer is to go. */
static _Thread_local struct {
    char answer[32];
    bool arrived;
} probe;

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t capacity,
                                void *value, size_t *size_ret)
{
    probe.arrived |= value == probe.answer;
    return gprof_cl_real(platform)->clGetPlatformInfo(platform, name, capacity, value, size_ret);
}

bool gprof_cl_probe(gprof_cl_ask_platform ask, cl_platform_id platform)
{
    gprof_thread *thread = gprof_thread_self();
    if (!thread) {
        return false;
    }
    probe.arrived = false;
    thread->in_call++;
    ask(platform, CL_PLATFORM_PROFILE, sizeof probe.answer, probe.answer, NULL);
    thread->in_call--;
    return probe.arrived;
}

/* Version 0.9.5 of cl_khr_command_buffer gave most of its clCommand functions another parameter. */
static bool has_later_command_buffers(const gprof_cl_table *real, cl_platform_id platform)
{
    cl_device_id devices[64];
    cl_uint count = 0;
    if (!real->clGetDeviceIDs ||
        real->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, GPROF_COUNT(devices), devices, &count)) {
        return true;
    }
    bool later = true;
    for (cl_uint i = 0; i < GPROF_MIN(count, GPROF_COUNT(devices)); i++) {
        size_t size = 0;
        cl_name_version *extensions = GPROF_CL_ASK_ALL(real->clGetDeviceInfo, size, devices[i],
                                                       CL_DEVICE_EXTENSIONS_WITH_VERSION);
        for (size_t at = 0; extensions && at < size / sizeof *extensions; at++) {
            if (strcmp(extensions[at].name, "cl_khr_command_buffer") == 0) {
                later = extensions[at].version >= CL_MAKE_VERSION(0, 9, 5);
            }
        }
        free(extensions);
    }
    return later;
}

static size_t wrapper_index(const gprof_cl_driver *driver, cl_platform_id platform,
                            const char *name)
{
    if (fnmatch("clCommand*KHR", name, 0) == 0 && strcmp(name, "clCommandNDRangeKernelKHR") != 0 &&
        has_later_command_buffers(&driver->real, platform)) {
        char later[128];
        snprintf(later, sizeof later, "%s_v2", name);
        return gprof_cl_function_index(later);
    }
    return gprof_cl_function_index(name);
}

static void *hand_out(const gprof_cl_driver *driver, cl_platform_id platform, const char *name,
                      void *function)
{
    if (!function || !name || !gprof_cl.running || strncmp(name, "clIcd", 5) == 0) {
        return function;
    }
    GPROF_KEEP_ERRNO;
    const size_t index = wrapper_index(driver, platform, name);
    if (index < GPROF_CL_FUNCTION_COUNT && gprof_cl_driver_extend(driver, index, function)) {
        return gprof_cl_entrance(driver, index, GPROF_CL_ARRAY(&gprof_cl_wrappers)[index]);
    }
    const bool hides_work = strstr(name, "Enqueue") || strstr(name, "Alloc");
    (hides_work ? gprof_note_gap : gprof_note_info)(
        "unwrapped_function",
        "the program asked for %.200s, which gprof cannot wrap: calls to it are not in the trace",
        name);
    return function;
}

static void *get_address_for_platform(cl_platform_id platform, const char *name)
{
    const gprof_cl_driver *driver = gprof_cl_driver_of(platform);
    return hand_out(driver, platform, name,
                    driver->real.clGetExtensionFunctionAddressForPlatform(platform, name));
}

/* Loaders answer this themselves, so it comes from a host's table, or else is taken for the last
 * driver that has it. */
static void *get_address(const char *name)
{
    const gprof_cl_driver *driver = NULL;
    const gprof_cl_driver *next;
    for (size_t place = 0; (next = gprof_cl_driver_at(place)); place++) {
        driver = next->real.clGetExtensionFunctionAddress ? next : driver;
    }
    driver = gprof_cl_entered && gprof_cl_entered->is_table ? gprof_cl_entered : driver;
    return driver ? hand_out(driver, driver->platform, name,
                             driver->real.clGetExtensionFunctionAddress(name))
                  : NULL;
}

static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                             cl_device_id *devices, cl_uint *count)
{
    if (gprof_cl.running && !gprof_cl_is_exiting()) {
        gprof_cl_attach_new_tables();
    }
    return gprof_cl_real(platform)->clGetDeviceIDs(platform, type, capacity, devices, count);
}

/* The function's owner is the driver that gives the same one when it is asked through its table. */
void *gprof_cl_wrap_function(const char *name, void *function)
{
    const gprof_cl_driver *owner = NULL;
    const gprof_cl_driver *driver;
    for (size_t place = 0; function && (driver = gprof_cl_driver_at(place)); place++) {
        const __auto_type find = driver->real.clGetExtensionFunctionAddressForPlatform;
        owner =
            !driver->is_table && find && find(driver->platform, name) == function ? driver : owner;
    }
    return owner ? hand_out(owner, owner->platform, name, function) : function;
}

const gprof_cl_hook gprof_cl_platform_hooks[] = {
    GPROF_CL_HOOK(clGetDeviceIDs, get_device_ids, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clGetPlatformInfo, get_platform_info, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clGetExtensionFunctionAddress, get_address, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clGetExtensionFunctionAddressForPlatform, get_address_for_platform,
                  GPROF_CL_ALWAYS),
    {0},
};
