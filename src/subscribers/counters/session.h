/* One connection to a server of Arm's protocol: what to say, apart from the socket. */
#ifndef GPROF_SUBSCRIBERS_COUNTERS_SESSION_H
#define GPROF_SUBSCRIBERS_COUNTERS_SESSION_H

#include "core/arm/protocol.h"
#include "subscribers/counters/table.h"

/* A delta that is too large for 32 bits goes as several values, and any rest in the next capture.
 */
#define GPROF_VALUES_PER_DELTA 64

typedef struct gprof_arm_session {
    gprof_arm_buffer in;
    gprof_arm_buffer out;
    bool acknowledged;
    uint32_t listed; /* counters in the last directory */
    uint32_t period_us;
    uint64_t due_ns;
    uint32_t builtins; /* a bit for each that is selected */
    size_t count;
    uint16_t uids[GPROF_COUNTER_LIMIT];
    uint64_t sent[GPROF_COUNTER_LIMIT]; /* by uid: the part of a delta that the server has had */
    gprof_arm_value values[GPROF_COUNTER_LIMIT * GPROF_VALUES_PER_DELTA];
} gprof_arm_session;

/* These put packets in `out`, and return false if the connection cannot go on. */

/* The session is zeroed, but for `sent`. */
bool gprof_arm_session_begin(gprof_arm_session *session);

/* Acts on the packets in `in`, up to the first that it answers. So a server that asks and never
 * reads has one answer waiting at most. */
bool gprof_arm_session_answer(gprof_arm_session *session);

/* Sends a new directory if there are new counters, and a capture if one is due or `last`. */
bool gprof_arm_session_report(gprof_arm_session *session, bool last);

#endif
