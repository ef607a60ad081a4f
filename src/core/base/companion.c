#include "core/base/companion.h"

#include "core/base/error.h"
#include "core/base/file.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool find_installed(const gprof_companion *companion, char path[PATH_MAX])
{
    Dl_info self;
    char beside[PATH_MAX];
    if (!dladdr(companion, &self) || strncmp(basename(self.dli_fname), "libgprof.so", 11) != 0) {
        return false;
    }
    const int folder = (int)(basename(self.dli_fname) - self.dli_fname);
    snprintf(beside, sizeof beside, "%.*sgprof/%s", folder, self.dli_fname, companion->name);
    return realpath(beside, path) != NULL;
}

/* The descriptor stays open for good, or the dynamic linker would mistake a later library with the
 * same path under /proc for this one. */
static gprof_status unpack_carried_copy(gprof_companion *companion, char path[PATH_MAX])
{
    if (companion->fd < 0) {
        const int fd = gprof_fd_keep(memfd_create(companion->name, MFD_CLOEXEC));
        if (fd < 0 ||
            !gprof_write_all(fd, companion->start, (size_t)(companion->end - companion->start))) {
            gprof_fail(GPROF_ERROR_IO, "cannot unpack %s: %m", companion->name);
            close(fd);
            return GPROF_ERROR_IO;
        }
        companion->fd = fd;
    }
    snprintf(path, PATH_MAX, "/proc/thread-self/fd/%d", companion->fd);
    return GPROF_OK;
}

gprof_status gprof_companion_load(gprof_companion *companion, char name[PATH_MAX])
{
    const bool is_installed = find_installed(companion, name);
    void *handle = is_installed ? NULL : dlopen(companion->name, RTLD_NOW | RTLD_NOLOAD);
    if (!is_installed && !handle && unpack_carried_copy(companion, name) != GPROF_OK) {
        return GPROF_ERROR_IO;
    }
    companion->handle = handle ? handle : dlopen(name, RTLD_NOW);
    if (!companion->handle) {
        return gprof_fail(GPROF_ERROR_IO, "cannot load %s: %s", companion->name, dlerror());
    }
    if (!is_installed) {
        snprintf(name, PATH_MAX, "%s", companion->name);
    }
    return GPROF_OK;
}

void gprof_companion_unload(gprof_companion *companion)
{
    if (companion->handle) {
        dlclose(companion->handle);
    }
    companion->handle = NULL;
}
