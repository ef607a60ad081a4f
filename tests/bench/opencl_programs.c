/* Real programs under `gprofctl run`: a step of tinygrad's training, and an inference of OpenCV's.
 * Each case keeps one Python process, which does as many as it is told on its standard input. */
#include "bench/bench.h"

#include "core/base/common.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct program {
    const char *title;
    const char *probe; /* Python that fails unless the script can run */
    const char *script;
} program;

static const program tinygrad = {"tinygrad", "import tinygrad", "bench/programs/tinygrad_cnn.py"};
static const program opencv = {"OpenCV", "import cv2; cv2.dnn.readNetFromDarknet",
                               "bench/programs/opencv_dnn.py"};

enum {
    ANSWER_FD = 3 /* since drivers print to stdout */
};

static pid_t python;
static int orders;
static int answers;

static bool succeeds(pid_t child)
{
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
}

/* The first interpreter that can run the program, or NULL. */
static const char *find_python(const program *wanted)
{
    static char cached[PATH_MAX];
    const char *cache = getenv("GPROF_CACHE");
    snprintf(cached, sizeof cached, "%s/venv/bin/python", cache ? cache : "");
    const char *const candidates[] = {cached, "python3", "/usr/bin/python3"};
    for (size_t i = 0; i < GPROF_COUNT(candidates); i++) {
        const char *const command[] = {
            candidates[i], "-c", "import sys; sys.excepthook = lambda *_: None; exec(sys.argv[1])",
            wanted->probe, NULL};
        pid_t child = 0;
        if (posix_spawnp(&child, command[0], NULL, NULL, (char *const *)command, environ) == 0 &&
            succeeds(child)) {
            return candidates[i];
        }
    }
    return NULL;
}

static void start(const program *started)
{
    const char *const command[] = {find_python(started), bench_path(started->script), "--serve",
                                   NULL};
    int in[2];
    int out[2];
    if (!command[0] || pipe2(in, O_CLOEXEC) != 0 || pipe2(out, O_CLOEXEC) != 0) {
        bench_fail("cannot start %s", started->title);
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, out[1], ANSWER_FD);
    if (posix_spawnp(&python, command[0], &actions, NULL, (char *const *)command, environ) != 0) {
        bench_fail("cannot start %s", command[0]);
    }
    posix_spawn_file_actions_destroy(&actions);
    close(in[0]);
    close(out[1]);
    orders = in[1];
    answers = out[0];
}

static void start_tinygrad(void)
{
    start(&tinygrad);
}

static void start_opencv(void)
{
    start(&opencv);
}

static void work(uint64_t operations)
{
    char done = 0;
    if (dprintf(orders, "%d\n", (int)operations) < 0 || read(answers, &done, 1) != 1) {
        bench_fail("the program ended early");
    }
}

static void stop(void)
{
    close(orders);
    if (!succeeds(python)) {
        bench_fail("the program failed");
    }
}

#define UNDER_RUN(...)                                                          \
    .under = (const char *const[])                                              \
    {                                                                           \
        bench_path("bin/gprofctl"), "run", "-o", BENCH_TRACE, __VA_ARGS__, NULL \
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
