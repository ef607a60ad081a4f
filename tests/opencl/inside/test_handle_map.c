#include "core/base/handle_map.h"
#include "support/support.h"

#include <pthread.h>

static char objects[4096];

static uint64_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return *state >> 33;
}

Test(handle_map, it_agrees_with_an_array_and_stays_small_under_churn)
{
    static gprof_handle_map map;
    uint64_t handles[60] = {0};
    uint64_t state = 1;
    for (uint64_t id = 1; id < 200000; id++) {
        const size_t place = next_random(&state) % GPROF_COUNT(handles);
        const void *removed = gprof_handle_map_remove(&map, handles[place]);
        const uint64_t gone = handles[place];
        handles[place] = id << 32 | next_random(&state);
        if (removed != (gone ? &objects[place] : NULL) ||
            !gprof_handle_map_put(&map, handles[place], &objects[place], id, NULL) ||
            gprof_handle_map_id(&map, handles[place]) != id || gprof_handle_map_find(&map, gone)) {
            cr_assert_fail("at %llu", (unsigned long long)id);
        }
    }
    assert_count(map.count, GPROF_COUNT(handles));
    assert_count(map.table->mask + 1, 256);
    size_t empty = 0;
    for (size_t at = 0; at < 256; at++) {
        empty += map.table->slots[at].handle == GPROF_HANDLE_EMPTY;
    }
    cr_assert_gt(empty, 128);
}

Test(handle_map, it_replaces_and_refuses_what_is_no_key)
{
    static gprof_handle_map map;
    void *replaced = objects;
    cr_assert(gprof_handle_map_put(&map, 8, &objects[0], 1, &replaced) && !replaced);
    cr_assert(gprof_handle_map_put(&map, 8, &objects[1], 2, &replaced) && replaced == objects);
    assert_count(gprof_handle_map_id(&map, 8), 2);
    cr_assert_not(gprof_handle_map_put(&map, 0, objects, 3, NULL));
    cr_assert_not(gprof_handle_map_put(&map, UINT64_MAX, objects, 3, NULL));
    cr_assert_null(gprof_handle_map_find(&map, 0));
    assert_count(map.count, 1);
}

static gprof_handle_map shared;

static void *churn(void *unused)
{
    for (uint64_t round = 0; round < 20; round++) {
        for (uint64_t i = 0; i < 1000 * round; i++) {
            gprof_handle_map_put(&shared, 1000 + 16 * i, objects, 1, NULL);
        }
        for (uint64_t i = 0; i < 1000 * round; i++) {
            gprof_handle_map_remove(&shared, 1000 + 16 * i);
        }
    }
    return unused;
}

Test(handle_map, a_reader_never_misses_a_live_entry_while_the_map_changes)
{
    for (uint64_t handle = 1; handle <= 50; handle++) {
        cr_assert(gprof_handle_map_put(&shared, handle, &objects[handle], handle, NULL));
    }
    pthread_t writer;
    cr_assert_eq(pthread_create(&writer, NULL, churn, NULL), 0);
    size_t misses = 0;
    do {
        for (uint64_t handle = 1; handle <= 50; handle++) {
            misses += gprof_handle_map_find(&shared, handle) != &objects[handle];
        }
    } while (pthread_tryjoin_np(writer, NULL) != 0);
    assert_count(misses, 0);
    assert_count(shared.count, 50);
}
