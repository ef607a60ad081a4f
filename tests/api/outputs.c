/* Where files really go, and sinks that fail or stop. */
#include "core/core.h"

#include <limits.h>

CORE_SUITE(outputs);

Test(outputs, the_path_is_that_of_the_file_that_was_made)
{
    char path[PATH_MAX] = "x";
    cr_assert_eq(gprof_output_path(path, sizeof path), GPROF_ERROR_STATE);
    cr_assert_str_empty(path);
    write_file(TRACE, "taken");
    start_with(GPROF_PROFILING_HOST, NULL);
    make_ranges(3);
    assert_ok(gprof_output_path(path, sizeof path));
    cr_assert_eq(path[0], '/');

    char other[PATH_MAX];
    cr_assert_eq(gprof_output_path(other, strlen(path)), GPROF_ERROR_LIMIT);
    cr_assert_eq(gprof_output_path(NULL, 10), GPROF_ERROR_ARGUMENT);
    assert_ok(gprof_configure_json("{\"output\": \"next-%p.gprof\"}"));
    make_ranges(5);
    assert_ok(gprof_shutdown());
    assert_ok(gprof_output_path(other, sizeof other));
    assert_count(count_records(read_trace(path), GPROF_RECORD_RANGE, NULL), 3);
    assert_count(count_records(read_trace(other), GPROF_RECORD_RANGE, NULL), 5);
}

Test(outputs, an_empty_trace_that_was_removed_has_no_path)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    assert_ok(gprof_shutdown());
    char path[PATH_MAX];
    cr_assert_eq(gprof_output_path(path, sizeof path), GPROF_ERROR_STATE);
}

Test(outputs, a_file_sink_tells_its_path)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    uint64_t id = 0;
    char path[PATH_MAX];
    assert_ok(gprof_add_file_sink(GPROF_FILE_JSONL, "live-%p.jsonl", &id));
    assert_ok(gprof_file_sink_path(id, path, sizeof path));
    make_ranges(1);
    assert_ok(gprof_remove_sink(id));
    assert_contains(read_file(path, NULL), "\"work\"");
    cr_assert_eq(gprof_file_sink_path(id, path, sizeof path), GPROF_ERROR_ARGUMENT);
}

typedef struct choosy {
    gprof_status answer;
    size_t writes;
    size_t ranges;
    size_t closes;
} choosy;

static void take(const gprof_record *const *batch, size_t count, void *user)
{
    choosy *sink = user;
    sink->writes++;
    for (size_t i = 0; i < count; i++) {
        sink->ranges += batch[i]->kind == GPROF_RECORD_RANGE;
    }
}

static gprof_status answer(void *user)
{
    return ((choosy *)user)->answer;
}

static void count_close(void *user)
{
    ((choosy *)user)->closes++;
}

static gprof_sink sink_of(choosy *user)
{
    return (gprof_sink){.size = sizeof(gprof_sink),
                        .write = take,
                        .close = count_close,
                        .user = user,
                        .check = answer};
}

Test(outputs, a_sink_can_stop_or_fail_a_replay_which_then_goes_on)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    make_ranges(2000);
    assert_ok(gprof_shutdown());
    gprof_trace *trace = NULL;
    assert_ok(gprof_trace_open(TRACE, &trace));
    choosy user = {.answer = GPROF_PARTIAL};
    gprof_sink sink = sink_of(&user);
    cr_assert_eq(gprof_trace_replay(trace, &sink), GPROF_PARTIAL);
    user.answer = GPROF_ERROR_IO;
    cr_assert_eq(gprof_trace_replay(trace, &sink), GPROF_ERROR_IO);
    assert_count(user.writes, 2);

    sink.size = offsetof(gprof_sink, check); /* as a program built for the last release has it */
    assert_ok(gprof_trace_replay(trace, &sink));
    assert_count(user.ranges, 2000);
    gprof_trace_close(trace);
}

Test(outputs, a_live_sinks_failure_reaches_flush_and_harms_no_other)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    choosy users[] = {
        {.answer = GPROF_ERROR_LIMIT}, {.answer = GPROF_PARTIAL}, {.answer = GPROF_OK}};
    uint64_t ids[3];
    for (size_t i = 0; i < 3; i++) {
        const gprof_sink sink = sink_of(&users[i]);
        assert_ok(gprof_add_sink(&sink, &ids[i]));
    }
    for (int round = 0; round < 2; round++) {
        make_ranges(1000);
        cr_assert_eq(gprof_flush(), GPROF_ERROR_LIMIT);
        assert_contains(gprof_last_error(), "has failed");
    }
    cr_assert_eq(gprof_remove_sink(ids[0]), GPROF_ERROR_LIMIT);
    assert_ok(gprof_flush());
    assert_count(count_records(finish(), GPROF_RECORD_RANGE, NULL), 2000);
    assert_count(users[0].writes + users[1].writes, 2);
    assert_count(users[2].ranges, 2000);
    assert_count(users[0].closes + users[1].closes + users[2].closes, 3);
}
