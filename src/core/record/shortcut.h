/* A quicker way to one thread's state. A processor reads its cycle counter only when the loads
 * before it are done, so the cache's chain of them is a third of what a range adds to its two
 * readings. As a rule one thread opens nearly all ranges, so the first that opens one gets this. */
#ifndef GPROF_CORE_RECORD_SHORTCUT_H
#define GPROF_CORE_RECORD_SHORTCUT_H

#include "core/base/compare.h"

struct gprof_thread;

/* The owner is repeated here, since other threads would slow it by looking into its state. */
typedef struct gprof_shortcut {
    _Alignas(64) _Atomic uintptr_t owner; /* its thread pointer; 0 while it is free */
    struct gprof_thread *_Atomic thread;
} gprof_shortcut;

extern GPROF_HIDDEN gprof_shortcut gprof_the_shortcut;

/* False if the shortcut is not this thread's. */
GPROF_INLINE bool gprof_shortcut_follow(struct gprof_thread **thread)
{
    if (!gprof_equals(&gprof_the_shortcut.owner, gprof_thread_pointer())) {
        return false;
    }
    *thread = GPROF_LOAD(gprof_the_shortcut.thread);
    return true;
}

/* Takes it, if it is free, for this thread, whose state that is. */
void gprof_shortcut_claim(struct gprof_thread *thread);

/* Frees it, if it leads to this state. Only its owner may do that, or a forked child. */
void gprof_shortcut_give_up(const struct gprof_thread *thread);

#endif
