/* An adopted context is a frame in the thread's stack of ranges, so that the two nest. */
#ifndef GPROF_ANNOTATIONS_RANGES_H
#define GPROF_ANNOTATIONS_RANGES_H

#include "core/record/thread.h"

#include <gprof/context.h>

/* Any number within the registry's bounds is safe to record, since readers check what it names. */
GPROF_INLINE bool gprof_name_is_in_bounds(gprof_name name)
{
    return name - 1 < GPROF_REGISTRY_BYTES / 8 - 1;
}

/* Pushes a context, and gives its token, or 0 if there is no room. `path` ends in `op`, and
 * `capture` is the id of its capture record, or 0. */
uint64_t gprof_ranges_adopt(gprof_entry op, gprof_entry path, uint32_t phase, uint64_t step,
                            uint64_t capture);
void gprof_ranges_restore(uint64_t token);

/* A range or adoption that is off its thread. */
typedef struct gprof_saved_frame {
    uint64_t id; /* ties a range's pieces together in the trace; 0 if nothing was saved */
    uint64_t start;
    gprof_entry op;
    gprof_entry path; /* this and the next two are an adoption's */
    uint64_t step;
    uint64_t capture;
    uint32_t phase;
} gprof_saved_frame;

/* Ends what is open inside this range or adoption. Gives its thread, or NULL if it is not open on
 * this one. */
gprof_thread *gprof_ranges_cut_inside(uint64_t token);

/* Takes the innermost frame off, and puts one on again. `name` is read only for a local name. */
gprof_saved_frame gprof_ranges_take_off(gprof_thread *thread, uint64_t id);
uint64_t gprof_ranges_put_back(const gprof_saved_frame *saved, const char *name);

/* The name of this thread's range or adoption at a depth, and the phase that it sets, if any. Gives
 * "" for one without a name, and NULL past the innermost. */
const char *gprof_open_range_name(uint32_t depth, gprof_phase *phase);

/* Gives the thread's work the step of its innermost adoption or, with none, its own. */
void gprof_ranges_resume_step(gprof_thread *thread);

#endif
