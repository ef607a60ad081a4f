/* A case's process. */
#include "harness.h"

#include "core/base/clock.h"

#include <gprof/gprof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#else
#define CALLGRIND_START_INSTRUMENTATION
#define CALLGRIND_STOP_INSTRUMENTATION
#endif

static int channel = -1;

uint64_t bench_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * GPROF_SECOND + (uint64_t)now.tv_nsec;
}

void bench_floor(uint64_t operations)
{
    static volatile struct {
        uint64_t start;
        uint64_t end;
    } ring[4096];
    for (uint64_t i = 0; i < operations; i++) {
        const uint64_t start = gprof_cycle_counter();
        const uint64_t end = gprof_cycle_counter();
        ring[i % GPROF_COUNT(ring)].start = start;
        ring[i % GPROF_COUNT(ring)].end = end;
    }
}

void bench_report(const char *key, double value)
{
    dprintf(channel, "%.17g %s\n", value, key);
}

static void require(gprof_status status)
{
    if (status < GPROF_OK) {
        bench_fail("%s", gprof_last_error());
    }
}

/* Callgrind collects inside this function, by its name. */
__attribute__((noinline)) void bench_counted(const bench_case *served, uint64_t operations)
{
    served->run(operations);
    __asm__ volatile("" ::: "memory");
}

static void settle(const bench_case *served, bool flushes)
{
    if (served->settle) {
        served->settle();
    }
    if (served->config && flushes) {
        require(gprof_flush());
    }
}

static void report_peak_memory(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    char line[256];
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0) {
            bench_report("peak bytes", 1024 * strtod(line + strlen("VmHWM:"), NULL));
        }
    }
    if (status) {
        fclose(status);
    }
}

static void report_trace(double operations)
{
    struct stat file;
    if (stat(BENCH_TRACE, &file) != 0) {
        return;
    }
    gprof_trace *trace = NULL;
    require(gprof_trace_open(BENCH_TRACE, &trace));
    uint64_t total = 0;
    uint64_t timed = 0;
    size_t count = 0;
    do {
        const gprof_record *const *records = NULL;
        require(gprof_trace_next(trace, &records, &count));
        total += count;
        for (size_t i = 0; i < count; i++) {
            timed += (records[i]->flags & GPROF_FLAG_TIMED) != 0;
            if (records[i]->kind == GPROF_RECORD_END) {
                bench_report("lost", (double)(records[i]->end.lost + records[i]->end.lost_endings));
            }
        }
    } while (count > 0);
    gprof_trace_close(trace);
    bench_report("trace bytes", (double)file.st_size / operations);
    bench_report("records", (double)total / operations);
    bench_report("timed", (double)timed / operations);
}

static uint64_t next_order(FILE *orders)
{
    char line[32];
    return fgets(line, sizeof line, orders) ? strtoull(line, NULL, 10) : 0;
}

void bench_serve(const bench_case *served, unsigned cuts, int fd)
{
    channel = fd;
    FILE *orders = fdopen(fd, "r");
    if (served->config) {
        const gprof_options options = {
            .size = sizeof options, .config_json = served->config, .output = BENCH_TRACE};
        require(gprof_init(&options));
    }
    if (served->setup) {
        served->setup();
    }

    uint64_t total = 0;
    uint64_t turns = 0;
    for (uint64_t operations; (operations = next_order(orders)) != 0; total += operations) {
        const uint64_t start = bench_now_ns();
        if (total == 0) {
            served->run(operations);
        } else {
            /* Only now, since a driver's compiler would take minutes under callgrind. */
            CALLGRIND_START_INSTRUMENTATION;
            bench_counted(served, operations);
            CALLGRIND_STOP_INSTRUMENTATION;
        }
        const uint64_t elapsed = bench_now_ns() - start;
        settle(served, turns++ % cuts == 0);
        bench_report(BENCH_TURN, (double)elapsed);
    }

    report_peak_memory();
    if (served->teardown) {
        served->teardown();
    }
    if (served->config) {
        require(gprof_shutdown());
    }
    report_trace((double)total);
    exit(EXIT_SUCCESS);
}
