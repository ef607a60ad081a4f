/* What a counter's update costs its caller, and what sampling every millisecond costs a core. */
#include "bench/bench.h"

#include <gprof/gprof.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define UPDATES 5000000
#define MILLISECONDS 100
#define SAMPLING "\"profiling\": {\"counters\": true}, \"counters\": {\"period_ms\": 1}"

static gprof_counter *counter;
static pid_t monitor;
static double spent_ns;
static double watched_ns;

static void make_counter(void)
{
    const gprof_counter_info info = {.size = sizeof info, .category = "bench", .name = "updates"};
    if (gprof_counter_register(&info, &counter) != GPROF_OK) {
        bench_fail("%s", gprof_last_error());
    }
}

static void add_bare(uint64_t operations)
{
    static _Atomic int64_t value;
    for (uint64_t i = 0; i < operations; i++) {
        atomic_fetch_add_explicit(&value, 1, memory_order_relaxed);
    }
}

static void add(uint64_t operations)
{
    for (uint64_t i = 0; i < operations; i++) {
        gprof_counter_add(counter, 1);
    }
}

static void set(uint64_t operations)
{
    for (uint64_t i = 0; i < operations; i++) {
        gprof_counter_set(counter, (int64_t)i);
    }
}

static double process_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e9 + (double)used.tv_nsec;
}

/* The time that all of the process's threads use, while this one sleeps in so many pieces. */
static void watch(uint64_t milliseconds, uint64_t pieces)
{
    const double spent_before = process_ns();
    const uint64_t start = bench_now_ns();
    for (uint64_t i = 0; i < pieces; i++) {
        usleep(1000 * milliseconds / pieces);
    }
    spent_ns += process_ns() - spent_before;
    watched_ns += (double)(bench_now_ns() - start);
}

static void idle(uint64_t milliseconds)
{
    watch(milliseconds, 1);
}

static void only_wake(uint64_t milliseconds)
{
    watch(milliseconds, milliseconds);
}

static void report_share(void)
{
    bench_report("share", 100 * spent_ns / watched_ns);
}

static void start_monitor(void)
{
    make_counter();
    const char *arguments[] = {"sh", "-c", "exec \"$0\" monitor --socket m.sock -p 1ms >m.jsonl",
                               bench_path("bin/gprofctl"), NULL};
    if (posix_spawnp(&monitor, "sh", NULL, NULL, (char **)arguments, environ) != 0) {
        bench_fail("cannot start the monitor");
    }
    /* Selected counters make gprof active. */
    for (int tries = 0; !GPROF_ACTIVE(); tries++) {
        if (tries == 1000) {
            bench_fail("the monitor selected nothing");
        }
        usleep(10000);
    }
}

static void stop_monitor(void)
{
    report_share();
    kill(monitor, SIGTERM);
    waitpid(monitor, NULL, 0);
}

int main(int argc, char **argv)
{
    static const bench_case cases[] = {
        {"bare atomic add", UPDATES, add_bare, .counted = true},
        {"add", UPDATES, add, .setup = make_counter, .counted = true},
        {"set", UPDATES, set, .setup = make_counter, .counted = true},
        {"add while sampled", UPDATES, add, .config = "{" SAMPLING "}", .setup = make_counter},
        {"1 ms of only waking", MILLISECONDS, only_wake, .teardown = report_share},
        {"1 ms of sampling", MILLISECONDS, idle, .config = "{" SAMPLING "}", .setup = make_counter,
         .teardown = report_share},
        {"1 ms of streaming", MILLISECONDS, idle,
         .config = "{\"counters\": {\"server\": \"m.sock\"}}", .setup = start_monitor,
         .teardown = stop_monitor},
    };
    bench_run(argc, argv, "Counters", cases, sizeof cases / sizeof *cases);
    if (bench_counting()) {
        bench_at_most("an update", bench_median("add"), 12, "instructions");
        return bench_status();
    }
    bench_at_most("an update", bench_median("add while sampled"), 10, "ns");
    bench_figure("an update, against a bare atomic add",
                 bench_median("add while sampled") / bench_median("bare atomic add"), "x");
    bench_figure("a thread that only wakes every 1 ms",
                 bench_reported("1 ms of only waking", "share"), "% of a core");
    bench_at_most("sampling 10 counters every 1 ms into the trace",
                  bench_reported("1 ms of sampling", "share"), 1, "% of a core");
    bench_at_most("streaming them every 1 ms to a monitor",
                  bench_reported("1 ms of streaming", "share"), 1, "% of a core");
    return bench_status();
}
