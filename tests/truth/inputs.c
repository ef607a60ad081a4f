/* The ways in which traces reach a verb, and the limits under which it may have to work. */
#include "truth/stage/program.h"

SCRATCH_SUITE(inputs);

static void record_unmarked_steps(void)
{
    truth_shape shape = truth_plain();
    shape.marked = false;
    shape.ranges = true;
    shape.layers = 8;
    shape.steps = 400;
    truth_forget(truth_run(&shape, "t.gprof"));
}

/* Sixteen traces at once have too little memory each to keep what the survey for steps has read. */
Test(inputs, pipes_give_what_files_do_though_they_must_be_read_twice)
{
    record_unmarked_steps();
    const cJSON *file = truth_report("t.gprof");
    const ran piped =
        run("for i in $(seq 16); do mkfifo $i.pipe; done; "
            "for i in $(seq 16); do cat t.gprof > $i.pipe; done & "
            "timeout 100 " GPROFCTL " report --json --threads 16 $(seq -f %%g.pipe 16)");
    cr_assert_eq(piped.status, 0, "%s", piped.err);
    const cJSON *all = parse_json(piped.out);
    cr_assert_str_eq(json_at(all, "traces.15.path")->valuestring, "16.pipe");
    cr_assert_eq(truth_number(all, "totals.launches"), 16 * truth_number(file, "totals.launches"));
    cr_assert_gt(truth_number(file, "traces.0.steps"), 390);
    cr_assert_eq(truth_number(all, "traces.15.steps"), truth_number(file, "traces.0.steps"));

    const ran twice = run("cat t.gprof | " GPROFCTL " diff /dev/stdin /dev/stdin");
    cr_assert_eq(twice.status, 0, "%s", twice.err);
}

Test(inputs, an_endless_pipe_of_something_else_is_refused_by_its_name)
{
    const ran result = run("yes | " GPROFCTL " report /dev/stdin");
    cr_assert_eq(result.status, 1);
    assert_contains(result.err, "gprofctl: /dev/stdin is not a gprof trace");
}

/* A sanitizer's own maps are larger than any such limit. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
Test(inputs, a_limit_on_addresses_means_fewer_threads)
{
    const truth_shape shape = truth_plain();
    truth_forget(truth_run(&shape, "t.gprof"));
    const ran result = run("for i in $(seq 40); do cp t.gprof $i.copy; done; "
                           "ulimit -v 400000; " GPROFCTL " report --threads 16 *.copy");
    cr_assert_eq(result.status, 0, "%s", result.err);
    assert_contains(result.out, "40 traces");
}
#endif
