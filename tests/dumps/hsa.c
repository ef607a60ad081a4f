/* The dump switches on the real ROCr. */
#include "dumps/dumps.h"
#include "hsa/fixture/gpu.h"

#include <signal.h>
#include <unistd.h>

SCRATCH_SUITE(hsa);

#define COUNT GPU_GROUP_SIZE

Test(hsa, overflow_names_the_maker_and_data_holds_the_carrier)
{
    start_dumps(GPROF_DUMP_OVERFLOW | GPROF_DUMP_DATA, "'kernels': '*add*'");
    gpu *device = gpu_open();
    float *in = gpu_floats(device, COUNT, 10);
    float *scaled = gpu_floats(device, COUNT, 0);
    float *sum = gpu_floats(device, COUNT, 0);
    gprof_step_begin(3);
    gpu_scale(device, scaled, in, 2, COUNT);
    const gprof_range range = gprof_range_begin("attention");
    gpu_scale(device, scaled, in, 1e38f, COUNT);
    gprof_range_end(range);
    gpu_add(device, sum, scaled, in, COUNT);
    gpu_finish(device);

    assert_count(count_dumps(), 2);
    const cJSON *overflow = read_manifest(0);
    assert_text(overflow, "reason", "overflow");
    assert_text(overflow, "backend", "hsa");
    assert_text(overflow, "kernel", "scale");
    assert_text(overflow, "op", "attention");
    assert_number(overflow, "step", 3);
    assert_number(overflow, "overflow.inf", COUNT);
    cr_assert(((const float *)dumped_values(0, "tensors.0.before"))[5] == 20);
    assert_text(read_manifest(1), "kernel", GPU_ADD_NAME);
    assert_number(read_manifest(1), "tensors.0.after.inf", COUNT);
}

Test(hsa, views_divide_one_allocation)
{
    start_dumps(GPROF_DUMP_DATA, "");
    gpu *device = gpu_open();
    float *pool = gpu_floats(device, 4 * COUNT, 3);
    GPROF_SCOPE("op");
    gprof_tensor out = vector_of("y", pool, GPROF_DTYPE_FLOAT32, COUNT, GPROF_TENSOR_OUTPUT);
    const gprof_tensor in = vector_of("x", pool, GPROF_DTYPE_FLOAT32, COUNT, GPROF_TENSOR_INPUT);
    out.offset = 2 * COUNT * sizeof(float);
    assert_ok(gprof_tensor_view(&in));
    assert_ok(gprof_tensor_view(&out));
    gpu_scale(device, pool + 2 * COUNT, pool, 2, COUNT);

    const cJSON *manifest = read_manifest(0);
    assert_length(manifest, "tensors", 2);
    assert_text(manifest, "tensors.0.name", "y");
    assert_number(manifest, "tensors.0.shape.0", COUNT);
    assert_number(manifest, "tensors.0.after.min", 6);
    assert_number(manifest, "tensors.1.before.max", 3);
}

Test(hsa, work_behind_a_barrier_is_unchecked_and_a_hang, .timeout = 240)
{
    start_dumps(GPROF_DUMP_ALL, "'hang_ms': 1000");
    gpu *device = gpu_open();
    float *values = gpu_floats(device, COUNT, 1);
    const hsa_signal_t gate = gpu_signal(1);
    gpu_barrier(device, gate, GPU_NO_SIGNAL);
    gpu_scale(device, values, values, 2, COUNT);
    while (count_dumps() == 0) {
        usleep(10000);
    }
    hsa_signal_store_screlease(gate, 0);
    gpu_finish(device);

    assert_text(read_manifest(0), "error.name", "hang");
    assert_text(read_manifest(0), "in_flight.0.kind", "command");
    assert_text(read_manifest(0), "in_flight.1.name", "scale");
    cr_assert(has_note(finish_dumps(), "dump_unchecked", "scale"));
    assert_count(count_dumps(), 1);
}

Test(hsa, a_kernel_that_waits_for_the_host_is_given_up_on)
{
    start_dumps(GPROF_DUMP_DATA, "'wait_ms': 50");
    gpu *device = gpu_open();
    _Atomic uint32_t *flag = gpu_alloc(device, device->host_pool, sizeof *flag);
    *flag = 0;
    const hsa_kernel_dispatch_packet_t packet =
        gpu_packet(device, gpu_kernel(device, "poll.kd"), COUNT, &flag, sizeof flag);
    gpu_submit(device->queue, &packet);
    gpu_spin(device, 1, GPU_NO_SIGNAL);
    *flag = 1;
    gpu_finish(device);
    assert_count(count_dumps(), 0);

    assert_ok(gprof_configure_json("{\"dumps\": {\"directory\": \"d\", \"wait_ms\": 60000}}"));
    gpu_spin(device, 1, GPU_NO_SIGNAL);
    assert_count(count_dumps(), 1);
    const records *all = finish_dumps();
    cr_assert(has_note(all, "dump_unchecked", "dumps.wait_ms"));
    cr_assert(has_note(all, "dump_unchecked_total", ": 2"));
}

/* ROCr runs its blocking copies on the queue of the host's large copies within the device. */
Test(hsa, a_read_behind_a_copy_that_waits_for_the_host_is_given_up_on)
{
    start_dumps(GPROF_DUMP_DATA, "'wait_ms': 1000");
    gpu *device = gpu_open();
    const size_t bytes = 4 << 20;
    char *large = gpu_alloc(device, device->device_pool, 2 * bytes);
    float *values = gpu_floats(device, COUNT, 1);
    const hsa_signal_t gate = gpu_signal(1);
    const hsa_signal_t done = gpu_signal(1);
    GPU_CHECK(hsa_amd_memory_async_copy(large, device->agent, large + bytes, device->agent, bytes,
                                        1, &gate, done));
    gpu_scale(device, values, values, 2, COUNT);
    hsa_signal_store_screlease(gate, 0);
    gpu_wait(done);
    const char *manifest = keep(cJSON_PrintUnformatted(read_manifest(0)));
    assert_contains(manifest, "would not let it be read");
}

static const cJSON *fault_under(const char *switches)
{
    const ran result = run_host(HOST("hsa_dump_faults"), switches, "", "");
    cr_assert_eq(result.status, 128 + SIGABRT, "status %d\n%s", result.status, result.err);
    assert_count(count_dumps(), 1);
    assert_count(count_records(read_trace("trace.gprof"), GPROF_RECORD_FAULT, NULL), 1);
    const cJSON *manifest = read_manifest(0);
    assert_text(manifest, "error.address", "0x7000");
    assert_text(manifest, "in_flight.0.name", "scale");
    assert_text(manifest, "in_flight.0.op", "embedding");
    assert_number(manifest, "in_flight.0.step", 7);
    assert_text(manifest, "recent.0.name", GPU_ADD_NAME);
    cr_assert_lt(json_at(manifest, "nearest_allocation.fault_offset")->valuedouble, 0);
    return manifest;
}

Test(hsa, lite_exception_is_written_before_the_runtime_aborts)
{
    assert_number(fault_under("lite_exception"), "in_flight.0.arguments.2.as_float", 1.5);
}

Test(hsa, exception_names_the_kernel_and_keeps_its_buffers)
{
    const cJSON *manifest = fault_under("exception");
    assert_text(manifest, "kernel", "scale");
    assert_number(manifest, "tensors.0.before.max", 2);
    assert_count(count_files("d/*/program.bin"), 1);
}
