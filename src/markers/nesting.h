/* Pushes and pops, as ranges. A pop names no range: it ends its thread's last push in its domain.
 */
#ifndef GPROF_MARKERS_NESTING_H
#define GPROF_MARKERS_NESTING_H

#include "core/record/thread.h"

#include <gprof/annotate.h>

typedef enum gprof_interface {
    GPROF_INTERFACE_NVTX,
    GPROF_INTERFACE_ITT,
    GPROF_INTERFACE_ROCTX
} gprof_interface;

typedef struct gprof_marker_domain {
    gprof_interface interface;
    const char *name; /* lasts as long as the process; NULL for the default one */
} gprof_marker_domain;

/* What a push is called: `name` or, if that is 0, `text`. */
typedef struct gprof_marker_message {
    const char *text;
    gprof_name name;
} gprof_marker_message;

extern GPROF_HIDDEN _Atomic bool gprof_markers_were_pushed;

/* Whether a push or pop must be passed on. Inside a range it must, also while all is off, or a pop
 * could be taken for that of a range further out. */
GPROF_INLINE bool gprof_markers_nest(void)
{
    if (GPROF_ACTIVE()) {
        return true;
    }
    if (!GPROF_LOAD(gprof_markers_were_pushed)) {
        return false;
    }
    const gprof_thread *thread = gprof_thread_cached();
    return !thread || thread->depth != 0;
}

/* With a NULL `message` it opens no range, and only takes its pop. */
void gprof_marker_push(gprof_marker_domain domain, const gprof_marker_message *message);
void gprof_marker_pop(gprof_marker_domain domain);

/* Call it before the first push. */
void gprof_marker_nesting_setup(void);

#endif
