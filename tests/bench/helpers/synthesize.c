/* synthesize TRACE RECORDS: writes a training run's trace faster than any device could, by
 * declaring one that does not exist. Each op has a kernel and, every fourth, a tensor. */
#include <gprof/gprof.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    OPS = 400,
    NAMES = 50,
    RECORDS_A_STEP = 1 + OPS * 2 + OPS / 2
};

static gprof_name names[NAMES];
static gprof_device_work kernels[NAMES];

/* As on a real queue, a step's commands are known to have ended only when the host waits. */
static void run_step(uint64_t step, gprof_device_queue queue, gprof_pool pool)
{
    static gprof_submission submissions[OPS];
    static uint64_t starts[OPS];
    for (size_t op = 0; op < OPS; op++) {
        GPROF_SCOPE_NAMED(names[op % NAMES]);
        gprof_device_submit(queue, &kernels[op % NAMES], &submissions[op]);
        starts[op] = gprof_device_host_ns();
        if (op % 4 == 0) {
            gprof_pool_alloc(pool, names, op * 4096, 4096, "activation");
        }
    }
    for (size_t op = 0; op < OPS; op++) {
        const gprof_device_outcome outcome = {
            .size = sizeof outcome,
            .start_ticks = starts[op],
            .end_ticks = starts[op] + 20 + (step * OPS + op + 1) * 7 % 60,
        };
        gprof_device_complete(&submissions[op], &outcome);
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
    const gprof_device_info info = {.size = sizeof info, .name = "bench", .backend = "bench"};
    gprof_device device = 0;
    gprof_device_queue queue = 0;
    if (argc != 3 || gprof_init(&options) != GPROF_OK ||
        gprof_device_declare(&info, &device) != GPROF_OK ||
        gprof_device_queue_create(device, 0, &queue) != GPROF_OK) {
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < NAMES; i++) {
        char name[16];
        snprintf(name, sizeof name, "layer%zu", i);
        names[i] = gprof_name_register(name);
        kernels[i] = (gprof_device_work){
            .size = sizeof *kernels,
            .command = gprof_device_command_register(device, GPROF_RECORD_KERNEL, name, 0),
        };
    }
    const gprof_pool pool = gprof_pool_create("tensors");
    const uint64_t records = strtoull(argv[2], NULL, 10);
    for (uint64_t step = 0; step * RECORDS_A_STEP < records; step++) {
        gprof_step_begin(step);
        run_step(step, queue, pool);
        gprof_step_end();
    }
    gprof_device_queue_destroy(queue);
    return gprof_shutdown() == GPROF_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
