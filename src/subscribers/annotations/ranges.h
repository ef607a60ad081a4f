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

/* Gives the thread's work the step of its innermost adoption or, with none, its own. */
void gprof_ranges_resume_step(gprof_thread *thread);

#endif
