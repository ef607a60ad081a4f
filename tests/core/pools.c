#include "core.h"

CORE_SUITE(pools);

static const char arena[2];

Test(pools, reserved_and_used_memory_are_counted_apart)
{
    start_with(GPROF_PROFILING_MEMORY, NULL);
    const gprof_pool pool = gprof_pool_create("arena");
    gprof_pool_reserve(pool, arena, 4096);
    gprof_step_begin(1);
    {
        GPROF_SCOPE("conv");
        gprof_pool_alloc(pool, arena, 0, 100, "weights");
        gprof_pool_alloc(pool, arena, 128, 50, NULL);
    }
    gprof_step_begin(2);
    gprof_pool_free(pool, arena, 128);

    const records *all = finish();
    assert_count(find_record(all, GPROF_RECORD_RESERVE, NULL, 0)->memory.live_bytes, 4096);
    assert_count(find_record(all, GPROF_RECORD_ALLOC, "tensor", 0)->memory.live_bytes, 150);
    const gprof_record *freed = find_record(all, GPROF_RECORD_FREE, NULL, 0);
    assert_count(freed->bytes, 50);
    assert_count(freed->step, 2);
    assert_count(freed->memory.alloc_step, 1);
    assert_count(freed->memory.live_bytes, 100);
    cr_assert_str_eq(freed->memory.alloc_op, "conv");

    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 1);
    const gprof_record *leak = find_record(all, GPROF_RECORD_LEAK, "weights", 0);
    cr_assert_str_eq(leak->op, "conv");
    cr_assert_str_eq(leak->memory.pool, "arena");
    assert_count(leak->bytes, 100);
    assert_count(leak->step, 1);
}

Test(pools, a_reset_frees_the_tensors_of_that_pool_alone)
{
    start_with(GPROF_PROFILING_MEMORY, NULL);
    const gprof_pool reset = gprof_pool_create("same name");
    const gprof_pool kept = gprof_pool_create("same name");
    gprof_pool_alloc(kept, arena, 0, 7, NULL);
    for (uint64_t i = 0; i < 1000; i++) {
        gprof_pool_alloc(reset, arena, i, 1, NULL);
    }
    gprof_pool_reset(reset);

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_FREE, NULL), 1000);
    assert_count(find_record(all, GPROF_RECORD_FREE, NULL, 999)->memory.live_bytes, 0);
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 1);
    assert_count(find_record(all, GPROF_RECORD_LEAK, NULL, 0)->bytes, 7);
}

Test(pools, a_release_frees_the_tensors_of_that_block_alone)
{
    start_with(GPROF_PROFILING_MEMORY, NULL);
    const gprof_pool pool = gprof_pool_create("arena");
    const gprof_pool other = gprof_pool_create("other");
    for (size_t i = 0; i < 2; i++) {
        gprof_pool_reserve(pool, &arena[i], 4096);
        gprof_pool_alloc(pool, &arena[i], 0, 10 + i, NULL);
        gprof_pool_alloc(pool, &arena[i], 64, 20 + i, NULL);
    }
    gprof_pool_alloc(other, arena, 0, 7, "elsewhere");
    gprof_pool_free(pool, arena, 0);
    gprof_pool_release(pool, arena);

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_FREE, NULL), 2);
    assert_count(find_record(all, GPROF_RECORD_FREE, NULL, 1)->memory.live_bytes, 11 + 21);
    assert_count(count_records(all, GPROF_RECORD_LEAK, "tensor"), 2);
    assert_count(count_records(all, GPROF_RECORD_LEAK, "elsewhere"), 1);
}

Test(pools, what_was_missed_while_off_marks_memory_partial)
{
    start_with(0, NULL);
    const gprof_pool pool = gprof_pool_create("arena");
    gprof_pool_alloc(pool, arena, 0, 100, NULL);
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_MEMORY));
    gprof_pool_free(pool, arena, 0);

    const records *all = finish();
    assert_count(find_record(all, GPROF_RECORD_FREE, NULL, 0)->flags, GPROF_FLAG_UNMATCHED);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "memory_partial"), 1);
    cr_assert_not(end_of(all)->complete);
}

typedef struct relay {
    gprof_pool pool;
    pthread_mutex_t mutex;
    bool is_allocated;
} relay;

static void *take_turns(void *context)
{
    relay *shared = context;
    for (int i = 0; i < 20000; i++) {
        pthread_mutex_lock(&shared->mutex);
        if (shared->is_allocated) {
            gprof_pool_free(shared->pool, arena, 0);
        } else {
            gprof_pool_alloc(shared->pool, arena, 0, 64, NULL);
        }
        shared->is_allocated = !shared->is_allocated;
        pthread_mutex_unlock(&shared->mutex);
    }
    return NULL;
}

Test(pools, a_free_never_comes_before_its_allocation_on_another_thread)
{
    start_with(GPROF_PROFILING_MEMORY, "{\"recording\": {\"flush_ms\": 1}}");
    relay shared = {.pool = gprof_pool_create("relay"), .mutex = PTHREAD_MUTEX_INITIALIZER};
    in_threads(4, take_turns, &shared);

    const records *all = finish();
    size_t unmatched = 0;
    for (size_t i = 0; i < all->count; i++) {
        unmatched += (all->items[i].flags & GPROF_FLAG_UNMATCHED) != 0;
    }
    assert_count(unmatched, 0);
    assert_count(count_records(all, GPROF_RECORD_ALLOC, NULL), 40000);
    assert_count(count_records(all, GPROF_RECORD_FREE, NULL), 40000);
}
