/* Turns what a caller asks for, and the operator's settings, into the settings in force. */
#ifndef GPROF_CONFIGURE_H
#define GPROF_CONFIGURE_H

#include "holders.h"
#include "switch/control/answer.h"
#include "switch/switch.h"

#include <gprof/lifecycle.h>

/* What a caller wants applied. The operator's environment overrides `options`, and is in turn
 * overridden by `file`, `json` and `set`. */
typedef struct gprof_wish {
    const gprof_options *options;
    const char *file;
    const char *json;
    uint64_t set[GPROF_WORD_COUNT];
    gprof_party caller;
    bool is_init;
    bool from_driver;
    bool only_if_running;
    gprof_sequel sequel;
} gprof_wish;

/* Applies all of the settings or none, and gives the switches that the caller must then clear and
 * set. Call it with the turn to start, configure or stop. */
gprof_status gprof_apply_wish(const gprof_wish *wish, bool is_starting,
                              uint64_t clear[GPROF_WORD_COUNT], uint64_t set[GPROF_WORD_COUNT]);

#endif
