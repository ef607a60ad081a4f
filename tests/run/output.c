/* What `run` clears beforehand, and which traces it finds afterwards. */
#include "run.h"

SCRATCH_SUITE(output);

#define THREE_PROCESSES "sh -c '" ANNOTATED "; " ANNOTATED "; " ANNOTATED "'"

Test(output, each_process_keeps_its_trace_and_the_summary_reads_them_all)
{
    const ran result = run_for(0, RUN "-o t.gprof " THREE_PROCESSES);
    assert_count(ranges_in("t.gprof"), 5);
    assert_count(count_files("t-[0-9]*-[0-9]*.gprof"), 2);
    assert_contains(result.err, "t.gprof");
    assert_contains(result.err, "15 steps");
}

Test(output, an_earlier_run_is_cleared_with_its_siblings_and_rings)
{
    run_for(0, RUN "-o 'a[1].gprof' sh -c '" ANNOTATED " die; " ANNOTATED " die; true'");
    assert_count(count_files("*.rings"), 2);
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

Test(output, a_link_is_replaced_and_its_target_left_alone)
{
    write_file("precious", "kept");
    run_for(0, "ln -s precious t.gprof && " RUN "-o t.gprof " ANNOTATED);
    cr_assert_str_eq(read_file("precious", NULL), "kept");
    assert_count(ranges_in("t.gprof"), 5);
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
