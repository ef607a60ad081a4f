#include "core/calls/writer.h"

gprof_call_gates gprof_the_call_gates = {.common = GPROF_GATE_SKIP};

#define HEAD_INDEX(field) (offsetof(gprof_wire_call, field) / sizeof(uint64_t))

static __attribute__((noinline)) void write_any(gprof_thread *thread, uint64_t *words,
                                                uint64_t end_ticks, uint32_t function,
                                                uint64_t outcome, unsigned count)
{
    *(gprof_wire_call *)words = gprof_call_head(thread, words[HEAD_INDEX(ticks)], outcome);
    gprof_stream_write(&thread->stream, GPROF_KIND_FIRST_CALL + function, end_ticks, words, count,
                       NULL, 0);
}

/* For a number that is often a little over 127. Giving it two bytes, even when one would do, spares
 * a branch that no processor could predict. */
GPROF_INLINE uint8_t *put_noisy(uint8_t *at, uint64_t value)
{
    if (GPROF_UNLIKELY(value >= 1 << 14)) {
        return gprof_put_varint(at, value);
    }
    const uint16_t coded = (uint16_t)(4 * value + 2);
    memcpy(at, &coded, sizeof coded);
    return at + sizeof coded;
}

/* This makes the record that write_any() would. It takes each head word only as it comes
 * to it, and calls nothing, so that all its values fit in registers. */
GPROF_INLINE void write_call(gprof_thread *thread, uint64_t *words, uint64_t end_ticks,
                             uint32_t function, uint64_t outcome, unsigned count)
{
    gprof_stream *stream = &thread->stream;
    uint8_t *cursor = stream->hold.cursor;
    if (GPROF_UNLIKELY(!gprof_stream_has_room_at(stream, cursor, 0))) {
        write_any(thread, words, end_ticks, function, outcome, count);
        return;
    }
    gprof_stream_join_calls(stream, cursor, end_ticks);

    const uint64_t kind = GPROF_KIND_FIRST_CALL + (uint64_t)function;
    uint8_t *at =
        GPROF_LIKELY(kind < 128) ? gprof_put_varint(cursor, kind) : put_noisy(cursor, kind);
    uint64_t *last = gprof_delta_base_slot_to_write(&stream->base, kind);
    GPROF_KEEP_IN_REGISTER(last);
    const uint64_t elapsed = end_ticks - stream->base.ticks;
    stream->base.ticks = end_ticks;
    at = GPROF_LIKELY(elapsed < 1 << 13) ? put_noisy(at, 2 * elapsed)
                                         : gprof_put_varint(at, gprof_zigzag(elapsed));

    /* The duration nearly always changes, so it is always written. */
    gprof_wire_mask mask = gprof_mask_begin(at, count, 2 << HEAD_INDEX(ticks));
    const uint64_t ticks = words[HEAD_INDEX(ticks)];
    const uint64_t longer = ticks - last[HEAD_INDEX(ticks)];
    last[HEAD_INDEX(ticks)] = ticks;
    at = put_noisy(at + mask.bytes, gprof_zigzag(longer));
    at = gprof_put_change(at, &mask, last, HEAD_INDEX(correlation), thread->correlation);
    at = gprof_put_change(at, &mask, last, HEAD_INDEX(op), thread->op);
    at = gprof_put_change(at, &mask, last, HEAD_INDEX(context), gprof_call_context_of(thread));
    at = gprof_put_change(at, &mask, last, HEAD_INDEX(outcome), outcome);
    at = gprof_put_changes(at, &mask, last, words, GPROF_CALL_HEAD_WORDS, count);
    gprof_mask_end(&mask);
    gprof_stream_commit_call(stream, at);
}

#define COMMON_COUNTS(X) \
    X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17) X(18) X(19) X(20)

#define DEFINE_WRITER(words_in_all)                                                             \
    static void write_##words_in_all(gprof_thread *thread, uint64_t *words, uint64_t end_ticks, \
                                     uint32_t function, uint64_t outcome, unsigned count)       \
    {                                                                                           \
        (void)count;                                                                            \
        write_call(thread, words, end_ticks, function, outcome, words_in_all);                  \
    }
COMMON_COUNTS(DEFINE_WRITER)

#define WRITER_ROW(count) [count] = write_##count,
__extension__ gprof_call_writer *const gprof_call_writers[] = {
    [0 ... 6] = write_any, [21 ... GPROF_WIRE_WORDS] = write_any, COMMON_COUNTS(WRITER_ROW)};
