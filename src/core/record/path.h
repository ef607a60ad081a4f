/* Paths in the registry: the names of the open ranges, as one number that stays valid for good.
 *
 * The decoder follows each thread's ranges itself. These are for work that leaves its thread or its
 * time: a context, a command that is reported late, a graph that is replayed, and the dumps.
 * A path of one name is that name's entry, and 0 is outside every range. */
#ifndef GPROF_CORE_RECORD_PATH_H
#define GPROF_CORE_RECORD_PATH_H

#include "core/record/thread.h"

/* Stands for the ranges that there was no room to name. */
#define GPROF_OTHER_NAME "(other)"

gprof_entry gprof_thread_find_path(gprof_thread *thread);

/* The path of this thread's work, through any adopted context. Only a path's first use in the
 * process takes a lock. One that the registry has no room for shrinks to its last name. */
GPROF_INLINE gprof_entry gprof_thread_path(gprof_thread *thread)
{
    const uint32_t depth = thread->depth;
    if (depth == 0) {
        return 0;
    }
    const gprof_known_path *known = &thread->paths[depth - 1];
    return known->token == thread->frames[depth - 1].token ? known->path
                                                           : gprof_thread_find_path(thread);
}

/* Marks the innermost range in the trace, and gives a number by which later records can name that
 * very range, or 0. Call it only inside a range, and while ranges are recorded. */
uint64_t gprof_thread_capture(gprof_thread *thread);

/* A path as its last name and what comes before. Safe on a damaged trace, and async-signal-safe. */
gprof_path_entry gprof_path_entry_of(const gprof_tables *tables, gprof_entry path);

/* Writes the names, outermost first, with "/" between them. If they do not fit, "..." stands for
 * the outer ones. Returns `text`, or NULL for no path. Async-signal-safe. */
const char *gprof_path_spell(gprof_entry path, char *text, size_t size);

#endif
