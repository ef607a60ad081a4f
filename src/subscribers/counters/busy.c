#include "subscribers/counters/busy.h"

#include <string.h>

static uint64_t length_of(gprof_busy_span span)
{
    return span.end_ns - span.start_ns;
}

static uint64_t merge(gprof_busy *busy, gprof_busy_span span)
{
    gprof_busy_span *spans = busy->spans;
    if (busy->count == GPROF_BUSY_SPANS) {
        const uint32_t dropped = GPROF_BUSY_SPANS / 4;
        busy->count -= dropped;
        memmove(spans, spans + dropped, busy->count * sizeof *spans);
    }

    /* The spans from `first` up to `after` touch the new one, and give way to their union. */
    uint32_t after = busy->count;
    while (after > 0 && spans[after - 1].start_ns > span.end_ns) {
        after--;
    }
    uint32_t first = after;
    uint64_t known = 0;
    for (; first > 0 && spans[first - 1].end_ns >= span.start_ns; first--) {
        span.start_ns = GPROF_MIN(span.start_ns, spans[first - 1].start_ns);
        span.end_ns = GPROF_MAX(span.end_ns, spans[first - 1].end_ns);
        known += length_of(spans[first - 1]);
    }
    memmove(spans + first + 1, spans + after, (busy->count - after) * sizeof *spans);
    spans[first] = span;
    busy->count += first + 1 - after;
    return length_of(span) - known;
}

static bool leave_waiting(gprof_busy *busy, gprof_busy_span span)
{
    for (uint64_t claimed = busy->claimed; claimed != UINT64_MAX;) {
        const int place = __builtin_ctzll(~claimed);
        const uint64_t bit = UINT64_C(1) << place;
        claimed = atomic_fetch_or(&busy->claimed, bit);
        if (!(claimed & bit)) {
            busy->waiting[place] = span;
            busy->filled |= bit;
            return true;
        }
    }
    return false;
}

uint64_t gprof_busy_add(gprof_busy *busy, gprof_busy_span span)
{
    if (span.end_ns <= span.start_ns) {
        return 0;
    }
    uint64_t added = 0;
    if (!atomic_exchange(&busy->merging, true)) {
        added = merge(busy, span);
        busy->merging = false;
    } else if (!leave_waiting(busy, span)) {
        return length_of(span);
    }
    while (busy->filled != 0 && !atomic_exchange(&busy->merging, true)) {
        const uint64_t filled = atomic_exchange(&busy->filled, 0);
        for (uint64_t left = filled; left != 0; left &= left - 1) {
            added += merge(busy, busy->waiting[__builtin_ctzll(left)]);
        }
        busy->claimed &= ~filled;
        busy->merging = false;
    }
    return added;
}
