/* The `overflow` dump on OpenCL. */
#include "dumps/kernels.h"

#include <math.h>

SCRATCH_SUITE(overflow);

static void assert_maker(size_t dump, const char *kernel, double count, double first)
{
    const cJSON *manifest = read_manifest(dump);
    assert_text(manifest, "reason", "overflow");
    assert_text(manifest, "kernel", kernel);
    assert_number(manifest, "overflow.first_index", first);
    assert_number(manifest, "overflow.inf", count - json_at(manifest, "overflow.nan")->valuedouble);
}

Test(overflow, names_the_maker_and_not_the_carriers)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    cl_mem a = new_floats(0, 1);
    cl_mem b = new_floats(0, 0);
    cl_mem c = new_floats(0, 0);
    gprof_step_begin(12);
    launch_map("shift", b, a, 0, ITEMS);
    const gprof_range range = gprof_range_begin("attention");
    launch_map("scale", c, b, 1e38f, ITEMS);
    gprof_range_end(range);
    launch_map("root", b, c, 0, 1);
    launch_map("shift", a, c, 1, ITEMS);
    launch_map("scale", a, a, 0, ITEMS);
    launch_map("shift", b, a, 1, ITEMS);
    cr_assert(isnan(read_floats(b)[7]));

    assert_count(count_dumps(), 1);
    assert_maker(0, "scale", 4, 4);
    assert_text(read_manifest(0), "op", "attention");
    assert_text(read_manifest(0), "overflow.tensor", "out");
    assert_number(read_manifest(0), "tensors.0.before.inf", 0);
    cr_assert(isinf(((const float *)dumped_values(0, "tensors.0.after"))[4]));
    cr_assert(((const float *)dumped_values(0, "tensors.1.before"))[4] == 4);

    const records *all = finish_dumps();
    assert_count(count_records(all, GPROF_RECORD_OVERFLOW, NULL), 1);
    const gprof_record *record = find_record(all, GPROF_RECORD_OVERFLOW, "scale", 0);
    cr_assert_str_eq(record->op, "attention");
    cr_assert_str_eq(record->detail, "out");
    assert_count(record->step, 12);
    assert_contains(record->dump.path, dump_path(0));
}

Test(overflow, checks_half_double_and_bfloat16)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    static const double zeros[ITEMS];
    cl_mem in = new_floats(0, 1);
    launch_map("to_half", cl_new_buffer(&cl, 2 * ITEMS, zeros), in, 10000, ITEMS);
    launch_map("to_double", cl_new_buffer(&cl, 8 * ITEMS, zeros), in, -1, ITEMS);
    cl_mem brains = cl_new_buffer(&cl, 2 * ITEMS, zeros);
    GPROF_SCOPE("cast");
    const gprof_tensor view =
        vector_of("y", brains, GPROF_DTYPE_BFLOAT16, ITEMS, GPROF_TENSOR_OUTPUT);
    assert_ok(gprof_tensor_view(&view));
    launch_map("to_bfloat", brains, in, 1e38f, ITEMS);

    assert_count(count_dumps(), 3);
    assert_maker(0, "to_half", 1, 7);
    assert_maker(1, "to_double", 6, 2);
    assert_text(read_manifest(1), "overflow.first_value", "-inf");
    assert_maker(2, "to_bfloat", 4, 4);
    assert_text(read_manifest(2), "tensors.0.dtype", "bfloat16");
}

Test(overflow, integers_leftovers_and_padding_raise_no_alarm)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    cl_mem in = new_floats(0, 1);
    launch_map("ones", new_floats(0, 0), in, 0, ITEMS);
    cl_mem half_written = new_floats(NAN, 0);
    launch_map("shift", half_written, in, 1, ITEMS / 2);
    launch_map("shift", new_floats(INFINITY, 0), half_written, 1, ITEMS / 2);
    launch_map("triples", new_floats(0, 0), in, 3, 2);
    assert_count(count_dumps(), 0);
    const records *all = finish_dumps();
    assert_count(count_records(all, GPROF_RECORD_OVERFLOW, NULL), 0);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "overflow_unchecked"), 0);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "overflow_inherited"), 0);
}

Test(overflow, leftovers_do_not_hide_a_maker)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    cl_mem in = new_floats(0, 1);
    launch_map("root", new_floats(nanf("77"), 0), in, 2, ITEMS / 2);
    cl_mem half_written = new_floats(NAN, 0);
    launch_map("shift", half_written, in, 1, ITEMS / 2);
    launch_map("scale", new_floats(0, 0), half_written, 1e38f, ITEMS / 2);
    assert_count(count_dumps(), 2);
    assert_maker(0, "root", 1, 3);
    assert_maker(1, "scale", 1, 3);
}

Test(overflow, a_buffer_that_was_healed_can_overflow_again)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    cl_mem in = new_floats(0, 1);
    cl_mem out = new_floats(0, 0);
    launch_map("scale", out, in, 1e38f, ITEMS);
    launch_map("shift", out, in, 0, ITEMS);
    launch_map("root", out, in, 6, ITEMS);
    assert_count(count_dumps(), 2);
    assert_maker(1, "root", 1, 7);
}

