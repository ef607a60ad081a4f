/* An adopted context is a frame in the thread's stack of ranges, so that the two nest, and
 * gprof_range_end() ends either. */
#ifndef GPROF_ANNOTATIONS_RANGES_H
#define GPROF_ANNOTATIONS_RANGES_H

#include "core/record/thread.h"

#include <gprof/context.h>

/* Pushes a context that has been checked. Gives its token, or 0 if there is no room. */
uint64_t gprof_ranges_adopt(const gprof_context *context);

/* Gives the thread's work the step of its innermost adoption or, with none, its own. */
void gprof_ranges_resume_step(gprof_thread *thread);

#endif
