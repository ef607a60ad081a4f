#include "backends/opencl/shim/entry.h"

#include "core/base/environment.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void log_join(const char *failure)
{
    const char *path = gprof_getenv(GPROF_CL_JOIN_LOG);
    const int fd = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (fd >= 0) {
        dprintf(fd, "%s\n", failure);
        close(fd);
    }
}

const gprof_cl_entry_points *gprof_cl_join(void)
{
    const gprof_instance *instance = gprof_load_instance();
    if (!instance) {
        const char *why = dlerror();
        log_join(why ? why : "libgprof could not be loaded");
        return NULL;
    }
    if (instance->start_from_driver() < 0) {
        log_join("gprof refused to start with the program's GPROF_* variables");
        return NULL;
    }
    const gprof_cl_entry_points *gprof = instance->entry_points("opencl");
    log_join(gprof ? "" : "the program has its own copy of gprof, built without OpenCL");
    return gprof;
}

void gprof_cl_mend_list(const char *variable)
{
    char copy[64];
    snprintf(copy, sizeof copy, GPROF_CL_COPY_PREFIX "%s", variable);
    char *list = (char *)gprof_getenv(variable);
    const char *whole = gprof_getenv(copy);
    if (!list || !whole) {
        return;
    }
    const size_t first = strcspn(whole, ":");
    if (whole[first] == ':' && strlen(list) == first && memcmp(list, whole, first) == 0 &&
        strncmp(list + first + 1, whole + first + 1, strcspn(whole + first + 1, ":")) == 0) {
        __atomic_store_n(&list[first], ':', __ATOMIC_RELAXED);
    }
}
