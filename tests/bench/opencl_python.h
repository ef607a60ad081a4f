/* A case that keeps one Python process, which does as many steps as it is told on its standard
 * input. */
#ifndef GPROF_TESTS_BENCH_OPENCL_PYTHON_H
#define GPROF_TESTS_BENCH_OPENCL_PYTHON_H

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

enum {
    ANSWER_FD = 3 /* since drivers print to stdout */
};

static pid_t python;
static int orders;
static int answers;

static inline bool succeeds(pid_t child)
{
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
}

/* The first interpreter that can run the program, or NULL. */
static inline const char *find_python(const program *wanted)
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

/* `argument` follows --serve, unless it is NULL. */
static inline void start(const program *started, const char *argument)
{
    const char *const command[] = {find_python(started), bench_path(started->script), "--serve",
                                   argument, NULL};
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

static inline void work(uint64_t operations)
{
    char done = 0;
    if (dprintf(orders, "%d\n", (int)operations) < 0 || read(answers, &done, 1) != 1) {
        bench_fail("the program ended early");
    }
}

static inline void stop(void)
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

#endif
