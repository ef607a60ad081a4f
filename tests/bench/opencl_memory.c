/* Resident memory after many launches, with the switches that `gprofctl run` turns on. */
#include "bench/bench.h"
#include "bench/launches.h"

#define BARE "bare, 1 million launches"
#define SHORT "traced, 100 thousand launches"
#define LONG "traced, 1 million launches"

static double peak_mib(const char *name)
{
    return bench_reported(name, "peak bytes") / GPROF_MIB;
}

int main(int argc, char **argv)
{
    static const bench_case cases[] = {
        {BARE, 1000000 / BENCH_TURNS, storm, .setup = storm_open},
        {SHORT, 100000 / BENCH_TURNS, storm, STORM_RUN_DEFAULTS, .setup = storm_open},
        {LONG, 1000000 / BENCH_TURNS, storm, STORM_RUN_DEFAULTS, .setup = storm_open},
    };
    bench_run(argc, argv, "Peak resident memory", cases, GPROF_COUNT(cases));
    bench_figure("bare", peak_mib(BARE), "MiB");
    bench_at_most("over bare, at 100 thousand", peak_mib(SHORT) - peak_mib(BARE), 16, "MiB");
    bench_at_most("over bare, at 1 million", peak_mib(LONG) - peak_mib(BARE), 16, "MiB");
    bench_at_most("growth between the two", peak_mib(LONG) - peak_mib(SHORT), 1, "MiB");
    return bench_status();
}
