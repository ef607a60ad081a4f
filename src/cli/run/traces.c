/* Finds the traces that the program's processes wrote. Each process adds its own to a list, since
 * their names cannot tell them from those of another run in the same folder. */
#include "cli/run/run.h"

#include "cli/routes.h"
#include "cli/run/stored.h"
#include "cli/summary.h"
#include "cli/verbs.h"
#include "core/base/error.h"
#include "core/record/launcher.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each takes a descriptor. The first have the names that another run would want. */
#define HELD_LIMIT 256

gprof_status gprof_traces_watch(const char *scratch, gprof_traces *traces)
{
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/traces", scratch);
    utarray_init(&traces->paths, &ut_str_icd);
    utarray_init(&traces->aside, &ut_str_icd);
    traces->list = fopen(path, "w+xe");
    if (!traces->list || setenv(GPROF_TRACE_LIST, path, 1) != 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot write in %s: %m", scratch);
    }
    gprof_file_take_lock(fileno(traces->list));
    return GPROF_OK;
}

void gprof_traces_close(gprof_traces *traces)
{
    if (traces->list) {
        fclose(traces->list);
    }
    utarray_done(&traces->paths);
    utarray_done(&traces->aside);
}

/* A process removes a trace that stayed empty, and its name may since be another run's. */
static bool is_ours(const char *path, gprof_stored_trace *trace)
{
    return gprof_stored_look(path, trace) &&
           (!trace->is_trace || trace->origin.block.size == 0 ||
            strcmp(trace->origin.launcher_list, gprof_launcher_list()) == 0);
}

/* `later` has the pids of the traces that were begun after this one. */
static gprof_remark_block ending_of(uint32_t pid, const UT_array *later)
{
    int status = 0;
    if (!gprof_run_status_of((pid_t)pid, &status)) {
        return (gprof_remark_block){.remark = GPROF_REMARK_VANISHED};
    }
    bool left = WIFEXITED(status);
    for (const int *other = NULL; !left && (other = utarray_next(later, other));) {
        left = (uint32_t)*other == pid; /* it called exec(), and the signal ended a later program */
    }
    const int exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    return left ? (gprof_remark_block){GPROF_REMARK_LEFT, (uint32_t)exit_status}
                : (gprof_remark_block){GPROF_REMARK_SIGNALLED, (uint32_t)WTERMSIG(status)};
}

/* False if the trace is gone: like the library, this leaves none that is empty. */
static bool finish_trace(const char *path, const gprof_stored_trace *trace, UT_array *later)
{
    const int pid = (int)trace->origin.start.pid;
    const gprof_remark_block ending = ending_of(trace->origin.start.pid, later);
    utarray_push_back(later, &pid);
    if (ending.value != 0) {
        const uint32_t base = ending.remark == GPROF_REMARK_SIGNALLED ? GPROF_STATUS_SIGNALLED : 0;
        gprof_stored_mark_failed(path, trace, base + ending.value);
    }
    return !gprof_stored_fold(path, ending) || trace->origin.block.segment > 1 ||
           gprof_stored_has_records(path, true) || unlink(path) != 0;
}

void gprof_traces_gather(gprof_traces *traces)
{
    char *entry = NULL;
    size_t capacity = 0;
    while (getdelim(&entry, &capacity, '\0', traces->list) > 1) {
        const char *path = entry + 1;
        utarray_push_back(*entry == GPROF_LISTED_ASIDE ? &traces->aside : &traces->paths, &path);
    }
    free(entry);

    /* The latest first: a recording that was truncated has its rings with its last file. */
    UT_array later;
    utarray_init(&later, &ut_int_icd);
    for (unsigned i = utarray_len(&traces->paths); i-- > 0;) {
        const char *path = ((char **)utarray_front(&traces->paths))[i];
        gprof_stored_trace trace;
        if (!is_ours(path, &trace) || !finish_trace(path, &trace, &later)) {
            utarray_erase(&traces->paths, i, 1);
        }
    }
    utarray_done(&later);
}

void gprof_traces_hold(const gprof_traces *traces)
{
    size_t held = 0;
    gprof_stored_trace trace;
    for (char **path = NULL; held < HELD_LIMIT && (path = utarray_next(&traces->paths, path));) {
        if (gprof_stored_look(*path, &trace) && (trace.is_closed || trace.ending.remark != 0)) {
            const int fd = open(*path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
            held += fd >= 0 && gprof_file_take_lock(fd);
        }
    }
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
    fputs("  - Did it use CUDA, OpenCL, HSA or annotations, inside the window if you set one?\n"
          "  - Does it run PyTorch on the CPU? Then 'python -m gprof SCRIPT' records its modules.\n"
          "  - Has it only ROCTX markers? Then run it directly, linked with libroctx64.\n"
          "  - Does it clear its environment, or load a vendor's library without the loader?\n"
          "  - 'gprofctl doctor' tests the drivers; with GPROF_LOG=1, gprof says what it meets.\n",
          stderr);
}

void gprof_traces_summarise(const gprof_traces *traces, const gprof_run_plan *plan, char **command)
{
    if (utarray_len(&traces->paths) == 0) {
        explain_absence(plan, command);
    } else {
        gprof_print_summary(stderr, utarray_front(&traces->paths), utarray_len(&traces->paths));
    }
}
