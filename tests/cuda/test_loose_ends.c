/* Work and objects whose ends gprof is not told of in the usual way. */
#include "cuda/checks.h"

#include <pthread.h>

SCRATCH_SUITE(loose_ends);

static void watch_for_hangs(void)
{
    gpu_open();
    start_recording(0, "\"dumps\": {\"directory\": \"d\", \"hang_ms\": 400}");
    assert_ok(gprof_enable_dump(GPROF_DUMP_LITE_EXCEPTION));
}

static void destroy_a_busy_stream(void)
{
    handle side = gpu_new_stream();
    gpu_close_gate(side);
    CU(cuStreamDestroy_v2, side);
    gpu_open_gate();
}

Test(loose_ends, untimed_work_on_a_destroyed_stream_does_not_keep_cupti)
{
    watch_for_hangs();
    destroy_a_busy_stream();
    assert_ok(gprof_disable_dump(GPROF_DUMP_LITE_EXCEPTION));
    cr_assert(cupti_comes_free());
}

Test(loose_ends, nor_is_it_a_hang)
{
    watch_for_hangs();
    destroy_a_busy_stream();
    nap_ms(1200);
    assert_count(count_files("d/*/manifest.json"), 0);
}

Test(loose_ends, a_replay_on_a_destroyed_stream_ends)
{
    gpu_open();
    start_recording(TIMING, NULL);
    CU(cuStreamBeginCapture_v2, gpu.stream, 0);
    gpu_launch(gpu.gate, gpu.stream, (uintptr_t)gpu.pinned, 0);
    handle graph = gpu_end_capture();
    handle side = gpu_new_stream();
    CU(cuGraphLaunch, graph, side);
    CU(cuStreamDestroy_v2, side);
    gpu_open_gate();
    assert_ok(gprof_disable_profiling(TIMING));
    cr_assert(cupti_comes_free());
    assert_complete(finish_recording());
}

static void *replay_on_own_stream(void *graph)
{
    CU(cuCtxSetCurrent, gpu.context);
    CU(cuGraphLaunch, graph, GPROF_CU_THREAD_STREAM);
    return NULL;
}

Test(loose_ends, so_does_one_on_the_default_stream_of_a_thread_that_has_ended)
{
    gpu_open();
    start_recording(TIMING, NULL);
    CU(cuStreamBeginCapture_v2, gpu.stream, 0);
    gpu_add(gpu.stream, 1);
    gpu_launch(gpu.spin, gpu.stream, 200000000, 0);
    gpu_add(gpu.stream, 1);
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, replay_on_own_stream, gpu_end_capture()), 0);
    pthread_join(thread, NULL);
    assert_ok(gprof_disable_profiling(TIMING));
    cr_assert(cupti_comes_free());
    const records *all = finish_recording();
    assert_count(count_timed(all, "add"), 2);
    assert_complete(all);
}

Test(loose_ends, work_that_ends_during_a_long_capture_is_no_hang)
{
    watch_for_hangs();
    gpu_close_gate(gpu_new_stream());
    CU(cuStreamBeginCapture_v2, gpu.stream, 0);
    gpu_open_gate();
    nap_ms(1200);
    gpu_add(gpu.stream, 1);
    gpu_end_capture();
    assert_count(count_files("d/*/manifest.json"), 0);
}

static void *copy_back(void *has_begun)
{
    int sum = 0;
    CU(cuCtxSetCurrent, gpu.context);
    __atomic_store_n((bool *)has_begun, true, __ATOMIC_RELEASE);
    CU(cuMemcpyDtoH_v2, &sum, gpu.memory, sizeof sum);
    return NULL;
}

Test(loose_ends, a_call_that_outlasts_a_recording_does_not_hold_up_the_next)
{
    gpu_open();
    start_recording(TIMING, NULL);
    gpu_close_gate(NULL);
    bool has_begun = false;
    pthread_t copier;
    cr_assert_eq(pthread_create(&copier, NULL, copy_back, &has_begun), 0);
    while (!__atomic_load_n(&has_begun, __ATOMIC_ACQUIRE)) {
        nap_ms(1);
    }
    nap_ms(100);
    assert_ok(gprof_shutdown());
    gpu_open_gate();
    pthread_join(copier, NULL);

    start_recording(TIMING, NULL);
    gpu_add(NULL, 1);
    CU(cuStreamSynchronize, NULL);
    assert_ok(gprof_disable_profiling(TIMING));
    cr_assert(cupti_comes_free());
}

Test(loose_ends, a_stream_that_is_destroyed_between_recordings_is_no_leak)
{
    gpu_open();
    start_recording(TIMING | GPROF_PROFILING_API, NULL);
    handle side = gpu_new_stream();
    gpu_add(side, 1);
    CU(cuStreamSynchronize, side);
    assert_ok(gprof_disable_profiling(TIMING | GPROF_PROFILING_API));
    CU(cuStreamDestroy_v2, side);
    const records *all = finish_recording();
    assert_count(count_flagged(all, GPROF_RECORD_OBJECT, "queue", GPROF_FLAG_DESTROYED), 1);
}

Test(loose_ends, a_capture_ends_with_its_stream)
{
    NEED_STANDIN();
    watch_for_hangs();
    handle side = gpu_new_stream();
    gpu_close_gate(side);
    CU(cuStreamBeginCapture_v2, side, 0);
    CU(cuStreamDestroy_v2, side);
    gpu_open_gate();
    gpu_close_gate(gpu.stream);
    assert_ok(gprof_disable_dump(GPROF_DUMP_LITE_EXCEPTION));
    gpu_open_gate();
    cr_assert(cupti_comes_free());
}

Test(loose_ends, a_pool_of_streams_that_are_used_in_turn_is_no_leak)
{
    gpu_load();
    start_recording(TIMING | GPROF_PROFILING_MEMORY, NULL);
    gpu_open();
    handle pool[32];
    for (size_t i = 0; i < 32; i++) {
        pool[i] = gpu_new_stream();
    }
    for (uint64_t step = 0; step < 32; step++) {
        gprof_step_begin(step);
        gpu_add(pool[step], 1);
        gprof_step_end();
    }
    gpu_sum();
    const records *all = finish_recording();
    cr_assert_geq(count_records(all, GPROF_RECORD_OBJECT, "queue"), 32);
    assert_count(count_flagged(all, GPROF_RECORD_OBJECT, "queue", GPROF_FLAG_INTERNAL),
                 count_records(all, GPROF_RECORD_OBJECT, "queue"));
}
