/* Ranges. They are tracked while any switch is on, and recorded by `host` or, if they set a
 * phase, by `training_trace`. */
#include "subscribers/annotations/ranges.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/record/beginning.h"
#include "core/record/note.h"
#include "core/record/path.h"
#include "core/record/shortcut.h"
#include "subscribers/triggers.h"
#include "switch/first_use.h"
#include "switch/switch.h"

#include <gprof/annotate.h>

#define UNNAMED "(unnamed)"

/* The flags in a frame's `start`, besides GPROF_RANGE_UNRECORDED. With any of them it equals no
 * epoch, and so no brief record ends it. */
enum {
    FRAME_SETS_PHASE = 2,
    FRAME_IS_ADOPTED = 4, /* it is a context */
    FRAME_WAS_WANTED = 8, /* by the switches, as it began */
    FRAME_ENDS_FULLY = 16
};

/* Added to a stream's brief epoch while the flight recorder watches the step. Its ranges then miss
 * the fast path, which so needs no instruction for this, and take it at a second try. */
#define WATCHED 1u

GPROF_INLINE uint64_t switches_for(bool sets_phase)
{
    return GPROF_PROFILING_HOST | (sets_phase ? GPROF_PROFILING_TRAINING_TRACE : 0);
}

/* Makes the frame at the thread's depth its innermost. */
GPROF_INLINE gprof_frame *push(gprof_thread *thread, gprof_frame *frame, gprof_entry name,
                               uint64_t start)
{
    frame->token += GPROF_TOKEN_STEP;
    frame->outer_op = thread->op;
    frame->start = start;
    thread->depth++;
    thread->op = name;
    return frame;
}

GPROF_INLINE gprof_frame *next_frame(gprof_thread *thread)
{
    return &thread->frames[thread->depth];
}

static void set_phase(gprof_thread *thread, gprof_frame *frame, uint32_t phase)
{
    frame->outer_phase = GPROF_LOAD(thread->phase);
    GPROF_STORE(thread->phase, phase);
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
    gprof_shortcut_claim(thread);
    if (thread->is_watched) {
        gprof_name_set_add(&thread->step_traits.ranges, entry);
    }
    entry = entry != 0 ? entry : use_local_name(thread, name);
    const bool sets_phase =
        attributes->phase != GPROF_PHASE_NONE && attributes->phase <= GPROF_PHASE_UPDATE;
    const uint64_t epoch = gprof_epoch;
    const uint64_t switches = GPROF_LOAD(gprof_switch_state);
    const bool is_wanted = switches & switches_for(sets_phase);
    gprof_frame *frame = push(thread, next_frame(thread), entry,
                              epoch | FRAME_ENDS_FULLY | (is_wanted ? FRAME_WAS_WANTED : 0));
    if (sets_phase) {
        frame->start |= FRAME_SETS_PHASE;
        set_phase(thread, frame, (uint32_t)attributes->phase);
    }

    if (!is_wanted || !record_begin(thread, attributes, sets_phase)) {
        frame->start |= GPROF_RANGE_UNRECORDED;
    } else if ((switches & GPROF_PROFILING_HOST) && gprof_clock_uses_counter) {
        thread->stream.brief_epoch = thread->is_watched ? epoch + WATCHED : epoch;
        if (!sets_phase && thread->depth <= GPROF_BRIEF_DEPTH) {
            frame->start = epoch;
        }
    }
    return frame->token;
}

GPROF_INLINE bool find_quickly(gprof_thread **thread)
{
    return gprof_shortcut_follow(thread) || (*thread = gprof_thread_cached()) != NULL;
}

/* Reads the clock for a brief record, which must then be written. False if there is no room for
 * one, or the last record lies too far back. */
GPROF_INLINE bool start_brief_record(gprof_stream *stream, const uint8_t *cursor, uint64_t *elapsed)
{
    if (GPROF_UNLIKELY(!gprof_stream_has_room_at(stream, cursor, 0))) {
        return false;
    }
    *elapsed = gprof_cycle_counter() - stream->base.ticks;
    if (GPROF_UNLIKELY(*elapsed >= GPROF_BRIEF_TICKS)) {
        return false;
    }
    GPROF_READ_AFRESH;
    stream->base.ticks += *elapsed;
    return true;
}

