/* The `host` dump, and the checks of a gprof_tensor. */
#include "dumps/dumps.h"

#include <errno.h>
#include <math.h>

SCRATCH_SUITE(host_tensors);

static void hand_over(const char *name, const float in[4], const float out[4])
{
    const gprof_tensor tensors[] = {
        vector_of("in", in, GPROF_DTYPE_FLOAT32, 4, GPROF_TENSOR_INPUT),
        vector_of("out", out, GPROF_DTYPE_FLOAT32, 4, GPROF_TENSOR_OUTPUT),
    };
    errno = EDOM;
    const gprof_status status = gprof_host_tensors(name, tensors, 2);
    cr_assert_eq(errno, EDOM);
    assert_ok(status);
}

static const float good[4] = {1, 2, 2, -4};

Test(host_tensors, are_dumped_with_op_step_statistics_and_a_record)
{
    start_dumps(GPROF_DUMP_HOST, "");
    gprof_step_begin(7);
    const gprof_range range = gprof_range_begin("layer");
    hand_over("relu", good, (const float[]){1, 2, 2, 0});
    gprof_range_end(range);
    const records *all = finish_dumps();

    assert_count(count_dumps(), 1);
    const cJSON *manifest = read_manifest(0);
    assert_text(manifest, "reason", "host");
    assert_text(manifest, "kernel", "relu");
    assert_text(manifest, "op", "layer");
    assert_number(manifest, "step", 7);
    assert_number(manifest, "tensors.0.before.min", -4);
    assert_number(manifest, "tensors.0.before.mean", 0.25);
    assert_number(manifest, "tensors.0.before.norm", 5);
    assert_number(manifest, "tensors.1.after.norm", 3);
    cr_assert_arr_eq(dumped_values(0, "tensors.0.before"), good, sizeof good);

    const gprof_record *record = find_record(all, GPROF_RECORD_DUMP, "relu", 0);
    cr_assert_str_eq(record->op, "layer");
    cr_assert_str_eq(record->detail, "host");
    assert_count(record->step, 7);
    assert_contains(record->dump.path, dump_path(0));
}

Test(host_tensors, load_in_numpy_with_their_dtype_and_shape)
{
    start_dumps(GPROF_DUMP_HOST, "");
    const uint16_t halves[] = {0x3c00, 0xc000};
    const uint16_t brains[] = {0x3f80, 0x4049};
    const int64_t longs[] = {-1, INT64_MAX};
    const double matrix[] = {0, 1, 2, 3, 4, 5};
    gprof_tensor tensors[] = {
        vector_of("a", halves, GPROF_DTYPE_FLOAT16, 2, GPROF_TENSOR_INPUT),
        vector_of("b", brains, GPROF_DTYPE_BFLOAT16, 2, GPROF_TENSOR_INPUT),
        vector_of("c", longs, GPROF_DTYPE_INT64, 2, GPROF_TENSOR_INPUT),
        vector_of("transposed", matrix, GPROF_DTYPE_FLOAT64, 3, GPROF_TENSOR_INPUT),
        vector_of("quantised", "\x01\xff", GPROF_DTYPE_OPAQUE, 0, GPROF_TENSOR_INPUT),
        vector_of("empty", matrix, GPROF_DTYPE_FLOAT32, 0, GPROF_TENSOR_OUTPUT),
    };
    tensors[3].rank = 2;
    tensors[3].shape[1] = 2;
    tensors[3].strides[0] = 8;
    tensors[3].strides[1] = 24;
    tensors[4].bytes = 2;
    assert_ok(gprof_host_tensors("op", tensors, 6));
    cr_assert(has_note(finish_dumps(), "overflow_unchecked", "quantised of op"));
    assert_text(read_manifest(0), "unchecked.0.name", "quantised");
    cr_assert_str_eq(numpy_prints("for name in sorted(glob.glob('d/*/*.npy')):\n"
                                  "    a = np.load(name); print(a.dtype, a.tolist())"),
                     "float16 [1.0, -2.0]\n"
                     "float32 [1.0, 3.140625]\n"
                     "int64 [-1, 9223372036854775807]\n"
                     "float64 [[0.0, 3.0], [1.0, 4.0], [2.0, 5.0]]\n"
                     "uint8 [1, 255]\n"
                     "float32 []\n");
}

Test(host_tensors, follow_the_filters)
{
    start_dumps(GPROF_DUMP_HOST, "'kernels': ['conv*', 'head'], 'steps': '2', 'tensors': 'outputs',"
                                 "'statistics_only': true");
    for (uint64_t step = 1; step <= 3; step++) {
        gprof_step_begin(step);
        hand_over("conv1", good, good);
        hand_over("relu", good, good);
        GPROF_SCOPE("head");
        hand_over("matmul", good, good);
    }
    assert_count(count_dumps(), 2);
    assert_count(count_files("d/*/*"), 2);
    assert_text(read_manifest(0), "kernel", "conv1");
    assert_text(read_manifest(1), "kernel", "matmul");
    assert_number(read_manifest(1), "step", 2);
    assert_length(read_manifest(1), "tensors", 1);
    assert_number(read_manifest(1), "tensors.0.after.max", 2);
}

