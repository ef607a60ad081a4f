/* A trace says that its program exited with an error, and `diff` does not pass such a run. */
#include "support/support.h"

#include <string.h>

SCRATCH_SUITE(exit_status);

#define ALONE "GPROF_OUTPUT=%s " HOST("report_failing") " %s"
#define UNDER_RUN GPROFCTL " run -q -o %s " HOST("report_failing") " %s"

/* So wide that the steps' times cannot decide. */
#define DIFF GPROFCTL " diff --threshold 1e12 "

static void assert_status(const char *path, int status)
{
    const records *all = read_trace(path);
    assert_count(count_records(all, GPROF_RECORD_STEP, NULL), 30);
    assert_count(end_of(all)->complete, end_of(all)->closed);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "exit_status"), status != 0);
    if (status != 0) {
        const char *words = text_of("the program exited with status %d", status);
        cr_assert_str_eq(find_record(all, GPROF_RECORD_NOTE, "exit_status", 0)->detail, words);
        assert_contains(run(GPROFCTL " report %s", path).out, words);
    }
}

Test(exit_status, the_library_keeps_the_status_of_exit)
{
    assert_count(run(ALONE, "a.gprof", "return 3 30").status, 3);
    assert_status("a.gprof", 3);
    assert_count(run(ALONE, "b.gprof", "return 0 30").status, 0);
    assert_status("b.gprof", 0);
    assert_count(run(ALONE, "c.gprof", "return 256 30").status, 0);
    assert_status("c.gprof", 0);
}

Test(exit_status, it_is_kept_if_a_librarys_constructor_started_gprof)
{
    assert_count(run("GPROF_OUTPUT=t.gprof " HOST("report_failing_early") " return 3 30").status,
                 3);
    assert_status("t.gprof", 3);
    cr_assert(end_of(read_trace("t.gprof"))->closed);
}

Test(exit_status, run_keeps_it_once_however_the_program_ends)
{
    static const struct {
        const char *arguments;
        int status;
    } cases[] = {{"return 3 30", 3}, {"shutdown 4 30", 4}, {"_exit 5 30", 5},
                 {"kill 9 30", 137}, {"shutdown 0 30", 0}, {"_exit 0 30", 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_count(run(UNDER_RUN, "t.gprof", cases[i].arguments).status, cases[i].status);
        assert_status("t.gprof", cases[i].status);
    }
}

Test(exit_status, diff_cannot_tell_if_a_run_failed_unless_all_end_alike)
{
    run(ALONE, "whole.gprof", "return 0 40");
    run(ALONE, "early.gprof", "return 0 30");
    run(ALONE, "failed.gprof", "return 1 30");
    run(ALONE, "again.gprof", "return 1 30");
    run(ALONE, "later.gprof", "return 1 40");
    assert_count(run(DIFF "whole.gprof early.gprof").status, 0);
    assert_count(run(DIFF "failed.gprof again.gprof").status, 0);
    static const char *const pairs[] = {"whole.gprof failed.gprof", "failed.gprof early.gprof",
                                        "later.gprof failed.gprof"};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        const ran result = run(DIFF "%s", pairs[i]);
        assert_count(result.status, 1);
        assert_contains(result.out, "the program exited with status 1\ncannot tell");
    }
}
