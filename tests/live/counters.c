/* The host's counters, and their samples in the trace. */
#include "live/helpers.h"
#include "subscribers/counters/sampler.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

LIVE_SUITE(counters);

static void sample(const char *settings)
{
    assert_ok(gprof_configure_json(text_of(
        "{\"output\": \"t.gprof\", \"profiling\": {\"counters\": true}, \"counters\": {%s}}",
        settings)));
}

static records *end_trace(void)
{
    assert_ok(gprof_shutdown());
    return read_trace("t.gprof");
}

static void *add_many(void *counter)
{
    for (int i = 0; i < 200000; i++) {
        gprof_counter_add(counter, 3);
    }
    return NULL;
}

Test(counters, deltas_add_up_to_exactly_what_was_counted_while_on)
{
    gprof_counter *tokens = new_counter("tokens", GPROF_COUNTER_DELTA);
    gprof_counter_add(tokens, 1000);
    sample("\"period_ms\": 1");
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) {
        pthread_create(&threads[i], NULL, add_many, tokens);
    }
    for (size_t i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
    }
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_COUNTERS));
    gprof_counter_add(tokens, 1000);
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_COUNTERS));
    gprof_counter_add(tokens, 7);

    const records *all = end_trace();
    assert_count(sum_of(all, "tokens"), 2400007);
    assert_count(gprof_counter_value(tokens), 2402007);
    const gprof_record *first = find_record(all, GPROF_RECORD_COUNTER, "tokens", 0);
    cr_assert(first->flags & GPROF_FLAG_DELTA);
    cr_assert_str_eq(first->counter.category, "test");
    cr_assert_str_eq(first->counter.unit, "things");
    cr_assert(end_of(all)->complete);
}

Test(counters, a_level_is_exact_however_large_or_negative)
{
    gprof_counter *level = new_counter("level", GPROF_COUNTER_ABSOLUTE);
    assert_ok(gprof_configure_json("{\"output\": null}"));
    const records *all = collect(NULL);
    const int64_t values[] = {5, INT64_MAX, -3, INT64_MIN};
    for (size_t i = 0; i < 4; i++) {
        gprof_counter_set(level, values[i]);
        cr_assert_eq(level_now(all, "level"), values[i]);
    }
    cr_assert_not(find_record(all, GPROF_RECORD_COUNTER, "level", 0)->flags & GPROF_FLAG_DELTA);
}

Test(counters, select_takes_globs_and_counters_that_come_later)
{
    new_counter("other", GPROF_COUNTER_DELTA);
    sample("\"select\": [\"test.tok*\", \"STEPS\"]");
    gprof_counter_add(new_counter("tokens", GPROF_COUNTER_DELTA), 9);
    for (uint64_t step = 0; step < 5; step++) {
        gprof_step_begin(step);
        gprof_step_end();
    }
    const records *all = end_trace();
    assert_count(sum_of(all, "tokens"), 9);
    assert_count(sum_of(all, "steps"), 5);
    assert_count(count_records(all, GPROF_RECORD_COUNTER, NULL),
                 count_records(all, GPROF_RECORD_COUNTER, "tokens") +
                     count_records(all, GPROF_RECORD_COUNTER, "steps"));
}

Test(counters, a_selection_that_matches_nothing_is_noted)
{
    sample("\"select\": \"lunches\"");
    gprof_mark("work", NULL);
    assert_count(count_records(end_trace(), GPROF_RECORD_NOTE, "no_counters"), 1);
}

Test(counters, a_late_sample_moves_no_later_one)
{
    assert_count(gprof_next_period(1000, 100, 1000), 1100);
    assert_count(gprof_next_period(1000, 100, 1099), 1100);
    assert_count(gprof_next_period(1000, 100, 1350), 1400);
}

/* Load only ever makes a sample late. So whatever the load, some come close to their place on the
 * grid, the last ones too, which sleeping a period each time would have carried away from it. */
Test(counters, samples_keep_to_their_grid)
{
    enum {
        PERIOD = 5000000,
        SAMPLES = 200
    };
    sample("\"period_ms\": 5, \"select\": \"steps\"");
    WAIT_UNTIL(sleeps_of("gprof-counters") > SAMPLES + 10);
    const records *all = end_trace();
    const size_t count = count_records(all, GPROF_RECORD_COUNTER, "steps") - 1;
    const uint64_t origin = find_record(all, GPROF_RECORD_SWITCH, NULL, 0)->start_ns;
    size_t in_tenth[10] = {0};
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t time = find_record(all, GPROF_RECORD_COUNTER, "steps", i)->start_ns;
        in_tenth[(time - origin) % PERIOD / (PERIOD / 10)]++;
    }
    for (size_t i = 0; i < 10; i++) {
        most = GPROF_MAX(most, in_tenth[i] + in_tenth[(i + 1) % 10]);
    }
    cr_assert_geq(count, SAMPLES / 2);
    cr_assert_gt(most, count * 3 / 10, "%zu of %zu share a fifth of the period", most, count);
}

