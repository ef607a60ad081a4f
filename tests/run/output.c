/* What `run` replaces and what it leaves alone, and which traces it finds afterwards. */
#include "run.h"

#include <signal.h>

SCRATCH_SUITE(output);

#define THREE_PROCESSES "sh -c '" ANNOTATED "; " ANNOTATED "; " ANNOTATED "'"

Test(output, each_process_keeps_its_trace_and_the_summary_reads_them_all)
{
    const ran result = run_for(0, RUN "-o t.gprof " THREE_PROCESSES);
    assert_count(ranges_in("t.gprof"), 5);
    assert_count(count_files("t-[0-9]*-[0-9]*.gprof"), 2);
    assert_contains(result.err, "t.gprof");
    assert_contains(result.err, "5 steps in each of 3 traces");
}

Test(output, an_earlier_run_is_replaced_with_its_siblings)
{
    run_for(0, RUN "-o 'a[1].gprof' sh -c '" ANNOTATED " die; " ANNOTATED " die; true'");
    assert_count(count_files("*"), 2);
    run_for(0, RUN "-o 'a[1].gprof' --steps 1 " ANNOTATED);
    assert_count(count_files("*"), 1);
    assert_count(ranges_in("a[1].gprof"), 1);
}

Test(output, files_that_only_look_like_siblings_are_kept)
{
    run_for(0, RUN "-o t.gprof " ANNOTATED " && mv t.gprof t-0-1.gprof");
    write_file("t-12-25.gprof", "notes");
    run_for(0, RUN "-o t.gprof " ANNOTATED);
    assert_count(count_files("*"), 3);
}

Test(output, any_other_file_is_refused_before_the_start)
{
    write_file("train.py", "kept");
    run_for(0,
            RUN "-o t.gprof " ANNOTATED " && cp t.gprof copy.gprof && mkdir saved && "
                "cp t.gprof saved && ln -s t.gprof link.gprof && touch empty && chmod -w t.gprof");
    const char *const refusals[][2] = {
        {"train.py", "not a gprof trace"}, {"empty", "not a gprof trace"},
        {"copy.gprof", "copied"},          {"saved/t.gprof", "copied"},
        {"link.gprof", "a link"},          {"t.gprof", "write-protected"},
    };
    const char *before = run("ls -liR").out;
    for (size_t i = 0; i < sizeof refusals / sizeof refusals[0]; i++) {
        const ran result = run_for(2, RUN "-o %s " ANNOTATED, refusals[i][0]);
        cr_assert_str_empty(result.out);
        assert_contains(result.err, refusals[i][1]);
    }
    cr_assert_str_eq(run("ls -liR").out, before);
}

Test(output, a_trace_is_still_replaced_after_its_folder_has_moved)
{
    run_for(0, RUN "-o a/t.gprof " ANNOTATED " && mv a b");
    run_for(0, RUN "-o b/t.gprof --steps 1 " ANNOTATED);
    assert_count(count_files("b/*"), 1);
    assert_count(ranges_in("b/t.gprof"), 1);
}

Test(output, a_run_that_records_nothing_costs_no_trace)
{
    run_for(0, RUN "-o t.gprof " THREE_PROCESSES);
    const char *before = run("cksum *").out;
    run_for(127, RUN "-o t.gprof ./typo");
    run_for(1, RUN "-o t.gprof false");
    cr_assert_str_eq(run("cksum *").out, before);

    /* These leave traces that only say why they are empty. */
    run_for(0, RUN "-o t.gprof --steps 99 " ANNOTATED);
    run_for(128 + SIGKILL, RUN "-o t.gprof --steps 99 " ANNOTATED " die");
    assert_count(count_files("*"), 5);
    assert_count(ranges_in("t.gprof"), 5);
}

Test(output, the_trace_of_a_killed_run_is_moved_aside_and_kept)
{
    run_for(128 + SIGKILL, RUN "-o t.gprof " ANNOTATED " die");
    assert_contains(run_for(0, RUN "-o t.gprof --steps 1 " ANNOTATED).err, "t-earlier.gprof");
    run_for(128 + SIGKILL, "GPROF_OUTPUT=u.gprof GPROF_PROFILING=host " ANNOTATED " die");
    for (int i = 0; i < 2; i++) {
        run_for(0, RUN "-o t.gprof --steps 1 " ANNOTATED);
        run_for(0, RUN "-o u.gprof --steps 1 " ANNOTATED);
    }
    assert_count(count_files("*"), 4);
    assert_count(ranges_in("t.gprof") + ranges_in("u.gprof"), 2);
    assert_count(ranges_in("t-earlier.gprof") + ranges_in("u-earlier.gprof"), 10);
}

static void run_beside(const char *first_program)
{
    run_for(0, "mkfifo started ended");
    const ran first = run_for(0,
                              "(read x < started; " RUN "-o t.gprof --steps 1-2 " ANNOTATED
                              " 2> second; echo > ended) & " RUN "-o t.gprof %s",
                              first_program);
    assert_contains(first.err, "5 steps");
    assert_contains(read_file("second", NULL), "2 steps");
    assert_count(ranges_in("t.gprof"), 5);
    assert_count(count_files("t-[0-9]*-[0-9]*.gprof"), 1);
}

