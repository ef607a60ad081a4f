/* A runtime tells gprof of a device of its own. The "NPU" here is a thread with a 25 MHz clock.
 *
 *   gprofctl run -- build/samples/device
 */
#include <gprof/gprof.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LAYERS = 4,
    WIDTH = 1 << 16,
    NS_PER_TICK = 40
};

typedef struct job {
    float factor;
    int is_timed;
    uint64_t start_ticks;
    uint64_t end_ticks;
    gprof_submission submission;
} job;

static float activations[WIDTH];

/* What follows, up to the runtime, stands for the hardware and its driver. */

static uint64_t npu_ticks(void)
{
    return gprof_device_host_ns() / NS_PER_TICK + 123456789;
}

static void *npu_run(void *batch)
{
    job *jobs = batch;
    for (job *next = jobs; next < jobs + LAYERS; next++) {
        next->start_ticks = next->is_timed ? npu_ticks() : 0;
        for (size_t i = 0; i < WIDTH; i++) {
            activations[i] = activations[i] * next->factor + 1;
        }
        next->end_ticks = next->is_timed ? npu_ticks() : 0;
    }
    return NULL;
}

/* The runtime. */

static gprof_device device;
static gprof_device_queue queue;
static gprof_device_command scale;
static gprof_name layer_names[LAYERS];

static gprof_status load(void)
{
    const gprof_device_info info = {
        .size = sizeof info, .name = "Toy NPU", .backend = "toy", .ns_per_tick = NS_PER_TICK};
    const gprof_status status = gprof_device_declare(&info, &device);
    scale = gprof_device_command_register(device, GPROF_RECORD_KERNEL, "scale", 0);
    gprof_device_alloc(device, (uintptr_t)activations, sizeof activations, 0);
    for (int i = 0; i < LAYERS; i++) {
        char name[32];
        snprintf(name, sizeof name, "layer%d", i);
        layer_names[i] = gprof_name_register(name);
    }
    return status == GPROF_OK ? gprof_device_queue_create(device, 0, &queue) : status;
}

static void submit(job *jobs)
{
    const gprof_launch_shape shape = {.dimensions = 1, .global = {WIDTH}};
    const gprof_device_work work = {.size = sizeof work, .command = scale, .shape = &shape};
    for (int i = 0; i < LAYERS; i++) {
        GPROF_SCOPE_NAMED(layer_names[i]);
        jobs[i].factor = 0.5f;
        jobs[i].is_timed = gprof_device_submit(queue, &work, &jobs[i].submission);
        gprof_device_submitted(0);
    }
}

static void infer(void)
{
    job jobs[LAYERS];
    submit(jobs);
    const uint64_t fence = gprof_device_fence(queue);
    pthread_t npu;
    if (pthread_create(&npu, NULL, npu_run, jobs) != 0) {
        abort();
    }
    const gprof_device_stall wait = {
        .size = sizeof wait, .start_ns = gprof_device_host_ns(), .queue = queue};
    pthread_join(npu, NULL);
    gprof_device_stalled(device, &wait);

    const uint64_t before = gprof_device_host_ns();
    const uint64_t ticks = npu_ticks();
    gprof_device_sync_clock(device, ticks, before, gprof_device_host_ns());
    for (job *done = jobs; done < jobs + LAYERS; done++) {
        if (done->is_timed) {
            const gprof_device_outcome outcome = {.size = sizeof outcome,
                                                  .start_ticks = done->start_ticks,
                                                  .end_ticks = done->end_ticks};
            gprof_device_complete(&done->submission, &outcome);
        }
    }
    gprof_device_fence_passed(queue, fence);
}

int main(void)
{
    if (gprof_init(NULL) < GPROF_OK || load() != GPROF_OK) {
        fprintf(stderr, "gprof: %s\n", gprof_last_error());
        return EXIT_FAILURE;
    }
    for (uint64_t step = 0; step < 20; step++) {
        gprof_step_begin(step);
        infer();
        gprof_step_end();
    }
    printf("%g\n", (double)activations[0]);
    gprof_device_queue_destroy(queue);
    gprof_device_free(device, (uintptr_t)activations, sizeof activations);
    return gprof_shutdown() == GPROF_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
