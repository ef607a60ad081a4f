/* Carries out a control request, and describes the state that it leaves. */
#ifndef GPROF_SWITCH_CONTROL_ANSWER_H
#define GPROF_SWITCH_CONTROL_ANSWER_H

#include "core/base/common.h"

#include <gprof/base.h>

/* What a request will do after its config has been applied. A config that would make that fail is
 * refused as a whole. */
typedef struct gprof_sequel {
    bool turns_on;
    bool triggers;
} gprof_sequel;

#define GPROF_NO_FLIGHT_RECORDER \
    "it has no flight recorder to trigger: set flight.keep_ms in its config"

/* What a request needs from the layer above, which sets these before the socket opens. */
typedef struct gprof_control_actions {
    /* As gprof_configure_json(), but it never starts gprof. Errors: also STATE. */
    gprof_status (*configure)(const char *text, gprof_sequel sequel);
    gprof_status (*flush)(void);
    void (*turned_on)(void); /* the request has turned a switch on */
} gprof_control_actions;

void gprof_control_set_actions(const gprof_control_actions *given);

/* Carries out a request, under no lock. The caller frees the answer; NULL if memory ran out. */
char *gprof_control_answer(const char *text, size_t size);

/* The answer that refuses a request for the reason in gprof_last_error(). */
char *gprof_control_refusal(gprof_status status);

#endif
