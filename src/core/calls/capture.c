#include "core/calls/capture.h"

_Atomic gprof_call_prologue gprof_the_call_prologue;

void gprof_call_raise(gprof_thread *thread, const gprof_function *function, uint64_t *words,
                      uint32_t word_count, uint64_t start_ticks, uint64_t end_ticks, int32_t status,
                      bool failed, const uint8_t *data, size_t data_size)
{
    const gprof_call_event event = {
        .function = function->number,
        .word_count = word_count,
        .start_ticks = start_ticks,
        .end_ticks = end_ticks,
        .status = status,
        .failed = failed,
        .definition = function,
        .words = words,
        .data = data,
        .data_size = data_size,
    };
    gprof_emit_call(thread, &event);
}
