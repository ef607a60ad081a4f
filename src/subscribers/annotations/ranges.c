/* Ranges. They are tracked while any switch is on, and recorded by `host` or, if they set a
 * phase, by `training_trace`. */
#include "subscribers/annotations/ranges.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/record/beginning.h"
#include "core/record/note.h"
#include "core/record/path.h"
#include "subscribers/triggers.h"
#include "switch/first_use.h"
#include "switch/switch.h"

#include <gprof/annotate.h>

#define UNNAMED "(unnamed)"

/* In a frame's `start.epoch`, which no gprof_epoch then equals: the frame is an adopted context. */
#define FRAME_IS_ADOPTED (UINT64_C(1) << 63)

/* Added to a stream's brief epoch while the flight recorder watches the step. Its ranges then miss
 * the fast path, which so needs no instruction for this, and take it at a second try. */
#define WATCHED 1u

GPROF_INLINE uint64_t switches_for(bool sets_phase)
{
    return GPROF_PROFILING_HOST | (sets_phase ? GPROF_PROFILING_TRAINING_TRACE : 0);
}

GPROF_INLINE gprof_frame *push(gprof_thread *thread, uint64_t depth, gprof_entry name,
                               gprof_range_start start)
{
    gprof_frame *frame = &thread->frames[depth];
    GPROF_KEEP_IN_REGISTER(frame);
    frame->token += GPROF_TOKEN_STEP;
    frame->outer_op = thread->op;
    frame->outer_phase = GPROF_LOAD(thread->phase);
    frame->start = start;
    thread->depth = (uint32_t)depth + 1;
    thread->op = name;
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

static bool record_begin(gprof_thread *thread, const gprof_range_attributes *attributes,
                         bool sets_phase)
{
    const char *detail = attributes->detail;
    const size_t length = detail ? gprof_text_length(detail, GPROF_NAME_MAX) : 0;
    return GPROF_WRITE_BEGINNING(thread, range_begin, gprof_ticks(), detail, length,
                                 .name = thread->op, .depth = thread->depth - 1,
                                 .step = gprof_thread_step(thread) + 1, .phase = thread->phase,
                                 .flops = attributes->flops, .bytes = attributes->bytes,
                                 .flags = sets_phase ? GPROF_FLAG_SETS_PHASE : 0);
}

GPROF_INLINE bool has_room_for_frame(const gprof_thread *thread)
{
    if (thread && thread->depth == GPROF_RANGE_DEPTH) {
        gprof_note_gap("ranges_too_deep",
                       "ranges nested more than %d deep are left out: is an end missing?",
                       GPROF_RANGE_DEPTH);
        return false;
    }
    return thread != NULL;
}

/* `entry` is the name's number, or 0 if it has none. */
static gprof_range begin_range(gprof_entry entry, const char *name,
                               const gprof_range_attributes *attributes)
{
    gprof_start_if_awaited();
    gprof_thread *thread = gprof_thread_self();
    if (!has_room_for_frame(thread)) {
        return 0;
    }
    if (thread->is_watched) {
        gprof_name_set_add(&thread->step_traits.ranges, entry);
    }
    entry = entry != 0 ? entry : use_local_name(thread, name);
    const bool sets_phase =
        attributes->phase != GPROF_PHASE_NONE && attributes->phase <= GPROF_PHASE_UPDATE;
    const uint64_t epoch = gprof_epoch;
    const uint64_t switches = GPROF_LOAD(gprof_switch_state);
    const gprof_range_start start = {switches, sets_phase ? GPROF_RANGE_SETS_PHASE : 0};
    gprof_frame *frame = push(thread, thread->depth, entry, start);
    if (sets_phase) {
        GPROF_STORE(thread->phase, (uint32_t)attributes->phase);
    }

    if (!(switches & switches_for(sets_phase)) || !record_begin(thread, attributes, sets_phase)) {
        frame->start.epoch |= GPROF_RANGE_UNRECORDED;
    } else if ((switches & GPROF_PROFILING_HOST) && gprof_clock_uses_counter) {
        thread->stream.brief =
            (gprof_range_start){switches, thread->is_watched ? epoch + WATCHED : epoch};
        if (!sets_phase && thread->depth <= GPROF_BRIEF_DEPTH) {
            frame->start.epoch = epoch;
        }
    }
    return frame->token;
}

/* The fast path: a plain range, when nothing has changed since the page's last full one. */
GPROF_INLINE bool begin_briefly_if(uint64_t watched, gprof_entry entry, gprof_range *token)
{
    gprof_thread *thread = gprof_thread_cached();
    if (GPROF_UNLIKELY(!thread || entry == 0)) {
        return false;
    }
    gprof_stream *stream = &thread->stream;
    const uint64_t depth = thread->depth;
    uint8_t *cursor = stream->hold.cursor;
    if (GPROF_UNLIKELY(stream->brief.epoch != GPROF_LOAD(gprof_epoch) + watched ||
                       depth >= GPROF_BRIEF_DEPTH ||
                       !gprof_stream_has_room_at(stream, cursor, 0))) {
        return false;
    }
    const uint64_t now = gprof_cycle_counter();
    const uint64_t elapsed = now - stream->base.ticks;
    if (GPROF_UNLIKELY(elapsed >= GPROF_BRIEF_TICKS)) {
        return false;
    }
    gprof_frame *frame = push(thread, depth, entry, stream->brief);
    if (watched != 0) {
        frame->start.epoch -= watched;
        gprof_name_set_add(&thread->step_traits.ranges, entry);
    }
    *token = frame->token;
    stream->base.ticks = now;
    gprof_stream_commit(stream, gprof_wire_enter(cursor, elapsed, entry, depth));
    return true;
}

GPROF_INLINE bool begin_briefly(gprof_entry entry, gprof_range *token)
{
    return begin_briefly_if(0, entry, token);
}

static __attribute__((noinline)) gprof_range
begin_with_copy(gprof_entry entry, const char *name, const gprof_range_attributes *attributes)
{
    gprof_range token = 0;
    if (!attributes && begin_briefly_if(WATCHED, entry, &token)) {
        return token;
    }
    gprof_range_attributes copy = {0};
    if (attributes) {
        memcpy(&copy, attributes, GPROF_MIN(attributes->size, sizeof copy));
    }
    return begin_range(entry, name, &copy);
}

gprof_range gprof_range_begin_with(const char *name, const gprof_range_attributes *attributes)
{
    if (!GPROF_ACTIVE()) {
        return 0;
    }
    name = name && *name ? name : UNNAMED;
    const gprof_entry entry = gprof_intern_dynamic(name);
    gprof_range token = 0;
    return !attributes && begin_briefly(entry, &token) ? token
                                                       : begin_with_copy(entry, name, attributes);
}

gprof_name gprof_name_register(const char *text)
{
    GPROF_KEEP_ERRNO;
    gprof_process_setup();
    return text && *text ? gprof_intern_name(text) : 0;
}

__attribute__((noinline)) gprof_range
gprof_range_begin_named_with(gprof_name name, const gprof_range_attributes *attributes)
{
    if (!GPROF_ACTIVE()) {
        return 0;
    }
    return gprof_tables_text(&gprof_registry, name) ? begin_with_copy(name, NULL, attributes)
                                                    : gprof_range_begin_with(NULL, attributes);
}

gprof_range gprof_range_begin_named(gprof_name name)
{
    gprof_range token = 0;
    if (GPROF_LIKELY(gprof_name_is_in_bounds(name) && begin_briefly(name, &token))) {
        return token;
    }
    return gprof_range_begin_named_with(name, NULL);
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
        entry = gprof_intern_name(site->name);
        __atomic_store_n(&site->id, entry, __ATOMIC_RELAXED);
    }
    return begin_with_copy(entry, site->name, NULL);
}

