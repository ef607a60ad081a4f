/* What the tests of HIP and AMD's OpenCL share. They run on whichever ROCm the environment names.
 */
#ifndef GPROF_TESTS_HIP_CHECKS_H
#define GPROF_TESTS_HIP_CHECKS_H

#include "hsa/fixture/gpu.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#define TRACE "t.gprof"
#define MIB (UINT64_C(1) << 20)

#define NEED(variable)                              \
    if (!getenv(variable)) {                        \
        cr_skip_test(variable " names no library"); \
    }

/* HIP's version is the last character of its library's name. */
#define NEED_HIP(least)                                                              \
    NEED("GPROF_TEST_HIP")                                                           \
    if (strchr(getenv("GPROF_TEST_HIP"), '\0')[-1] < '0' + (least)) {                \
        cr_skip_test("this HIP is older than " #least ", and lacks what is tested"); \
    }

static inline ran run_profiled(const char *variables, const char *options, const char *program)
{
    return run(GPU_ENVIRONMENT "%s " GPROFCTL " run --quiet -o " TRACE " %s -- " HOST("%s"),
               variables, options, program);
}

static inline records *profile(const char *variables, const char *options, const char *program)
{
    const ran result = run_profiled(variables, options, program);
    cr_assert_eq(result.status, 0, "%s gave %d:\n%s", program, result.status, result.err);
    return read_trace(TRACE);
}

static inline void assert_complete(const records *all)
{
    for (size_t i = 0; i < all->count; i++) {
        cr_assert_not(all->items[i].flags & GPROF_FLAG_GAP, "%s", all->items[i].detail);
    }
    cr_assert(end_of(all)->complete);
}

static inline cJSON *report(void)
{
    return parse_json(run(GPROFCTL " report --json " TRACE).out);
}

static inline uint64_t number_at(const cJSON *root, const char *path)
{
    return (uint64_t)json_at(root, path)->valuedouble;
}

static inline size_t count_sized(const records *all, gprof_record_kind kind, uint64_t bytes)
{
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        count += all->items[i].kind == kind && all->items[i].bytes == bytes;
    }
    return count;
}

/* Every one of them must be timed. */
static inline uint64_t bytes_moved(const records *all, gprof_direction direction)
{
    uint64_t bytes = 0;
    for (const gprof_record *copy = all->items; copy < all->items + all->count; copy++) {
        if (copy->kind == GPROF_RECORD_COPY && copy->command.direction == direction) {
            cr_assert(copy->flags & GPROF_FLAG_TIMED, "%s has no times", copy->name);
            bytes += copy->bytes;
        }
    }
    return bytes;
}

#endif
