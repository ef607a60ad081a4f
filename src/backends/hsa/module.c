/* The HSA backend: attaching to ROCr, and saying so when that is not possible. */
#include "switch/module.h"
#include "backends/hsa/attach/companion.h"
#include "backends/hsa/attach/device_file.h"
#include "backends/hsa/attach/queues.h"
#include "backends/hsa/commands/fault.h"
#include "backends/hsa/commands/harvest.h"
#include "backends/hsa/commands/transfer.h"
#include "backends/hsa/memory.h"
#include "backends/hsa/objects/program.h"
#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/record/note.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define TOO_LATE                                                                               \
    "HSA was started before gprof, so none of its work is recorded. Call gprof_init() before " \
    "hsa_init() or the first HIP call, or use gprofctl run."
#define NEVER_LOADED "ROCr started without loading gprof, so none of its work is recorded. "
#define LIST_WAS_CHANGED                         \
    GPROF_HSA_TOOLS " lost " GPROF_HSA_COMPANION \
                    " before hsa_init(). A program that sets it must add to it."
#define LEFT_TO_ROCPROFILER \
    "Beside rocprofiler-sdk it loads no other tool, unless " GPROF_HSA_ALSO_TOOLS " is 1."
#define BYPASSED                                                                                   \
    "The program has opened /dev/kfd without starting ROCr, so its GPU work is not recorded. "     \
    "gprof "                                                                                       \
    "sees only what goes through " GPROF_HSA_RUNTIME ": use the program's HIP or OpenCL backend, " \
    "and link ROCr as a shared library."
#define NEWER_RUNTIME                                                                             \
    "This ROCr is newer than gprof. Kernels, copies and memory that come from its new functions " \
    "may "                                                                                        \
    "be missing, and so may the calls of those functions. Update gprof."

typedef struct settings {
    bool attach;
} settings;

static _Atomic bool may_attach;
static _Atomic bool leaving;
static _Atomic bool offered_table; /* ROCr has called us since it last started */

/* ROCr may be up without having offered its table yet, or still, and we have not missed it: it is
 * starting us from inside hsa_init(), or has unloaded us inside hsa_shut_down(). */
static _Atomic bool in_transition;
static _Atomic bool attached;

/* These are under gprof_hsa_lock. */
static const char *problem_code;
static char problem[512];

/* ROCr and one of its exported functions, once it is in the process. */
static void *runtime;
static hsa_status_t (*_Atomic get_system_info)(hsa_system_info_t attribute, void *value);
static _Atomic bool defers_to_rocprofiler;

static void set_problem(const char *code, const char *text, const char *detail)
{
    gprof_lock(gprof_hsa_lock);
    problem_code = code;
    snprintf(problem, sizeof problem, "%s%s", text, detail);
    gprof_unlock(gprof_hsa_lock);
}

static gprof_status report_problem(uint32_t needs)
{
    char text[sizeof problem];
    gprof_lock(gprof_hsa_lock);
    const char *code = problem_code;
    memcpy(text, problem, sizeof text);
    gprof_unlock(gprof_hsa_lock);

    const char *queue = needs & GPROF_NEED_COMMANDS ? gprof_hsa_unwatched_queue() : NULL;
    if (needs != 0 && attached && !gprof_hsa_runtime_is_known()) {
        gprof_note_gap("hsa_newer_runtime", NEWER_RUNTIME);
    }
    if (needs == 0 || (!code && !queue)) {
        return GPROF_OK;
    }
    gprof_note_gap(code ? code : "untimed_queue", "%s", code ? text : queue);
    return gprof_fail(GPROF_PARTIAL, "%s", code ? text : queue);
}

static void find_runtime(void)
{
    void *found = get_system_info ? NULL : dlopen(GPROF_HSA_RUNTIME, RTLD_LAZY | RTLD_NOLOAD);
    if (found) {
        runtime = found;
        defers_to_rocprofiler = gprof_hsa_defers_to_rocprofiler(found);
        get_system_info = (__typeof__(&hsa_system_get_info))dlsym(found, "hsa_system_get_info");
    }
}

/* The query reads a constant and takes no lock, so even `change` may make it. */
static bool has_missed_start(void)
{
    return may_attach && !offered_table && !in_transition && get_system_info &&
           get_system_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &(uint16_t){0}) == HSA_STATUS_SUCCESS &&
           !offered_table && !problem_code;
}

static void check_for_missed_load(void)
{
    if (has_missed_start()) {
        const char *also = getenv(GPROF_HSA_ALSO_TOOLS);
        const bool is_refused = defers_to_rocprofiler && !(also && strcmp(also, "1") == 0);
        set_problem("hsa_not_loaded", NEVER_LOADED,
                    is_refused ? LEFT_TO_ROCPROFILER : LIST_WAS_CHANGED);
    }
}

