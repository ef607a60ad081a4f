/* Full rings, large batches, special queues and other tools: the device gets the host's packets in
 * order, and each is recorded once, with its op. */
#include "checks.h"
#include "hosts/other_tool.h"

#include <dlfcn.h>
#include <hsa/amd_hsa_signal.h>

HSA_SUITE(queues);

#define RING 1024

static void replace_queue(gpu *device, uint32_t size, hsa_queue_type32_t type)
{
    GPU_CHECK(hsa_queue_destroy(device->queue));
    GPU_CHECK(hsa_queue_create(device->agent, size, type, NULL, NULL, 0, 0, &device->queue));
}

/* Each kernel adds 1 to what the last one wrote, so any that overtakes spoils the sum. The doorbell
 * rings once for each batch, while the device is behind. */
static void count_up(gpu *device, uint32_t batches, uint32_t batch)
{
    hsa_queue_t *queue = device->queue;
    float *sums = gpu_alloc(device, device->host_pool, 3 * GPU_GROUP_SIZE * sizeof *sums);
    float *one = sums + 2 * GPU_GROUP_SIZE;
    memset(sums, 0, 3 * GPU_GROUP_SIZE * sizeof *sums);
    *one = 1;
    gpu_spin(device, 100000, GPU_NO_SIGNAL);

    GPROF_SCOPE("count");
    for (uint32_t launched = 0; launched < batches * batch;) {
        const uint64_t first = hsa_queue_add_write_index_relaxed(queue, batch);
        while (first + batch - hsa_queue_load_read_index_scacquire(queue) > queue->size) {
            usleep(50);
        }
        for (uint64_t index = first; index < first + batch; index++, launched++) {
            const float *arguments[] = {sums + (launched + 1) % 2 * GPU_GROUP_SIZE,
                                        sums + launched % 2 * GPU_GROUP_SIZE, one};
            const hsa_kernel_dispatch_packet_t packet =
                gpu_packet(device, device->add, GPU_GROUP_SIZE, arguments, sizeof arguments);
            gpu_write(queue, index, &packet);
        }
        hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)(first + batch - 1));
    }
    gpu_finish(device);
    assert_count((uint64_t)sums[batches * batch % 2 * GPU_GROUP_SIZE], batches * batch);
}

static const records *assert_counted(uint32_t launches)
{
    const records *all = finish();
    size_t right = 0;
    for (const gprof_record *record = all->items; record < all->items + all->count; record++) {
        right += record->kind == GPROF_RECORD_KERNEL && record->flags & GPROF_FLAG_TIMED &&
                 record->op && strcmp(record->op, "count") == 0;
    }
    assert_count(count_records(all, GPROF_RECORD_KERNEL, GPU_ADD_NAME), launches);
    assert_count(right, launches);
    return all;
}

static gpu *open_with_ring(uint64_t profiling)
{
    start_with(profiling, NULL);
    gpu *device = gpu_open();
    replace_queue(device, RING, HSA_QUEUE_TYPE_MULTI);
    return device;
}

Test(queues, a_deep_backlog_of_batches_keeps_its_order_and_its_op)
{
    count_up(open_with_ring(WORK), 30, 100);
    cr_assert(end_of(assert_counted(3000))->complete);
}

Test(queues, batches_as_large_as_the_ring_may_wrap_round_its_end)
{
    gpu *device = open_with_ring(WORK);
    count_up(device, 3, 700);
    count_up(device, 2, RING);
    cr_assert(end_of(assert_counted(2100 + 2 * RING))->complete);
}

Test(queues, with_all_switches_off_the_order_is_kept_too)
{
    gpu *device = open_with_ring(0);
    count_up(device, 30, 100);
    count_up(device, 3, 700);
}

static void *launch_in_own_op(void *device)
{
    static _Atomic unsigned threads;
    const bool spins = threads++ % 2;
    const gprof_range range = gprof_range_begin(spins ? "spin" : "nothing");
    for (int i = 0; i < 2000; i++) {
        if (spins) {
            gpu_spin(device, 0, GPU_NO_SIGNAL);
        } else {
            gpu_nothing(device, GPU_NO_SIGNAL);
        }
    }
    gprof_range_end(range);
    return NULL;
}

Test(queues, threads_that_share_a_queue_keep_their_own_ops)
{
    gpu *device = open_with_ring(WORK);
    in_threads(4, launch_in_own_op, device);
    gpu_finish(device);
    const records *all = finish();
    size_t right = 0;
    for (const gprof_record *record = all->items; record < all->items + all->count; record++) {
        right += record->kind == GPROF_RECORD_KERNEL && strcmp(record->op, record->name) == 0;
    }
    assert_count(right, 8000);
}

static void *reserve_one(void *queue)
{
    hsa_queue_add_write_index_relaxed(queue, 1);
    return NULL;
}

Test(queues, one_thread_may_reserve_a_slot_that_another_fills)
{
    gpu *device = open_with_ring(WORK);
    const hsa_kernel_dispatch_packet_t packet =
        gpu_packet(device, device->nothing, GPU_GROUP_SIZE, NULL, 0);
    in_threads(3, reserve_one, device->queue);
    for (uint64_t index = 0; index < 3; index++) {
        gpu_write(device->queue, index, &packet);
    }
    gpu_finish(device);
    assert_count(count_timed(finish(), GPROF_RECORD_KERNEL), 3);
}

