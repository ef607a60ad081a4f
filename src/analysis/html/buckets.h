/* A track's whole history in a fixed number of buckets, which widen as it grows. */
#ifndef GPROF_ANALYSIS_HTML_BUCKETS_H
#define GPROF_ANALYSIS_HTML_BUCKETS_H

#include "core/base/common.h"

typedef struct gprof_time_bucket {
    uint64_t count;  /* slices that began in it, or samples */
    int64_t amount;  /* the time that slices took of it, or its last sample */
    int64_t largest; /* the longest slice that began in it, or its highest sample */
    uint32_t name;   /* of that slice */
} gprof_time_bucket;

/* Set all but `shift` and `used`; `items` is zeroed, and `capacity` is even. */
typedef struct gprof_buckets {
    gprof_time_bucket *items;
    uint32_t capacity;
    uint32_t used;
    uint32_t shift; /* a bucket lasts 2 to this power nanoseconds */
    bool holds_samples;
} gprof_buckets;

/* Times count from the track's own zero, and are below 2^62. The first returns the slice's bucket
 * if it is now the longest there, so that the caller can name it; else NULL. */
gprof_time_bucket *gprof_buckets_add_slice(gprof_buckets *buckets, int64_t start, int64_t end);
void gprof_buckets_add_sample(gprof_buckets *buckets, int64_t time, int64_t value);

#endif
