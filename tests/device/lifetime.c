/* Flips, threads, queues that come and go, and calls that make no sense. */
#include "device/device.h"

#include <errno.h>
#include <math.h>

CORE_SUITE(lifetime);

Test(lifetime, work_is_followed_past_a_flip_and_past_its_queue)
{
    const npu on = make_npu(0);
    gprof_submission before = launch(on, "before");
    assert_count(before.correlation, 0);
    start_with(WORK_SWITCHES, NULL);
    gprof_submission during[] = {launch(on, "during"), launch(on, "during")};
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_ALL));
    gprof_submission after = launch(on, "after");
    run_for(&before, US);
    run_for(&during[0], US);
    gprof_device_queue_destroy(on.queue);
    run_for(&during[1], US);
    run_for(&after, US);

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 2);
    assert_count(find_record(all, GPROF_RECORD_KERNEL, "during", 1)->flags, GPROF_FLAG_TIMED);
    cr_assert(end_of(all)->complete);
}

static _Atomic uint64_t asked_for;

static void *churn(void *shared)
{
    for (int round = 0; round < 200; round++) {
        npu own = *(npu *)shared;
        assert_ok(gprof_device_queue_create(own.device, (uint64_t)round % 2, &own.queue));
        for (int i = 0; i < 10; i++) {
            gprof_submission submission = launch(i % 2 ? own : *(npu *)shared, "k");
            asked_for += submission.correlation != 0;
            run_for(&submission, 100);
        }
        gprof_device_queue_destroy(own.queue);
    }
    return NULL;
}

Test(lifetime, threads_share_one_queue_while_others_come_and_go)
{
    start_with(GPROF_PROFILING_TASK_TIME, "{\"recording\": {\"wait_ms\": 60000}}");
    npu shared = make_npu_with((gprof_device_info){.ns_per_tick = 1}, 0);
    in_threads(4, churn, &shared);
    const records *all = finish();
    assert_count(asked_for, 8000);
    size_t timed = 0;
    for (size_t i = 0; i < all->count; i++) {
        timed +=
            all->items[i].kind == GPROF_RECORD_KERNEL && all->items[i].flags & GPROF_FLAG_TIMED;
    }
    assert_count(timed, 8000);
    cr_assert(end_of(all)->complete);
}

static gprof_submission waiting;
static int polls;

static void poll_queue(gprof_device_queue queue, void *user)
{
    polls++;
    run_for(&waiting, US);
    if (user) {
        gprof_device_queue_destroy(queue);
    }
}

Test(lifetime, a_flush_polls_each_live_queue_which_may_destroy_itself)
{
    start_with(WORK_SWITCHES, NULL);
    const records *live = collect(NULL);
    waiting =
        launch(make_npu_with((gprof_device_info){.poll = poll_queue, .user = &polls}, 0), "k");
    assert_ok(gprof_flush());
    assert_count(kernel(live, "k")->flags, GPROF_FLAG_TIMED);
    assert_ok(gprof_shutdown());
    assert_count((uint64_t)polls, 1);
}

Test(lifetime, bad_arguments_are_refused_or_ignored)
{
    gprof_device device = 1;
    gprof_device_queue queue = 1;
    const gprof_device_info bad[] = {
        {.name = "no size"},
        {.size = sizeof *bad},
        {.size = sizeof *bad, .name = "n", .ns_per_tick = NAN},
        {.size = sizeof *bad, .name = "n", .ns_per_tick = -1},
        {.size = sizeof *bad, .name = "n", .tick_bits = 65},
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        cr_assert_eq(gprof_device_declare(&bad[i], &device), GPROF_ERROR_ARGUMENT);
    }
    cr_assert_eq(gprof_device_declare(NULL, &device), GPROF_ERROR_ARGUMENT);
    start_with(GPROF_PROFILING_ALL & ~GPROF_PROFILING_COUNTERS, NULL);
    const npu on = make_npu(0);
    cr_assert_eq(gprof_device_queue_create(on.device, 2, &queue), GPROF_ERROR_ARGUMENT);
    assert_count(device + queue, 0);

    const gprof_device_work work = kernel_on(on, "k");
    const gprof_device_stall stall = {.size = sizeof stall, .start_ns = 1};
    const gprof_device_fault fault = {.size = sizeof fault};
    gprof_device_queue_destroy(on.queue);
    const uint64_t handles[] = {0, UINT64_MAX, 99};
    gprof_submission submission;
    errno = EDOM;
    for (size_t i = 0; i < 3; i++) {
        cr_assert_eq(gprof_device_queue_create(handles[i], 0, &queue), GPROF_ERROR_ARGUMENT);
        assert_count(gprof_device_command_register(handles[i], GPROF_RECORD_KERNEL, "k", 0), 0);
        cr_assert_not(gprof_device_submit(handles[i], &work, &submission));
        gprof_device_report(handles[i], &work, NULL, NULL, 0);
        gprof_device_fence_passed(handles[i], gprof_device_fence(handles[i]) + 1);
        gprof_device_sync_clock(handles[i], 1, 2, 3);
        gprof_device_stalled(handles[i], &stall);
        gprof_device_faulted(handles[i], &fault);
        gprof_device_alloc(handles[i], 1, 1, 0);
        gprof_device_free(handles[i], 1, 1);
        gprof_device_queue_destroy(handles[i]);
    }
    cr_assert_not(gprof_device_submit(on.queue, &work, &submission));
    assert_ok(gprof_device_queue_create(on.device, 0, &queue));
    cr_assert_not(gprof_device_submit(queue, NULL, &submission));
    cr_assert_not(gprof_device_submit(queue, &(gprof_device_work){.command = work.command}, NULL));
    cr_assert_not(gprof_device_submit(queue, &(gprof_device_work){.size = sizeof work}, NULL));
    memset(&submission, 1, sizeof submission);
    gprof_device_complete(&submission, NULL);
    gprof_device_complete(NULL, NULL);
    gprof_device_submitted(-1);
    gprof_device_stalled(on.device, NULL);
    gprof_device_faulted(on.device, NULL);
    cr_assert_eq(errno, EDOM);
    gprof_mark("survived", NULL);

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL) +
                     count_records(all, GPROF_RECORD_STALL, NULL) +
                     count_records(all, GPROF_RECORD_FAULT, NULL) +
                     count_records(all, GPROF_RECORD_ALLOC, NULL),
                 0);
    cr_assert(end_of(all)->complete);
}