static void run_beside_the_other_tool(const char *tools)
{
    setenv("HSA_TOOLS_LIB", tools, 1);
    gpu *device = open_with_ring(WORK);
    const other_tool_counts *saw = dlsym(dlopen(OTHER_TOOL, RTLD_NOW), "other_tool_saw");
    GPU_CHECK(hsa_amd_queue_set_priority(device->queue, HSA_AMD_QUEUE_PRIORITY_HIGH));
    count_up(device, 30, 100);
    GPU_CHECK(hsa_queue_destroy(device->queue));
    cr_assert(end_of(assert_counted(3000))->complete);
    assert_count(saw->queues, 2);
    assert_count(saw->kernels, 3001);
    assert_count(saw->priorities, 1);
    assert_count(saw->destroyed, 2);
}

Test(queues, an_earlier_tool_that_follows_doorbells_sees_every_queue_and_kernel)
{
    run_beside_the_other_tool(OTHER_TOOL " " COMPANION);
}

Test(queues, an_earlier_tool_that_adds_packets_sees_every_queue_and_kernel)
{
    setenv("OTHER_TOOL_INTERCEPTS", "1", 1);
    run_beside_the_other_tool(OTHER_TOOL " " COMPANION);
}

Test(queues, a_later_tool_that_adds_packets_sees_every_queue_and_kernel)
{
    setenv("OTHER_TOOL_INTERCEPTS", "1", 1);
    run_beside_the_other_tool(COMPANION " " OTHER_TOOL);
}

Test(queues, a_runtime_newer_than_gprof_runs_right_and_the_report_says_first_what_may_be_missing)
{
    setenv("NEWER_SLOTS", "100", 1);
    setenv("HSA_TOOLS_LIB", NEWER_RUNTIME " " COMPANION, 1);
    gpu *device = open_with_ring(WORK);
    count_up(device, 8, 100);
    gpu_barrier(device, gpu_signal(1), GPU_NO_SIGNAL); /* for a second doubt */
    cr_assert_not(end_of(assert_counted(800))->complete);
    const cJSON *doubts =
        json_at(parse_json(run(GPROFCTL " report --json " TRACE).out), "quality.doubts");
    cr_assert_gt(cJSON_GetArraySize(doubts), 1);
    cr_assert_str_eq(json_at(doubts->child, "code")->valuestring, "hsa_newer_runtime");
}

Test(queues, a_cooperative_queue_is_recorded)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    replace_queue(device, 64, HSA_QUEUE_TYPE_COOPERATIVE);
    count_up(device, 30, 10);
    GPU_CHECK(hsa_queue_destroy(device->queue));
    cr_assert(end_of(assert_counted(300))->complete);
}

/* ROCm 6.4 and 7 reach out of bounds in a wait for several signals that times out, or that any but
 * the first signal ends. */
Test(queues, signals_of_several_queues_complete_in_any_order_and_after_any_time)
{
    enum {
        QUEUES = 4,
        ROUNDS = 5
    };
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    hsa_queue_t *queues[QUEUES];
    hsa_signal_t done[QUEUES];
    for (int i = 0; i < QUEUES; i++) {
        GPU_CHECK(hsa_queue_create(device->agent, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0,
                                   &queues[i]));
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < QUEUES; i++) {
            device->queue = queues[i];
            done[i] = gpu_signal(1);
            gpu_spin(device, 10000 * (QUEUES - i), done[i]);
        }
        for (int i = 0; i < QUEUES; i++) {
            gpu_wait(done[i]);
        }
    }
    assert_count(count_timed(finish(), GPROF_RECORD_KERNEL), QUEUES * ROUNDS);
}

static bool wait_in_handler(hsa_signal_value_t value, void *signals)
{
    (void)value;
    gpu_wait(((hsa_signal_t *)signals)[1]);
    hsa_signal_store_screlease(((hsa_signal_t *)signals)[2], 0);
    return false;
}

Test(queues, a_hosts_handler_may_wait_for_a_later_kernel)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    hsa_signal_t signals[] = {gpu_signal(1), gpu_signal(1), gpu_signal(1)};
    GPU_CHECK(hsa_amd_signal_async_handler(signals[0], HSA_SIGNAL_CONDITION_EQ, 0, wait_in_handler,
                                           signals));
    gpu_nothing(device, signals[0]);
    gpu_spin(device, 50000, signals[1]);
    gpu_wait(signals[2]);
    assert_count(count_timed(finish(), GPROF_RECORD_KERNEL), 2);
}

Test(queues, a_signal_that_the_host_laid_out_itself_is_left_to_the_device_and_its_work_counted)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    amd_signal_t *own = memset(gpu_alloc(device, device->host_pool, 4096), 0, 4096);
    *own = (amd_signal_t){.kind = AMD_SIGNAL_KIND_USER, .value = 2};
    for (int i = 0; i < 2; i++) {
        gpu_spin(device, 1000, (hsa_signal_t){(uintptr_t)own});
    }
    assert_eventually(__atomic_load_n(&own->value, __ATOMIC_ACQUIRE) == 0);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "spin"), 2);
    assert_count(end_of(all)->unfinished, 0);
}
