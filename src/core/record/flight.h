/* The flight recorder: the rings keep the last seconds, and the trace gets them only on a trigger.
 */
#ifndef GPROF_CORE_RECORD_FLIGHT_H
#define GPROF_CORE_RECORD_FLIGHT_H

#include "core/record/pages.h"

typedef struct gprof_flight_settings {
    uint64_t keep_ms; /* 0: there is no flight recorder */
    uint64_t after_ms;
} gprof_flight_settings;

void gprof_flight_configure(const gprof_flight_settings *settings);
bool gprof_flight_is_on(void);

/* Has the drain's next round write the last seconds out. Async-signal-safe. */
void gprof_flight_request(void);

/* The rest is for the drain, under the recorder's lock. */

typedef struct gprof_flight_plan {
    bool resumes; /* from `horizon`, before which pages are gone */
    bool writes;
    bool pauses;
    gprof_anchor horizon;
} gprof_flight_plan;

void gprof_flight_begin(void);

/* What the trace file gets in this round. */
gprof_flight_plan gprof_flight_next(gprof_anchor now, bool has_records);

/* Moves the horizon past the pages that are too old, or too many, and returns its ticks. Sealed
 * pages that end after it are to be kept. UINT64_MAX if this round has written them all. */
uint64_t gprof_flight_advance(const gprof_page_view *views, size_t count, gprof_anchor now);

/* False while writing after a trigger has yet to stop. */
bool gprof_flight_is_settled(void);

#endif
