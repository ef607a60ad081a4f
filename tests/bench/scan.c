/* The search for NaN and Inf, against memcpy, on 64 MiB. An operation is a KiB. */
#include "bench/bench.h"

#include "core/base/common.h"

#include <gprof/gprof.h>
#include <string.h>

#define CHECKED                                                                             \
    "{\"dump\": {\"host\": true, \"overflow\": true}, \"dumps\": {\"kernels\": \"none\"}, " \
    "\"output\": null}"

enum {
    KIBS = 64 * 1024
};

static char *values;
static char *copy;

static void allocate(void)
{
    values = malloc(KIBS * GPROF_KIB);
    copy = malloc(KIBS * GPROF_KIB);
    if (!values || !copy) {
        bench_fail("out of memory");
    }
    memset(values, 0x3c, KIBS * GPROF_KIB);
}

static void copy_bytes(uint64_t kibs)
{
    memcpy(copy, values, kibs * GPROF_KIB);
    __asm__ volatile("" ::: "memory");
}

static void scan(gprof_dtype dtype, uint64_t kibs)
{
    const gprof_tensor tensor = {.size = sizeof tensor,
                                 .handle = values,
                                 .bytes = kibs * GPROF_KIB,
                                 .dtype = dtype,
                                 .role = GPROF_TENSOR_OUTPUT};
    if (gprof_host_tensors("op", &tensor, 1) != GPROF_OK) {
        bench_fail("%s", gprof_last_error());
    }
}

static void scan_halves(uint64_t kibs)
{
    scan(GPROF_DTYPE_FLOAT16, kibs);
}

static void scan_floats(uint64_t kibs)
{
    scan(GPROF_DTYPE_FLOAT32, kibs);
}

static void count_overflows(const gprof_record *const *records, size_t count, void *user)
{
    for (size_t i = 0; i < count; i++) {
        *(size_t *)user += records[i]->kind == GPROF_RECORD_OVERFLOW;
    }
}

/* A check that looked at nothing would be fastest of all. */
static void prove_that_it_looks(void)
{
    static size_t found;
    gprof_add_sink(&(gprof_sink){sizeof(gprof_sink), count_overflows, .user = &found}, NULL);
    memset(values + GPROF_KIB - 4, 0xff, 4);
    scan_floats(1);
    gprof_flush();
    if (found != 1) {
        bench_fail("a planted NaN was not found");
    }
}

int main(int argc, char **argv)
{
    const bench_case cases[] = {
        {"memcpy", KIBS, copy_bytes, .setup = allocate},
        {"fp16", KIBS, scan_halves, CHECKED, allocate, .teardown = prove_that_it_looks},
        {"fp32", KIBS, scan_floats, CHECKED, allocate, .teardown = prove_that_it_looks},
    };
    bench_run(argc, argv, "The overflow scan, a KiB", cases, GPROF_COUNT(cases));
    bench_at_least("fp16", bench_median("memcpy") / bench_median("fp16"), 0.5, "x memcpy's speed");
    bench_at_least("fp32", bench_median("memcpy") / bench_median("fp32"), 0.5, "x memcpy's speed");
    return bench_status();
}
