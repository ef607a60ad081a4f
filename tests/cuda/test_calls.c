/* The call trace: what a record holds, and the controls. */
#include "backends/cuda/calls/layouts.h"
#include "calls/decoded.h"
#include "cuda/checks.h"

#include <inttypes.h>
#include <pthread.h>

SCRATCH_SUITE(calls);

/* The calls of the fixture's start are left out, as for a host that attaches late. */
static void open_traced(uint64_t more_switches, const char *api)
{
    gpu_open();
    start_recording(GPROF_PROFILING_API | more_switches, api ? text_of("\"api\": %s", api) : NULL);
}

static const call_list *finish_calls(void)
{
    assert_ok(gprof_shutdown());
    return read_calls("t.gprof");
}

static uint64_t id_in(const decoded *call, const char *parameter)
{
    return (uint64_t)json_at(call->objects, parameter)->valuedouble;
}

static const gprof_record *object_with(const records *all, uint64_t id)
{
    EACH_RECORD (record, all) {
        if (record->kind == GPROF_RECORD_OBJECT && record->object.id == id) {
            return record;
        }
    }
    cr_assert_fail("no object has the id %" PRIu64, id);
    return NULL;
}

static const cJSON *report(void)
{
    const ran done = run(GPROFCTL " report --json t.gprof");
    cr_assert_eq(done.status, 0, "%s", done.err);
    return parse_json(done.out);
}

static char *advice(void)
{
    return keep(cJSON_PrintUnformatted(json_at(report(), "advice")));
}

Test(calls, the_hosts_calls_are_there_in_order_and_none_of_ours)
{
    open_traced(TIMING | GPROF_PROFILING_DEVICE, NULL);
    char name[64];
    CU(cuDeviceGetName, name, sizeof name, 0);
    gpu_add(gpu.stream, 7);
    cr_assert_eq(gpu_sum(), 7);
    const call_list *calls = finish_calls();

    const char *expected[] = {"cuDeviceGetName", "cuLaunchKernel", "cuCtxSynchronize",
                              "cuMemcpyDtoH"};
    assert_count(calls->count, 4);
    for (size_t i = 0; i < 4; i++) {
        const gprof_record *call = &calls->items[i].record;
        cr_assert_str_eq(calls->items[i].name, expected[i]);
        cr_assert_str_eq(calls->items[i].result, "CUDA_SUCCESS");
        cr_assert_geq(call->end_ns, call->start_ns);
        cr_assert(i == 0 || call->start_ns >= calls->items[i - 1].record.end_ns);
    }
    cr_assert_str_eq(calls->items[0].arguments, "");
    cr_assert_eq(calls->items[1].record.call.traits, GPROF_CALL_ENQUEUES);
    cr_assert_eq(calls->items[2].record.call.traits, GPROF_CALL_WAITS);
    assert_complete(read_trace("t.gprof"));
}

Test(calls, a_launch_has_its_arguments_and_leads_to_its_kernel)
{
    open_traced(TIMING, NULL);
    gprof_range range = gprof_range_begin("layer");
    CU(cuLaunchKernel, gpu.add, 2, 3, 4, 5, 6, 7, 128, gpu.stream,
       (void *[]){&gpu.memory, &(uint64_t){0x2a}}, NULL);
    gprof_range_end(range);
    CU(cuStreamSynchronize, gpu.stream);
    const call_list *calls = finish_calls();
    const records *all = read_trace("t.gprof");

    const decoded *launch = find_call(calls, "cuLaunchKernel", 0);
    assert_contains(launch->arguments,
                    text_of("f=%p, gridDimX=2, gridDimY=3, gridDimZ=4, blockDimX=5, blockDimY=6, "
                            "blockDimZ=7, sharedMemBytes=128, hStream=%p, kernelParams=[0x%" PRIx64
                            ", 0x2a]",
                            gpu.add, gpu.stream, gpu.memory));
    const gprof_record *kernel = find_record(all, GPROF_RECORD_KERNEL, "add", 0);
    const decoded *wait = find_call(calls, "cuStreamSynchronize", 0);
    assert_count(launch->record.correlation, kernel->correlation);
    assert_count(wait->record.correlation, 0);
    assert_count(id_in(launch, "hStream"), kernel->command.queue);
    assert_count(id_in(wait, "hStream"), kernel->command.queue);
    cr_assert_str_eq(object_with(all, id_in(launch, "f"))->detail, "add");
    cr_assert_str_eq(find_record(all, GPROF_RECORD_API, "cuLaunchKernel", 0)->op, "layer");
}

