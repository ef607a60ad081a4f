/* Taking CUPTI and giving it back, from inside and under `run`. */
#include "cuda/checks.h"

#include <pthread.h>
#include <stdatomic.h>

SCRATCH_SUITE(attach);

static void *rival;

static bool rival_subscribes(void)
{
    int (*subscribe)(void **, gprof_cupti_callback, void *) = gpu_cupti("cuptiSubscribe");
    return subscribe(&rival, ignore, NULL) == 0;
}

static void rival_leaves(void)
{
    int (*unsubscribe)(void *) = gpu_cupti("cuptiUnsubscribe");
    cr_assert_eq(unsubscribe(rival), 0);
}

static atomic_int rival_buffers;

static void lend(uint8_t **buffer, size_t *size, size_t *record_limit)
{
    *buffer = malloc(*size = 4096);
    *record_limit = 0;
}

static void take_back(handle context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
    (void)context;
    (void)stream;
    (void)size;
    rival_buffers += used != 0;
    free(buffer);
}

/* As torch.profiler does. Returns how many buffers of records it got. */
static int rival_times_a_kernel(void)
{
    int (*set_callbacks)(gprof_cupti_lend, gprof_cupti_return) =
        gpu_cupti("cuptiActivityRegisterCallbacks");
    int (*enable)(uint32_t) = gpu_cupti("cuptiActivityEnable");
    int (*disable)(uint32_t) = gpu_cupti("cuptiActivityDisable");
    int (*flush)(uint32_t) = gpu_cupti("cuptiActivityFlushAll");
    assert_count(set_callbacks(lend, take_back), 0);
    assert_count(enable(GPROF_CUPTI_KERNEL), 0);
    gpu_add(gpu.stream, 1);
    CU(cuStreamSynchronize, gpu.stream);
    assert_count(flush(0) | disable(GPROF_CUPTI_KERNEL), 0);
    return atomic_exchange(&rival_buffers, 0);
}

Test(attach, cupti_is_loaded_only_for_a_switch_that_needs_it)
{
    gpu_open();
    start_recording(GPROF_PROFILING_HOST | GPROF_PROFILING_TRAINING_TRACE, NULL);
    gpu_add(gpu.stream, 1);
    cr_assert_not(gpu_has_loaded_cupti());
    cr_assert_null(getenv("CUDA_INJECTION64_PATH"));
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_TASK_TIME));
    gpu_add(gpu.stream, 2);
    assert_count(gpu_sum(), 3);
    const records *all = finish_recording();
    assert_count(count_timed(all, "add"), 1);
    assert_complete(all);
}

Test(attach, a_switch_before_cuda_waits_for_it_to_start)
{
    gpu_load();
    start_recording(GPROF_PROFILING_TASK_TIME | GPROF_PROFILING_MEMORY, NULL);
    cr_assert_not(gpu_has_loaded_cupti());
    gpu_open();
    cr_assert_null(getenv("CUDA_INJECTION64_PATH"), "children must not inherit it for good");
    gpu_add(gpu.stream, 1);
    assert_count(gpu_sum(), 1);
    const records *all = finish_recording();
    assert_count(count_timed(all, "add"), 1);
    assert_count(count_records(all, GPROF_RECORD_ALLOC, NULL), 2);
    assert_complete(all);
}

Test(attach, another_tools_injection_is_left_alone)
{
    setenv("CUDA_INJECTION64_PATH", "/nowhere/libother.so", 1);
    gpu_load();
    start_recording(GPROF_PROFILING_TASK_TIME, NULL);
    gpu_open();
    gpu_add(gpu.stream, 1);
    assert_count(gpu_sum(), 1);
    assert_count(count_timed(finish_recording(), "add"), 1);
    cr_assert_str_eq(getenv("CUDA_INJECTION64_PATH"), "/nowhere/libother.so");
}

Test(attach, the_config_can_refuse)
{
    gpu_open();
    start_recording(TIMING, "\"cuda\": {\"attach\": false}");
    gpu_add(gpu.stream, 1);
    cr_assert_not(gpu_has_loaded_cupti());
}

