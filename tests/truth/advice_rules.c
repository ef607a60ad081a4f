/* Advice on programs whose faults are known: each is found, where it is, and its "up to" holds
 * against the same program without it. */
#include "core/base/common.h"
#include "truth/stage/program.h"

#include <gprof/gprof.h>
#include <math.h>

SCRATCH_SUITE(advice);

#define LARGE (1 << 20)

static const char *advice_of(const cJSON *report)
{
    const char *text = "";
    for (const cJSON *item = json_at(report, "advice")->child; item; item = item->next) {
        text = text_of("%s%s: %s\n", text, json_at(item, "rule")->valuestring,
                       json_at(item, "message")->valuestring);
    }
    return text;
}

static const cJSON *finding_of(const cJSON *report, const char *rule)
{
    return truth_item(report, "advice", "rule", rule);
}

static const char *path_of(const cJSON *finding)
{
    return keep(cJSON_PrintUnformatted(json_at(finding, "path")));
}

/* A loop of layers, one of which has a flaw. */
typedef struct loop {
    void (*flaw)(const struct loop *self);
    bool is_mended;
    bool is_marked;
    uint64_t kernel_ns;
    uint64_t host_ns; /* before each kernel */
    unsigned layers;
    unsigned times;
    unsigned read_every;
} loop;

static void run_layers(const loop *self, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        truth_host(self->host_ns);
        truth_launch("layer", self->kernel_ns);
    }
}

static void read_between(const loop *self)
{
    for (unsigned i = 0; i < self->times; i++) {
        truth_transfer(GPROF_DIRECTION_TO_HOST, 4, 3 * US, !self->is_mended);
        run_layers(self, 1);
    }
}

/* As a framework reads a value: a copy that does not block, and then a wait. */
static void copy_and_wait(const loop *self)
{
    for (unsigned i = 0; i < self->times; i++) {
        truth_transfer(GPROF_DIRECTION_TO_HOST, 4, 3 * US, false);
        if (!self->is_mended) {
            truth_wait();
        }
        run_layers(self, 1);
    }
}

static void write_between(const loop *self)
{
    for (unsigned i = 0; i < self->times; i++) {
        truth_transfer(GPROF_DIRECTION_TO_DEVICE, LARGE, 20 * US, !self->is_mended);
        run_layers(self, 1);
    }
}

static void wait_between(const loop *self)
{
    for (unsigned i = 0; i < self->times; i++) {
        if (!self->is_mended) {
            truth_wait();
        }
        run_layers(self, 1);
    }
}

static void upload_rows(const loop *self)
{
    for (unsigned i = 0; i < (self->is_mended ? 1 : 8 * self->times); i++) {
        truth_host(3 * US);
        truth_transfer(GPROF_DIRECTION_TO_DEVICE, self->is_mended ? LARGE : 512, 5 * US,
                       !self->is_mended);
    }
}

static void launch_crumbs(const loop *self)
{
    for (unsigned i = 0; i < (self->is_mended ? 1 : 30 * self->times); i++) {
        truth_host(12 * US);
        truth_launch("crumb", 3 * US);
    }
}

/* One launch in ten is slow to issue, as under a garbage collector. */
static void launch_unevenly(const loop *self)
{
    for (unsigned i = 0; i < (self->is_mended ? 1 : 30 * self->times); i++) {
        truth_host(i % 10 == 9 ? 300 * US : 30 * US);
        truth_launch("crumb", 3 * US);
    }
}

static void work_on_the_host(const loop *self)
{
    truth_host(self->is_mended ? 0 : 2 * self->layers * self->kernel_ns + MS);
}

static void build(const loop *self)
{
    if (!self->is_mended) {
        truth_stalled(GPROF_STALL_BUILD, 2 * self->layers * self->kernel_ns + MS);
    }
}

static void allocate(const loop *self)
{
    if (!self->is_mended) {
        truth_stalled(GPROF_STALL_ALLOCATION, 2 * self->layers * self->kernel_ns + MS);
    }
}

static void run_loop(const void *argument)
{
    const loop *self = argument;
    for (unsigned step = 0; step < 32; step++) {
        truth_step_begin("step", self->is_marked, false);
        truth_range_begin("model", NULL);
        truth_launch("embed", self->kernel_ns);
        run_layers(self, self->layers);
        truth_range_begin("culprit", NULL);
        self->flaw(self);
        truth_range_end();
        run_layers(self, self->layers);
        truth_range_end();
        truth_launch("sample", self->kernel_ns);
        if (step % self->read_every == self->read_every - 1 || self->flaw == read_between ||
            self->flaw == copy_and_wait) {
            truth_transfer(GPROF_DIRECTION_TO_HOST, 4, 3 * US, true);
        }
        truth_step_end();
    }
}

