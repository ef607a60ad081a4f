/* A loop is played twice in made-up time: bare, and with a cost on each launch. The report gets
 * only the second run, and must give the pace of the first. */
#include "model.h"

#include <math.h>
#include <stdlib.h>

#define STEPS 60
#define SHAPES 120

typedef enum waiting {
    EACH_STEP,
    A_STEP_BEHIND,
    NEVER
} waiting;

typedef struct loop {
    unsigned seed; /* of each kernel's length and the host's work before it */
    int launches;
    uint64_t kernel_ns; /* means */
    uint64_t think_ns;
    uint64_t rest_ns; /* after the wait */
    waiting waits;
    uint64_t call_ns;
    uint64_t latency_ns; /* from the call's return to a start on an idle device */
    uint64_t pause_ns;   /* between kernels that were ready */
} loop;

typedef struct costs {
    uint64_t host_ns;
    uint64_t pause_ns;
    uint64_t inside_ns;
    uint64_t harvest_ns;
    bool is_unstated;
} costs;

static const costs like_nvidia = {7 * US, 0, 3 * US, US, false};

typedef struct player {
    const costs *added; /* NULL for the bare run, which is not reported */
    uint64_t host_ns;
    uint64_t device_ns;
} player;

static void pass(player *self, uint64_t ns)
{
    self->host_ns += ns;
    work_on_host(self->added ? ns : 0);
}

static uint64_t around(uint64_t mean, unsigned *seed)
{
    return mean / 2 + (uint64_t)rand_r(seed) % (mean + 1);
}

static void play_launch(player *self, const loop *shape, unsigned *seed)
{
    const costs cost = self->added ? *self->added : (costs){0};
    pass(self, around(shape->think_ns, seed));
    const uint64_t enqueue_ns = self->host_ns;
    pass(self, shape->call_ns + cost.host_ns);
    const uint64_t start_ns = GPROF_MAX(self->host_ns + shape->latency_ns,
                                        self->device_ns + shape->pause_ns + cost.pause_ns);
    self->device_ns = start_ns + around(shape->kernel_ns, seed) + cost.inside_ns;
    if (self->added) {
        emit((gprof_record){
            .kind = GPROF_RECORD_KERNEL,
            .name = "kernel",
            .flags = GPROF_FLAG_TIMED,
            .start_ns = start_ns,
            .end_ns = self->device_ns,
            .command = {.enqueue_ns = enqueue_ns,
                        .queue = 1,
                        .device = 1,
                        .weight = 1,
                        .kernel_id = 1,
                        .host_cost_ns = cost.is_unstated ? 0 : cost.host_ns,
                        .device_cost_ns = cost.is_unstated ? 0 : cost.pause_ns + cost.inside_ns}});
    }
}

static void play_wait(player *self, uint64_t until_ns, int launches)
{
    const uint64_t start_ns = self->host_ns;
    const uint64_t own_ns = self->added ? self->added->harvest_ns * (uint64_t)launches : 0;
    pass(self, GPROF_MAX(until_ns, start_ns) - start_ns + 5 * US + own_ns);
    if (self->added) {
        emit((gprof_record){.kind = GPROF_RECORD_STALL,
                            .name = "wait",
                            .start_ns = start_ns,
                            .stall = {.queue = 1,
                                      .cause = GPROF_STALL_WAIT,
                                      .own_ns = self->added->is_unstated ? 0 : own_ns}});
    }
}

/* A slow first kernel lets the next ones queue up. Only that shows a device's pause between two. */
static void play_start_up(const loop *shape, const costs *added)
{
    player self = {.added = added, .host_ns = now()};
    loop slow = *shape;
    slow.kernel_ns = MS;
    unsigned seed = shape->seed;
    for (int i = 0; i < 3; i++) {
        play_launch(&self, i == 0 ? &slow : shape, &seed);
    }
    play_wait(&self, self.device_ns, 3);
}

/* Returns the run's length. */
static double play(const loop *shape, const costs *added)
{
    player self = {.added = added, .host_ns = now()};
    const uint64_t began_ns = self.host_ns;
    unsigned seed = shape->seed;
    for (uint64_t step = 0; step < STEPS; step++) {
        const uint64_t previous_ns = self.device_ns;
        if (added) {
            begin_step(step);
        }
        for (int i = 0; i < shape->launches; i++) {
            play_launch(&self, shape, &seed);
        }
        if (shape->waits != NEVER) {
            play_wait(&self, shape->waits == EACH_STEP ? self.device_ns : previous_ns,
                      shape->launches);
        }
        pass(&self, shape->rest_ns);
        if (added) {
            end_step();
        }
    }
    return (double)(GPROF_MAX(self.host_ns, self.device_ns) - began_ns);
}

