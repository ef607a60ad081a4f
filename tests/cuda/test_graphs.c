/* Replayed graphs, and the budget, which times steps in turn. */
#include "cuda/checks.h"

SCRATCH_SUITE(graphs);

/* A kernel under "mlp", a kernel and a fill under "norm", and a copy under no range. */
static handle capture(handle first)
{
    CU(cuStreamBeginCapture_v2, gpu.stream, 0);
    gprof_range layer = gprof_range_begin("layer");
    gprof_range range = gprof_range_begin("mlp");
    gpu_launch(first, gpu.stream, first == gpu.add ? gpu.memory : 1, 1);
    gprof_range_end(range);
    range = gprof_range_begin("norm");
    CU(cuLaunchKernel, gpu.tile, 5, 1, 1, 32, 1, 1, 64, gpu.stream, (void *[]){&gpu.memory}, NULL);
    CU(cuMemsetD32Async, gpu.memory + 4096, 0, 4096, gpu.stream);
    gprof_range_end(range);
    gprof_range_end(layer);
    CU(cuMemcpyAsync, (uintptr_t)gpu.pinned, gpu.memory, 2048, gpu.stream);
    handle graph = NULL;
    CU(cuStreamEndCapture, gpu.stream, &graph);
    return graph;
}

static handle instantiate(handle graph)
{
    handle executable = NULL;
    CU(cuGraphInstantiateWithFlags, &executable, graph, 0);
    CU(cuGraphDestroy, graph);
    return executable;
}

static void replay(handle executable, uint64_t step)
{
    gprof_step_begin(step);
    gprof_range range = gprof_range_begin("decode");
    CU(cuGraphLaunch, executable, gpu.stream);
    gprof_range_end(range);
    gprof_step_end();
}

Test(graphs, replayed_work_has_the_op_of_its_capture_and_the_step_of_its_replay)
{
    gpu_open();
    start_recording(TIMING | GPROF_PROFILING_DEVICE, NULL);
    handle graph = capture(gpu.add);
    handle clone = NULL;
    CU(cuGraphClone, &clone, graph);
    CU(cuGraphDestroy, graph);
    handle executable = instantiate(clone);
    for (uint64_t step = 0; step < 3; step++) {
        replay(executable, step);
    }
    CU(cuGraphExecDestroy, executable);
    CU(cuStreamSynchronize, gpu.stream);
    const records *all = finish_recording();

    assert_count(count_timed(all, NULL), 6);
    assert_count(
        count_flagged(all, GPROF_RECORD_COPY, NULL, GPROF_FLAG_TIMED | GPROF_FLAG_REPLAYED), 6);
    for (size_t step = 0; step < 3; step++) {
        const gprof_record *launch = find_record(all, GPROF_RECORD_COMMAND, "cuGraphLaunch", step);
        const gprof_record *add = find_record(all, GPROF_RECORD_KERNEL, "add", step);
        const gprof_record *tile = find_record(all, GPROF_RECORD_KERNEL, TILE_NAME, step);
        const gprof_record *copy = find_record(all, GPROF_RECORD_COPY, "graph memcpy", step);
        cr_assert_str_eq(add->op, "mlp");
        cr_assert_str_eq(tile->op, "norm");
        cr_assert_str_eq(find_record(all, GPROF_RECORD_COPY, "graph memset", step)->op, "norm");
        cr_assert_str_eq(copy->op, "decode");
        assert_count(copy->bytes, 2048);
        assert_count(copy->command.direction, GPROF_DIRECTION_TO_HOST);
        assert_count(add->step, step);
        assert_count(add->tid, launch->tid);
        assert_count(add->command.parent, launch->correlation);
        assert_count(add->command.queue, launch->command.queue);
        cr_assert_leq(add->command.enqueue_ns, add->start_ns);
        assert_count(tile->command.shape.global[0], 160);
        assert_count(tile->command.shape.local_bytes, 256 + 64);
        cr_assert_gt(tile->command.shape.vector_registers, 0);
    }
    assert_complete(all);
    assert_contains(run(GPROFCTL " export --format folded -o - t.gprof").out, "layer;mlp;add");
}

