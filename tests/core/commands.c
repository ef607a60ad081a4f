#include "events.h"
#include "reader/decoder/decoder.h"
#include "reader/decoder/state.h"

CORE_SUITE(commands);

Test(commands, a_completion_ends_no_other_command)
{
    start_with(GPROF_PROFILING_TASK_TIME, NULL);
    gprof_queue *queue = new_queue(false);
    submit_untimed("overtaken", queue);
    gprof_command_event command = new_command("timed", queue);
    submit(&command);
    complete(&command, 500);
    const records *all = finish();
    assert_count(find_record(all, GPROF_RECORD_KERNEL, "overtaken", 0)->flags,
                 GPROF_FLAG_UNFINISHED);
    const gprof_record *timed = find_record(all, GPROF_RECORD_KERNEL, "timed", 0);
    assert_count(timed->end_ns - timed->start_ns, 500);
    assert_count(timed->start_ns - timed->command.queued_ns, 20);
    assert_count(end_of(all)->unfinished, 1);
}

/* Decodes an untimed command, then a timed one and its end, under this table of record kinds. */
static uint64_t unfinished_with_kinds(const char *kinds)
{
    static gprof_producer producer;
    static struct {
        gprof_start_block start;
        char texts[GPROF_WIRE_DATA_MAX];
    } block = {.start.size = sizeof block.start};
    const char *const texts[] = {"version", "host", "command", kinds};
    const size_t size =
        gprof_pack_texts(block.texts, sizeof block.texts, texts, GPROF_COUNT(texts));
    gprof_decoder *decoder = gprof_decoder_new(false);
    cr_assert(gprof_decoder_feed(decoder, GPROF_BLOCK_START, (const uint8_t *)&block,
                                 sizeof block.start + size));
    for (uint64_t n = 1; n <= 2; n++) {
        const gprof_wire_submit wire = {
            .correlation = n, .sequence = n, .queue = 1, .weight = n - 1};
        gprof_decode_submit(decoder, &producer, &wire, NULL);
    }
    gprof_decode_complete(decoder, &producer, &(gprof_wire_complete){.correlation = 2}, NULL);
    gprof_commands_abandon(decoder, GPROF_FLAG_UNFINISHED);
    const uint64_t unfinished = decoder->end.unfinished;
    gprof_decoder_free(decoder);
    return unfinished;
}

Test(commands, in_a_trace_of_the_first_release_a_completion_still_ends_earlier_work)
{
    assert_count(unfinished_with_kinds("retire: sequence, queue\nkept: address\n"), 0);
    assert_count(unfinished_with_kinds(gprof_wire_table), 1);
}

Test(commands, times_that_come_after_the_wait_are_kept)
{
    start_with(GPROF_PROFILING_TASK_TIME, NULL);
    gprof_command_event command = new_command("kernel", new_queue(false));
    submit(&command);
    retire(command.progress, 1);
    assert_ok(gprof_flush());
    complete(&command, 500);
    const records *all = finish();
    assert_count(find_record(all, GPROF_RECORD_KERNEL, NULL, 0)->flags, GPROF_FLAG_TIMED);
    cr_assert(end_of(all)->complete);
}

Test(commands, a_refused_one_is_no_launch)
{
    start_with(GPROF_PROFILING_TASK_TIME, NULL);
    gprof_command_event command = new_command("refused", new_queue(false));
    command.status = -5;
    submit(&command);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 0);
    cr_assert(end_of(all)->complete);
}

Test(commands, work_is_followed_past_the_switch_and_keeps_its_op_and_range)
{
    start_with(GPROF_PROFILING_TASK_TIME | GPROF_PROFILING_HOST, NULL);
    gprof_command_event command = new_command("timed", new_queue(false));
    {
        GPROF_SCOPE("conv");
        submit(&command);
    }
    submit_untimed("untimed", command.progress);
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_ALL));
    submit_untimed("too late", command.progress);
    complete(&command, 500);
    retire(command.progress, 3);

    const records *all = finish();
    const gprof_record *timed = find_record(all, GPROF_RECORD_KERNEL, "timed", 0);
    cr_assert_str_eq(timed->op, "conv");
    assert_count(timed->command.range, find_record(all, GPROF_RECORD_RANGE, "conv", 0)->range.id);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 2);
    cr_assert(end_of(all)->complete);
}

