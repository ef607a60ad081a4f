/* The call trace on HSA. test_info.c has the *_get_info results. */
#include "calls/atp_parser.h"
#include "calls/decoded.h"
#include "checks.h"

#include <hsa/hsa_ven_amd_loader.h>

HSA_SUITE(calls);

static call_list *finish_calls(void)
{
    assert_ok(gprof_shutdown());
    return read_calls(TRACE);
}

Test(calls, arguments_results_and_objects_are_decoded)
{
    start_with(GPROF_PROFILING_API, NULL);
    gpu *device = gpu_open();
    const hsa_signal_t signal = gpu_signal(-5);
    hsa_signal_wait_relaxed(signal, HSA_SIGNAL_CONDITION_LT, 0, 100, HSA_WAIT_STATE_ACTIVE);
    void *memory = NULL;
    hsa_amd_memory_pool_allocate(device->device_pool, 0, 0, &memory);

    const call_list *calls = finish_calls();
    const decoded *queue = find_call(calls, "hsa_queue_create", 0);
    assert_contains(queue->arguments, "size=64, type=HSA_QUEUE_TYPE_MULTI, callback=NULL");
    cr_assert_str_eq(queue->result, "HSA_STATUS_SUCCESS");
    assert_contains(find_call(calls, "hsa_executable_get_symbol_by_name", 1)->arguments,
                    "symbol_name=\"spin.kd\"");
    const decoded *wait = find_call(calls, "hsa_signal_wait_relaxed", 0);
    assert_contains(wait->arguments, "condition=HSA_SIGNAL_CONDITION_LT");
    cr_assert_str_eq(wait->result, "-5");
    assert_count(json_at(wait->objects, "signal")->valueint,
                 json_at(find_call(calls, "hsa_signal_create", 0)->objects, "signal")->valueint);
    const decoded *refused = find_call(calls, "hsa_amd_memory_pool_allocate", 1);
    cr_assert_str_eq(refused->result, "HSA_STATUS_ERROR_INVALID_ARGUMENT");
    cr_assert(refused->record.flags & GPROF_FLAG_FAILED);
}

Test(calls, a_doorbell_shares_its_correlation_with_the_dispatch_and_our_own_calls_are_absent)
{
    start_with(GPROF_PROFILING_API | GPROF_PROFILING_TASK_TIME, NULL);
    gpu *device = gpu_open();
    gpu_nothing(device, GPU_NO_SIGNAL);
    gpu_finish(device);
    const call_list *calls = finish_calls();
    assert_count(count_calls(calls, "hsa_signal_create"), 1);
    assert_count(count_calls(calls, "hsa_signal_store_screlease"), 2);
    assert_count(count_calls(calls, "hsa_amd_profiling_get_dispatch_time"), 0);
    const gprof_record *kernel = find_record(read_trace(TRACE), GPROF_RECORD_KERNEL, NULL, 0);
    assert_count(find_call(calls, "hsa_signal_store_screlease", 0)->record.correlation,
                 kernel->correlation);
}

Test(calls, polls_collapse_until_the_value_changes_and_filters_apply)
{
    start_with(GPROF_PROFILING_API, "{\"api\": {\"include\": [\"hsa_signal_load_*\"]}}");
    gpu_open();
    const hsa_signal_t signal = gpu_signal(1);
    for (int i = 0; i < 1000; i++) {
        hsa_signal_load_relaxed(signal);
    }
    hsa_signal_store_relaxed(signal, 0);
    hsa_signal_load_relaxed(signal);
    const call_list *calls = finish_calls();
    assert_count(calls->count, 2);
    assert_count(calls->items[0].record.count, 1000);
    cr_assert_str_eq(calls->items[1].result, "0");
}

Test(calls, the_loaders_table_is_traced_even_if_fetched_while_off)
{
    start_with(0, NULL);
    gpu *device = gpu_open();
    hsa_ven_amd_loader_1_01_pfn_t loader;
    GPU_CHECK(
        hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof loader, &loader));
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_API));
    hsa_executable_t found;
    GPU_CHECK(loader.hsa_ven_amd_loader_query_executable((void *)(uintptr_t)device->spin, &found));
    assert_count(found.handle, device->executable.handle);
    assert_count(count_calls(finish_calls(), "hsa_ven_amd_loader_query_executable"), 1);
}

/* HSA 1.0's names for the memory orders lead to the same slots, one function has no slot, and PC
 * sampling has a table of its own, which gprof leaves alone. */
Test(calls, every_function_that_the_runtime_exports_is_in_the_table)
{
    const ran missing = run_well("nm -D --defined-only -j $(ldd " HOST(
        "hsa_plain") " | awk '/hsa-runtime/ {print $3}') | "
                     "sed -n 's/@.*//; /_acq_rel$\\|_acquire$\\|_release$\\|max_dim$\\|_pcs_/d; "
                     "/^hsa_/p' "
                     ">names && grep -q hsa_init names && while read -r "
                     "name; do "
                     "grep -q \"X($name,\" " GPROF_SOURCE_DIR "/src/backends/hsa/table/rows.h || "
                     "echo $name; done <names");
    cr_assert_str_eq(missing.out, "");
}

Test(calls, atp_has_the_hsa_sections)
{
    run_well(GPROFCTL " run -o " TRACE " --profiling api,device --stacks -- " HOST("hsa_plain"));
    const atp_file file = parse_atp(run_well(GPROFCTL " export " TRACE " --format atp").out);
    assert_count(file.call_count, read_calls(TRACE)->count);
    const atp_call *copy = find_atp_call(&file, "hsa_amd_memory_async_copy", 0);
    cr_assert(copy->is_hsa);
    cr_assert_str_eq(copy->arguments.items[4], "size=1024");
    cr_assert_str_eq(copy->times.items[0], "128");
    assert_count(copy->times.count, 6);

    const gprof_record *scale = find_record(read_trace(TRACE), GPROF_RECORD_KERNEL, "scale", 0);
    cr_assert_str_eq(file.kernels[0].items[0], "scale");
    assert_count(atp_number(file.kernels[0].items[2]), scale->start_ns);
    assert_contains(file.kernels[1].items[0], "void&nbsp;ops::add<float>(float*&comma;");
}
