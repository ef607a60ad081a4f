/* What CUPTI does not survive as its records go off, or as it is finalized. */
#include "cuda/checks.h"

#include <pthread.h>
#include <stdatomic.h>

SCRATCH_SUITE(giving_back);

#define FINALIZE "\"cuda\": {\"finalize\": true}"

static handle open_with_graph(const char *config)
{
    setenv("STANDIN_MAY_FINALIZE", "1", 1);
    gpu_open();
    CU(cuStreamBeginCapture_v2, gpu.stream, 0);
    gpu_add(gpu.stream, 1);
    gpu_add(gpu.stream, 1);
    handle graph = gpu_end_capture();
    start_recording(0, config);
    return graph;
}

static void replay(handle graph)
{
    CU(cuGraphLaunch, graph, gpu.stream);
    CU(cuStreamSynchronize, gpu.stream);
}

static void finalize_after_each_replay(void)
{
    handle graph = open_with_graph(FINALIZE);
    for (int round = 0; round < 3; round++) {
        assert_ok(gprof_enable_profiling(GPROF_PROFILING_TASK_TIME));
        gpu_add(gpu.stream, 1);
        replay(graph);
        assert_ok(gprof_disable_profiling(GPROF_PROFILING_TASK_TIME));
        cr_assert(gpu_is_real() || getenv("STANDIN_HAS_FINALIZED"));
        unsetenv("STANDIN_HAS_FINALIZED");
        replay(graph);
    }
    assert_count(gpu_sum(), 15);
    const records *all = finish_recording();
    assert_count(count_timed(all, "add"), 9);
    assert_complete(all);
}

Test(giving_back, a_host_can_have_cupti_finalized)
{
    finalize_after_each_replay();
}

Test(giving_back, also_one_that_could_be_shared)
{
    setenv("STANDIN_SHARES", "1", 1);
    finalize_after_each_replay();
}

static void assert_graph_is_spared(handle graph, int replays)
{
    assert_ok(gprof_disable_profiling(TIMING));
    replay(graph);
    assert_count(gpu_sum(), 2 * (replays + 1));
    assert_count(count_records(finish_recording(), GPROF_RECORD_NOTE, "cuda_not_finalized"), 1);
}

Test(giving_back, but_not_after_a_replay_between_two_recordings)
{
    handle graph = open_with_graph(NULL);
    assert_ok(gprof_enable_profiling(TIMING));
    replay(graph);
    assert_ok(gprof_disable_profiling(TIMING));
    replay(graph);
    assert_ok(gprof_configure_json("{" FINALIZE "}"));
    assert_ok(gprof_enable_profiling(TIMING));
    assert_graph_is_spared(graph, 2);
}

Test(giving_back, nor_after_one_that_the_budget_left_untimed)
{
    handle graph = open_with_graph(FINALIZE ", \"overhead_percent\": 0.01");
    assert_ok(gprof_enable_profiling(TIMING));
    for (uint64_t step = 0; step < 20; step++) {
        gprof_step_begin(step);
        for (int i = 0; i < 20; i++) {
            replay(graph);
        }
        gprof_step_end();
        assert_ok(gprof_flush());
    }
    assert_graph_is_spared(graph, 400);
}

static void *load(void *unused)
{
    CU(cuCtxSetCurrent, gpu.context);
    CU(cuModuleLoadData, &(handle){NULL}, ".entry");
    return unused;
}

/* The stand-in aborts if its records go off during a load. */
Test(giving_back, records_stay_on_while_another_thread_loads_a_module)
{
    NEED_STANDIN();
    gpu_open();
    start_recording(TIMING, "\"overhead_percent\": 0.01");
    gpu_add(gpu.stream, 1);
    atomic_bool *holds_loads = gpu_cupti("standin_holds_loads");
    bool (*is_loading)(void) = gpu_cupti("standin_is_loading");
    *holds_loads = true;
    pthread_t loader;
    cr_assert_eq(pthread_create(&loader, NULL, load, NULL), 0);
    while (!is_loading()) {
        nap_ms(1);
    }
    for (uint64_t step = 0; step < 20; step++) {
        gprof_step_begin(step);
        for (int i = 0; i < 50; i++) {
            gpu_add(gpu.stream, 1);
        }
        gprof_step_end();
    }
    assert_count(gpu_sum(), 1001);
    assert_ok(gprof_disable_profiling(TIMING));
    nap_ms(120);
    *holds_loads = false;
    pthread_join(loader, NULL);
    cr_assert(cupti_comes_free());
    assert_complete(finish_recording());
}