/* The fast path: a plain range, when nothing has changed since the page's last full one. */
GPROF_INLINE bool begin_briefly_if(uint64_t watched, gprof_entry entry, gprof_range *token)
{
    gprof_thread *thread = NULL;
    if (GPROF_UNLIKELY(!find_quickly(&thread) || entry == 0)) {
        return false;
    }
    gprof_stream *stream = &thread->stream;
    const uint64_t epoch = stream->brief_epoch - watched;
    uint8_t *cursor = stream->hold.cursor;
    if (GPROF_UNLIKELY(!gprof_equals(&gprof_epoch, epoch) || thread->depth >= GPROF_BRIEF_DEPTH)) {
        return false;
    }
    gprof_frame *frame = next_frame(thread);
    GPROF_KEEP_IN_REGISTER(frame);
    uint64_t elapsed = 0;
    if (GPROF_UNLIKELY(!start_brief_record(stream, cursor, &elapsed))) {
        return false;
    }
    push(thread, frame, entry, epoch);
    if (watched != 0) {
        gprof_name_set_add(&thread->step_traits.ranges, entry);
    }
    gprof_stream_commit(stream, gprof_wire_enter(cursor, &frame->forms, elapsed, entry));
    *token = frame->token;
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
    if (!site->name || !GPROF_ACTIVE()) {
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
    if (GPROF_LIKELY(begin_briefly(__atomic_load_n(&site->id, __ATOMIC_RELAXED), &token))) {
        return token;
    }
    return begin_site_fully(site);
}

static __attribute__((noinline)) void record_adoption(gprof_thread *thread, uint64_t capture)
{
    const uint32_t depth = thread->depth - 1;
    if (GPROF_WRITE(thread, adopt, gprof_ticks_in_order(), .id = capture, .name = thread->op,
                    .depth = depth, .path = thread->paths[depth].path)) {
        thread->frames[depth].start -= GPROF_RANGE_UNRECORDED;
    }
}

uint64_t gprof_ranges_adopt(gprof_entry op, gprof_entry path, uint32_t phase, uint64_t step,
                            uint64_t capture)
{
    gprof_thread *thread = gprof_thread_self();
    if (!has_room_for_frame(thread)) {
        return 0;
    }
    const uint64_t start = gprof_epoch | FRAME_IS_ADOPTED | GPROF_RANGE_UNRECORDED;
    gprof_frame *frame = push(thread, next_frame(thread), op, start);
    const uint64_t token = frame->token;
    thread->paths[thread->depth - 1] = (gprof_known_path){token, path};
    set_phase(thread, frame, phase);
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
    thread->stream.brief_epoch = 0;
}

GPROF_INLINE bool has_phase(const gprof_frame *frame)
{
    return frame->start & (FRAME_SETS_PHASE | FRAME_IS_ADOPTED);
}

GPROF_INLINE void pop(gprof_thread *thread, const gprof_frame *frame)
{
    thread->op = frame->outer_op;
    thread->depth--;
    if (has_phase(frame)) {
        GPROF_STORE(thread->phase, frame->outer_phase);
    }
    if (frame->start & FRAME_IS_ADOPTED) {
        thread->adoptions--;
        gprof_ranges_resume_step(thread);
    }
}

static void end_innermost(gprof_thread *thread, uint32_t flags)
{
    const uint32_t depth = thread->depth - 1;
    const gprof_frame *frame = &thread->frames[depth];
    const bool sets_phase = frame->start & FRAME_SETS_PHASE;
    if (!(frame->start & GPROF_RANGE_UNRECORDED)) {
        GPROF_WRITE(thread, range_end, gprof_ticks(), .depth = depth,
                    .flags = gprof_switch_epoch > frame->start ? GPROF_FLAG_CUT : flags);
    } else if (!(frame->start & (FRAME_IS_ADOPTED | FRAME_WAS_WANTED)) &&
               gprof_profiling_on(switches_for(sets_phase))) {
        const uint64_t since = gprof_switch_changed_at();
        const uint64_t now = gprof_ticks();
        GPROF_WRITE(thread, range_late, now, .name = thread->op, .depth = depth,
                    .step = gprof_thread_step(thread) + 1, .phase = thread->phase,
                    .ticks = now - since, .flags = sets_phase ? GPROF_FLAG_SETS_PHASE : 0);
    }
    if (sets_phase) {
        thread->stream.brief_epoch = 0;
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
    const bool is_recorded = !(frame->start & GPROF_RANGE_UNRECORDED);
    gprof_saved_frame saved = {id, frame->start, thread->op, .phase = GPROF_LOAD(thread->phase)};
    if (frame->start & FRAME_IS_ADOPTED) {
        saved.path = thread->paths[depth].path;
        saved.step = thread->adopted_steps[thread->adoptions - 1];
        saved.capture = is_recorded ? gprof_thread_capture(thread) : 0;
        end_innermost(thread, 0);
        return saved;
    }
    if (is_recorded) {
        GPROF_WRITE(thread, range_end, gprof_ticks_in_order(), .depth = depth, .suspends = id);
    }
    thread->stream.brief_epoch = 0;
    pop(thread, frame);
    return saved;
}

uint64_t gprof_ranges_put_back(const gprof_saved_frame *saved, const char *name)
{
    if (saved->start & FRAME_IS_ADOPTED) {
        return gprof_ranges_adopt(saved->op, saved->path, saved->phase, saved->step,
                                  saved->capture);
    }
    gprof_thread *thread = gprof_thread_self();
    if (!has_room_for_frame(thread)) {
        return 0;
    }
    const bool sets_phase = saved->start & FRAME_SETS_PHASE;
    const gprof_entry entry =
        saved->op >= GPROF_LOCAL_NAME ? use_local_name(thread, name) : saved->op;
    /* It may lie deeper now than a brief record can say. */
    gprof_frame *frame = push(thread, next_frame(thread), entry, saved->start | FRAME_ENDS_FULLY);
    if (sets_phase) {
        set_phase(thread, frame, saved->phase);
    }
    /* Its first piece is in the trace, so this one is written whatever the switches are by now. */
    if (!(saved->start & GPROF_RANGE_UNRECORDED) &&
        !GPROF_WRITE(thread, range_begin, gprof_ticks_in_order(), .name = entry,
                     .depth = thread->depth - 1, .step = gprof_thread_step(thread) + 1,
                     .phase = GPROF_LOAD(thread->phase),
                     .flags = sets_phase ? GPROF_FLAG_SETS_PHASE : 0, .resumes = saved->id)) {
        frame->start |= GPROF_RANGE_UNRECORDED;
    }
    thread->stream.brief_epoch = 0;
    return frame->token;
}

static uint32_t phase_inside(const gprof_thread *thread, uint32_t depth)
{
    while (++depth < thread->depth) {
        if (has_phase(&thread->frames[depth])) {
            return thread->frames[depth].outer_phase;
        }
    }
    return GPROF_LOAD(thread->phase);
}

const char *gprof_open_range_name(uint32_t depth, gprof_phase *phase)
{
    const gprof_thread *thread = gprof_thread_self();
    if (!thread || depth >= thread->depth) {
        return NULL;
    }
    /* A frame holds what was in force outside it, so its own op is in the next. */
    const gprof_frame *frame = &thread->frames[depth];
    const bool is_innermost = depth + 1 == thread->depth;
    const gprof_entry op = is_innermost ? thread->op : frame[1].outer_op;
    *phase = has_phase(frame) ? phase_inside(thread, depth) : GPROF_PHASE_NONE;
    const char *name = op >= GPROF_LOCAL_NAME ? thread->local_names[op - GPROF_LOCAL_NAME]
                                              : gprof_tables_text(&gprof_registry, op);
    return name ? name : "";
}

void gprof_ranges_restore(uint64_t token)
{
    gprof_thread *thread = gprof_thread_cached();
    const uint32_t depth = token % GPROF_TOKEN_STEP;
    if (thread && thread->depth == depth + 1 && thread->frames[depth].token == token &&
        thread->frames[depth].start % GPROF_EPOCH_STEP ==
            (FRAME_IS_ADOPTED | GPROF_RANGE_UNRECORDED)) {
        pop(thread, &thread->frames[depth]);
    } else {
        end_range_fully(token);
    }
}

/* The token was that of the innermost frame or, with no range open, 0. */
static __attribute__((noinline)) void end_matching_range(gprof_thread *thread)
{
    if (thread->depth != 0) {
        end_innermost(thread, 0);
    }
}

void gprof_range_end(gprof_range range)
{
    gprof_thread *thread = NULL;
    if (GPROF_UNLIKELY(!find_quickly(&thread))) {
        end_range_fully(range);
        return;
    }
    const gprof_frame *frame = &thread->innermost_at[thread->depth];
    GPROF_KEEP_IN_REGISTER(frame);
    if (GPROF_UNLIKELY(frame->token != range)) {
        end_range_fully(range);
        return;
    }
    gprof_stream *stream = &thread->stream;
    uint8_t *cursor = stream->hold.cursor;
    uint64_t elapsed = 0;
    if (GPROF_UNLIKELY(!gprof_equals(&gprof_epoch, frame->start) ||
                       !start_brief_record(stream, cursor, &elapsed))) {
        end_matching_range(thread);
        return;
    }
    thread->op = frame->outer_op;
    thread->depth--;
    gprof_stream_commit(stream, gprof_wire_leave(cursor, &frame->forms, elapsed));
}