Test(calls, a_launchs_config_and_attributes_are_decoded)
{
    open_traced(0, NULL);
    const gprof_cu_launch_attribute attributes[] = {
        {.id = 0}, {.id = 8, .cluster = {0, 99}}, {.id = 4, .cluster = {2, 1, 1}}};
    gprof_cu_launch_config config = {{{4, 1, 1}, {32, 1, 1}, 0, gpu.stream}, attributes, 3};
    int major = 0;
    CU(cuDeviceGetAttribute, &major, GPROF_CU_DEVICE_MAJOR, 0);
    config.attribute_count -= major < 9; /* older GPUs have no clusters */
    CU(cuLaunchKernelEx, &config.geometry, gpu.tile, (void *[]){&gpu.memory}, NULL);
    config.geometry.block[0] = 4096;
    cr_assert_neq(cu.cuLaunchKernelEx(&config.geometry, gpu.tile, (void *[]){&gpu.memory}, NULL),
                  0);
    CU(cuStreamSynchronize, config.geometry.stream);
    const call_list *calls = finish_calls();

    const char *taken = find_call(calls, "cuLaunchKernelEx", 0)->arguments;
    assert_contains(taken, "gridDimX=4, gridDimY=1, gridDimZ=1, blockDimX=32");
    assert_contains(taken, major < 9 ? "attrs={CU_LAUNCH_ATTRIBUTE_PRIORITY=0}"
                                     : "attrs={CU_LAUNCH_ATTRIBUTE_PRIORITY=0, "
                                       "CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION={x=2, y=1, z=1}}");
    assert_count(id_in(find_call(calls, "cuLaunchKernelEx", 0), "hStream"),
                 id_in(find_call(calls, "cuStreamSynchronize", 0), "hStream"));
    const decoded *refused = find_call(calls, "cuLaunchKernelEx", 1);
    assert_contains(refused->arguments, "blockDimX=4096");
    cr_assert(!strstr(refused->arguments, "attrs"));
    cr_assert(refused->record.flags & GPROF_FLAG_FAILED);
}

Test(calls, a_default_stream_is_the_one_that_the_functions_form_means)
{
    open_traced(0, NULL);
    void *parameters[] = {&gpu.memory};
    CU(cuLaunchKernel, gpu.tile, 1, 1, 1, 1, 1, 1, 0, NULL, parameters, NULL);
    CU(cuLaunchKernel_ptsz, gpu.tile, 1, 1, 1, 1, 1, 1, 0, NULL, parameters, NULL);
    CU(cuStreamSynchronize, GPROF_CU_LEGACY_STREAM);
    CU(cuStreamSynchronize, GPROF_CU_THREAD_STREAM);
    const call_list *calls = finish_calls();
    uint64_t ids[2];
    for (size_t i = 0; i < 2; i++) {
        ids[i] = id_in(find_call(calls, "cuLaunchKernel", i), "hStream");
        assert_count(id_in(find_call(calls, "cuStreamSynchronize", i), "hStream"), ids[i]);
    }
    cr_assert_neq(ids[0], ids[1]);
}

Test(calls, copies_and_memory_are_decoded)
{
    open_traced(0, NULL);
    uint64_t managed = 0;
    uint64_t physical = 0;
    CU(cuMemAllocManaged, &managed, 3000, 1);
    CU(cuMemsetD32Async, managed, 5, 100, gpu.stream);
    CU(cuMemcpy2DAsync_v2,
       &(gprof_cu_copy_2d){
           .from = {.place = {GPROF_CU_MEMORY_HOST, .host = (uintptr_t)gpu.pinned}, .pitch = 64},
           .to = {.place = {GPROF_CU_MEMORY_DEVICE, .device = gpu.memory}, .pitch = 128},
           .width_bytes = 48,
           .height = 3},
       gpu.stream);
    const gprof_cu_physical wish[2] = {{.types = {1}, .location_type = GPROF_CU_LOCATION_DEVICE}};
    CU(cuMemCreate, &physical, 2 << 20, wish, 0);
    CU(cuPointerGetAttributes, 1, &(int){GPROF_CU_POINTER_MEMORY_TYPE}, &(void *){&(int){0}},
       gpu.memory);
    const call_list *calls = finish_calls();

    cr_assert_str_eq(
        find_call(calls, "cuMemAllocManaged", 0)->arguments,
        text_of("dptr=0x%" PRIx64 ", bytesize=3000, flags=CU_MEM_ATTACH_GLOBAL", managed));
    cr_assert_str_eq(
        find_call(calls, "cuMemsetD32Async", 0)->arguments,
        text_of("dstDevice=0x%" PRIx64 ", ui=5, N=100, hStream=%p", managed, gpu.stream));
    const cJSON *copy = json_at(find_call(calls, "cuMemcpy2DAsync", 0)->json, "pCopy");
    cr_assert_str_eq(json_at(copy, "srcMemoryType")->valuestring, "CU_MEMORYTYPE_HOST");
    cr_assert_eq(json_at(copy, "dstPitch")->valueint, 128);
    cr_assert_eq(json_at(copy, "Height")->valueint, 3);
    assert_contains(find_call(calls, "cuMemCreate", 0)->arguments,
                    "location={type=CU_MEM_LOCATION_TYPE_DEVICE, id=0}");
    assert_contains(find_call(calls, "cuPointerGetAttributes", 0)->arguments,
                    "attributes=[CU_POINTER_ATTRIBUTE_MEMORY_TYPE]");
}