Test(graphs, a_range_around_a_replay_is_rated_by_all_of_its_kernels)
{
    gpu_open();
    start_recording(TIMING, NULL);
    const gprof_range_attributes work = {.size = sizeof work, .flops = 1000000};
    CU(cuStreamBeginCapture_v2, gpu.stream, 0);
    gprof_range range = gprof_range_begin_with("captured", &work);
    gpu_launch(gpu.spin, gpu.stream, 1000000, 0);
    gprof_range_end(range);
    handle executable = gpu_end_capture();
    for (int i = 0; i < 3; i++) {
        range = gprof_range_begin_with("decode", &work);
        gpu_add(gpu.stream, 1);
        CU(cuGraphLaunch, executable, gpu.stream);
        gprof_range_end(range);
    }
    gpu_sum();
    double seconds = 0;
    const records *all = finish_recording();
    EACH_RECORD (record, all) {
        seconds += record->kind == GPROF_RECORD_KERNEL
                       ? (double)(record->end_ns - record->start_ns) / 1e9
                       : 0;
    }
    const cJSON *ops = json_at(parse_json(run(GPROFCTL " report --json t.gprof").out), "ops");
    assert_count(cJSON_GetArraySize(ops), 2);
    for (const cJSON *op = ops->child; op; op = op->next) {
        const cJSON *rate = json_at(op, "flops_per_s");
        if (strcmp(json_at(op, "name")->valuestring, "decode") == 0) {
            cr_assert_float_eq(rate->valuedouble * seconds, 3e6, 10);
        } else {
            cr_assert(cJSON_IsNull(rate), "the time of a capture is not that of its work");
        }
    }
}

Test(graphs, a_childs_work_keeps_its_ops)
{
    gpu_open();
    start_recording(TIMING, NULL);
    handle child = capture(gpu.add);
    handle parent = NULL;
    CU(cuGraphCreate, &parent, 0);
    CU(cuGraphAddChildGraphNode, &(handle){NULL}, parent, NULL, 0, child);
    CU(cuGraphDestroy, child);
    handle executable = instantiate(parent);
    assert_ok(gprof_flush());
    replay(executable, 0);
    CU(cuStreamSynchronize, gpu.stream);
    CU(cuGraphExecDestroy, executable);
    const records *all = finish_recording();
    cr_assert_str_eq(find_record(all, GPROF_RECORD_KERNEL, "add", 0)->op, "mlp");
    cr_assert_str_eq(find_record(all, GPROF_RECORD_COPY, "graph memset", 0)->op, "norm");
    cr_assert_str_eq(find_record(all, GPROF_RECORD_COPY, "graph memcpy", 0)->op, "decode");
}

Test(graphs, a_graph_from_before_the_switch_has_the_op_of_its_replay)
{
    gpu_open();
    handle executable = instantiate(capture(gpu.add));
    start_recording(TIMING, NULL);
    replay(executable, 0);
    gpu_add(gpu.stream, 1);
    assert_count(gpu_sum(), 2);
    const records *all = finish_recording();
    assert_count(count_timed(all, "add"), 2);
    cr_assert_str_eq(find_record(all, GPROF_RECORD_KERNEL, TILE_NAME, 0)->op, "decode");
    assert_count(find_record(all, GPROF_RECORD_KERNEL, "add", 0)->command.kernel_id,
                 find_record(all, GPROF_RECORD_KERNEL, "add", 1)->command.kernel_id);
    assert_complete(all);
}

Test(graphs, nothing_of_gprofs_spoils_a_capture)
{
    gpu_open();
    handle other = gpu_new_stream();
    start_recording(0, NULL);
    for (int begins_before = 0; begins_before < 2; begins_before++) {
        if (!begins_before) {
            assert_ok(gprof_enable_profiling(GPROF_PROFILING_DEVICE));
            gpu_add(gpu.stream, 1);
        }
        CU(cuStreamBeginCapture_v2, gpu.stream, 0);
        assert_ok(gprof_enable_profiling(GPROF_PROFILING_DEVICE));
        gpu_add(other, 1);
        assert_ok(gprof_flush());
        gpu_add(gpu.stream, 10);
        assert_ok(gprof_flush());
        CU(cuGraphLaunch, gpu_end_capture(), gpu.stream);
        gpu_sum();
        assert_ok(gprof_disable_profiling(GPROF_PROFILING_DEVICE));
    }
    assert_count(gpu_sum(), 23);
    const records *all = finish_recording();
    assert_count(count_timed(all, "add"), 5);
    assert_complete(all);
}

Test(graphs, a_launch_after_a_capture_begins_is_not_taken_for_work)
{
    gpu_open();
    start_recording(TIMING, NULL);
    for (int i = 0; i < 2; i++) {
        gpu_add(gpu.stream, 1);
        CU(cuStreamBeginCapture_v2, gpu.stream, 0);
        gpu_add(gpu.stream, 10);
        CU(cuGraphExecDestroy, gpu_end_capture());
    }
    assert_count(gpu_sum(), 2);
    assert_count(count_records(finish_recording(), GPROF_RECORD_KERNEL, NULL), 2);
}

