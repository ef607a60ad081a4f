#include "backends/hsa/attach/companion.h"

#include "backends/hsa/attach/variables.h"
#include "backends/hsa/table.h"
#include "core/base/error.h"
#include "core/base/file.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

__asm__(".pushsection .rodata\n"
        ".Lcompanion_start: .incbin \"" GPROF_HSA_COMPANION_FILE "\"\n"
        ".Lcompanion_end:\n"
        ".popsection");
extern GPROF_HIDDEN const char companion_start[] __asm__(".Lcompanion_start");
extern GPROF_HIDDEN const char companion_end[] __asm__(".Lcompanion_end");

/* What gprof_hsa_offer_companion() did: loaded it, put it at the head of the list, set the other
 * variable. */
static void *loaded;
static char listed[2 * PATH_MAX];
static bool has_set_also_tools;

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
    const char *tools = getenv(GPROF_HSA_TOOLS);
    return tools && strstr(tools, GPROF_HSA_COMPANION);
}

static gprof_status list(const char *path)
{
    const char *others = getenv(GPROF_HSA_TOOLS);
    char *tools;
    escape(path, listed);
    if (asprintf(&tools, "%s%s%s", listed, others ? " " : "", others ? others : "") < 0) {
        return gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
    }
    const gprof_status status = gprof_hsa_set_variable(GPROF_HSA_TOOLS, tools);
    free(tools);
    return status;
}

static gprof_status allow_beside_rocprofiler(void)
{
    has_set_also_tools = !getenv(GPROF_HSA_ALSO_TOOLS);
    return has_set_also_tools ? gprof_hsa_set_variable(GPROF_HSA_ALSO_TOOLS, "1") : GPROF_OK;
}

gprof_status gprof_hsa_list_tool(const char *path)
{
    const gprof_status status = is_listed() ? GPROF_OK : list(path);
    return status == GPROF_OK ? allow_beside_rocprofiler() : status;
}

static bool find_installed(char path[PATH_MAX])
{
    Dl_info self;
    char beside[PATH_MAX];
    if (!dladdr(listed, &self) || strncmp(basename(self.dli_fname), "libgprof.so", 11) != 0) {
        return false;
    }
    const int folder = (int)(basename(self.dli_fname) - self.dli_fname);
    snprintf(beside, sizeof beside, "%.*sgprof/" GPROF_HSA_COMPANION, folder, self.dli_fname);
    return realpath(beside, path) != NULL;
}

/* The descriptor stays open for good, or the dynamic linker would mistake a later library with the
 * same path under /proc for this one. */
static gprof_status unpack_carried_copy(char path[PATH_MAX])
{
    static int fd = -1;
    if (fd < 0) {
        fd = gprof_fd_keep(memfd_create(GPROF_HSA_COMPANION, MFD_CLOEXEC));
        if (fd < 0 ||
            !gprof_write_all(fd, companion_start, (size_t)(companion_end - companion_start))) {
            gprof_fail(GPROF_ERROR_IO, "cannot unpack " GPROF_HSA_COMPANION ": %m");
            close(fd);
            fd = -1;
            return GPROF_ERROR_IO;
        }
    }
    snprintf(path, PATH_MAX, "/proc/thread-self/fd/%d", fd);
    return GPROF_OK;
}

/* `name` gets what ROCr can open it by: its path or, for the copy in memory, its soname. */
static gprof_status load_companion(char name[PATH_MAX])
{
    const bool is_installed = find_installed(name);
    loaded = is_installed ? NULL : dlopen(GPROF_HSA_COMPANION, RTLD_NOW | RTLD_NOLOAD);
    if (!is_installed && !loaded && unpack_carried_copy(name) != GPROF_OK) {
        return GPROF_ERROR_IO;
    }
    loaded = loaded ? loaded : dlopen(name, RTLD_NOW);
    if (!loaded) {
        return gprof_fail(GPROF_ERROR_IO, "cannot load " GPROF_HSA_COMPANION ": %s", dlerror());
    }
    if (!is_installed) {
        snprintf(name, PATH_MAX, GPROF_HSA_COMPANION);
    }
    return GPROF_OK;
}

bool gprof_hsa_defers_to_rocprofiler(void *runtime)
{
    return dlsym(runtime, "rocprofiler_register_library_api_table") != NULL;
}

/* ROCm 6 and later look for tools among the loaded libraries, and have this function. */
static bool finds_loaded_tools(void *runtime)
{
    return dlsym(runtime, "hsa_amd_vmem_map") != NULL;
}

gprof_status gprof_hsa_offer_companion(void *runtime)
{
    gprof_status status = GPROF_OK;
    if (!is_listed()) {
        char name[PATH_MAX];
        status = load_companion(name);
        if (status == GPROF_OK && !(runtime && finds_loaded_tools(runtime))) {
            status = list(name);
        }
    }
    if (status == GPROF_OK && (!runtime || gprof_hsa_defers_to_rocprofiler(runtime))) {
        status = allow_beside_rocprofiler();
    }
    return status;
}

void gprof_hsa_withdraw_companion(void)
{
    const char *tools = getenv(GPROF_HSA_TOOLS);
    const size_t length = strlen(listed);
    if (tools && length > 0 && strncmp(tools, listed, length) == 0 &&
        (tools[length] == '\0' || tools[length] == ' ')) {
        gprof_hsa_set_variable(GPROF_HSA_TOOLS, tools[length] ? tools + length + 1 : NULL);
    }
    if (has_set_also_tools) {
        gprof_hsa_set_variable(GPROF_HSA_ALSO_TOOLS, NULL);
    }
    if (loaded) {
        dlclose(loaded);
    }
    loaded = NULL;
    listed[0] = '\0';
    has_set_also_tools = false;
}