Test(calls, an_error_is_named_and_its_output_is_not_read)
{
    open_traced(0, NULL);
    uint64_t address = 0x1234;
    cr_assert_neq(cu.cuMemAlloc_v2(&address, (size_t)1 << 50), 0);
    const decoded *call = find_call(finish_calls(), "cuMemAlloc", 0);
    cr_assert_str_eq(call->result, "CUDA_ERROR_OUT_OF_MEMORY");
    cr_assert(call->record.flags & GPROF_FLAG_FAILED);
    assert_contains(call->arguments, text_of("dptr=%p", (void *)&address));
    assert_contains(advice(), "failed_call");
}

Test(calls, not_yet_and_not_there_are_answers)
{
    open_traced(0, NULL);
    handle none = NULL;
    cr_assert_eq(cu.cuModuleGetFunction(&none, gpu.module, "missing"), GPROF_CU_NOT_FOUND);
    gpu_close_gate(gpu.stream);
    for (int i = 0; i < 500; i++) {
        cr_assert_eq(cu.cuStreamQuery(gpu.stream), GPROF_CU_NOT_READY);
    }
    gpu_open_gate();
    CU(cuStreamSynchronize, gpu.stream);
    CU(cuStreamQuery, gpu.stream);
    const call_list *calls = finish_calls();

    assert_contains(find_call(calls, "cuModuleGetFunction", 0)->arguments, "name=\"missing\"");
    uint64_t polls = 0;
    const size_t runs = count_calls(calls, "cuStreamQuery") - 1;
    for (size_t i = 0; i < runs; i++) {
        const decoded *poll = find_call(calls, "cuStreamQuery", i);
        cr_assert_str_eq(poll->result, "CUDA_ERROR_NOT_READY");
        cr_assert(!(poll->record.flags & GPROF_FLAG_FAILED));
        polls += poll->record.count;
    }
    assert_count(polls, 500);
    cr_assert_lt(runs, 50);
    cr_assert_str_eq(find_call(calls, "cuStreamQuery", runs)->result, "CUDA_SUCCESS");
    cr_assert(!strstr(advice(), "failed_call"));
}

Test(calls, ids_outlast_handles_and_what_is_kept_is_listed)
{
    open_traced(0, NULL);
    handle events[2];
    for (int i = 0; i < 2; i++) {
        handle stream = gpu_new_stream();
        CU(cuEventCreate, &events[i], 2);
        CU(cuEventRecord, events[i], stream);
        CU(cuEventSynchronize, events[i]);
        CU(cuStreamDestroy_v2, stream);
        if (i == 0) {
            CU(cuEventDestroy_v2, events[i]);
        }
    }
    const call_list *calls = finish_calls();
    const records *all = read_trace("t.gprof");

    for (size_t i = 0; i < 2; i++) {
        const uint64_t stream = id_in(find_call(calls, "cuStreamCreate", i), "phStream");
        const uint64_t event = id_in(find_call(calls, "cuEventCreate", i), "phEvent");
        assert_count(id_in(find_call(calls, "cuEventRecord", i), "hStream"), stream);
        assert_count(id_in(find_call(calls, "cuStreamDestroy", i), "hStream"), stream);
        assert_count(id_in(find_call(calls, "cuEventSynchronize", i), "hEvent"), event);
        cr_assert_eq(id_in(find_call(calls, "cuEventDestroy", 0), "hEvent") == event, i == 0);
        cr_assert_str_eq(object_with(all, object_with(all, event)->object.parent)->name, "context");
    }
    assert_contains(find_call(calls, "cuEventCreate", 0)->arguments, "CU_EVENT_DISABLE_TIMING");
    assert_count(count_flagged(all, GPROF_RECORD_OBJECT, "queue", GPROF_FLAG_DESTROYED), 2);
    assert_count(count_records(all, GPROF_RECORD_OBJECT, "stream_event"), 3);
    assert_count(count_flagged(all, GPROF_RECORD_OBJECT, "stream_event", GPROF_FLAG_DESTROYED), 1);
}

