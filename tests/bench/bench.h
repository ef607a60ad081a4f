/* Benchmarks. Each tests/bench/NAME.c is a program: it lists its cases, calls bench_run(), states
 * its figures and targets, and returns bench_status().
 *
 * Every case runs in a process of its own, in an empty folder, so a bare case never meets gprof.
 * The processes stay alive and take turns, so that the machine's moods fall on all alike.
 *
 *   NAME                  wall time
 *   NAME --quick          few and short turns: shows only that the benchmark works
 *   NAME --instructions   the calling thread's instructions under callgrind, for `counted` cases
 */
#ifndef GPROF_TESTS_BENCH_H
#define GPROF_TESTS_BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define BENCH_TRACE "bench.gprof"

/* Turns of a case in a full run, with the one that warms up. */
#define BENCH_TURNS 16

typedef struct bench_case {
    const char *name;
    uint64_t operations;              /* in one turn, which should take 10 to 100 ms */
    void (*run)(uint64_t operations); /* the part that is measured */

    /* The rest is optional. */
    const char *config;       /* gprof's JSON config, applied before `setup`; NULL for bare */
    void (*setup)(void);      /* once, before an unmeasured turn that warms up */
    void (*settle)(void);     /* after each turn, unmeasured: wait for the device, say */
    void (*teardown)(void);   /* once, after the last turn */
    const char *const *under; /* a launcher and its arguments, ending with NULL */
    const char *skip;         /* why it cannot run here */
    bool counted;             /* takes part in --instructions */
} bench_case;

/* The floor of any tracer: two cycle-counter reads and a store. */
void bench_floor(uint64_t operations);
#define BENCH_FLOOR                                                                 \
    {                                                                               \
        .name = "floor", .operations = 1000000, .run = bench_floor, .counted = true \
    }

/* Before bench_run(), for targets of a few percent: cuts each turn into so many shorter ones,
 * which end early on a slow machine. The trace is flushed as seldom as before. */
#define BENCH_CUTS_MAX 20
void bench_cut_turns(unsigned cuts);

/* Measures the cases and prints each one's median and spread. Call it once, first in main(): a
 * case's process is this program again, and does not return from here.
 *
 * A case with a `config` is flushed after each turn and shut down after `teardown`. One that wrote
 * BENCH_TRACE reports "trace bytes", "records" and "timed" (commands), each for one operation, and
 * fails if any record was lost. Every case reports "peak bytes", its resident memory and, while
 * counting, "own instructions": those of one operation that ran inside gprof's libraries. */
void bench_run(int argc, char **argv, const char *title, const bench_case *cases, size_t count);

/* Whether this run counts instructions, not nanoseconds. */
bool bench_counting(void);

/* A case's median for one operation. NAN if it did not run. */
double bench_median(const char *name);

/* The median ratio of one case to another, turn by turn, which the machine's moods disturb less
 * than they do a ratio of medians. NAN unless both ran. */
double bench_ratio(const char *name, const char *other);

/* In a case's process: hands a figure to the program, which reads it with bench_reported(). */
void bench_report(const char *key, double value);
double bench_reported(const char *name, const char *key);

/* Each prints a line; NAN shows as "not measured". A target shows as met or missed. A miss fails
 * the program only while counting instructions, since times depend on the machine. */
void bench_figure(const char *label, double value, const char *unit);
void bench_at_most(const char *label, double value, double limit, const char *unit);
void bench_at_least(const char *label, double value, double limit, const char *unit);

/* What main() returns. */
int bench_status(void);

/* Prints the message and fails the benchmark. */
_Noreturn void bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A path inside the build folder, wherever that was copied to. It lasts until exit. */
const char *bench_path(const char *relative);

/* For `under` and `skip`: Intel's OpenCL Intercept Layer, which CLILOADER names. */
#define BENCH_UNDER_CLILOADER(...)                                                    \
    .under = (const char *const[]){getenv("CLILOADER"), "--quiet", "--dump-dir", ".", \
                                   __VA_ARGS__,         NULL},                        \
    .skip = getenv("CLILOADER") ? NULL : "CLILOADER is not set"

uint64_t bench_now_ns(void);

#endif
