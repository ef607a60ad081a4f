/* gprofctl run: profiles a program that need not link gprof. */
#include "cli/run/run.h"
#include "cli/opencl/forwarder.h"
#include "cli/routes.h"
#include "cli/verbs.h"

#include <stdlib.h>

static gprof_status prepare(const gprof_run_options *options, const gprof_route_folders *folders,
                            gprof_run_plan *plan)
{
    gprof_status status = gprof_run_export(options, plan);
    if (status == GPROF_OK && plan->output[0] != '\0') {
        status = gprof_run_check_output(plan->output);
    }
#ifdef GPROF_WITH_OPENCL
    if (status == GPROF_OK && options->opencl_library) {
        status = gprof_forwarder_prepare(options, folders);
    }
#else
    (void)folders;
#endif
    if (status == GPROF_OK && options->output) {
        status = gprof_output_clear(plan->output);
    }
    return status;
}

static gprof_run_ending run_with_routes(char **command, const gprof_route_folders *folders)
{
    for (const gprof_route *const *route = gprof_routes; *route; route++) {
        if ((*route)->prepare(folders->shims, folders->scratch) != GPROF_OK) {
            gprof_cli_fail(0, "warning: %s may not be recorded: %s", (*route)->name,
                           gprof_last_error());
        }
    }
    const gprof_run_ending ending = gprof_run_program(command);
    for (const gprof_route *const *route = gprof_routes; *route; route++) {
        if ((*route)->finish) {
            (*route)->finish();
        }
    }
    return ending;
}

static int profile(const gprof_run_options *options)
{
    gprof_route_folders folders = {0};
    gprof_run_plan plan;
    FILE *traces = NULL;
    if (gprof_route_folders_open(&folders) != GPROF_OK) {
        return gprof_cli_fail(GPROF_EXIT_USAGE, "%s", gprof_last_error());
    }
    if (prepare(options, &folders, &plan) != GPROF_OK ||
        gprof_traces_watch(folders.scratch, &traces) != GPROF_OK) {
        gprof_route_folders_close(&folders);
        return gprof_cli_fail(GPROF_EXIT_USAGE, "%s", gprof_last_error());
    }

    const gprof_run_ending ending = run_with_routes(options->command, &folders);
    if (ending.left_running) {
        /* Their environment points into the folder, and they may yet start a driver. */
        gprof_cli_fail(0,
                       "the program left processes running. Their traces are not complete yet, "
                       "and they may need %s",
                       folders.scratch);
    } else {
        gprof_route_folders_close(&folders);
    }
    gprof_run_allow_signals();
    if (ending.started && !options->quiet) {
        gprof_traces_summarise(traces, &plan, options->command);
    }
    fclose(traces);
    return ending.status;
}

int gprof_verb_run(int argc, char **argv)
{
    gprof_run_options options;
    gprof_run_parse(argc, argv, &options);
    const int status = profile(&options);
    free(options.settings);
    return status;
}
