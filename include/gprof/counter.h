/* Counters: numbers that the host keeps up to date, and that gprof samples into the trace or
 * streams to a monitor. They work while all is off, and start gprof only under `gprofctl run`. */
#ifndef GPROF_COUNTER_H
#define GPROF_COUNTER_H

#include "base.h"

GPROF_BEGIN_DECLS

typedef enum gprof_counter_kind {
    GPROF_COUNTER_DELTA = 0,   /* a running total, such as tokens made: a sample is its change */
    GPROF_COUNTER_ABSOLUTE = 1 /* a level, such as a queue's length: a sample is its value */
} gprof_counter_kind;

/* Zero it, then set `size`. The texts keep to what Arm's tools accept. */
typedef struct gprof_counter_info {
    size_t size;             /* sizeof(gprof_counter_info) */
    const char *category;    /* 1 to 63 letters, digits and _; "gprof" is taken */
    const char *name;        /* 1 to 63 printable ASCII characters */
    const char *description; /* optional: up to 255 printable ASCII characters */
    const char *unit;        /* optional: up to 63 letters, digits and _ */
    uint64_t kind;           /* a gprof_counter_kind */
    /* Optional, for a level that can pass 2^32 - 1, the most that Arm's protocol carries: monitors
     * get it in multiples of this, such as 1024. The trace always holds the exact value. */
    uint64_t stream_scale;
} gprof_counter_info;

/* The library owns it, and it lasts as long as the process, across shutdowns. */
typedef struct gprof_counter gprof_counter;

/* Makes a counter that starts at 0. The same definition again gives the same counter. After a
 * failure `*counter` is NULL.
 * Errors: ARGUMENT (a bad text, or the name has another definition), LIMIT (512 counters). */
GPROF_API gprof_status gprof_counter_register(const gprof_counter_info *info,
                                              gprof_counter **counter) GPROF_OR(GPROF_OK);

/* Each is one atomic operation, is async-signal-safe, cannot fail and ignores NULL. To set a delta
 * counter is to give its running total. */
GPROF_API void gprof_counter_add(gprof_counter *counter, int64_t amount) GPROF_OR_NOTHING;
GPROF_API void gprof_counter_set(gprof_counter *counter, int64_t value) GPROF_OR_NOTHING;
GPROF_API int64_t gprof_counter_value(const gprof_counter *counter) GPROF_OR(0);

GPROF_END_DECLS

#endif
