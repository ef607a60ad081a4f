/* What is open at the edge between two segments, as each of them shows it alone. */
#include "segments.h"

CORE_SUITE(edges);

static char block;

Test(edges, live_memory_is_no_leak_before_the_edge_and_counts_after_it)
{
    start_with(GPROF_PROFILING_MEMORY, NULL);
    const gprof_pool pool = gprof_pool_create("arena");
    gprof_pool_reserve(pool, &block, 4096);
    gprof_pool_alloc(pool, &block, 0, 1000, "weights");
    gprof_pool_alloc(pool, &block, 1000, 200, "forgotten");
    gprof_pool_alloc(pool, &block, 2000, 900, "freed early");
    gprof_pool_free(pool, &block, 2000);
    move_to("second.gprof");
    move_to("third.gprof");
    gprof_pool_alloc(pool, &block, 2000, 30, "activations");
    gprof_pool_free(pool, &block, 2000);
    gprof_pool_free(pool, &block, 0);
    assert_count(count_records(finish(), GPROF_RECORD_LEAK, NULL), 0);

    const cJSON *last = report_of("third.gprof");
    assert_count(number_at(last, "memory.pools.0.peak_bytes"), 1230);
    assert_count(number_at(last, "memory.pools.0.peak_reserved_bytes"), 4096);
    assert_count(number_at(last, "memory.pools.0.allocations"), 1);
    assert_count(number_at(last, "memory.leaked_bytes"), 200);
    cr_assert(cJSON_IsFalse(json_at(last, "memory.partial")));
    const cJSON *whole = report_of("*.gprof");
    assert_count(number_at(whole, "memory.pools.0.peak_bytes"), 2100);
    assert_count(number_at(whole, "memory.pools.0.allocations"), 4);
    assert_count(number_at(whole, "memory.leaked_bytes"), 200);
}

Test(edges, two_pools_blocks_at_one_address_are_both_carried)
{
    start_with(GPROF_PROFILING_MEMORY, NULL);
    const gprof_pool pools[] = {gprof_pool_create("a"), gprof_pool_create("b"),
                                gprof_pool_create("c")};
    for (uint64_t i = 0; i < 3; i++) {
        gprof_pool_reserve(pools[i], &block, 1000 * (i + 1));
        gprof_pool_alloc(pools[i], &block, 0, 10 * (i + 1), "tensor");
    }
    gprof_pool_release(pools[1], &block);
    move_to("second.gprof");
    finish();
    const cJSON *report = report_of("second.gprof");
    assert_count(cJSON_GetArraySize(json_at(report, "memory.pools")), 2);
    assert_count(number_at(report, "memory.pools.0.peak_reserved_bytes"), 3000);
    assert_count(number_at(report, "memory.pools.1.peak_reserved_bytes"), 1000);
}

enum {
    FLOOD = 40000
};

static void *free_all_but_the_first(void *pool)
{
    for (uint64_t i = 1; i < FLOOD; i++) {
        gprof_pool_free(*(gprof_pool *)pool, &block, i);
    }
    return NULL;
}

/* The ledger reads so many pages in several stretches. */
Test(edges, a_flood_of_allocations_leaves_just_the_live_ones)
{
    start_with(GPROF_PROFILING_MEMORY, "{\"recording\": {\"wait_ms\": 60000}}");
    gprof_pool kept = gprof_pool_create("kept");
    const gprof_pool reset = gprof_pool_create("reset");
    for (int turn = 0; turn < 3; turn++) {
        for (uint64_t i = turn != 0; i < FLOOD; i++) {
            gprof_pool_alloc(kept, &block, i, 7, "tensor");
            gprof_pool_alloc(reset, &block, i, 1, "tensor");
        }
        gprof_pool_reset(reset);
        in_threads(1, free_all_but_the_first, &kept);
    }
    move_to("second.gprof");
    assert_ok(gprof_shutdown());
    const records *second = read_trace("second.gprof");
    assert_count(count_records(second, GPROF_RECORD_ALLOC, NULL), 1);
    assert_count(count_records(second, GPROF_RECORD_NOTE, "memory_partial"), 0);
}

