/* The `data` dump on OpenCL. */
#include "dumps/kernels.h"

#include <pthread.h>
#include <unistd.h>

SCRATCH_SUITE(data);

Test(data, holds_the_chosen_launch_with_its_values_geometry_and_program)
{
    start_opencl(GPROF_DUMP_DATA, "'kernels': 'sca*', 'steps': '3'");
    cl_mem in = new_floats(0, 1);
    cl_mem out = new_floats(0, 0);
    for (int step = 2; step <= 4; step++) {
        gprof_step_begin((uint64_t)step);
        GPROF_SCOPE("layer");
        launch_map("scale", out, in, (float)step + 0.5f, ITEMS);
        launch_map("shift", out, out, 1, ITEMS);
    }
    assert_count(count_dumps(), 1);
    const cJSON *manifest = read_manifest(0);
    assert_text(manifest, "reason", "data");
    assert_text(manifest, "kernel", "scale");
    assert_text(manifest, "op", "layer");
    assert_number(manifest, "step", 3);
    assert_number(manifest, "global_size.0", ITEMS);
    assert_number(manifest, "arguments.2.value", 3.5);
    assert_text(manifest, "program.options", "-DONE=1");
    assert_text(manifest, "tensors.1.role", "input");
    assert_text(manifest, "tensors.0.dtype", "float32");
    cr_assert(((const float *)dumped_values(0, "tensors.0.before"))[2] == 6);
    cr_assert(((const float *)dumped_values(0, "tensors.0.after"))[2] == 7);
    assert_count(count_files("d/*/*.npy"), 3);
    assert_count(count_records(finish_dumps(), GPROF_RECORD_DUMP, "scale"), 1);
}

Test(data, keeps_inputs_outputs_or_statistics)
{
    start_opencl(GPROF_DUMP_DATA, "'tensors': 'outputs'");
    launch_map("scale", new_floats(0, 0), new_floats(0, 1), 2, ITEMS);
    assert_ok(gprof_configure_json("{\"dumps\": {\"tensors\": \"inputs\"}}"));
    launch_map("scale", new_floats(0, 0), new_floats(0, 1), 2, ITEMS);
    assert_ok(
        gprof_configure_json("{\"dumps\": {\"tensors\": \"both\", \"statistics_only\": true}}"));
    launch_map("scale", new_floats(0, 0), new_floats(0, 1), 2, ITEMS);

    assert_count(count_files("d/000001*/*.npy"), 1);
    assert_count(count_files("d/000001*/*out.after.npy"), 1);
    assert_count(count_files("d/000002*/*in.before.npy"), 1);
    assert_count(count_files("d/000002*/*.after.npy"), 0);
    assert_count(count_files("d/000003*/*"), 1);
    assert_number(read_manifest(2), "tensors.0.after.max", 14);
    assert_number(read_manifest(2), "tensors.0.after.mean", 7);
    assert_text(read_manifest(2), "tensors.0.after.hash",
                json_at(read_manifest(0), "tensors.0.after.hash")->valuestring);
}

Test(data, reads_sub_buffers_svm_and_images)
{
    start_opencl(GPROF_DUMP_DATA, "");
    launch_with_every_kind();
    const cJSON *manifest = read_manifest(0);
    assert_length(manifest, "tensors", 4);
    assert_length(manifest, "unchecked", 0);
    assert_number(manifest, "arguments.0.offset", 4096);
    assert_text(manifest, "arguments.1.kind", "pointer");
    assert_text(manifest, "tensors.3.role", "output");
    cr_assert_str_eq(
        numpy_prints("for name in 'out.after', 'svm.before', 'in.before', 'copy.after':\n"
                     "    a = np.load(glob.glob(f'd/*/*-{name}.npy')[0])\n"
                     "    print(a.dtype, a.shape, a.flat[-1])"),
        "float32 (8,) 15.0\nfloat32 (8,) 7.0\n"
        "float32 (2, 4, 4) 31.0\nfloat32 (2, 4, 4) 62.0\n");
}

Test(data, leaves_a_buffer_past_the_memory_limit_unread_and_says_so)
{
    start_opencl(GPROF_DUMP_DATA, "'max_launch_bytes': 4096");
    launch_map("scale", cl_new_buffer(&cl, 1 << 20, NULL), new_floats(0, 1), 2, ITEMS);
    assert_length(read_manifest(0), "tensors", 1);
    assert_text(read_manifest(0), "unchecked.0.name", "out");
    assert_contains(json_at(read_manifest(0), "unchecked.0.reason")->valuestring,
                    "max_launch_bytes");
}