Test(output, a_live_trace_is_left_alone_and_each_run_has_its_own_summary)
{
    run_beside(ANNOTATED " shell 'echo > started; read x < ended'");
}

Test(output, so_is_a_closed_trace_of_a_run_that_goes_on)
{
    run_beside("sh -c '" ANNOTATED "; echo > started; read x < ended'");
}

Test(output, runs_that_start_at_once_over_an_earlier_trace_lose_none_of_their_own)
{
    run_for(0, RUN "-o t.gprof --steps 1 " ANNOTATED);
    run_for(0,
            "for i in 1 2 3 4; do " RUN "-q -o t.gprof " ANNOTATED
            " shell \"touch at$i; until [ -e at1 -a -e at2 -a -e at3 -a -e at4 ]; do sleep 0.05; "
            "done\" & done; wait");
    assert_count(count_files("*.gprof*"), 4);
    assert_contains(run_for(0, GPROFCTL " report *.gprof").out, "5 steps in each of 4 traces");
}

Test(output, a_rank_pattern_spares_saved_copies_and_other_names)
{
    run_for(0, RUN "-o 'r%%r.gprof' " ANNOTATED " && cp r0.gprof r0-baseline.gprof && "
                   "cp r0.gprof r5.gprof && " RUN "-o r0-own.gprof " ANNOTATED " && " RUN
                   "-o r7.gprof " ANNOTATED);
    run_for(0, RUN "-o 'r%%r.gprof' " ANNOTATED);
    assert_count(count_files("*"), 5);
    run_for(0, RUN "-o 'r%%r.gprof' --set rank=2 " ANNOTATED);
    assert_count(count_files("*"), 6);
}

Test(output, only_the_name_given_with_o_is_cleared)
{
    write_file("c.json", "{\"output\": \"t.gprof\"}");
    for (int i = 0; i < 2; i++) {
        run_for(0, RUN "--config c.json " ANNOTATED);
        run_for(0, RUN "-o 'runs/%%p.gprof' " ANNOTATED);
    }
    assert_count(count_files("t*.gprof"), 2);
    assert_count(count_files("runs/*.gprof"), 2);
}

Test(output, a_rank_clears_its_own_trace_and_a_launcher_every_ranks)
{
    run_for(0, "RANK=0 " RUN "-o 'r%%r.gprof' " ANNOTATED);
    run_for(0, "RANK=1 " RUN "-o 'r%%r.gprof' " ANNOTATED);
    run_for(0, "RANK=1 " RUN "-o 'r%%r.gprof' " ANNOTATED);
    assert_count(count_files("*"), 2);
    run_for(0, RUN "-o 'r%%r.gprof' --steps 1 env RANK=1 " ANNOTATED);
    assert_count(count_files("*"), 1);
    assert_count(ranges_in("r1.gprof"), 1);
}

Test(output, a_trace_of_another_run_in_the_same_folder_is_not_claimed)
{
    run_for(0, "mkfifo started ended");
    const ran result = run_for(0, "(read x < started; " RUN "-q " ANNOTATED "; echo > ended) & " RUN
                                  "sh -c 'echo > started; read x < ended'");
    assert_count(count_files("*.gprof"), 1);
    assert_contains(result.err, "no trace was written");
}

Test(output, with_no_trace_it_says_what_to_do)
{
    assert_contains(run_for(0, RUN "true").err, "gprofctl doctor");
    assert_contains(run_for(137, RUN "sh -c 'kill -KILL $$'").err, "ended by a signal: Killed");
    assert_contains(run_for(0, RUN "--profiling none " ANNOTATED).err, "no switch was on");
    cr_assert_str_empty(run_for(0, RUN "--set output=null " ANNOTATED).err);
    assert_count(count_files("*"), 0);
    cr_assert_str_empty(run_for(0, RUN "--quiet " ANNOTATED).err);
}

Test(output, a_trace_that_cannot_be_written_is_refused_before_the_start)
{
    run_for(0, "mkdir folder && touch file && mkfifo fifo");
    const char *const outputs[] = {"folder", "new/", "fifo", "file/t.gprof", "/proc/t.gprof", "%q"};
    for (size_t i = 0; i < sizeof outputs / sizeof outputs[0]; i++) {
        const ran result = run_for(2, RUN "-o %s echo started", outputs[i]);
        cr_assert_str_empty(result.out);
        assert_contains(result.err, outputs[i]);
    }
    assert_count(count_files("*"), 3);
}

Test(output, nothing_is_left_in_the_temporary_folder)
{
    run_for(0, "mkdir tmp && TMPDIR=tmp " RUN ANNOTATED);
    run_for(2, "TMPDIR=tmp " RUN "--steps x true");
    run_for(127, "TMPDIR=tmp " RUN "./absent");
    assert_count(count_files("tmp/*"), 0);
}
