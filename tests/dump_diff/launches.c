/* gprofctl diff on the dumps of OpenCL launches. */
#include "dump_diff/diff.h"
#include "dump_diff/runs.h"

SCRATCH_SUITE(launches);

static void run_one(const char *directory, const char *kernel, size_t bytes, float amount)
{
    static const char zeros[1 << 16];
    begin_run(directory);
    launch_map("shift", new_floats(0, 0), new_floats(1, 1), 1, ITEMS);
    launch_map(kernel, cl_new_buffer(&cl, bytes, zeros), new_floats(1, 0.125f), amount, ITEMS);
    end_run();
}

Test(launches, small_values_with_flipped_signs_differ)
{
    start_opencl(0, "");
    run_one("a", "scale", 256, 4e-7f);
    run_one("b", "scale", 256, -4e-7f);
    run_one("c", "to_half", 256, 4e-4f);
    run_one("d", "to_half", 256, -4e-4f);
    assert_contains(diff("a b", 1), "First difference: scale");
    assert_contains(diff("c d", 1), "First difference: to_half");
}

Test(launches, an_output_too_large_to_read_means_cannot_tell)
{
    start_opencl(0, "'max_launch_bytes': 4096");
    run_one("a", "scale", 1 << 16, 1);
    run_one("b", "scale", 1 << 16, -1);
    run_one("c", "scale", 256, 1);
    assert_cannot_tell("a b", "dumps.max_launch_bytes");
    assert_cannot_tell("c b", "In B, a tensor was not read");
    assert_cannot_tell("a/*-scale-* b/*-scale-*", "dumps.max_launch_bytes");
}

static void run_gated(const char *directory, bool is_gated, float last)
{
    begin_run(directory);
    cl_event gate = clCreateUserEvent(cl.context, NULL);
    CL_OK(clEnqueueMarkerWithWaitList(cl.queue, 1, &gate, NULL));
    if (!is_gated) {
        CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    }
    launch_map("scale", new_floats(0, 0), new_floats(1, 1), 2, ITEMS);
    if (is_gated) {
        CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    }
    launch_map("scale", new_floats(0, 0), new_floats(1, 1), last, ITEMS);
    end_run();
}

Test(launches, one_behind_a_user_event_means_cannot_tell)
{
    start_opencl(0, "");
    run_gated("a", true, 3);
    run_gated("b", false, 3);
    run_gated("c", false, 4);
    assert_cannot_tell("a a", "user event");
    assert_cannot_tell("b a", "In B, the launch was not dumped");
    cr_assert_null(strstr(diff("a b", 1), "only in"));
    const char *text = diff("a c", 1);
    assert_contains(text, "First difference: scale");
    assert_contains(text, "may have parted earlier");
}

/* Two independent launches of one kernel, and one that reads both their outputs. */
static void run_two(const char *directory, int first, float error, float leftovers)
{
    begin_run(directory);
    cl_mem in[] = {new_floats(1 + error, 1), new_floats(50, 1)};
    cl_mem out[] = {new_floats(leftovers, 0), new_floats(leftovers, 0)};
    launch_map("scale", out[first], in[first], 2, ITEMS);
    launch_map("scale", out[!first], in[!first], 2, ITEMS);
    launch_map("difference", out[0], out[1], 0, ITEMS);
    end_run();
}

Test(launches, that_changed_places_are_paired_by_their_inputs)
{
    start_opencl(0, "");
    run_two("a", 0, 0, 0);
    run_two("swapped", 1, 0, 0);
    run_two("leftovers", 1, 0, -7);
    run_two("rounded", 1, 1e-6f, 0);
    run_two("wrong", 1, 0.5f, 0);
    assert_contains(diff("a swapped", 0), "2 launches changed places");
    diff("a leftovers", 0);
    diff("a rounded", 0);
    assert_contains(diff("a wrong", 1), "largest error 1 ");
}

static void run_amounts(const char *directory, const float amounts[3], bool shares_output)
{
    begin_run(directory);
    cl_mem out = new_floats(0, 0);
    for (int i = 0; i < 3; i++) {
        launch_map("scale", shares_output ? out : new_floats(0, 0), new_floats(1, 1), amounts[i],
                   ITEMS);
    }
    end_run();
}

Test(launches, pairing_hides_no_difference)
{
    start_opencl(0, "");
    run_amounts("a", (float[]){1, 1, 1}, false);
    run_amounts("b", (float[]){-1, 1, 1}, false);
    assert_contains(diff("a b", 1), "after 0 launches");
    run_amounts("c", (float[]){1, 2, 3}, true);
    run_amounts("d", (float[]){1, 3, 2}, true);
    assert_cannot_tell("c d", "write the same memory");

    for (int first = 0; first < 2; first++) {
        const char *const kernels[] = {"scale", "shift"};
        cl_mem out = new_floats(0, 0);
        begin_run(kernels[first]);
        launch_map(kernels[first], out, new_floats(1, 1), 5, ITEMS);
        launch_map(kernels[!first], out, new_floats(1, 1), 5, ITEMS);
        end_run();
    }
    assert_cannot_tell("scale shift", "write the same memory");
}

static void run_partly(const char *directory, float leftovers, float amount, size_t items)
{
    begin_run(directory);
    launch_map("scale", new_floats(leftovers, 0), new_floats(1, 1), amount, items);
    end_run();
}

Test(launches, statistics_do_not_take_leftovers_for_a_difference)
{
    start_opencl(0, "'statistics_only': true");
    run_partly("a", -50, 2, ITEMS / 2);
    run_partly("leftovers", 90, 2, ITEMS / 2);
    run_partly("other", -50, 3, ITEMS / 2);
    run_partly("both", 90, 3, ITEMS / 2);
    diff("a leftovers", 0);
    assert_contains(diff("a other", 1), "its max is 8 against 12");
    assert_cannot_tell("a both", "prove nothing");
    run_partly("whole", -50, 2, ITEMS);
    run_partly("whole_other", 90, 3, ITEMS);
    assert_contains(diff("whole whole_other", 1), "First difference");
}
