/* How the wrappers of core/calls/wrapper.h capture a call's arguments. This is the hot path.
 * Capture each parameter exactly once, in any order, before or after the driver's call.
 *
 * A call's own words are the `held` word, a word for each parameter, then spilled words. Four bits
 * of `held` for each parameter say what its word is. Words are stored as differences from the last
 * call's, so small values go there and only long ones into the record's data. */
#ifndef GPROF_CORE_CALLS_CAPTURE_H
#define GPROF_CORE_CALLS_CAPTURE_H

#include "core/calls/schema.h"
#include "core/calls/writer.h"

/* These numbers are stored in traces. From 1 to 8, the word is so many captured bytes. */
enum {
    GPROF_HELD_RAW = 0,     /* the argument itself */
    GPROF_HELD_SPILLED = 9, /* bytes << 5 | the index of the spilled word at which they start */
    GPROF_HELD_DATA = 10,   /* a place in the data: see gprof_data_place() */
    GPROF_HELD_OBJECT = 11  /* an object's id << 5 | the index of the spilled word: its handle */
};

/* The last four bits of `held` say which two CPU counters, of 8 bytes each, end the data. */
enum {
    GPROF_CPU_NONE = 0,
    GPROF_CPU_HARDWARE = 1, /* cycles, instructions */
    GPROF_CPU_SOFTWARE = 2  /* context switches, page faults */
};
#define GPROF_CPU_SHIFT (4 * GPROF_PARAMETER_LIMIT)
#define GPROF_CPU_BYTES (2 * sizeof(uint64_t))

#define GPROF_CAPTURE_WORDS (GPROF_WIRE_WORDS - GPROF_CALL_HEAD_WORDS)
#define GPROF_CAPTURE_SPILL_MAX 32
#define GPROF_CAPTURE_DATA_MAX (GPROF_WIRE_DATA_MAX - GPROF_CPU_BYTES)
#define GPROF_CAPTURE_VALUE_MAX 4096

typedef struct gprof_capture {
    gprof_thread *thread;
    uint64_t *words; /* the call's own, with room for the head words before them */
    uint8_t *data;
    uint32_t word_count;
    uint32_t data_size;
    uint64_t held;
    uint64_t start_ticks;
    uint64_t end_ticks;
} gprof_capture;

/* The buffers lie outside the struct so that the compiler can keep the struct in registers. */
#define GPROF_CAPTURE(call, calling_thread, parameter_count)             \
    uint64_t call##_words[GPROF_WIRE_WORDS];                             \
    uint8_t call##_data[GPROF_CAPTURE_DATA_MAX];                         \
    gprof_capture call = {.thread = (calling_thread),                    \
                          .words = call##_words + GPROF_CALL_HEAD_WORDS, \
                          .data = call##_data,                           \
                          .word_count = 1 + (parameter_count)}

/* Set while the recorder wants to act before each call. `words` is what the event will have,
 * and `caller` is where the wrapper returns. */
typedef void (*gprof_call_prologue)(gprof_thread *thread, const uint64_t *words,
                                    const void *caller);
extern GPROF_HIDDEN _Atomic gprof_call_prologue gprof_the_call_prologue;

GPROF_INLINE gprof_thread *gprof_call_enter_on(gprof_thread *thread)
{
    if (GPROF_UNLIKELY(!thread || (thread->in_call | thread->in_hook | thread->muted))) {
        return NULL;
    }
    thread->in_call = 1;
    thread->correlation = 0;
    return thread;
}

/* This thread, or NULL if the call is ours or a driver's and must go unrecorded. Otherwise
 * gprof_call_leave() must follow; driver calls made until then go unrecorded too. */
GPROF_INLINE gprof_thread *gprof_call_enter(void)
{
    return gprof_call_enter_on(gprof_thread_self());
}

/* The same, but NULL also unless the call needs nothing but the cycle counter and its record. */
GPROF_INLINE gprof_thread *gprof_call_enter_plainly(const gprof_function *function)
{
    return GPROF_LIKELY(gprof_call_needs_no_event(function) && gprof_clock_uses_counter)
               ? gprof_call_enter_on(gprof_thread_cached())
               : NULL;
}

GPROF_INLINE void gprof_capture_start(gprof_capture *call)
{
    const gprof_call_prologue prologue = GPROF_LOAD(gprof_the_call_prologue);
    if (GPROF_UNLIKELY(prologue)) {
        prologue(call->thread, call->words - GPROF_CALL_HEAD_WORDS, __builtin_return_address(0));
    }
    call->start_ticks = gprof_ticks();
}

GPROF_INLINE void gprof_capture_stop(gprof_capture *call)
{
    call->end_ticks = gprof_ticks();
}

GPROF_INLINE void gprof_capture_held(gprof_capture *call, unsigned index, uint64_t held,
                                     uint64_t word)
{
    call->held |= held << 4 * index;
    call->words[1 + index] = word;
}

/* An argument of up to 8 bytes, or a pointer that is not followed. */
GPROF_INLINE void gprof_capture_word(gprof_capture *call, unsigned index, uint64_t word)
{
    call->words[1 + index] = word;
}

/* A handle with its object's id, or 0 for none. */
GPROF_INLINE void gprof_capture_object(gprof_capture *call, unsigned index, uint64_t handle,
                                       uint64_t id)
{
    if (GPROF_UNLIKELY(call->word_count == GPROF_CAPTURE_WORDS)) {
        gprof_capture_held(call, index, sizeof handle, handle);
        return;
    }
    gprof_capture_held(call, index, GPROF_HELD_OBJECT, id << 5 | call->word_count);
    call->words[call->word_count++] = handle;
}

