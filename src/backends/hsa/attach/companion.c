#include "backends/hsa/attach/companion.h"

#include "backends/hsa/table.h"
#include "core/base/companion.h"
#include "core/base/error.h"
#include "core/base/variable.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

GPROF_COMPANION(companion, GPROF_HSA_COMPANION, GPROF_HSA_COMPANION_FILE);

/* What gprof_hsa_offer_companion() did: put it at the head of the list, set the other variable. */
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
    const gprof_status status = gprof_set_variable(GPROF_HSA_TOOLS, tools);
    free(tools);
    return status;
}

static gprof_status allow_beside_rocprofiler(void)
{
    has_set_also_tools = !getenv(GPROF_HSA_ALSO_TOOLS);
    return has_set_also_tools ? gprof_set_variable(GPROF_HSA_ALSO_TOOLS, "1") : GPROF_OK;
}

gprof_status gprof_hsa_list_tool(const char *path)
{
    const gprof_status status = is_listed() ? GPROF_OK : list(path);
    return status == GPROF_OK ? allow_beside_rocprofiler() : status;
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
        status = gprof_companion_load(&companion, name);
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
        gprof_set_variable(GPROF_HSA_TOOLS, tools[length] ? tools + length + 1 : NULL);
    }
    if (has_set_also_tools) {
        gprof_set_variable(GPROF_HSA_ALSO_TOOLS, NULL);
    }
    gprof_companion_unload(&companion);
    listed[0] = '\0';
    has_set_also_tools = false;
}
