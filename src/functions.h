/* A copy's functions as a table. The Python module links no copy of the library: it calls whichever
 * one runs through this, even a static one whose symbols nobody can see. */
#ifndef GPROF_FUNCTIONS_H
#define GPROF_FUNCTIONS_H

#include "core/record/note.h"
#include "subscribers/annotations/ranges.h"

#include <gprof/gprof.h>

/* Each stands for gprof_NAME. Copies of different versions meet through this, so only append. */
#define GPROF_FUNCTIONS(X) \
    X(version)             \
    X(last_error)          \
    X(note_info)           \
    X(configure_file)      \
    X(configure_json)      \
    X(flush)               \
    X(shutdown)            \
    X(finish_before_exit)  \
    X(output_path)         \
    X(trigger)             \
    X(profiling_flags)     \
    X(dump_flags)          \
    X(pause)               \
    X(resume)              \
    X(step_begin_kind)     \
    X(step_end)            \
    X(step_suspend)        \
    X(step_resume)         \
    X(range_begin_with)    \
    X(range_end)           \
    X(range_suspend)       \
    X(range_resume)        \
    X(span_begin)          \
    X(span_end)            \
    X(mark)                \
    X(context_capture)     \
    X(context_adopt)       \
    X(context_restore)     \
    X(counter_register)    \
    X(counter_add)         \
    X(counter_set)         \
    X(counter_value)       \
    X(pool_create)         \
    X(pool_reserve)        \
    X(pool_release)        \
    X(pool_alloc)          \
    X(pool_free)           \
    X(pool_reset)          \
    X(tensor_view)         \
    X(host_tensors)        \
    X(config_is_set)       \
    X(open_range_name)

/* Completes the trace as exit() would, for a process that is about to call _exit(). */
void gprof_finish_before_exit(void);

/* Whether gprof runs, and has this key of type bool, and it is true. */
bool gprof_config_is_set(const char *key);

typedef struct gprof_functions {
    size_t size;
    const uint32_t *active;
#define GPROF_FUNCTION_MEMBER(name) __typeof__(&gprof_##name) name;
    GPROF_FUNCTIONS(GPROF_FUNCTION_MEMBER)
#undef GPROF_FUNCTION_MEMBER
} gprof_functions;

#endif
