/* `data` and `overflow` on the kernels of a real driver's command buffers. */
#include "dump_diff/diff.h"
#include "dump_diff/runs.h"

#include <math.h>

SCRATCH_SUITE(replays);

/* The headers differ on these provisional functions, so their types are spelled out. */
static void *extension(const char *name)
{
    void *function = clGetExtensionFunctionAddressForPlatform(cl.platform, name);
    if (!function) {
        cr_skip_test("the driver has no command buffers");
    }
    return function;
}

static void *new_commands(void)
{
    void *(*create)(cl_uint, const cl_command_queue *, const void *, cl_int *) =
        extension("clCreateCommandBufferKHR");
    cl_int status;
    void *commands = create(1, &cl.queue, NULL, &status);
    CL_OK(status);
    return commands;
}

static void record_map(void *commands, const char *name, cl_mem out, cl_mem in, float amount)
{
    cl_int (*record)(void *, void *, const void *, cl_kernel, cl_uint, const size_t *,
                     const size_t *, const size_t *, cl_uint, const cl_uint *, cl_uint *, void *) =
        extension("clCommandNDRangeKernelKHR");
    cl_kernel kernel = kernel_named(name);
    CL_SET(kernel, 0, out);
    CL_SET(kernel, 1, in);
    CL_SET(kernel, 2, amount);
    CL_OK(
        record(commands, NULL, NULL, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL, NULL));
}

static bool has_later_form(void)
{
    cl_name_version found[256];
    size_t size = 0;
    CL_OK(
        clGetDeviceInfo(cl.device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof found, found, &size));
    for (size_t i = 0; i < size / sizeof *found; i++) {
        if (strcmp(found[i].name, "cl_khr_command_buffer") == 0) {
            return found[i].version >= CL_MAKE_VERSION(0, 9, 5);
        }
    }
    return true;
}

static void record_copy(void *commands, cl_mem to, cl_mem from)
{
#define COPY cl_mem, cl_mem, size_t, size_t, size_t, cl_uint, const cl_uint *, cl_uint *, void *
    cl_int (*first)(void *, void *, COPY) = extension("clCommandCopyBufferKHR");
    cl_int (*later)(void *, void *, const void *, COPY) = extension("clCommandCopyBufferKHR");
    const size_t bytes = ITEMS * sizeof(float);
    CL_OK(has_later_form() ? later(commands, NULL, NULL, from, to, 0, 0, bytes, 0, NULL, NULL, NULL)
                           : first(commands, NULL, from, to, 0, 0, bytes, 0, NULL, NULL, NULL));
}

static void play_behind(void *commands, int times, cl_event gate)
{
    cl_int (*finalize)(void *) = extension("clFinalizeCommandBufferKHR");
    cl_int (*enqueue)(cl_uint, cl_command_queue *, void *, cl_uint, const cl_event *, cl_event *) =
        extension("clEnqueueCommandBufferKHR");
    cl_int (*release)(void *) = extension("clReleaseCommandBufferKHR");
    CL_OK(finalize(commands));
    for (int i = 0; i < times; i++) {
        CL_OK(enqueue(0, NULL, commands, gate != NULL, gate ? &gate : NULL, NULL));
        if (gate) {
            CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
        }
        CL_OK(clFinish(cl.queue));
    }
    CL_OK(release(commands));
}

static void play(void *commands, int times)
{
    play_behind(commands, times, NULL);
}

static float value(size_t dump, const char *state)
{
    return ((const float *)dumped_values(dump, state))[1];
}

Test(replays, each_kernel_is_dumped_with_what_it_read_and_wrote)
{
    start_opencl(GPROF_DUMP_DATA, "");
    cl_mem between = new_floats(0, 0);
    cl_mem out = new_floats(0, 0);
    void *commands = new_commands();
    record_map(commands, "scale", between, new_floats(1, 1), 3);
    record_map(commands, "scale", out, between, 5);
    play(commands, 2);
    cr_assert(read_floats(out)[1] == 30);

    assert_count(count_dumps(), 4);
    cr_assert(value(0, "tensors.0.before") == 0 && value(0, "tensors.0.after") == 6);
    cr_assert(value(1, "tensors.1.before") == 6 && value(1, "tensors.0.after") == 30);
    cr_assert(value(3, "tensors.0.before") == 30);
    assert_number(read_manifest(1), "arguments.2.value", 5);
    assert_text(read_manifest(0), "in_replay", "alone");
    assert_text(read_manifest(1), "in_replay", "alone");
    assert_contains(run(GPROFCTL " replay %s", dump_path(1)).out, "match");
    cr_assert(end_of(finish_dumps())->complete);
}