Test(counters, no_thread_wakes_while_nothing_is_sampled)
{
    assert_ok(gprof_configure_json("{\"output\": null, \"control\": true}"));
    cr_assert_eq(sleeps_of("gprof-counters"), -1);
    cr_assert_eq(sleeps_of("gprof-stream"), -1);
    assert_ok(gprof_configure_json(
        "{\"profiling\": {\"counters\": true}, \"counters\": {\"period_ms\": 1}}"));
    WAIT_UNTIL(sleeps_of("gprof-counters") > 5);
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_COUNTERS));
    const long before = sleeps_of("gprof-counters") + sleeps_of("gprof-control");
    usleep(200000);
    /* Each may still have been on its way to sleep. */
    cr_assert_leq(sleeps_of("gprof-counters") + sleeps_of("gprof-control"), before + 4);
}

Test(counters, lost_records_are_counted)
{
    assert_ok(gprof_configure_json(
        "{\"output\": \"t.gprof\", \"recording\": {\"buffer_kib\": 256, \"wait_ms\": 0}, "
        "\"profiling\": {\"host\": true}}"));
    const child monitor = start_monitor("--select lost_records --period 1ms --exit-after 1");
    assert_ok(gprof_configure_json("{\"counters\": {\"server\": \"m.sock\"}}"));
    next_of_kind(&monitor, "selection");
    char detail[1000];
    memset(detail, 'x', sizeof detail - 1);
    detail[sizeof detail - 1] = '\0';
    for (int i = 0; i < 50000; i++) {
        gprof_mark("burst", detail);
    }
    assert_ok(gprof_flush());
    const uint64_t lost = end_of(end_trace())->lost;
    cr_assert_gt(lost, 0);
    assert_count(
        json_at(counter_in(next_of_kind(&monitor, "end"), "lost_records"), "total")->valueint,
        lost);
    assert_count(finish(&monitor), 0);
}

Test(counters, a_bad_definition_is_refused_with_its_cause)
{
    static const struct {
        gprof_counter_info info;
        const char *cause;
    } cases[] = {
        {{.name = "n"}, "needs a category"},
        {{.category = "c", .name = ""}, "needs a category and a name"},
        {{.category = "gprof", .name = "n"}, "built-in"},
        {{.category = "my model", .name = "n"}, "category has at most 63 letters"},
        {{.category = "c", .name = "n", .unit = "tokens/s"}, "unit has"},
        {{.category = "c", .name = "\x1b[2J"}, "name has at most 63 printable"},
        {{.category = "c", .name = "n", .description = "in \xc2\xb5s"}, "description has"},
        {{.category = "c", .name = "n", .kind = 2}, "delta or absolute"},
        {{.category = "test", .name = "taken"}, "another definition"},
    };
    gprof_counter *taken = new_counter("taken", GPROF_COUNTER_ABSOLUTE);
    for (size_t i = 0; i < GPROF_COUNT(cases); i++) {
        gprof_counter_info info = cases[i].info;
        info.size = sizeof info;
        gprof_counter *counter = taken;
        errno = EDOM;
        const gprof_status status = gprof_counter_register(&info, &counter);
        cr_assert(errno == EDOM && status == GPROF_ERROR_ARGUMENT && !counter, "case %zu", i);
        assert_contains(gprof_last_error(), cases[i].cause);
        gprof_counter_add(counter, 1);
        gprof_counter_set(counter, 1);
        assert_count(gprof_counter_value(counter), 0);
    }
    cr_assert_eq(new_counter("taken", GPROF_COUNTER_ABSOLUTE), taken);
    assert_count(count_files("*"), 0);
}

Test(counters, a_bad_config_names_its_key)
{
    const char *cases[][2] = {
        {"\"period_ms\": 0.5", "period_ms"},
        {text_of("\"server\": \"/%0200d\"", 1), "counters.server"},
        {"\"server_users\": \"no such user\"", "counters.server_users"},
    };
    for (size_t i = 0; i < GPROF_COUNT(cases); i++) {
        cr_assert_eq(gprof_configure_json(text_of("{\"counters\": {%s}}", cases[i][0])),
                     GPROF_ERROR_CONFIG);
        assert_contains(gprof_last_error(), cases[i][1]);
    }
}

static void do_nothing(void)
{
    _exit(count_files("/proc/self/task/*") != 1);
}

static void count_in_child(void)
{
    gprof_counter_add(new_counter("tokens", GPROF_COUNTER_DELTA), 5);
}

Test(counters, a_forked_child_samples_its_own_counts_once_it_registers)
{
    gprof_counter *tokens = new_counter("tokens", GPROF_COUNTER_DELTA);
    sample("");
    gprof_counter_add(tokens, 100);
    assert_count(run_forked(do_nothing), 0);
    assert_count(count_files("*.gprof"), 1);
    assert_count(run_forked(count_in_child), 0);
    assert_count(sum_of(end_trace(), "tokens"), 100);
    char *path = run("ls t-*.gprof").out;
    assert_count(sum_of(read_trace(strsep(&path, "\n")), "tokens"), 5);
}
