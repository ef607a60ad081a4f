/* Where a record goes on a timeline, and what that place is called. */
#ifndef GPROF_SINKS_TIMELINE_PLACE_H
#define GPROF_SINKS_TIMELINE_PLACE_H

#include "core/base/common.h"

#include <gprof/record.h>

#define GPROF_TRACK_NAME_BYTES 192

/* A group is one track, or the lanes that share a name. */
typedef enum gprof_group_sort {
    GPROF_GROUP_NONE,
    GPROF_GROUP_NOTES,
    GPROF_GROUP_STEPS,
    GPROF_GROUP_SPANS,
    GPROF_GROUP_THREAD, /* these three take a thread's id */
    GPROF_GROUP_CALLS,
    GPROF_GROUP_STALLS,
    GPROF_GROUP_QUEUE, /* these three take a queue's id */
    GPROF_GROUP_COMMANDS,
    GPROF_GROUP_UNTIMED,
    GPROF_GROUP_IN_USE, /* these two take a pool's id, or 0 for the drivers */
    GPROF_GROUP_RESERVED,
    GPROF_GROUP_COUNTER /* takes a hash of its name */
} gprof_group_sort;

typedef struct gprof_place {
    gprof_group_sort sort;
    uint64_t id;
    int64_t value; /* where the group has values, not slices */
} gprof_place;

static inline bool gprof_place_has_values(gprof_place place)
{
    return place.sort >= GPROF_GROUP_IN_USE;
}

gprof_place gprof_place_of(const gprof_record *record);

/* `record` is one that goes there; a thread's own group needs none. */
void gprof_place_name(char name[GPROF_TRACK_NAME_BYTES], gprof_place place,
                      const gprof_record *record);

/* Lists a process's groups: steps, then thread by thread, queue by queue and pool by pool. It fits
 * 31 bits, with the lowest GPROF_LANE_ORDER_BITS left for a lane's number. */
#define GPROF_LANE_ORDER_BITS 7
int64_t gprof_place_order(gprof_place place);

/* How timelines name a process: "rank 3: python train.py". */
void gprof_process_name(char name[GPROF_TRACK_NAME_BYTES], const gprof_record *process);

#endif