gprof_range gprof_range_begin_site(gprof_site *site)
{
    gprof_range token = 0;
    if (GPROF_LIKELY(site && begin_briefly(__atomic_load_n(&site->id, __ATOMIC_RELAXED), &token))) {
        return token;
    }
    return begin_site_fully(site);
}

static __attribute__((noinline)) void record_adoption(gprof_thread *thread, uint64_t capture)
{
    const uint32_t depth = thread->depth - 1;
    if (GPROF_WRITE(thread, adopt, gprof_ticks_in_order(), .id = capture, .name = thread->op,
                    .depth = depth, .path = thread->paths[depth].path)) {
        thread->frames[depth].start.epoch = FRAME_IS_ADOPTED;
    }
}

uint64_t gprof_ranges_adopt(gprof_entry op, gprof_entry path, uint32_t phase, uint64_t step,
                            uint64_t capture)
{
    gprof_thread *thread = gprof_thread_self();
    if (!has_room_for_frame(thread)) {
        return 0;
    }
    const gprof_range_start start = {.epoch = FRAME_IS_ADOPTED | GPROF_RANGE_UNRECORDED};
    const uint64_t token = push(thread, thread->depth, op, start)->token;
    thread->paths[thread->depth - 1] = (gprof_known_path){token, path};
    GPROF_STORE(thread->phase, phase);
    thread->adopted_steps[thread->adoptions++] = step;
    gprof_ranges_resume_step(thread);
    if (gprof_profiling_on(switches_for(true))) {
        record_adoption(thread, capture);
    }
    return token;
}

