#include "switch/module.h"
#include "backends/opencl/attach/attach.h"
#include "backends/opencl/attach/host_table.h"
#include "backends/opencl/commands/harvest.h"
#include "backends/opencl/commands/pending.h"
#include "backends/opencl/objects/buffer.h"
#include "backends/opencl/shim/entry.h"
#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/base/text.h"

typedef struct settings {
    bool attach;
    bool queue_profiling;
    bool measure_cost;
    uint64_t max_pending;
    char loader[PATH_MAX];
} settings;

static const gprof_config_key keys[] = {
    {.name = "opencl.attach",
     .type = GPROF_KEY_BOOL,
     .offset = offsetof(settings, attach),
     .initial = "true",
     .help = "attach to OpenCL through its loader, at start-up"},
    {.name = "opencl.loader",
     .type = GPROF_KEY_TEXT,
     .offset = offsetof(settings, loader),
     .help = "the loader that the host uses, if not libOpenCL.so.1"},
    {.name = "opencl.queue_profiling",
     .type = GPROF_KEY_BOOL,
     .offset = offsetof(settings, queue_profiling),
     .initial = "true",
     .help = "add the profiling flag to new queues, so that they can be timed"},
    {.name = "opencl.measure_cost",
     .type = GPROF_KEY_BOOL,
     .offset = offsetof(settings, measure_cost),
     .initial = "true",
     .help = "send a few commands of gprof's own, to learn what timing costs"},
    {.name = "opencl.max_pending",
     .type = GPROF_KEY_COUNT,
     .offset = offsetof(settings, max_pending),
     .initial = "131072",
     .help = "the most timed commands in flight; any more go untimed",
     .least = 64,
     .most = UINT32_MAX},
    {0},
};

/* Under gprof_cl_lock. */
static char loader[PATH_MAX];

static void apply(const void *applied)
{
    const settings *given = applied;
    gprof_cl.may_attach = given->attach;
    gprof_cl.may_flag_queues = given->queue_profiling;
    gprof_cl.may_measure_cost = given->measure_cost;
    gprof_cl_pool.limit = given->max_pending;
    gprof_lock(gprof_cl_lock);
    gprof_text_copy(loader, sizeof loader, given->loader);
    gprof_unlock(gprof_cl_lock);
}

static const gprof_config_section section = {
    .keys = keys, .size = sizeof(settings), .apply = apply};

/* A loader may get here on one thread while `start` is under way on another. */
static void wake_up(void)
{
    gprof_cl.name = gprof_intern_text(GPROF_CL_BACKEND);
    gprof_cl_calls_start();
    gprof_cl.running = true;
    gprof_cl_install();
}

static void start(bool from_driver)
{
    gprof_cl.missed_memory = gprof_cl.late || gprof_cl_has_allocations();
    gprof_cl.unattached = false;
    wake_up();
    if (gprof_cl.may_attach && !from_driver) {
        char name[PATH_MAX];
        gprof_lock(gprof_cl_lock);
        gprof_text_copy(name, sizeof name, loader);
        gprof_unlock(gprof_cl_lock);
        gprof_cl_attach_inside(name);
    }
}

static void flush(void)
{
    if (gprof_cl_is_exiting()) {
        return;
    }
    gprof_cl_check_attached();
    gprof_cl_harvest_all(GPROF_CL_HARVEST_EXACT);
    if ((gprof_needs() & GPROF_NEED_COMMANDS) && !gprof_cl_queues_busy()) {
        gprof_cl_report_released();
    }
}

static void leave(void)
{
    gprof_cl_harvest_leave();
    gprof_cl_check_attached();
    gprof_cl_report_released();
}

static void stop(void)
{
    gprof_cl.running = false;
    gprof_harvester_rest(&gprof_cl_harvester, GPROF_SECOND);
    gprof_cl_install_for(0);
}

static void forked(void)
{
    gprof_cl_harvest_forked();
    gprof_cl_devices_forked();
    gprof_cl_memory_forked();
}

static gprof_status change(uint64_t profiling, uint64_t dump, uint32_t needs)
{
    (void)profiling;
    (void)dump;
    static uint32_t previous;
    const uint32_t added = needs & ~previous;
    previous = needs;
    if (added & (GPROF_NEED_ARGUMENTS | GPROF_NEED_RESOURCES)) {
        gprof_cl.argument_epoch++;
    }
    if (added & GPROF_NEED_COMMANDS) {
        gprof_cl.wait_list_epoch++;
    }
    gprof_cl.draining = (needs & GPROF_NEED_COMMANDS) || gprof_cl_queues_busy();
    gprof_cl_install_for(needs);

    gprof_status status = GPROF_OK;
    if ((added & GPROF_NEED_TIMING) && gprof_cl_has_untimed_queue()) {
        status = gprof_fail(GPROF_PARTIAL, "an OpenCL queue lacks CL_QUEUE_PROFILING_ENABLE, so "
                                           "its commands are counted but not timed");
    } else if ((added & GPROF_NEED_TIMING) && gprof_cl.late) {
        status = gprof_fail(GPROF_PARTIAL, "OpenCL was in use before gprof_init(), and queues made "
                                           "before it may not be timed");
    }
    const bool misses_memory = gprof_cl_note_missed_memory(added) != GPROF_OK;
    return gprof_cl_note_unattached(added) != GPROF_OK || misses_memory ? GPROF_PARTIAL : status;
}

static void attach_loader(const cl_icd_dispatch *functions)
{
    if (gprof_cl.may_attach) {
        wake_up();
        gprof_cl_attach_loader(functions->clGetPlatformIDs, functions->clGetPlatformInfo);
    }
}

static void attach_vendors(const void *inside_loader)
{
    if (gprof_cl.may_attach) {
        wake_up();
        const gprof_cl_loader found = gprof_cl_loader_at(inside_loader);
        gprof_cl_attach_vendors(&found);
    }
}

static void attach_table(const gprof_opencl_table *table)
{
    if (gprof_cl.may_attach) {
        wake_up();
        gprof_cl_attach_forwarder(table);
    }
}

static void leave_loader(void)
{
    gprof_harvester_exit(&gprof_cl_harvester);
}

static const gprof_cl_entry_points entry_points = {
    .size = sizeof entry_points,
    .attach_loader = attach_loader,
    .attach_vendors = attach_vendors,
    .attach_table = attach_table,
    .leave_loader = leave_loader,
    .wrap_function = gprof_cl_wrap_function,
};

const gprof_module gprof_opencl_module = {
    .name = GPROF_CL_BACKEND,
    .config = &section,
    .entry_points = &entry_points,
    .start = start,
    .flush = flush,
    .leave = leave,
    .finish = gprof_cl_report_released,
    .stop = stop,
    .forked = forked,
    .change = change,
};
