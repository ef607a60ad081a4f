/* A config or request that is refused changes nothing. */
#include "core.h"

CORE_SUITE(refusals);

#define OTHER_KEYS                                                                    \
    "\"rank\": 5, \"control\": true, \"window\": {\"paused\": true}, \"profiling\": " \
    "\"memory\", \"flight\": {\"keep_ms\": 10}"

Test(refusals, no_key_is_applied_when_another_fails)
{
    const char *const failing[] = {
        "\"output\": \"file/trace.gprof\"",
        "\"dumps\": {\"directory\": \"file/dumps\"}",
        "\"api\": {\"filter_file\": \"missing\"}",
        "\"control_users\": \"no such user\"",
        "\"counters\": {\"server_users\": \"no such user\"}",
    };
    write_file("file", "");
    start_with(GPROF_PROFILING_HOST, "{\"dump\": \"lite_exception\"}");
    const size_t count = sizeof failing / sizeof *failing;
    for (size_t i = 0; i < count; i++) {
        cr_assert_lt(gprof_configure_json(text_of("{" OTHER_KEYS ", %s}", failing[i])), GPROF_OK,
                     "%s", failing[i]);
        assert_ok(gprof_configure_json("{}"));
        assert_count(gprof_profiling_flags(), GPROF_PROFILING_HOST);
        make_ranges(1);
    }
    assert_count(run(GPROFCTL " set %d", getpid()).status, 1);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), count);
    cr_assert(end_of(all)->complete);
}

Test(refusals, a_control_request_is_refused_as_a_whole)
{
    write_file("file", "");
    write_file("bad.json", "{\"output\": \"file/trace.gprof\"}");
    write_file("good.json", "{\"output\": \"other.gprof\"}");
    start_with(0, "{\"control\": true}");
    const char *const requests[] = {"--config bad.json --profiling host",
                                    "--profiling host --trigger", "--config good.json --trigger"};
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        const ran refused = run(GPROFCTL " set %d %s", getpid(), requests[i]);
        assert_contains(refused.err, "refused");
        assert_count(gprof_profiling_flags(), 0);
    }
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_HOST));
    make_ranges(1);
    assert_count(count_records(finish(), GPROF_RECORD_RANGE, NULL), 1);
}
