/* How `run` gets a program's markers: NVTX and ITT load the tool that a variable names. */
#include "cli/linker.h"
#include "cli/routes.h"
#include "core/base/error.h"
#include "core/base/escape.h"
#include "markers/offer.h"
#include "markers/roctx_abi.h"
#include "markers/tool.h"

#include <stdlib.h>
#include <unistd.h>

static gprof_status find_tool(const char *shims, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/" GPROF_MARKERS_TOOL, shims);
    return access(path, R_OK) == 0 ? GPROF_OK
                                   : gprof_fail(GPROF_ERROR_IO, "cannot read %s: %m", path);
}

static gprof_status set(const char *variable, const char *value)
{
    return setenv(variable, value, 1) == 0
               ? GPROF_OK
               : gprof_fail(GPROF_ERROR_LIMIT, "cannot set %s: %m", variable);
}

/* Whether the program links libroctx64. */
static bool needs_preload;

static void inspect(const char *program)
{
    char path[PATH_MAX];
    needs_preload = gprof_linker_find(program, gprof_roctx_is_library, path);
}

/* AddressSanitizer ends a program into which anything is preloaded, lest that replace malloc(). */
static gprof_status preload(const char *tool)
{
    const gprof_status status = gprof_linker_list("LD_PRELOAD", tool, ": ");
    return status == GPROF_OK ? gprof_route_prepend("ASAN_OPTIONS", "verify_asan_link_order=0")
                              : status;
}

static gprof_status prepare(const char *shims, const char *scratch)
{
    (void)scratch;
    char tool[PATH_MAX];
    gprof_status status = find_tool(shims, tool);
    for (const gprof_marker_variable *each = gprof_marker_variables; each->name; each++) {
        if (status == GPROF_OK && !gprof_marker_other_tool(each)) {
            status = set(each->name, tool);
        }
    }
    status = status == GPROF_OK ? set(GPROF_MARKERS_START, "1") : status;
    return status == GPROF_OK && needs_preload ? preload(tool) : status;
}

static bool print_other_tool(FILE *out, const gprof_marker_variable *variable)
{
    const char *chosen_by = gprof_marker_other_tool(variable);
    if (chosen_by) {
        fprintf(out, "  %s markers go to another tool. Unset %s to have them recorded.\n",
                variable->interface, chosen_by);
    }
    return chosen_by != NULL;
}

/* Markers are no device, so they never count as a way to profile one. */
static bool diagnose(FILE *out, const char *shims, const char *scratch)
{
    (void)scratch;
    char tool[PATH_MAX];
    if (find_tool(shims, tool) != GPROF_OK) {
        fputs("  ", out);
        gprof_put_terminal(out, gprof_last_error());
        fputc('\n', out);
        return false;
    }
    for (const gprof_marker_variable *each = gprof_marker_variables; each->name; each++) {
        if (!print_other_tool(out, each)) {
            fprintf(out, "  %s attaches through %s\n", each->interface, each->name);
        }
    }
    fputs("  ROCTX attaches through libroctx64's callback\n", out);
    return false;
}

static bool explain(FILE *out, char **command)
{
    (void)command;
    for (const gprof_marker_variable *each = gprof_marker_variables; each->name; each++) {
        print_other_tool(out, each);
    }
    return false;
}

const gprof_route gprof_markers_route = {.name = "Markers",
                                         .prepare = prepare,
                                         .inspect = inspect,
                                         .diagnose = diagnose,
                                         .explain = explain};
