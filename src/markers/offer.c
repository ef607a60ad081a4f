#include "markers/offer.h"

#include "core/base/companion.h"
#include "core/base/environment.h"
#include "core/base/variable.h"
#include "core/record/note.h"
#include "markers/tool.h"

GPROF_COMPANION(tool, GPROF_MARKERS_TOOL, GPROF_MARKERS_TOOL_FILE);

enum {
    NVTX,
    ITT,
    VARIABLE_COUNT
};

const gprof_marker_variable gprof_marker_variables[VARIABLE_COUNT + 1] = {
    [NVTX] = {"NVTX", GPROF_NVTX_VARIABLE, NULL},
    [ITT] = {"ITT", GPROF_ITT_VARIABLE, GPROF_ITT_GROUPS_VARIABLE},
};

/* Its address is NULL unless ITT is linked into the same program. */
extern char itt_is_linked __asm__("__itt_task_begin_ptr__3_0")
    __attribute__((weak, visibility("default")));

/* What the tool is opened by, once it is loaded, and the variables that were set to that. */
static char tool_name[PATH_MAX];
static bool is_offered[VARIABLE_COUNT];

static bool is_set(const char *variable)
{
    const char *value = variable ? getenv(variable) : NULL;
    return value && *value;
}

const char *gprof_marker_other_tool(const gprof_marker_variable *variable)
{
    if (is_set(variable->name)) {
        const bool is_ours = strcmp(basename(getenv(variable->name)), GPROF_MARKERS_TOOL) == 0;
        return is_ours ? NULL : variable->name;
    }
    return is_set(variable->rival) ? variable->rival : NULL;
}

static bool load_tool(void)
{
    if (!*tool_name && gprof_companion_load(&tool, tool_name) != GPROF_OK) {
        *tool_name = '\0';
        gprof_note_info("markers_not_attached", "NVTX and ITT markers are not recorded: %s",
                        gprof_last_error());
    }
    return *tool_name;
}

/* Children inherit the variables, and cannot open a copy that is in our memory. NVTX then does
 * without a tool, but ITT takes it for an error, which some programs print. */
static bool is_harmless_to_children(size_t variable)
{
    return variable != ITT || *tool_name == '/' || &itt_is_linked;
}

void gprof_markers_offer(void)
{
    for (size_t i = 0; i < VARIABLE_COUNT && !getauxval(AT_SECURE); i++) {
        const char *name = gprof_marker_variables[i].name;
        const char *value = getenv(name);
        if (gprof_marker_other_tool(&gprof_marker_variables[i]) || (value && *value == '/')) {
            continue;
        }
        if (!load_tool()) {
            return;
        }
        is_offered[i] =
            is_harmless_to_children(i) && gprof_set_variable(name, tool_name) == GPROF_OK;
    }
}

/* In reverse, so that the environment goes back through the arrays that it has been in. */
void gprof_markers_withdraw(void)
{
    for (size_t i = VARIABLE_COUNT; i-- > 0;) {
        const char *value = getenv(gprof_marker_variables[i].name);
        if (is_offered[i] && value && strcmp(value, tool_name) == 0) {
            gprof_set_variable(gprof_marker_variables[i].name, NULL);
        }
        is_offered[i] = false;
    }
}
