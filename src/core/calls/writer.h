/* Writes the record of a driver call. This is the hot path. */
#ifndef GPROF_CORE_CALLS_WRITER_H
#define GPROF_CORE_CALLS_WRITER_H

#include "core/device/event.h"

/* The recorder's reasons to look at a call before it is written, which are its own bits. While a
 * call has none, and nobody else listens, its wrapper writes the record and raises no event. */
typedef struct gprof_call_gates {
    _Atomic uint32_t common;
    _Atomic uint8_t functions[GPROF_FUNCTION_LIMIT];
} gprof_call_gates;

/* Set among the common gates while the recorder is off. */
#define GPROF_GATE_SKIP 1u

extern GPROF_HIDDEN gprof_call_gates gprof_the_call_gates;

GPROF_INLINE uint32_t gprof_call_gates_of(uint32_t function)
{
    return GPROF_LOAD(gprof_the_call_gates.common) |
           GPROF_LOAD(gprof_the_call_gates.functions[function]);
}

/* With no gate set, the recorder is one of the listeners. */
GPROF_INLINE bool gprof_call_needs_no_event(uint32_t function)
{
    const uint32_t listeners = GPROF_LOAD(gprof_the_bus.on_call);
    return ((listeners & (listeners - 1)) | gprof_call_gates_of(function)) == 0;
}

GPROF_INLINE uint64_t gprof_call_context_of(const gprof_thread *thread)
{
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
