/* Contexts: an op, a phase and a step that a host carries to another thread or coroutine. */
#include "core/record/note.h"
#include "core/record/path.h"
#include "subscribers/annotations/ranges.h"
#include "switch/switch.h"

/* A `capture` is the number of a capture record << this | the path that it had. A context whose op
 * the host has changed since then no longer belongs to that range. */
#define PATH_BITS 20
_Static_assert(GPROF_REGISTRY_BYTES / 8 <= 1 << PATH_BITS, "every entry fits below the number");

static bool has_size(const gprof_context *context)
{
    return context && context->size >= sizeof *context;
}

static uint64_t record_capture(gprof_thread *thread)
{
    const bool is_on = gprof_profiling_on(GPROF_PROFILING_HOST | GPROF_PROFILING_TRAINING_TRACE);
    return (is_on ? gprof_thread_capture(thread) << PATH_BITS : 0) | gprof_thread_path(thread);
}

void gprof_context_capture(gprof_context *context)
{
    if (!has_size(context)) {
        return;
    }
    *context = (gprof_context){.size = context->size, .step = GPROF_NO_STEP};
    gprof_thread *thread = gprof_thread_self();
    if (!thread) {
        return;
    }
    context->step = gprof_thread_step(thread);
    context->phase = gprof_thread_phase(thread);
    context->tid = thread->stream.tid;
    if (thread->op >= GPROF_LOCAL_NAME) {
        gprof_note_gap("context_without_op",
                       "ranges have had too many different names, so some contexts carry no op; "
                       "put what varies in `detail`, or use gprof_name_register()");
    } else if (thread->op != 0) {
        context->op = thread->op;
        context->capture = record_capture(thread);
    }
}

gprof_adoption gprof_context_adopt(const gprof_context *context)
{
    if (!has_size(context)) {
        return 0;
    }
    const gprof_entry op = gprof_name_is_in_bounds(context->op) ? context->op : 0;
    const gprof_entry path = context->capture % (1u << PATH_BITS);
    const bool is_as_captured = op != 0 && gprof_path_entry_of(&gprof_registry, path).name == op;
    return gprof_ranges_adopt(op, is_as_captured ? path : op,
                              context->phase <= GPROF_PHASE_UPDATE ? context->phase : 0,
                              context->step, is_as_captured ? context->capture >> PATH_BITS : 0);
}

void gprof_context_restore(gprof_adoption adoption)
{
    if (adoption != 0) {
        gprof_ranges_restore(adoption);
    }
}
