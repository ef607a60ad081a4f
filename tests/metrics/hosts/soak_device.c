/* A made-up device for the soak. Every kernel has a name that was never used before. */
#include "soak.h"

#include <gprof/device.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define BUFFER_BYTES 4096

struct soak_worker {
    gprof_device_queue queue;
    gprof_device_command kernel;
    uint64_t address;
};

static gprof_device device;
static _Atomic uint64_t serial;

void soak_open(void)
{
    const gprof_device_info info = {.size = sizeof info, .name = "soak"};
    if (gprof_device_declare(&info, &device) != GPROF_OK) {
        abort();
    }
}

void soak_close(void)
{
}

soak_worker *soak_hire(void)
{
    soak_worker *worker = calloc(1, sizeof *worker);
    if (!worker || gprof_device_queue_create(device, 0, &worker->queue) != GPROF_OK) {
        abort();
    }
    worker->address = ++serial * BUFFER_BYTES;
    gprof_device_alloc(device, worker->address, BUFFER_BYTES, 0);
    return worker;
}

void soak_dismiss(soak_worker *worker)
{
    gprof_device_free(device, worker->address, BUFFER_BYTES);
    gprof_device_queue_destroy(worker->queue);
    free(worker);
}

void soak_compile(soak_worker *worker)
{
    const uint64_t number = ++serial;
    char name[64];
    snprintf(name, sizeof name, "fused_kernel_%" PRIu64, number);
    worker->kernel = gprof_device_command_register(device, GPROF_RECORD_KERNEL, name, number);
}

void soak_step(soak_worker *worker)
{
    const gprof_device_work work = {.size = sizeof work, .command = worker->kernel};
    gprof_submission submissions[SOAK_STEP];
    for (int i = 0; i < SOAK_STEP; i++) {
        gprof_device_submit(worker->queue, &work, &submissions[i]);
    }
    gprof_device_outcome outcome = {.size = sizeof outcome, .end_ticks = gprof_device_host_ns()};
    for (int i = 0; i < SOAK_STEP; i++) {
        outcome.start_ticks = outcome.end_ticks;
        outcome.end_ticks = gprof_device_host_ns();
        gprof_device_complete(&submissions[i], &outcome);
    }
}