/* The middle kernel's input is overwritten by the last. */
static void run_reusing(const char *directory, float amount)
{
    begin_run(directory);
    cl_mem scratch = new_floats(0, 0);
    cl_mem kept = new_floats(0, 0);
    void *commands = new_commands();
    record_map(commands, "scale", scratch, new_floats(1, 1), amount);
    record_map(commands, "scale", kept, scratch, 2);
    record_map(commands, "scale", scratch, new_floats(1, 1), 7);
    play(commands, 1);
    end_run();
}

Test(replays, are_compared_at_their_ends)
{
    start_opencl(0, "");
    run_reusing("d", 3);
    run_reusing("same", 3);
    run_reusing("other", 4);
    assert_text(read_manifest(0), "in_replay", "shared");
    assert_text(read_manifest(1), "unchecked.0.name", "in");
    assert_contains(diff("d same", 0), "3 launches agree");
    const char *text = diff("d other", 1);
    assert_contains(text, "First difference: scale");
    assert_contains(text, "two ends of a replay");
}

Test(replays, that_cannot_be_read_mean_cannot_tell)
{
    start_opencl(0, "");
    void *commands = new_commands();
    record_map(commands, "scale", new_floats(0, 0), new_floats(1, 1), 3);
    begin_run("early");
    play(commands, 1);
    end_run();
    assert_cannot_tell("early early", "command buffer");

    begin_run("gated");
    commands = new_commands();
    record_map(commands, "scale", new_floats(0, 0), new_floats(1, 1), 3);
    play_behind(commands, 1, clCreateUserEvent(cl.context, NULL));
    end_run();
    assert_cannot_tell("gated gated", "user event");
}

Test(replays, a_copy_makes_only_the_kernels_of_its_target_shared)
{
    start_opencl(GPROF_DUMP_DATA, "");
    cl_mem out = new_floats(0, 0);
    void *commands = new_commands();
    record_map(commands, "scale", out, new_floats(1, 1), 3);
    record_copy(commands, out, new_floats(9, 0));
    record_map(commands, "scale", new_floats(0, 0), out, 2);
    record_map(commands, "scale", new_floats(0, 0), new_floats(1, 1), 2);
    play(commands, 1);
    cr_assert(read_floats(out)[1] == 9);
    assert_text(read_manifest(0), "in_replay", "shared");
    assert_text(read_manifest(1), "in_replay", "shared");
    assert_text(read_manifest(2), "in_replay", "alone");
}

static uint32_t verdict_of(const records *all, const char *kernel)
{
    return find_record(all, GPROF_RECORD_OVERFLOW, kernel, 0)->dump.verdict;
}

Test(replays, the_maker_of_an_inf_is_named_where_it_alone_wrote_the_buffer)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    cl_mem large = new_floats(0, 0);
    cl_mem infinite = new_floats(0, 0);
    void *commands = new_commands();
    record_map(commands, "scale", large, new_floats(1, 1), 1e30f);
    record_map(commands, "scale", infinite, large, 1e30f);
    record_map(commands, "scale", new_floats(0, 0), infinite, 0.5f);
    play(commands, 1);
    const records *all = finish_dumps();
    assert_count(count_records(all, GPROF_RECORD_OVERFLOW, NULL), 1);
    assert_count(verdict_of(all, "scale"), GPROF_VERDICT_MADE);
    assert_number(read_manifest(0), "tensors.1.before.max", 8e30f);
}

Test(replays, kernels_that_share_the_buffer_are_all_suspects)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    cl_mem values = new_floats(1, 1);
    void *commands = new_commands();
    record_map(commands, "shift", values, values, 1);
    record_map(commands, "root", values, values, 0);
    record_map(commands, "scale", values, values, 2);
    play(commands, 1);
    const records *all = finish_dumps();
    assert_count(verdict_of(all, "shift"), GPROF_VERDICT_SUSPECT);
    assert_count(verdict_of(all, "root"), GPROF_VERDICT_SUSPECT);
    assert_count(verdict_of(all, "scale"), GPROF_VERDICT_SUSPECT);
}

Test(replays, no_kernel_is_convicted_of_what_a_copy_brought)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    cl_mem out = new_floats(0, 0);
    void *commands = new_commands();
    record_map(commands, "scale", out, new_floats(1, 1), 3);
    record_copy(commands, out, new_floats(NAN, 0));
    play(commands, 1);
    assert_count(verdict_of(finish_dumps(), "scale"), GPROF_VERDICT_SUSPECT);
}

Test(replays, a_clean_one_accuses_nobody)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    cl_mem values = new_floats(NAN, 0);
    void *commands = new_commands();
    record_map(commands, "scale", values, new_floats(1, 1), 3);
    record_map(commands, "shift", values, values, 1);
    play(commands, 2);
    const records *all = finish_dumps();
    assert_count(count_records(all, GPROF_RECORD_OVERFLOW, NULL), 0);
    assert_count(count_records(all, GPROF_RECORD_CHECK, NULL), 4);
}
