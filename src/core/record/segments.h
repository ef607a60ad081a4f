/* The names of a recording's segments, and the removal of its oldest. */
#ifndef GPROF_CORE_RECORD_SEGMENTS_H
#define GPROF_CORE_RECORD_SEGMENTS_H

#include "core/base/own_file.h"

#define GPROF_TRACE_SUFFIX ".gprof"

/* The finished segments that this process wrote, oldest first. Zero is an empty list. */
typedef struct gprof_segments {
    struct gprof_segment *list;
    size_t count;
    uint64_t bytes;
} gprof_segments;

/* Names a later segment after the first: NAME.000002.gprof. Errors: LIMIT. */
gprof_status gprof_segment_name(const char *first, uint64_t number, char path[PATH_MAX]);

bool gprof_has_trace_suffix(const char *path);

/* Adds a file to which no more is written. It must still be open. */
void gprof_segments_add(gprof_segments *segments, const gprof_own_file *file);

/* Removes the oldest until the rest and `more_bytes` fit in `keep_bytes`; 0 is no limit. A name
 * that has come to stand for another file, or for a changed one, is left alone. */
void gprof_segments_make_room(gprof_segments *segments, uint64_t more_bytes, uint64_t keep_bytes);

/* Frees the list, and leaves the files. */
void gprof_segments_forget(gprof_segments *segments);

#endif
