/* What a runtime says of its work is what the records hold. */
#include "device/device.h"

CORE_SUITE(work);

#define ENDING (GPROF_FLAG_TIMED | GPROF_FLAG_FAILED | GPROF_FLAG_UNFINISHED)

Test(work, a_device_from_before_init_has_exact_launches_transfers_and_stalls)
{
    const npu on = make_npu_with((gprof_device_info){.backend = "toy", .compute_units = 8}, 0);
    start_with(WORK_SWITCHES, NULL);
    gprof_step_begin(7);
    const gprof_range op = gprof_range_begin("conv");
    gprof_device_work work = kernel_on(on, "winograd");
    work.shape = &(gprof_launch_shape){.dimensions = 2, .global = {64, 32}, .local_bytes = 512};
    gprof_submission submission;
    cr_assert(gprof_device_submit(on.queue, &work, &submission));
    gprof_range_end(op);
    const uint64_t start = run_for(&submission, 30 * US);

    const gprof_device_work read = {
        .size = sizeof read,
        .command = gprof_device_command_register(on.device, GPROF_RECORD_COPY, "read", 0),
        .flags = GPROF_WORK_BLOCKING,
        .bytes = 4096,
        .direction = GPROF_DIRECTION_TO_HOST};
    gprof_device_submit(on.queue, &read, &submission);
    const uint64_t waited = run_for(&submission, 200 * US);
    const gprof_device_stall stall = {.size = sizeof stall,
                                      .cause = GPROF_STALL_TRANSFER,
                                      .start_ns = waited,
                                      .end_ns = waited + 200 * US,
                                      .correlation = submission.correlation};
    gprof_device_stalled(on.device, &stall);
    gprof_step_end();

    const records *all = finish();
    const gprof_record *record = kernel(all, "winograd");
    assert_count(record->start_ns, start);
    assert_count(record->end_ns, start + 30 * US);
    assert_count(record->step, 7);
    assert_count(record->command.queue, on.queue);
    assert_count(record->command.shape.global[1] + record->command.shape.local_bytes, 32 + 512);
    cr_assert_str_eq(record->op, "conv");
    cr_assert_str_eq(record->backend, "toy");
    cr_assert_str_eq(record->command.device_name, "Toy NPU");
    assert_count(find_record(all, GPROF_RECORD_DEVICE, "Toy NPU", 0)->device.compute_units, 8);
    const gprof_record *copy = find_record(all, GPROF_RECORD_COPY, "read", 0);
    assert_count(copy->flags, GPROF_FLAG_TIMED | GPROF_FLAG_BLOCKING);
    assert_count(copy->bytes + copy->command.direction, 4096 + GPROF_DIRECTION_TO_HOST);
    record = find_record(all, GPROF_RECORD_STALL, "wait", 0);
    assert_count(record->correlation, copy->correlation);
    assert_near(record->end_ns - record->start_ns, 200 * US, 20 * US);
    cr_assert(end_of(all)->complete);
}

static void submit_untimed(npu on, const char *name)
{
    const gprof_device_work work = kernel_on(on, name);
    cr_assert_not(gprof_device_submit(on.queue, &work, NULL));
}

Test(work, only_order_or_a_fence_ends_work_that_was_not_completed)
{
    start_with(WORK_SWITCHES, NULL);
    const npu ordered = make_npu(0);
    const npu loose = make_npu(GPROF_QUEUE_OUT_OF_ORDER);
    submit_untimed(ordered, "ordered");
    submit_untimed(loose, "fenced");
    const uint64_t fence = gprof_device_fence(loose.queue);
    submit_untimed(loose, "overtaken");
    gprof_submission last[] = {launch(ordered, "last"), launch(loose, "last")};
    run_for(&last[0], US);
    run_for(&last[1], US);
    gprof_device_fence_passed(loose.queue, fence);
    gprof_device_fence_passed(loose.queue, 1000);

    const records *all = finish();
    assert_count(kernel(all, "ordered")->flags & ENDING, 0);
    assert_count(kernel(all, "fenced")->flags & ENDING, 0);
    assert_count(kernel(all, "overtaken")->flags & ENDING, GPROF_FLAG_UNFINISHED);
    assert_count(end_of(all)->unfinished, 1);
}

