/* What a dispatch stands for: a kernel with its registers, or one of HIP's transfers. And two GPUs.
 */
#include "checks.h"

HSA_SUITE(launches);

static void launch(gpu *device, const char *name, const void *arguments, size_t size)
{
    const hsa_kernel_dispatch_packet_t packet =
        gpu_packet(device, gpu_kernel(device, name), GPU_GROUP_SIZE, arguments, size);
    gpu_submit(device->queue, &packet);
}

Test(launches, have_their_registers_and_spills)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    float *values = gpu_floats(device, GPU_GROUP_SIZE, 1);
    gpu_scale(device, values, values, 2, GPU_GROUP_SIZE);
    launch(device, "crowded.kd", &values, sizeof values);
    gpu_finish(device);

    const records *all = finish();
    const gprof_launch_shape *roomy =
        &find_record(all, GPROF_RECORD_KERNEL, "scale", 0)->command.shape;
    const gprof_launch_shape *crowded =
        &find_record(all, GPROF_RECORD_KERNEL, "crowded", 0)->command.shape;
    cr_assert(roomy->vector_registers > 0 && roomy->scalar_registers > 0);
    assert_count(roomy->vector_spills + roomy->scalar_spills + crowded->scalar_spills, 0);
    cr_assert_gt(crowded->vector_registers, roomy->vector_registers);
    cr_assert_gt(crowded->vector_spills, 0);

    const char *members =
        text_of("\"vector_registers\":%u,\"scalar_registers\":%u,\"vector_spills\":%u,",
                crowded->vector_registers, crowded->scalar_registers, crowded->vector_spills);
    assert_contains(run_well(GPROFCTL " export " TRACE " --format jsonl").out, members);
    const cJSON *report = parse_json(run_well(GPROFCTL " report --json " TRACE).out);
    const char *kernels = keep(cJSON_PrintUnformatted(json_at(report, "kernels")));
    assert_contains(kernels, members);
    assert_contains(run_well(GPROFCTL " report " TRACE).out, "spills");
}

Test(launches, of_hips_own_kernels_are_transfers)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    const uint64_t there = (uintptr_t)gpu_alloc(device, device->device_pool, 4096);
    const uint64_t here = (uintptr_t)gpu_alloc(device, device->host_pool, 4096);
    const uint64_t copies[][6] = {{here, there, 10}, {there, here, 20}, {there, there + 64, 30}};
    for (size_t i = 0; i < 3; i++) {
        launch(device, "__amd_rocclr_copyBuffer.kd", copies[i], sizeof copies[i]);
    }
    const uint64_t fill[10] = {[2] = there, [5] = here, 1, 5, there + 60};
    launch(device, "__amd_rocclr_fillBufferAligned.kd", fill, sizeof fill);
    gpu_finish(device);

    const records *all = finish();
    const gprof_direction directions[] = {GPROF_DIRECTION_TO_DEVICE, GPROF_DIRECTION_TO_HOST,
                                          GPROF_DIRECTION_ON_DEVICE, GPROF_DIRECTION_NONE};
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 0);
    assert_count(count_timed(all, GPROF_RECORD_COPY), 4);
    for (size_t i = 0; i < 4; i++) {
        assert_count(find_record(all, GPROF_RECORD_COPY, NULL, i)->bytes, 10 * (i + 1));
        assert_count(find_record(all, GPROF_RECORD_COPY, NULL, i)->command.direction,
                     directions[i]);
    }
    cr_assert(end_of(all)->complete);
}

Test(launches, of_a_transfer_in_an_unknown_form_show_no_bytes_and_say_so)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    launch(device, "__amd_rocclr_copyNovel.kd", (const uint64_t[]){1, 2, 3}, 24);
    gpu_finish(device);

    const records *all = finish();
    assert_count(find_record(all, GPROF_RECORD_COPY, "__amd_rocclr_copyNovel", 0)->bytes, 0);
    assert_contains(find_record(all, GPROF_RECORD_NOTE, "hsa_transfer_size", 0)->detail,
                    "copyNovel");
}

/* Behind a small window the host would fault on them, so they stay unread. */
static uint64_t bytes_with_arguments_on_the_device(const char *small_bar)
{
    if (!GPU_IS_SIMULATED) {
        cr_skip_test("it sets the size of the simulated PCIe window");
    }
    setenv("SIMULATED_SMALL_BAR", small_bar, 1);
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    char *memory = gpu_alloc(device, device->device_pool, 4096);
    const uint64_t arguments[6] = {(uintptr_t)memory + 1024, (uintptr_t)memory + 2048, 77};
    GPU_CHECK(hsa_memory_copy(memory, arguments, sizeof arguments));
    hsa_kernel_dispatch_packet_t packet = gpu_packet(
        device, gpu_kernel(device, "__amd_rocclr_copyBuffer.kd"), GPU_GROUP_SIZE, NULL, 0);
    packet.kernarg_address = memory;
    gpu_submit(device->queue, &packet);
    gpu_finish(device);
    return find_record(finish(), GPROF_RECORD_COPY, "__amd_rocclr_copyBuffer", 0)->bytes;
}

Test(launches, have_arguments_that_are_read_from_device_memory)
{
    assert_count(bytes_with_arguments_on_the_device("0"), 77);
}

Test(launches, with_arguments_out_of_the_hosts_reach_do_no_harm)
{
    assert_count(bytes_with_arguments_on_the_device("1"), 0);
}

static hsa_status_t take_other(hsa_agent_t agent, void *context)
{
    gpu *other = context;
    hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
    GPU_CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    if (type != HSA_DEVICE_TYPE_GPU || agent.handle == other->agent.handle) {
        return HSA_STATUS_SUCCESS;
    }
    other->agent = agent;
    GPU_CHECK(hsa_queue_create(agent, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX, UINT32_MAX,
                               &other->queue));
    return HSA_STATUS_INFO_BREAK;
}

/* The simulated GPUs share one address space, so the second can run the first one's code. */
Test(launches, on_two_gpus_keep_their_devices_and_clocks)
{
    if (!GPU_IS_SIMULATED) {
        cr_skip_test("it needs the simulated driver's second GPU");
    }
    setenv("SIMULATED_TWO_GPUS", "1", 1);
    start_with(WORK, NULL);
    gpu devices[2] = {*gpu_open()};
    devices[1] = devices[0];
    cr_assert_eq(hsa_iterate_agents(take_other, &devices[1]), HSA_STATUS_INFO_BREAK);
    uint64_t times[3] = {monotonic_ns()};
    for (size_t i = 0; i < 2; i++) {
        gpu_spin(&devices[i], 2000, GPU_NO_SIGNAL);
        gpu_finish(&devices[i]);
        times[i + 1] = monotonic_ns();
    }

    const records *all = finish();
    const gprof_record *spins[2];
    assert_count(count_timed(all, GPROF_RECORD_KERNEL), 2);
    for (size_t i = 0; i < 2; i++) {
        spins[i] = find_record(all, GPROF_RECORD_KERNEL, "spin", i);
        const uint64_t middle = spins[i]->start_ns / 2 + spins[i]->end_ns / 2;
        cr_assert(times[i] < middle && middle < times[i + 1]);
    }
    cr_assert_neq(spins[0]->command.device, spins[1]->command.device);
    assert_count(count_records(all, GPROF_RECORD_DEVICE, NULL), 2);
}
