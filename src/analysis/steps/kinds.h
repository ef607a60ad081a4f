/* Sorts steps into kinds. A kind that the host declared rules. Other steps are of one kind if they
 * launch the same kernels, at about the same size. A step that is like no routine, but much like
 * one, is an odd step of that kind, and may then show as a slow one. */
#ifndef GPROF_ANALYSIS_STEPS_KINDS_H
#define GPROF_ANALYSIS_STEPS_KINDS_H

#include "analysis/step.h"

typedef struct gprof_kind_row {
    gprof_step_kind kind;
    gprof_name_set names;
    bool has_kernels; /* else its names are those of ranges */
    bool has_items;
    bool takes_the_rest;
    bool stands_apart;     /* steps that are only much like it are of another kind */
    bool is_routine;       /* else it began with an odd step */
    unsigned least_octave; /* of its steps' sizes */
    unsigned most_octave;
    double launches; /* the means of the routine that it began with */
    double kernel_ns;
} gprof_kind_row;

/* Zero it to begin. */
typedef struct gprof_kinds {
    gprof_kind_row rows[GPROF_STEP_KIND_LIMIT];
    size_t count;
    bool ran_out;
} gprof_kinds;

/* Says that the step launches the kernel, or opens the range, with this hash of its name. */
GPROF_INLINE void gprof_step_launches(gprof_step *step, uint32_t name, uint64_t items)
{
    if (!step->has_kernels) {
        step->names = (gprof_name_set){0};
        step->has_kernels = true;
    }
    gprof_name_set_add(&step->names, name);
    step->items += items;
}

GPROF_INLINE void gprof_step_opens(gprof_step *step, uint32_t name)
{
    if (!step->has_kernels) {
        gprof_name_set_add(&step->names, name);
    }
}

/* Gives a kind to each step of the window, up to this serial number, that has ended. */
void gprof_kinds_assign(gprof_kinds *kinds, gprof_step_window *window, uint64_t last);

/* Finds or adds a kind for each of a later trace's, as if their steps had been assigned here. The
 * names of the declared ones must be those that steps here would bear. */
void gprof_kinds_merge(gprof_kinds *kinds, gprof_kinds *later);

#endif
