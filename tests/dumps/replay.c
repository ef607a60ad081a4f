/* gprofctl replay. */
#include "dumps/kernels.h"

#include <stdlib.h>

SCRATCH_SUITE(replay);

static char *replay(const char *arguments, int status)
{
    const ran result = run(PLAIN_SIGNALS GPROFCTL " replay %s", arguments);
    cr_assert_eq(result.status, status, "%s: %d\n%s%s", arguments, result.status, result.out,
                 result.err);
    return text_of("%s%s", result.out, result.err);
}

Test(replay, matches_with_every_kind_of_argument)
{
    start_opencl(GPROF_DUMP_DATA, "");
    launch_with_every_kind();
    const char *text = replay("d/*", 0);
    assert_contains(text, "Replaying every on ");
    assert_contains(text, "out: 8 values match");
    assert_contains(text, "copy: 32 values match");
}

Test(replay, finds_an_output_that_differs)
{
    start_opencl(GPROF_DUMP_DATA, "");
    launch_map("scale", new_floats(0, 0), new_floats(0, 1), 2, ITEMS);
    run("sed -i 's/-DONE=1/-DONE=1.5f/' d/*/manifest.json");
    assert_contains(replay("d/*/manifest.json", 1),
                    "7 of 8 values differ; largest error 7 at index 7");
    replay("d/* --rtol 0.6", 0);
}

Test(replay, makes_an_overflow_again_in_an_aliased_buffer)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    cl_mem values = new_floats(0, 1);
    launch_map("shift", values, values, 1, ITEMS);
    launch_map("root", values, values, 5, ITEMS);
    assert_contains(replay("d/*", 0), "8 values match, with 3 NaN and 0 Inf");
}

Test(replay, runs_a_program_that_was_made_from_a_binary)
{
    start_opencl(GPROF_DUMP_DATA, "");
    cl_program program;
    size_t size = 0;
    CL_OK(clGetKernelInfo(cl_stock_kernel(&cl, "add"), CL_KERNEL_PROGRAM, sizeof program, &program,
                          NULL));
    CL_OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = keep(malloc(size));
    CL_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    program = clCreateProgramWithBinary(cl.context, 1, &cl.device, &size, &binary, NULL, NULL);
    CL_OK(clBuildProgram(program, 1, &cl.device, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "add", NULL);
    cl_mem values = new_floats(0, 1);
    const float amount = 3;
    CL_SET(kernel, 0, values);
    CL_SET(kernel, 1, amount);
    cl_launch(&cl, kernel, ITEMS);

    assert_text(read_manifest(0), "program.binary", "program.bin");
    assert_contains(replay("d/*", 0), "The outputs match");
}

Test(replay, reproduces_a_fault_until_the_kernel_is_mended)
{
    run_host(HOST("opencl_faults"), "exception", "", "wild");
    assert_contains(replay("d/*", 1), "The fault is reproduced: signal 11");
    run("sed -i 's/index + //' d/*/program.cl");
    assert_contains(replay("d/*", 0), "the fault did not recur");
    run("sed -i 's/= 1.0f;/= 1.0f; while (*(volatile global float *)values) {}/' d/*/program.cl");
    assert_contains(replay("--timeout 1 d/*", 1), "It hangs");
}

Test(replay, says_why_it_cannot)
{
    start_opencl(GPROF_DUMP_DATA | GPROF_DUMP_HOST, "");
    launch_map("scale", new_floats(0, 0), new_floats(0, 1), 2, ITEMS);
    const gprof_tensor tensor = vector_of("x", "abc", GPROF_DTYPE_UINT8, 3, GPROF_TENSOR_INPUT);
    assert_ok(gprof_host_tensors("cpu", &tensor, 1));
    assert_ok(gprof_configure_json("{\"dumps\": {\"statistics_only\": true}}"));
    launch_map("scale", new_floats(0, 0), new_floats(0, 1), 2, ITEMS);

    assert_contains(replay("d/000002*", 1), "not an OpenCL launch");
    assert_contains(replay("d/000003*", 1), "holds no program");
    assert_contains(replay("d", 1), "d/manifest.json");
    assert_contains(replay("--device 99 d/000001*", 1), "no device 99");
    replay("--timeout soon d/000001*", 2);
    replay("", 2);
    run("cp -r d/000001* bad; echo nonsense >> bad/program.cl");
    assert_contains(replay("bad", 1), "cannot build the program");
    run("sed -i 's/\"bytes\": 32/\"bytes\": 16/' bad/manifest.json");
    assert_contains(replay("bad", 1), "reaches past the end");
}
