#include "analysis/steps/beat.h"

#include "core/base/text.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

static uint32_t hash_of(const char *name)
{
    return (uint32_t)gprof_hash(name, strlen(name), 0);
}

uint32_t gprof_name_hash(gprof_name_hashes *hashes, const gprof_record *record)
{
    const uint64_t id = record->kind == GPROF_RECORD_KERNEL ? record->command.kernel_id : 0;
    if (id == 0) {
        return hash_of(record->name);
    }
    const size_t slot = id % GPROF_COUNT(hashes->known);
    if (hashes->known[slot].kernel_id != id) {
        hashes->known[slot].kernel_id = id;
        hashes->known[slot].hash = hash_of(record->name);
    }
    return hashes->known[slot].hash;
}

uint64_t gprof_items_of(const gprof_record *launch)
{
    const gprof_launch_shape *shape = &launch->command.shape;
    uint64_t items = shape->dimensions != 0;
    for (size_t i = 0; i < GPROF_MIN(shape->dimensions, 3); i++) {
        items *= shape->global[i];
    }
    return items;
}

static bool of_command(gprof_name_hashes *hashes, const gprof_record *record, gprof_beat *beat)
{
    const uint32_t direction = record->command.direction;
    const bool is_copy = record->kind == GPROF_RECORD_COPY;
    if (is_copy && direction == GPROF_DIRECTION_TO_DEVICE) {
        beat->sort = GPROF_BEAT_UPLOAD;
    } else if (is_copy && direction == GPROF_DIRECTION_TO_HOST) {
        beat->sort = GPROF_BEAT_READ;
    } else if (is_copy ? direction != GPROF_DIRECTION_ON_DEVICE
                       : record->flags & GPROF_FLAG_NO_WORK) {
        return false;
    } else {
        beat->sort = GPROF_BEAT_LAUNCH;
        beat->is_kernel = record->kind == GPROF_RECORD_KERNEL;
        beat->name = gprof_name_hash(hashes, record);
        beat->path = record->path ? record->path->id : 0;
        beat->amount = record->end_ns - GPROF_MIN(record->start_ns, record->end_ns);
        beat->items = gprof_items_of(record);
    }
    return true;
}

static void of_stall(const gprof_record *record, gprof_beat *beat)
{
    const uint32_t cause = record->stall.cause;
    beat->sort = cause == GPROF_STALL_BUILD        ? GPROF_BEAT_BUILD
                 : cause == GPROF_STALL_ALLOCATION ? GPROF_BEAT_ALLOCATION
                 : cause == GPROF_STALL_TRANSFER   ? GPROF_BEAT_TRANSFER_WAIT
                                                   : GPROF_BEAT_WAIT;
    /* Just short of its end, so that it comes before what the host submits on its return. */
    beat->ns = record->end_ns > record->start_ns ? record->end_ns - 1 : record->start_ns;
    beat->amount = beat->ns - record->start_ns;
}

bool gprof_beat_of(gprof_name_hashes *hashes, const gprof_record *record, gprof_beat *beat)
{
    *beat = (gprof_beat){
        .ns = gprof_host_ns(record),
        .end_ns = GPROF_MAX(record->end_ns, record->start_ns),
        .step = record->step,
        .tid = record->tid,
        .is_partial = record->flags & (GPROF_FLAG_CUT | GPROF_FLAG_UNFINISHED),
    };
    switch (record->kind) {
    case GPROF_RECORD_KERNEL:
    case GPROF_RECORD_COPY:
    case GPROF_RECORD_COMMAND:
        return of_command(hashes, record, beat);
    case GPROF_RECORD_STALL:
        of_stall(record, beat);
        return true;
    case GPROF_RECORD_RANGE:
        beat->sort = GPROF_BEAT_RANGE;
        beat->name = gprof_name_hash(hashes, record);
        beat->depth = (uint8_t)GPROF_MIN(record->range.depth, UINT8_MAX);
        beat->amount = beat->end_ns - beat->ns;
        return true;
    case GPROF_RECORD_ALLOC:
        beat->sort = GPROF_BEAT_ALLOCATION;
        return record->memory.pool_id == 0;
    case GPROF_RECORD_STEP:
        beat->sort = GPROF_BEAT_STEP;
        beat->amount = record->range.gap_ns;
        beat->kind = record->detail;
        return true;
    case GPROF_RECORD_SWITCH:
    case GPROF_RECORD_NOTE:
        beat->sort = GPROF_BEAT_BREAK;
        return record->kind == GPROF_RECORD_SWITCH || record->end_ns > record->start_ns;
    default:
        return false;
    }
}

static bool comes_after(const gprof_beat *a, const gprof_beat *b)
{
    return a->ns != b->ns ? a->ns > b->ns : (int32_t)(a->order - b->order) > 0;
}

/* Joins two sorted stretches, and moves only the beats in which they overlap. */
static void merge(gprof_beat *first, gprof_beat *right, const gprof_beat *end, gprof_beat *room)
{
    gprof_beat *to = right;
    while (to > first && comes_after(to - 1, right)) {
        to--;
    }
    const gprof_beat *left = room;
    const gprof_beat *left_end = room + (right - to);
    for (gprof_beat *from = to; from < right; from++) {
        room[from - to] = *from;
    }
    while (left < left_end) {
        *to++ = right < end && comes_after(left, right) ? *right++ : *left++;
    }
}

/* Beats come nearly in order, which makes this merge sort several times as quick as qsort(). */
void gprof_beats_sort(gprof_beat *beats, size_t count)
{
    gprof_beat *room = XNEWVEC(gprof_beat, count + 1);
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t middle = width; middle < count; middle += 2 * width) {
            if (comes_after(&beats[middle - 1], &beats[middle])) {
                merge(beats + middle - width, beats + middle,
                      beats + GPROF_MIN(middle + width, count), room);
            }
        }
    }
    free(room);
}