Test(host_tensors, tell_the_maker_from_the_carriers)
{
    start_dumps(GPROF_DUMP_HOST, "'tensors': 'none'");
    const float made[4] = {1, 2, NAN, INFINITY};
    const float carried[4] = {NAN, NAN, NAN, NAN};
    hand_over("fine", good, good);
    hand_over("log", good, made);
    hand_over("softmax", made, carried);
    const gprof_tensor in_place =
        vector_of("x", carried, GPROF_DTYPE_FLOAT32, 4, GPROF_TENSOR_INOUT);
    assert_ok(gprof_host_tensors("scale", &in_place, 1));

    const records *all = finish_dumps();
    assert_count(count_records(all, GPROF_RECORD_OVERFLOW, NULL), 1);
    const gprof_record *record = find_record(all, GPROF_RECORD_OVERFLOW, "log", 0);
    assert_count(record->count, 2);
    assert_count(record->dump.index, 2);
    assert_count(count_dumps(), 1);
    assert_text(read_manifest(0), "overflow.first_value", "nan");

    const char *report = run(GPROFCTL " report *.gprof").out;
    assert_contains(report, "Op log made 2 NaN or Inf");
    cr_assert_null(strstr(report, "replay"), "%s", report);
}

Test(host_tensors, only_so_many_overflows_get_a_folder)
{
    start_dumps(GPROF_DUMP_HOST, "'tensors': 'none', 'max_overflows': 2");
    for (int i = 0; i < 5; i++) {
        hand_over("exp", good, (const float[]){INFINITY, 0, 0, 0});
    }
    const records *all = finish_dumps();
    assert_count(count_dumps(), 2);
    assert_count(count_records(all, GPROF_RECORD_OVERFLOW, "exp"), 5);
    cr_assert_null(find_record(all, GPROF_RECORD_OVERFLOW, "exp", 4)->dump.path);
}

Test(host_tensors, do_nothing_while_off)
{
    hand_over("relu", good, good);
    assert_ok(gprof_tensor_view(NULL));
    start_dumps(GPROF_DUMP_LITE_EXCEPTION, "");
    hand_over("relu", good, good);
    assert_count(count_files("d"), 0);
}

static void assert_refused(gprof_tensor tensor, const char *part)
{
    cr_assert_eq(gprof_host_tensors("op", &tensor, 1), GPROF_ERROR_ARGUMENT, "%s", part);
    cr_assert_eq(gprof_tensor_view(&tensor), GPROF_ERROR_ARGUMENT, "%s", part);
    assert_contains(gprof_last_error(), part);
}

Test(host_tensors, bad_tensors_are_refused_with_their_cause)
{
    start_dumps(GPROF_DUMP_HOST | GPROF_DUMP_DATA, "");
    const gprof_tensor valid = vector_of("x", good, GPROF_DTYPE_FLOAT32, 4, GPROF_TENSOR_INPUT);
    gprof_tensor bad[] = {valid, valid, valid, valid, valid, valid, valid, valid};
    bad[0].handle = NULL;
    assert_refused(bad[0], "NULL handle");
    bad[1].dtype = 99;
    assert_refused(bad[1], "unknown dtype");
    bad[2].rank = 9;
    assert_refused(bad[2], "8 dimensions");
    bad[3].bytes = 12;
    assert_refused(bad[3], "spans 16 bytes");
    bad[4].shape[0] = UINT64_MAX / 2;
    assert_refused(bad[4], "larger than any memory");
    bad[5].strides[0] = (uint64_t)-4;
    assert_refused(bad[5], "negative stride");
    bad[6].size = 0;
    assert_refused(bad[6], "gprof_tensor");
    bad[7].rank = 0;
    assert_refused(bad[7], "needs a shape");
    cr_assert_eq(gprof_host_tensors("op", NULL, 1), GPROF_ERROR_ARGUMENT);
    cr_assert_eq(gprof_host_tensors("op", &valid, 257), GPROF_ERROR_LIMIT);
    assert_count(count_dumps(), 0);

    cr_assert_eq(gprof_tensor_view(&valid), GPROF_ERROR_STATE);
    for (int range = 0; range < 2; range++) {
        GPROF_SCOPE("op");
        for (int i = 0; i < 256; i++) {
            assert_ok(gprof_tensor_view(&valid));
        }
        cr_assert_eq(gprof_tensor_view(&valid), GPROF_ERROR_LIMIT);
    }
}
