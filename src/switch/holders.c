#include "switch/holders.h"

#include "switch/switch.h"

#include <gprof/gprof.h>

static _Atomic unsigned inits;
static _Atomic bool application_holds;
static _Atomic bool application_records; /* as of the first init */

/* The newest ones, each as id * 2 + kind; 0 for none. Far fewer can exist at once. */
static _Atomic uint64_t callbacks[256];
static _Atomic size_t callback_count;

static bool is_any_switch_on(void)
{
    return gprof_switch_requested(GPROF_WORD_PROFILING) || gprof_switch_requested(GPROF_WORD_DUMP);
}

void gprof_holders_use(bool turns_on)
{
    if (inits == 0) {
        application_holds = true;
    } else if (turns_on && !application_records) {
        application_holds = false;
    }
}

void gprof_holders_add_callback(gprof_callback_kind kind, uint64_t id)
{
    if (inits != 0) {
        callbacks[callback_count++ % GPROF_COUNT(callbacks)] = id * 2 + kind;
    }
}

bool gprof_holders_take_options(void)
{
    return inits == 0 && !(application_holds && is_any_switch_on());
}

void gprof_holders_init(bool turns_on)
{
    if (inits++ == 0) {
        application_records = application_holds && is_any_switch_on();
    }
    gprof_holders_use(turns_on);
}

gprof_remaining gprof_holders_shutdown(void)
{
    if (inits == 0) {
        application_holds = false;
    } else if (--inits != 0) {
        return GPROF_REMAINING_INITS;
    }
    return application_holds ? GPROF_REMAINING_APPLICATION : GPROF_REMAINING_NOBODY;
}

void gprof_holders_remove_callbacks(void)
{
    for (size_t i = 0; i < GPROF_COUNT(callbacks); i++) {
        const uint64_t callback = atomic_exchange(&callbacks[i], 0);
        if (callback % 2 == GPROF_CALLBACK_SUBSCRIBER) {
            gprof_remove_subscriber(callback / 2);
        } else if (callback != 0) {
            gprof_remove_sink(callback / 2);
        }
    }
}

void gprof_holders_reset(void)
{
    inits = 0;
    application_holds = false;
    for (size_t i = 0; i < GPROF_COUNT(callbacks); i++) {
        callbacks[i] = 0;
    }
}
