/* Triggers the flight recorder. */
#ifndef GPROF_CORE_RECORD_TRIGGER_H
#define GPROF_CORE_RECORD_TRIGGER_H

#include "core/record/flight.h"
#include "core/record/thread.h"

/* Has the last seconds written out, and marks the moment with the reason. Does nothing without a
 * flight recorder. Async-signal-safe. */
void gprof_flight_trigger(const char *reason);

/* The same outside a signal handler, where the mark can go into the thread's own page. */
void gprof_flight_trigger_in(gprof_thread *thread, uint64_t step, const char *reason);

#endif
