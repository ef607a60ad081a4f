/* Stragglers, in jobs whose ranks are played one after another on one timetable. */
#include "truth/stage/random.h"
#include "truth/stage/stage.h"

SCRATCH_SUITE(ranks);

#define STEPS 30
#define RANK_LIMIT 6
#define LAYERS 3

typedef enum meeting {
    IN_A_RANGE,
    IN_A_CHILD,
    AFTER_A_CHILD,
    UNMARKED,
    BETWEEN_STEPS,
    IN_A_KERNEL,
    AFTER_EACH_LAYER,
    MEETING_COUNT,
    NEVER = MEETING_COUNT
} meeting;

typedef struct job {
    uint64_t seed;
    unsigned ranks;
    meeting meets;
    unsigned slow;  /* this rank takes `delay_ns` longer, */
    unsigned every; /* in one of every so many steps, */
    uint64_t delay_ns;
    bool on_device; /* in its kernel, or else in its op */
    uint64_t jitter_ns;
    bool is_unranked;
    unsigned rank; /* the one being played */
} job;

static unsigned meetings_of(const job *plan)
{
    return plan->meets == AFTER_EACH_LAYER ? LAYERS : 1;
}

/* A rank's time on the host and on the device, before the job's nth meeting. */
static uint64_t work_ns(const job *plan, unsigned rank, unsigned nth, bool on_device)
{
    uint64_t state = plan->seed << 32 | rank << 16 | nth << 1 | on_device;
    const bool is_late = rank == plan->slow && on_device == plan->on_device &&
                         nth / meetings_of(plan) % plan->every == plan->every - 1;
    return 2 * MS + (uint64_t)(truth_uniform(&state) * (double)plan->jitter_ns) +
           (is_late ? plan->delay_ns / meetings_of(plan) : 0);
}

static uint64_t wait_ns(const job *plan, unsigned rank, unsigned nth)
{
    uint64_t last_ns = 0;
    for (unsigned other = 0; other < plan->ranks; other++) {
        const uint64_t ns = work_ns(plan, other, nth, false) + work_ns(plan, other, nth, true);
        last_ns = ns > last_ns ? ns : last_ns;
    }
    return last_ns - work_ns(plan, rank, nth, false) - work_ns(plan, rank, nth, true) + 50 * US;
}

static void meet(const job *plan, uint64_t ns)
{
    if (plan->meets == IN_A_KERNEL) {
        truth_launch("exchange", ns);
    }
    truth_wait();
    if (plan->meets == UNMARKED) {
        truth_host(ns);
    } else if (plan->meets != IN_A_KERNEL && plan->meets != BETWEEN_STEPS && plan->meets != NEVER) {
        truth_range_begin("swap", NULL);
        if (plan->meets == IN_A_CHILD || plan->meets == AFTER_A_CHILD) {
            truth_range_begin("inner", NULL);
            truth_host(plan->meets == IN_A_CHILD ? ns : 30 * US);
            truth_range_end();
        }
        truth_host(plan->meets == IN_A_CHILD ? 30 * US : ns);
        truth_range_end();
    }
}

static void run_rank(const void *argument)
{
    const job *plan = argument;
    for (unsigned step = 0, nth = 0; step < STEPS; step++) {
        truth_step_begin(NULL, true, false);
        for (unsigned i = 0; i < meetings_of(plan); i++, nth++) {
            truth_range_begin("barrier_free_loader", NULL); /* a name decides nothing */
            truth_host(work_ns(plan, plan->rank, nth, false));
            truth_range_end();
            truth_launch("matmul", work_ns(plan, plan->rank, nth, true));
            meet(plan, wait_ns(plan, plan->rank, nth));
        }
        truth_range_begin("update", NULL);
        truth_host(100 * US);
        truth_range_end();
        truth_step_end();
        truth_host(plan->meets == BETWEEN_STEPS ? wait_ns(plan, plan->rank, nth - 1) : 0);
    }
}

/* `setting` is that of rank 1. */
static const cJSON *report_on(job plan, truth_setting setting)
{
    run("rm -f *.gprof");
    for (plan.rank = 0; plan.rank < plan.ranks; plan.rank++) {
        truth_setting own = plan.rank == 1 ? setting : (truth_setting){0};
        own.config =
            own.config || plan.is_unranked ? own.config : text_of("{\"rank\": %u}", plan.rank);
        truth_forget(truth_play(text_of("%u.gprof", plan.rank), &own, run_rank, &plan));
    }
    return truth_report("*.gprof");
}

static job draw(uint64_t seed)
{
    uint64_t state = seed;
    job plan = {.seed = seed, .meets = (meeting)(seed % MEETING_COUNT), .every = 1};
    plan.ranks = truth_between(&state, 2, RANK_LIMIT);
    plan.slow = truth_between(&state, 0, plan.ranks - 1);
    plan.delay_ns = truth_between(&state, 3, 12) * MS;
    plan.on_device = seed / MEETING_COUNT % 2;
    plan.jitter_ns = truth_between(&state, 20, 300) * US;
    return plan;
}

static void assert_straggler(const job *plan, const cJSON *report)
{
    const cJSON *worst = json_at(report, "stragglers.0");
    const char *seen = text_of("seed %d: %s", (int)plan->seed, (char *)keep(cJSON_Print(worst)));
    const double steps = truth_number(worst, "of_steps") / plan->every;
    cr_assert_eq(truth_number(worst, "rank"), plan->slow, "%s", seen);
    cr_assert(cJSON_IsTrue(json_at(worst, "is_cause")), "%s", seen);
    cr_assert_geq(truth_number(worst, "steps"), floor(steps) - 1, "%s", seen);
    cr_assert_float_eq(truth_number(worst, "lost_ns") / steps / (double)plan->delay_ns, 1, 0.07,
                       "%s", seen);
    cr_assert(strstr(json_at(worst, "where")->valuestring,
                     plan->on_device ? "in kernel matmul" : "in op barrier_free_loader"),
              "%s", seen);
}

