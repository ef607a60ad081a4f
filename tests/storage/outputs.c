/* Outputs that fail: the host hears of it, and what worked before goes on. */
#include "storage.h"

#include <sys/resource.h>

CORE_SUITE(outputs);

static void limit_files_to(rlim_t size)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, limit.rlim_max});
}

Test(outputs, a_change_that_fails_leaves_the_old_recording_running)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    write_file("file", "");
    const gprof_range across = gprof_range_begin("across");
    cr_assert_eq(gprof_configure_json("{\"output\": \"file/t.gprof\"}"), GPROF_ERROR_IO);
    cr_assert_eq(gprof_configure_json("{\"output\": \"new.gprof\", \"recording\": "
                                      "{\"rings_directory\": \"file\"}}"),
                 GPROF_ERROR_IO);
    limit_files_to(1 << 20);
    cr_assert_eq(gprof_configure_json("{\"output\": \"new.gprof\", \"recording\": "
                                      "{\"buffer_kib\": 4096}}"),
                 GPROF_ERROR_IO);
    make_ranges(3);
    gprof_range_end(across);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 4);
    cr_assert(end_of(all)->complete);
    assert_count(count_files("*"), 2);
}

static pthread_barrier_t turn;

static void *record_around_a_change(void *unused)
{
    make_ranges(1);
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    make_ranges(1);
    return unused;
}

Test(outputs, threads_that_hold_pages_far_into_the_old_rings_go_on_in_the_new)
{
    pthread_t threads[40];
    start_with(GPROF_PROFILING_HOST, NULL);
    pthread_barrier_init(&turn, NULL, 41);
    for (size_t i = 0; i < 40; i++) {
        pthread_create(&threads[i], NULL, record_around_a_change, NULL);
    }
    pthread_barrier_wait(&turn);
    assert_ok(
        gprof_configure_json("{\"output\": \"new.gprof\", \"recording\": {\"buffer_kib\": 4096}}"));
    pthread_barrier_wait(&turn);
    for (size_t i = 0; i < 40; i++) {
        pthread_join(threads[i], NULL);
    }
    assert_count(count_records(finish(), GPROF_RECORD_RANGE, "work"), 40);
    assert_count(work_in("new.gprof"), 40);
}

Test(outputs, a_file_sink_that_could_not_write_fails_the_flush_and_its_removal)
{
    assert_ok(gprof_configure_json("{\"output\": null, \"profiling\": \"host\"}"));
    const gprof_file_format formats[] = {GPROF_FILE_TRACE, GPROF_FILE_JSONL, GPROF_FILE_CHROME};
    for (size_t i = 0; i < 3; i++) {
        uint64_t id = 0;
        limit_files_to(16 << 10);
        assert_ok(gprof_add_file_sink(formats[i], text_of("sink%zu", i), &id));
        make_ranges(1);
        assert_ok(gprof_flush());
        make_ranges(100000);
        cr_assert_eq(gprof_flush(), GPROF_ERROR_IO);
        assert_contains(gprof_last_error(), text_of("sink%zu: File too large", i));
        cr_assert_eq(gprof_remove_sink(id), GPROF_ERROR_IO);
        assert_ok(gprof_flush());
    }
}

Test(outputs, a_host_that_closes_every_descriptor_loses_nothing)
{
    const ran host = run_for(KILLED, STORAGE "open t.gprof sink t.jsonl ranges 5 flush closefds "
                                             "ranges 60000 flush ranges 7 die");
    cr_assert_str_empty(host.out);
    assert_count(work_in("t.gprof"), 60012);
    cr_assert_geq(strtol(run("grep -c '\"work\"' t.jsonl").out, NULL, 10), 60005);
}
