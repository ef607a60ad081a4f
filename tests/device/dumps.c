/* The dumps and the watchdog treat a declared device like any other. */
#include "dumps/dumps.h"
#include "device/device.h"

#include <math.h>

CORE_SUITE(dumps);

static float memory[64];

static gprof_submission launch_scale(npu on, float factor)
{
    const gprof_device_argument arguments[] = {
        {.name = "x", .type = "float*", .address = 0x1000, .bytes = sizeof memory},
        {.name = "factor", .type = "float", .value = &factor, .bytes = sizeof factor},
    };
    gprof_device_work work = kernel_on(on, "scale");
    work.shape = &(gprof_launch_shape){.dimensions = 1, .global = {64}};
    work.arguments = arguments;
    work.argument_count = 2;
    gprof_submission submission;
    gprof_device_submit(on.queue, &work, &submission);
    for (size_t i = 0; i < 64; i++) {
        memory[i] = (memory[i] + 1) * factor;
    }
    gprof_device_submitted(0);
    return submission;
}

Test(dumps, a_fault_lists_the_work_in_flight_and_the_allocations)
{
    start_dumps(GPROF_DUMP_LITE_EXCEPTION, "");
    const npu on = make_npu(GPROF_QUEUE_OUT_OF_ORDER);
    const npu other = make_npu(0);
    gprof_device_alloc(on.device, 0x1000, sizeof memory, 0);
    gprof_device_alloc(other.device, 0x1000, 8, 0);
    gprof_device_free(other.device, 0x1000, 8);
    gprof_step_begin(7);
    GPROF_SCOPE("norm");
    launch_scale(on, 2);
    gprof_submission done = launch(on, "done");
    gprof_device_complete(&done, NULL);
    const gprof_device_fault fault = {
        .size = sizeof fault, .name = "PAGE_FAULT", .address = 0x1200, .queue = on.queue};
    gprof_device_faulted(on.device, &fault);

    assert_count(count_dumps(), 1);
    const cJSON *manifest = read_manifest(0);
    assert_text(manifest, "error.name", "PAGE_FAULT");
    assert_length(manifest, "in_flight", 1);
    assert_text(manifest, "in_flight.0.name", "scale");
    assert_text(manifest, "in_flight.0.op", "norm");
    assert_number(manifest, "in_flight.0.step", 7);
    assert_number(manifest, "in_flight.0.global_size.0", 64);
    assert_number(manifest, "in_flight.0.arguments.1.as_float", 2);
    assert_length(manifest, "allocations", 1);
    assert_number(manifest, "allocations.0.bytes", sizeof memory);
}

Test(dumps, a_failed_command_is_blamed)
{
    start_dumps(GPROF_DUMP_LITE_EXCEPTION, "");
    const npu on = make_npu(0);
    launch(on, "innocent");
    gprof_submission bad = launch(on, "bad");
    gprof_device_complete(
        &bad, &(gprof_device_outcome){.size = sizeof(gprof_device_outcome), .status = 5});
    assert_text(read_manifest(0), "kernel", "bad");
    assert_number(read_manifest(0), "error.status", 5);
}

static _Atomic int polls;

static void poll_queue(gprof_device_queue queue, void *has_finished)
{
    if (has_finished) {
        gprof_device_fence_passed(queue, gprof_device_fence(queue));
    }
    polls++;
}

Test(dumps, the_watchdog_polls_and_reports_only_the_queue_that_hangs)
{
    start_dumps(GPROF_DUMP_LITE_EXCEPTION, "'hang_ms': 400");
    launch(make_npu_with((gprof_device_info){.poll = poll_queue, .user = memory}, 0), "unwatched");
    assert_eventually(polls > 0);
    const npu stuck = make_npu_with((gprof_device_info){.poll = poll_queue}, 0);
    launch(stuck, "spins");
    assert_eventually(count_files("d/*/manifest.json") > 0);

    const records *all = finish_dumps();
    assert_count(count_dumps(), 1);
    assert_text(read_manifest(0), "error.name", "hang");
    assert_length(read_manifest(0), "in_flight", 1);
    assert_text(read_manifest(0), "in_flight.0.name", "spins");
    assert_count(find_record(all, GPROF_RECORD_FAULT, "hang", 0)->fault.queue, stuck.queue);
}

static gprof_status wait_for_queue(gprof_device_queue queue, uint64_t timeout_ns, void *user)
{
    (void)timeout_ns;
    (void)user;
    gprof_device_fence_passed(queue, gprof_device_fence(queue));
    return GPROF_OK;
}

static gprof_status read_memory(gprof_device_queue queue, uint64_t address, size_t bytes, void *to,
                                void *on)
{
    (void)queue;
    assert_count(launch(*(npu *)on, "copy for the dump").correlation, 0);
    memcpy(to, (char *)memory + (address - 0x1000), bytes);
    return GPROF_OK;
}

Test(dumps, overflow_names_the_kernel_if_the_runtime_can_wait_and_read)
{
    start_dumps(GPROF_DUMP_OVERFLOW, "");
    static npu on;
    on = make_npu_with(
        (gprof_device_info){.wait = wait_for_queue, .read = read_memory, .user = &on}, 0);
    launch_scale(on, 2);
    launch_scale(on, INFINITY);
    const records *all = finish_dumps();
    assert_count(count_records(all, GPROF_RECORD_OVERFLOW, NULL), 1);
    assert_count(find_record(all, GPROF_RECORD_OVERFLOW, "scale", 0)->count, 64);
    assert_contains(find_record(all, GPROF_RECORD_OVERFLOW, "scale", 0)->dump.evidence,
                    "the argument factor");
    cr_assert(((const float *)dumped_values(0, "tensors.0.before"))[63] == 2);
}

Test(dumps, overflow_says_that_it_cannot_check_without_those)
{
    start_dumps(GPROF_DUMP_OVERFLOW | GPROF_DUMP_EXCEPTION, "");
    launch_scale(make_npu(0), INFINITY);
    cr_assert(has_note(finish_dumps(), "dump_unchecked", "no `wait` and `read`"));
    assert_count(count_dumps(), 0);
}
