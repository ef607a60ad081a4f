/* Each allocation and system call of ours fails in turn. The host must get its right results, and
 * whatever is missing must be told: by a status, or by the trace. */
#include "support/support.h"

#include <string.h>

SCRATCH_SUITE(injected);

enum {
    STEPS = 3
};

static void check_trace(gprof_record_kind kind, const char *what)
{
    const records *all = read_trace("out/t.gprof");
    const bool is_whole = count_records(all, GPROF_RECORD_STEP, NULL) == STEPS &&
                          count_records(all, GPROF_RECORD_RANGE, "op") == STEPS &&
                          count_records(all, kind, NULL) == STEPS;
    cr_expect(is_whole || !end_of(all)->complete, "%s lost records in silence", what);
}

static void fail_each(const char *scene, gprof_record_kind kind, const char *environment)
{
    long number = 1;
    for (;; number++) {
        const ran host =
            run("rm -rf -- *; %s " HOST("faults_injected") " %ld %s", environment, number, scene);
        const char *what = text_of("%s, call %ld: %s", scene, number, host.out);
        cr_assert_neq(host.status, 127, "%s", host.err);
        cr_expect_eq(host.status, 0, "%s status %d\n%s", what, host.status, host.err);
        if (strncmp(host.out, "none", 4) == 0) {
            break;
        }
        cr_assert_lt(number, 2000);
        if (strstr(host.out, "quiet")) {
            check_trace(kind, what);
        }
    }
    cr_assert_gt(number, 15);
    cr_assert(end_of(read_trace("out/t.gprof"))->complete);
}

Test(injected, without_a_device)
{
    fail_each("host", GPROF_RECORD_ALLOC, "OCL_ICD_VENDORS=/nonexistent/");
}

Test(injected, on_opencl)
{
    if (count_files(HOST("opencl_work")) == 0) {
        cr_skip_test("this build has no OpenCL backend");
    }
    fail_each("opencl", GPROF_RECORD_KERNEL, "");
}

Test(injected, on_hsa)
{
    if (count_files(HOST("hsa_plain")) == 0) {
        cr_skip_test("this build has no HSA backend");
    }
    fail_each("hsa", GPROF_RECORD_KERNEL, "OCL_ICD_VENDORS=/nonexistent/");
}
