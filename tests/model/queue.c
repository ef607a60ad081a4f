/* The queue model at its limits, and under real threads. */
#include "core/device/queue.h"

#include "core/core.h"
#include "core/events.h"
#include "dumps/dumps.h"
#include "subscribers/counters/builtin.h"

CORE_SUITE(queue);

enum {
    THREADS = 4,
    EACH_THREAD = 2000
};

static void *number_and_end(void *queue)
{
    for (int i = 0; i < EACH_THREAD; i++) {
        const gprof_ticket ticket = gprof_queue_number(queue, 2);
        gprof_queue_answered(queue, 2);
        gprof_queue_end(NULL, queue, ticket.sequence + 1, 1);
        if (gprof_queue_has_ended(queue, ticket.sequence) ||
            !gprof_queue_has_ended(queue, ticket.sequence + 1)) {
            abort();
        }
        gprof_queue_end(NULL, queue, ticket.sequence, 1);
    }
    return NULL;
}

Test(queue, threads_that_end_their_own_commands_leave_none_in_flight)
{
    gprof_queue *queue = new_queue(true);
    in_threads(THREADS, number_and_end, queue);
    assert_count(queue->retired, 2 * THREADS * EACH_THREAD);
    assert_count(queue->run_count, 0);
}

Test(queue, past_its_limit_of_runs_it_errs_towards_in_flight_and_says_so)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    make_ranges(1);
    gprof_queue *queue = new_queue(true);
    const uint64_t count = 2 * GPROF_QUEUE_RUN_LIMIT + 2;
    gprof_queue_number(queue, count);
    for (uint64_t sequence = 2; sequence <= count; sequence += 2) {
        gprof_queue_end(NULL, queue, sequence, 1);
    }
    cr_assert(gprof_queue_has_ended(queue, count - 2) && !gprof_queue_has_ended(queue, count));
    assert_count(gprof_queue_in_flight(queue, 0), count - GPROF_QUEUE_RUN_LIMIT);
    gprof_queue_retire(NULL, queue, count);
    assert_count(gprof_queue_in_flight(queue, 0), 0);
    assert_count(count_records(finish(), GPROF_RECORD_NOTE, "too_many_in_flight"), 1);
}

Test(queue, the_counter_leaves_out_work_from_before_its_time_and_closed_queues)
{
    start_with(GPROF_PROFILING_TASK_TIME, NULL);
    gprof_queue *queue = new_queue(false);
    submit_untimed("before", queue);
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_COUNTERS));
    submit_untimed("after", queue);
    assert_count(gprof_counter_read(gprof_builtin_in_flight), 1);
    gprof_queue_unpin(queue);
    assert_count(gprof_counter_read(gprof_builtin_in_flight), 0);
}

Test(queue, a_dump_lists_a_closed_queues_work_and_its_origin)
{
    start_dumps(GPROF_DUMP_EXCEPTION, "");
    gprof_queue *queue = new_queue(false);
    gprof_command_event command = new_command("node", queue);
    command.origin = &(gprof_origin){.step = 4, .op = gprof_intern_text("captured")};
    submit(&command);
    gprof_queue_unpin(queue);
    cr_assert_neq(new_queue(false), queue);
    gprof_emit_fault(gprof_thread_self(), &(gprof_fault_event){.name = gprof_intern_text("lost")});
    assert_text(read_manifest(0), "in_flight.0.op", "captured");
    assert_number(read_manifest(0), "in_flight.0.step", 4);
    cr_assert(has_note(finish_dumps(), "dump_unchecked", "cannot wait"));
}

static void hang(void)
{
    const size_t before = count_dumps();
    submit_untimed("stuck", new_queue(false));
    assert_eventually(count_dumps() > before);
}

Test(queue, the_watchdog_follows_a_later_setting_and_ignores_earlier_work)
{
    start_dumps(0, "");
    submit_untimed("unwatched", new_queue(false));
    assert_ok(gprof_enable_dump(GPROF_DUMP_LITE_EXCEPTION));
    assert_ok(gprof_configure_json("{\"dumps\": {\"hang_ms\": 20}}"));
    hang();
    assert_ok(gprof_shutdown());
    assert_count(count_dumps(), 1);
    assert_text(read_manifest(0), "kernel", "stuck");
}

Test(queue, a_forked_child_gets_a_watchdog_when_it_submits)
{
    start_dumps(GPROF_DUMP_LITE_EXCEPTION, "'hang_ms': 20");
    assert_count(run_forked(hang), 0);
    assert_text(read_manifest(0), "error.name", "hang");
}

static uint64_t data_kib(void)
{
    const ran result = run("awk '/^VmData/ {print $2}' /proc/%d/status", getpid());
    return strtoull(result.out, NULL, 10);
}

Test(queue, the_dumps_tables_cost_nothing_until_a_dump_is_on)
{
    const ran sizes = run("size '" GPROF_BUILD_DIR "/lib/libgprof.a' | awk '$6 ~ "
                          "/^(history|allocations|watchdog)[.]c/ {sum += $3} END {print sum}'");
    const uint64_t static_bytes = strtoull(sizes.out, NULL, 10);
    cr_assert(static_bytes > 0 && static_bytes < 16 * GPROF_KIB, "%s%s", sizes.out, sizes.err);

    start_with(GPROF_PROFILING_TASK_TIME, NULL);
    const uint64_t before = data_kib();
    assert_ok(gprof_enable_dump(GPROF_DUMP_LITE_EXCEPTION));
    cr_assert_gt(data_kib(), before + 4096);
}
