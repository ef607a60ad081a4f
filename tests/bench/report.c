/* How fast `gprofctl report` reads, and in how much memory: one long trace, and many ranks. Each is
 * read once, since a turn would take too long to repeat. */
#include "bench/bench.h"

#include "core/base/common.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    RECORDS = 100000000,
    RANKS = 256
};

static struct rusage run_quietly(const char *const *command)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    int status = 0;
    struct rusage usage;
    if (posix_spawn(&child, command[0], &actions, NULL, (char *const *)command, environ) != 0 ||
        wait4(child, &status, 0, &usage) != child || status != 0) {
        bench_fail("%s failed", command[0]);
    }
    posix_spawn_file_actions_destroy(&actions);
    return usage;
}

static void measure(const char *title, size_t ranks, uint64_t records)
{
    static char paths[RANKS][64];
    const char *report[RANKS + 4] = {bench_path("bin/gprofctl"), "report", "--json"};
    const char *synthesize = bench_path("bench/helpers/synthesize");
    char number[32];
    for (size_t rank = 0; rank < ranks; rank++) {
        snprintf(number, sizeof number, "%zu", rank);
        setenv("RANK", number, 1);
        snprintf(number, sizeof number, "%zu", (size_t)records / ranks);
        snprintf(paths[rank], sizeof paths[rank], "report-%zu.gprof", rank);
        run_quietly((const char *const[]){synthesize, paths[rank], number, NULL});
        report[3 + rank] = paths[rank];
    }
    const uint64_t start_ns = bench_now_ns();
    const struct rusage usage = run_quietly(report);
    const double ns = (double)(bench_now_ns() - start_ns);
    for (size_t rank = 0; rank < ranks; rank++) {
        unlink(paths[rank]);
    }
    printf("  %s, %g million records in all\n", title, (double)records / 1e6);
    bench_at_least("reads", 1e3 * (double)records / ns, 5, "million records a second");
    bench_at_most("peak memory", (double)usage.ru_maxrss / 1024, 200, "MiB");
}

int main(int argc, char **argv)
{
    const uint64_t records = argc > 1 && strcmp(argv[1], "--quick") == 0 ? RECORDS / 100 : RECORDS;
    bench_run(argc, argv, "The report", NULL, 0);
    measure("one trace", 1, records);
    measure("256 ranks", RANKS, records);
    return bench_status();
}
