/* Carrying an op, a phase and a step to another thread or coroutine.
 *
 * Contexts are tracked even while all is off, as steps are, so that work has the right step when a
 * switch comes on. Where those few nanoseconds matter more, guard the capture and the adoption with
 * GPROF_ACTIVE(). None of these can fail, and none initialises gprof. */
#ifndef GPROF_CONTEXT_H
#define GPROF_CONTEXT_H

#include "annotate.h"

GPROF_BEGIN_DECLS

/* Start from GPROF_CONTEXT_INIT. It is a plain value, which holds nothing that must be freed and
 * stays valid after its range, step and thread have ended. You may set `step`, `op` and `phase`. */
typedef struct gprof_context {
    size_t size;      /* sizeof(gprof_context) */
    uint64_t step;    /* or GPROF_NO_STEP */
    gprof_name op;    /* or 0 */
    uint32_t phase;   /* a gprof_phase */
    uint64_t capture; /* the library's: ties the context to the range that it was captured in */
    uint64_t tid;     /* the thread that it was captured on, or 0 */
} gprof_context;

#define GPROF_CONTEXT_INIT                                              \
    {                                                                   \
        sizeof(gprof_context), GPROF_NO_STEP, 0, GPROF_PHASE_NONE, 0, 0 \
    }

/* Fills in what this thread's work now belongs to. Ignores NULL, and a context with no `size`. */
GPROF_API void gprof_context_capture(gprof_context *context) GPROF_OR_NOTHING;

/* A token for an adopted context. */
typedef uint64_t gprof_adoption;

/* Until it is restored, this thread's work and ranges belong to the context's op, phase and step,
 * and to none where the context has none. Neither the op nor the step is counted again. Adoptions
 * nest with each other and with ranges. Gives 0 for NULL, and for a context with no `size`. */
GPROF_API gprof_adoption gprof_context_adopt(const gprof_context *context) GPROF_OR(0);

/* Goes back to the thread's earlier op, phase and step. Ranges and adoptions that are still open
 * inside this one end too, and the ranges are marked as cut. Ignores 0, an adoption that has ended,
 * and another thread's. */
GPROF_API void gprof_context_restore(gprof_adoption adoption) GPROF_OR_NOTHING;

/* What a suspended range, adoption or step needs in order to go on. It is a plain value, whose
 * members are the library's. */
typedef struct gprof_suspension {
    uint64_t state[16];
    char name[1024];
} gprof_suspension;

/* For coroutines that share a thread. Takes the thread's innermost range or adoption off it without
 * ending it, so that the work that follows is not its own. Suspend from the innermost outwards: any
 * that is still open inside it ends, and is marked as cut. Ignores what gprof_range_end() does. */
GPROF_API void gprof_range_suspend(gprof_range range,
                                   gprof_suspension *suspension) GPROF_OR_NOTHING;

/* Puts it on this thread again, and gives its new token, or 0 if nothing was suspended. Resume each
 * once, from the outermost inwards. A range comes out as one record, with its `suspended_ns`. */
GPROF_API gprof_range gprof_range_resume(const gprof_suspension *suspension) GPROF_OR(0);

/* The same for the thread's open step. Resuming a step ends the one that the thread had open. */
GPROF_API void gprof_step_suspend(gprof_suspension *suspension) GPROF_OR_NOTHING;
GPROF_API void gprof_step_resume(const gprof_suspension *suspension) GPROF_OR_NOTHING;

GPROF_END_DECLS

#endif
