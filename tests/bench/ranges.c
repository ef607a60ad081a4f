/* What a host's annotations cost, off and on. */
#include "bench/bench.h"

#include "bench/threads.h"
#include "core/base/common.h"

#include <gprof/gprof.h>
#include <unistd.h>

#define OFF "{}"
#define ON "{\"profiling\": {\"host\": true}}"

/* Stands for the range's work, so that the compiler keeps each loop as it is written. */
#define WORK() __asm__ volatile("" ::: "memory")

static void empty_loop(uint64_t operations)
{
    for (uint64_t i = 0; i < operations; i++) {
        WORK();
    }
}

static void fast_ranges(uint64_t operations)
{
    for (uint64_t i = 0; i < operations; i++) {
        const gprof_range range = GPROF_RANGE_BEGIN("matmul");
        WORK();
        GPROF_RANGE_END(range);
    }
}

static void *share_of_ranges(void *share)
{
    fast_ranges(((const bench_share *)share)->operations);
    return NULL;
}

static void ranges_on_threads(uint64_t operations)
{
    bench_on_threads(share_of_ranges, operations);
}

static pthread_barrier_t has_opened_one;

static void *open_one_and_stay(void *unused)
{
    fast_ranges(1);
    pthread_barrier_wait(&has_opened_one);
    pause();
    return unused;
}

/* The first thread that opens a range has a quicker way to its state than the others. */
static void let_another_thread_be_first(void)
{
    pthread_t first;
    pthread_barrier_init(&has_opened_one, NULL, 2);
    if (pthread_create(&first, NULL, open_one_and_stay, NULL) != 0) {
        bench_fail("cannot start a thread");
    }
    pthread_barrier_wait(&has_opened_one);
}

static void named_ranges(uint64_t operations)
{
    static const char *const names[] = {"blk.0.attn_q", "blk.0.attn_k", "blk.0.ffn_up", "output"};
    for (uint64_t i = 0; i < operations; i++) {
        gprof_range_end(gprof_range_begin(names[i % GPROF_COUNT(names)]));
    }
}

static void registered_ranges(uint64_t operations)
{
    const gprof_name name = gprof_name_register("blk.0.attn_q");
    for (uint64_t i = 0; i < operations; i++) {
        const gprof_range range = GPROF_RANGE_BEGIN_NAMED(name);
        WORK();
        GPROF_RANGE_END(range);
    }
}

static void adoptions(uint64_t operations)
{
    gprof_context context = GPROF_CONTEXT_INIT;
    context.op = gprof_name_register("matmul");
    for (uint64_t i = 0; i < operations; i++) {
        gprof_context_restore(gprof_context_adopt(&context));
    }
}

static void state_targets(void)
{
    const double floor = bench_median("floor");
    bench_at_most("a range while off adds",
                  bench_median("fast range, off") - bench_median("empty loop"), 1, "ns");
    bench_at_most("a fast range", bench_median("fast range") / floor, 1.2, "x the floor");
    bench_at_most("a range with a registered name", bench_median("registered range") / floor, 1.2,
                  "x the floor");
    bench_figure("a fast range on a later thread", bench_median("fast range, later thread") / floor,
                 "x the floor");
    bench_figure("a range named at run time", bench_median("named range") / floor, "x the floor");
    bench_figure("8 threads", bench_median("fast range, 8 threads") / bench_median("fast range"),
                 "x one thread");
    bench_figure("trace size, as compressed", bench_reported("fast range", "trace bytes"),
                 "bytes a range");
}

static void guard_instructions(void)
{
    const double loop = bench_median("empty loop");
    bench_at_most("a range while off", bench_median("fast range, off") - loop, 4, "instructions");
    bench_at_most("a fast range", bench_median("fast range") - loop, 97, "instructions");
    bench_at_most("a fast range on a later thread", bench_median("fast range, later thread") - loop,
                  112, "instructions");
    bench_at_most("a registered name over a literal, while off",
                  bench_median("registered range, off") - bench_median("fast range, off"), 0.5,
                  "instructions");
    bench_at_most("a registered name over a literal",
                  bench_median("registered range") - bench_median("fast range"), 0.5,
                  "instructions");
    bench_at_most("a range named at run time", bench_median("named range") - loop, 305,
                  "instructions");
}

int main(int argc, char **argv)
{
    const bench_case cases[] = {
        BENCH_FLOOR,
        {"empty loop", 20000000, empty_loop, .counted = true},
        {"fast range, off", 20000000, fast_ranges, .config = OFF, .counted = true},
        {"fast range", 1000000, fast_ranges, .config = ON, .counted = true},
        {"fast range, later thread", 1000000, fast_ranges, ON, let_another_thread_be_first,
         .counted = true},
        {"registered range, off", 20000000, registered_ranges, .config = OFF, .counted = true},
        {"registered range", 1000000, registered_ranges, .config = ON, .counted = true},
        {"adoption, off", 1000000, adoptions, .config = OFF, .counted = true},
        {"adoption", 1000000, adoptions, .config = ON, .counted = true},
        {"named range", 500000, named_ranges, .config = ON, .counted = true},
        {"fast range, 8 threads", 250000, ranges_on_threads, .config = ON,
         .skip = bench_too_few_cores()},
    };
    bench_run(argc, argv, "Ranges", cases, GPROF_COUNT(cases));
    if (bench_counting()) {
        guard_instructions();
    } else {
        state_targets();
    }
    bench_at_least("recorded", 100 * bench_reported("fast range", "records"), 100, "% of ranges");
    return bench_status();
}