Test(work, a_failure_is_a_fault_and_ends_nothing_else_and_a_refusal_is_no_launch)
{
    start_with(WORK_SWITCHES, NULL);
    const npu on = make_npu(0);
    submit_untimed(on, "earlier");
    submit_untimed(on, "refused");
    gprof_device_submitted(-3);
    gprof_submission submission = launch(on, "bad");
    const gprof_device_outcome lost = {.size = sizeof lost, .status = -4, .error = "DEVICE_LOST"};
    gprof_device_complete(&submission, &lost);
    gprof_device_complete(&submission, &lost);

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 2);
    assert_count(kernel(all, "earlier")->flags & ENDING, GPROF_FLAG_UNFINISHED);
    assert_count(kernel(all, "bad")->flags & ENDING, GPROF_FLAG_FAILED);
    assert_count(count_records(all, GPROF_RECORD_FAULT, NULL), 1);
    const gprof_record *fault = find_record(all, GPROF_RECORD_FAULT, "DEVICE_LOST", 0);
    assert_count(fault->correlation, submission.correlation);
    cr_assert_eq(fault->fault.status, -4);
}

Test(work, a_shape_may_come_with_the_completion)
{
    start_with(WORK_SWITCHES, NULL);
    gprof_submission submission = launch(make_npu(0), "indirect");
    gprof_device_outcome outcome = lasted(pass(US), US);
    outcome.shape = &(gprof_launch_shape){.dimensions = 1, .global = {777}};
    gprof_device_complete(&submission, &outcome);
    assert_count(kernel(finish(), "indirect")->command.shape.global[0], 777);
}

enum {
    GRAPH_NODES = 3000
};

static struct {
    npu on;
    gprof_context context;
    uint64_t issued_ns;
} graph;

static void *report_graph(void *unused)
{
    GPROF_SCOPE("harvest");
    for (uint64_t i = GRAPH_NODES; i-- > 0;) {
        char name[32];
        snprintf(name, sizeof name, "node%d", (int)i);
        const gprof_device_work work = kernel_on(graph.on, name);
        gprof_device_outcome outcome = lasted(graph.issued_ns + 100 * (i + 1), 60);
        outcome.shape = &(gprof_launch_shape){.dimensions = 1, .global = {i + 1}};
        gprof_device_report(graph.on.queue, &work, &outcome, &graph.context, graph.issued_ns);
    }
    return unused;
}

Test(work, thousands_of_kernels_come_late_from_another_thread_under_their_context)
{
    start_with(WORK_SWITCHES, "{\"overhead_percent\": 1}");
    graph.on = make_npu(0);
    graph.context = (gprof_context)GPROF_CONTEXT_INIT;
    submit_untimed(graph.on, "still running");
    gprof_step_begin(1);
    const gprof_range phase = gprof_phase_begin(GPROF_PHASE_FORWARD);
    gprof_context_capture(&graph.context);
    graph.issued_ns = pass(MS);
    gprof_range_end(phase);
    gprof_step_begin(2);
    assert_ok(gprof_flush());
    in_threads(1, report_graph, NULL);
    gprof_step_end();

    const records *all = finish();
    const gprof_record *range = find_record(all, GPROF_RECORD_RANGE, "forward", 0);
    size_t nodes = 0;
    for (const gprof_record *node = all->items; node < all->items + all->count; node++) {
        if (node->kind == GPROF_RECORD_KERNEL && strncmp(node->name, "node", 4) == 0) {
            const uint64_t number = strtoull(node->name + 4, NULL, 10) + 1;
            nodes++;
            assert_count(node->start_ns, graph.issued_ns + 100 * number);
            assert_count(node->end_ns - node->start_ns, 60);
            assert_count(node->command.shape.global[0], number);
            assert_near(node->command.enqueue_ns, graph.issued_ns, 100 * US);
            assert_count(node->step, 1);
            assert_count(node->phase, GPROF_PHASE_FORWARD);
            assert_count(node->tid, range->tid);
            assert_count(node->command.range, range->range.id);
            cr_assert_str_eq(node->op, "forward");
        }
    }
    assert_count(nodes, GRAPH_NODES);
    assert_count(kernel(all, "still running")->flags & ENDING, GPROF_FLAG_UNFINISHED);
}