Test(edges, past_the_ledgers_limit_a_segment_says_so_and_a_reset_makes_room)
{
    start_with(GPROF_PROFILING_MEMORY, "{\"recording\": {\"wait_ms\": 60000}}");
    const gprof_pool pool = gprof_pool_create("arena");
    for (uint64_t i = 0; i < 270000; i++) {
        gprof_pool_alloc(pool, &block, i, 1, "tensor");
    }
    gprof_pool_reset(pool);
    gprof_pool_alloc(pool, &block, 0, 1000, "weights");
    move_to("second.gprof");
    assert_ok(gprof_shutdown());
    const records *second = read_trace("second.gprof");
    assert_count(count_records(second, GPROF_RECORD_ALLOC, NULL), 1);
    assert_count(count_records(second, GPROF_RECORD_NOTE, "memory_partial"), 1);
}

Test(edges, a_trace_that_begins_after_the_allocations_says_so)
{
    assert_ok(gprof_configure_json("{\"output\": null, \"profiling\": \"memory\"}"));
    const gprof_pool pool = gprof_pool_create("arena");
    gprof_pool_alloc(pool, &block, 0, 1000, "weights");
    move_to(TRACE);
    gprof_pool_alloc(pool, &block, 1000, 1, "activations");
    assert_count(count_records(finish(), GPROF_RECORD_NOTE, "memory_partial"), 1);
}

Test(edges, open_ranges_steps_and_spans_are_cut_and_not_left_open)
{
    start_with(GPROF_PROFILING_HOST | GPROF_PROFILING_TRAINING_TRACE, NULL);
    const gprof_span request = gprof_span_begin("request");
    gprof_step_begin_kind(7, "prefill");
    const gprof_range outer = gprof_range_begin("outer");
    move_to("second.gprof");
    make_ranges(1);
    gprof_range_end(outer);
    gprof_step_end();
    gprof_span_end(request);
    const records *first = finish();
    const records *second = read_trace("second.gprof");
    for (const records *all = first; all; all = all == first ? second : NULL) {
        assert_count(find_record(all, GPROF_RECORD_RANGE, "outer", 0)->flags, GPROF_FLAG_CUT);
        assert_count(find_record(all, GPROF_RECORD_STEP, NULL, 0)->flags, GPROF_FLAG_CUT);
        assert_count(find_record(all, GPROF_RECORD_STEP, NULL, 0)->step, 7);
        cr_assert_str_eq(find_record(all, GPROF_RECORD_STEP, NULL, 0)->detail, "prefill");
        cr_assert(end_of(all)->complete);
    }
    const gprof_record *work = find_record(second, GPROF_RECORD_RANGE, "work", 0);
    cr_assert_str_eq(work->op, "outer");
    assert_count(work->range.parent, find_record(second, GPROF_RECORD_RANGE, "outer", 0)->range.id);
    const gprof_record *span = find_record(second, GPROF_RECORD_SPAN, "request", 0);
    assert_count(span->flags, 0);
    cr_assert_lt(span->start_ns, find_record(second, GPROF_RECORD_PROCESS, NULL, 0)->start_ns);
}

Test(edges, a_launch_is_in_the_segment_where_it_ends)
{
    start_with(GPROF_PROFILING_DEVICE, NULL);
    const gprof_device_info info = {
        .size = sizeof info, .name = "Test NPU", .backend = "test", .ns_per_tick = 1};
    gprof_device device = 0;
    gprof_device_queue queue = 0;
    gprof_submission submissions[2];
    assert_ok(gprof_device_declare(&info, &device));
    assert_ok(gprof_device_queue_create(device, 0, &queue));
    const uint64_t now = gprof_device_host_ns();
    gprof_device_sync_clock(device, now, now, now);
    const gprof_launch_shape shape = {.dimensions = 1, .global = {64}};
    const gprof_device_work work = {
        .size = sizeof work,
        .command = gprof_device_command_register(device, GPROF_RECORD_KERNEL, "matmul", 0),
        .shape = &shape,
    };
    for (size_t i = 0; i < 2; i++) {
        cr_assert(gprof_device_submit(queue, &work, &submissions[i]));
        gprof_device_submitted(0);
    }
    move_to("second.gprof");
    const gprof_device_outcome outcome = {.size = sizeof outcome,
                                          .start_ticks = gprof_device_host_ns(),
                                          .end_ticks = gprof_device_host_ns()};
    gprof_device_complete(&submissions[0], &outcome);
    const records *first = finish();
    assert_count(count_records(first, GPROF_RECORD_KERNEL, NULL), 0);
    cr_assert(end_of(first)->complete);

    const records *second = read_trace("second.gprof");
    assert_count(count_records(second, GPROF_RECORD_DEVICE, "Test NPU"), 1);
    const gprof_record *done = find_record(second, GPROF_RECORD_KERNEL, "matmul", 0);
    assert_count(done->flags, GPROF_FLAG_TIMED);
    assert_count(done->command.shape.global[0], 64);
    assert_count(find_record(second, GPROF_RECORD_KERNEL, "matmul", 1)->flags,
                 GPROF_FLAG_UNFINISHED);
}

