/* Looking for NaN and Inf in packed data, and its statistics. All of it is async-signal-safe. */
#ifndef GPROF_DUMP_SCAN_H
#define GPROF_DUMP_SCAN_H

#include "subscribers/dump/format/layout.h"

typedef enum gprof_bad_kind {
    GPROF_BAD_NAN,
    GPROF_BAD_POSITIVE, /* +Inf */
    GPROF_BAD_NEGATIVE,
    GPROF_BAD_KINDS
} gprof_bad_kind;

typedef struct gprof_bad_values {
    uint64_t count[GPROF_BAD_KINDS];
    uint64_t first[GPROF_BAD_KINDS]; /* an index, where the count is not 0 */
} gprof_bad_values;

/* The kind of one element as a bit, or 0 if it is finite. It raises no floating-point exception. */
unsigned gprof_bad_kind_at(gprof_dtype dtype, const void *data, uint64_t index);

/* A bit for each kind that occurs. */
unsigned gprof_bad_kinds(const gprof_bad_values *bad);

/* How many there are of some kinds, and the index of the first. */
uint64_t gprof_bad_count(const gprof_bad_values *bad, unsigned kinds);
uint64_t gprof_bad_first(const gprof_bad_values *bad, unsigned kinds);

/* Finds none in a type that is not floating-point. With `other`, it counts only the elements whose
 * bits differ from those there. */
gprof_bad_values gprof_scan(gprof_dtype dtype, const void *data, const void *other, uint64_t count);

/* The first four are of the finite values, and NaN if there are none. */
typedef struct gprof_statistics {
    double min;
    double max;
    double mean;
    double norm; /* Euclidean */
    gprof_bad_values bad;
    uint64_t hash;
} gprof_statistics;

gprof_statistics gprof_statistics_of(const gprof_layout *layout, const void *data);

#endif
