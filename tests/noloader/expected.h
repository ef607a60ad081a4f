/* What this folder's tests share. */
#ifndef GPROF_TESTS_NOLOADER_EXPECTED_H
#define GPROF_TESTS_NOLOADER_EXPECTED_H

#include "noloader/replays.h"
#include "opencl/support.h"

static inline void expect_no_gap(const records *all)
{
    for (size_t i = 0; i < all->count; i++) {
        const gprof_record *note = &all->items[i];
        if (note->kind == GPROF_RECORD_NOTE && (note->flags & GPROF_FLAG_GAP)) {
            cr_assert_fail("%s: %s", note->name, note->detail);
        }
    }
}

/* Of record_and_replay(). */
static inline void expect_replays(const records *all)
{
    expect_no_gap(all);
    assert_count(count_records(all, GPROF_RECORD_FAULT, NULL), 0);
    assert_count(count_flagged(all, GPROF_RECORD_COMMAND, GPROF_FLAG_TIMED), REPLAYS);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 2 * (size_t)REPLAYS);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, GPROF_FLAG_REPLAYED), 2 * (size_t)REPLAYS);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, GPROF_FLAG_UNFINISHED), 0);
    for (size_t i = 0; i < REPLAYS; i++) {
        const gprof_record_command *add = &find_record(all, GPROF_RECORD_KERNEL, "add", i)->command;
        const gprof_record_command *spin =
            &find_record(all, GPROF_RECORD_KERNEL, "spin", i)->command;
        cr_assert(add->parent != 0 && add->parent == spin->parent);
        assert_count(spin->shape.global[0], 32);
        /* After an update, a size is unknown until the next. */
        assert_count(add->shape.global[0], i < UPDATED_REPLAY ? 64 : i == UPDATED_REPLAY ? 16 : 0);
        assert_count(add->shape.local[0], i == UPDATED_REPLAY ? 4 : 0);
        assert_count(add->shape.offset[0], i == UPDATED_REPLAY ? 8 : 0);
    }
}

#endif
