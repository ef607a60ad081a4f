/* `lite_exception`: keeps what a fault's dump needs, with no waits and no events. */
#include "core/base/error.h"
#include "subscribers/dump/faults/fault.h"
#include "subscribers/dump/faults/history.h"
#include "subscribers/dump/faults/signal_stack.h"
#include "subscribers/dump/faults/signals.h"
#include "subscribers/dump/faults/watchdog.h"
#include "subscribers/dump/format/settings.h"
#include "switch/module.h"

/* A forked child has lost the watchdog's thread, and gets another only if it submits work. */
static _Atomic bool is_new_child;

static GPROF_COLD __attribute__((noinline)) void submit_first_in_child(gprof_thread *thread,
                                                                       gprof_command_event *command)
{
    GPROF_KEEP_ERRNO;
    is_new_child = false;
    gprof_watchdog_update();
    gprof_history_submit(thread, command);
}

static void on_submit(gprof_thread *thread, gprof_command_event *command)
{
    if (GPROF_UNLIKELY(GPROF_LOAD(is_new_child))) {
        submit_first_in_child(thread, command);
    } else {
        gprof_history_submit(thread, command);
    }
}

static void on_fault(gprof_thread *thread, const gprof_fault_event *fault)
{
    gprof_fault_dump(thread, GPROF_FAULT_DRIVER, fault);
}

static void on_object(gprof_thread *thread, const gprof_object_event *object)
{
    (void)thread;
    const char *type = gprof_tables_text(&gprof_registry, object->type);
    if (type && strcmp(type, "kernel") == 0) {
        gprof_signals_reclaim();
    }
}

static gprof_status change(uint64_t profiling, uint64_t dump, uint32_t needs)
{
    (void)profiling;
    (void)needs;
    static bool was_on;
    const bool on = (dump & GPROF_DUMPS_OF_FAULTS) != 0;
    if (on == was_on) {
        return GPROF_OK;
    }
    was_on = on;
    const bool has_memory = !on || gprof_history_begin();
    gprof_signals_watch(on);
    gprof_signal_stacks_provide(on);
    gprof_watchdog_enable(on);
    return has_memory ? GPROF_OK
                      : gprof_fail(GPROF_PARTIAL,
                                   "memory ran out, so dumps cannot list the work in flight");
}

static void stop(void)
{
    gprof_watchdog_stop();
    gprof_faults_reset();
}

static void forked(void)
{
    gprof_signal_stacks_forked();
    is_new_child = true;
    if (gprof_dump_on(GPROF_DUMPS_OF_FAULTS)) {
        gprof_history_begin();
    }
    gprof_faults_reset();
}

static const gprof_listener listener = {
    .dump = GPROF_DUMPS_OF_FAULTS,
    .needs = GPROF_NEED_COMMANDS | GPROF_NEED_ARGUMENTS,
    .on_submit = on_submit,
    .on_object = on_object,
    .on_fault = on_fault,
};

const gprof_module gprof_lite_exception_module = {
    .name = "lite_exception",
    .listener = &listener,
    .leave = gprof_watchdog_stop,
    .stop = stop,
    .forked = forked,
    .change = change,
};