static uint64_t between(uint64_t least, uint64_t most, unsigned *seed)
{
    return (uint64_t)((double)least *
                      pow((double)most / (double)least, rand_r(seed) / (double)RAND_MAX));
}

static loop draw_loop(unsigned seed)
{
    loop shape = {.seed = seed, .waits = seed % 3};
    shape.launches = (int)between(2, 100, &seed);
    shape.kernel_ns = between(US, 200 * US, &seed);
    shape.think_ns = between(100, 50 * US, &seed);
    shape.rest_ns = between(US, MS, &seed);
    shape.call_ns = between(2 * US, 10 * US, &seed);
    shape.latency_ns = between(US, 10 * US, &seed);
    shape.pause_ns = between(300, 2 * US, &seed);
    return shape;
}

static costs draw_costs(unsigned seed)
{
    costs added = {.host_ns = between(US, 10 * US, &seed)};
    added.pause_ns = between(100, US, &seed);
    added.inside_ns = between(100, 3 * US, &seed);
    added.harvest_ns = between(100, 2 * US, &seed);
    return added;
}

Test(own_cost, the_pace_without_it_is_the_bare_runs)
{
    for (unsigned seed = 1; seed <= SHAPES; seed++) {
        const loop shape = draw_loop(seed * 7919);
        const costs added = draw_costs(seed * 104729);
        begin_report();
        const double bare_ns = play(&shape, NULL);
        play_start_up(&shape, &added);
        const double recorded_ns = play(&shape, &added);
        const cJSON *report = end_report();
        const double pace_ns = number_at(report, "profiling_cost.pace_without_ns");
        const double total_ns = number_at(report, "profiling_cost.total_ns");
        cr_expect(fabs(pace_ns * STEPS / bare_ns - 1) < 0.1, "seed %u: %.0f, not %.0f", seed,
                  pace_ns, bare_ns / STEPS);
        cr_expect(fabs(recorded_ns - total_ns - bare_ns) < 0.1 * bare_ns, "seed %u: %.0f, not %.0f",
                  seed, total_ns, recorded_ns - bare_ns);
    }
}

static const loop empty_launches = {1, 100, US, 0, 0, EACH_STEP, 4500, 2 * US, 1200};

Test(own_cost, costs_the_host_nothing_while_it_is_ahead_of_the_device)
{
    const loop long_kernels = {1, 20, MS, 0, 0, NEVER, 4500, 2 * US, 1200};
    begin_report();
    play(&long_kernels, &(costs){.host_ns = 7 * US});
    assert_count(number_at(end_report(), "profiling_cost.total_ns"), 7 * US);
}

Test(own_cost, is_an_idle_cause_of_its_own_and_no_advice_offers_it)
{
    begin_report();
    const double bare_ns = play(&empty_launches, NULL);
    const double recorded_ns = play(&empty_launches, &like_nvidia);
    const cJSON *report = end_report();
    const double idle_ns =
        number_at(item_of(report, "idle.causes", "cause", "profiling"), "total_ns");
    cr_assert(idle_ns > (recorded_ns - bare_ns) / 2 && idle_ns < 1.01 * (recorded_ns - bare_ns));
    GPROF_JSON_EACH (finding, json_at(report, "advice")) {
        cr_assert_lt(number_at(finding, "saves_ns"), bare_ns);
    }
}

Test(own_cost, of_ranks_is_not_added_up)
{
    begin_report();
    const double bare_ns = play(&empty_launches, NULL);
    const double recorded_ns = play(&empty_launches, &like_nvidia);
    begin_rank(1);
    play(&empty_launches, &like_nvidia);
    const double total_ns = number_at(end_report(), "profiling_cost.total_ns");
    cr_assert_float_eq(total_ns, recorded_ns - bare_ns, 0.01 * bare_ns);
}

Test(own_cost, is_withheld_unless_every_trace_states_it)
{
    costs unstated = like_nvidia;
    unstated.is_unstated = true;
    begin_report();
    play(&empty_launches, &like_nvidia);
    begin_rank(1);
    play(&empty_launches, &unstated);
    const cJSON *report = end_report();
    cr_assert(cJSON_IsNull(json_at(report, "profiling_cost.total_ns")));
    cr_assert(cJSON_IsNull(json_at(report, "profiling_cost.pace_without_ns")));
}
