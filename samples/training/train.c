/* Trains a three-layer classifier, with gprof's steps and phases marked.
 *
 * It has a fault that real data loaders have: it uploads each sample of a batch by itself. The
 * report finds that, and --batched-upload mends it without changing the losses. */
#include "data.h"
#include "ops.h"

#include <argp.h>
#include <gprof/gprof.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH = 64,
    HIDDEN = 128,
    LAYERS = 3,
    LOG_EVERY = 20
};

static struct {
    long steps;
    float rate;
    bool batched_upload;
    const char *trace;
} settings = {.steps = 100, .rate = 0.1f};

static const struct argp_option options[] = {
    {"steps", 's', "N", 0, "train for N steps (100)", 0},
    {"rate", 'r', "RATE", 0, "the learning rate (0.1); 1e30 overflows", 0},
    {"batched-upload", 'b', NULL, 0, "upload each batch in one transfer", 0},
    {"profile", 'p', "TRACE", 0, "turn gprof on, and write this trace", 0},
    {0}};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    char *rest = "";
    switch (key) {
    case 's':
        settings.steps = strtol(value, &rest, 10);
        break;
    case 'r':
        settings.rate = strtof(value, &rest);
        break;
    case 'b':
        settings.batched_upload = true;
        break;
    case 'p':
        settings.trace = value;
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    if (*rest != '\0') {
        argp_error(state, "'%s' is not a number", value);
    }
    return 0;
}

static layer new_layer(int inputs, int outputs)
{
    static float weights[HIDDEN * HIDDEN];
    static const float zeros[HIDDEN];
    for (int i = 0; i < inputs * outputs; i++) {
        weights[i] = data_random() * sqrtf(6.0f / inputs);
    }
    const layer made = {tensor_new("weight", inputs, outputs), tensor_new("bias", 1, outputs)};
    tensor_write(made.weight, 0, inputs, weights, true);
    tensor_write(made.bias, 0, 1, zeros, true);
    return made;
}

static void free_layer(layer freed)
{
    tensor_free(freed.weight);
    tensor_free(freed.bias);
}

static void load_batch(long step, tensor inputs, tensor labels)
{
    /* Reading the loss waits for the device, so no slot is still in use when its turn comes. */
    static struct staging {
        float features[BATCH][FEATURES];
        int labels[BATCH];
    } slots[LOG_EVERY];
    struct staging *slot = &slots[step % LOG_EVERY];

    GPROF_SCOPE("load_batch");
    for (int row = 0; row < BATCH; row++) {
        const sample *picked = data_pick();
        slot->labels[row] = picked->label;
        if (settings.batched_upload) {
            memcpy(slot->features[row], picked->features, sizeof picked->features);
        } else {
            tensor_write(inputs, row, 1, picked->features, true);
        }
    }
    if (settings.batched_upload) {
        tensor_write(inputs, 0, BATCH, slot->features, false);
    }
    tensor_write(labels, 0, BATCH, slot->labels, false);
}

/* Fills in each later layer's input, and returns the logits. */
static tensor forward(const layer model[LAYERS], tensor inputs[LAYERS])
{
    for (int i = 0; i + 1 < LAYERS; i++) {
        const tensor sums = op_linear(inputs[i], model[i]);
        inputs[i + 1] = op_relu(sums);
        tensor_free(sums);
    }
    return op_linear(inputs[LAYERS - 1], model[LAYERS - 1]);
}

/* Frees `dy` and the inputs as it is done with them. */
static void backward(const layer model[LAYERS], const tensor inputs[LAYERS], tensor dy,
                     layer gradients[LAYERS])
{
    for (int i = LAYERS - 1; i >= 0; i--) {
        const tensor upstream = dy;
        gradients[i] = op_linear_grad_parameters(inputs[i], upstream);
        if (i > 0) {
            const tensor dx = op_linear_grad_input(upstream, model[i]);
            dy = op_relu_grad(dx, inputs[i]);
            tensor_free(dx);
        }
        tensor_free(upstream);
        tensor_free(inputs[i]);
    }
}

static void train_step(long step, const layer model[LAYERS])
{
    gprof_step_begin(step);

    gprof_range phase = gprof_phase_begin(GPROF_PHASE_DATA);
    tensor inputs[LAYERS] = {tensor_new("inputs", BATCH, FEATURES)};
    const tensor labels = tensor_new("labels", BATCH, 1);
    load_batch(step, inputs[0], labels);
    gprof_range_end(phase);

    phase = gprof_phase_begin(GPROF_PHASE_FORWARD);
    tensor dlogits;
    const tensor logits = forward(model, inputs);
    const tensor loss = op_cross_entropy(logits, labels, &dlogits);
    tensor_free(logits);
    tensor_free(labels);
    gprof_range_end(phase);

    phase = gprof_phase_begin(GPROF_PHASE_BACKWARD);
    layer gradients[LAYERS];
    backward(model, inputs, dlogits, gradients);
    gprof_range_end(phase);

    phase = gprof_phase_begin(GPROF_PHASE_UPDATE);
    for (int i = 0; i < LAYERS; i++) {
        op_sgd(model[i].weight, gradients[i].weight, settings.rate);
        op_sgd(model[i].bias, gradients[i].bias, settings.rate);
        free_layer(gradients[i]);
    }
    gprof_range_end(phase);

    if (step % LOG_EVERY == 0 || step == settings.steps - 1) {
        GPROF_SCOPE("read_loss");
        float value = 0;
        tensor_read(loss, &value);
        printf("step %4ld  loss %.4f\n", step, value);
    }
    tensor_free(loss);
    gprof_step_end();
}

/* Before the queue is made, and even with no switch on, so that one can be flipped later. */
static void start_gprof(void)
{
    gprof_options chosen = {.size = sizeof chosen, .output = settings.trace};
    if (settings.trace) {
        chosen.profiling = GPROF_PROFILING_TRAINING_TRACE | GPROF_PROFILING_HOST |
                           GPROF_PROFILING_DEVICE | GPROF_PROFILING_MEMORY;
    }
    if (gprof_init(&chosen) != GPROF_OK) {
        fprintf(stderr, "train: gprof: %s\n", gprof_last_error());
    }
}

int main(int argc, char **argv)
{
    const struct argp parser = {.options = options, .parser = parse_option};
    argp_parse(&parser, argc, argv, 0, NULL, NULL);

    start_gprof();
    printf("training on %s\n", runtime_open());
    data_generate();

    const int widths[LAYERS + 1] = {FEATURES, HIDDEN, HIDDEN, CLASSES};
    layer model[LAYERS];
    for (int i = 0; i < LAYERS; i++) {
        model[i] = new_layer(widths[i], widths[i + 1]);
    }
    for (long step = 0; step < settings.steps; step++) {
        train_step(step, model);
    }
    for (int i = 0; i < LAYERS; i++) {
        free_layer(model[i]);
    }

    runtime_close();
    gprof_shutdown();
    return EXIT_SUCCESS;
}