Test(attach, cupti_is_given_back_and_taken_again)
{
    gpu_open();
    start_recording(0, NULL);
    for (int round = 0; round < 3; round++) {
        assert_ok(gprof_enable_profiling(GPROF_PROFILING_TASK_TIME));
        cr_assert(gpu_cupti("cuptiActivityEnable_v2") || !rival_subscribes());
        gpu_add(gpu.stream, 1);
        CU(cuStreamSynchronize, gpu.stream);
        assert_ok(gprof_disable_profiling(GPROF_PROFILING_TASK_TIME));
        cr_assert(rival_subscribes());
        assert_count(rival_times_a_kernel(), 1);
        rival_leaves();
    }
    const records *all = finish_recording();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 3);
    assert_count(count_timed(all, "add"), 3);
    assert_count(find_record(all, GPROF_RECORD_KERNEL, NULL, 0)->command.queue,
                 find_record(all, GPROF_RECORD_KERNEL, NULL, 2)->command.queue);
    assert_complete(all);
}

Test(attach, work_in_flight_is_followed_to_its_end_after_the_switch_is_off)
{
    gpu_open();
    CU(cuStreamBeginCapture_v2, gpu.stream, 0);
    gpu_add(gpu.stream, 1);
    handle graph = gpu_end_capture();
    start_recording(GPROF_PROFILING_TASK_TIME, NULL);
    gpu_close_gate(gpu.stream);
    gpu_add(gpu.stream, 1);
    CU(cuGraphLaunch, graph, gpu.stream);
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_TASK_TIME));
    gpu_launch(gpu.spin, gpu.stream, 1, 0);
    gpu_open_gate();
    cr_assert(cupti_comes_free());
    const records *all = finish_recording();
    assert_count(count_timed(all, "add"), 2);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "spin"), 0);
    assert_complete(all);
}

Test(attach, a_tool_that_holds_cupti_is_named)
{
    gpu_open();
    int (*subscribe)(void **, gprof_cupti_callback, void *, gprof_cupti_terms *) =
        gpu_cupti("cuptiSubscribe_v2");
    gprof_cupti_terms terms = {.size = offsetof(gprof_cupti_terms, allows_others), .name = "rival"};
    cr_assert(subscribe ? subscribe(&rival, ignore, NULL, &terms) == 0 : rival_subscribes());
    start_recording(0, NULL);
    cr_assert_eq(gprof_enable_profiling(TIMING), GPROF_PARTIAL);
    assert_contains(gprof_last_error(), subscribe ? "holds CUPTI (rival)" : "holds CUPTI");
    gpu_add(gpu.stream, 1);
    rival_leaves();
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_DEVICE));
    gpu_add(gpu.stream, 1);
    assert_count(gpu_sum(), 2);
    const records *all = finish_recording();
    assert_count(count_timed(all, "add"), 1);
    assert_count(count_flagged(all, GPROF_RECORD_NOTE, "cuda_taken", GPROF_FLAG_GAP), 1);
}

Test(attach, cupti_is_handed_over_in_the_middle_of_a_recording)
{
    gpu_open();
    start_recording(TIMING, NULL);
    gpu_launch(gpu.spin, gpu.stream, 20000000, 0);
    assert_ok(gprof_configure_json("{\"cuda\": {\"attach\": false}}"));
    cr_assert(rival_subscribes());
    assert_count(rival_times_a_kernel(), 1);
    rival_leaves();
    assert_ok(gprof_configure_json("{\"cuda\": {\"attach\": true}}"));
    gpu_add(gpu.stream, 1);
    assert_count(gpu_sum(), 2);
    const records *all = finish_recording();
    assert_count(count_timed(all, "spin"), 1);
    assert_count(count_timed(all, "add"), 1);
    assert_count(count_flagged(all, GPROF_RECORD_NOTE, "cuda_handed_over", GPROF_FLAG_GAP), 1);
}

Test(attach, a_cupti_that_can_be_shared_is)
{
    setenv("STANDIN_SHARES", "1", 1);
    gpu_open();
    start_recording(TIMING, NULL);
    if (!gpu_cupti("cuptiActivityEnable_v2")) {
        cr_skip_test("this CUPTI serves one tool at a time");
    }
    int (*subscribe)(void **, gprof_cupti_callback, void *, gprof_cupti_terms *) =
        gpu_cupti("cuptiSubscribe_v2");
    gprof_cupti_terms terms = {.size = sizeof terms, .name = "friend", .allows_others = 1};
    cr_assert_eq(subscribe(&rival, ignore, NULL, &terms), 0);
    gpu_add(gpu.stream, 1);
    assert_count(gpu_sum(), 1);
    const records *all = finish_recording();
    assert_count(count_timed(all, "add"), 1);
    assert_complete(all);
}