#define BUDGET "\"overhead_percent\": 1"
#define STEPS 200

/* Checks that each step has so many of this kernel, and that they are timed all or none, but for
 * one after a timed step. Returns how many launches the timed ones stand for. */
static uint64_t check_turns(const records *all, const char *kernel, uint64_t per_step)
{
    uint64_t counts[STEPS] = {0};
    uint64_t timed[STEPS] = {0};
    uint64_t estimate = 0;
    EACH_RECORD (record, all) {
        if (record->kind == GPROF_RECORD_KERNEL && strcmp(record->name, kernel) == 0) {
            const bool is_timed = record->flags & GPROF_FLAG_TIMED;
            cr_assert(is_timed || record->flags & GPROF_FLAG_SAMPLED_OUT);
            counts[record->step]++;
            timed[record->step] += is_timed;
            estimate += is_timed ? record->command.weight : 0;
        }
    }
    size_t timed_steps = 0;
    for (size_t step = 0; step < STEPS; step++) {
        assert_count(counts[step], per_step);
        cr_assert(timed[step] == per_step || timed[step] <= 1, "step %zu", step);
        timed_steps += timed[step] == per_step;
    }
    cr_assert(timed_steps >= 5 && timed_steps < STEPS / 2, "%zu steps are timed", timed_steps);
    return estimate;
}

/* The last round of turns, a quarter of the steps at most, may be timed or not. */
static void assert_near(uint64_t estimate, uint64_t truth)
{
    cr_assert(estimate > truth * 6 / 10 && estimate < truth * 15 / 10, "%lu for %lu", estimate,
              truth);
}

Test(graphs, the_budget_times_whole_steps_and_counts_all)
{
    gpu_open();
    start_recording(TIMING, BUDGET);
    for (uint64_t step = 0; step < STEPS; step++) {
        gprof_step_begin(step);
        for (int i = 0; i < 40; i++) {
            gpu_add(gpu.stream, 1);
        }
        gprof_step_end();
    }
    assert_count(gpu_sum(), 40 * STEPS);
    const records *all = finish_recording();
    assert_near(check_turns(all, "add", 40), 40 * (uint64_t)STEPS);
    assert_complete(all);
}

Test(graphs, replays_that_are_not_timed_still_have_their_kernels)
{
    gpu_open();
    start_recording(TIMING, BUDGET);
    handle executable = instantiate(capture(gpu.add));
    for (uint64_t step = 0; step < STEPS; step++) {
        if (step == STEPS / 2) {
            handle newer = capture(gpu.spin);
            CU(cuGraphExecUpdate_v2, executable, newer, (uint64_t[4]){0});
            CU(cuGraphDestroy, newer);
        }
        replay(executable, step);
        if (step % (STEPS / 2) == 0) {
            CU(cuStreamSynchronize, gpu.stream);
            assert_ok(gprof_flush());
        }
    }
    assert_count(gpu_sum(), STEPS / 2);
    const records *all = finish_recording();
    assert_near(check_turns(all, TILE_NAME, 1), STEPS);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "add"), STEPS / 2);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "spin"), STEPS / 2);
    for (size_t i = 0; i < STEPS; i++) {
        cr_assert_str_eq(find_record(all, GPROF_RECORD_KERNEL, TILE_NAME, i)->op, "norm");
    }
    assert_complete(all);
}

Test(graphs, a_replay_with_dropped_records_teaches_nothing)
{
    NEED_STANDIN();
    gpu_open();
    start_recording(TIMING, BUDGET);
    handle executable = instantiate(capture(gpu.add));
    ((void (*)(unsigned))gpu_cupti("standin_drop"))(1);
    for (uint64_t step = 0; step < 50; step++) {
        replay(executable, step);
        CU(cuStreamSynchronize, gpu.stream);
        assert_ok(gprof_flush());
    }
    const records *all = finish_recording();
    assert_count(end_of(all)->lost, 1);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "add"), 49);
    cr_assert_lt(count_timed(all, "add"), 49);
}

Test(graphs, outside_steps_the_budget_times_slices)
{
    gpu_open();
    start_recording(TIMING, "\"overhead_percent\": 0.1");
    for (int i = 0; i < 100; i++) {
        for (int k = 0; k < 20; k++) {
            gpu_add(gpu.stream, 1);
        }
        nap_ms(10);
    }
    assert_count(gpu_sum(), 2000);
    const records *all = finish_recording();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "add"), 2000);
    cr_assert(count_timed(all, "add") > 0 && count_timed(all, "add") < 1500);
    assert_complete(all);
}
