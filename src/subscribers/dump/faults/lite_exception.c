/* `lite_exception`: keeps what a fault's dump needs, with no waits and no events. */
#include "subscribers/dump/faults/fault.h"
#include "subscribers/dump/faults/history.h"
#include "subscribers/dump/faults/signal_stack.h"
#include "subscribers/dump/faults/signals.h"
#include "subscribers/dump/faults/watchdog.h"
#include "subscribers/dump/format/settings.h"
#include "switch/module.h"

static void on_fault(gprof_thread *thread, const gprof_fault_event *fault)
{
    gprof_fault_dump(thread, GPROF_FAULT_DRIVER, fault);
}

static void on_object(gprof_thread *thread, const gprof_object_event *object)
{
    const char *type = gprof_tables_text(&gprof_registry, object->type);
    if (type && strcmp(type, "kernel") == 0) {
        gprof_signals_reclaim();
    }
    gprof_history_object(thread, object);
}

static gprof_status change(uint64_t profiling, uint64_t dump, uint32_t needs)
{
    (void)profiling;
    (void)needs;
    static bool was_on;
    const bool on = (dump & GPROF_DUMPS_OF_FAULTS) != 0;
    if (on != was_on) {
        was_on = on;
        if (!on) {
            gprof_history_reset();
        }
        gprof_signals_watch(on);
        gprof_signal_stacks_provide(on);
        gprof_watchdog_enable(on);
    }
    return GPROF_OK;
}

static void stop(void)
{
    gprof_watchdog_stop();
    gprof_faults_reset();
}

static void forked(void)
{
    gprof_signal_stacks_forked();
    gprof_history_reset();
    gprof_faults_reset();
}

static const gprof_listener listener = {
    .dump = GPROF_DUMPS_OF_FAULTS,
    .needs = GPROF_NEED_COMMANDS | GPROF_NEED_ARGUMENTS,
    .on_submit = gprof_history_submit,
    .on_complete = gprof_history_complete,
    .on_retire = gprof_history_retire,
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