static size_t count_unreleased(const records *all)
{
    size_t count = 0;
    EACH_RECORD (record, all) {
        if (record->kind == GPROF_RECORD_OBJECT &&
            !(record->flags & (GPROF_FLAG_DESTROYED | GPROF_FLAG_INTERNAL))) {
            bool has_ended = false;
            EACH_RECORD (end, all) {
                has_ended |= end->kind == GPROF_RECORD_OBJECT &&
                             end->object.id == record->object.id &&
                             (end->flags & GPROF_FLAG_DESTROYED);
            }
            count += !has_ended;
        }
    }
    return count;
}

Test(calls, what_ends_unseen_is_no_leak)
{
    open_traced(0, NULL);
    handle event = NULL;
    handle graph = NULL;
    CU(cuEventCreate, &event, 0);
    CU(cuGraphCreate, &graph, 0);
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_API));
    CU(cuEventDestroy_v2, event);
    CU(cuGraphDestroy, graph);
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_API));
    CU(cuEventCreate, &event, 0);
    CU(cuDevicePrimaryCtxReset_v2, 0);
    const records *all = finish_recording();
    assert_count(count_records(all, GPROF_RECORD_API, NULL), 4);
    assert_count(count_unreleased(all), 0);
}

Test(calls, a_capture_survives_and_its_graph_is_followed)
{
    open_traced(TIMING, NULL);
    CU(cuStreamBeginCapture_v2, gpu.stream, 0);
    gpu_add(gpu.stream, 3);
    CU(cuStreamIsCapturing, gpu.stream, &(int){0});
    handle executable = gpu_end_capture();
    CU(cuGraphLaunch, executable, gpu.stream);
    cr_assert_eq(gpu_sum(), 3);
    const call_list *calls = finish_calls();

    assert_contains(find_call(calls, "cuStreamBeginCapture", 0)->arguments,
                    "mode=CU_STREAM_CAPTURE_MODE_GLOBAL");
    assert_contains(find_call(calls, "cuStreamIsCapturing", 0)->arguments,
                    "captureStatus=CU_STREAM_CAPTURE_STATUS_ACTIVE");
    assert_count(find_call(calls, "cuLaunchKernel", 0)->record.correlation, 0);
    const decoded *instantiation = find_call(calls, "cuGraphInstantiateWithFlags", 0);
    const decoded *replay = find_call(calls, "cuGraphLaunch", 0);
    assert_count(id_in(instantiation, "hGraph"),
                 id_in(find_call(calls, "cuStreamEndCapture", 0), "phGraph"));
    assert_count(id_in(replay, "hGraph"), id_in(instantiation, "phGraphExec"));
    assert_count(
        replay->record.correlation,
        find_record(read_trace("t.gprof"), GPROF_RECORD_COMMAND, "cuGraphLaunch", 0)->correlation);
}

Test(calls, filters_know_functions_that_only_their_calls_name)
{
    open_traced(TIMING, "{\"exclude\": [\"cudevicegetname\", \"cuLaunch*\", \"cuLaunchKernl\"]}");
    char name[64];
    CU(cuDeviceGetName, name, sizeof name, 0);
    gpu_add(gpu.stream, 1);
    CU(cuStreamSynchronize, gpu.stream);
    assert_ok(gprof_configure_json("{\"api\": {\"include\": [\"cuDeviceGetN*\"], "
                                   "\"exclude\": [\"cuLaunchKernl\"]}}"));
    CU(cuDeviceGetName, name, sizeof name, 0);
    CU(cuStreamSynchronize, gpu.stream);
    const records *all = finish_recording();

    assert_count(count_records(all, GPROF_RECORD_API, NULL), 2);
    assert_count(count_records(all, GPROF_RECORD_API, "cuDeviceGetName"), 1);
    assert_count(count_timed(all, "add"), 1);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "api_filter_unmatched"), 1);
    assert_contains(find_record(all, GPROF_RECORD_NOTE, "api_filter_unmatched", 0)->detail,
                    "\"cuLaunchKernl\" matches no function that was called. The nearest name is "
                    "cuLaunchKernel.");
}

Test(calls, the_cap_holds_and_says_so)
{
    open_traced(0, "{\"max_calls\": 3}");
    for (int i = 0; i < 10; i++) {
        gpu_add(gpu.stream, 1);
    }
    const records *all = finish_recording();
    assert_count(count_records(all, GPROF_RECORD_API, NULL), 3);
    assert_count(count_flagged(all, GPROF_RECORD_NOTE, "api_max_calls", GPROF_FLAG_GAP), 1);
}

