/* export_tangle ROUNDS: writes tangle.jsonl, tangle.json and tangle.pftrace from records that no
 * driver here gives on demand. The clock is coarse, so that times are often equal; kernels overlap
 * and come late; calls come before, after or never; and two processes share their ids. */
#include "export/perfetto.h"
#include "sinks/formats.h"

#include <gprof/gprof.h>
#include <stdbool.h>
#include <stdlib.h>

#define TICK 1001
#define LAUNCHES 8

static gprof_sink sinks[3];
static uint64_t now;
static uint64_t correlation;

static uint64_t pick(uint64_t choices)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1;
    return (state >> 33) % choices;
}

static gprof_record record_of(gprof_record_kind kind, const char *name, uint64_t start,
                              uint64_t end)
{
    return (gprof_record){.size = sizeof(gprof_record),
                          .kind = kind,
                          .name = name,
                          .pid = 7,
                          .tid = 7,
                          .start_ns = start,
                          .end_ns = end,
                          .step = GPROF_NO_STEP,
                          .count = 1};
}

static void emit(gprof_record record)
{
    for (size_t i = 0; i < 3; i++) {
        sinks[i].write(&(const gprof_record *){&record}, 1, sinks[i].user);
    }
}

static void nest(uint32_t depth)
{
    static const char *const names[] = {"outer", "middle", "inner", "innermost"};
    const uint64_t start = now;
    for (uint64_t children = depth < 3 ? pick(4) : 0; children > 0; children--) {
        now += pick(2) * TICK;
        nest(depth + 1);
    }
    now += pick(2) * TICK;
    gprof_record range = record_of(GPROF_RECORD_RANGE, names[depth], start, now);
    range.range.depth = depth;
    emit(range);
}

static void launch(uint64_t queue)
{
    gprof_record records[2 * LAUNCHES];
    size_t count = 0;
    uint64_t free_at = 0;
    for (int i = 0; i < LAUNCHES; i++) {
        const uint64_t enqueue = now;
        now += TICK;
        correlation++;
        if (pick(4) != 0) {
            records[count] = record_of(GPROF_RECORD_API, "launch_call", enqueue, now);
            records[count++].correlation = correlation;
        }
        const uint64_t start = queue == 1 && free_at > now ? free_at + 2 : now + pick(3) * TICK + 2;
        free_at = start + pick(5) * TICK;
        gprof_record kernel =
            record_of(GPROF_RECORD_KERNEL, queue == 1 ? "ordered" : "unordered", start, free_at);
        kernel.flags = pick(20) != 0 ? GPROF_FLAG_TIMED : 0;
        kernel.correlation = correlation;
        kernel.command = (gprof_record_command){.enqueue_ns = enqueue, .queue = queue, .weight = 1};
        records[count++] = kernel;
    }
    while (count > 0) {
        const size_t next = pick(count);
        emit(records[next]);
        records[next] = records[--count];
    }
    now = (free_at / TICK + 2) * TICK;
}

static void run_process(int64_t rank, long rounds)
{
    now = UINT64_C(86400000000) * TICK;
    correlation = 0;
    gprof_record process = record_of(GPROF_RECORD_PROCESS, "tangle", now, now);
    process.process.rank = rank;
    emit(process);
    emit(record_of(GPROF_RECORD_THREAD, "main", now, now));
    for (long round = 0; round < rounds; round++) {
        gprof_record step = record_of(GPROF_RECORD_STEP, "step", now, 0);
        gprof_record counter = record_of(GPROF_RECORD_COUNTER, "loss", now, now);
        counter.counter = (gprof_record_counter){.value = 3 - round, .category = "model"};
        emit(counter);
        nest(0);
        launch(1);
        launch(2);
        step.end_ns = now;
        step.step = (uint64_t)round;
        emit(step);
    }
    gprof_record end = record_of(GPROF_RECORD_END, "", now, now);
    end.end.complete = 1;
    emit(end);
}

int main(int argc, char **argv)
{
    FILE *files[] = {fopen("tangle.jsonl", "we"), fopen("tangle.json", "we"),
                     fopen("tangle.pftrace", "we")};
    if (argc != 2 || !files[0] || !files[1] || !files[2] || gprof_jsonl_sink(files[0], &sinks[0]) ||
        gprof_chrome_sink(files[1], &sinks[1]) || gprof_perfetto_sink(files[2], &sinks[2])) {
        return 2;
    }
    run_process(0, strtol(argv[1], NULL, 10));
    run_process(1, 10);
    bool failed = false;
    for (size_t i = 0; i < 3; i++) {
        sinks[i].close(sinks[i].user);
        failed |= fclose(files[i]) != 0;
    }
    return failed;
}
