#include "core/record/shortcut.h"

gprof_shortcut gprof_the_shortcut;

void gprof_shortcut_claim(struct gprof_thread *thread)
{
    struct gprof_thread *none = NULL;
    if (!GPROF_LOAD(gprof_the_shortcut.thread) &&
        atomic_compare_exchange_strong(&gprof_the_shortcut.thread, &none, thread)) {
        gprof_the_shortcut.owner = gprof_thread_pointer();
    }
}

void gprof_shortcut_give_up(const struct gprof_thread *thread)
{
    if (gprof_the_shortcut.thread == thread) {
        gprof_the_shortcut.owner = 0;
        gprof_the_shortcut.thread = NULL;
    }
}