static void load(void *api_table)
{
    GPROF_KEEP_ERRNO;
    if (atomic_exchange(&offered_table, true)) {
        return;
    }
    in_transition = false;
    set_problem(NULL, "", "");
    if (!may_attach) {
        gprof_note_info("hsa_refused", "The config sets hsa.attach to false: HSA is not recorded.");
        return;
    }
    if (gprof_hsa_runtime_open(api_table) != GPROF_OK) {
        set_problem(
            "hsa_unknown_version",
            "This ROCr cannot be profiled, so none of its work is recorded: ", gprof_last_error());
        report_problem(gprof_needs());
        return;
    }
    gprof_hsa_agents_open();
    gprof_hsa_programs_open();
    gprof_hsa_faults_open();
    gprof_lock(gprof_hsa_lock);
    attached = true;
    gprof_hsa_runtime_hook(gprof_needs());
    gprof_unlock(gprof_hsa_lock);
    report_problem(gprof_needs());
}

static void unload(void)
{
    GPROF_KEEP_ERRNO;
    gprof_lock(gprof_hsa_lock);
    const bool was_attached = atomic_exchange(&attached, false);
    gprof_hsa_runtime_close();
    gprof_unlock(gprof_hsa_lock);
    if (was_attached) {
        gprof_hsa_queues_close();
        gprof_hsa_harvest_close();
        gprof_hsa_transfers_close();
        gprof_hsa_programs_close();
        gprof_hsa_memory_close();
        gprof_handle_map_sweep(&gprof_hsa_signals, gprof_hsa_free_record, NULL);
        gprof_hsa_agents_close();
    }
    in_transition = true;
    offered_table = false;
}

static void start(bool from_driver)
{
    gprof_hsa_calls_start();
    if (!may_attach || !gprof_hsa_has_driver()) {
        return;
    }
    in_transition = from_driver;
    find_runtime();
    if (has_missed_start()) {
        set_problem("hsa_too_late", TOO_LATE, "");
    }
    if (!from_driver && gprof_hsa_offer_companion(runtime) != GPROF_OK) {
        set_problem("hsa_not_attached", "HSA cannot be recorded: ", gprof_last_error());
    }
}

static void flush(void)
{
    if (attached) {
        gprof_hsa_harvest();
        return;
    }
    if (gprof_hsa_has_driver()) {
        find_runtime();
    }
    check_for_missed_load();
    report_problem(gprof_needs());
}

/* A ROCr that is in the process opens the driver too, and keeps it open after it has shut down. */
static void finish(void)
{
    struct stat device;
    if (may_attach && !get_system_info && gprof_hsa_identify_driver(&device)) {
        find_runtime();
        if (!get_system_info && gprof_hsa_has_file_open("/proc/thread-self", &device)) {
            gprof_note_gap("hsa_bypassed", BYPASSED);
        }
    }
    gprof_hsa_memory_finish();
}

/* The harvest goes on: a host's exit handlers may yet wait for signals that it owes them. */
static void leave(void)
{
    leaving = true;
}

/* The hooks stay until the runtime shuts down, since its queues go on calling us. */
static void stop(void)
{
    if (attached) {
        gprof_hsa_harvest_rest();
    }
    if (!leaving) {
        gprof_hsa_withdraw_companion();
    }
}

/* ROCr does not survive a fork, and its signals are not mapped in the child. */
static void forked(void)
{
    attached = false;
    gprof_hsa_runtime_close();
}

static gprof_status change(uint64_t profiling, uint64_t dump, uint32_t needs)
{
    (void)profiling;
    (void)dump;
    gprof_lock(gprof_hsa_lock);
    if (attached) {
        gprof_hsa_runtime_hook(needs);
    }
    gprof_unlock(gprof_hsa_lock);
    check_for_missed_load();
    return report_problem(needs);
}

static void apply(const void *applied)
{
    may_attach = ((const settings *)applied)->attach;
}

static const gprof_config_key keys[] = {
    {.name = "hsa.attach",
     .type = GPROF_KEY_BOOL,
     .offset = offsetof(settings, attach),
     .initial = "true",
     .help = "attach to ROCr and intercept its queues; read at start-up and by hsa_init()"},
    {0},
};

static const gprof_config_section config = {.keys = keys, .size = sizeof(settings), .apply = apply};
static const gprof_hsa_entry_points entry_points = {sizeof entry_points, load, unload};

const gprof_module gprof_hsa_module = {
    .name = "hsa",
    .config = &config,
    .entry_points = &entry_points,
    .start = start,
    .flush = flush,
    .finish = finish,
    .leave = leave,
    .stop = stop,
    .forked = forked,
    .change = change,
};
