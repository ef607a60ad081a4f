/* The dumps on CUDA: faults, hangs and NaN. */
#include "cuda/checks.h"

#include <glob.h>

SCRATCH_SUITE(dumps);

#define ELEMENTS 32

static void start_dumping(uint64_t dump, const char *more)
{
    gpu_open();
    start_recording(GPROF_PROFILING_HOST, text_of("\"dumps\": {\"directory\": \"d\"%s}", more));
    assert_ok(gprof_enable_dump(dump));
}

static cJSON *only_manifest(void)
{
    glob_t found;
    cr_assert_eq(glob("d/*/manifest.json", 0, NULL, &found), 0, "there is no dump");
    assert_count(found.gl_pathc, 1);
    cJSON *manifest = parse_json(read_file(found.gl_pathv[0], NULL));
    globfree(&found);
    return manifest;
}

#define assert_text(root, path, expected) \
    cr_assert_str_eq(json_at(root, path)->valuestring, expected)

/* Whatever comes after the bad launch is taken or refused, depending on how soon the device gets
 * there. */
static int launch_good_bad_good(handle bad)
{
    gpu_add(gpu.stream, 1);
    CU(cuStreamSynchronize, gpu.stream);
    gpu_launch(gpu.spin, gpu.stream, 1, 0);
    gprof_range range = gprof_range_begin("embedding");
    gpu_launch(bad, gpu.stream, 8, 77);
    gprof_range_end(range);
    gpu_try_launch(gpu.spin, gpu.stream, 1, 0);
    return cu.cuStreamSynchronize(gpu.stream);
}

Test(dumps, lite_exception_lists_the_suspects_of_an_illegal_address)
{
    start_dumping(GPROF_DUMP_LITE_EXCEPTION, "");
    gpu_add(gpu.stream, 1);
    CU(cuStreamSynchronize, gpu.stream);
    gpu_close_gate(gpu.stream);
    gprof_range range = gprof_range_begin("embedding");
    gpu_launch(gpu.add, gpu.stream, 8, 77);
    gprof_range_end(range);
    gpu_add(gpu.stream, 1);
    gpu_open_gate();
    while (cu.cuStreamQuery(gpu.stream) == GPROF_CU_NOT_READY) {
    }
    const cJSON *manifest = only_manifest();
    assert_text(manifest, "error.name", "CUDA_ERROR_ILLEGAL_ADDRESS");
    assert_count(cJSON_GetArraySize(json_at(manifest, "in_flight")), 3);
    assert_text(manifest, "in_flight.1.op", "embedding");
    assert_text(manifest, "in_flight.1.arguments.0.kind", "value");
    assert_text(manifest, "in_flight.2.arguments.0.kind", "pointer");
    assert_text(manifest, "recent.0.name", "add");
    cr_assert_not(cJSON_IsString(cJSON_GetObjectItem(manifest, "kernel")), "it must not guess");
}

Test(dumps, exception_names_the_kernel_of_an_illegal_address)
{
    start_dumping(GPROF_DUMP_EXCEPTION, "");
    assert_count(launch_good_bad_good(gpu.add), 700);
    const cJSON *manifest = only_manifest();
    assert_text(manifest, "kernel", "add");
    assert_text(manifest, "op", "embedding");
}

Test(dumps, exception_names_the_kernel_of_a_failed_assert)
{
    start_dumping(GPROF_DUMP_EXCEPTION, "");
    assert_count(launch_good_bad_good(gpu.fail), 710);
    const cJSON *manifest = only_manifest();
    assert_text(manifest, "kernel", "fail");
    assert_text(manifest, "error.name", "CUDA_ERROR_ASSERT");
}

Test(dumps, a_graphs_fault_is_not_laid_on_the_next_kernel)
{
    start_dumping(GPROF_DUMP_EXCEPTION, "");
    CU(cuStreamBeginCapture_v2, gpu.stream, 0);
    gpu_launch(gpu.add, gpu.stream, 8, 1);
    CU(cuGraphLaunch, gpu_end_capture(), gpu.stream);
    assert_count(gpu_try_launch(gpu.spin, gpu.stream, 1, 0), 700);
    assert_text(only_manifest(), "kernel", "cuGraphLaunch");
}

Test(dumps, a_fault_that_the_host_never_asks_about_is_dumped)
{
    start_dumping(GPROF_DUMP_LITE_EXCEPTION, "");
    gpu_launch(gpu.add, gpu.stream, 8, 1);
    for (int tries = 0; count_files("d/*/manifest.json") == 0 && tries < 1000; tries++) {
        nap_ms(10);
        gprof_flush();
    }
    assert_text(only_manifest(), "kernel", "add");
}

