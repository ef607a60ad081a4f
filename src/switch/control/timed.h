/* Changes from the control socket, which may be for a time only. The host keeps the time, so a
 * change ends whatever becomes of the tool that asked for it. */
#ifndef GPROF_SWITCH_CONTROL_TIMED_H
#define GPROF_SWITCH_CONTROL_TIMED_H

#include "switch/control/request.h"

/* Starts the timer that a request with `for_ms` needs. Errors: LIMIT. */
gprof_status gprof_timed_prepare(void);

/* Makes the request's change to the switches. The latest request that names a switch decides when
 * it goes back, to what it was before any timed change. Hold no lock.
 * Errors: as gprof_switch_change(). */
gprof_status gprof_timed_change(const gprof_request *request);

/* When a switch goes back, and whether to on; 0 if it stays. */
uint64_t gprof_timed_end(unsigned word, uint64_t bit, bool *to_on);

void gprof_timed_stop(void);

/* A child inherits the switches, so it ends their timed changes as its parent does. */
void gprof_timed_forked(void);

#endif
