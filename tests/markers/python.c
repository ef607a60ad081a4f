/* PyPI's nvtx and ittapi, which bring their own copies of NVTX and ITT. */
#include "run/run.h"

#include <dlfcn.h>

SCRATCH_SUITE(python);

static const records *check_bindings(const char *package)
{
    if (dlsym(RTLD_DEFAULT, "__asan_init") || dlsym(RTLD_DEFAULT, "__tsan_init")) {
        cr_skip_test("Python cannot load a sanitized library");
    }
    run_for(0,
            RUN "-q -o t.gprof -- " PYTHON " " GPROF_SOURCE_DIR
                "/tests/markers/hosts/bindings.py %s",
            package);
    const records *all = read_trace("t.gprof");
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 4);
    const gprof_record *layer = find_record(all, GPROF_RECORD_RANGE, "layer", 2);
    cr_assert_str_eq(layer->op, "forward");
    cr_assert_str_eq(layer->detail, "model");
    assert_count(find_record(all, GPROF_RECORD_SPAN, "request", 0)->flags, 0);
    cr_assert(end_of(all)->complete);
    return all;
}

Test(python, nvtx)
{
    const records *all = check_bindings("nvtx");
    cr_assert_str_eq(find_record(all, GPROF_RECORD_MARK, "inside", 2)->op, "layer");
    const gprof_record *request = find_record(all, GPROF_RECORD_SPAN, "request", 0);
    cr_assert_neq(request->range.end_tid, request->tid);
}

Test(python, ittapi)
{
    check_bindings("ittapi");
}
