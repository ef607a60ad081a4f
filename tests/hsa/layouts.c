/* The API table's layouts, of which one installed ROCr can show only one. */
#include "backends/hsa/driver.h"
#include "support/support.h"

typedef struct table {
    uint32_t major;
    uint32_t size;
    uint32_t unused[2];
    uintptr_t slots[128];
} table;

static table core;
static table amd;
static table root;

/* Each AMD slot holds its own number, plus one. */
static gprof_status offer(uint32_t major, uint32_t amd_slots)
{
    core = (table){.major = 1, .size = 16 + 8 * 125};
    amd = (table){.major = 1, .size = 16 + 8 * amd_slots};
    root =
        (table){.major = major, .size = 16 + 8 * 4, .slots = {(uintptr_t)&core, (uintptr_t)&amd}};
    for (uintptr_t slot = 0; slot < 128; slot++) {
        core.slots[slot] = 1000 + slot;
        amd.slots[slot] = slot + 1;
    }
    gprof_hsa_runtime_close();
    return gprof_hsa_runtime_open(&root);
}

#define SLOT_OF(function) ((uintptr_t)gprof_hsa_driver.function - 1)

Test(layouts, functions_are_found_where_each_release_put_them)
{
    assert_ok(offer(1, 48));
    const uintptr_t create = SLOT_OF(hsa_amd_queue_intercept_create);
    assert_count(SLOT_OF(hsa_amd_memory_async_copy), 15);
    assert_count(SLOT_OF(hsa_amd_queue_cu_get_mask), 47);
    cr_assert_null(gprof_hsa_driver.hsa_amd_memory_async_copy_on_engine);

    assert_ok(offer(1, 51));
    assert_count(SLOT_OF(hsa_amd_queue_intercept_create), create);
    assert_count(SLOT_OF(hsa_amd_spm_acquire), 47);
    assert_count(SLOT_OF(hsa_amd_queue_cu_get_mask), 50);

    static const uint32_t later[][2] = {{1, 55}, {2, 67}, {3, 68}, {3, 71}, {3, 93}};
    for (size_t i = 0; i < GPROF_COUNT(later); i++) {
        assert_ok(offer(later[i][0], later[i][1]));
        assert_count(SLOT_OF(hsa_amd_memory_async_copy_on_engine), 16);
        assert_count(SLOT_OF(hsa_amd_queue_intercept_create), create + 2);
    }
}

/* No library exports the names of the functions past ROCm 7.2's, so their slots are not believed.
 */
Test(layouts, slots_that_are_unknown_or_past_the_end_are_left_alone)
{
    static const uint32_t sizes[][2] = {{48, 48}, {71, 71}, {93, 76}};
    for (size_t i = 0; i < GPROF_COUNT(sizes); i++) {
        assert_ok(offer(3, sizes[i][0]));
        gprof_hsa_runtime_hook(UINT32_MAX);
        for (uintptr_t slot = 0; slot < 128; slot++) {
            cr_assert_eq(amd.slots[slot] == slot + 1, slot >= sizes[i][1], "slot %lu", slot);
        }
    }
}

Test(layouts, an_unknown_version_is_refused_by_name)
{
    cr_assert_eq(offer(4, 93), GPROF_ERROR_UNSUPPORTED);
    assert_contains(gprof_last_error(), "major version 4");
    cr_assert_eq(offer(1, 50), GPROF_ERROR_UNSUPPORTED);
    cr_assert_eq(offer(1, 40), GPROF_ERROR_UNSUPPORTED);
}
