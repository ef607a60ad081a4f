/* The way in: the C library functions through which ROCr reaches its driver. */
#undef _FORTIFY_SOURCE

#include "driver.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

/* That of a Vega GPU. Without it ROCr's image library fails to start, and ROCr 6 then crashes. */
#define ADDRESS_CONFIG 0x2a114042

#define RUNTIME_ENABLE 0x25

static _Thread_local uint32_t selected_gpu = GPU_ID;

void driver_fail(const char *what)
{
    fprintf(stderr, "simulated driver: %s\n", what);
    abort();
}

static uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t gpu_clock_at(uint32_t id, uint64_t boot_ns)
{
    return UINT64_C(7000000000000) * (1 + id - GPU_ID) + boot_ns / (1000000 / GPU_CLOCK_KHZ);
}

void gpu_select(uint32_t id)
{
    selected_gpu = id;
}

uint64_t gpu_clock(void)
{
    return gpu_clock_at(selected_gpu, clock_ns(CLOCK_BOOTTIME));
}

static bool is_device(const char *path)
{
    return strcmp(path, "/dev/kfd") == 0 || strcmp(path, "/dev/dri/renderD128") == 0 ||
           strcmp(path, "/dev/dri/renderD129") == 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved */
HOOK int open(const char *path, int flags, ...)
{
    if (is_device(path)) {
        return fcntl(memory_file(), F_DUPFD_CLOEXEC, 3);
    }
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return openat(AT_FDCWD, path, flags, mode);
}

HOOK int access(const char *path, int mode)
{
    return is_device(path) ? 0 : faccessat(AT_FDCWD, path, mode, 0);
}

HOOK FILE *fopen(const char *path, const char *mode)
{
    char moved[PATH_MAX];
    return machine_amend(path, NEXT(fopen)(machine_path(path, moved), mode));
}

HOOK DIR *opendir(const char *path)
{
    char moved[PATH_MAX];
    return NEXT(opendir)(machine_path(path, moved));
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* One reading gives both counters, so that being preempted here does not skew them. */
static int get_clocks(struct kfd_ioctl_get_clock_counters_args *args)
{
    args->system_clock_counter = clock_ns(CLOCK_BOOTTIME);
    args->gpu_clock_counter = gpu_clock_at(args->gpu_id, args->system_clock_counter);
    args->cpu_clock_counter = clock_ns(CLOCK_MONOTONIC_RAW);
    args->system_clock_freq = 1000000000;
    return 0;
}

static int get_apertures(struct kfd_ioctl_get_process_apertures_new_args *args)
{
    struct kfd_process_device_apertures *apertures = (void *)args->kfd_process_device_apertures_ptr;
    for (unsigned i = 0; apertures && i < args->num_of_nodes && i < machine_gpus(); i++) {
        apertures[i] = (struct kfd_process_device_apertures){
            .lds_base = UINT64_C(1) << 48,
            .lds_limit = UINT64_C(1) << 48 | UINT32_MAX,
            .scratch_base = UINT64_C(2) << 48,
            .scratch_limit = UINT64_C(2) << 48 | UINT32_MAX,
            .gpuvm_base = 0x1000000,
            .gpuvm_limit = (UINT64_C(1) << 47) - 1,
            .gpu_id = GPU_ID + i,
        };
    }
    args->num_of_nodes = machine_gpus();
    return 0;
}

static int serve(unsigned number, void *args)
{
    switch (number) {
    case _IOC_NR(AMDKFD_IOC_GET_VERSION):
        *(struct kfd_ioctl_get_version_args *)args = (struct kfd_ioctl_get_version_args){
            1, machine_has_hmm() || machine_has_debugger() ? 15 : 11};
        return 0;
    case _IOC_NR(AMDKFD_IOC_GET_CLOCK_COUNTERS):
        return get_clocks(args);
    case _IOC_NR(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW):
        return get_apertures(args);
    case _IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU):
        return memory_allocate(args);
    case _IOC_NR(AMDKFD_IOC_FREE_MEMORY_OF_GPU):
        return memory_free(args);
    case _IOC_NR(AMDKFD_IOC_AVAILABLE_MEMORY):
        return memory_available(args);
    case _IOC_NR(AMDKFD_IOC_SVM):
        return machine_has_hmm() ? memory_manage(args) : EINVAL;
    case EXPORT_DMABUF:
        return memory_export(args);
    case _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU):
    case _IOC_NR(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU): {
        struct kfd_ioctl_map_memory_to_gpu_args *map = args;
        map->n_success = map->n_devices;
        return 0;
    }
    case _IOC_NR(AMDKFD_IOC_CREATE_EVENT):
        return event_create(args);
    case _IOC_NR(AMDKFD_IOC_DESTROY_EVENT):
        return event_destroy(args);
    case _IOC_NR(AMDKFD_IOC_SET_EVENT):
        return event_set(args);
    case _IOC_NR(AMDKFD_IOC_WAIT_EVENTS):
        return event_wait(args);
    case _IOC_NR(AMDKFD_IOC_CREATE_QUEUE):
        return queue_create(args);
    case _IOC_NR(AMDKFD_IOC_DESTROY_QUEUE):
        return queue_destroy(args);
    case _IOC_NR(AMDKFD_IOC_SET_XNACK_MODE):
        ((struct kfd_ioctl_set_xnack_mode_args *)args)->xnack_enabled = 0;
        return 0;
    case RUNTIME_ENABLE:
    case _IOC_NR(AMDKFD_IOC_ACQUIRE_VM):
    case _IOC_NR(AMDKFD_IOC_SET_MEMORY_POLICY):
    case _IOC_NR(AMDKFD_IOC_SET_SCRATCH_BACKING_VA):
    case _IOC_NR(AMDKFD_IOC_SET_TRAP_HANDLER):
    case _IOC_NR(AMDKFD_IOC_UPDATE_QUEUE):
    case _IOC_NR(AMDKFD_IOC_SET_CU_MASK):
    case _IOC_NR(AMDKFD_IOC_ALLOC_QUEUE_GWS):
        return 0;
    case _IOC_NR(AMDKFD_IOC_GET_TILE_CONFIG):
        ((struct kfd_ioctl_get_tile_config_args *)args)->gb_addr_config = ADDRESS_CONFIG;
        return 0;
    default:
        return EINVAL;
    }
}

HOOK int ioctl(int fd, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    void *args = va_arg(rest, void *);
    va_end(rest);

    /* The console's requests share the driver's letter, but state no size. */
    if (_IOC_TYPE(request) != AMDKFD_IOCTL_BASE || _IOC_SIZE(request) == 0) {
        return NEXT(ioctl)(fd, request, args);
    }
    const int error = serve(_IOC_NR(request), args);
    if (error != 0) {
        errno = error;
        return -1;
    }
    return 0;
}