Test(commands, a_submission_may_follow_thousands_of_later_ones)
{
    enum {
        COUNT = 5000
    };
    start_with(GPROF_PROFILING_TASK_TIME, "{\"recording\": {\"wait_ms\": 60000}}");
    gprof_queue *queue = new_queue(false);
    gprof_command_event *commands = keep(calloc(COUNT, sizeof *commands));
    for (size_t i = 0; i < COUNT; i++) {
        commands[i] = new_command("kernel", queue);
        commands[i].can_time = i % 2 == 1;
    }
    for (size_t i = 1; i <= COUNT; i++) {
        submit(&commands[i % COUNT]);
    }
    for (size_t i = 1; i < COUNT; i += 2) {
        complete(&commands[i], 500);
    }
    retire(queue, 1);
    const records *all = finish();
    size_t timed = 0;
    for (size_t i = 0; i < all->count; i++) {
        timed += (all->items[i].flags & GPROF_FLAG_TIMED) != 0;
    }
    assert_count(timed, COUNT / 2);
    assert_count(end_of(all)->unfinished, COUNT / 2 - 1);
}

Test(commands, a_submission_may_follow_its_own_ending)
{
    start_with(GPROF_PROFILING_TASK_TIME, NULL);
    gprof_queue *queue = new_queue(false);
    gprof_command_event untimed = new_command("untimed", queue);
    gprof_command_event timed = new_command("timed", queue);
    untimed.can_time = false;
    complete(&timed, 500);
    retire(queue, 2);
    submit(&timed);
    submit(&untimed);
    const records *all = finish();
    assert_count(find_record(all, GPROF_RECORD_KERNEL, "timed", 0)->flags, GPROF_FLAG_TIMED);
    assert_count(find_record(all, GPROF_RECORD_KERNEL, "untimed", 0)->flags, 0);
    cr_assert(end_of(all)->complete);
}

Test(commands, one_that_is_reported_late_has_its_own_origin_and_shape)
{
    start_with(GPROF_PROFILING_TASK_TIME | GPROF_PROFILING_DEVICE | GPROF_PROFILING_HOST, NULL);
    gprof_step_begin(9);
    const gprof_range range = gprof_range_begin("reporter");
    gprof_command_event command = new_command("node", new_queue(false));
    command.origin = &(gprof_origin){
        .step = 4, .op = gprof_intern_text("captured"), .phase = GPROF_PHASE_BACKWARD, .tid = 77};
    submit(&command);
    const gprof_complete_event done = {
        .correlation = command.correlation,
        .tag = command.tag,
        .shape = &(gprof_launch_shape){.dimensions = 1, .global = {640}},
    };
    gprof_emit_complete(gprof_thread_self(), &done);
    gprof_range_end(range);

    const gprof_record *node = find_record(finish(), GPROF_RECORD_KERNEL, "node", 0);
    cr_assert_str_eq(node->op, "captured");
    assert_count(node->step, 4);
    assert_count(node->phase, GPROF_PHASE_BACKWARD);
    assert_count(node->tid, 77);
    assert_count(node->command.range, 0);
    assert_count(node->command.shape.global[0], 640);
}

Test(commands, work_that_others_watch_while_the_switch_is_off_leaves_no_record)
{
    start_with(GPROF_PROFILING_TASK_TIME, NULL);
    gprof_queue *queue = new_queue(false);
    submit_untimed("recorded", queue);
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_TASK_TIME));
    retire(queue, 1);
    const uint64_t position = gprof_stream_position(&gprof_thread_self()->stream);
    gprof_command_event command = new_command("unrecorded", queue);
    submit(&command);
    complete(&command, 500);
    retire(queue, 2);
    assert_count(gprof_stream_position(&gprof_thread_self()->stream), position);
    cr_assert(end_of(finish())->complete);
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
    gprof_command_event command = new_command("kernel", new_queue(false));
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
