#ifndef GPROF_TESTS_STORAGE_H
#define GPROF_TESTS_STORAGE_H

#include "../core/core.h"
#include "../run/run.h"

#include <signal.h>

#define STORAGE HOST("storage_host") " "
#define KILLED (128 + SIGKILL)

static inline size_t work_in(const char *trace)
{
    return count_records(read_trace(trace), GPROF_RECORD_RANGE, "work");
}

#endif
