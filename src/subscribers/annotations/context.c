/* Contexts: an op, a phase and a step that a host carries to another thread or coroutine. */
#include "core/record/note.h"
#include "subscribers/annotations/ranges.h"
#include "switch/switch.h"

/* A `capture` is the number of a capture record << this | the op that it had. A context whose op
 * the host has changed since then no longer belongs to that range. */
#define OP_BITS 20
_Static_assert(GPROF_REGISTRY_BYTES / 8 <= 1 << OP_BITS, "every entry fits below the number");

static bool has_size(const gprof_context *context)
{
    return context && context->size >= sizeof *context;
}

static uint64_t record_capture(gprof_thread *thread)
{
    static _Atomic uint64_t count;
    if (!gprof_profiling_on(GPROF_PROFILING_HOST | GPROF_PROFILING_TRAINING_TRACE)) {
        return 0;
    }
    const uint64_t id = ++count;
    const bool is_recorded =
        GPROF_WRITE(thread, capture, gprof_ticks_in_order(), .id = id, .depth = thread->depth - 1);
    return is_recorded ? id << OP_BITS | thread->op : 0;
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
    context->phase = thread->phase;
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
    return gprof_ranges_adopt(
        op, context->phase <= GPROF_PHASE_UPDATE ? context->phase : 0, context->step,
        context->capture % (1u << OP_BITS) == op ? context->capture >> OP_BITS : 0);
}

void gprof_context_restore(gprof_adoption adoption)
{
    if (adoption != 0) {
        gprof_ranges_restore(adoption);
    }
}
