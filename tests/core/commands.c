#include "events.h"

CORE_SUITE(commands);

static void submit_untimed(const char *name, uint64_t queue, uint64_t sequence, uint32_t flags)
{
    gprof_command_event command = new_command(name, queue, sequence);
    command.can_time = false;
    command.flags = flags;
    submit(&command);
}

Test(commands, a_later_completion_retires_earlier_work_only_on_an_in_order_queue)
{
    start_with(GPROF_PROFILING_TASK_TIME, NULL);
    submit_untimed("in order", 1, 1, 0);
    submit_untimed("out of order", 2, 1, GPROF_FLAG_OUT_OF_ORDER);
    for (uint64_t queue = 1; queue <= 2; queue++) {
        gprof_command_event command = new_command("timed", queue, 2);
        command.flags = queue == 2 ? GPROF_FLAG_OUT_OF_ORDER : 0;
        submit(&command);
        complete(&command, 500);
    }
    const records *all = finish();
    assert_count(find_record(all, GPROF_RECORD_KERNEL, "in order", 0)->flags, 0);
    cr_assert(find_record(all, GPROF_RECORD_KERNEL, "out of order", 0)->flags &
              GPROF_FLAG_UNFINISHED);
    const gprof_record *timed = find_record(all, GPROF_RECORD_KERNEL, "timed", 0);
    assert_count(timed->end_ns - timed->start_ns, 500);
    assert_count(timed->start_ns - timed->command.queued_ns, 20);
    assert_count(end_of(all)->unfinished, 1);
}

Test(commands, times_that_come_after_the_wait_are_kept)
{
    start_with(GPROF_PROFILING_TASK_TIME, NULL);
    gprof_command_event command = new_command("kernel", 1, 1);
    submit(&command);
    retire(1, 1);
    assert_ok(gprof_flush());
    complete(&command, 500);
    const records *all = finish();
    assert_count(find_record(all, GPROF_RECORD_KERNEL, NULL, 0)->flags, GPROF_FLAG_TIMED);
    cr_assert(end_of(all)->complete);
}

Test(commands, a_refused_one_is_no_launch)
{
    start_with(GPROF_PROFILING_TASK_TIME, NULL);
    gprof_command_event command = new_command("refused", 1, 1);
    command.status = -5;
    submit(&command);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 0);
    cr_assert(end_of(all)->complete);
}

Test(commands, work_is_followed_past_the_switch_and_keeps_its_op_and_range)
{
    start_with(GPROF_PROFILING_TASK_TIME | GPROF_PROFILING_HOST, NULL);
    gprof_command_event command = new_command("timed", 1, 1);
    {
        GPROF_SCOPE("conv");
        submit(&command);
    }
    submit_untimed("untimed", 1, 2, 0);
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_ALL));
    submit_untimed("too late", 1, 3, 0);
    complete(&command, 500);
    retire(1, 3);

    const records *all = finish();
    const gprof_record *timed = find_record(all, GPROF_RECORD_KERNEL, "timed", 0);
    cr_assert_str_eq(timed->op, "conv");
    assert_count(timed->command.range, find_record(all, GPROF_RECORD_RANGE, "conv", 0)->range.id);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 2);
    cr_assert(end_of(all)->complete);
}

Test(commands, a_later_versions_record_is_skipped)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    const uint64_t words[] = {1, UINT64_MAX, 3};
    make_ranges(1);
    gprof_stream_write(&gprof_thread_self()->stream, GPROF_KIND_FIRST_CALL - 1, gprof_ticks(),
                       words, 3, "data", 4);
    make_ranges(1);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 2);
    cr_assert(end_of(all)->complete);
}

typedef struct seen {
    uint64_t id;
    size_t count;
    gprof_event events[4];
} seen;

static void remember(const gprof_event *event, void *user)
{
    seen *log = user;
    log->events[log->count++] = *event;
    if (event->type == GPROF_EVENT_COMPLETE) {
        assert_ok(gprof_remove_subscriber(log->id));
    }
}

Test(commands, a_hosts_subscriber_hears_its_events_with_every_switch_off)
{
    static seen log;
    const gprof_subscriber subscriber = {
        .size = sizeof subscriber,
        .events = GPROF_EVENT_SUBMIT | GPROF_EVENT_COMPLETE,
        .on_event = remember,
        .user = &log,
    };
    assert_ok(gprof_add_subscriber(&subscriber, &log.id));
    gprof_step_begin(3);
    GPROF_SCOPE("conv");
    gprof_command_event command = new_command("kernel", 1, 1);
    submit(&command);
    cr_assert(command.wants_timing);
    complete(&command, 500);
    submit(&command);

    assert_count(log.count, 2);
    cr_assert_str_eq(log.events[0].name, "kernel");
    cr_assert_str_eq(log.events[0].op, "conv");
    assert_count(log.events[0].step, 3);
    assert_count(log.events[1].correlation, log.events[0].correlation);
    assert_count(log.events[1].end_ns - log.events[1].start_ns, 500);
    assert_count(gprof_needs(), 0);
    assert_ok(gprof_shutdown());
    assert_count(count_files("*"), 0);
}