Test(advice, each_flaw_is_the_one_finding_and_mending_it_saves_no_more_than_was_said)
{
    static const struct {
        const char *rule;
        void (*flaw)(const loop *self);
    } flaws[] = {
        {"blocking_read", read_between},   {"blocking_read", copy_and_wait},
        {"blocking_write", write_between}, {"needless_wait", wait_between},
        {"small_transfers", upload_rows},  {"tiny_kernels", launch_crumbs},
        {"late_host", work_on_the_host},   {"build_in_step", build},
        {"allocation_in_step", allocate},  {"tiny_kernels", launch_unevenly},
    };
    for (uint64_t seed = 0; seed < 3 * GPROF_COUNT(flaws); seed++) {
        uint64_t state = seed;
        const char *rule = flaws[seed % GPROF_COUNT(flaws)].rule;
        loop shape = {.flaw = flaws[seed % GPROF_COUNT(flaws)].flaw, .is_marked = true};
        shape.kernel_ns = truth_between(&state, 80, 160) * US;
        shape.host_ns = truth_between(&state, 20, 70) * US;
        shape.layers = truth_between(&state, 1, 3);
        shape.times = truth_between(&state, 5, 9);
        shape.read_every = truth_chance(&state, 0.5) ? 1 : 4;
        const truth *flawed = truth_play("flawed.gprof", NULL, run_loop, &shape);
        shape.is_mended = true;
        const truth *mended = truth_play("mended.gprof", NULL, run_loop, &shape);

        const cJSON *report = truth_report("flawed.gprof");
        const cJSON *finding = finding_of(report, rule);
        cr_assert(finding && cJSON_GetArraySize(json_at(report, "advice")) == 1, "seed %d, %s:\n%s",
                  (int)seed, rule, advice_of(report));
        cr_assert_str_eq(path_of(finding), "[\"model\",\"culprit\"]", "seed %d: %s", (int)seed,
                         advice_of(report));
        const double saved = 1 - truth_pace_ns(mended, 4) / truth_pace_ns(flawed, 4);
        const double said = truth_number(finding, "share");
        cr_assert(said >= saved - 0.01 && said <= saved + 0.1, "seed %d, %s: said %g, saved %g",
                  (int)seed, rule, said, saved);
        report = truth_report("mended.gprof");
        cr_assert_null(json_at(report, "advice")->child, "seed %d: %s", (int)seed,
                       advice_of(report));
    }
}

static double steady_time_ns(const truth *played)
{
    return (double)(played->steps[played->step_count - 1].done_ns - played->steps[0].done_ns);
}

Test(advice, a_stall_in_every_eighth_step_comes_first_in_programs_of_any_shape)
{
    for (uint64_t seed = 1; seed <= 16; seed++) {
        truth_shape shape = truth_draw(seed);
        shape.ranges = true;
        shape.steps = shape.steps / 8 * 8;
        const truth *smooth = truth_run(&shape, "smooth.gprof");
        const double smooth_ns = steady_time_ns(smooth);
        shape.stall = (truth_periodic){8, (uint64_t)(3 * 8 * smooth_ns / shape.steps)};
        const double saved_ns = steady_time_ns(truth_run(&shape, "a.gprof")) - smooth_ns;
        const cJSON *report = truth_report("a.gprof");
        const cJSON *finding = finding_of(report, "late_host");
        cr_assert(finding && finding == json_at(report, "advice.0"), "seed %d: %s", (int)seed,
                  advice_of(report));
        cr_assert_str_eq(path_of(finding), "[\"checkpoint\"]", "seed %d: %s", (int)seed,
                         advice_of(report));
        cr_assert_geq(truth_number(finding, "saves_ns"), 0.98 * saved_ns, "seed %d", (int)seed);
        cr_assert_leq(truth_number(finding, "saves_ns"), saved_ns + smooth_ns, "seed %d",
                      (int)seed);
    }
}

Test(advice, a_program_that_keeps_its_device_busy_gets_none)
{
    for (uint64_t seed = 1; seed <= 16; seed++) {
        truth_shape shape = truth_draw(seed);
        shape.kernel_ns = 5 * MS;
        truth_run(&shape, "a.gprof");
        const cJSON *report = truth_report("a.gprof");
        cr_assert_null(json_at(report, "advice")->child, "seed %d: %s", (int)seed,
                       advice_of(report));
    }
}

