/* What a timeline is made of, and the functions by which a file format writes it. */
#ifndef GPROF_SINKS_TIMELINE_FORMAT_H
#define GPROF_SINKS_TIMELINE_FORMAT_H

#include "reader/fields.h"

typedef enum gprof_track_type {
    GPROF_TRACK_PROCESS,
    GPROF_TRACK_THREAD, /* its slices nest, and inner ones come first */
    GPROF_TRACK_LANE,   /* its slices never overlap */
    GPROF_TRACK_COUNTER
} gprof_track_type;

typedef struct gprof_track {
    gprof_track_type type;
    uint64_t id;     /* from 1, and unique in the output */
    uint64_t parent; /* the id of its process or, for a thread's lanes, of the thread */
    uint32_t pid;    /* the real one, unless an earlier trace had that too */
    uint32_t tid;    /* a thread's own; for a lane, one that no thread has */
    int64_t order;   /* among its process's tracks, or among processes */
    const char *name;
    bool in_bytes; /* of a counter */
} gprof_track;

typedef enum gprof_arrow_end {
    GPROF_ARROW_NONE,
    GPROF_ARROW_TAIL,
    GPROF_ARROW_HEAD
} gprof_arrow_end;

typedef struct gprof_slice {
    const gprof_track *track;
    const char *name;
    const char *category; /* a static string */
    uint64_t start_ns;
    uint64_t end_ns;
    bool instant;
    gprof_arrow_end arrow_end;
    uint64_t arrow;             /* equal on both ends, and unique in the output */
    const gprof_record *record; /* whose fields are its arguments; may be NULL */
} gprof_slice;

/* What is passed is valid during the call. A track comes before its first use, and again if it is
 * renamed. Slices come in no order of time. */
typedef struct gprof_timeline_format {
    void (*track)(void *user, const gprof_track *track);
    void (*slice)(void *user, const gprof_slice *slice, gprof_fields *fields);
    void (*counter)(void *user, const gprof_track *track, uint64_t time_ns, int64_t value);
    void (*close)(void *user); /* ends the output, and frees `user` */
} gprof_timeline_format;

#endif
