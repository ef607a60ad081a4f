/* The report, the timelines and the counters treat a declared device like any other. */
#include "device/device.h"

CORE_SUITE(tools);

static void *launch_for_op(void *context)
{
    static npu on;
    on = on.device ? on : make_npu(0);
    const gprof_adoption adoption = gprof_context_adopt(context);
    GPROF_SCOPE("tile");
    gprof_submission submission = launch(on, "gemm");
    run_for(&submission, 100 * US);
    gprof_context_restore(adoption);
    return NULL;
}

/* Each step has one op of 1 GFLOP, for which two workers launch a kernel of 100 µs each. */
static void record_steps(void)
{
    start_with(WORK_SWITCHES, NULL);
    for (uint64_t step = 0; step < 5; step++) {
        gprof_step_begin(step);
        const gprof_range_attributes cost = {.size = sizeof cost, .flops = 1000000000};
        const gprof_range op = gprof_range_begin_with("matmul", &cost);
        gprof_context context = GPROF_CONTEXT_INIT;
        gprof_context_capture(&context);
        in_threads(1, launch_for_op, &context);
        in_threads(1, launch_for_op, &context);
        gprof_range_end(op);
        gprof_step_end();
    }
    assert_ok(gprof_shutdown());
}

static const cJSON *row_named(const cJSON *report, const char *list, const char *name)
{
    const cJSON *row = NULL;
    cJSON_ArrayForEach(row, json_at(report, list))
    {
        if (strcmp(json_at(row, "name")->valuestring, name) == 0) {
            break;
        }
    }
    cr_assert(row, "%s has no %s", list, name);
    return row;
}

static uint64_t figure(const cJSON *row, const char *path)
{
    return (uint64_t)(json_at(row, path)->valuedouble + 0.5);
}

Test(tools, the_report_gives_the_true_times_and_counts_a_shared_op_once)
{
    record_steps();
    const cJSON *report = parse_json(run(GPROFCTL " report --json " TRACE).out);
    assert_count(figure(row_named(report, "kernels", "gemm"), "count"), 10);
    assert_count(figure(row_named(report, "kernels", "gemm"), "total_ns"), MS);
    assert_count(figure(row_named(report, "devices", "Toy NPU"), "kernel_ns"), MS);
    assert_count(figure(row_named(report, "ops", "matmul"), "count"), 5);
    assert_count(figure(row_named(report, "ops", "matmul"), "flops_per_s"), 5000000000000);
}

Test(tools, the_timeline_has_the_kernels_on_the_devices_track)
{
    record_steps();
    assert_count((uint64_t)run(GPROFCTL " export --format chrome -o t.json " TRACE).status, 0);
    const char *text = read_file("t.json", NULL);
    assert_contains(text, "Toy NPU");
    size_t kernels = 0;
    const cJSON *event = NULL;
    const cJSON *root = parse_json(text);
    cJSON_ArrayForEach(event, (cJSON_IsArray(root) ? root : json_at(root, "traceEvents")))
    {
        const cJSON *duration = cJSON_GetObjectItem(event, "dur");
        kernels += duration && duration->valuedouble == 100 &&
                   strcmp(json_at(event, "name")->valuestring, "gemm") == 0;
    }
    assert_count(kernels, 10);
}

static int64_t counted(const records *all, const char *name)
{
    int64_t value = 0;
    for (const gprof_record *sample = all->items; sample < all->items + all->count; sample++) {
        if (sample->kind == GPROF_RECORD_COUNTER && strcmp(sample->name, name) == 0) {
            value = (sample->flags & GPROF_FLAG_DELTA ? value : 0) + sample->counter.value;
        }
    }
    return value;
}

Test(tools, the_counters_count_its_work_and_memory)
{
    start_with(GPROF_PROFILING_COUNTERS | GPROF_PROFILING_TASK_TIME, NULL);
    const npu on = make_npu(0);
    gprof_device_alloc(on.device, 64, 4096, 0);
    gprof_submission submission = launch(on, "done");
    run_for(&submission, MS);
    const gprof_device_work write = {
        .size = sizeof write,
        .command = gprof_device_command_register(on.device, GPROF_RECORD_COPY, "write", 0),
        .bytes = 300,
        .direction = GPROF_DIRECTION_TO_DEVICE};
    gprof_device_report(on.queue, &write, NULL, NULL, 0);
    launch(on, "running");

    const records *all = finish();
    assert_count((uint64_t)counted(all, "launches"), 2);
    assert_count((uint64_t)counted(all, "in_flight"), 1);
    assert_count((uint64_t)counted(all, "bytes_to_device"), 300);
    assert_count((uint64_t)counted(all, "device_memory"), 4096);
    cr_assert_gt(counted(all, "device_busy"), 0);
}
