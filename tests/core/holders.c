#include "core.h"

CORE_SUITE(holders);

#define OUTPUT "\"output\": \"" TRACE "\""

/* A library with ideas of its own, twice. */
static void use_as_library(void)
{
    const gprof_options options = {.size = sizeof options, .output = "library.gprof"};
    assert_ok(gprof_init(NULL));
    assert_ok(gprof_shutdown());
    if (gprof_profiling_flags() != 0) {
        assert_ok(gprof_init(&options));
        assert_ok(gprof_shutdown());
    }
}

static void assert_recording_outlasts_library(void)
{
    make_ranges(1);
    use_as_library();
    assert_count(gprof_profiling_flags(), GPROF_PROFILING_HOST);
    make_ranges(2);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 3);
    cr_assert(end_of(all)->complete);
    assert_count(count_files("*"), 1);
}

Test(holders, a_recording_started_by_a_switch_outlasts_a_library)
{
    assert_ok(gprof_configure_json("{" OUTPUT "}"));
    use_as_library();
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_HOST));
    assert_recording_outlasts_library();
}

Test(holders, a_recording_started_by_a_config_outlasts_a_library)
{
    assert_ok(gprof_configure_json("{" OUTPUT ", \"profiling\": \"host\"}"));
    assert_recording_outlasts_library();
}

Test(holders, a_recording_started_by_a_sink_and_the_environment_outlasts_a_library)
{
    setenv("GPROF_PROFILING", "host", 1);
    setenv("GPROF_OUTPUT", TRACE, 1);
    const records *live = collect(NULL);
    assert_recording_outlasts_library();
    assert_count(count_records(live, GPROF_RECORD_RANGE, NULL), 3);
}

Test(holders, calls_that_only_prepare_an_init_end_with_its_shutdown)
{
    assert_ok(gprof_configure_json("{" OUTPUT "}"));
    collect(NULL);
    assert_ok(gprof_init(NULL));
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_HOST));
    make_ranges(1);
    cr_assert(end_of(finish())->complete);
    assert_count(gprof_profiling_flags(), 0);
}

Test(holders, a_librarys_sink_is_not_called_after_its_shutdown)
{
    assert_ok(gprof_configure_json("{" OUTPUT ", \"profiling\": \"host\"}"));
    assert_ok(gprof_init(NULL));
    const records *live = collect(NULL);
    make_ranges(1);
    assert_ok(gprof_shutdown());
    make_ranges(1);
    assert_count(count_records(finish(), GPROF_RECORD_RANGE, NULL), 2);
    assert_count(count_records(live, GPROF_RECORD_RANGE, NULL), 1);
}
