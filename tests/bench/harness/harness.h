/* Between a benchmark program and its cases' processes, which talk in lines over a socket. */
#ifndef GPROF_TESTS_BENCH_HARNESS_H
#define GPROF_TESTS_BENCH_HARNESS_H

#include "bench/bench.h"

/* The program sends a number of operations, or 0 to end. The case answers with lines of
 * "VALUE KEY"; the key "turn" carries a turn's nanoseconds, and ends the answer. */
#define BENCH_TURN "turn"

/* Serves one case on the descriptor, then exits. */
_Noreturn void bench_serve(const bench_case *served, unsigned cuts, int fd);

#endif