Test(overflow, a_configured_mask_is_no_alarm_but_its_nan_is)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "'masks': ['causal*']");
    cl_mem masked = new_floats(0, 0);
    cl_mem shifted = new_floats(0, 0);
    const gprof_range range = gprof_range_begin("causal_mask");
    launch_map("hide", masked, new_floats(0, 1), 0, ITEMS);
    gprof_range_end(range);
    launch_map("shift", shifted, masked, 1, ITEMS);
    assert_count(count_dumps(), 0);

    launch_map("difference", new_floats(0, 0), shifted, 0, ITEMS);
    launch_map("hide", new_floats(0, 0), new_floats(0, 1), 5, ITEMS);
    assert_count(count_dumps(), 2);
    assert_maker(0, "difference", 8, 0);
    assert_maker(1, "hide", 3, 5);
    assert_text(read_manifest(0), "overflow.verdict", "made");
    assert_text(read_manifest(1), "overflow.verdict", "suspect");
}

Test(overflow, an_uploaded_nan_convicts_no_kernel_and_is_noted)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    launch_map("shift", new_floats(0, 0), new_floats(NAN, 0), 1, ITEMS);
    cl_mem in_place = cl_new_buffer(&cl, 4 * sizeof(float), (const float[]){NAN, 1, 2, 3});
    cl_kernel spread = kernel_named("spread");
    CL_SET(spread, 0, in_place);
    cl_launch(&cl, spread, 3);
    assert_count(count_dumps(), 1);
    assert_text(read_manifest(0), "kernel", "spread");
    assert_text(read_manifest(0), "overflow.verdict", "suspect");
    const records *all = finish_dumps();
    cr_assert(has_note(all, "overflow_inherited", "shift carried on a NaN or Inf from in"));
}

Test(overflow, says_what_it_could_not_check)
{
    start_opencl(0, "");
    cl_kernel early = cl_stock_kernel(&cl, "add");
    cl_mem values = new_floats(0, 1);
    const float amount = INFINITY;
    CL_SET(early, 0, values);
    CL_SET(early, 1, amount);
    cr_assert_geq(gprof_enable_dump(GPROF_DUMP_OVERFLOW), GPROF_OK);
    cl_launch(&cl, early, ITEMS);
    launch_map("to_real", new_floats(0, 0), new_floats(0, 1), INFINITY, ITEMS);
    launch_map("to_bfloat", new_floats(0, 0), new_floats(0, 1), INFINITY, ITEMS);
    assert_count(count_dumps(), 0);
    const records *all = finish_dumps();
    cr_assert(has_note(all, "overflow_unchecked", "set before the dump was turned on"));
    cr_assert(has_note(all, "overflow_unchecked", "out of to_real was not checked"));
    cr_assert(has_note(all, "overflow_unchecked", "out of to_bfloat was not checked"));
}

Test(overflow, views_find_strided_tensors_in_an_arena_until_their_range_ends)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    float contents[32];
    for (int i = 0; i < 32; i++) {
        contents[i] = i >= 2 && i < 6 ? (float)i : NAN;
    }
    cl_mem arena = cl_new_buffer(&cl, sizeof contents, contents);
    gprof_tensor in = vector_of("x", arena, GPROF_DTYPE_FLOAT32, 4, GPROF_TENSOR_INPUT);
    gprof_tensor out = {.size = sizeof out,
                        .name = "y",
                        .handle = arena,
                        .offset = 64,
                        .dtype = GPROF_DTYPE_FLOAT32,
                        .role = GPROF_TENSOR_OUTPUT,
                        .rank = 2,
                        .shape = {2, 2},
                        .strides = {16, 8}};
    gprof_tensor too_long = vector_of("z", arena, GPROF_DTYPE_FLOAT32, 33, GPROF_TENSOR_INPUT);
    in.offset = 8;
    const float factor = 1e38f;
    cl_kernel kernel = kernel_named("arena");
    CL_SET(kernel, 0, arena);
    CL_SET(kernel, 1, out.offset);
    CL_SET(kernel, 2, arena);
    CL_SET(kernel, 3, in.offset);
    CL_SET(kernel, 4, factor);

    const gprof_range range = gprof_range_begin("mul");
    assert_ok(gprof_tensor_view(&in));
    assert_ok(gprof_tensor_view(&out));
    assert_ok(gprof_tensor_view(&too_long));
    const gprof_range inner = gprof_range_begin("inner");
    cl_launch(&cl, kernel, 4);
    gprof_range_end(inner);
    gprof_range_end(range);
    assert_maker(0, "arena", 2, 2);
    assert_length(read_manifest(0), "tensors", 2);
    assert_number(read_manifest(0), "overflow.first_position.0", 1);
    assert_text(read_manifest(0), "unchecked.0.name", "z");
    cr_assert(((const float *)dumped_values(0, "tensors.1.after"))[1] == 3 * factor);

    assert_ok(gprof_enable_dump(GPROF_DUMP_DATA));
    GPROF_SCOPE("next");
    cl_launch(&cl, kernel, 4);
    assert_text(read_manifest(1), "tensors.0.name", "to");
    assert_text(read_manifest(1), "tensors.0.dtype", "int8");
}

Test(overflow, watches_only_the_chosen_steps)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "'check_steps': '2-', 'kernels': 'something_else'");
    for (uint64_t step = 1; step <= 2; step++) {
        gprof_step_begin(step);
        launch_map("scale", new_floats(0, 0), new_floats(0, 1), 1e38f, ITEMS);
    }
    assert_count(count_dumps(), 1);
    assert_number(read_manifest(0), "step", 2);
}

Test(overflow, hides_the_build_option_that_it_adds)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    cl_kernel kernel = kernel_named("scale");
    cl_program program;
    char text[256];
    CL_OK(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    CL_OK(clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_OPTIONS, sizeof text, text,
                                NULL));
    cr_assert_str_eq(text, "-DONE=1");
    cr_assert_eq(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, sizeof text, text, NULL),
                 CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}
