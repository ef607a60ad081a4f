/* The memory that holds NaN or Inf which a checked launch wrote. It tells those from the leftovers
 * in an uninitialised buffer, and says whose they are. Each function takes the dumps' lock. */
#ifndef GPROF_DUMP_TAINT_H
#define GPROF_DUMP_TAINT_H

#include "subscribers/dump/tensors/launch.h"

/* What is known of where bad values began. */
typedef enum gprof_taint_grade {
    GPROF_TAINT_NONE,
    GPROF_TAINT_MASK,       /* -inf that was meant */
    GPROF_TAINT_MAYBE_MASK, /* -inf that may have been */
    GPROF_TAINT_DOUBTFUL,   /* from a suspect, or from outside: they may be mere padding */
    GPROF_TAINT_FAULT       /* a launch made them, or was the first to show them */
} gprof_taint_grade;

typedef struct gprof_taint {
    gprof_taint_grade grade;
    unsigned kinds;
    uint64_t chain;
    uint64_t range;     /* the token of the range that wrote them */
    gprof_entry kernel; /* the name of the chain's first */
} gprof_taint;

void gprof_taint_add(const gprof_extent *extent, const gprof_taint *taint);

/* The gravest taint of any part of it, and of those the newest. Zeros if there is none. */
gprof_taint gprof_taint_find(const gprof_extent *extent);

/* Forgets what lies wholly inside. */
void gprof_taint_remove(const gprof_extent *extent);
void gprof_taint_clear(void);

#endif
