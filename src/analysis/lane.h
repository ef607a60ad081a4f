/* A lane takes the heavy work of a part off the thread that hands out the records.
 *
 * The part copies what it needs of each record into a message, and the lane's handler gets the
 * messages in their order, many at a time. It runs on a thread of its own if there is one to spare,
 * and otherwise on the sender's. So it must touch nothing that the sender may be using: only its
 * own state, what never changes, and members of a step that are left to it until the step retires.
 * The result is then the same either way. */
#ifndef GPROF_ANALYSIS_LANE_H
#define GPROF_ANALYSIS_LANE_H

#include "core/base/common.h"

typedef void gprof_lane_handler(void *state, const void *messages, size_t count);

/* The sender's end. Zero it, then open it; it must stay in place until it is closed. */
typedef struct gprof_lane {
    char *next;
    char *end;
    struct gprof_lane_queue *queue;
    struct gprof_lane *older;
} gprof_lane;

/* The lanes of one trace. Zero it, then set the first two. */
typedef struct gprof_lanes {
    size_t spare_threads;
    _Atomic bool *has_full_table; /* see gprof_table_watch() */
    gprof_lane *newest;
} gprof_lanes;

void gprof_lane_open(gprof_lanes *lanes, gprof_lane *lane, size_t message_size,
                     gprof_lane_handler *handle, void *state);

void gprof_lane_send(gprof_lane *lane);

/* Room for a message of the lane's size, to be filled at once. */
GPROF_INLINE void *gprof_lane_push(gprof_lane *lane, size_t message_size)
{
    if (GPROF_UNLIKELY(lane->next == lane->end)) {
        gprof_lane_send(lane);
    }
    char *message = lane->next;
    lane->next = message + message_size;
    return message;
}

/* Returns once every message has been handled. Until it next pushes one, the sender may then use
 * all that the handlers do. */
void gprof_lanes_drain(gprof_lanes *lanes);

/* Drains the lanes, ends their threads and frees them. */
void gprof_lanes_close(gprof_lanes *lanes);

#endif
