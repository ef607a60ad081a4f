/* Idle time and peak memory, device by device, against the truth. */
#include "core/base/common.h"
#include "truth/stage/program.h"

#include <gprof/gprof.h>
#include <math.h>

SCRATCH_SUITE(idle);

static const cJSON *device_of(const cJSON *report, unsigned device)
{
    const cJSON *row = truth_item(report, "devices", "name", text_of("npu%u", device));
    cr_assert(row, "device %u is not listed", device);
    return row;
}

static double cause_of(const cJSON *report, const char *list, const char *cause)
{
    const cJSON *row = truth_item(report, list, "cause", cause);
    return row ? truth_number(row, "total_ns") : 0;
}

static double sum_of(const cJSON *root, const char *list)
{
    double ns = 0;
    for (const cJSON *row = json_at(root, list)->child; row; row = row->next) {
        ns += truth_number(row, "total_ns");
    }
    return ns;
}

static truth_interval span_of(const truth *played, unsigned device)
{
    truth_interval span = {UINT64_MAX, 0};
    for (const truth_command *command = played->commands;
         command < played->commands + played->command_count; command++) {
        if (command->device == device) {
            span.start_ns = GPROF_MIN(span.start_ns, command->device_time.start_ns);
            span.end_ns = GPROF_MAX(span.end_ns, command->device_time.end_ns);
        }
    }
    return span;
}

Test(idle, each_device_has_its_own_exact_time_and_peak)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        truth_shape shape = truth_draw(seed);
        shape.devices = seed % 2 ? shape.devices : GPROF_MIN(shape.layers, 3u);
        const truth *played = truth_run(&shape, "a.gprof");
        const cJSON *report = truth_report("a.gprof");
        double most_busy_ns = 0;
        for (unsigned device = 0; device < shape.devices; device++) {
            const cJSON *row = device_of(report, device);
            const truth_interval span = span_of(played, device);
            const double busy_ns = (double)truth_busy_ns(played, device, span);
            cr_assert_eq(truth_number(row, "busy_ns"), busy_ns, "seed %d", (int)seed);
            cr_assert_eq(truth_number(row, "idle_ns"),
                         (double)(span.end_ns - span.start_ns) - busy_ns, "seed %d", (int)seed);
            assert_count(truth_number(row, "peak_bytes"), played->peak_bytes[device]);
            assert_count(sum_of(row, "steady.causes"), truth_number(row, "steady.idle_ns"));
            most_busy_ns = fmax(most_busy_ns, truth_number(row, "steady.busy_ns"));
        }
        assert_count(truth_number(report, "idle.steady.busy_ns"), most_busy_ns);
        assert_count(sum_of(report, "idle.steady.places"),
                     truth_number(report, "idle.steady.idle_ns"));
        cr_assert_leq(truth_number(report, "idle.steady.span_ns"),
                      (double)(played->run.end_ns - played->run.start_ns));
        /* The only build is start-up's. */
        cr_assert_eq(cause_of(report, "idle.steady.causes", "build"), 0, "seed %d", (int)seed);
        truth_forget(played);
    }
}

static void lose_time_in_each_way(const void *unused)
{
    (void)unused;
    for (int step = 0; step < 20; step++) {
        truth_step_begin("step", true, false);
        truth_launch("first", 100 * US);
        truth_host(step == 0 ? SECOND : 100 * US);
        truth_range_begin("outer", NULL);
        truth_range_begin("inner", NULL);
        truth_host(700 * US);
        truth_range_end();
        truth_range_end();
        truth_stalled(GPROF_STALL_BUILD, 300 * US);
        truth_stalled(GPROF_STALL_ALLOCATION, 50 * US);
        truth_transfer(GPROF_DIRECTION_TO_DEVICE, 1 << 20, 40 * US, true);
        truth_launch("second", 100 * US);
        truth_transfer(GPROF_DIRECTION_TO_HOST, 4, 3 * US, true);
        truth_step_end();
    }
}

Test(idle, each_cause_gets_its_time_and_start_up_stays_apart)
{
    truth_play("a.gprof", NULL, lose_time_in_each_way, NULL);
    const cJSON *report = truth_report("a.gprof");
    const char *causes = "idle.steady.causes";
    assert_count(cause_of(report, causes, "build"), 19 * (300 * US));
    assert_count(cause_of(report, causes, "allocation"), 19 * (50 * US));
    assert_count(cause_of(report, causes, "late_host"), 19 * (700 * US));
    assert_count(cause_of(report, causes, "blocking_write"), 19 * (10 * US));
    assert_count(cause_of(report, causes, "blocking_read"), 18 * (10 * US));
    cr_assert_str_eq(keep(cJSON_PrintUnformatted(json_at(report, "idle.steady.places.0.path"))),
                     "[\"outer\",\"inner\"]");
    cr_assert_gt(truth_number(report, "idle.start_up.idle_ns"), SECOND);
    assert_count(truth_number(report, "idle.steady.idle_ns") +
                     truth_number(report, "idle.start_up.idle_ns"),
                 truth_number(report, "idle.idle_ns"));
}