static atomic_bool must_stop;

static void *launch_until_stopped(void *total)
{
    CU(cuCtxSetCurrent, gpu.context);
    while (!must_stop) {
        handle own = gpu_new_stream();
        for (int i = 0; i < 20; i++) {
            gpu_add(own, 1);
        }
        *(atomic_int *)total += 20;
        CU(cuStreamSynchronize, own);
        CU(cuStreamDestroy_v2, own);
        nap_ms(1);
    }
    return NULL;
}

Test(attach, flips_do_no_harm_to_threads_that_launch)
{
    gpu_open();
    start_recording(0, NULL);
    atomic_int total = 0;
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        pthread_create(&threads[i], NULL, launch_until_stopped, &total);
    }
    for (int round = 0; round < 30; round++) {
        assert_ok(gprof_enable_profiling(GPROF_PROFILING_DEVICE));
        for (const int before = total; atomic_load(&total) < before + 60;) {
            nap_ms(1);
        }
        assert_ok(gprof_disable_profiling(GPROF_PROFILING_DEVICE));
        nap_ms(round % 4 * 3);
    }
    must_stop = true;
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
    }
    assert_count(gpu_sum(), total);
    const records *all = finish_recording();
    cr_assert_geq(count_timed(all, "add"), 30 * 20);
    cr_assert_leq(count_records(all, GPROF_RECORD_KERNEL, NULL), (size_t)total);
}

static records *profile(const char *mode, const char *expected)
{
    const ran result = run(GPROFCTL " run -o t.gprof -- " HOST("cuda_plain") " %s", mode);
    cr_assert(strncmp(result.out, expected, strlen(expected)) == 0, "%s%s", result.out, result.err);
    assert_count(count_files("*.gprof"), 1);
    return read_trace("t.gprof");
}

Test(attach, run_profiles_a_program_that_knows_nothing_of_gprof)
{
    const records *all = profile("", "1555\n");
    assert_count(count_timed(all, "add"), 20);
    assert_complete(all);
}

Test(attach, a_forked_child_leaves_cupti_alone)
{
    const records *all = profile("fork", "1555\n");
    assert_count(count_timed(all, "add"), 20);
    assert_complete(all);
}

Test(attach, work_in_an_exit_handler_is_counted)
{
    const records *all = profile("late", "1555\n1556 at exit\n");
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "add"), 21);
    assert_count(end_of(all)->unfinished, 0);
}

Test(attach, work_in_flight_is_named_after_a_kill)
{
    const records *all = profile("hang", "");
    assert_count(end_of(all)->unfinished, 2);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, "gate", GPROF_FLAG_UNFINISHED), 1);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, "spin", GPROF_FLAG_UNFINISHED), 1);
}

Test(attach, a_program_that_never_starts_cuda_never_loads_cupti)
{
    assert_contains(run(GPROFCTL " run -o t.gprof -- " HOST("cuda_plain") " idle").out,
                    "CUPTI is not loaded");
}

Test(attach, run_says_why_it_has_no_trace)
{
    assert_contains(run(GPROFCTL " run --set cuda.attach=false -- " HOST("cuda_plain")).err,
                    "while cuda.attach is false");
    assert_contains(
        run("CUDA_INJECTION64_PATH=/nowhere.so " GPROFCTL " run -- " HOST("cuda_plain")).err,
        "names another tool");
}

Test(attach, doctor_names_the_gpu_and_cupti)
{
    gpu_load();
    const char *path = gpu_is_real() ? "" : "LD_LIBRARY_PATH=" STANDIN "/lib";
    const char *section = strstr(run("%s " GPROFCTL " doctor", path).out, "\nCUDA\n");
    cr_assert_not_null(section);
    assert_contains(section, "gpu: NVIDIA");
    assert_contains(section, "libcupti.so");
    assert_contains(section, "attaches through CUDA_INJECTION64_PATH");
    assert_contains(run("%s CUDA_VISIBLE_DEVICES= " GPROFCTL " doctor", path).out,
                    "cuInit gave CUDA_ERROR_NO_DEVICE");
}
