/* gprofctl diff on folders of dumps. */
#include "dump_diff/diff.h"
#include "dumps/dumps.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

SCRATCH_SUITE(diff);

/* Two steps of three ops, each of which feeds the next. `error` goes into step 2's matmul. */
static void dump_run(const char *directory, const char *settings, float error, bool has_extra)
{
    start_dumps(GPROF_DUMP_HOST, text_of("'directory': '%s'%s", directory, settings));
    for (uint64_t step = 1; step <= 2; step++) {
        gprof_step_begin(step);
        GPROF_SCOPE("block");
        float values[6] = {1, 2, 3, 4, 5, 6};
        const char *const names[] = {"norm", "matmul", "relu"};
        for (size_t i = 0; i < 3; i++) {
            gprof_tensor tensor =
                vector_of("y", values, GPROF_DTYPE_FLOAT32, 2, GPROF_TENSOR_OUTPUT);
            tensor.rank = 2;
            tensor.shape[1] = 3;
            if (step == 2 && i == 1) {
                values[1] += error / 2;
                values[4] += error;
            }
            if (has_extra && i == 0) {
                assert_ok(gprof_host_tensors("extra", &tensor, 1));
            }
            assert_ok(gprof_host_tensors(names[i], &tensor, 1));
        }
    }
    gprof_step_end();
    assert_ok(gprof_shutdown());
}

Test(diff, names_the_first_kernel_its_largest_error_and_the_index)
{
    dump_run("a", "", 0, false);
    dump_run("b", "", 0.5f, false);
    const char *text = diff("a b", 1);
    assert_contains(text, "First difference: matmul (op block, step 2), after 4 launches");
    assert_contains(text,
                    "2 of 6 values differ; largest error 0.5 at index 4 [1, 1] (5 against 5.5)");
    cr_assert_null(strstr(text, "relu"));

    const cJSON *json = parse_json(diff("a b --json", 1));
    assert_text(json, "first_difference.kernel", "matmul");
    assert_number(json, "first_difference.largest_error", 0.5);
    assert_number(json, "first_difference.index", 4);

    assert_contains(diff("a/000005-* b/*11-host-matmul*", 1), "largest error 0.5");
    assert_contains(diff("a b --atol 0.6", 0), "6 launches agree");
    assert_contains(diff("a b --rtol 0.11", 1), "1 of 6 values differ");
}

Test(diff, passes_rounding_but_not_a_nan)
{
    dump_run("a", "", 0, false);
    dump_run("b", "", 1e-6f, false);
    dump_run("c", "", NAN, false);
    diff("a b", 0);
    assert_contains(diff("a b --atol 0 --rtol 0", 1), "matmul");
    assert_text(parse_json(diff("a c --json --atol 1e9", 1)), "first_difference.b", "nan");
    diff("c c", 0);
}

Test(diff, compares_statistics_where_no_values_were_kept)
{
    dump_run("a", ", 'statistics_only': true", 0, false);
    dump_run("b", "", 3, false);
    dump_run("c", "", 1e-6f, false);
    assert_contains(diff("a b", 1), "its max is 6 against 8");
    assert_cannot_tell("a c", "dumps.statistics_only");
    assert_contains(diff("a a", 0), "6 launches agree");
}

#define COUNT 1024

static void dump_floats(const char *name, const float *values)
{
    const gprof_tensor tensor =
        vector_of("y", values, GPROF_DTYPE_FLOAT32, COUNT, GPROF_TENSOR_OUTPUT);
    assert_ok(gprof_host_tensors(name, &tensor, 1));
}

/* Values of about `scale`, of which three in four are masked, and one is nearly 0. */
static void dump_scaled(const char *directory, float scale, float error)
{
    float values[COUNT];
    for (int i = 0; i < COUNT; i++) {
        values[i] = i % 4 ? -1e30f : scale * (1 + (float)i / COUNT);
    }
    values[0] = scale * error;
    start_dumps(GPROF_DUMP_HOST, text_of("'directory': '%s'", directory));
    dump_floats("op", values);
    assert_ok(gprof_shutdown());
}

Test(diff, tolerances_scale_with_the_tensor_but_not_with_its_mask)
{
    const float scales[] = {1e-20f, 4e-7f, 1, 1e6f};
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++) {
        run("rm -rf a b c");
        dump_scaled("a", scales[i], 2e-7f);
        dump_scaled("b", scales[i], -2e-7f);
        dump_scaled("c", scales[i], 1e-3f);
        diff("a b", 0);
        assert_contains(diff("a c", 1), "1 of 1024 values differ");
    }
}

