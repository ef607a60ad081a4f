/* Who keeps gprof running, and so what a gprof_shutdown() ends.
 *
 * Each gprof_init() is a hold. So is an application's use of gprof outside any init, by a switch, a
 * config or a sink: a library's balanced init and shutdown then leaves it all running. But if the
 * first switch is turned on only after an init, the earlier calls merely prepared that init, and
 * its shutdown ends everything. The exception is a shared library's shutdown, which never ends a
 * recording that another module or the operator has asked for. */
#ifndef GPROF_HOLDERS_H
#define GPROF_HOLDERS_H

#include "core/base/common.h"

/* Who made a call: one of these, or the address of a shared library's program headers. */
typedef uintptr_t gprof_party;
#define GPROF_PARTY_APPLICATION ((gprof_party)1)
#define GPROF_PARTY_OPERATOR ((gprof_party)2)

/* For a public function. It takes a lock of the dynamic loader's, so hold nothing of ours. */
#define GPROF_CALLER() gprof_party_at(__builtin_return_address(0))
gprof_party gprof_party_at(const void *code);

/* The host has turned switches on, applied a config, or added a sink or subscriber. */
void gprof_holders_use(gprof_party caller, bool turns_on);

/* The environment or the control socket has turned switches on. */
void gprof_holders_operator_records(void);

/* The host has added a sink or subscriber of its own. */
typedef enum gprof_callback_kind {
    GPROF_CALLBACK_SINK,
    GPROF_CALLBACK_SUBSCRIBER
} gprof_callback_kind;

void gprof_holders_add_callback(gprof_party caller, gprof_callback_kind kind, uint64_t id);

/* These are called with the turn to start and stop. */
bool gprof_holders_take_options(gprof_party caller);
void gprof_holders_init(gprof_party caller, bool turns_on);
void gprof_holders_reset(void);

typedef enum gprof_remaining {
    GPROF_REMAINING_INITS,
    GPROF_REMAINING_APPLICATION,
    GPROF_REMAINING_NOBODY
} gprof_remaining;

gprof_remaining gprof_holders_shutdown(gprof_party caller);

/* Removes the callbacks that were added inside an init, unless a library is leaving and they are
 * the application's. Their owner has shut down, and may free what they use. */
void gprof_holders_remove_callbacks(gprof_party caller);

#endif
