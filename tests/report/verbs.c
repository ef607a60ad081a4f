/* `report` and `diff` on real traces. The rules here count, so the machine's speed cannot sway
 * them.
 */
#include "support/support.h"

#include <string.h>
#include <unistd.h>

SCRATCH_SUITE(verbs);

static void record(const char *trace, const char *arguments)
{
    const ran host =
        run(GPROFCTL " run -q -o %s --stacks -- " HOST("report_flaws") " %s", trace, arguments);
    cr_assert_eq(host.status, 0, "%s", host.err);
}

static const cJSON *report_of(const char *traces)
{
    return parse_json(run(GPROFCTL " report --json %s", traces).out);
}

static const cJSON *finding_of(const cJSON *report, const char *rule)
{
    const cJSON *finding = json_at(report, "advice")->child;
    while (finding && strcmp(json_at(finding, "rule")->valuestring, rule) != 0) {
        finding = finding->next;
    }
    return finding;
}

Test(verbs, each_planted_flaw_is_found_and_its_mended_program_is_clear)
{
    static const char *const cases[][2] = {
        {"build_in_step", "in op culprit"},
        {"allocation_in_step", "in op culprit"},
        {"memory_leak", "48.0 KiB in 12 allocations"},
        {"memory_growth", "4.00 KiB a step"},
        {"unreleased_objects", "12 of event in op culprit"},
        {"failed_call", "clSetKernelArg failed 12 times, first with CL_INVALID_ARG_INDEX"},
        {"deprecated_call", "clEnqueueBarrier"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *rule = cases[i][0];
        record("flawed.gprof", rule);
        const cJSON *finding = finding_of(report_of("flawed.gprof"), rule);
        cr_assert(finding, "%s was not found", rule);
        assert_contains(json_at(finding, "message")->valuestring, cases[i][1]);
        record("mended.gprof", text_of("%s mended", rule));
        /* The fixture itself makes its queue with a deprecated function. */
        finding = finding_of(report_of("mended.gprof"), rule);
        const char *left = finding ? json_at(finding, "message")->valuestring : NULL;
        cr_assert(!left || strstr(left, "deprecated: clCreateCommandQueue."), "%s", left);
    }
}

Test(verbs, a_leak_has_its_size_op_step_and_stack_and_diff_fails_on_the_peak)
{
    record("a.gprof", "memory_leak mended");
    record("b.gprof", "memory_leak");
    const cJSON *memory = json_at(report_of("b.gprof"), "memory");
    assert_count(json_at(memory, "peak_bytes")->valueint, 4 * 65536 + 12 * 4096);
    assert_count(json_at(memory, "leaks.0.bytes")->valueint, 4096);
    cr_assert_str_eq(json_at(memory, "leaks.0.op")->valuestring, "culprit");
    assert_contains((const char *)keep(cJSON_Print(json_at(memory, "leaks.0.stack"))), "fixture.c");

    const ran worse = run(GPROFCTL " diff a.gprof b.gprof --fail-on memory");
    assert_count(worse.status, 1);
    assert_contains(worse.out, "larger: REGRESSION");
    assert_count(run(GPROFCTL " diff b.gprof a.gprof --fail-on memory").status, 0);
    assert_count(run(GPROFCTL " diff a.gprof b.gprof --fail-on memory -t 50%%").status, 0);
    const ran same = run(GPROFCTL " diff b.gprof b.gprof --json");
    assert_count(same.status, 0);
    assert_count(json_at(parse_json(same.out), "regressions")->valueint, 0);
}

Test(verbs, a_cut_trace_gives_what_it_has_with_the_doubt_first)
{
    record("whole.gprof", "tiny_kernels");
    run("head -c $(($(stat -c %%s whole.gprof) - 100)) whole.gprof >cut.gprof");
    const ran text = run(GPROFCTL " report cut.gprof");
    cr_assert_lt(strstr(text.out, "! "), strstr(text.out, "Kernels"));
    cr_assert(strstr(text.out, "! "), "%s", text.out);
    const cJSON *report = report_of("cut.gprof");
    cr_assert(cJSON_IsFalse(json_at(report, "quality.complete")));
    cr_assert_gt(json_at(report, "kernels.0.count")->valueint, 0);
}

Test(verbs, bad_files_and_wrong_usage_get_their_reason)
{
    static const struct {
        const char *arguments;
        int status;
        const char *says;
    } cases[] = {
        {"report notes.txt", 1, "notes.txt"},
        {"report later.gprof", 1, "version"},
        {"report missing.gprof", 1, "No such file"},
        {"report t.gprof --show kernel", 2, "did you mean 'kernels'"},
        {"diff t.gprof", 2, "two traces"},
        {"diff t.gprof .", 2, "folder of dumps"},
        {"diff t.gprof notes.txt", 1, "notes.txt"},
        {"diff t.gprof t.gprof --threshold 1,5", 2, "such as 2.5"},
        {"diff t.gprof t.gprof --fail-on steps", 2, "did you mean 'step'"},
    };
    record("t.gprof", "failed_call");
    write_file("notes.txt", "this is no trace, though it is long enough to hold the head of one\n");
    run("cp t.gprof later.gprof && printf '\\011' | dd of=later.gprof bs=1 seek=8 conv=notrunc");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const ran result = run(GPROFCTL " %s", cases[i].arguments);
        cr_assert_eq(result.status, cases[i].status, "%s gave %d", cases[i].arguments,
                     result.status);
        assert_contains(result.err, cases[i].says);
        cr_assert(result.status == 2 || strcmp(strchr(result.err, '\n'), "\n") == 0);
    }
}
