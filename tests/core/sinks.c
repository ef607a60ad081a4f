#include "core.h"

#include <semaphore.h>

CORE_SUITE(sinks);

Test(sinks, each_gets_exactly_what_is_recorded_while_it_is_there)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    uint64_t early_id = 0;
    make_ranges(1);
    const records *early = collect(&early_id);
    make_ranges(20);
    const records *late = collect(NULL);
    make_ranges(30000);
    assert_ok(gprof_flush());
    assert_count(count_records(late, GPROF_RECORD_RANGE, "work"), 30000);
    assert_ok(gprof_remove_sink(early_id));
    make_ranges(400);

    assert_count(count_records(finish(), GPROF_RECORD_RANGE, "work"), 30421);
    assert_count(count_records(early, GPROF_RECORD_RANGE, "work"), 30020);
    assert_count(count_records(late, GPROF_RECORD_RANGE, "work"), 30400);
    assert_count(early->items[0].kind, GPROF_RECORD_PROCESS);
    assert_count(early->items[early->count - 1].kind, GPROF_RECORD_END);
    cr_assert_eq(gprof_remove_sink(early_id), GPROF_ERROR_ARGUMENT);
}

Test(sinks, a_null_output_touches_no_file)
{
    assert_ok(gprof_configure_json("{\"output\": null}"));
    const records *live = collect(NULL);
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_HOST));
    make_ranges(5);
    assert_count(count_files("*"), 0);
    assert_ok(gprof_shutdown());
    assert_count(count_records(live, GPROF_RECORD_RANGE, NULL), 5);
}

Test(sinks, the_built_in_files_are_written_side_by_side)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    make_ranges(1);
    assert_ok(gprof_add_file_sink(GPROF_FILE_TRACE, "second.gprof", NULL));
    assert_ok(gprof_add_file_sink(GPROF_FILE_JSONL, "records.jsonl", NULL));
    assert_ok(gprof_add_file_sink(GPROF_FILE_CHROME, "timeline.json", NULL));
    cr_assert_eq(gprof_add_file_sink(GPROF_FILE_JSONL, TRACE "/x", NULL), GPROF_ERROR_IO);
    make_ranges(7);
    assert_ok(gprof_flush());
    cr_assert_str_eq(run("grep -c '\"kind\":\"range\"' records.jsonl").out, "7\n");
    assert_ok(gprof_shutdown());

    assert_count(count_records(read_trace("second.gprof"), GPROF_RECORD_RANGE, NULL), 7);
    size_t slices = 0;
    const cJSON *event = NULL;
    cJSON_ArrayForEach(event, json_at(parse_json(read_file("timeline.json", NULL)), "traceEvents"))
    {
        const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(event, "name"));
        slices += name && strstr(name, "work");
    }
    assert_count(slices, 7);
}

typedef struct gate {
    sem_t entered;
    sem_t open;
    bool has_blocked;
    uint64_t id;
    uint64_t ranges;
    uint64_t lost;
    _Atomic unsigned closes;
} gate;

static void count_after_gate(const gprof_record *const *batch, size_t count, void *user)
{
    gate *state = user;
    if (!state->has_blocked) {
        state->has_blocked = true;
        sem_post(&state->entered);
        sem_wait(&state->open);
    }
    for (size_t i = 0; i < count; i++) {
        state->ranges += batch[i]->kind == GPROF_RECORD_RANGE;
        state->lost += batch[i]->kind == GPROF_RECORD_LOSS ? batch[i]->count : 0;
    }
}

static void count_close(void *user)
{
    ((gate *)user)->closes++;
}

static gate *add_gated_sink(void (*write)(const gprof_record *const *, size_t, void *))
{
    gate *state = keep(calloc(1, sizeof *state));
    sem_init(&state->entered, 0, 0);
    sem_init(&state->open, 0, 0);
    const gprof_sink sink = {
        .size = sizeof sink, .write = write, .close = count_close, .user = state};
    assert_ok(gprof_add_sink(&sink, &state->id));
    return state;
}

Test(sinks, a_blocked_one_loses_its_own_records_and_is_told_how_many)
{
    start_with(GPROF_PROFILING_HOST, "{\"recording\": {\"sink_queue_kib\": 64, \"buffer_kib\": 256,"
                                     " \"wait_ms\": 60000}}");
    gate *blocked = add_gated_sink(count_after_gate);
    make_ranges(1);
    sem_wait(&blocked->entered);
    make_ranges(199999);
    sem_post(&blocked->open);

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 200000);
    cr_assert(end_of(all)->complete);
    cr_assert_gt(blocked->lost, 0);
    assert_count(blocked->ranges + blocked->lost, 200000);
    assert_count(blocked->closes, 1);
}

static void *open_gate_later(void *state)
{
    usleep(50000);
    sem_post(&((gate *)state)->open);
    return NULL;
}

Test(sinks, removing_one_waits_for_its_running_call)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    gate *blocked = add_gated_sink(count_after_gate);
    make_ranges(3);
    sem_wait(&blocked->entered);
    pthread_t opener;
    pthread_create(&opener, NULL, open_gate_later, blocked);
    assert_ok(gprof_remove_sink(blocked->id));
    assert_count(blocked->ranges, 3);
    assert_count(blocked->closes, 1);
    pthread_join(opener, NULL);
}

static void call_back(const gprof_record *const *batch, size_t count, void *user)
{
    gate *state = user;
    if (!state->has_blocked && batch[count - 1]->kind == GPROF_RECORD_RANGE) {
        state->has_blocked = true;
        gprof_mark("from the sink", NULL);
        const bool worked = gprof_flush() == GPROF_OK &&
                            gprof_enable_profiling(GPROF_PROFILING_MEMORY) == GPROF_OK &&
                            gprof_remove_sink(state->id) == GPROF_OK;
        state->ranges = worked;
    }
}

Test(sinks, one_may_record_flush_flip_and_remove_itself)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    gate *state = add_gated_sink(call_back);
    make_ranges(1);
    assert_eventually(state->closes == 1);
    assert_count(state->ranges, 1);
    assert_count(gprof_profiling_flags(), GPROF_PROFILING_HOST | GPROF_PROFILING_MEMORY);
    assert_count(count_records(finish(), GPROF_RECORD_MARK, "from the sink"), 1);
}

static void exit_with_a_stuck_sink(void)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    gate *blocked = add_gated_sink(count_after_gate);
    make_ranges(3);
    sem_wait(&blocked->entered);
    exit(7);
}

Test(sinks, a_stuck_one_does_not_hold_up_exit)
{
    assert_count(run_forked(exit_with_a_stuck_sink), 7);
    cr_assert(end_of(read_trace(TRACE))->complete);
}

Test(sinks, bad_arguments_and_the_seventeenth_are_refused)
{
    cr_assert_eq(gprof_add_sink(NULL, NULL), GPROF_ERROR_ARGUMENT);
    cr_assert_eq(gprof_add_sink(&(gprof_sink){.write = call_back}, NULL), GPROF_ERROR_ARGUMENT);
    assert_contains(gprof_last_error(), "sizeof(gprof_sink)");
    cr_assert_eq(gprof_add_sink(&(gprof_sink){.size = sizeof(gprof_sink)}, NULL),
                 GPROF_ERROR_ARGUMENT);
    for (int i = 0; i < 16; i++) {
        collect(NULL);
    }
    cr_assert_eq(gprof_add_file_sink(GPROF_FILE_JSONL, "extra.jsonl", NULL), GPROF_ERROR_LIMIT);
    assert_count(count_files("*"), 0);
}
