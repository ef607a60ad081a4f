/* The lane's work: it keeps what each host thread was doing, and has the commands take their turns
 * in order of start. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_INTAKE_H
#define GPROF_ANALYSIS_PARTS_IDLE_INTAKE_H

#include "analysis/parts/idle/cost.h"

#include "analysis/parts/idle/account.h"

typedef struct gprof_intake gprof_intake;

gprof_intake *gprof_intake_create(gprof_step_window *window, gprof_idle_account *account,
                                  gprof_cost *cost);

/* A gprof_lane_handler, of gprof_idle_message. */
void gprof_intake_handle(void *intake, const void *messages, size_t count);

/* Books all that is left. Returns NULL, or why the trace's idle time cannot be known. */
const char *gprof_intake_end(gprof_intake *intake, uint64_t last_step_end_ns);

void gprof_intake_free(gprof_intake *intake);

#endif
