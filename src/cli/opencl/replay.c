/* gprofctl replay: runs a dumped launch alone, in a child process, since it may crash or hang. */
#include "cli/opencl/replay.h"

#include "cli/dump/compare.h"
#include "cli/verbs.h"
#include "core/base/error.h"
#include "core/base/escape.h"
#include "subscribers/dump/format/folder.h"
#include "subscribers/dump/format/scan.h"

#include <argp.h>
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct options {
    char *path;
    long device;
    unsigned timeout_s;
    gprof_dump_diff_options tolerances;
} options;

enum {
    OPTION_DEVICE = 256,
    OPTION_TIMEOUT,
    OPTION_ATOL,
    OPTION_RTOL
};

static const struct argp_option option_table[] = {
    {"device", OPTION_DEVICE, "N", 0,
     "The device, counted from 0 across the platforms (default: the dump's, else the first)", 0},
    {"timeout", OPTION_TIMEOUT, "SECONDS", 0, "When the launch counts as hung (60; 0: never)", 0},
    {"atol", OPTION_ATOL, "X", 0, "Absolute tolerance (default: by the tensor's type)", 0},
    {"rtol", OPTION_RTOL, "X", 0, "Relative tolerance (likewise)", 0},
    {0},
};

static double parse_number(struct argp_state *state, const char *text, bool is_whole)
{
    char *end = NULL;
    const double value = strtod(text, &end);
    if (end == text || *end || !(value >= 0) ||
        (is_whole && (value > INT_MAX || value != floor(value)))) {
        argp_error(state, "'%s' is not a %snumber from 0 up", text, is_whole ? "whole " : "");
    }
    return value;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    options *chosen = state->input;
    switch (key) {
    case OPTION_DEVICE:
        chosen->device = (long)parse_number(state, text, true);
        return 0;
    case OPTION_TIMEOUT:
        chosen->timeout_s = (unsigned)parse_number(state, text, true);
        return 0;
    case OPTION_ATOL:
        chosen->tolerances.absolute = parse_number(state, text, false);
        return 0;
    case OPTION_RTOL:
        chosen->tolerances.relative = parse_number(state, text, false);
        return 0;
    case ARGP_KEY_ARG:
        if (chosen->path) {
            argp_error(state, "it takes one dump");
        }
        chosen->path = text;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a dump's folder");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static bool has_contents(const gprof_saved_dump *dump, size_t argument)
{
    for (size_t i = 0; i < dump->tensor_count; i++) {
        if (dump->tensors[i].argument == argument && dump->tensors[i].before.file) {
            return true;
        }
    }
    return false;
}

static const char *why_not(const gprof_saved_dump *dump)
{
    const gprof_subject *subject = &dump->subject;
    if (subject->backend && strcmp(subject->backend, "opencl") != 0) {
        return "it is not an OpenCL launch";
    }
    if (!subject->kernel || !(dump->source_file || dump->binary_file)) {
        return "it holds no program. Dumps by exception, overflow and data do, unless they keep "
               "only statistics or ran out of room";
    }
    if (dump->is_shared) {
        return "it was read only at the two ends of a command buffer, whose other commands share "
               "its buffers, so gprof cannot tell what it did. Run the kernels without that";
    }
    bool has_before = false;
    bool has_after = false;
    for (size_t i = 0; i < dump->tensor_count; i++) {
        has_before |= dump->tensors[i].before.is_present;
        has_after |= dump->tensors[i].after.is_present;
    }
    if (has_after && !has_before) {
        return "it holds only outputs; set dumps.tensors to \"both\"";
    }
    for (size_t i = 0; i < dump->argument_count; i++) {
        if (dump->arguments[i].kind == GPROF_ARGUMENT_UNKNOWN) {
            return "an argument is unknown, as it was set before the dump was turned on";
        }
    }
    return subject->shape.dimensions == 0 ? "it holds no geometry" : NULL;
}

static void print_match(const gprof_saved_tensor *tensor, const void *values)
{
    const gprof_bad_values bad =
        gprof_scan(tensor->layout.dtype, values, NULL, tensor->layout.count);
    const uint64_t infinite = bad.count[GPROF_BAD_POSITIVE] + bad.count[GPROF_BAD_NEGATIVE];
    fputs("  ", stdout);
    gprof_put_terminal(stdout, tensor->name);
    printf(": %" PRIu64 " values match", tensor->layout.count);
    if (gprof_bad_kinds(&bad)) {
        printf(", with %" PRIu64 " NaN and %" PRIu64 " Inf", bad.count[GPROF_BAD_NAN], infinite);
    }
    putchar('\n');
}

static bool compare_output(const gprof_replay *replay, const options *chosen,
                           const gprof_saved_tensor *tensor, size_t *differing)
{
    const gprof_layout *layout = &tensor->layout;
    void *dumped = NULL;
    if (gprof_saved_read_values(replay->dump, tensor, &tensor->after, &dumped) != GPROF_OK) {
        return false;
    }
    void *replayed = malloc(layout->bytes + 1);
    const bool ok = replayed || gprof_replay_check(CL_OUT_OF_HOST_MEMORY, "copy an output");
    if (replayed) {
        gprof_layout_gather(layout, gprof_replay_place(replay, tensor), replayed);
        const gprof_difference difference = gprof_compare_values(
            gprof_tolerance_for(&chosen->tolerances, layout->dtype, layout->dtype),
            &(gprof_values){layout->dtype, dumped, NULL},
            &(gprof_values){layout->dtype, replayed, NULL}, layout->count);
        if (difference.count > 0) {
            gprof_print_difference(tensor->name, layout, &difference);
            ++*differing;
        } else {
            print_match(tensor, replayed);
        }
    }
    free(dumped);
    free(replayed);
    return ok;
}

static int compare_outputs(gprof_replay *replay, const options *chosen)
{
    const gprof_saved_dump *dump = replay->dump;
    size_t compared = 0;
    size_t differing = 0;
    bool ok = gprof_replay_read(replay);
    for (size_t i = 0; ok && i < dump->tensor_count; i++) {
        if (dump->tensors[i].after.file) {
            ok = compare_output(replay, chosen, &dump->tensors[i], &differing);
            compared++;
        }
    }
    if (!ok) {
        return gprof_cli_fail(GPROF_EXIT_FINDING, "%s", gprof_last_error());
    }
    if (compared > 0) {
        puts(differing ? "The outputs differ from the dump's." : "The outputs match the dump's.");
    } else {
        puts(dump->error ? "It ran to its end: the fault did not recur."
                         : "It ran to its end. The dump holds no outputs to compare.");
    }
    return differing ? GPROF_EXIT_FINDING : GPROF_EXIT_OK;
}

static const char *fault_verdict(const gprof_saved_dump *dump)
{
    return dump->error ? "The fault is reproduced" : "It faults, which the dumped launch did not";
}

static int run_child(const gprof_saved_dump *dump, const options *chosen, volatile bool *is_running)
{
    static gprof_replay replay;
    replay.dump = dump;
    replay.timeout_s = chosen->timeout_s;
    replay.is_running = is_running;
    if (!gprof_replay_open(&replay, chosen->device) || !gprof_replay_set_arguments(&replay)) {
        return gprof_cli_fail(GPROF_EXIT_FINDING, "%s", gprof_last_error());
    }
    fputs("Replaying ", stdout);
    gprof_print_subject(&dump->subject);
    fputs(" on ", stdout);
    gprof_put_terminal(stdout, replay.device_name);
    putchar('\n');
    for (size_t i = 0; i < dump->argument_count; i++) {
        if (replay.memory_of[i] && !has_contents(dump, i)) {
            printf("  The dump lacks the contents of argument %zu, which starts as zeros.\n", i);
        }
    }
    fflush(stdout);

    const cl_int code = gprof_replay_launch(&replay);
    if (code != CL_SUCCESS) {
        printf("%s: OpenCL error %d.\n", fault_verdict(dump), code);
        return GPROF_EXIT_FINDING;
    }
    const int compared = compare_outputs(&replay, chosen);
    return compared == GPROF_EXIT_OK ? gprof_replay_settle(&replay) : compared;
}

static int run_apart(const gprof_saved_dump *dump, const options *chosen)
{
    bool *is_running =
        mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const pid_t child = is_running == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        const int exit_status = run_child(dump, chosen, is_running);
        fflush(stdout);
        _exit(exit_status);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        return gprof_cli_fail(GPROF_EXIT_FINDING, "cannot run the launch: %m");
    }
    if (WIFEXITED(status) && !*is_running) {
        return WEXITSTATUS(status);
    }
    if (!*is_running) {
        return gprof_cli_fail(GPROF_EXIT_FINDING, "the driver crashed outside the launch: %s",
                              strsignal(WTERMSIG(status)));
    }
    if (WIFEXITED(status)) {
        printf("%s: the driver ended the process.\n", fault_verdict(dump));
    } else if (WTERMSIG(status) == SIGALRM) {
        printf("It hangs: the launch had not ended after %u s.\n", chosen->timeout_s);
    } else {
        printf("%s: signal %d (%s).\n", fault_verdict(dump), WTERMSIG(status),
               strsignal(WTERMSIG(status)));
    }
    return GPROF_EXIT_FINDING;
}

int gprof_verb_replay(int argc, char **argv)
{
    static const struct argp parser = {
        .options = option_table,
        .parser = parse_option,
        .args_doc = "DUMP",
        .doc =
            "Runs a dumped OpenCL launch alone, and compares its outputs with the dump's. A "
            "suspect of --dump overflow then runs with its NaN and Inf made finite, to settle it.\v"
            "The exit status is 1 if they differ, if it faults or hangs, or if a suspect stays "
            "unsettled. A dump holds code: "
            "replay only those that you trust.",
    };
    options chosen = {.device = -1, .timeout_s = 60, .tolerances = GPROF_DUMP_DIFF_DEFAULTS};
    argp_parse(&parser, argc, argv, 0, NULL, &chosen);
    const char *slash = strrchr(chosen.path, '/');
    const bool names_manifest = strcmp(slash ? slash + 1 : chosen.path, GPROF_MANIFEST_NAME) == 0;

    gprof_saved_dump dump;
    int exit_status = GPROF_EXIT_FINDING;
    if (gprof_saved_open(names_manifest ? dirname(chosen.path) : chosen.path, &dump) != GPROF_OK) {
        gprof_cli_fail(exit_status, "%s", gprof_last_error());
    } else if (why_not(&dump)) {
        gprof_cli_fail(exit_status, "cannot replay %s: %s", dump.path, why_not(&dump));
    } else {
        exit_status = run_apart(&dump, &chosen);
    }
    gprof_saved_close(&dump);
    return exit_status;
}
