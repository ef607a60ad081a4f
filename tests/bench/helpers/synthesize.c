/* synthesize TRACE RECORDS: writes a training run's trace faster than any device could, by raising
 * a backend's events by hand. Each op has a kernel and, every fourth, a tensor. */
#include "core/device/event.h"

#include <gprof/gprof.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    OPS = 400,
    NAMES = 50,
    RECORDS_A_STEP = 1 + OPS * 2 + OPS / 2
};

/* As on a real queue, a step's commands are known to have ended only when the host waits. */
static gprof_complete_event pending[OPS];

static void launch(size_t op, gprof_entry kernel)
{
    static uint64_t sequence;
    gprof_thread *thread = gprof_thread_self();
    gprof_command_event command = {
        .correlation = gprof_new_correlation(thread),
        .ticks = gprof_ticks(),
        .queue = 1,
        .sequence = ++sequence,
        .command = kernel,
        .kind = GPROF_RECORD_KERNEL,
        .can_time = true,
    };
    gprof_emit_submit(thread, &command);
    const uint64_t now = gprof_now_ns();
    pending[op] = (gprof_complete_event){
        .correlation = command.correlation,
        .queue = 1,
        .sequence = sequence,
        .command = kernel,
        .flags = GPROF_FLAG_TIMED,
        .queued_ns = now,
        .submitted_ns = now,
        .start_ns = now,
        .end_ns = now + 20 + sequence * 7 % 60,
    };
}

static void run_step(char names[NAMES][16], const gprof_entry kernels[NAMES], gprof_pool pool)
{
    for (size_t op = 0; op < OPS; op++) {
        const gprof_range range = gprof_range_begin(names[op % NAMES]);
        launch(op, kernels[op % NAMES]);
        if (op % 4 == 0) {
            gprof_pool_alloc(pool, names, op * 4096, 4096, "activation");
        }
        gprof_range_end(range);
    }
    for (size_t op = 0; op < OPS; op++) {
        gprof_emit_complete(gprof_thread_self(), &pending[op]);
    }
    gprof_pool_reset(pool);
}

int main(int argc, char **argv)
{
    const gprof_options options = {
        .size = sizeof options,
        .config_json = "{\"opencl\": {\"attach\": false}, \"recording\": {\"wait_ms\": 60000}}",
        .output = argc == 3 ? argv[1] : NULL,
        .profiling = GPROF_PROFILING_TRAINING_TRACE | GPROF_PROFILING_HOST |
                     GPROF_PROFILING_TASK_TIME | GPROF_PROFILING_MEMORY,
    };
    if (argc != 3 || gprof_init(&options) != GPROF_OK) {
        return EXIT_FAILURE;
    }
    char names[NAMES][16];
    gprof_entry kernels[NAMES];
    for (size_t i = 0; i < NAMES; i++) {
        snprintf(names[i], sizeof names[i], "layer%zu", i);
        kernels[i] = gprof_intern_command("bench", GPROF_RECORD_KERNEL, names[i], 0, i + 1);
    }
    const gprof_pool pool = gprof_pool_create("tensors");
    const uint64_t records = strtoull(argv[2], NULL, 10);
    for (uint64_t step = 0; step * RECORDS_A_STEP < records; step++) {
        gprof_step_begin(step);
        run_step(names, kernels, pool);
        gprof_step_end();
    }
    return gprof_shutdown() == GPROF_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
