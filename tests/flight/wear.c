/* Nothing runs out in a long life: not the pages, and not the names. */
#include "flight/flight.h"

#include <semaphore.h>

CORE_SUITE(wear);

#define PARKED 200

static sem_t has_parked;
static pthread_barrier_t may_go_on;
static pthread_t parked[PARKED];

static void *park(void *unused)
{
    GPROF_SCOPE("parked");
    make_ranges(10);
    sem_post(&has_parked);
    pthread_barrier_wait(&may_go_on);
    make_ranges(10);
    return unused;
}

static void park_threads(bool with_rounds)
{
    sem_init(&has_parked, 0, 0);
    pthread_barrier_init(&may_go_on, NULL, PARKED + 1);
    for (size_t i = 0; i < PARKED; i++) {
        cr_assert_eq(pthread_create(&parked[i], NULL, park, NULL), 0);
        sem_wait(&has_parked);
        if (with_rounds) {
            assert_ok(gprof_flush());
        }
    }
}

static void release_threads(void)
{
    pthread_barrier_wait(&may_go_on);
    for (size_t i = 0; i < PARKED; i++) {
        pthread_join(parked[i], NULL);
    }
}

Test(wear, parked_threads_give_their_pages_back_and_go_on_where_they_were)
{
    start_with(GPROF_PROFILING_HOST, "{\"recording\": {\"buffer_kib\": 256, \"wait_ms\": 60000}}");
    park_threads(false);
    make_ranges(20000);
    release_threads();
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 20000 + 20 * PARKED);
    assert_count(count_records(all, GPROF_RECORD_RANGE, "parked"), PARKED);
    for (size_t i = 0; i < PARKED; i++) {
        assert_count(find_record(all, GPROF_RECORD_RANGE, "parked", i)->flags, 0);
    }
    cr_assert(end_of(all)->complete);
}

static void *work_hard(void *unused)
{
    make_ranges(5000);
    return unused;
}

Test(wear, pages_taken_from_busy_threads_lose_and_damage_nothing)
{
    start_with(GPROF_PROFILING_HOST, "{\"recording\": {\"buffer_kib\": 64, \"wait_ms\": 60000}}");
    in_threads(12, work_hard, NULL);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 60000);
    cr_assert(end_of(all)->complete);
}

Test(wear, a_flight_recorder_keeps_the_newest_among_parked_threads)
{
    start_with(GPROF_PROFILING_HOST,
               "{\"recording\": {\"buffer_kib\": 512}, \"flight\": {\"keep_ms\": 600000}}");
    park_threads(true);
    for (int i = 0; i < 100; i++) {
        make_ranges(800);
        assert_ok(gprof_flush());
    }
    gprof_range_end(gprof_range_begin("newest"));
    gprof_trigger("end");
    const records *all = finish();
    release_threads();
    assert_count(count_records(all, GPROF_RECORD_RANGE, "newest"), 1);
    cr_assert_gt(count_records(all, GPROF_RECORD_RANGE, "work"), 10000);
    assert_count(end_of(all)->lost, 0);
}

static const char *long_name(int number)
{
    static char name[1001];
    snprintf(name, sizeof name, "k%0999d", number);
    return name;
}

Test(wear, kernels_without_end_keep_their_names_and_transfers_their_kind)
{
    enum {
        MADE = 40000,
        EVERY = 500
    };
    start_with(WORK_SWITCHES, NULL);
    const npu on = make_npu(0);
    gprof_device_work steady = {0};
    gprof_device_work unused = {0};
    for (int i = 0; i < MADE; i++) {
        kernel_on(on, long_name(i));
        if (i == 5000) {
            steady = kernel_on(on, "steady");
            unused = kernel_on(on, long_name(i));
        }
        if (i % EVERY == 0) {
            run_kernel(on, long_name(i), 0);
        }
        if (i % EVERY == 0 && i >= 5000) {
            gprof_submission submission;
            gprof_device_submit(on.queue, &steady, &submission);
            run_for(&submission, US);
        }
    }
    const gprof_device_work copy = {
        .size = sizeof copy,
        .command = gprof_device_command_register(on.device, GPROF_RECORD_COPY, "write", 0)};
    gprof_submission submission;
    gprof_device_submit(on.queue, &copy, &submission);
    run_for(&submission, US);
    gprof_device_submit(on.queue, &unused, &submission);
    run_for(&submission, US);
    make_ranges(1);

    const records *all = finish();
    for (int i = 0; i < MADE; i += EVERY) {
        const gprof_record *record = kernel(all, long_name(i));
        cr_assert(record->command.kernel_id != 0 && record->backend);
    }
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "steady"), (MADE - 5000) / EVERY);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "(unknown)"), 1);
    assert_count(count_records(all, GPROF_RECORD_COPY, "write"), 1);
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 1);
}

static void count_if_named(const gprof_event *event, void *count)
{
    *(int *)count += event->name && strcmp(event->name, long_name(4999)) == 0;
}

Test(wear, transfers_without_end_stay_transfers_and_callbacks_have_their_names)
{
    start_with(WORK_SWITCHES, NULL);
    const npu on = make_npu(0);
    static int named;
    const gprof_subscriber subscriber = {.size = sizeof subscriber,
                                         .events = GPROF_EVENT_SUBMIT,
                                         .on_event = count_if_named,
                                         .user = &named};
    assert_ok(gprof_add_subscriber(&subscriber, NULL));
    gprof_device_work copy = {.size = sizeof copy};
    for (int i = 0; i < 5000; i++) {
        copy.command = gprof_device_command_register(on.device, GPROF_RECORD_COPY, long_name(i), 0);
    }
    gprof_submission submission;
    gprof_device_submit(on.queue, &copy, &submission);
    run_for(&submission, US);
    assert_count(count_records(finish(), GPROF_RECORD_COPY, long_name(4999)), 1);
    assert_count(named, 1);
}
