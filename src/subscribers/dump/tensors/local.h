/* What the dumps keep for each thread. */
#ifndef GPROF_DUMP_LOCAL_H
#define GPROF_DUMP_LOCAL_H

#include "core/record/thread.h"
#include "subscribers/dump/format/subject.h"

#define GPROF_VIEW_LIMIT 256

/* A gprof_tensor that was found valid. */
typedef struct gprof_view {
    char name[GPROF_TENSOR_NAME_BYTES];
    uint64_t handle;
    uint64_t offset;
    gprof_tensor_role role;
    gprof_layout layout;
    uint64_t token; /* of its range */
    uint32_t depth;
} gprof_view;

typedef struct gprof_dump_local {
    struct gprof_launch *launch; /* between `submit` and `submitted` */
    size_t view_count;
    gprof_view views[GPROF_VIEW_LIMIT]; /* outermost first */
} gprof_dump_local;

/* Made on first use, and without the views of ranges that have ended. NULL without memory. */
gprof_dump_local *gprof_dump_local_of(gprof_thread *thread);

/* Checks a caller's tensor. Errors: ARGUMENT. */
gprof_status gprof_view_from(const gprof_tensor *theirs, gprof_view *view);

#endif
