/* Each cause of idle time and each rule about time, planted and then mended. */
#include "model.h"

enum {
    STEPS = 30
};

#define LARGE (1 << 20)

static void read_back(bool mended)
{
    for (int i = 0; i < 4; i++) {
        launch("part", 100 * US);
        transfer(GPROF_DIRECTION_TO_HOST, LARGE, 50 * US, !mended);
    }
}

static void upload(bool mended)
{
    for (int i = 0; i < 4; i++) {
        transfer(GPROF_DIRECTION_TO_DEVICE, LARGE, 50 * US, !mended);
        launch("part", 100 * US);
    }
}

static void wait_between(bool mended)
{
    for (int i = 0; i < 4; i++) {
        if (!mended) {
            wait_for_device();
        }
        launch("part", 100 * US);
    }
}

static void decode_images(bool mended)
{
    work_on_host(mended ? 500 * US : 3 * MS);
}

static void build(bool mended)
{
    if (!mended) {
        stall(GPROF_STALL_BUILD, 5 * MS);
    }
}

static void allocate(bool mended)
{
    if (!mended) {
        stall(GPROF_STALL_ALLOCATION, 2 * MS);
    }
}

static void launch_crumbs(bool mended)
{
    for (int i = 0; i < (mended ? 1 : 400); i++) {
        work_on_host(8 * US);
        launch("crumb", mended ? 400 * US : 1 * US);
    }
}

static void upload_rows(bool mended)
{
    for (int i = 0; i < (mended ? 1 : 64); i++) {
        transfer(GPROF_DIRECTION_TO_DEVICE, mended ? 64 * 512 : 512, 10 * US, false);
    }
}

static void poll(bool mended)
{
    const uint64_t start_ns = now();
    work_on_host(900 * US);
    emit((gprof_record){.kind = GPROF_RECORD_API,
                        .name = "clGetEventInfo",
                        .start_ns = start_ns,
                        .count = mended ? 3 : 9000,
                        .call.traits = GPROF_CALL_POLLS});
}

static void launch_shaped(uint64_t items, uint64_t group)
{
    emit((gprof_record){.kind = GPROF_RECORD_DEVICE,
                        .name = "model",
                        .device = {.id = 1, .type = "gpu", .compute_units = 100, .wave_size = 32}});
    launch_as(
        (gprof_record){.name = "shaped",
                       .command.shape = {.dimensions = 1, .global = {items}, .local = {group}}},
        MS);
}

static void launch_few_items(bool mended)
{
    launch_shaped(mended ? 64000 : 64, 64);
}

static void launch_odd_groups(bool mended)
{
    launch_shaped(64000, mended ? 64 : 40);
}

static const struct flaw {
    const char *rule;
    const char *cause; /* of idle time, if it leaves any */
    void (*run)(bool mended);
} flaws[] = {
    {"blocking_read", "blocking_read", read_back},
    {"blocking_write", "blocking_write", upload},
    {"needless_wait", "wait", wait_between},
    {"late_host", "late_host", decode_images},
    {"build_in_step", "build", build},
    {"allocation_in_step", "allocation", allocate},
    {"tiny_kernels", "late_host", launch_crumbs},
    {"small_transfers", NULL, upload_rows},
    {"busy_polling", NULL, poll},
    {"small_grid", NULL, launch_few_items},
    {"work_group_size", NULL, launch_odd_groups},
};

static cJSON *report_on(const struct flaw *flaw, bool mended)
{
    begin_report();
    for (uint64_t step = 0; step < STEPS; step++) {
        begin_step(step);
        healthy_work();
        begin_op("culprit", 0);
        flaw->run(mended);
        end_op();
        end_step();
    }
    return end_report();
}

static const char *advice_of(const cJSON *report)
{
    return keep(cJSON_Print(json_at(report, "advice")));
}

Test(advice, each_flaw_gets_its_finding_and_no_other)
{
    for (const struct flaw *flaw = flaws; flaw < flaws + GPROF_COUNT(flaws); flaw++) {
        const cJSON *report = report_on(flaw, false);
        const cJSON *finding = item_of(report, "advice", "rule", flaw->rule);
        cr_assert(finding && cJSON_GetArraySize(json_at(report, "advice")) == 1, "%s: %s",
                  flaw->rule, advice_of(report));
        cr_assert_gt(number_at(finding, "saves_ns"), 0, "%s", flaw->rule);
        cr_assert_leq(number_at(finding, "share"), 1);
        if (flaw->cause) {
            cr_assert_str_eq(json_at(report, "idle.places.0.cause")->valuestring, flaw->cause);
            cr_assert_str_eq(json_at(report, "idle.places.0.op")->valuestring, "culprit");
        }
    }
}

Test(advice, each_mended_program_gets_none)
{
    for (const struct flaw *flaw = flaws; flaw < flaws + GPROF_COUNT(flaws); flaw++) {
        const cJSON *report = report_on(flaw, true);
        cr_assert_null(json_at(report, "advice")->child, "%s: %s", flaw->rule, advice_of(report));
        assert_count(number_at(report, "idle.idle_ns"), 0);
    }
}

Test(advice, one_read_of_the_loss_a_step_is_no_flaw)
{
    begin_report();
    for (uint64_t step = 0; step < STEPS; step++) {
        begin_step(step);
        healthy_work();
        transfer(GPROF_DIRECTION_TO_HOST, 4, US, true);
        end_step();
    }
    const cJSON *report = end_report();
    cr_assert_null(json_at(report, "advice")->child, "%s", advice_of(report));
    const cJSON *cause = item_of(report, "idle.causes", "cause", "blocking_read");
    assert_count(number_at(cause, "total_ns"), (STEPS - 1) * WAKE_NS);
    assert_count(number_at(report, "idle.idle_ns"), (STEPS - 1) * (WAKE_NS + ENQUEUE_NS));
}