void gprof_ranges_resume_step(gprof_thread *thread)
{
    const uint32_t count = thread->adoptions;
    GPROF_STORE(thread->step,
                count != 0 ? thread->adopted_steps[count - 1] : GPROF_LOAD(thread->own_step));
    /* A brief record would take the step and phase of the last full one. */
    thread->stream.brief.epoch = 0;
}

GPROF_INLINE void pop(gprof_thread *thread, const gprof_frame *frame)
{
    thread->op = frame->outer_op;
    GPROF_STORE(thread->phase, frame->outer_phase);
    thread->depth--;
    if (frame->start.epoch & FRAME_IS_ADOPTED) {
        thread->adoptions--;
        gprof_ranges_resume_step(thread);
    }
}

static void end_innermost(gprof_thread *thread, uint32_t flags)
{
    const uint32_t depth = thread->depth - 1;
    const gprof_frame *frame = &thread->frames[depth];
    const uint64_t switches = GPROF_LOAD(gprof_switch_state);
    const bool sets_phase = frame->start.epoch & GPROF_RANGE_SETS_PHASE;
    const bool is_adopted = frame->start.epoch & FRAME_IS_ADOPTED;
    const uint64_t wanted = switches_for(sets_phase);
    if (!(frame->start.epoch & GPROF_RANGE_UNRECORDED)) {
        GPROF_WRITE(thread, range_end, gprof_ticks(), .depth = depth,
                    .flags = switches != frame->start.switches ? GPROF_FLAG_CUT : flags);
    } else if (!is_adopted && (switches & wanted) && !(frame->start.switches & wanted)) {
        const uint64_t since = gprof_switch_changed_at();
        const uint64_t now = gprof_ticks();
        GPROF_WRITE(thread, range_late, now, .name = thread->op, .depth = depth,
                    .step = gprof_thread_step(thread) + 1, .phase = thread->phase,
                    .ticks = now - since, .flags = sets_phase ? GPROF_FLAG_SETS_PHASE : 0);
    }
    if (sets_phase) {
        thread->stream.brief.epoch = 0;
    }
    pop(thread, frame);
}

gprof_thread *gprof_ranges_cut_inside(uint64_t token)
{
    gprof_thread *thread = token != 0 ? gprof_thread_self() : NULL;
    const uint32_t depth = token % GPROF_TOKEN_STEP;
    if (!thread || depth >= thread->depth || thread->frames[depth].token != token) {
        return NULL;
    }
    while (thread->depth > depth + 1) {
        end_innermost(thread, GPROF_FLAG_CUT);
    }
    return thread;
}

static __attribute__((noinline)) void end_range_fully(gprof_range range)
{
    gprof_thread *thread = gprof_ranges_cut_inside(range);
    if (thread) {
        end_innermost(thread, 0);
    }
}

gprof_saved_frame gprof_ranges_take_off(gprof_thread *thread, uint64_t id)
{
    const uint32_t depth = thread->depth - 1;
    const gprof_frame *frame = &thread->frames[depth];
    const bool is_recorded = !(frame->start.epoch & GPROF_RANGE_UNRECORDED);
    gprof_saved_frame saved = {id, frame->start, thread->op, .phase = GPROF_LOAD(thread->phase)};
    if (frame->start.epoch & FRAME_IS_ADOPTED) {
        saved.path = thread->paths[depth].path;
        saved.step = thread->adopted_steps[thread->adoptions - 1];
        saved.capture = is_recorded ? gprof_thread_capture(thread) : 0;
        end_innermost(thread, 0);
        return saved;
    }
    if (is_recorded) {
        GPROF_WRITE(thread, range_end, gprof_ticks_in_order(), .depth = depth, .suspends = id);
    }
    thread->stream.brief.epoch = 0;
    pop(thread, frame);
    return saved;
}

