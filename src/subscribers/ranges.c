/* Ranges. They are tracked while any switch is on, and recorded by `host` or, if they set a
 * phase, by `training_trace`. */
#include "core/error.h"
#include "core/note.h"
#include "core/text.h"
#include "core/thread.h"
#include "switch/switch.h"

#include <gprof/annotate.h>

/* A token is a count, which starts elsewhere on each thread, << 8 | the range's depth. */
#define TOKEN_STEP 256

GPROF_INLINE uint64_t switches_for(bool sets_phase)
{
    return GPROF_PROFILING_HOST | (sets_phase ? GPROF_PROFILING_TRAINING_TRACE : 0);
}

GPROF_INLINE gprof_frame *push(gprof_thread *thread, gprof_entry name, uint32_t phase)
{
    const uint32_t depth = thread->depth++;
    gprof_frame *frame = &thread->frames[depth];
    thread->last_token += TOKEN_STEP;
    *frame = (gprof_frame){
        .token = thread->last_token + depth,
        .switches = GPROF_LOAD(gprof_switch_state),
        .outer_op = thread->op,
        .outer_phase = (uint8_t)thread->phase,
        .sets_phase = phase != GPROF_PHASE_NONE,
    };
    thread->op = name;
    if (phase != GPROF_PHASE_NONE) {
        thread->phase = phase;
    }
    return frame;
}

/* A name that the registry has no room for lives with its range. */
static gprof_entry use_local_name(gprof_thread *thread, const char *name)
{
    char *copy = thread->local_names[thread->depth];
    gprof_text_copy(copy, sizeof thread->local_names[0], name);
    if (gprof_profiling_on(GPROF_PROFILING_ALL)) {
        GPROF_WRITE_DATA(thread, local_name, gprof_ticks(), copy, strlen(copy),
                         .depth = thread->depth);
    }
    return GPROF_LOCAL_NAME + thread->depth;
}

/* `entry` is the name's number, or 0 if it has none. */
static gprof_range begin_range(gprof_entry entry, const char *name,
                               const gprof_range_attributes *attributes)
{
    gprof_thread *thread = gprof_thread_self();
    if (!thread) {
        return 0;
    }
    if (thread->depth == GPROF_RANGE_DEPTH) {
        gprof_note_gap("ranges_too_deep",
                       "ranges nested more than %d deep are left out: is an end missing?",
                       GPROF_RANGE_DEPTH);
        return 0;
    }
    entry = entry != 0 ? entry : use_local_name(thread, name);
    const uint32_t phase =
        attributes->phase <= GPROF_PHASE_UPDATE ? (uint32_t)attributes->phase : 0;
    const uint64_t epoch = gprof_epoch;
    gprof_frame *frame = push(thread, entry, phase);
    if (frame->switches & switches_for(frame->sets_phase)) {
        const char *detail = attributes->detail;
        frame->recorded = GPROF_WRITE_DATA(
            thread, range_begin, gprof_ticks(), detail,
            detail ? gprof_text_length(detail, GPROF_NAME_MAX) : 0, .name = entry,
            .depth = thread->depth - 1, .step = gprof_thread_step(thread) + 1,
            .phase = thread->phase, .flops = attributes->flops, .bytes = attributes->bytes,
            .flags = frame->sets_phase ? GPROF_FLAG_SETS_PHASE : 0);
    }
    if (frame->recorded && (frame->switches & GPROF_PROFILING_HOST) && gprof_clock_uses_counter) {
        thread->stream.brief_epoch = epoch;
        frame->brief_epoch = frame->sets_phase || thread->depth > GPROF_BRIEF_DEPTH ? 0 : epoch;
    }
    return frame->token;
}

/* The fast path: a plain range, when nothing has changed since the page's last full one. */
GPROF_INLINE bool begin_briefly(gprof_entry entry, gprof_range *token)
{
    gprof_thread *thread = gprof_thread_cached();
    const uint64_t epoch = GPROF_LOAD(gprof_epoch);
    if (GPROF_UNLIKELY(!thread || entry == 0 || thread->stream.brief_epoch != epoch ||
                       thread->depth >= GPROF_BRIEF_DEPTH ||
                       !gprof_stream_has_room(&thread->stream, 0))) {
        return false;
    }
    gprof_stream *stream = &thread->stream;
    const uint64_t now = gprof_cycle_counter();
    const uint64_t elapsed = now - stream->history.ticks;
    if (GPROF_UNLIKELY(elapsed >= GPROF_BRIEF_TICKS)) {
        return false;
    }
    const uint32_t depth = thread->depth;
    gprof_frame *frame = push(thread, entry, GPROF_PHASE_NONE);
    frame->recorded = true;
    frame->brief_epoch = epoch;
    *token = frame->token;
    stream->history.ticks = now;
    gprof_stream_commit(stream, gprof_wire_enter(stream->cursor, elapsed, entry, depth));
    return true;
}