Test(ranks, the_straggler_and_its_op_or_kernel_are_named_wherever_ranks_meet)
{
    for (uint64_t seed = 0; seed < 2 * (uint64_t)MEETING_COUNT; seed++) {
        const job plan = draw(seed);
        const cJSON *report = report_on(plan, (truth_setting){0});
        assert_straggler(&plan, report);
        cr_assert(truth_item(report, "advice", "rule", "straggler"), "seed %d", (int)seed);
        assert_count(cJSON_GetArraySize(json_at(report, "steps")), STEPS);
    }
}

Test(ranks, one_that_is_seldom_late_but_by_much_is_a_cause)
{
    job plan = draw(IN_A_RANGE);
    plan.ranks = 5;
    plan.every = 6;
    plan.delay_ns = 60 * MS;
    const cJSON *report = report_on(plan, (truth_setting){0});
    assert_straggler(&plan, report);
    cr_assert_str_eq(json_at(report, "meetings.0.op")->valuestring, "swap");
}

Test(ranks, chance_is_no_cause)
{
    for (uint64_t seed = 0; seed < MEETING_COUNT; seed++) {
        job plan = draw(seed);
        plan.delay_ns = 0;
        plan.jitter_ns = 3 * MS;
        const cJSON *report = report_on(plan, (truth_setting){0});
        cr_assert(cJSON_IsFalse(json_at(report, "stragglers.0.is_cause")), "seed %d", (int)seed);
        cr_assert_null(truth_item(report, "advice", "rule", "straggler"));
    }
}

Test(ranks, a_host_whose_clock_is_off_changes_nothing)
{
    static const uint64_t errors_ns[] = {5 * MS, 40 * MS, 20 * SECOND};
    for (size_t i = 0; i < sizeof errors_ns / sizeof *errors_ns; i++) {
        job plan = draw(i);
        plan.delay_ns = 5 * MS;
        const truth_setting other_host = {.start_ns = 5000 * SECOND,
                                          .booted_earlier_ns = 4000 * SECOND - errors_ns[i]};
        assert_straggler(&plan, report_on(plan, other_host));
    }
}

static void assert_no_job(const cJSON *report, const char *reason)
{
    assert_count(cJSON_GetArraySize(json_at(report, "stragglers")), 0);
    cr_assert_null(truth_item(report, "advice", "rule", "straggler"));
    assert_contains(json_at(report, "ranks.why_not")->valuestring, reason);
}

Test(ranks, traces_that_are_not_one_job_have_no_straggler)
{
    job plan = draw(IN_A_RANGE);
    assert_no_job(report_on(plan, (truth_setting){.start_ns = 2000 * SECOND}), "same time");
    assert_no_job(report_on(plan, (truth_setting){.config = "{\"rank\": 0}"}), "same rank");
    plan.is_unranked = true;
    assert_straggler(&plan, report_on(plan, (truth_setting){0}));
    plan.meets = NEVER;
    assert_no_job(report_on(plan, (truth_setting){0}), "never wait for each other");
}

Test(ranks, steps_are_not_added_up)
{
    report_on(draw(IN_A_RANGE), (truth_setting){0});
    assert_contains(run(GPROFCTL " report *.gprof").out, " 30 steps");
}

Test(ranks, a_straggler_is_one_finding_whatever_the_others_do_meanwhile)
{
    for (uint64_t seed = 0; seed < 2 * (uint64_t)MEETING_COUNT; seed++) {
        const job plan = draw(seed);
        const cJSON *report = report_on(plan, (truth_setting){0});
        for (const cJSON *item = json_at(report, "advice")->child; item; item = item->next) {
            assert_count(truth_number(item, "evidence.rank"), plan.slow);
        }
    }
    job plan = draw(IN_A_KERNEL);
    plan.delay_ns = 10 * MS;
    const cJSON *report = report_on(plan, (truth_setting){0});
    cr_assert_str_eq(json_at(report, "advice.0.rule")->valuestring, "straggler");
    cr_assert_str_eq(json_at(report, "advice.1.part_of")->valuestring, "straggler");
}

/* The slow rank's three kernels lose about as much, and each in turn the most. */
static void lose_in_turns(const void *is_slow)
{
    for (int step = 0; step < STEPS; step++) {
        truth_step_begin(NULL, true, false);
        for (int i = 0; i < 3; i++) {
            truth_launch(text_of("kernel%d", i), is_slow ? 2 * MS + (step % 3 == i) * 3 * US : MS);
        }
        truth_wait();
        truth_range_begin("swap", NULL);
        truth_host(is_slow ? 50 * US : 3 * MS + 53 * US);
        truth_range_end();
        truth_step_end();
    }
}

Test(ranks, a_stragglers_excess_is_summed_over_all_its_steps)
{
    truth_play("0.gprof", &(truth_setting){.config = "{\"rank\": 0}"}, lose_in_turns, NULL);
    truth_play("1.gprof", &(truth_setting){.config = "{\"rank\": 1}"}, lose_in_turns, "slow");
    assert_contains(json_at(truth_report("*.gprof"), "stragglers.0.where")->valuestring,
                    "+3.00 ms on the device, the most of which, +1.00 ms, in kernel");
}
