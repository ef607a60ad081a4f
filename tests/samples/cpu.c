#include "samples.h"

#include <math.h>

SCRATCH_SUITE(cpu);

static const cJSON *row_named(const cJSON *report, const char *list, const char *name)
{
    const cJSON *row = NULL;
    cJSON_ArrayForEach(row, json_at(report, list))
    {
        if (strcmp(json_at(row, "name")->valuestring, name) == 0) {
            break;
        }
    }
    cr_assert_not_null(row, "%s has no %s", list, name);
    return row;
}

Test(cpu, an_op_that_a_team_runs_is_counted_once_and_has_a_rate)
{
    cr_assert_str_eq(run_for(0, RUN "-q -o t.gprof -- %s/cpu", samples()).out, "13\n");
    const cJSON *report = parse_json(run_for(0, GPROFCTL " report --json t.gprof").out);
    assert_count(json_at(row_named(report, "step_kinds", "prefill"), "count")->valueint, 1);
    assert_count(json_at(row_named(report, "step_kinds", "decode"), "count")->valueint, 12);

    const cJSON *matmul = row_named(report, "ops", "matmul");
    assert_count(json_at(matmul, "count")->valueint, 13);
    const double seconds = json_at(matmul, "total_ns")->valuedouble / 1e9;
    const double flops = json_at(matmul, "flops_per_s")->valuedouble * seconds;
    cr_assert_lt(fabs(flops / ((16 + 12) * 2 * 192 * 192) - 1), 1e-3);

    assert_count(json_at(report, "memory.pools.0.peak_bytes")->valueint,
                 2 * sizeof(float[16][192]));
    assert_count(count_records(read_trace("t.gprof"), GPROF_RECORD_LEAK, NULL), 0);
}

Test(cpu, its_tensors_are_dumped_whole)
{
    run_for(0, RUN "-q -o t.gprof --dump host --dump-dir d -- %s/cpu", samples());
    assert_count(count_files("d/*-matmul-*"), 13);
    assert_count(count_files("d/*-relu-*/*out*.npy"), 13);
}