Test(idle, under_a_budget_the_causes_have_their_true_shares)
{
    truth_shape shape = truth_plain();
    shape.steps = 1500;
    shape.layers = 4;
    shape.kernel_ns = 10 * US;
    shape.prepare_ns = 300 * US;
    shape.reads_back = true;
    truth_run(&shape, "whole.gprof");
    shape.setting.config = "{\"overhead_percent\": 1}";
    truth_run(&shape, "drawn.gprof");
    const cJSON *whole = truth_report("whole.gprof");
    const cJSON *drawn = truth_report("drawn.gprof");
    cr_assert(cJSON_IsTrue(json_at(drawn, "idle.steady.estimated")));
    cr_assert_lt(truth_number(drawn, "kernels.0.timed"),
                 truth_number(whole, "kernels.0.timed") / 2);
    static const char *const paths[] = {"idle.steady.share",   "idle.steady.causes.0.share",
                                        "idle.causes.0.share", "idle.steady.places.0.total_ns",
                                        "advice.0.saves_ns",   "advice.0.evidence.count"};
    for (size_t i = 0; i < GPROF_COUNT(paths); i++) {
        const double ratio = truth_number(drawn, paths[i]) / truth_number(whole, paths[i]);
        cr_assert_lt(fabs(ratio - 1), 0.03, "%s is %g times the true figure", paths[i], ratio);
    }
}

/* Two runtimes' pools each take the first block of a device of their own. */
static void fill_two_pools(const void *unused)
{
    (void)unused;
    gprof_device devices[2];
    gprof_pool pools[2];
    const void *const block = &devices; /* only its address counts */
    for (size_t i = 0; i < 2; i++) {
        const gprof_device_info info = {.size = sizeof info, .name = i ? "right" : "left"};
        (void)gprof_device_declare(&info, &devices[i]);
        pools[i] = gprof_pool_create(info.name);
        gprof_device_alloc(devices[i], (uintptr_t)block, 4096 << i, 0);
        truth_host(US);
        gprof_pool_reserve(pools[i], block, 4096 << i);
        truth_host(US);
    }
    gprof_device_free(devices[1], (uintptr_t)block, 8192);
    truth_host(US);
    gprof_pool_reserve(pools[0], &pools, 100);
    gprof_pool_reserve(pools[1], &pools[1], 100);
}

Test(idle, blocks_at_one_address_on_two_devices_stay_apart)
{
    truth_play("a.gprof", NULL, fill_two_pools, NULL);
    const cJSON *report = truth_report("a.gprof");
    assert_count(
        truth_number(truth_item(report, "memory.pools", "name", "left"), "peak_reserved_bytes"),
        4196);
    assert_count(
        truth_number(truth_item(report, "memory.pools", "name", "right"), "peak_reserved_bytes"),
        8192);
    assert_count(truth_number(truth_item(report, "devices", "name", "left"), "peak_bytes"), 4096);
    assert_count(truth_number(truth_item(report, "devices", "name", "right"), "peak_bytes"), 8192);
    assert_count(truth_number(report, "memory.leak_count"), 0);
}

static void make_a_pool_for_each_request(const void *unused)
{
    for (uint64_t i = 0; i < 20000; i++) {
        const gprof_pool pool = gprof_pool_create("request");
        gprof_pool_alloc(pool, &unused, 0, i == 19000 ? 4096 : 1024, "tensor");
        truth_host(US);
        gprof_pool_free(pool, &unused, 0);
    }
}

Test(idle, pools_that_have_ended_make_room)
{
    truth_play("a.gprof", NULL, make_a_pool_for_each_request, NULL);
    const cJSON *report = truth_report("a.gprof");
    assert_count(truth_number(report, "memory.peak_bytes"), 0);
    assert_count(cJSON_GetArraySize(json_at(report, "memory.pools")), 1);
    assert_count(truth_number(report, "memory.pools.0.count"), 20000);
    assert_count(truth_number(report, "memory.pools.0.peak_bytes"), 4096);
    assert_count(truth_number(report, "memory.pools.0.holders.0.bytes"), 4096);
    cr_assert_null(json_at(report, "quality.doubts")->child);
}

static void overfill_an_arena(const void *unused)
{
    const gprof_pool pool = gprof_pool_create("arena");
    for (int round = 0; round < 2; round++) {
        for (uint64_t i = 0; i < (round ? 1 : 530000); i++) {
            gprof_pool_alloc(pool, &unused, i * 16, round ? 530000 * 16 : 16, "tensor");
            if (i % 100000 == 0) {
                (void)gprof_flush();
            }
        }
        gprof_pool_reset(pool);
    }
}

Test(idle, a_reset_empties_a_pool_that_the_reader_could_not_follow)
{
    truth_play("a.gprof", NULL, overfill_an_arena, NULL);
    const cJSON *report = truth_report("a.gprof");
    assert_count(truth_number(report, "memory.pools.0.peak_bytes"), 530000 * 16);
    cr_assert(truth_item(report, "quality.doubts", "code", "memory_partial"));
}
