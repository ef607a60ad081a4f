/* A timeline's tracks, made as they are first needed. */
#ifndef GPROF_SINKS_TIMELINE_TRACKS_H
#define GPROF_SINKS_TIMELINE_TRACKS_H

#include "core/base/map.h"
#include "sinks/timeline/format.h"
#include "sinks/timeline/place.h"

/* Zero it, then set `format` and `user`. */
typedef struct gprof_tracks {
    const gprof_timeline_format *format;
    void *user;
    gprof_track process;
    uint64_t made;
    gprof_map groups;
    gprof_map pids;
} gprof_tracks;

/* Forgets the last trace's groups, and announces the process. */
void gprof_tracks_begin_trace(gprof_tracks *tracks, const gprof_record *process);
void gprof_tracks_name_thread(gprof_tracks *tracks, const gprof_record *thread);

/* Each gives a track that lasts until the next call, and takes a new group's name from the record.
 * The first gives the group's only track, or the process's if memory has run out. The second gives
 * a lane with room for the record, or NULL if too many overlap. */
const gprof_track *gprof_tracks_single(gprof_tracks *tracks, gprof_place place,
                                       const gprof_record *record);
const gprof_track *gprof_tracks_lane(gprof_tracks *tracks, gprof_place place,
                                     const gprof_record *record);

void gprof_tracks_free(gprof_tracks *tracks);

#endif
