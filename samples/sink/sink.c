/* A sink of the host's own, and no file: it totals each op's time, as a metrics exporter might. */
#include <gprof/gprof.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPS_MAX = 16,
    VALUES = 10000
};

typedef struct totals {
    struct {
        char name[64];
        uint64_t count;
        uint64_t total_ns;
    } ops[OPS_MAX];
    uint64_t lost;
} totals;

/* A record is valid only during the sink's call, so its name is copied. */
static void add_range(totals *sums, const gprof_record *range)
{
    for (size_t i = 0; i < OPS_MAX; i++) {
        if (sums->ops[i].count == 0) {
            snprintf(sums->ops[i].name, sizeof sums->ops[i].name, "%s", range->name);
        }
        if (strncmp(sums->ops[i].name, range->name, sizeof sums->ops[i].name - 1) == 0) {
            sums->ops[i].count++;
            sums->ops[i].total_ns += range->end_ns - range->start_ns;
            return;
        }
    }
    sums->lost++;
}

/* Runs on a thread of gprof's, one call at a time. */
static void take_records(const gprof_record *const *records, size_t count, void *user)
{
    totals *sums = user;
    for (size_t i = 0; i < count; i++) {
        if (records[i]->kind == GPROF_RECORD_RANGE) {
            add_range(sums, records[i]);
        } else if (records[i]->kind == GPROF_RECORD_LOSS) {
            sums->lost += records[i]->count;
        }
    }
}

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void serve_request(int request)
{
    static int values[VALUES];
    gprof_range op = GPROF_RANGE_BEGIN("fill");
    for (int i = 0; i < VALUES; i++) {
        values[i] = (i * 7919 + request) % 10007;
    }
    GPROF_RANGE_END(op);

    op = GPROF_RANGE_BEGIN("sort");
    qsort(values, VALUES, sizeof values[0], compare);
    GPROF_RANGE_END(op);
}

int main(void)
{
    static totals sums;
    const gprof_options options = {.size = sizeof options, .config_json = "{\"output\": null}"};
    const gprof_sink sink = {.size = sizeof sink, .write = take_records, .user = &sums};
    uint64_t id = 0;
    if (gprof_init(&options) < GPROF_OK || gprof_add_sink(&sink, &id) < GPROF_OK ||
        gprof_enable_profiling(GPROF_PROFILING_HOST) < GPROF_OK) {
        fprintf(stderr, "gprof: %s\n", gprof_last_error());
        return EXIT_FAILURE;
    }

    for (int request = 0; request < 100; request++) {
        serve_request(request);
    }

    gprof_remove_sink(id); /* delivers the rest and waits, so the totals are now safe to read */
    for (size_t i = 0; i < OPS_MAX && sums.ops[i].count > 0; i++) {
        printf("%s: %" PRIu64 " calls, %.3f ms\n", sums.ops[i].name, sums.ops[i].count,
               (double)sums.ops[i].total_ns / 1e6);
    }
    printf("lost: %" PRIu64 "\n", sums.lost);
    gprof_shutdown();
    return EXIT_SUCCESS;
}