uint64_t gprof_ranges_put_back(const gprof_saved_frame *saved, const char *name)
{
    if (saved->start.epoch & FRAME_IS_ADOPTED) {
        return gprof_ranges_adopt(saved->op, saved->path, saved->phase, saved->step,
                                  saved->capture);
    }
    gprof_thread *thread = gprof_thread_self();
    if (!has_room_for_frame(thread)) {
        return 0;
    }
    const bool sets_phase = saved->start.epoch & GPROF_RANGE_SETS_PHASE;
    const gprof_entry entry =
        saved->op >= GPROF_LOCAL_NAME ? use_local_name(thread, name) : saved->op;
    gprof_frame *frame = push(thread, thread->depth, entry, saved->start);
    if (sets_phase) {
        GPROF_STORE(thread->phase, saved->phase);
    }
    /* Its first piece is in the trace, so this one is written whatever the switches are by now. */
    if (!(saved->start.epoch & GPROF_RANGE_UNRECORDED) &&
        !GPROF_WRITE(thread, range_begin, gprof_ticks_in_order(), .name = entry,
                     .depth = thread->depth - 1, .step = gprof_thread_step(thread) + 1,
                     .phase = GPROF_LOAD(thread->phase),
                     .flags = sets_phase ? GPROF_FLAG_SETS_PHASE : 0, .resumes = saved->id)) {
        frame->start.epoch |= GPROF_RANGE_UNRECORDED;
    }
    thread->stream.brief.epoch = 0;
    return frame->token;
}

const char *gprof_open_range_name(uint32_t depth, gprof_phase *phase)
{
    const gprof_thread *thread = gprof_thread_self();
    if (!thread || depth >= thread->depth) {
        return NULL;
    }
    /* A frame holds what was in force outside it, so its own op and phase are in the next. */
    const gprof_frame *frame = &thread->frames[depth];
    const bool is_innermost = depth + 1 == thread->depth;
    const gprof_entry op = is_innermost ? thread->op : frame[1].outer_op;
    const uint32_t inside = is_innermost ? GPROF_LOAD(thread->phase) : frame[1].outer_phase;
    const bool sets_phase = frame->start.epoch & (GPROF_RANGE_SETS_PHASE | FRAME_IS_ADOPTED);
    *phase = sets_phase ? inside : GPROF_PHASE_NONE;
    const char *name = op >= GPROF_LOCAL_NAME ? thread->local_names[op - GPROF_LOCAL_NAME]
                                              : gprof_tables_text(&gprof_registry, op);
    return name ? name : "";
}

void gprof_ranges_restore(uint64_t token)
{
    gprof_thread *thread = gprof_thread_cached();
    const uint64_t depth = token % GPROF_TOKEN_STEP;
    if (thread && thread->depth == depth + 1 && thread->frames[depth].token == token &&
        thread->frames[depth].start.epoch == (FRAME_IS_ADOPTED | GPROF_RANGE_UNRECORDED)) {
        pop(thread, &thread->frames[depth]);
    } else {
        end_range_fully(token);
    }
}

void gprof_range_end(gprof_range range)
{
    gprof_thread *thread = gprof_thread_cached();
    if (GPROF_UNLIKELY(!thread || thread->depth == 0)) {
        end_range_fully(range);
        return;
    }
    const uint64_t depth = thread->depth - 1;
    const gprof_frame *frame = &thread->frames[depth];
    GPROF_KEEP_IN_REGISTER(frame);
    if (GPROF_UNLIKELY(frame->token != range || frame->start.epoch != GPROF_LOAD(gprof_epoch))) {
        end_range_fully(range);
        return;
    }
    gprof_stream *stream = &thread->stream;
    uint8_t *cursor = stream->hold.cursor;
    if (GPROF_UNLIKELY(!gprof_stream_has_room_at(stream, cursor, 0))) {
        end_range_fully(range);
        return;
    }
    const uint64_t now = gprof_cycle_counter();
    const uint64_t elapsed = now - stream->base.ticks;
    if (GPROF_UNLIKELY(elapsed >= GPROF_BRIEF_TICKS)) {
        end_range_fully(range);
        return;
    }
    thread->op = frame->outer_op;
    thread->depth = (uint32_t)depth;
    stream->base.ticks = now;
    gprof_stream_commit(stream, gprof_wire_leave(cursor, elapsed, depth));
}
