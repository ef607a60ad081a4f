/* How fast `gprofctl report` reads, and in how much memory: one long trace, and many ranks. Each is
 * read once, since a turn would take too long to repeat. --instructions counts all that one thread
 * does for a shorter trace, from its start to the printed report. */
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
    RANKS = 256,
    COUNTED_RECORDS = 400000
};

static struct rusage run_quietly(const char *const *command)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    int status = 0;
    struct rusage usage;
    if (posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ) != 0 ||
        wait4(child, &status, 0, &usage) != child || status != 0) {
        bench_fail("%s failed", command[0]);
    }
    posix_spawn_file_actions_destroy(&actions);
    return usage;
}

static void measure(const char *title, size_t ranks, uint64_t records, double target)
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
    bench_at_least("reads", 1e3 * (double)records / ns, target, "million records a second");
    bench_at_most("peak memory", (double)usage.ru_maxrss / 1024, 500, "MiB");
}

static void count_instructions(void)
{
    char records[32];
    snprintf(records, sizeof records, "%d", COUNTED_RECORDS);
    run_quietly((const char *const[]){bench_path("bench/helpers/synthesize"), "report.gprof",
                                      records, "paced", NULL});
    run_quietly((const char *const[]){
        "valgrind", "--tool=callgrind", "--quiet", "--callgrind-out-file=report.callgrind",
        bench_path("bin/gprofctl"), "report", "--threads=1", "report.gprof", NULL});
    static const char label[] = "summary: ";
    double total = 0;
    char line[256];
    FILE *counts = fopen("report.callgrind", "r");
    while (counts && total == 0 && fgets(line, sizeof line, counts)) {
        total = strncmp(line, label, strlen(label)) == 0 ? strtod(line + strlen(label), NULL) : 0;
    }
    if (!counts || fclose(counts) != 0 || total == 0) {
        bench_fail("callgrind gave no count");
    }
    unlink("report.gprof");
    unlink("report.callgrind");
    bench_at_most("a record of steps, ranges, launches and tensors", total / COUNTED_RECORDS, 1950,
                  "instructions");
}

int main(int argc, char **argv)
{
    const uint64_t records = argc > 1 && strcmp(argv[1], "--quick") == 0 ? RECORDS / 100 : RECORDS;
    bench_run(argc, argv, "The report", NULL, 0);
    if (bench_counting()) {
        count_instructions();
    } else {
        measure("one trace", 1, records, 12);
        measure("256 ranks", RANKS, records, 40);
    }
    return bench_status();
}