Test(work, a_late_report_counts_only_if_the_switch_was_on_and_a_missed_one_is_noted)
{
    const npu on = make_npu(0);
    const gprof_device_work work = kernel_on(on, "late");
    const gprof_device_outcome before = lasted(pass(US), US);
    start_with(WORK_SWITCHES, NULL);
    const gprof_device_outcome during = lasted(pass(US), US);
    gprof_step_begin(3);
    gprof_device_report(on.queue, &work, &before, NULL, 0);
    gprof_device_report(on.queue, &work, &during, NULL, 0);
    gprof_step_end();
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_ALL));
    gprof_device_report(on.queue, &work, &during, NULL, 0);

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 1);
    assert_count(kernel(all, "late")->start_ns, during.start_ticks);
    assert_count(kernel(all, "late")->step, GPROF_NO_STEP);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "reported_late"), 1);
}

Test(work, a_budget_counts_every_launch_and_asks_for_few_times)
{
    start_with(GPROF_PROFILING_TASK_TIME, "{\"overhead_percent\": 1}");
    const npu on = make_npu(0);
    const gprof_device_work work = kernel_on(on, "tiny");
    size_t asked = 0;
    for (int i = 0; i < 5000; i++) {
        gprof_submission submission;
        if (gprof_device_submit(on.queue, &work, &submission)) {
            asked++;
            run_for(&submission, 100);
        }
    }
    gprof_device_fence_passed(on.queue, gprof_device_fence(on.queue));

    const records *all = finish();
    size_t timed = 0;
    size_t left_out = 0;
    for (size_t i = 0; i < all->count; i++) {
        timed += (all->items[i].flags & GPROF_FLAG_TIMED) != 0;
        left_out += (all->items[i].flags & GPROF_FLAG_SAMPLED_OUT) != 0;
    }
    cr_assert(asked > 0 && asked < 2500, "%zu were to be timed", asked);
    assert_count(timed, asked);
    assert_count(left_out, 5000 - asked);
    cr_assert(end_of(all)->complete);
}

Test(work, two_devices_may_allocate_at_one_address)
{
    start_with(GPROF_PROFILING_MEMORY, NULL);
    const npu first = make_npu(0);
    const npu second = make_npu_with((gprof_device_info){.name = "Other"}, 0);
    gprof_device_alloc(first.device, 0, 100, 0);
    gprof_device_alloc(second.device, 0, 20, gprof_name_register("sram"));
    gprof_device_free(first.device, 0, 100);

    const records *all = finish();
    assert_count(find_record(all, GPROF_RECORD_ALLOC, "sram", 0)->memory.live_bytes, 120);
    assert_count(count_records(all, GPROF_RECORD_FREE, NULL), 1);
    assert_count(find_record(all, GPROF_RECORD_FREE, "buffer", 0)->bytes, 100);
    cr_assert_str_eq(find_record(all, GPROF_RECORD_LEAK, "sram", 0)->memory.device_name, "Other");
}

Test(work, memory_from_before_the_start_is_said_to_be_missing)
{
    gprof_device_alloc(make_npu(0).device, 4096, 100, 0);
    assert_ok(gprof_configure_json("{\"output\": \"" TRACE "\"}"));
    cr_assert_eq(gprof_enable_profiling(GPROF_PROFILING_MEMORY), GPROF_PARTIAL);
    assert_count(count_records(finish(), GPROF_RECORD_NOTE, "memory_partial"), 1);
}
