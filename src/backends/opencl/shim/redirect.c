/* An auditor for the dynamic linker (LD_AUDIT). The library path does not reach a program that
 * opens the vendor's library by its full path, finds it through an RPATH or has it preloaded.
 * Whenever the linker is about to open that file, this gives it the forwarding library in its
 * place.
 *
 * It is used only on request: under any auditor, glibc cannot start a program whose libraries have
 * much static thread-local storage. It runs in a namespace of its own, so it shares nothing with
 * the program or with libgprof. */
#include "backends/opencl/shim/forwarder/settings.h"
#include "core/base/environment.h"

#include <gprof/base.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static char forwarder[PATH_MAX];
static struct stat vendor;

/* It never declines, since glibc aborts when it unloads an auditor that uses the C library. */
GPROF_API unsigned la_version(unsigned version)
{
    const char *from = gprof_getenv(GPROF_REDIRECT_FROM);
    const char *to = gprof_getenv(GPROF_REDIRECT_TO);
    if (from && to && stat(from, &vendor) == 0) {
        snprintf(forwarder, sizeof forwarder, "%s", to);
    }
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the linker fixes the signature */
GPROF_API char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    (void)flag;
    struct stat file;
    const bool is_vendor = strchr(name, '/') && !strstr(name, GPROF_FORWARDER_MARK) &&
                           stat(name, &file) == 0 && file.st_dev == vendor.st_dev &&
                           file.st_ino == vendor.st_ino;
    /* The forwarder goes with the run, which some of the program's processes may outlive. */
    return is_vendor && stat(forwarder, &file) == 0 ? forwarder : (char *)name;
}
