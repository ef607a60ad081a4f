/* Real programs under `gprofctl run`: a step of tinygrad's training, and an inference of OpenCV's.
 */
#include "bench/opencl_python.h"

static const program tinygrad = {"tinygrad", "import tinygrad", "bench/programs/tinygrad_cnn.py"};
static const program opencv = {"OpenCV", "import cv2; cv2.dnn.readNetFromDarknet",
                               "bench/programs/opencv_dnn.py"};

static void start_tinygrad(void)
{
    start(&tinygrad, NULL);
}

static void start_opencv(void)
{
    start(&opencv, NULL);
}

#define CASES(title, count, start)                                                          \
    {title ", bare", count, work, .setup = start},                                          \
        {title ", run", count, work, .setup = start, UNDER_RUN("--")},                      \
        {title ", run with api", count, work, .setup = start,                               \
         UNDER_RUN("--profiling=api,device,memory", "--")},                                 \
        {title ", overhead_percent 2", count, work, .setup = start,                         \
         UNDER_RUN("--overhead-percent=2", "--")},                                          \
    {                                                                                       \
        title ", Intercept Layer -d -cdt", count, work, .setup = start,                     \
                                                        BENCH_UNDER_CLILOADER("-d", "-cdt") \
    }

enum {
    CASES_EACH = 5
};

static void state_targets(const bench_case cases[CASES_EACH])
{
    const bench_case *budgeted = &cases[3];
    const double bare = bench_median(cases[0].name);
    for (const bench_case *each = cases + 1; each < cases + CASES_EACH; each++) {
        if (each == budgeted) {
            bench_at_most(each->name, bench_median(each->name) / bare, 1.03, "x bare");
        } else {
            bench_figure(each->name, bench_median(each->name) / bare, "x bare");
        }
    }
    /* OpenCV falls back to the CPU without a word, and gprof would then look free. */
    bench_at_least("timed commands", bench_reported(cases[1].name, "timed"), 1, "an operation");
}

int main(int argc, char **argv)
{
    bench_case cases[] = {CASES("tinygrad", 20, start_tinygrad), CASES("OpenCV", 10, start_opencv)};
    const bool found[] = {find_python(&tinygrad), find_python(&opencv)};
    for (size_t i = 0; i < GPROF_COUNT(cases); i++) {
        cases[i].teardown = stop;
        cases[i].skip = found[i / CASES_EACH] ? cases[i].skip : "no Python here has it";
    }
    bench_run(argc, argv, "Real programs", cases, GPROF_COUNT(cases));
    state_targets(cases);
    state_targets(cases + CASES_EACH);
    return bench_status();
}
