/* Finds the traces that the program's processes wrote. Each process adds its own to a list, since
 * their names cannot tell them from those of another run in the same folder. */
#include "cli/run/run.h"

#include "cli/routes.h"
#include "cli/summary.h"
#include "cli/verbs.h"
#include "core/error.h"

#include <stdlib.h>
#include <utarray.h>

gprof_status gprof_traces_watch(const char *scratch, FILE **list)
{
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/traces", scratch);
    *list = fopen(path, "w+e");
    if (!*list || setenv("GPROF_TRACE_LIST", path, 1) != 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot write in %s: %m", scratch);
    }
    return GPROF_OK;
}

static void explain_absence(const gprof_run_plan *plan, char **command)
{
    if (plan->output[0] == '\0') {
        return;
    }
    if (!plan->any_switch) {
        gprof_cli_fail(0, "no trace was written: no switch was on");
        return;
    }
    gprof_cli_fail(0, "no trace was written: nothing was recorded");
    if (gprof_routes_explain(command)) {
        return;
    }
    fputs("  - Did the program use an OpenCL or HSA device, inside the window if you set one?\n"
          "  - Does it clear its environment, or load a vendor's library without the loader?\n"
          "  - 'gprofctl doctor' tests the drivers; with GPROF_LOG=1, gprof says what it meets.\n",
          stderr);
}

void gprof_traces_summarise(FILE *list, const gprof_run_plan *plan, char **command)
{
    UT_array paths;
    utarray_init(&paths, &ut_str_icd);
    char *path = NULL;
    size_t capacity = 0;
    while (getdelim(&path, &capacity, '\0', list) > 0) {
        utarray_push_back(&paths, &path);
    }
    free(path);

    if (utarray_len(&paths) == 0) {
        explain_absence(plan, command);
    } else {
        gprof_print_summary(stderr, utarray_front(&paths), utarray_len(&paths));
    }
    utarray_done(&paths);
}
