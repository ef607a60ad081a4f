/* Object records. Live objects are remembered even while `api` is off, so that a trace that starts
 * late, or was paused, still has the name, parent and device behind each id. */
#ifndef GPROF_SUBSCRIBERS_API_OBJECTS_H
#define GPROF_SUBSCRIBERS_API_OBJECTS_H

#include "core/device/event.h"

/* An object whose beginning is in the trace gets its end there, whatever `recording` says. */
void gprof_objects_track(gprof_thread *thread, const gprof_object_event *object, bool recording);

/* Records the live objects that this session's trace lacks, marked GPROF_FLAG_CUT. */
void gprof_objects_announce(gprof_thread *thread, uint64_t ticks);

void gprof_objects_start(void);
void gprof_objects_stop(void);

#endif