Test(dumps, a_kernel_that_never_ends_is_a_hang_and_one_that_nobody_waits_for_is_not)
{
    start_dumping(GPROF_DUMP_LITE_EXCEPTION, ", \"hang_ms\": 400");
    gpu_add(gpu.stream, 1);
    gpu_add(GPROF_CU_THREAD_STREAM, 1);
    nap_ms(1000);
    assert_count(count_files("d/*/manifest.json"), 0);
    gpu_close_gate(gpu.stream);
    for (int tries = 0; count_files("d/*/manifest.json") == 0 && tries < 2000; tries++) {
        nap_ms(10);
    }
    gpu_open_gate();
    assert_text(only_manifest(), "kernel", "gate");
}

/* Squares the floats at one offset of the device's memory into those at another. */
static void square(const char *op, uint64_t from, uint64_t to, bool has_views)
{
    gprof_range range = gprof_range_begin(op);
    for (int is_output = 0; has_views && is_output < 2; is_output++) {
        assert_ok(gprof_tensor_view(&(gprof_tensor){
            .size = sizeof(gprof_tensor),
            .name = is_output ? "y" : "x",
            .handle = (const void *)(uintptr_t)(gpu.memory + (is_output ? to : from)),
            .dtype = GPROF_DTYPE_FLOAT32,
            .role = is_output ? GPROF_TENSOR_OUTPUT : GPROF_TENSOR_INPUT,
            .rank = 1,
            .shape = {ELEMENTS}}));
    }
    uint64_t both[] = {0, gpu.memory + from, gpu.memory + to};
    CU(cuLaunchKernel, gpu.square, 1, 1, 1, ELEMENTS, 1, 1, 0, gpu.stream, (void *[]){both}, NULL);
    gprof_range_end(range);
}

static void fill_input(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    CU(cuMemsetD32Async, gpu.memory, bits, ELEMENTS, gpu.stream);
}

Test(dumps, overflow_finds_the_maker_through_pointers_inside_a_struct)
{
    start_dumping(GPROF_DUMP_OVERFLOW, "");
    fill_input(1e15F);
    square("first", 0, 1024, true);
    square("second", 1024, 2048, true);
    square("third", 2048, 3072, true);
    square("untyped", 3072, 4096, false);
    const records *all = finish_recording();
    const gprof_verdict verdicts[] = {GPROF_VERDICT_CLEAN, GPROF_VERDICT_MADE,
                                      GPROF_VERDICT_CARRIED, GPROF_VERDICT_UNCHECKED};
    for (size_t i = 0; i < 4; i++) {
        const gprof_record *check = find_record(all, GPROF_RECORD_CHECK, "square", i);
        assert_count(check->dump.verdict, verdicts[i]);
    }
    const cJSON *manifest = only_manifest();
    assert_text(manifest, "op", "second");
    assert_text(manifest, "overflow.tensor", "y");
    assert_text(manifest, "arguments.2.name", "arg0+16");
}

Test(dumps, data_has_a_kernels_input_and_output)
{
    start_dumping(GPROF_DUMP_DATA, "");
    fill_input(3);
    square("only", 0, 1024, true);
    assert_ok(gprof_shutdown());
    const cJSON *manifest = only_manifest();
    assert_count(json_at(manifest, "tensors.0.before.max")->valuedouble, 3);
    assert_count(json_at(manifest, "tensors.1.after.min")->valuedouble, 9);
}

Test(dumps, nothing_waits_or_reads_during_a_capture)
{
    start_dumping(GPROF_DUMP_OVERFLOW | GPROF_DUMP_EXCEPTION, "");
    handle other = gpu_new_stream();
    fill_input(1e30F);
    CU(cuStreamBeginCapture_v2, gpu.stream, 0);
    square("captured", 0, 1024, true);
    gpu_close_gate(other);
    handle graph = gpu_end_capture();
    gpu_open_gate();
    CU(cuGraphLaunch, graph, gpu.stream);
    gpu_sum();
    const records *all = finish_recording();
    assert_contains(find_record(all, GPROF_RECORD_CHECK, "gate", 0)->dump.unchecked, "captured");
    assert_contains(find_record(all, GPROF_RECORD_CHECK, "square", 0)->dump.unchecked,
                    "in a graph");
}

Test(dumps, a_kernel_that_waits_for_the_host_is_given_up_on)
{
    start_dumping(GPROF_DUMP_OVERFLOW, ", \"wait_ms\": 100");
    gpu_close_gate(gpu.stream);
    square("behind", 0, 1024, true);
    gpu_open_gate();
    CU(cuStreamSynchronize, gpu.stream);
    assert_ok(gprof_configure_json("{\"dumps\": {\"wait_ms\": 20000}}"));
    square("after", 0, 1024, true);
    const records *all = finish_recording();
    assert_contains(find_record(all, GPROF_RECORD_CHECK, "square", 0)->dump.unchecked, "deadlock");
    assert_count(find_record(all, GPROF_RECORD_CHECK, "square", 1)->dump.verdict,
                 GPROF_VERDICT_CLEAN);
}
