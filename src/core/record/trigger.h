/* Triggers the flight recorder. */
#ifndef GPROF_CORE_RECORD_TRIGGER_H
#define GPROF_CORE_RECORD_TRIGGER_H

#include "core/record/flight.h"

/* Has the last seconds written out, and marks the moment with the reason. Does nothing without a
 * flight recorder. Async-signal-safe. */
void gprof_flight_trigger(const char *reason);

#endif
