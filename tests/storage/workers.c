/* Processes that end with _exit() or exec(), and paths in them. */
#include "storage.h"

CORE_SUITE(workers);

static cJSON *quality_of(const char *traces)
{
    return json_at(parse_json(run_for(0, GPROFCTL " report --json %s", traces).out), "quality");
}

static bool doubts_its_ending(const char *traces)
{
    return strstr(keep(cJSON_Print(json_at(quality_of(traces), "doubts"))), "not_closed");
}

static long kib_in(const char *how, const char *folder)
{
    return strtol(run_for(0, "du -sk %s %s", how, folder).out, NULL, 10);
}

static void assert_ten_workers_are_whole(void)
{
    cr_assert_not(doubts_its_ending("out/*.gprof"));
    const ran counted = run(GPROFCTL " export -f jsonl out/*.gprof | grep -c '\"work\"'");
    cr_assert_str_eq(counted.out, "10\n");
}

Test(workers, each_leaves_little_and_is_not_taken_for_a_crash)
{
    run_for(0, STORAGE "open 'out/%%p.gprof' names 15000 workers 10 leave");
    run_for(0, "rm -f $(ls -S out/*.rings | head -1 | sed 's/.rings$/*/')"); /* the parent's */
    assert_count(count_files("out/*.rings"), 10);
    cr_assert_lt(kib_in("", "out"), 10 * 512);
    cr_assert_lt(kib_in("--apparent-size", "out"), 10 * 512);
    assert_ten_workers_are_whole();
}

Test(workers, run_folds_their_rings_into_their_traces)
{
    run_for(0, RUN "-q " STORAGE "open 'out/%%p.gprof' workers 10");
    assert_count(count_files("out/*.gprof"), 10);
    assert_count(count_files("out/*"), 10);
    cr_assert_lt(kib_in("", "out"), 10 * 32);
    assert_ten_workers_are_whole();
}

Test(workers, a_folded_trace_has_the_records_that_the_pair_had)
{
    run_for(0, RUN "--flush-ms 3600000 sh -c '" STORAGE "open t.gprof ranges 10 flush names 12000 "
                   "threads 9 ranges 3000 die; printf GBLK >> t.gprof; " GPROFCTL
                   " export -f jsonl t.gprof > before'");
    assert_count(count_files("*.rings"), 0);
    run_for(0, GPROFCTL " export -f jsonl t.gprof | cmp - before");
    const records *all = read_trace("t.gprof");
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 3910);
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 15910);
    assert_count(end_of(all)->gaps, 1);
}

Test(workers, run_tells_exit_and_exec_from_a_kill)
{
    run_for(0, RUN STORAGE "open left.gprof ranges 1 leave");
    cr_assert_not(doubts_its_ending("left.gprof"));
    run_for(KILLED, RUN STORAGE "open a.gprof ranges 1 exec open b.gprof ranges 2 die");
    cr_assert_not(doubts_its_ending("a.gprof"));
    assert_count(work_in("a.gprof"), 1);
    cr_assert(doubts_its_ending("b.gprof"));
    assert_contains(run(GPROFCTL " report b.gprof").out, "killed by signal 9");
    cr_assert_not(end_of(read_trace("left.gprof"))->complete);
}

Test(workers, by_default_there_is_a_page_for_each_of_very_many_threads)
{
    run_for(0, STORAGE "open t.gprof threads 700");
    assert_count(work_in("t.gprof"), 70000);
    cr_assert(end_of(read_trace("t.gprof"))->complete);
}

Test(workers, a_rank_that_starts_late_leaves_the_trace_of_one_that_is_done)
{
    for (int job = 1; job <= 2; job++) {
        run_for(0, "RANK=0 " RUN "-q -o job.gprof " STORAGE "open - ranges %d", job);
        run_for(0, "RANK=1 " RUN "-q -o job.gprof " STORAGE "open - ranges %d", 10 * job);
        assert_count(count_files("job*"), 2);
        assert_count(work_in("job.gprof"), job);
        assert_count(work_in(run("printf %%s job-*").out), 10 * job);
    }
}

/* The child's trace opens for its first range, and is stamped with the time as it does. */
Test(workers, a_childs_first_range_begins_after_its_trace_has_opened)
{
    run_for(0, STORAGE "open 'out/%%p.gprof' workers 1");
    const records *all = read_trace(run("printf %%s out/*.gprof").out);
    cr_assert_geq(find_record(all, GPROF_RECORD_RANGE, "work", 0)->start_ns,
                  all->items[0].start_ns);
}

Test(workers, a_relative_path_stays_where_it_was_set)
{
    run_for(0, "mkdir below && " STORAGE "open 'out/%%p.gprof' cd below workers 1");
    run_for(0, STORAGE "open - cd below workers 1");
    assert_count(count_files("out/*.gprof"), 1);
    assert_count(count_files("*.gprof"), 1);
    assert_count(count_files("below/*"), 0);
}

Test(workers, under_run_it_does_across_exec_too_and_so_do_the_defaults)
{
    write_file("c.json", "{\"output\": \"gprof-%p.gprof\"}");
    const char *host = STORAGE "cd below exec open - ranges 1 shell 'ls .. > ../seen'";
    run_for(0, "mkdir below && " RUN "%s", host);
    run_for(0, RUN "--config c.json --set recording.rings_directory=away %s", host);
    assert_count(count_files("gprof-*.gprof"), 2);
    assert_contains(read_file("seen", NULL), "away");
    assert_count(count_files("below/*"), 0);
}