gprof_range gprof_range_begin_with(const char *name, const gprof_range_attributes *attributes)
{
    if (!GPROF_ACTIVE()) {
        return 0;
    }
    gprof_range_attributes copy = {0};
    if (attributes) {
        memcpy(&copy, attributes, GPROF_MIN(attributes->size, sizeof copy));
    }
    name = name && *name ? name : "(unnamed)";
    const gprof_entry entry = gprof_intern_dynamic(name);
    gprof_range token = 0;
    return !attributes && begin_briefly(entry, &token) ? token : begin_range(entry, name, &copy);
}

gprof_range gprof_range_begin(const char *name)
{
    return gprof_range_begin_with(name, NULL);
}

gprof_range gprof_phase_begin(gprof_phase phase)
{
    const gprof_range_attributes attributes = {.size = sizeof attributes, .phase = phase};
    return gprof_range_begin_with(gprof_phase_name(phase), &attributes);
}

static __attribute__((noinline)) gprof_range begin_site_fully(gprof_site *site)
{
    if (!site || !site->name || !GPROF_ACTIVE()) {
        return 0;
    }
    gprof_entry entry = __atomic_load_n(&site->id, __ATOMIC_RELAXED);
    if (entry == 0) {
        entry = gprof_intern_text(site->name);
        __atomic_store_n(&site->id, entry, __ATOMIC_RELAXED);
    }
    const gprof_range_attributes none = {0};
    return begin_range(entry, site->name, &none);
}

gprof_range gprof_range_begin_site(gprof_site *site)
{
    gprof_range token = 0;
    if (GPROF_LIKELY(site && begin_briefly(__atomic_load_n(&site->id, __ATOMIC_RELAXED), &token))) {
        return token;
    }
    return begin_site_fully(site);
}

static void end_innermost(gprof_thread *thread, uint32_t flags)
{
    const uint32_t depth = thread->depth - 1;
    const gprof_frame *frame = &thread->frames[depth];
    const uint64_t switches = GPROF_LOAD(gprof_switch_state);
    const uint64_t wanted = switches_for(frame->sets_phase);
    if (frame->recorded) {
        GPROF_WRITE(thread, range_end, gprof_ticks(), .depth = depth,
                    .flags = switches != frame->switches ? GPROF_FLAG_CUT : flags);
    } else if ((switches & wanted) && !(frame->switches & wanted)) {
        const uint64_t since = gprof_switch_changed_at();
        const uint64_t now = gprof_ticks();
        GPROF_WRITE(thread, range_late, now, .name = thread->op, .depth = depth,
                    .step = gprof_thread_step(thread) + 1, .phase = thread->phase,
                    .ticks = now - since, .flags = frame->sets_phase ? GPROF_FLAG_SETS_PHASE : 0);
    }
    if (frame->sets_phase) {
        thread->stream.brief_epoch = 0;
    }
    thread->op = frame->outer_op;
    thread->phase = frame->outer_phase;
    thread->depth = depth;
}

static __attribute__((noinline)) void end_range_fully(gprof_range range)
{
    gprof_thread *thread = range != 0 ? gprof_thread_self() : NULL;
    const uint32_t depth = range % TOKEN_STEP;
    if (!thread || depth >= thread->depth || thread->frames[depth].token != range) {
        return;
    }
    while (thread->depth > depth + 1) {
        end_innermost(thread, GPROF_FLAG_CUT);
    }
    end_innermost(thread, 0);
}

void gprof_range_end(gprof_range range)
{
    gprof_thread *thread = gprof_thread_cached();
    const uint64_t depth = range % TOKEN_STEP;
    if (GPROF_UNLIKELY(!thread || thread->depth != depth + 1 ||
                       thread->frames[depth].token != range ||
                       thread->frames[depth].brief_epoch != GPROF_LOAD(gprof_epoch) ||
                       !gprof_stream_has_room(&thread->stream, 0))) {
        end_range_fully(range);
        return;
    }
    gprof_stream *stream = &thread->stream;
    const uint64_t now = gprof_cycle_counter();
    const uint64_t elapsed = now - stream->history.ticks;
    if (GPROF_UNLIKELY(elapsed >= GPROF_BRIEF_TICKS)) {
        end_range_fully(range);
        return;
    }
    thread->op = thread->frames[depth].outer_op;
    thread->depth = (uint32_t)depth;
    stream->history.ticks = now;
    gprof_stream_commit(stream, gprof_wire_leave(stream->cursor, elapsed, depth));
}