static void move_tokens_between_steps(const void *unused)
{
    (void)unused;
    for (int token = 0; token < 200; token++) {
        truth_transfer(GPROF_DIRECTION_TO_DEVICE, 4, 20 * US, false);
        truth_step_begin("decode", true, false);
        truth_launch("attend", 100 * US);
        truth_step_end();
        truth_transfer(GPROF_DIRECTION_TO_HOST, 4, 3 * US, true);
    }
}

Test(advice, a_tokens_one_read_and_one_upload_may_lie_outside_its_step)
{
    truth_play("a.gprof", NULL, move_tokens_between_steps, NULL);
    const cJSON *report = truth_report("a.gprof");
    cr_assert_null(json_at(report, "advice")->child, "%s", advice_of(report));
}

typedef struct server {
    bool has_spans;
    bool is_marked;
    const char *wait_range;
    uint64_t sample_ns; /* host work after each token */
    uint64_t prompt_ns; /* host work before each prefill */
} server;

static void serve(const void *argument)
{
    const server *self = argument;
    uint64_t state = 1;
    for (int request = 0; request < 12; request++) {
        if (self->wait_range) {
            truth_range_begin(self->wait_range, NULL);
        }
        truth_host(truth_between(&state, 20, 200) * MS);
        if (self->wait_range) {
            truth_range_end();
        }
        const gprof_span span = self->has_spans ? gprof_span_begin("request") : 0;
        for (int token = 0; token < 16; token++) {
            truth_step_begin(token ? "decode" : "prefill", self->is_marked, true);
            truth_range_begin("prepare", NULL);
            truth_host(token ? self->sample_ns : self->prompt_ns);
            truth_range_end();
            for (int layer = 0; layer < 3; layer++) {
                truth_launch(token ? "attend_one" : "attend_all", 300 * US);
                truth_launch("mlp", 300 * US);
            }
            truth_transfer(GPROF_DIRECTION_TO_HOST, 4, 3 * US, true);
            truth_step_end();
        }
        gprof_span_end(span);
    }
}

static const cJSON *report_on_server(server shape)
{
    truth_play("a.gprof", NULL, serve, &shape);
    return truth_report("a.gprof");
}

Test(advice, the_wait_for_requests_and_each_tokens_read_are_no_faults)
{
    for (int i = 0; i < 4; i++) {
        const cJSON *report = report_on_server((server){.has_spans = true,
                                                        .is_marked = i & 1,
                                                        .wait_range = i & 2 ? "accept" : NULL,
                                                        .sample_ns = 120 * US});
        cr_assert_null(json_at(report, "advice")->child, "%d: %s", i, advice_of(report));
        cr_assert_str_eq(json_at(report, "idle.steady.causes.0.cause")->valuestring, "no_request");
    }
}

Test(advice, a_pause_that_could_be_either_claims_no_saving)
{
    for (int is_marked = 0; is_marked < 2; is_marked++) {
        const cJSON *report = report_on_server((server){.is_marked = is_marked});
        const cJSON *finding = finding_of(report, "between_steps");
        cr_assert(finding && !finding->next && finding == json_at(report, "advice.0"), "%s",
                  advice_of(report));
        cr_assert_str_eq(json_at(finding, "severity")->valuestring, "note");
        cr_assert(cJSON_IsNull(json_at(finding, "saves_ns")));
    }
}

Test(advice, a_servers_own_work_is_judged_against_its_time_at_work_and_by_kind)
{
    const cJSON *report =
        report_on_server((server){.has_spans = true, .is_marked = true, .prompt_ns = 2 * MS});
    const cJSON *finding = finding_of(report, "late_host");
    cr_assert(finding, "%s", advice_of(report));
    cr_assert_str_eq(json_at(finding, "kind")->valuestring, "prefill");
    cr_assert_str_eq(path_of(finding), "[\"prepare\"]");
    cr_assert_leq(truth_number(finding, "saves_ns"), 12 * (2 * MS));
}

Test(advice, an_inferred_kind_has_the_name_that_the_steps_give_it)
{
    const cJSON *report = report_on_server((server){.has_spans = true, .prompt_ns = 2 * MS});
    const cJSON *finding = finding_of(report, "late_host");
    cr_assert(finding, "%s", advice_of(report));
    const char *kinds = keep(cJSON_PrintUnformatted(json_at(finding, "evidence.kinds")));
    assert_contains(kinds, "attend_all");
}