Test(calls, a_stack_leads_through_the_driver_to_the_host)
{
    open_traced(0, "{\"stacks\": true}");
    handle graph = NULL;
    CU(cuGraphCreate, &graph, 0);
    cr_assert_gt(find_call(finish_calls(), "cuGraphCreate", 0)->stack_depth, 2);
    const char *site = json_at(report(), "memory.objects.0.stack.0")->valuestring;
    cr_assert(strstr(site, "test_calls.c") || strstr(site, "test_cuda+"), "%s", site);
}

Test(calls, cpu_counters_span_both_callbacks)
{
    open_traced(0, "{\"cpu_counters\": true}");
    gpu_add(gpu.stream, 1);
    CU(cuStreamSynchronize, gpu.stream);
    const call_list *calls = finish_calls();
    assert_count(cJSON_GetArraySize(find_call(calls, "cuLaunchKernel", 0)->cpu), 2);
    assert_count(cJSON_GetArraySize(find_call(calls, "cuStreamSynchronize", 0)->cpu), 2);
}

static void *launch_many(void *unused)
{
    CU(cuCtxSetCurrent, gpu.context);
    for (int i = 0; i < 500; i++) {
        gpu_add(gpu.stream, 1);
    }
    return unused;
}

Test(calls, threads_agree_on_ids_and_lose_nothing)
{
    open_traced(0, NULL);
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) {
        cr_assert_eq(pthread_create(&threads[i], NULL, launch_many, NULL), 0);
    }
    for (size_t i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
    }
    const call_list *calls = finish_calls();
    assert_count(count_calls(calls, "cuLaunchKernel"), 2000);
    const uint64_t kernel = id_in(find_call(calls, "cuLaunchKernel", 0), "f");
    for (size_t i = 0; i < calls->count; i++) {
        const decoded *call = &calls->items[i];
        cr_assert(strcmp(call->name, "cuLaunchKernel") != 0 || id_in(call, "f") == kernel);
    }
}

static void *wait_for_gate(void *is_waiting)
{
    CU(cuCtxSetCurrent, gpu.context);
    __atomic_store_n((bool *)is_waiting, true, __ATOMIC_RELEASE);
    CU(cuStreamSynchronize, gpu.stream);
    CU(cuMemFree_v2, gpu.memory);
    return NULL;
}

Test(calls, a_thread_goes_on_after_a_switch_inside_its_call)
{
    open_traced(0, NULL);
    gpu_close_gate(gpu.stream);
    bool is_waiting = false;
    pthread_t waiter;
    cr_assert_eq(pthread_create(&waiter, NULL, wait_for_gate, &is_waiting), 0);
    while (!__atomic_load_n(&is_waiting, __ATOMIC_ACQUIRE)) {
        nap_ms(1);
    }
    nap_ms(20);
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_API));
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_API));
    gpu_open_gate();
    pthread_join(waiter, NULL);
    assert_count(count_calls(finish_calls(), "cuMemFree"), 1);
}

Test(calls, an_unmodified_program_is_traced_from_its_start)
{
    const ran done = run(GPROFCTL " run -o t.gprof --profiling api -- " HOST("cuda_plain"));
    cr_assert_eq(done.status, 0, "%s", done.err);
    const call_list *calls = read_calls("t.gprof");
    const uint64_t context = id_in(find_call(calls, "cuDevicePrimaryCtxRetain", 0), "pctx");
    assert_count(id_in(find_call(calls, "cuCtxSetCurrent", 0), "ctx"), context);
    assert_count(id_in(find_call(calls, "cuModuleGetFunction", 0), "hmod"),
                 id_in(find_call(calls, "cuModuleLoadData", 0), "module"));
    cr_assert_gt(count_calls(calls, "cuLaunchKernel"), 0);
}

Test(calls, atp_has_no_place_for_them_and_says_so)
{
    open_traced(TIMING, NULL);
    const gprof_range range = gprof_range_begin("layer");
    gpu_add(gpu.stream, 1);
    gprof_range_end(range);
    finish_calls();
    const char *atp = run(GPROFCTL " export --format atp -o - t.gprof").out;
    assert_contains(atp, "\nTraceGap=the format has no section for cuda");
    assert_contains(atp, "\nTraceComplete=False\n");
    assert_contains(atp, "layer");
    cr_assert(!strstr(atp, "=====ocl") && !strstr(atp, "cuLaunchKernel"), "%s", atp);
}
