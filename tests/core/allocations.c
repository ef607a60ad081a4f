/* The table of allocations by address, against a plain array. */
#include "core/device/allocations.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct record {
    uint64_t address;
    uint64_t bytes;
    uint64_t tag;
} record;

enum {
    SPACE = 2048
};

static gprof_allocations table = {.record_size = sizeof(record)};
static record owners[SPACE]; /* of each byte */

static record first_owner(uint64_t address, uint64_t bytes)
{
    for (uint64_t at = address; at < address + bytes; at++) {
        if (owners[at].bytes != 0) {
            return owners[at];
        }
    }
    return (record){0};
}

static void set_owner(record range, record owner)
{
    for (uint64_t i = 0; i < range.bytes; i++) {
        owners[range.address + i] = owner;
    }
}

Test(allocations, agree_with_an_array_that_has_an_owner_for_each_byte)
{
    unsigned seed = 1;
    for (uint64_t tag = 1; tag < 100000; tag++) {
        const record asked = {rand_r(&seed) % (SPACE - 8), 1 + rand_r(&seed) % 8, tag};
        const record known = first_owner(asked.address, asked.bytes);
        const bool starts_here = known.bytes != 0 && known.address == asked.address;
        record found = {0};
        bool is_right =
            gprof_allocations_find(&table, asked.address, asked.bytes, &found) == (known.tag != 0);
        is_right &= found.tag == known.tag;
        if (rand_r(&seed) % 2) {
            const bool fits = known.bytes == 0 || (starts_here && known.bytes == asked.bytes);
            is_right &= gprof_allocations_put(&table, &asked) == fits;
            set_owner(fits ? asked : (record){0}, asked);
        } else {
            is_right &= gprof_allocations_take(&table, asked.address, NULL) == starts_here;
            set_owner(starts_here ? known : (record){0}, (record){0});
        }
        if (!is_right) {
            cr_assert_fail("step %lu went wrong", (unsigned long)tag);
        }
    }
    gprof_allocations_clear(&table);
    cr_assert_not(gprof_allocations_find(&table, 0, UINT64_MAX, &(record){0}));
}

Test(allocations, reach_the_last_address_and_refuse_an_empty_range)
{
    cr_assert_not(gprof_allocations_put(&table, &(record){8, 0, 1}));
    cr_assert(gprof_allocations_put(&table, &(record){UINT64_MAX - 7, 8, 2}));
    record found;
    cr_assert(gprof_allocations_find(&table, UINT64_MAX, 1, &found) && found.tag == 2);
    cr_assert(gprof_allocations_find(&table, 9, UINT64_MAX, &found) && found.tag == 2);
    cr_assert(gprof_allocations_take(&table, UINT64_MAX - 7, &found) && found.bytes == 8);
}

static void *churn(void *is_done)
{
    for (uint64_t i = 0; i < 200000; i++) {
        gprof_allocations_put(&table, &(record){16 * (i * 7 % 64) + 8, 8, 0});
        gprof_allocations_take(&table, 16 * (i * 11 % 64) + 8, NULL);
    }
    *(_Atomic bool *)is_done = true;
    return NULL;
}

Test(allocations, are_found_while_another_thread_changes_their_neighbours)
{
    for (uint64_t i = 0; i < 64; i++) {
        cr_assert(gprof_allocations_put(&table, &(record){16 * i, 8, i + 1}));
    }
    _Atomic bool is_done = false;
    pthread_t writer;
    cr_assert_eq(pthread_create(&writer, NULL, churn, &is_done), 0);
    uint64_t wrong = 0;
    for (uint64_t i = 0; !atomic_load(&is_done); i = (i + 1) % 64) {
        record found;
        wrong += !gprof_allocations_find(&table, 16 * i + 7, 1, &found) || found.tag != i + 1;
    }
    pthread_join(writer, NULL);
    cr_assert_eq(wrong, 0);
}
