/* Ranges. They are tracked while any switch is on, and recorded by `host` or, if they set a
 * phase, by `training_trace`. */
#include "core/error.h"
#include "core/note.h"
#include "core/text.h"
#include "core/thread.h"
#include "switch/switch.h"

#include <gprof/annotate.h>

/* A token is the thread's index << 48 | a count << 8 | the range's depth. */
#define TOKEN_STEP 256
#define TOKEN_COUNT_MASK ((UINT64_C(1) << 48) - TOKEN_STEP)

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
        .token =
            (uint64_t)(thread->index + 1) << 48 | (thread->last_token & TOKEN_COUNT_MASK) | depth,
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

GPROF_INLINE void pop(gprof_thread *thread)
{
    const gprof_frame *frame = &thread->frames[--thread->depth];
    thread->op = frame->outer_op;
    thread->phase = frame->outer_phase;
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
    return frame->token;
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
    return begin_range(gprof_intern_dynamic(name), name, &copy);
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

static GPROF_COLD gprof_range begin_site_slowly(gprof_site *site)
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
    gprof_thread *thread = gprof_thread_cached();
    const gprof_entry entry = site ? __atomic_load_n(&site->id, __ATOMIC_RELAXED) : 0;
    if (GPROF_UNLIKELY(!thread || entry == 0 || thread->depth == GPROF_RANGE_DEPTH)) {
        return begin_site_slowly(site);
    }
    if (!gprof_profiling_on(GPROF_PROFILING_HOST)) {
        return GPROF_ACTIVE() ? push(thread, entry, GPROF_PHASE_NONE)->token : 0;
    }
    if (GPROF_UNLIKELY(!gprof_stream_has_room(&thread->stream, 0) || !gprof_clock_uses_counter)) {
        return begin_site_slowly(site);
    }
    const uint64_t words[] = {entry, thread->depth, gprof_thread_step(thread) + 1, thread->phase};
    gprof_frame *frame = push(thread, entry, GPROF_PHASE_NONE);
    frame->recorded = true;
    gprof_stream_put(&thread->stream, gprof_kind_range_plain, gprof_cycle_counter(), words,
                     GPROF_COUNT(words), NULL, 0);
    return frame->token;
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
    pop(thread);
}

static GPROF_COLD void end_range_slowly(gprof_range range)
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
    const uint32_t depth = range % TOKEN_STEP;
    if (GPROF_UNLIKELY(!thread || thread->depth != depth + 1 ||
                       thread->frames[depth].token != range ||
                       thread->frames[depth].switches != GPROF_LOAD(gprof_switch_state))) {
        end_range_slowly(range);
        return;
    }
    if (thread->frames[depth].recorded) {
        if (GPROF_UNLIKELY(!gprof_stream_has_room(&thread->stream, 0) ||
                           !gprof_clock_uses_counter)) {
            end_range_slowly(range);
            return;
        }
        const uint64_t words[] = {depth, 0};
        gprof_stream_put(&thread->stream, gprof_kind_range_end, gprof_cycle_counter(), words,
                         GPROF_COUNT(words), NULL, 0);
    }
    pop(thread);
}
