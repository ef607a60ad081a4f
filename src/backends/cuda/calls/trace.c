#include "backends/cuda/calls/trace.h"

#include "backends/cuda/calls/capture.h"
#include "core/record/note.h"

#include <stdlib.h>

/* Each thread has one. Its `in_call` is set only inside a callback, since the one after a call
 * never comes if CUPTI is given back meanwhile. */
struct gprof_cu_trace {
    gprof_cu_reading reading;
    uint32_t epoch;  /* in which the call began */
    uint32_t depth;  /* of the calls that are open: the host's, and the driver's own inside it */
    uintptr_t frame; /* of its first callback */
    uint64_t start_ticks;
    uint64_t words[GPROF_WIRE_WORDS];
    uint8_t data[GPROF_CAPTURE_DATA_MAX];
};

_Atomic uint32_t gprof_cu_trace_epoch;
static _Atomic bool is_finishing;
static gprof_local_slot slot;

void gprof_cu_trace_start(void)
{
    is_finishing = false;
    gprof_cu_schema_register();
}

void gprof_cu_trace_finish(void)
{
    is_finishing = true;
}

/* What is alive when the trace ends has not been released, and the trace is to show that. */
void gprof_cu_trace_follow(bool on)
{
    if (on == gprof_cu_traces_calls()) {
        return;
    }
    if (gprof_cu_trace_epoch == 0) {
        slot = gprof_local_register();
    }
    gprof_cu_trace_epoch += !on;
    gprof_cu_handles_forget(is_finishing ? NULL : gprof_thread_self());
    gprof_cu_trace_epoch += on;
}

static gprof_cu_trace *trace_of(gprof_thread *thread)
{
    gprof_local *local = gprof_thread_local(thread, slot);
    if (GPROF_UNLIKELY(!local->data)) {
        local->data = calloc(1, sizeof(gprof_cu_trace));
        local->release = free;
    }
    return local->data;
}

static GPROF_COLD void lose_call(void)
{
    gprof_note_gap("api_calls_lost", "Memory ran out, so some CUDA calls are missing.");
}

static void begin(gprof_cu_trace *trace, gprof_thread *thread, uint32_t id,
                  const gprof_cupti_call *data, const void *caller)
{
    trace->reading = (gprof_cu_reading){
        .thread = thread, .data = data, .signature = gprof_cu_signature_of(id, data->function)};
    if (GPROF_UNLIKELY(!trace->reading.signature)) {
        lose_call();
        return;
    }
    trace->depth = 1;
    gprof_cu_capture_before(&trace->reading);
    const gprof_call_prologue prologue = GPROF_LOAD(gprof_the_call_prologue);
    if (GPROF_UNLIKELY(prologue)) {
        prologue(thread, trace->words, caller);
    }
    trace->start_ticks = gprof_ticks();
}

gprof_cu_trace *gprof_cu_trace_callback(gprof_thread *thread, uint32_t id,
                                        const gprof_cupti_call *data, const void *caller)
{
    const uint32_t epoch = gprof_cu_trace_epoch;
    if (epoch % 2 == 0 || thread->in_call || id >= GPROF_CU_FUNCTION_LIMIT) {
        return NULL;
    }
    gprof_cu_trace *trace = trace_of(thread);
    if (GPROF_UNLIKELY(!trace)) {
        lose_call();
        return NULL;
    }
    /* A call inside another is deeper in the stack. Otherwise that one has ended unseen. */
    const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    if (trace->epoch != epoch || (!data->has_returned && frame >= trace->frame)) {
        trace->depth = 0;
    }
    if (!data->has_returned && trace->depth == 0) {
        trace->epoch = epoch;
        trace->frame = frame;
        begin(trace, thread, id, data, caller);
        return NULL;
    }
    if (!data->has_returned) {
        trace->depth++;
        return NULL;
    }
    if (trace->depth == 0 || --trace->depth != 0) {
        return NULL;
    }
    trace->reading.data = data;
    thread->in_call = 1;
    thread->correlation = 0;
    return trace;
}

void gprof_cu_trace_end(gprof_cu_trace *trace, gprof_cu_call *acted)
{
    gprof_cu_reading *reading = &trace->reading;
    gprof_thread *thread = reading->thread;
    const gprof_function *function = reading->signature->function;
    gprof_capture call = {.thread = thread,
                          .words = trace->words + GPROF_CALL_HEAD_WORDS,
                          .data = trace->data,
                          .word_count = 1 + (uint32_t)function->parameter_count,
                          .start_ticks = trace->start_ticks};
    gprof_capture_stop(&call);
    reading->acted = acted;
    thread->in_hook++;
    gprof_cu_capture_after(reading, &call);
    thread->in_hook--;
    thread->correlation = acted && acted->stream ? acted->event.correlation : 0;
    const int status = *reading->data->result;
    gprof_call_leave(&call, function, status, gprof_cu_has_failed(function, status));
}