/* The budget holds the first few of 200 ops. The last but one has `first` and `second` in front. */
static void dump_long_run(const char *directory, float first, float second)
{
    start_dumps(GPROF_DUMP_HOST, text_of("'directory': '%s', 'max_bytes': 60000", directory));
    for (int i = 0; i < 200; i++) {
        const float values[COUNT] = {i == 198 ? first : 1, i == 198 ? second : 2};
        gprof_step_begin((uint64_t)i);
        dump_floats("op", values);
    }
    gprof_step_end();
    assert_ok(gprof_shutdown());
}

Test(diff, goes_on_past_the_budget_with_statistics_and_hashes)
{
    dump_long_run("a", 1, 2);
    dump_long_run("same", 1, 2);
    dump_long_run("flipped", -1, -2);
    dump_long_run("shuffled", 2, 1);
    assert_count(count_files("a/*"), 3);
    assert_contains(diff("a same", 0), "200 launches agree");
    assert_contains(diff("a flipped", 1), "First difference: op (step 198), after 198 launches");
    assert_cannot_tell("a shuffled", "dumps.max_bytes");
}

Test(diff, cannot_tell_of_a_killed_run)
{
    static const float values[COUNT];
    const pid_t child = fork();
    if (child == 0) {
        start_dumps(GPROF_DUMP_HOST, "'directory': 'killed'");
        dump_floats("op", values);
        raise(SIGKILL);
    }
    waitpid(child, NULL, 0);
    start_dumps(GPROF_DUMP_HOST, "'directory': 'whole'");
    dump_floats("op", values);
    dump_floats("op", values);
    assert_cannot_tell("whole whole", "still going");
    assert_ok(gprof_shutdown());
    diff("whole whole", 0);
    assert_cannot_tell("killed killed", "killed");
    assert_cannot_tell("whole killed", "In B, the run did not end");
}

Test(diff, cannot_tell_of_a_directory_that_lost_files)
{
    dump_run("a", "", 0, false);
    run("cp -r a short; rm -r short/000006-*; mkdir bare; cp -r a/* bare");
    assert_cannot_tell("short short", "only 5 of its 6 folders");
    assert_cannot_tell("a bare", ".journal-* is missing");
    run("cp -r a cut; truncate -s -9 cut/.journal-*");
    assert_cannot_tell("a cut", "did not end");
}

Test(diff, pairs_launches_around_those_that_one_run_lacks)
{
    dump_run("a", "", 0, false);
    dump_run("b", "", 0, true);
    const char *text = diff("a b", 1);
    assert_contains(text, "6 launches agree");
    assert_contains(text, "Launches only in B: 2");
}

Test(diff, refuses_what_it_cannot_compare)
{
    dump_run("a", "", 0, false);
    dump_run("inputs", ", 'tensors': 'inputs'", 0, false);
    run("mkdir empty; cp -r a twice; cp -r a/000001-* twice/again");
    assert_contains(diff("a empty", 1), "empty holds no dump");
    assert_contains(diff("a twice", 1), "several processes or runs");
    assert_contains(diff("inputs inputs", 1), "no outputs");
}

Test(diff, explains_a_damaged_dump)
{
    static const char *const cases[][2] = {
        {"truncate -s 200 manifest.json", "cut short or damaged at line"},
        {"echo '[]' > manifest.json", "\"reason\" is missing"},
        {"truncate -s 65M manifest.json", "manifest.json"},
        {"rm manifest.json; mkfifo manifest.json", "not a plain file"},
        {"sed -i 's/\"format\": 1/\"format\": 2/' manifest.json", "later version"},
        {"sed -i 's/float32/float24/' manifest.json", "\"dtype\" is not a known type"},
        {"sed -i 's/\\[2, 3\\]/[-2, 3]/' manifest.json", "\"shape\" is not a whole number"},
        {"sed -i 's/\\[2, 3\\]/[4e15, 4e15]/' manifest.json", "larger than any memory"},
        {"sed -i 's/\\[2, 3\\]/[3, 2]/' manifest.json", "dtype and shape"},
        {"sed -i 's|\"0-y|\"../0-y|' manifest.json", "own folder"},
        {"truncate -s -1 *.npy", "cut short"},
        {"rm *.npy", "No such file"},
    };
    dump_run("a", "", 0, false);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_assert_eq(run("rm -rf b; cp -r a b; cd b/000002-*; %s", cases[i][0]).status, 0);
        const char *text = diff("a b", 1);
        assert_contains(text, cases[i][1]);
        assert_contains(text, "b/000002-");
    }
}

Test(diff, reads_files_that_were_saved_again)
{
    dump_run("a", "", 0, false);
    run("cp -r a b; sed -i -e 's/$/\\r/' -e '1s/^/\\xef\\xbb\\xbf/' b/*/manifest.json");
    numpy_prints("for name in glob.glob('b/*/*.npy'): np.save(name, np.load(name))");
    assert_contains(diff("a/ b/", 0), "6 launches agree");
}
