/* A report on several traces is made of what each of them gives alone. */
#include "core/base/common.h"
#include "truth/stage/program.h"

#include <stdio.h>

SCRATCH_SUITE(merged);

static void run_rank(unsigned rank, uint64_t kernel_ns, uint64_t leaked_bytes)
{
    truth_shape shape = truth_plain();
    shape.setting.config = text_of("{\"rank\": %u}", rank);
    shape.kernel_ns = kernel_ns;
    shape.prepare_ns = MS;
    shape.upload_ns = 20 * US;
    shape.leak = (truth_periodic){1, leaked_bytes};
    truth_run(&shape, text_of("%u.gprof", rank));
}

static void assert_same(const cJSON *all, const cJSON *one, const char *path)
{
    cr_expect(cJSON_Compare(json_at(all, path), json_at(one, path), true), "%s", path);
}

Test(merged, sums_add_up_and_each_headline_is_that_of_the_trace_that_stands_out)
{
    run_rank(0, 100 * US, 1024);
    run_rank(1, 300 * US, 2048);
    run_rank(2, 200 * US, 65536);
    const cJSON *alone[] = {truth_report("0.gprof"), truth_report("1.gprof"),
                            truth_report("2.gprof")};
    const cJSON *all = truth_report("0.gprof 1.gprof 2.gprof");

    static const char *const sums[] = {
        "idle.busy_ns",      "idle.idle_ns",      "idle.causes.0.total_ns", "transfers.0.count",
        "transfers.0.bytes", "memory.leak_count", "memory.leaked_bytes",    "totals.records",
    };
    for (size_t i = 0; i < GPROF_COUNT(sums); i++) {
        double sum = 0;
        for (size_t rank = 0; rank < GPROF_COUNT(alone); rank++) {
            sum += truth_number(alone[rank], sums[i]);
        }
        cr_expect(sum > 0 && truth_number(all, sums[i]) == sum, "%s", sums[i]);
    }
    assert_same(all, alone[1], "idle.steady");
    assert_same(all, alone[2], "memory.holders");
    assert_same(all, alone[2], "memory.growth");
    assert_same(all, alone[2], "memory.leak_sites.0");
    assert_count(truth_number(all, "memory.leaks.0.rank"), 2);

    int losses = 0;
    for (size_t rank = 0; rank < GPROF_COUNT(alone); rank++) {
        assert_count(truth_number(all, text_of("devices.%zu.trace", rank)), rank);
        assert_count(truth_number(all, text_of("queues.%zu.rank", rank)), rank);
        losses += cJSON_GetArraySize(json_at(alone[rank], "losses"));
    }
    cr_assert_gt(losses, 0);
    assert_count(cJSON_GetArraySize(json_at(all, "losses")), losses);
    cr_assert_null(truth_item(all, "quality.doubts", "code", "same_rank"));
    cr_assert_eq(rename("1.gprof", "earlier.gprof"), 0);
    run_rank(1, 100 * US, 1024);
    cr_assert_not_null(truth_item(truth_report("0.gprof 1.gprof earlier.gprof"), "quality.doubts",
                                  "code", "same_rank"));
}
