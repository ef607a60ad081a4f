#include "backends/hsa/clients.h"

#include "backends/hsa/driver.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/drivers.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <string.h>

/* Enough for our own frames, ROCr's, and those of a few other tools. */
#define WALK_DEPTH 16
#define ROUTE_DEPTH 48

/* A process may hold several copies of a runtime, as Python packages bring their own. */
#define LIBRARY_LIMIT 16

typedef struct library {
    _Atomic uintptr_t start;
    _Atomic uintptr_t end;
    _Atomic gprof_hsa_client client;
} library;

/* These change only under the dynamic linker's lock, and only as libraries come and go. */
static library libraries[LIBRARY_LIMIT];
static _Atomic size_t library_count;
static _Atomic unsigned long long surveyed_changes;
static _Atomic bool has_opencl;
static _Atomic bool is_opencl_adopted;

static const void *_Atomic hip_code;
static const void *_Atomic hip_start_up;

static gprof_hsa_client client_named(const char *path)
{
    const char *name = basename(path);
    if (strncmp(name, "libamdhip64", strlen("libamdhip64")) == 0) {
        return GPROF_HSA_CLIENT_HIP;
    }
    return strncmp(name, "libamdocl", strlen("libamdocl")) == 0 ? GPROF_HSA_CLIENT_OPENCL
                                                                : GPROF_HSA_CLIENT_HOST;
}

static int add_library(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    size_t *count = context;
    const gprof_hsa_client client = client_named(info->dlpi_name);
    if (client == GPROF_HSA_CLIENT_HOST) {
        return 0;
    }
    uintptr_t end = 0;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) {
            end = GPROF_MAX(end, segment->p_vaddr + segment->p_memsz);
        }
    }
    library *entry = &libraries[(*count)++];
    entry->start = info->dlpi_addr;
    entry->end = info->dlpi_addr + end;
    entry->client = client;
    if (client == GPROF_HSA_CLIENT_OPENCL) {
        has_opencl = true;
    }
    return *count == LIBRARY_LIMIT;
}

/* The linker's lock is recursive, so the survey runs inside it and only one runs at a time. */
static int survey_if_changed(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    (void)context;
    const unsigned long long changes = info->dlpi_adds + info->dlpi_subs;
    if (changes != surveyed_changes) {
        size_t count = 0;
        dl_iterate_phdr(add_library, &count);
        library_count = count;
        surveyed_changes = changes;
    }
    return 1;
}

static gprof_hsa_client client_at(const void *code)
{
    for (const library *entry = libraries; entry < libraries + library_count; entry++) {
        if ((uintptr_t)code >= entry->start && (uintptr_t)code < entry->end) {
            return entry->client;
        }
    }
    return GPROF_HSA_CLIENT_HOST;
}

static gprof_hsa_client walk_stack(void)
{
    GPROF_KEEP_ERRNO;
    void *frames[WALK_DEPTH];
    const int depth = backtrace(frames, WALK_DEPTH);
    for (int frame = 0; frame < depth; frame++) {
        const gprof_hsa_client client = client_at(frames[frame]);
        if (client == GPROF_HSA_CLIENT_HIP) {
            hip_code = frames[frame];
        }
        if (client != GPROF_HSA_CLIENT_HOST) {
            return client;
        }
    }
    return GPROF_HSA_CLIENT_HOST;
}

/* This thread's frames that lie in HIP, innermost first. */
static size_t list_hip_frames(void *frames[ROUTE_DEPTH])
{
    GPROF_KEEP_ERRNO;
    size_t count = 0;
    for (int frame = 0, depth = backtrace(frames, ROUTE_DEPTH); frame < depth; frame++) {
        if (client_at(frames[frame]) == GPROF_HSA_CLIENT_HIP) {
            frames[count++] = frames[frame];
        }
    }
    return count;
}

/* The function that starts ROCr goes on to set HIP up, so its caller's frame marks all of that. */
void gprof_hsa_note_start(void)
{
    void *frames[ROUTE_DEPTH];
    dl_iterate_phdr(survey_if_changed, NULL);
    if (library_count > 0 && list_hip_frames(frames) >= 2) {
        hip_start_up = frames[1];
    }
}

gprof_hsa_route gprof_hsa_hip_route(void)
{
    void *frames[ROUTE_DEPTH];
    const size_t count = list_hip_frames(frames);
    gprof_hsa_route route = {.id = gprof_hash(frames, count * sizeof *frames, 0)};
    for (size_t i = 0; i < count; i++) {
        route.is_start_up |= frames[i] == hip_start_up;
    }
    return route;
}

gprof_hsa_client gprof_hsa_caller(void)
{
    dl_iterate_phdr(survey_if_changed, NULL);
    return library_count > 0 ? walk_stack() : GPROF_HSA_CLIENT_HOST;
}

bool gprof_hsa_caller_is_opencl(void)
{
    dl_iterate_phdr(survey_if_changed, NULL);
    return has_opencl && walk_stack() == GPROF_HSA_CLIENT_OPENCL;
}

bool gprof_hsa_opencl_is_claimed(void)
{
    for (const library *entry = libraries; entry < libraries + library_count; entry++) {
        if (entry->client == GPROF_HSA_CLIENT_OPENCL &&
            gprof_driver_is_claimed(entry->start, entry->end)) {
            return true;
        }
    }
    return false;
}

/* The second test takes the dynamic linker's lock, which a transfer should not have to. The first
 * needs no new survey, since AMD's OpenCL calls hsa_init() before anything else. */
bool gprof_hsa_caller_is_claimed(void)
{
    return gprof_hsa_opencl_is_claimed() && gprof_hsa_caller_is_opencl();
}

void gprof_hsa_adopt_opencl(void)
{
    is_opencl_adopted = true;
}

bool gprof_hsa_reports(gprof_hsa_client client)
{
    return client != GPROF_HSA_CLIENT_OPENCL ||
           (is_opencl_adopted && !gprof_hsa_opencl_is_claimed());
}

uint64_t gprof_hsa_own_stall_begin(void)
{
    const bool is_wanted =
        gprof_needs() & GPROF_NEED_STALLS &&
        (gprof_hsa_reports(GPROF_HSA_CLIENT_OPENCL) || !gprof_hsa_caller_is_opencl());
    return is_wanted ? gprof_stall_start() : 0;
}

/* The handle is kept, so that the function stays loaded. */
void *gprof_hsa_hip_function(const char *name)
{
    Dl_info found;
    const bool is_loaded = hip_code && dladdr(hip_code, &found) &&
                           client_named(found.dli_fname) == GPROF_HSA_CLIENT_HIP;
    void *handle = is_loaded ? dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return handle ? dlsym(handle, name) : NULL;
}