static cJSON *report_on_ranks(uint64_t delay_ns)
{
    begin_report();
    for (int64_t rank = 0; rank < 4; rank++) {
        if (rank > 0) {
            begin_rank(rank);
        }
        for (uint64_t step = 0; step < STEPS; step++) {
            begin_step(step);
            begin_op("load", 0);
            work_on_host(rank == 2 ? delay_ns : 0);
            end_op();
            healthy_work();
            wait_for_device();
            begin_op("all_reduce", 0);
            work_on_host(10 * US + (rank == 2 ? 0 : delay_ns));
            end_op();
            end_step();
        }
    }
    return end_report();
}

/* Every rank's step takes as long, since the others wait for it in the collective. */
Test(advice, the_straggler_is_named_with_where_it_lost_its_time)
{
    const cJSON *report = report_on_ranks(500 * US);
    assert_count(number_at(report, "steps.7.straggler.rank"), 2);
    assert_count(number_at(report, "steps.7.straggler.lost_ns"), 500 * US);
    assert_contains(json_at(report, "steps.7.straggler.where")->valuestring, "op load");
    assert_contains(json_at(item_of(report, "advice", "rule", "straggler"), "message")->valuestring,
                    "Rank 2");
    cr_assert_null(item_of(report_on_ranks(0), "advice", "rule", "straggler"));
}

/* Each request has a thread and a queue of its own, far more of them than any table holds. */
Test(advice, threads_and_queues_that_have_ended_make_room)
{
    enum {
        REQUESTS = 40000
    };
    begin_report();
    for (uint32_t i = 1; i <= REQUESTS; i++) {
        use_thread_and_queue(i);
        stall(GPROF_STALL_ALLOCATION, 7 * US);
        launch("serve", 10 * US);
        work_on_host(10 * US);
    }
    const cJSON *report = end_report();
    assert_count(number_at(report, "idle.unknown_ns"), 0);
    assert_count(number_at(item_of(report, "idle.causes", "cause", "allocation"), "total_ns"),
                 (REQUESTS - 1) * (7 * US));
    assert_count(cJSON_GetArraySize(json_at(report, "devices")), 1);
    assert_count(number_at(report, "devices.0.launches"), REQUESTS);
    assert_count(number_at(report, "devices.0.queues"), REQUESTS);
    cr_assert(item_of(report, "quality.doubts", "code", "too_many_queues"));
}

static const cJSON *report_on_costly_timing(uint64_t work_ns)
{
    begin_report();
    for (uint64_t step = 0; step < STEPS; step++) {
        begin_step(step);
        for (int i = 0; i < 100; i++) {
            work_on_host(work_ns + 20 * US);
            launch_as((gprof_record){.name = "part", .command.host_cost_ns = 20 * US}, 10 * US);
        }
        wait_for_device();
        end_step();
    }
    return end_report();
}

Test(advice, gprofs_own_cost_is_a_cause_of_its_own_and_in_no_saving)
{
    const cJSON *report = report_on_costly_timing(0);
    cr_assert_str_eq(json_at(report, "idle.steady.causes.0.cause")->valuestring, "profiling");
    cr_assert_null(json_at(report, "advice")->child, "%s", advice_of(report));

    report = report_on_costly_timing(20 * US);
    const cJSON *finding = item_of(report, "advice", "rule", "tiny_kernels");
    const double steps = number_at(finding, "evidence.steps");
    cr_assert_leq(number_at(finding, "saves_ns"), steps * (100 * (22 * US) + 2 * WAKE_NS));
    cr_assert_float_eq(number_at(finding, "cost_ns") / steps, 100 * (12 * US), 50 * US);
}

static const char *action_for_crumbs(const char *graph, uint32_t flags)
{
    begin_report();
    emit((gprof_record){
        .kind = GPROF_RECORD_DEVICE, .name = "model", .device = {.id = 1, .graph = graph}});
    for (uint64_t step = 0; step < STEPS; step++) {
        begin_step(step);
        for (int i = 0; i < 100; i++) {
            launch_as((gprof_record){.name = "crumb", .flags = flags}, US);
        }
        end_step();
    }
    return json_at(item_of(end_report(), "advice", "rule", "tiny_kernels"), "action")->valuestring;
}

Test(advice, replay_is_advised_only_where_a_device_has_it_and_in_its_own_word)
{
    assert_contains(action_for_crumbs("a tape", 0), "record them once in a tape");
    cr_assert_null(strstr(action_for_crumbs(NULL, 0), "record"));
    cr_assert_null(strstr(action_for_crumbs("a tape", GPROF_FLAG_REPLAYED), "record"));
}

Test(advice, commands_that_start_late_get_a_note_that_claims_no_saving)
{
    begin_report();
    for (uint64_t step = 0; step < STEPS; step++) {
        begin_step(step);
        emit((gprof_record){.kind = GPROF_RECORD_KERNEL,
                            .name = "held back",
                            .flags = GPROF_FLAG_TIMED,
                            .start_ns = now() + MS,
                            .end_ns = now() + 2 * MS,
                            .command = {.enqueue_ns = now(), .queue = 1, .device = 1}});
        stall(GPROF_STALL_WAIT, 2 * MS);
        end_step();
    }
    const cJSON *report = end_report();
    cr_assert_eq(cJSON_GetArraySize(json_at(report, "advice")), 1, "%s", advice_of(report));
    const cJSON *finding = item_of(report, "advice", "rule", "late_start");
    cr_assert_str_eq(json_at(finding, "severity")->valuestring, "note");
    cr_assert(cJSON_IsNull(json_at(finding, "saves_ns")));
}
