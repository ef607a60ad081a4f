#include "analysis/html/buckets.h"

#include <string.h>

static int64_t saturating_sum(int64_t a, int64_t b)
{
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

static gprof_time_bucket merge(gprof_time_bucket first, gprof_time_bucket second,
                               bool holds_samples)
{
    const bool second_leads =
        second.count > 0 && (first.count == 0 || second.largest > first.largest);
    gprof_time_bucket both = second_leads ? second : first;
    both.count = first.count + second.count;
    if (holds_samples) {
        both.amount = second.count > 0 ? second.amount : first.amount;
    } else {
        both.amount = saturating_sum(first.amount, second.amount);
    }
    return both;
}

static void reach(gprof_buckets *buckets, int64_t time)
{
    gprof_time_bucket *items = buckets->items;
    while (time >> buckets->shift >= buckets->capacity) {
        const size_t half = (buckets->used + 1) / 2;
        for (size_t i = 0; i < half; i++) {
            items[i] = merge(items[2 * i], items[2 * i + 1], buckets->holds_samples);
        }
        memset(items + half, 0, (buckets->used - half) * sizeof *items);
        buckets->used = (uint32_t)half;
        buckets->shift++;
    }
    buckets->used = GPROF_MAX(buckets->used, (uint32_t)(time >> buckets->shift) + 1);
}

gprof_time_bucket *gprof_buckets_add_slice(gprof_buckets *buckets, int64_t start, int64_t end)
{
    reach(buckets, end);
    const uint32_t shift = buckets->shift;
    for (int64_t i = start >> shift; i <= end >> shift; i++) {
        const int64_t inside = GPROF_MIN(end, (i + 1) << shift) - GPROF_MAX(start, i << shift);
        buckets->items[i].amount = saturating_sum(buckets->items[i].amount, inside);
    }
    gprof_time_bucket *first = &buckets->items[start >> shift];
    if (first->count++ > 0 && first->largest >= end - start) {
        return NULL;
    }
    first->largest = end - start;
    return first;
}

void gprof_buckets_add_sample(gprof_buckets *buckets, int64_t time, int64_t value)
{
    reach(buckets, time);
    gprof_time_bucket *bucket = &buckets->items[time >> buckets->shift];
    *bucket = merge(*bucket, (gprof_time_bucket){1, value, value, 0}, true);
}
