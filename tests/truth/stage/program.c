#include "truth/stage/program.h"

#include <stdio.h>

#define WEIGHT_BYTES (UINT64_C(64) << 20)
#define BATCH_BYTES (UINT64_C(1) << 20)
#define LOADER_LIMIT 4

truth_shape truth_plain(void)
{
    return (truth_shape){.steps = 40,
                         .marked = true,
                         .layers = 2,
                         .ranges = true,
                         .devices = 1,
                         .queues = 1,
                         .kernel_ns = 200 * US,
                         .launch_ns = 5 * US,
                         .prepare_ns = 20 * US,
                         .wait_every = 1};
}

static uint64_t up_to(uint64_t *state, double chance, unsigned least_us, unsigned most_us)
{
    return truth_chance(state, chance) ? truth_between(state, least_us, most_us) * US : 0;
}

truth_shape truth_draw(uint64_t seed)
{
    uint64_t state = seed;
    truth_shape shape = {.seed = seed};
    shape.steps = truth_between(&state, 30, 90);
    shape.marked = truth_chance(&state, 0.7);
    shape.named = truth_chance(&state, 0.5);
    shape.trains = truth_chance(&state, 0.3);
    shape.prefill = !shape.trains && truth_chance(&state, 0.5) ? truth_between(&state, 5, 12) : 0;
    shape.prefill_by = truth_between(&state, 3, 12);
    shape.layers = truth_between(&state, 1, 4);
    shape.ranges = shape.trains || truth_chance(&state, 0.75);
    shape.worker = shape.trains && truth_chance(&state, 0.4);
    shape.loaders = shape.trains && truth_chance(&state, 0.3) ? truth_between(&state, 1, 2) : 0;
    shape.devices = shape.layers > 1 && truth_chance(&state, 0.25) ? 2 : 1;
    shape.queues = shape.layers > shape.devices && truth_chance(&state, 0.25) ? 2 : 1;
    shape.kernel_ns = (20 * US) << truth_between(&state, 0, 5);
    shape.launch_ns = truth_between(&state, 2, 30) * US;
    shape.prepare_ns = truth_between(&state, 10, 400) * US;
    shape.between_ns = up_to(&state, 0.4, 5, 200);
    shape.upload_ns = up_to(&state, 0.5, 20, 300);
    shape.wait_every = (const unsigned[]){1, 1, 1, 1, 5, 0}[truth_between(&state, 0, 5)];
    shape.reads_back = truth_chance(&state, 0.5);
    shape.load_ns = up_to(&state, 0.6, 5000, 150000);
    shape.build_ns = up_to(&state, 0.6, 20000, 300000);
    shape.uneven = truth_chance(&state, 0.35) ? 0.4 * truth_uniform(&state) : 0;
    shape.growth = truth_chance(&state, 0.2) ? 0.5 * truth_uniform(&state) : 0;
    shape.jitter = 0.08 * truth_uniform(&state);
    shape.drift = 0.02 * truth_uniform(&state);
    shape.memory = 0.8 * truth_uniform(&state);
    return shape;
}

/* The state of the script's process. */
static const truth_shape *shape;
static uint64_t noise;
static double drift;
static double step_size;
static bool is_prefill;
static bool has_ended;

static uint64_t drawn(const char *name, double ns, bool is_kernel)
{
    const char *slow = shape->slow ? shape->slow : "";
    const bool is_slow = strcmp(slow, name) == 0 || strcmp(slow, "everything") == 0 ||
                         (is_kernel && strcmp(slow, "kernels") == 0) ||
                         (is_kernel && is_prefill && strcmp(slow, "prefill") == 0);
    const double factor = exp(drift + shape->jitter * truth_normal(&noise));
    return (uint64_t)(ns * factor * (is_slow ? 1 + shape->slow_by : 1));
}

static void enter(const char *name)
{
    if (shape->ranges) {
        truth_range_begin(name, NULL);
    }
}

static void leave(void)
{
    if (shape->ranges) {
        truth_range_end();
    }
}

static void enter_phase(gprof_phase phase)
{
    if (shape->ranges && shape->trains) {
        truth_phase_begin(phase);
    }
}

static void leave_phase(void)
{
    if (shape->trains) {
        leave();
    }
}

static void launch(const char *name)
{
    uint64_t state = shape->seed;
    for (const char *letter = name; *letter; letter++) {
        state = state * 131 + (unsigned char)*letter;
    }
    const double ns = (double)shape->kernel_ns * exp2(2 * truth_uniform(&state) - 1) * step_size;
    truth_host(drawn("launch", (double)shape->launch_ns, false));
    truth_launch_variant(name, shape->variant, drawn(name, ns, true));
}

static void run_layer(unsigned layer, bool backwards)
{
    char name[32];
    snprintf(name, sizeof name, "layer%u", layer);
    truth_use(layer % shape->devices, layer / shape->devices % shape->queues);
    enter(name);
    enter("attention");
    launch(backwards ? "scores_grad" : is_prefill ? "prefill_scores" : "decode_scores");
    leave();
    enter("mlp");
    launch(backwards ? "norm_grad" : "norm");
    launch(backwards ? "matmul_grad" : "matmul");
    leave();
    leave();
    truth_use(0, 0);
}

