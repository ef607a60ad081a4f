/* Graphs whose work the device decides on. */
#include "cuda/checks.h"

SCRATCH_SUITE(branches);

#define STEPS 60

static handle capture_add(void)
{
    handle graph = NULL;
    CU(cuStreamBeginCapture_v2, gpu.stream, 0);
    gpu_add(gpu.stream, 1);
    CU(cuStreamEndCapture, gpu.stream, &graph);
    return graph;
}

/* An IF whose condition holds, around one kernel. */
static handle make_branch(void)
{
    handle graph = NULL;
    handle executable = NULL;
    branch_node branch = {.type = 13, .body_count = 1, .context = gpu.context};
    CU(cuGraphCreate, &graph, 0);
    CU(cuGraphConditionalHandleCreate, &branch.condition, graph, gpu.context, 1, 1);
    CU(cuGraphAddNode, &(handle){NULL}, graph, NULL, 0, &branch);
    CU(cuGraphAddChildGraphNode, &(handle){NULL}, branch.bodies[0], NULL, 0, capture_add());
    CU(cuGraphInstantiateWithFlags, &executable, graph, 0);
    return executable;
}

static void check_each_step_has_its_kernel(const char *config)
{
    gpu_open();
    start_recording(TIMING, config);
    handle executable = make_branch();
    for (uint64_t step = 0; step < STEPS; step++) {
        gprof_step_begin(step);
        CU(cuGraphLaunch, executable, gpu.stream);
        for (int i = 0; i < 20; i++) {
            gpu_launch(gpu.tile, gpu.stream, gpu.memory + 4096, 0);
        }
        CU(cuStreamSynchronize, gpu.stream);
        gprof_step_end();
        nap_ms(1); /* CUPTI's clock is not exact */
        assert_ok(step == 0 ? gprof_flush() : GPROF_OK);
    }
    assert_count(gpu_sum(), STEPS);
    const records *all = finish_recording();
    assert_count(count_timed(all, "add"), STEPS);
    for (size_t step = 0; step < STEPS; step++) {
        const gprof_record *add = find_record(all, GPROF_RECORD_KERNEL, "add", step);
        assert_count(add->step, step);
        assert_count(add->command.parent,
                     find_record(all, GPROF_RECORD_COMMAND, "cuGraphLaunch", step)->correlation);
    }
    assert_complete(all);
}

Test(branches, a_conditional_nodes_work_belongs_to_its_replay)
{
    check_each_step_has_its_kernel(NULL);
}

Test(branches, and_is_always_timed_under_a_budget)
{
    check_each_step_has_its_kernel("\"overhead_percent\": 0.1");
}

Test(branches, where_replays_queue_up_it_has_the_right_step_or_none)
{
    gpu_open();
    start_recording(TIMING, NULL);
    handle executable = make_branch();
    CU(cuGraphLaunch, executable, gpu.stream);
    gpu_sum();
    /* No gate, since CUPTI 13.5 has the host wait for such a graph's last replay. */
    gpu_launch(gpu.spin, gpu.stream, 300000000, 0);
    for (uint64_t step = 1; step < 4; step++) {
        gprof_step_begin(step);
        CU(cuGraphLaunch, executable, gpu.stream);
        gprof_step_end();
    }
    assert_count(gpu_sum(), 4);
    const records *all = finish_recording();
    assert_count(count_timed(all, "add"), 4);
    const bool is_unplaced = count_records(all, GPROF_RECORD_NOTE, "cuda_branches_unplaced") != 0;
    cr_assert(gpu_is_real() || is_unplaced);
    for (size_t i = 1; i < 4; i++) {
        assert_count(find_record(all, GPROF_RECORD_KERNEL, "add", i)->step,
                     is_unplaced ? GPROF_NO_STEP : i);
    }
}

Test(branches, a_graph_that_kernels_may_launch_is_noted)
{
    gpu_open();
    start_recording(TIMING, NULL);
    CU(cuGraphInstantiateWithFlags, &(handle){NULL}, capture_add(), GPROF_CU_GRAPH_ON_DEVICE);
    assert_count(
        count_flagged(finish_recording(), GPROF_RECORD_NOTE, "cuda_device_graph", GPROF_FLAG_GAP),
        1);
}
