#include "core/calls/writer.h"

static __attribute__((noinline)) void write_any(gprof_thread *thread, uint64_t *words,
                                                uint64_t end_ticks, uint32_t function,
                                                uint64_t outcome, unsigned count)
{
    *(gprof_wire_call *)words = gprof_call_head(thread, words[GPROF_HEAD_INDEX(ticks)], outcome);
    gprof_stream_write(&thread->stream, GPROF_KIND_FIRST_CALL + function, end_ticks, words, count,
                       NULL, 0);
}

GPROF_INLINE void write_call(gprof_thread *thread, uint64_t *words, uint64_t end_ticks,
                             uint32_t function, uint64_t outcome, unsigned count)
{
    uint8_t *cursor = thread->stream.hold.cursor;
    if (GPROF_LIKELY(gprof_stream_has_room_at(&thread->stream, cursor, 0))) {
        const uint64_t *own = words + GPROF_CALL_HEAD_WORDS;
        gprof_call_put(thread, cursor, own[0], own + 1, count - GPROF_CALL_HEAD_WORDS - 1,
                       words[GPROF_HEAD_INDEX(ticks)], end_ticks, function, outcome);
    } else {
        write_any(thread, words, end_ticks, function, outcome, count);
    }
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