static const float *compute(void)
{
    cl_mem a = new_floats(0.1f, 0.37f);
    cl_mem b = new_floats(0, 0);
    for (int i = 0; i < 5; i++) {
        launch_map("scale", b, a, 1.1f, ITEMS);
        launch_map("root", a, b, 2.5f, ITEMS);
    }
    return read_floats(a);
}

Test(data, results_are_bit_identical_with_every_switch_on)
{
    start_opencl(0, "");
    const float *plain = compute();
    assert_ok(gprof_enable_dump(GPROF_DUMP_ALL));
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_DEVICE | GPROF_PROFILING_API));
    cr_assert_arr_eq(compute(), plain, ITEMS * sizeof(float));
    assert_count(count_files("d/*-data-*"), 10);

    const records *all = finish_dumps();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 10);
    assert_count(count_records(all, GPROF_RECORD_COPY, NULL), 1);
    assert_count(count_records(all, GPROF_RECORD_API, "clEnqueueReadBuffer"), 1);
}

Test(data, never_waits_behind_a_user_event, .timeout = 240)
{
    start_opencl(GPROF_DUMP_DATA | GPROF_DUMP_OVERFLOW | GPROF_DUMP_EXCEPTION, "");
    cl_mem values = new_floats(1, 0);
    cl_event gate = clCreateUserEvent(cl.context, NULL);
    CL_OK(clEnqueueMarkerWithWaitList(cl.queue, 1, &gate, NULL));
    launch_map("shift", values, values, 1, ITEMS);
    launch_map("shift", values, values, 1, ITEMS);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
    assert_count(count_dumps(), 0);
    launch_map("scale", values, values, 2, ITEMS);
    assert_number(read_manifest(0), "tensors.0.after.min", 6);

    const records *all = finish_dumps();
    cr_assert(has_note(all, "dump_unchecked", "shift was left unchecked"));
    cr_assert(has_note(all, "dump_unchecked_total", ": 2"));
    cr_assert_not(end_of(all)->complete);
}

Test(data, gives_up_on_a_kernel_that_waits_for_the_host)
{
    start_opencl(GPROF_DUMP_DATA, "'wait_ms': 1000, 'kernels': ['poll', 'shift']");
    const char *source = "kernel void poll(global volatile int *flag) { while (*flag == 0) {} }";
    cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
    CL_OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel poll = clCreateKernel(program, "poll", NULL);
    _Atomic int *flag = clSVMAlloc(cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *flag, 0);
    *flag = 0;
    CL_OK(clSetKernelArgSVMPointer(poll, 0, flag));
    cl_mem values = new_floats(1, 0);

    cl_launch(&cl, poll, 1);
    launch_map("shift", values, values, 1, ITEMS);
    *flag = 1;
    CL_OK(clFinish(cl.queue));
    assert_count(count_dumps(), 0);
    launch_map("shift", values, values, 1, ITEMS);
    assert_count(count_dumps(), 1);

    const records *all = finish_dumps();
    cr_assert(has_note(all, "dump_unchecked", "dumps.wait_ms"));
    cr_assert(has_note(all, "dump_unchecked_total", ": 2"));
}

static void *flip(void *stop)
{
    while (!__atomic_load_n((bool *)stop, __ATOMIC_RELAXED)) {
        gprof_enable_dump(GPROF_DUMP_ALL);
        usleep(300);
        gprof_disable_dump(GPROF_DUMP_ALL);
        usleep(100);
    }
    return NULL;
}

Test(data, switches_may_flip_in_the_middle_of_a_launch)
{
    start_opencl(GPROF_DUMP_DATA, "'statistics_only': true");
    cl_mem values = new_floats(0, 0);
    launch_map("shift", values, values, 1, ITEMS);
    bool stop = false;
    pthread_t flipper;
    cr_assert_eq(pthread_create(&flipper, NULL, flip, &stop), 0);
    for (int i = 1; i < 500; i++) {
        launch_map("shift", values, values, 1, ITEMS);
    }
    __atomic_store_n(&stop, true, __ATOMIC_RELAXED);
    pthread_join(flipper, NULL);
    cr_assert(read_floats(values)[0] == 500);
    assert_count(count_files("d/*-data-shift-*/manifest.json"), count_dumps());
}
