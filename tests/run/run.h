#ifndef GPROF_TESTS_RUN_RUN_H
#define GPROF_TESTS_RUN_RUN_H

#include "support/support.h"

#include <unistd.h>

#define RUN GPROFCTL " run "
#define ANNOTATED HOST("run_annotated")

/* Runs a shell command, and fails the test unless it ends with `status`. */
#define run_for(status, ...) expect_status(run(__VA_ARGS__), status)

static inline ran expect_status(ran result, int status)
{
    cr_assert_eq(result.status, status, "status %d, not %d:\n%s%s", result.status, status,
                 result.out, result.err);
    return result;
}

static inline size_t ranges_in(const char *trace)
{
    return count_records(read_trace(trace), GPROF_RECORD_RANGE, "op");
}

#endif
