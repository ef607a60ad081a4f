/* Writes the record of a driver call. This is the hot path. */
#ifndef GPROF_CORE_CALLS_WRITER_H
#define GPROF_CORE_CALLS_WRITER_H

#include "core/calls/schema.h"
#include "core/device/event.h"

/* While the recorder has no reason to look at a function's calls, and nobody else listens, its
 * wrapper writes the record and raises no event. The recorder finds that out at a call's event. */
GPROF_INLINE bool gprof_call_needs_no_event(const gprof_function *function)
{
    return gprof_equals(&gprof_call_epoch, GPROF_LOAD(function->plain_epoch));
}

GPROF_INLINE uint64_t gprof_call_context_of(const gprof_thread *thread)
{
    if (GPROF_LIKELY(GPROF_LOAD(gprof_open_steps) == 0)) {
        return gprof_call_context(GPROF_LOAD(thread->step), GPROF_LOAD(thread->phase));
    }
    const gprof_step_and_phase now = gprof_thread_step_and_phase(thread);
    return gprof_call_context(now.step, now.phase);
}

GPROF_INLINE gprof_wire_call gprof_call_head(const gprof_thread *thread, uint64_t ticks,
                                             uint64_t outcome)
{
    return (gprof_wire_call){
        .ticks = ticks,
        .correlation = thread->correlation,
        .op = thread->op,
        .context = gprof_call_context_of(thread),
        .outcome = outcome,
    };
}

#define GPROF_HEAD_INDEX(field) (offsetof(gprof_wire_call, field) / sizeof(uint64_t))

/* For a number that is often a little over 127. Giving it two bytes, even when one would do, spares
 * a branch that no processor could predict. */
GPROF_INLINE uint8_t *gprof_put_noisy(uint8_t *at, uint64_t value)
{
    if (GPROF_UNLIKELY(value >= 1 << 14)) {
        return gprof_put_nonzero(at, value);
    }
    const uint16_t coded = (uint16_t)(4 * value + 2);
    memcpy(at, &coded, sizeof coded);
    return at + sizeof coded;
}

/* The time since the last record. Two or three bytes take it as a rule, and then need no sign. */
GPROF_INLINE uint8_t *gprof_put_elapsed(uint8_t *at, uint64_t elapsed)
{
    if (GPROF_LIKELY(elapsed < 1 << 13)) {
        return gprof_put_noisy(at, 2 * elapsed);
    }
    if (GPROF_UNLIKELY(elapsed >= GPROF_BRIEF_TICKS)) {
        return gprof_put_nonzero(at, gprof_zigzag(elapsed));
    }
    const uint32_t coded = (uint32_t)gprof_wide_varint(elapsed, 3);
    memcpy(at, &coded, sizeof coded);
    return at + 3;
}

/* Most of a call's words are those of the last call, and passing over them takes no jump. */
GPROF_INLINE uint8_t *gprof_put_word(uint8_t *restrict at, gprof_wire_mask *mask,
                                     uint64_t *restrict last, unsigned index, uint64_t word)
{
    return GPROF_UNLIKELY(word != last[index])
               ? gprof_put_nonzero(at, gprof_note_change(mask, last, index, word))
               : at;
}

/* Writes a call that has no data at a cursor with room, as gprof_stream_put() would. Its own words
 * are `held` and then `count` more, which must be a constant. This takes each head word only as it
 * comes to it, and calls nothing, so that all its values fit in registers. */
GPROF_INLINE void gprof_call_put(gprof_thread *thread, uint8_t *cursor, uint64_t held,
                                 const uint64_t *words, unsigned count, uint64_t ticks,
                                 uint64_t end_ticks, uint64_t function, uint64_t outcome)
{
    gprof_stream *stream = &thread->stream;
    gprof_call_run *run = gprof_stream_join_calls(stream, cursor, end_ticks);
    const uint64_t kind = GPROF_KIND_FIRST_CALL + function;
    uint8_t *at =
        GPROF_LIKELY(kind < 128) ? gprof_put_varint(cursor, kind) : gprof_put_noisy(cursor, kind);
    uint64_t *last = gprof_delta_base_slot_to_write(&stream->base, kind);
    GPROF_KEEP_IN_REGISTER(last);
    const uint64_t elapsed = end_ticks - stream->base.ticks;
    stream->base.ticks = end_ticks;
    at = gprof_put_elapsed(at, elapsed);

    /* The duration nearly always changes, so it is always written. */
    gprof_wire_mask mask = gprof_mask_begin(at, GPROF_CALL_HEAD_WORDS + 1 + count, 0);
    at = gprof_put_noisy(at + mask.bytes,
                         gprof_note_change(&mask, last, GPROF_HEAD_INDEX(ticks), ticks));
    at = gprof_put_word(at, &mask, last, GPROF_HEAD_INDEX(correlation), thread->correlation);
    at = gprof_put_word(at, &mask, last, GPROF_HEAD_INDEX(op), thread->op);
    at = gprof_put_word(at, &mask, last, GPROF_HEAD_INDEX(context), gprof_call_context_of(thread));
    at = gprof_put_word(at, &mask, last, GPROF_HEAD_INDEX(outcome), outcome);
    at = gprof_put_word(at, &mask, last, GPROF_CALL_HEAD_WORDS, held);
#pragma GCC unroll 16
    for (unsigned i = 0; i < count; i++) {
        at = gprof_put_word(at, &mask, last, GPROF_CALL_HEAD_WORDS + 1 + i, words[i]);
    }
    gprof_mask_end(&mask);
    gprof_stream_commit_call(stream, run, at);
}

/* Writes a call that has no data. Of the head words, only the first, its duration, is filled in. */
typedef void gprof_call_writer(gprof_thread *thread, uint64_t *words, uint64_t end_ticks,
                               uint32_t function, uint64_t outcome, unsigned count);

/* By the number of words. With that a constant the encoder has no loop, and takes half the
 * instructions. */
extern GPROF_HIDDEN gprof_call_writer *const gprof_call_writers[GPROF_WIRE_WORDS + 1];

GPROF_INLINE void gprof_call_write(gprof_thread *thread, uint64_t *words, unsigned count,
                                   uint64_t start_ticks, uint64_t end_ticks, uint32_t function,
                                   uint64_t outcome)
{
    ((gprof_wire_call *)words)->ticks = end_ticks - start_ticks;
    gprof_call_writers[count](thread, words, end_ticks, function, outcome, count);
}

#endif
