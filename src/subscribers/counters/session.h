/* One connection to a server of Arm's protocol: what to say, apart from the socket. */
#ifndef GPROF_SUBSCRIBERS_COUNTERS_SESSION_H
#define GPROF_SUBSCRIBERS_COUNTERS_SESSION_H

#include "subscribers/counters/arm/protocol.h"
#include "subscribers/counters/table.h"

typedef struct gprof_arm_session {
    gprof_arm_buffer in;
    gprof_arm_buffer out;
    bool acknowledged;
    uint32_t listed; /* counters in the last directory */
    uint32_t period_us;
    uint64_t due_ns;
    uint64_t captured_ns; /* the last capture's stamp; 0 until this selection has had one */
    bool has_rest;        /* some delta was too large even for a whole capture */
    uint32_t builtins;    /* a bit for each that is selected */
    size_t count;
    uint16_t uids[GPROF_COUNTER_LIMIT];
    uint64_t sent[GPROF_COUNTER_LIMIT]; /* by uid: the part of a delta that the server has had */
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
