#include "backends/hsa/companion.h"

#include "core/error.h"
#include "core/file.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TOOLS "HSA_TOOLS_LIB"

__asm__(".pushsection .rodata\n"
        ".Lcompanion_start: .incbin \"" GPROF_HSA_COMPANION_FILE "\"\n"
        ".Lcompanion_end:\n"
        ".popsection");
extern GPROF_HIDDEN const char companion_start[] __asm__(".Lcompanion_start");
extern GPROF_HIDDEN const char companion_end[] __asm__(".Lcompanion_end");

/* What gprof_hsa_offer_companion() put at the head of the list, or "". */
static char offered[2 * PATH_MAX];

bool gprof_hsa_has_driver(void)
{
    return access("/dev/kfd", F_OK) == 0 || access("/dev/dxg", F_OK) == 0;
}

/* ROCr parts the list at spaces, and takes a backslash as an escape. */
static void escape(const char *path, char entry[2 * PATH_MAX])
{
    for (size_t i = 0; path[i] && i < PATH_MAX - 1; i++) {
        if (strchr(" \"\\", path[i])) {
            *entry++ = '\\';
        }
        *entry++ = path[i];
    }
    *entry = '\0';
}

static bool is_listed(void)
{
    const char *tools = getenv(TOOLS);
    return tools && strstr(tools, GPROF_HSA_COMPANION);
}

gprof_status gprof_hsa_list_tool(const char *path)
{
    if (is_listed()) {
        return GPROF_OK;
    }
    const char *others = getenv(TOOLS);
    char entry[2 * PATH_MAX];
    char *tools;
    escape(path, entry);
    if (asprintf(&tools, "%s%s%s", entry, others ? " " : "", others ? others : "") < 0) {
        return gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
    }
    const int result = setenv(TOOLS, tools, 1);
    free(tools);
    return result == 0 ? GPROF_OK : gprof_fail(GPROF_ERROR_LIMIT, "cannot set " TOOLS ": %m");
}

static bool find_installed(char path[PATH_MAX])
{
    Dl_info self;
    char beside[PATH_MAX];
    if (!dladdr(offered, &self) || strncmp(basename(self.dli_fname), "libgprof.so", 11) != 0) {
        return false;
    }
    const int folder = (int)(basename(self.dli_fname) - self.dli_fname);
    snprintf(beside, sizeof beside, "%.*sgprof/" GPROF_HSA_COMPANION, folder, self.dli_fname);
    return realpath(beside, path) != NULL;
}

/* Once it is loaded, ROCr finds it by its soname. The descriptor stays open, or the dynamic linker
 * would mistake a later library with the same path under /proc for this one. */
static gprof_status load_carried_copy(void)
{
    if (dlopen(GPROF_HSA_COMPANION, RTLD_NOW | RTLD_NOLOAD)) {
        return GPROF_OK;
    }
    const int fd = gprof_fd_keep(memfd_create(GPROF_HSA_COMPANION, MFD_CLOEXEC));
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    if (fd < 0 ||
        !gprof_write_all(fd, companion_start, (size_t)(companion_end - companion_start))) {
        gprof_fail(GPROF_ERROR_IO, "cannot unpack " GPROF_HSA_COMPANION ": %m");
    } else if (!dlopen(path, RTLD_NOW)) {
        gprof_fail(GPROF_ERROR_IO, "cannot load " GPROF_HSA_COMPANION ": %s", dlerror());
    } else {
        return GPROF_OK;
    }
    close(fd);
    return GPROF_ERROR_IO;
}

gprof_status gprof_hsa_offer_companion(void)
{
    if (is_listed()) {
        return GPROF_OK;
    }
    char installed[PATH_MAX];
    const bool is_installed = find_installed(installed);
    const char *path = is_installed ? installed : GPROF_HSA_COMPANION;
    const gprof_status status = is_installed ? GPROF_OK : load_carried_copy();
    escape(path, offered);
    return status == GPROF_OK ? gprof_hsa_list_tool(path) : status;
}

void gprof_hsa_withdraw_companion(void)
{
    const char *tools = getenv(TOOLS);
    const size_t length = strlen(offered);
    if (tools && length > 0 && strncmp(tools, offered, length) == 0) {
        if (tools[length] == '\0') {
            unsetenv(TOOLS);
        } else if (tools[length] == ' ') {
            setenv(TOOLS, tools + length + 1, 1);
        }
    }
    offered[0] = '\0';
}
