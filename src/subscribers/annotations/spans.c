/* Spans and marks. Their texts go into the record, since few are ever used twice. */
#include "subscribers/meters/spans.h"
#include "core/base/text.h"
#include "core/record/beginning.h"
#include "core/record/thread.h"
#include "subscribers/triggers.h"
#include "switch/first_use.h"
#include "switch/switch.h"

#include <gprof/annotate.h>

/* A token is a count << ID_SHIFT | RECORDED if it was | the low bits of the switches' count of
 * changes. */
#define CHANGE_BITS 16
#define RECORDED (1u << CHANGE_BITS)
#define ID_SHIFT (CHANGE_BITS + 1)

static uint64_t changes(void)
{
    return GPROF_LOAD(gprof_switch_state) >> 32 & ((1u << CHANGE_BITS) - 1);
}

gprof_span gprof_span_begin(const char *name)
{
    static _Atomic uint64_t count;
    gprof_start_if_awaited();
    gprof_thread *thread = gprof_profiling_on(GPROF_PROFILING_HOST) ? gprof_thread_self() : NULL;
    const bool is_metered = gprof_metrics_are_on();
    if (!thread && !is_metered) {
        return 0;
    }
    const uint64_t id = ++count;
    const size_t length = name ? gprof_text_length(name, GPROF_NAME_MAX) : 0;
    const bool recorded =
        thread && GPROF_WRITE_BEGINNING(thread, span_begin, gprof_ticks_in_order(), name, length,
                                        .id = id, .step = gprof_thread_step(thread) + 1);
    if (is_metered) {
        gprof_meter_span_begins(id, name);
    }
    if (recorded) {
        gprof_triggers_span_begins(id, name ? name : "", length);
    }
    return recorded || is_metered ? id << ID_SHIFT | (recorded ? RECORDED : 0) | changes() : 0;
}

void gprof_span_end(gprof_span span)
{
    const uint64_t id = span >> ID_SHIFT;
    gprof_thread *thread = span & RECORDED ? gprof_thread_self() : NULL;
    if (thread) {
        const bool is_cut = span % (1u << CHANGE_BITS) != changes();
        GPROF_WRITE(thread, span_end, gprof_ticks_in_order(), .id = id,
                    .flags = is_cut ? GPROF_FLAG_CUT : 0);
        gprof_triggers_span_ended(thread, id);
    }
    if (span != 0 && gprof_metrics_are_on()) {
        gprof_meter_span_ended(id);
    }
}

void gprof_mark(const char *name, const char *detail)
{
    gprof_start_if_awaited();
    gprof_thread *thread = gprof_profiling_on(GPROF_PROFILING_ALL) ? gprof_thread_self() : NULL;
    if (!thread) {
        return;
    }
    char data[2 * (GPROF_NAME_MAX + 1)];
    size_t size = gprof_pack_texts(data, GPROF_NAME_MAX + 1, &name, 1);
    size += gprof_pack_texts(data + size, GPROF_NAME_MAX + 1, &detail, 1);
    GPROF_WRITE_DATA(thread, mark, gprof_ticks_in_order(), data, size, .op = thread->op,
                     .step = gprof_thread_step(thread) + 1);
}
