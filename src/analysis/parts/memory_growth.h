/* Whether live memory climbs over a trace's steady steps, however unevenly. */
#ifndef GPROF_ANALYSIS_PARTS_MEMORY_GROWTH_H
#define GPROF_ANALYSIS_PARTS_MEMORY_GROWTH_H

#include "analysis/document.h"

#define GPROF_GROWTH_SLICES 64

/* The holder that gained most from the end of the first step to the end of the last. */
typedef struct gprof_grower {
    const char *name;
    const char *op;
    uint64_t bytes;
} gprof_grower;

/* Zero it to begin. */
typedef struct gprof_growth {
    uint64_t steps;
    uint64_t rises;
    uint64_t first_bytes;
    uint64_t last_bytes;
    uint64_t highest_bytes;
    uint64_t deepest_fall;                /* from any earlier height */
    unsigned slice_bits;                  /* a slice has 2 to the power of this many steps */
    uint64_t floors[GPROF_GROWTH_SLICES]; /* the least of each slice */
    gprof_grower grower;
} gprof_growth;

/* Takes the memory that was live at the end of the next step. */
void gprof_growth_add(gprof_growth *growth, uint64_t bytes);

/* NAN without two steps. */
double gprof_growth_per_step(const gprof_growth *growth);

/* Whether the first is the worse of two traces'. */
bool gprof_growth_is_worse(const gprof_growth *growth, const gprof_growth *other);

void gprof_growth_write(const gprof_growth *growth, cJSON *out);

#endif
