/* gprofctl run: profiles a program that need not link gprof. */
#include "cli/run/run.h"
#include "cli/opencl/forwarder.h"
#include "cli/routes.h"
#include "cli/verbs.h"
#include "core/base/file.h"

#include <stdlib.h>
#include <string.h>

static gprof_status prepare(const gprof_run_options *options, const gprof_route_folders *folders,
                            gprof_run_plan *plan, gprof_earlier *earlier)
{
    for (const gprof_route *const *route = gprof_routes; *route; route++) {
        if ((*route)->inspect) {
            (*route)->inspect(options->command[0]);
        }
    }
    gprof_status status = gprof_run_export(options, plan);
    if (status == GPROF_OK && plan->output[0] != '\0') {
        gprof_set_rank(plan->rank);
        status = gprof_run_check_output(plan->output);
    }
#ifdef GPROF_WITH_OPENCL
    if (status == GPROF_OK && options->opencl_library) {
        status = gprof_forwarder_prepare(options->opencl_library, options->opencl_redirect,
                                         options->command[0], folders);
    }
#else
    (void)folders;
#endif
    return status == GPROF_OK ? gprof_earlier_find(options->output ? plan->output : "", earlier)
                              : status;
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

static int profile(const gprof_run_options *options, gprof_traces *traces, gprof_earlier *earlier)
{
    gprof_route_folders folders = {0};
    gprof_run_plan plan;
    if (gprof_route_folders_open(&folders) != GPROF_OK) {
        return gprof_cli_fail(GPROF_EXIT_USAGE, "%s", gprof_last_error());
    }
    if (gprof_traces_watch(folders.scratch, traces) != GPROF_OK ||
        prepare(options, &folders, &plan, earlier) != GPROF_OK) {
        gprof_route_folders_close(&folders);
        return gprof_cli_fail(GPROF_EXIT_USAGE, "%s", gprof_last_error());
    }

    const gprof_run_ending ending = run_with_routes(options->command, &folders);
    gprof_traces_gather(traces);
    gprof_earlier_settle(earlier, traces);
    gprof_traces_hold(traces);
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
        /* The shell would have said so, and there is no trace to say it. */
        if (ending.signal && utarray_len(&traces->paths) == 0) {
            gprof_cli_fail(0, "the program was ended by a signal: %s", strsignal(ending.signal));
        }
        gprof_traces_summarise(traces, &plan, options->command);
    }
    return ending.status;
}

int gprof_verb_run(int argc, char **argv)
{
    gprof_run_options options;
    gprof_run_parse(argc, argv, &options);
    gprof_traces traces = {0};
    gprof_earlier earlier = {0};
    const int status = profile(&options, &traces, &earlier);
    utarray_done(&earlier.traces);
    gprof_traces_close(&traces);
    free(options.settings);
    free(options.command);
    return status;
}
