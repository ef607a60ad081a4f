/* synthesize TRACE RECORDS [paced]: writes a training run's trace faster than any device could, by
 * declaring one that does not exist. The writer compresses only while it keeps up, so with `paced`
 * this waits for it, and the whole trace is compressed as a real program's is.
 *
 * A step uploads a batch, runs a model's layers forwards and backwards, updates them, and waits to
 * read the loss. Ranges lie three deep: phase, layer and op. Each op launches a kernel, and some
 * forward ones keep a tensor until their backward op. The host is slower than the device, so there
 * is a gap to explain before most kernels. */
#include <gprof/gprof.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PACED_STEPS = 8,
    LAYERS = 16,
    OPS = 12, /* of a layer, in each direction */
    KEEPS_EVERY = 2,
    TENSOR_BYTES = 4096,
    LAUNCHES = 2 * LAYERS * OPS + LAYERS,
    COMMANDS = LAUNCHES + 2,
    RANGES = 4 + 2 * LAYERS + LAUNCHES,
    /* With the step's own, and its wait. */
    RECORDS_A_STEP = COMMANDS + RANGES + 2 * LAYERS * OPS / KEEPS_EVERY + 2
};

typedef struct op {
    gprof_name name;
    gprof_device_work work;
} op;

static gprof_device device;
static gprof_device_queue queue;
static gprof_pool pool;
static gprof_name layers[LAYERS];
static op ops[2][OPS]; /* forwards, and backwards */
static op update;
static op upload;
static op read_back;

static struct {
    gprof_submission submission;
    uint64_t ns;
} pending[COMMANDS];
static size_t pending_count;

static void submit(const op *next)
{
    gprof_device_submit(queue, &next->work, &pending[pending_count].submission);
    pending[pending_count++].ns = gprof_device_host_ns();
}

static void run_layer(size_t layer, int is_backward)
{
    GPROF_SCOPE_NAMED(layers[layer]);
    for (size_t i = 0; i < OPS; i++) {
        const size_t index = is_backward ? OPS - 1 - i : i;
        const uint64_t offset = (layer * OPS + index) * TENSOR_BYTES;
        GPROF_SCOPE_NAMED(ops[is_backward][index].name);
        if (index % KEEPS_EVERY == 0 && !is_backward) {
            gprof_pool_alloc(pool, layers, offset, TENSOR_BYTES, "activation");
        }
        submit(&ops[is_backward][index]);
        if (index % KEEPS_EVERY == 0 && is_backward) {
            gprof_pool_free(pool, layers, offset);
        }
    }
}

/* As on a real queue, a step's commands are known to have ended only when the host waits. */
static void wait_for_all(uint64_t step)
{
    const gprof_device_stall stall = {
        .size = sizeof stall, .start_ns = gprof_device_host_ns(), .queue = queue};
    uint64_t end_ns = 0;
    for (size_t i = 0; i < pending_count; i++) {
        const uint64_t start_ns = pending[i].ns > end_ns ? pending[i].ns : end_ns;
        end_ns = start_ns + 20 + (step * COMMANDS + i) * 7 % 60;
        gprof_device_complete(&pending[i].submission,
                              &(gprof_device_outcome){.size = sizeof(gprof_device_outcome),
                                                      .start_ticks = start_ns,
                                                      .end_ticks = end_ns});
    }
    pending_count = 0;
    gprof_device_stalled(device, &stall);
}

static void run_step(uint64_t step)
{
    gprof_range phase = gprof_phase_begin(GPROF_PHASE_DATA);
    submit(&upload);
    gprof_range_end(phase);
    for (int is_backward = 0; is_backward < 2; is_backward++) {
        phase = gprof_phase_begin(is_backward ? GPROF_PHASE_BACKWARD : GPROF_PHASE_FORWARD);
        for (size_t i = 0; i < LAYERS; i++) {
            run_layer(is_backward ? LAYERS - 1 - i : i, is_backward);
        }
        gprof_range_end(phase);
    }
    phase = gprof_phase_begin(GPROF_PHASE_UPDATE);
    for (size_t i = 0; i < LAYERS; i++) {
        GPROF_SCOPE_NAMED(update.name);
        submit(&update);
    }
    gprof_range_end(phase);
    submit(&read_back);
    wait_for_all(step);
}

static op op_named(const char *name, gprof_direction direction)
{
    const gprof_record_kind kind = direction ? GPROF_RECORD_COPY : GPROF_RECORD_KERNEL;
    return (op){gprof_name_register(name),
                {.size = sizeof(gprof_device_work),
                 .command = gprof_device_command_register(device, kind, name, 0),
                 .bytes = direction ? TENSOR_BYTES : 0,
                 .direction = direction}};
}

static void name_all(void)
{
    char name[32];
    for (size_t i = 0; i < LAYERS; i++) {
        snprintf(name, sizeof name, "layer%zu", i);
        layers[i] = gprof_name_register(name);
    }
    for (size_t i = 0; i < 2 * (size_t)OPS; i++) {
        snprintf(name, sizeof name, "op%zu%s", i / 2, i % 2 ? "_backward" : "");
        ops[i % 2][i / 2] = op_named(name, GPROF_DIRECTION_NONE);
    }
    update = op_named("sgd", GPROF_DIRECTION_NONE);
    upload = op_named("upload", GPROF_DIRECTION_TO_DEVICE);
    read_back = op_named("read", GPROF_DIRECTION_TO_HOST);
    pool = gprof_pool_create("tensors");
}

int main(int argc, char **argv)
{
    const gprof_options options = {
        .size = sizeof options,
        .config_json = "{\"opencl\": {\"attach\": false}, \"recording\": {\"wait_ms\": 60000}}",
        .output = argc >= 3 ? argv[1] : NULL,
        .profiling = GPROF_PROFILING_TRAINING_TRACE | GPROF_PROFILING_HOST |
                     GPROF_PROFILING_TASK_TIME | GPROF_PROFILING_MEMORY,
    };
    const gprof_device_info info = {.size = sizeof info, .name = "bench", .backend = "bench"};
    if (argc < 3 || gprof_init(&options) != GPROF_OK ||
        gprof_device_declare(&info, &device) != GPROF_OK ||
        gprof_device_queue_create(device, 0, &queue) != GPROF_OK) {
        return EXIT_FAILURE;
    }
    name_all();
    const uint64_t records = strtoull(argv[2], NULL, 10);
    for (uint64_t step = 0; step * RECORDS_A_STEP < records; step++) {
        gprof_step_begin(step);
        run_step(step);
        gprof_step_end();
        if (argc > 3 && step % PACED_STEPS == 0) {
            gprof_flush();
        }
    }
    gprof_device_queue_destroy(queue);
    return gprof_shutdown() == GPROF_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