Test(advice, memory_that_climbs_unevenly_is_one_finding)
{
    for (uint64_t seed = 1; seed <= 8; seed++) {
        truth_shape shape = truth_draw(seed);
        shape.steps = GPROF_MAX(shape.steps, 40u);
        shape.kernel_ns = 5 * MS;
        shape.leak = (truth_periodic){(unsigned)seed, LARGE};
        truth_run(&shape, "a.gprof");
        const cJSON *report = truth_report("a.gprof");
        const cJSON *growth = finding_of(report, "memory_growth");
        cr_assert(growth && finding_of(report, "memory_leak"), "seed %d: %s", (int)seed,
                  advice_of(report));
        cr_assert_str_eq(json_at(growth, "part_of")->valuestring, "memory_leak");
        const double ratio =
            truth_number(growth, "evidence.floor_bytes_per_step") * (double)seed / LARGE;
        cr_assert(ratio > 0.75 && ratio < 1.25, "seed %d: %g", (int)seed, ratio);
        cr_assert_null(strstr(run(GPROFCTL " report a.gprof").out, "memory_growth"));
    }
}

typedef struct cache {
    uint64_t seed;
    uint64_t leak_bytes; /* of each request */
} cache;

/* Weights are held until the end, and each request's cache grows with each token. */
static void fill_caches(const void *argument)
{
    const cache *self = argument;
    const gprof_pool pool = gprof_pool_create("cache");
    uint64_t state = self->seed;
    for (int i = 0; i < 50; i++) {
        truth_alloc(LARGE);
        truth_host(MS);
    }
    for (uint64_t request = 0; request < 40; request++) {
        const uint64_t tokens = truth_between(&state, 2, 20);
        for (uint64_t token = 0; token < tokens; token++) {
            truth_step_begin("decode", true, false);
            gprof_pool_alloc(pool, &state, token, LARGE, "keys");
            truth_launch("attend", MS);
            truth_wait();
            truth_step_end();
        }
        for (uint64_t token = 0; token < tokens; token++) {
            gprof_pool_free(pool, &state, token);
        }
        if (self->leak_bytes) {
            gprof_pool_alloc(pool, self, request, self->leak_bytes, "history");
        }
    }
    gprof_pool_reset(pool);
}

Test(advice, memory_that_swings_or_is_held_is_no_fault_but_a_rising_floor_is)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        truth_play("a.gprof", NULL, fill_caches, &(cache){seed, 0});
        const cJSON *report = truth_report("a.gprof");
        cr_assert_null(json_at(report, "advice")->child, "seed %d: %s", (int)seed,
                       advice_of(report));
        assert_count(truth_number(report, "memory.leak_count"), 50);

        truth_play("a.gprof", NULL, fill_caches, &(cache){seed, LARGE / 16});
        report = truth_report("a.gprof");
        cr_assert(finding_of(report, "memory_growth") && !finding_of(report, "memory_leak"),
                  "seed %d: %s", (int)seed, advice_of(report));
    }
}

/* A run of small kernels, which the mended program launches as one that does all their work. */
typedef struct small_kernels {
    bool is_fused;
    uint64_t host_ns; /* before each */
    uint64_t work_ns; /* of each, besides the cost of starting it */
    uint64_t late_ns; /* other work of the host after them, which stays */
} small_kernels;

static void run_small_kernels(const void *argument)
{
    const small_kernels *self = argument;
    const uint64_t start_ns = US;
    const unsigned count = 100;
    for (unsigned step = 0; step < 24; step++) {
        truth_step_begin("step", true, false);
        truth_launch("empty", start_ns);
        for (unsigned i = 0; i < (self->is_fused ? 1 : count); i++) {
            truth_host(self->host_ns);
            truth_launch("small", start_ns + self->work_ns * (self->is_fused ? count : 1));
        }
        truth_host(self->late_ns);
        truth_launch("empty", start_ns);
        truth_wait();
        truth_step_end();
    }
}

Test(advice, fusing_is_not_said_to_save_the_kernels_work_or_the_hosts_other_time)
{
    static const small_kernels cases[] = {
        {.host_ns = 30 * US, .work_ns = 19 * US},
        {.host_ns = 12 * US, .work_ns = 0, .late_ns = 2 * MS},
        {.host_ns = 20 * US, .work_ns = 10 * US, .late_ns = 3 * MS},
    };
    for (size_t i = 0; i < GPROF_COUNT(cases); i++) {
        small_kernels shape = cases[i];
        const truth *flawed = truth_play("flawed.gprof", NULL, run_small_kernels, &shape);
        shape.is_fused = true;
        const truth *mended = truth_play("mended.gprof", NULL, run_small_kernels, &shape);
        const double saved = 1 - truth_pace_ns(mended, 4) / truth_pace_ns(flawed, 4);
        const cJSON *finding = finding_of(truth_report("flawed.gprof"), "tiny_kernels");
        cr_assert_not_null(finding);
        const double said = truth_number(finding, "share");
        cr_expect(said >= saved && said <= saved + 0.05, "case %zu: said %g, saved %g", i, said,
                  saved);
    }
}
