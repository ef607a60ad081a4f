/* Who keeps gprof running, and so what a gprof_shutdown() ends.
 *
 * Each gprof_init() is a hold. So is an application's use of gprof outside any init, by a switch, a
 * config or a sink: a library's balanced init and shutdown then leaves it all running. But if the
 * first switch is turned on only after an init, the earlier calls merely prepared that init, and
 * its shutdown ends everything. */
#ifndef GPROF_SWITCH_HOLDERS_H
#define GPROF_SWITCH_HOLDERS_H

#include "core/base/common.h"

/* The host has turned switches on, applied a config, or added a sink or subscriber. */
void gprof_holders_use(bool turns_on);

/* The host has added a sink or subscriber of its own. */
typedef enum gprof_callback_kind {
    GPROF_CALLBACK_SINK,
    GPROF_CALLBACK_SUBSCRIBER
} gprof_callback_kind;

void gprof_holders_add_callback(gprof_callback_kind kind, uint64_t id);

/* These are called with the turn to start and stop. */
bool gprof_holders_take_options(void);
void gprof_holders_init(bool turns_on);
void gprof_holders_reset(void);

typedef enum gprof_remaining {
    GPROF_REMAINING_INITS,
    GPROF_REMAINING_APPLICATION,
    GPROF_REMAINING_NOBODY
} gprof_remaining;

gprof_remaining gprof_holders_shutdown(void);

/* Removes the callbacks that were added inside an init. Their owner has shut down, and may free
 * what they use. */
void gprof_holders_remove_callbacks(void);

#endif