Test(edges, untimed_launches_that_have_ended_are_not_carried)
{
    start_with(GPROF_PROFILING_TASK_TIME, NULL);
    const gprof_device_info info = {
        .size = sizeof info, .name = "Test NPU", .backend = "test", .ns_per_tick = 1};
    gprof_device device = 0;
    gprof_device_queue queue = 0;
    assert_ok(gprof_device_declare(&info, &device));
    assert_ok(gprof_device_queue_create(device, 0, &queue));
    const gprof_device_work work = {
        .size = sizeof work,
        .command = gprof_device_command_register(device, GPROF_RECORD_KERNEL, "matmul", 0),
    };
    uint64_t fence = 0;
    for (size_t i = 0; i < 5; i++) {
        cr_assert_not(gprof_device_submit(queue, &work, NULL));
        gprof_device_submitted(0);
        fence = i == 2 ? gprof_device_fence(queue) : fence;
    }
    gprof_device_fence_passed(queue, fence);
    move_to("second.gprof");
    gprof_device_fence_passed(queue, gprof_device_fence(queue));
    assert_count(count_records(finish(), GPROF_RECORD_KERNEL, "matmul"), 3);
    assert_count(count_records(read_trace("second.gprof"), GPROF_RECORD_KERNEL, "matmul"), 2);
}

typedef struct reading {
    uint64_t next;
    bool has_grown;
} reading;

/* The writer goes on, and frees its pages, each time that the reader has taken a batch. */
static void write_while_reading(const gprof_record *const *batch, size_t count, void *user)
{
    static uint64_t written = 1;
    reading *read = user;
    for (size_t i = 0; i < count; i++) {
        if (batch[i]->kind == GPROF_RECORD_STEP) {
            assert_count(batch[i]->step, read->next++);
        }
    }
    for (size_t i = 0; !read->has_grown && i < 20000; i++) {
        gprof_step_begin(written++);
        gprof_step_end();
        if (i == 19990) {
            assert_ok(gprof_flush());
        }
    }
    read->has_grown = true;
}

Test(edges, a_trace_that_grows_while_it_is_read_has_no_hole)
{
    start_with(GPROF_PROFILING_TRAINING_TRACE, "{\"recording\": {\"wait_ms\": 60000}}");
    gprof_step_begin(0);
    gprof_step_end();
    assert_ok(gprof_flush());
    gprof_trace *trace = NULL;
    reading read = {0};
    assert_ok(gprof_trace_open(TRACE, &trace));
    assert_ok(gprof_trace_replay(
        trace, &(gprof_sink){sizeof(gprof_sink), .write = write_while_reading, .user = &read}));
    gprof_trace_close(trace);
    assert_count(read.next, 20001);
}

Test(edges, a_flight_recorder_s_later_segment_knows_the_live_memory)
{
    start_with(GPROF_PROFILING_MEMORY, "{\"flight\": {\"keep_ms\": 60000, \"after_ms\": 0}}");
    const gprof_pool pool = gprof_pool_create("arena");
    gprof_pool_alloc(pool, &block, 0, 1000, "weights");
    gprof_trigger("first");
    assert_ok(gprof_flush());
    move_to("second.gprof");
    gprof_pool_alloc(pool, &block, 1000, 30, "activations");
    gprof_trigger("second");
    assert_ok(gprof_shutdown());
    assert_count(number_at(report_of("second.gprof"), "memory.pools.0.peak_bytes"), 1030);
    const cJSON *whole = report_of("*.gprof");
    assert_count(number_at(whole, "memory.pools.0.holders.0.bytes"), 1000);
    assert_count(number_at(whole, "memory.pools.0.allocations"), 2);
}