/* `size` bytes at `offset`, which are the start of the value if it was `cut`. */
GPROF_INLINE uint64_t gprof_data_place(size_t offset, size_t size, bool cut)
{
    return (uint64_t)offset << 15 | size << 1 | cut;
}

/* Takes as the parameter's value what the wrapper has itself written at `data + data_size`. */
GPROF_INLINE void gprof_capture_written(gprof_capture *call, unsigned index, size_t size, bool cut)
{
    gprof_capture_held(call, index, GPROF_HELD_DATA, gprof_data_place(call->data_size, size, cut));
    call->data_size += (uint32_t)size;
}

/* How many more bytes one value may put into the data. */
GPROF_INLINE size_t gprof_capture_room(const gprof_capture *call)
{
    return GPROF_MIN(GPROF_CAPTURE_DATA_MAX - call->data_size, GPROF_CAPTURE_VALUE_MAX);
}

/* What a pointer points to, or a struct passed by value. It reads no more than `size` bytes, and
 * none unless `valid`: the pointer itself is then kept, as it is when NULL. Text without a
 * terminator goes here too. */
GPROF_INLINE void gprof_capture_bytes(gprof_capture *call, unsigned index, const void *pointer,
                                      size_t size, bool valid)
{
    const uint8_t *bytes = pointer;
    if (GPROF_UNLIKELY(!valid || !bytes)) {
        gprof_capture_word(call, index, (uintptr_t)pointer);
    } else if (size == 8) {
        uint64_t word;
        memcpy(&word, bytes, sizeof word);
        gprof_capture_held(call, index, sizeof word, word);
    } else if (GPROF_LIKELY(size == 4)) {
        uint32_t word;
        memcpy(&word, bytes, sizeof word);
        gprof_capture_held(call, index, sizeof word, word);
    } else if (size > 0 && size < 8) {
        uint64_t word = 0;
        for (size_t i = 0; i < size; i++) {
            word |= (uint64_t)bytes[i] << 8 * i;
        }
        gprof_capture_held(call, index, size, word);
    } else if (size % 8 == 0 && size <= GPROF_CAPTURE_SPILL_MAX &&
               call->word_count + size / 8 <= GPROF_CAPTURE_WORDS) {
        gprof_capture_held(call, index, GPROF_HELD_SPILLED, size << 5 | call->word_count);
        for (size_t at = 0; at < size; at += 8) {
            memcpy(&call->words[call->word_count++], bytes + at, 8);
        }
    } else {
        const size_t kept = GPROF_MIN(size, gprof_capture_room(call));
        memcpy(call->data + call->data_size, bytes, kept);
        gprof_capture_written(call, index, kept, kept < size);
    }
}

/* A text that ends with a NUL. */
GPROF_INLINE void gprof_capture_text(gprof_capture *call, unsigned index, const char *text,
                                     bool valid)
{
    const size_t size = valid && text ? strnlen(text, GPROF_CAPTURE_VALUE_MAX + 1) : 0;
    gprof_capture_bytes(call, index, text, size, valid);
}

/* Raises a call's event. This is no part of the wrappers, which seldom need it. */
GPROF_HIDDEN void gprof_call_raise(gprof_thread *thread, const gprof_function *function,
                                   uint64_t *words, uint32_t word_count, uint64_t start_ticks,
                                   uint64_t end_ticks, int32_t status, bool failed,
                                   const uint8_t *data, size_t data_size);

GPROF_INLINE void gprof_call_exit(gprof_thread *thread)
{
    thread->in_call = 0;
    thread->correlation = 0; /* it is not that of a call whose callback made this one */
}

GPROF_INLINE void gprof_capture_raise(gprof_capture *call, const gprof_function *function,
                                      int32_t status, bool failed)
{
    call->words[0] = call->held;
    gprof_call_raise(call->thread, function, call->words - GPROF_CALL_HEAD_WORDS,
                     (uint32_t)GPROF_CALL_HEAD_WORDS + call->word_count, call->start_ticks,
                     call->end_ticks, status, failed, call->data_size != 0 ? call->data : NULL,
                     call->data_size);
}

/* Records the call, or raises its event. `status` is 0 for a function that has none. */
GPROF_INLINE void gprof_call_leave(gprof_capture *call, const gprof_function *function,
                                   int32_t status, bool failed)
{
    if (GPROF_LIKELY(call->data_size == 0 && gprof_call_needs_no_event(function))) {
        call->words[0] = call->held;
        gprof_call_write(call->thread, call->words - GPROF_CALL_HEAD_WORDS,
                         (uint32_t)GPROF_CALL_HEAD_WORDS + call->word_count, call->start_ticks,
                         call->end_ticks, function->number, gprof_call_outcome(status, failed, 0));
    } else {
        gprof_capture_raise(call, function, status, failed);
    }
    gprof_call_exit(call->thread);
}

/* The same, but it encodes right here a call that succeeded, and whose `word_count` is the constant
 * `usual_count`. */
GPROF_INLINE void gprof_call_leave_quickly(gprof_capture *call, const gprof_function *function,
                                           int32_t status, bool failed, uint32_t usual_count)
{
    gprof_thread *thread = call->thread;
    uint8_t *cursor = thread->stream.hold.cursor;
    if (GPROF_LIKELY(status == 0 && !failed && call->word_count == usual_count &&
                     call->data_size == 0 && gprof_call_needs_no_event(function) &&
                     gprof_stream_has_room_at(&thread->stream, cursor, 0))) {
        gprof_call_put(thread, cursor, call->held, call->words + 1, usual_count - 1,
                       call->end_ticks - call->start_ticks, call->end_ticks, function->number,
                       gprof_call_outcome(0, false, 0));
    } else {
        gprof_capture_raise(call, function, status, failed);
    }
    gprof_call_exit(thread);
}

#endif