static void run_backwards(const void *unused)
{
    (void)unused;
    for (unsigned layer = shape->layers; layer-- > 0;) {
        run_layer(layer, true);
    }
}

static void load_batches(const void *unused)
{
    (void)unused;
    while (!has_ended) {
        truth_phase_begin(GPROF_PHASE_DATA);
        truth_host(7 * shape->kernel_ns * shape->layers);
        truth_range_end();
    }
}

static bool is_due(unsigned every, unsigned step)
{
    return every != 0 && step % every == every - 1;
}

static void plant_faults(unsigned step)
{
    if (is_due(shape->stall.every, step)) {
        enter("checkpoint");
        truth_host(shape->stall.amount);
        leave();
    }
    if (is_due(shape->rebuild.every, step)) {
        truth_stalled(GPROF_STALL_BUILD, shape->rebuild.amount);
    }
    if (is_due(shape->leak.every, step)) {
        truth_alloc(shape->leak.amount);
    }
    if (step != 0 && step == shape->dies_in) {
        truth_die();
    }
}

static void train(void)
{
    enter_phase(GPROF_PHASE_BACKWARD);
    if (shape->worker) {
        truth_join(truth_spawn(run_backwards, NULL));
    } else {
        run_backwards(NULL);
    }
    leave_phase();
    enter_phase(GPROF_PHASE_UPDATE);
    launch("sgd");
    leave_phase();
}

static void run_step(unsigned step)
{
    truth_step_begin(is_prefill ? "prefill" : "decode", shape->marked, shape->named);
    if (step == 0 && shape->build_ns) {
        truth_stalled(GPROF_STALL_BUILD, shape->build_ns);
    }
    plant_faults(step);
    enter_phase(GPROF_PHASE_DATA);
    enter("prepare");
    truth_host(drawn("prepare", (double)shape->prepare_ns, false));
    if (shape->upload_ns) {
        truth_transfer(GPROF_DIRECTION_TO_DEVICE, BATCH_BYTES,
                       drawn("write", (double)shape->upload_ns, false), false);
    }
    leave();
    leave_phase();
    enter_phase(GPROF_PHASE_FORWARD);
    enter("model");
    for (unsigned layer = 0; layer < shape->layers; layer++) {
        run_layer(layer, false);
    }
    leave();
    leave_phase();
    if (shape->trains) {
        train();
    }
    if (is_due(shape->wait_every, step)) {
        if (shape->reads_back) {
            truth_transfer(GPROF_DIRECTION_TO_HOST, 4, 3 * US, true);
        }
        truth_wait_all();
    }
    truth_step_end();
    truth_host(drawn("between", (double)shape->between_ns, false));
}

static void run_steps(void)
{
    uint64_t sizes = ~shape->seed;
    drift = shape->drift * truth_normal(&noise);
    for (unsigned step = 0; step < shape->steps; step++) {
        const double fresh = sqrt(1 - shape->memory * shape->memory) * truth_normal(&noise);
        drift = shape->memory * drift + shape->drift * fresh;
        is_prefill = shape->prefill && step % shape->prefill == 0;
        step_size = (is_prefill ? shape->prefill_by : 1) *
                    (1 + shape->uneven * (2 * truth_uniform(&sizes) - 1)) *
                    (1 + shape->growth * step / shape->steps);
        if (shape->hole_steps && step == shape->hole_from) {
            truth_pause();
        }
        run_step(step);
        if (shape->hole_steps && step + 1 == shape->hole_from + shape->hole_steps) {
            truth_resume();
        }
    }
}

static void run_program(const void *argument)
{
    shape = argument;
    noise = shape->seed << 32 ^ (shape->run + 1) * UINT64_C(0xd1342543de82ef95);
    uint64_t weights[TRUTH_DEVICES] = {0};
    for (unsigned device = shape->devices; device-- > 0;) {
        truth_use(device, 0);
        weights[device] = truth_alloc(WEIGHT_BYTES * (device + 1));
        if (shape->load_ns) {
            truth_transfer(GPROF_DIRECTION_TO_DEVICE, WEIGHT_BYTES, shape->load_ns, true);
        }
    }
    truth_thread *loaders[LOADER_LIMIT] = {0};
    for (unsigned i = 0; i < shape->loaders && i < LOADER_LIMIT; i++) {
        loaders[i] = truth_spawn(load_batches, NULL);
    }
    run_steps();
    truth_wait_all();
    has_ended = true;
    for (unsigned i = 0; i < LOADER_LIMIT && loaders[i]; i++) {
        truth_join(loaders[i]);
    }
    for (unsigned device = 0; device < shape->devices; device++) {
        truth_free(weights[device], WEIGHT_BYTES * (device + 1));
    }
}

const truth *truth_run(const truth_shape *given, const char *path)
{
    return truth_play(path, &given->setting, run_program, given);
}
