/* The ways into a program that uses NVTX, and what stays as it was. */
#include "run/run.h"

#include <stdlib.h>

#define OTHER_TOOL GPROF_BUILD_DIR "/hosts/libmarkers_other_tool.so"
#define PLAIN HOST("markers_plain")

SCRATCH_SUITE(attach);

static const char *const ways[] = {
    RUN "-q -o t.gprof -- " PLAIN,
    HOST("markers_shared"),
    HOST("markers_static"),
    RUN "-q -o t.gprof -- " HOST("markers_shared"),
    RUN "-q -o t.gprof -- " HOST("markers_static"),
};
#define EACH_WAY(way) \
    for (const char *const *(way) = ways; (way) < ways + sizeof ways / sizeof *ways; (way)++)

static ran run_afresh(const char *before, const char *way, const char *after)
{
    return run_for(0, "rm -f *.gprof; %s %s %s", before, way, after);
}

Test(attach, every_form_is_recorded_in_every_way)
{
    const char *alone = run_for(0, PLAIN).out;
    EACH_WAY(way)
    {
        const ran result = run_afresh("", *way, "");
        cr_assert_str_eq(result.out, alone);
        cr_assert_str_empty(result.err);
        assert_count(count_files("*"), 1);

        const records *all = read_trace("t.gprof");
        const char *const nested[] = {
            "text", "wide \u00e9\u5c42\U0001f600", "aten::mm", "registered", "both", "(unnamed)"};
        assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 6);
        for (size_t depth = 0; depth < 6; depth++) {
            const gprof_record *range = find_record(all, GPROF_RECORD_RANGE, nested[depth], 0);
            assert_count(range->range.depth, depth);
            assert_count(range->flags, 0);
        }
        cr_assert_str_eq(find_record(all, GPROF_RECORD_RANGE, "both", 0)->detail, "library");
        cr_assert_str_eq(find_record(all, GPROF_RECORD_RANGE, "aten::mm", 0)->detail,
                         "seq = 7, op_id = 12");
        assert_count(count_records(all, GPROF_RECORD_MARK, "mark"), 4);
        cr_assert_str_eq(find_record(all, GPROF_RECORD_MARK, "mark", 3)->op, "both");
        for (size_t i = 0; i < 4; i++) {
            assert_count(find_record(all, GPROF_RECORD_SPAN, "span", i)->flags, 0);
        }
        cr_assert(end_of(all)->complete);
    }
}

Test(attach, another_tool_keeps_its_markers)
{
    EACH_WAY(way)
    {
        cr_assert_str_eq(run_afresh("NVTX_INJECTION64_PATH=" OTHER_TOOL, *way, "").err,
                         "the other tool\n");
        if (count_files("t.gprof") != 0) {
            assert_count(count_records(read_trace("t.gprof"), GPROF_RECORD_RANGE, NULL), 0);
        }
    }
    run_afresh("NVTX_INJECTION64_PATH=" OTHER_TOOL, HOST("markers_shared"), "");
    assert_contains(
        find_record(read_trace("t.gprof"), GPROF_RECORD_NOTE, "markers_other_tool", 0)->detail,
        "NVTX_INJECTION64_PATH");
    assert_contains(run_afresh("NVTX_INJECTION64_PATH=" OTHER_TOOL, RUN "--", PLAIN).err,
                    "Unset NVTX_INJECTION64_PATH");
    cr_assert_str_eq(
        run_afresh("INTEL_LIBITTNOTIFY64=theirs.so", RUN "-q -- printenv", "INTEL_LIBITTNOTIFY64")
            .out,
        "theirs.so\n");
    run_for(1, "INTEL_ITTNOTIFY_GROUPS=all " RUN "-q -- printenv INTEL_LIBITTNOTIFY64");
}

Test(attach, a_preloaded_tool_keeps_its_markers)
{
    cr_assert_str_eq(
        run_afresh("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=" OTHER_TOOL, ways[0], "").err,
        "the other tool\n");
    assert_count(count_files("*"), 0);
}

Test(attach, children_are_profiled_under_run_alone)
{
    run_afresh("", ways[0], PLAIN);
    assert_count(count_files("*.gprof"), 2);
    for (size_t i = 1; i <= 2; i++) {
        cr_assert_str_empty(run_afresh("GPROF_PROFILING=host", ways[i], PLAIN).err);
        assert_count(count_files("*"), 1);
    }
}

Test(attach, a_static_host_leaves_its_children_no_tool_that_itt_would_fail_to_load)
{
    run_afresh("", HOST("markers_static"), "'test -z \"$INTEL_LIBITTNOTIFY64\"'");
    run_afresh("", HOST("markers_shared"), "'test -r \"$INTEL_LIBITTNOTIFY64\"'");
}

Test(attach, the_config_can_refuse)
{
    run_afresh("", RUN "-q --set markers.attach=false -- ", PLAIN);
    assert_count(count_files("*"), 0);
    run_afresh("GPROF_CONFIG_JSON='{\"markers\": {\"attach\": false}}'", HOST("markers_shared"),
               "'test -z \"$NVTX_INJECTION64_PATH$INTEL_LIBITTNOTIFY64\"'");
}

Test(attach, the_config_can_leave_a_domain_out)
{
    run_afresh("", RUN "-q -o t.gprof --set 'markers.ignored_domains=lib*' -- ", PLAIN);
    const records *all = read_trace("t.gprof");
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 4);
    assert_count(count_records(all, GPROF_RECORD_SPAN, NULL), 3);
    assert_count(count_records(all, GPROF_RECORD_MARK, NULL), 3);
    cr_assert_str_eq(find_record(all, GPROF_RECORD_MARK, "mark", 2)->op, "aten::mm");
}

Test(attach, the_variables_are_taken_back_and_take_no_more_memory_the_next_time)
{
    char **arrays[2];
    for (size_t i = 0; i < 2; i++) {
        assert_ok(gprof_init(NULL));
        assert_contains(getenv("NVTX_INJECTION64_PATH"), "/libgprof_markers.so");
        arrays[i] = environ;
        assert_ok(gprof_shutdown());
        cr_assert_null(getenv("NVTX_INJECTION64_PATH"));
        cr_assert_null(getenv("INTEL_LIBITTNOTIFY64"));
    }
    cr_assert_eq(arrays[0], arrays[1]);
}
