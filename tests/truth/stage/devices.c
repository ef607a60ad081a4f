/* Devices whose queues run each command for as long as the script says. */
#include "truth/stage/inside.h"

#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

typedef struct flight {
    gprof_submission submission;
    truth_interval times;
    struct flight *prev, *next;
} flight;

typedef struct queue {
    gprof_device_queue handle;
    flight *flights; /* oldest first */
    unsigned flight_count;
    uint64_t free_ns;
} queue;

static struct {
    gprof_device handle;
    queue queues[TRUTH_QUEUES];
    uint64_t live_bytes;
} devices[TRUTH_DEVICES];

static _Thread_local unsigned device_used;
static _Thread_local unsigned queue_used;

#define DEVICE_SHIFT 48 /* an address says whose it is */

void truth_use(unsigned device, unsigned queue_index)
{
    STAGE_NEEDS(device < TRUTH_DEVICES && queue_index < TRUTH_QUEUES);
    device_used = device;
    queue_used = queue_index;
}

static gprof_device this_device(void)
{
    gprof_device *handle = &devices[device_used].handle;
    if (*handle == 0) {
        char name[16];
        snprintf(name, sizeof name, "npu%u", device_used);
        const gprof_device_info info = {.size = sizeof info, .name = name};
        STAGE_NEEDS(gprof_device_declare(&info, handle) == GPROF_OK);
    }
    return *handle;
}

static queue *this_queue(void)
{
    queue *used = &devices[device_used].queues[queue_used];
    if (used->handle == 0) {
        STAGE_NEEDS(gprof_device_queue_create(this_device(), 0, &used->handle) == GPROF_OK);
    }
    return used;
}

static void harvest(queue *from)
{
    while (from->flights && from->flights->times.end_ns <= truth_now()) {
        flight *done = from->flights;
        const gprof_device_outcome outcome = {
            .size = sizeof outcome,
            .start_ticks = done->times.start_ns,
            .end_ticks = done->times.end_ns,
        };
        gprof_device_complete(&done->submission, &outcome);
        DL_DELETE(from->flights, done);
        from->flight_count--;
        free(done);
    }
}

void stage_harvest(void)
{
    for (size_t device = 0; device < TRUTH_DEVICES; device++) {
        for (size_t i = 0; i < TRUTH_QUEUES; i++) {
            harvest(&devices[device].queues[i]);
        }
    }
}

/* Returns the command's correlation. */
static uint64_t submit(truth_command command, uint64_t variant, gprof_device_work work, uint64_t ns)
{
    queue *to = this_queue();
    flight *made = calloc(1, sizeof *made);
    STAGE_NEEDS(made);
    work.size = sizeof work;
    work.command =
        gprof_device_command_register(this_device(), command.kind, command.name, variant);
    command.enqueue_ns = truth_now();
    stage_place(&command);
    gprof_device_submit(to->handle, &work, &made->submission);
    const uint64_t correlation = made->submission.correlation;

    uint64_t taken_ns = truth_now() + stage_setting.enqueue_ns;
    harvest(to);
    if (stage_setting.queue_depth && to->flights && to->flight_count >= stage_setting.queue_depth) {
        taken_ns = to->flights->times.end_ns + stage_setting.enqueue_ns;
    }
    made->times.start_ns = to->free_ns > taken_ns ? to->free_ns : taken_ns;
    made->times.end_ns = to->free_ns = made->times.start_ns + ns;
    DL_APPEND(to->flights, made);
    to->flight_count++;

    command.device_time = made->times;
    command.name = stage_keep(command.name);
    command.bytes = work.bytes;
    command.device = device_used;
    command.queue = queue_used;
    *STAGE_APPEND(commands, command_count) = command;
    if (command.step != TRUTH_NONE && stage_truth->steps[command.step].done_ns < to->free_ns) {
        stage_truth->steps[command.step].done_ns = to->free_ns;
    }
    stage_sleep_until(taken_ns);
    gprof_device_submitted(0);
    return correlation;
}

static void report_stall(gprof_device_stall stall, const char *name)
{
    stall.size = sizeof stall;
    stall.name = gprof_name_register(name);
    gprof_device_stalled(this_device(), &stall);
    stage_stalled((gprof_stall_cause)stall.cause, stall.start_ns);
}

static void await(gprof_device_stall stall, const char *name)
{
    queue *awaited = this_queue();
    stall.queue = awaited->handle;
    const uint64_t done_ns = awaited->free_ns > truth_now() ? awaited->free_ns : truth_now();
    stage_sleep_until(done_ns + stage_setting.wake_ns);
    report_stall(stall, name);
    harvest(awaited);
}

void truth_launch_variant(const char *name, uint64_t variant, uint64_t ns)
{
    submit((truth_command){.name = name, .kind = GPROF_RECORD_KERNEL}, variant,
           (gprof_device_work){0}, ns);
}

void truth_launch_sized(const char *name, uint64_t items, uint64_t ns)
{
    const gprof_launch_shape shape = {.dimensions = 1, .global = {items}};
    submit((truth_command){.name = name, .kind = GPROF_RECORD_KERNEL}, 0,
           (gprof_device_work){.shape = &shape}, ns);
}

void truth_launch(const char *name, uint64_t ns)
{
    truth_launch_variant(name, 0, ns);
}

void truth_transfer(gprof_direction direction, uint64_t bytes, uint64_t ns, bool blocking)
{
    const char *name = direction == GPROF_DIRECTION_TO_DEVICE ? "write"
                       : direction == GPROF_DIRECTION_TO_HOST ? "read"
                                                              : "copy";
    const gprof_device_work work = {
        .flags = blocking ? GPROF_WORK_BLOCKING : 0, .bytes = bytes, .direction = direction};
    gprof_device_stall stall = {.cause = GPROF_STALL_TRANSFER, .start_ns = truth_now()};
    stall.correlation =
        submit((truth_command){.name = name, .kind = GPROF_RECORD_COPY}, 0, work, ns);
    if (blocking) {
        await(stall, name);
    }
}

void truth_wait(void)
{
    await((gprof_device_stall){.cause = GPROF_STALL_WAIT, .start_ns = truth_now()}, "finish");
}

void truth_wait_all(void)
{
    const unsigned device_before = device_used;
    const unsigned queue_before = queue_used;
    for (device_used = 0; device_used < TRUTH_DEVICES; device_used++) {
        for (queue_used = 0; queue_used < TRUTH_QUEUES; queue_used++) {
            if (devices[device_used].queues[queue_used].flights) {
                truth_wait();
            }
        }
    }
    truth_use(device_before, queue_before);
}

void truth_stalled(gprof_stall_cause cause, uint64_t ns)
{
    const gprof_device_stall stall = {.cause = cause, .start_ns = truth_now()};
    truth_host(ns);
    report_stall(stall, cause == GPROF_STALL_BUILD ? "build" : "allocate");
}

uint64_t truth_alloc(uint64_t bytes)
{
    static uint64_t handed_out = 4096;
    const uint64_t address = (uint64_t)device_used << DEVICE_SHIFT | handed_out;
    handed_out += bytes;
    gprof_device_alloc(this_device(), address, bytes, 0);
    const uint64_t live = devices[device_used].live_bytes += bytes;
    uint64_t *peak = &stage_truth->peak_bytes[device_used];
    *peak = live > *peak ? live : *peak;
    return address;
}

void truth_free(uint64_t address, uint64_t bytes)
{
    gprof_device_free(devices[address >> DEVICE_SHIFT].handle, address, bytes);
    devices[address >> DEVICE_SHIFT].live_bytes -= bytes;
}
