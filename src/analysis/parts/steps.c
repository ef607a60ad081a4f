/* Steps, once nothing more can come for them: warm-up, steady time, outliers and growth. */
#include "analysis/parts/ranks.h"
#include "analysis/parts/turns.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>

#define OUTLIER_LIMIT 10
#define SAMPLE_LIMIT 1024

typedef struct outlier {
    gprof_step step;
    int64_t rank;
} outlier;

/* How live memory moved over one trace's steady steps. */
typedef struct growth {
    uint64_t steps;
    uint64_t rises;
    uint64_t first_bytes;
    uint64_t last_bytes;
} growth;

/* What belongs to the trace being read. */
typedef struct this_trace {
    bool has_begun;
    uint64_t warm_up_left;
    uint64_t count;
    uint64_t steady_count;
    uint64_t steady_ns;
    growth growth[2]; /* of the drivers' memory, and of the pools' */
} this_trace;

typedef struct steps {
    this_trace trace;
    gprof_step_list list;
    uint64_t count;
    uint64_t late; /* launches that came after their step was closed */
    gprof_step warm_up;
    gprof_step steady;
    gprof_step whole; /* all work, in a step or not */
    uint64_t wall_ns;
    gprof_times durations;
    gprof_histogram periods;
    gprof_histogram device;
    outlier slowest[OUTLIER_LIMIT];
    growth fastest_growth[2];
    gprof_turns turns;
} steps;

static void begin(void *state, gprof_analysis *analysis)
{
    (void)analysis;
    gprof_step_list_begin(&((steps *)state)->list);
}

static int ascending(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Warm-up is the leading steps that take longer, or build or allocate more, than later ones do.
 * It is never more than half of them. */
static uint64_t count_warm_up(gprof_step_window *window)
{
    enum {
        DURATION,
        BUILDS,
        ALLOCATIONS,
        MEASURES
    };
    uint64_t values[MEASURES][SAMPLE_LIMIT];
    size_t count = 0;
    for (uint64_t i = window->retired + 1; i <= window->newest && count < SAMPLE_LIMIT; i++) {
        const gprof_step *step = gprof_step_with_serial(window, i);
        if (step->ended && !step->flags) {
            values[DURATION][count] = step->sums.duration_ns;
            values[BUILDS][count] = step->sums.habits[gprof_habit_builds].count;
            values[ALLOCATIONS][count++] =
                GPROF_MAX(step->sums.allocations, step->sums.habits[gprof_habit_allocations].count);
        }
    }
    const size_t half = count / 2;
    if (half == 0) {
        return 0;
    }
    uint64_t limits[MEASURES];
    for (size_t measure = 0; measure < MEASURES; measure++) {
        uint64_t *later = &values[measure][half];
        const size_t size = count - half;
        qsort(later, size, sizeof *later, ascending);
        const uint64_t median = later[(size - 1) / 2];
        const uint64_t spread = later[(size - 1) * 3 / 4] - later[(size - 1) / 4];
        limits[measure] = median + GPROF_MAX(median / 3, 2 * spread);
    }
    size_t warm_up = 0;
    while (warm_up < half && (values[DURATION][warm_up] > limits[DURATION] ||
                              values[BUILDS][warm_up] > limits[BUILDS] ||
                              values[ALLOCATIONS][warm_up] > limits[ALLOCATIONS])) {
        warm_up++;
    }
    return warm_up;
}

static void add_step(gprof_step *sum, const gprof_step *step)
{
    for (gprof_habit_kind habit = 0; habit < GPROF_HABIT_COUNT; habit++) {
        if (step->sums.habits[habit].count || step->sums.habits[habit].ns) {
            gprof_step_vote(sum, habit, step->culprits[habit].op, step->sums.habits[habit].ns);
        }
    }
    gprof_sums_add(&sum->sums, &step->sums, 1);
}

static void follow_growth(growth *trend, uint64_t bytes)
{
    trend->first_bytes = trend->steps ? trend->first_bytes : bytes;
    trend->rises += trend->steps && bytes > trend->last_bytes;
    trend->last_bytes = bytes;
    trend->steps++;
}

static double growth_per_step(const growth *trend)
{
    const double bytes = (double)trend->last_bytes - (double)trend->first_bytes;
    return trend->steps > 1 ? bytes / (double)(trend->steps - 1) : NAN;
}

/* Keeps the slowest steps, each once however many ranks ran it. */
static void offer_outlier(steps *self, const gprof_step *step, int64_t rank)
{
    outlier *place = self->slowest;
    for (outlier *other = place; other < self->slowest + OUTLIER_LIMIT; other++) {
        if (other->step.ended && other->step.number == step->number && other->rank != rank) {
            const gprof_step_sums *sums = &other->step.sums;
            if (gprof_step_own_ns(&step->sums) > gprof_step_own_ns(sums)) {
                *other = (outlier){*step, rank};
            }
            return;
        }
        place = other->step.sums.duration_ns < place->step.sums.duration_ns ? other : place;
    }
    if (step->sums.duration_ns > place->step.sums.duration_ns) {
        *place = (outlier){*step, rank};
    }
}

static void add_steady(steps *self, gprof_analysis *analysis, const gprof_step *step)
{
    const gprof_step_sums *sums = &step->sums;
    add_step(&self->steady, step);
    gprof_turns_add(&self->turns, sums);
    gprof_times_add(&self->durations, &analysis->octaves, sums->duration_ns, 1);
    gprof_histogram_add(&self->periods, &analysis->octaves, sums->duration_ns + sums->gap_ns, 1);
    gprof_histogram_add(&self->device, &analysis->octaves, sums->kernel_ns + sums->copy_ns, 1);
    offer_outlier(self, step, analysis->source.rank);
    self->trace.steady_count++;
    self->trace.steady_ns += sums->duration_ns;
    if (step->has_memory) {
        follow_growth(&self->trace.growth[0], step->live_bytes);
        follow_growth(&self->trace.growth[1], step->pool_bytes);
    }
}

static void retire_oldest(steps *self, gprof_analysis *analysis)
{
    gprof_step_window *window = &analysis->steps;
    this_trace *trace = &self->trace;
    if (!trace->has_begun) {
        trace->has_begun = true;
        trace->warm_up_left = count_warm_up(window);
    }
    gprof_step *step = gprof_step_with_serial(window, window->retired + 1);
    window->retired++;

    /* Whatever no phase took is "other". */
    uint64_t other_ns = step->sums.duration_ns;
    for (size_t phase = GPROF_PHASE_DATA; phase < GPROF_PHASE_COUNT; phase++) {
        other_ns -= GPROF_MIN(step->sums.host_ns[phase], other_ns);
    }
    step->sums.host_ns[GPROF_PHASE_NONE] = other_ns;
    add_step(&self->whole, step);
    if (!step->ended) {
        self->late += trace->count >= GPROF_STEP_WINDOW / 2 ? step->sums.launches : 0;
        gprof_parts_retire(analysis, step);
        return;
    }

    const bool is_warm_up = !step->flags && trace->warm_up_left > 0;
    static const gprof_step_kind only_kind = {.name = "step"};
    step->is_warm_up = is_warm_up;
    step->kind = &only_kind;
    step->sums.period_ns = step->sums.duration_ns + step->sums.gap_ns;
    gprof_parts_retire(analysis, step);
    trace->count++;
    gprof_step_list_add(&self->list, analysis, step, is_warm_up);
    if (is_warm_up) {
        trace->warm_up_left--;
        add_step(&self->warm_up, step);
    } else if (!step->flags) {
        add_steady(self, analysis, step);
    }
}

static void end_trace(steps *self, gprof_analysis *analysis)
{
    gprof_step_window *window = &analysis->steps;
    while (window->retired < window->newest) {
        retire_oldest(self, analysis);
    }
    add_step(&self->whole, &window->outside);
    window->outside = (gprof_step){0};
    self->wall_ns += analysis->end_ns - GPROF_MIN(analysis->start_ns, analysis->end_ns);

    const this_trace *trace = &self->trace;
    for (size_t i = 0; i < GPROF_COUNT(trace->growth); i++) {
        if (trace->growth[i].steps > 1 &&
            !(growth_per_step(&trace->growth[i]) <= growth_per_step(&self->fastest_growth[i]))) {
            self->fastest_growth[i] = trace->growth[i];
        }
    }
    gprof_json_add_count(analysis->trace, "steps", trace->count);
    gprof_json_add_whole(analysis->trace, "step_mean_ns",
                         (double)trace->steady_ns / (double)trace->steady_count);
    self->count += trace->count;
    self->trace = (this_trace){0};
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    const gprof_record *record = item->record;
    gprof_step *step = item->step;
    if (record->kind == GPROF_RECORD_STEP && step->serial && !step->ended) {
        step->ended = true;
        step->flags = record->flags & (GPROF_FLAG_CUT | GPROF_FLAG_UNFINISHED);
        step->start_ns = record->start_ns;
        step->end_ns = record->start_ns + item->ns;
        step->sums.steps = 1;
        step->sums.duration_ns = item->ns;
        step->sums.gap_ns = GPROF_MIN(record->range.gap_ns, record->start_ns);
    } else if (record->kind == GPROF_RECORD_END) {
        end_trace(state, analysis);
    }
    if (analysis->steps.newest - analysis->steps.retired == GPROF_STEP_WINDOW) {
        retire_oldest(state, analysis);
    }
}

static void write_outliers(steps *self, double limit_ns, cJSON *summary)
{
    gprof_step_sums usual = self->steady.sums;
    for (size_t i = 0; i < OUTLIER_LIMIT; i++) {
        const gprof_step_sums *sums = &self->slowest[i].step.sums;
        gprof_sums_add(&usual, sums, (double)sums->duration_ns > limit_ns ? -1 : 0);
    }
    const double median_ns = gprof_histogram_at(&self->durations.histogram, 0.5);
    gprof_json_add_whole(summary, "outlier_limit_ns", limit_ns);
    gprof_json_add_count(summary, "outlier_count",
                         gprof_histogram_above(&self->durations.histogram, limit_ns));
    cJSON *list = gprof_json_add_list(summary, "outliers");
    for (size_t i = 0; i < OUTLIER_LIMIT; i++) {
        const gprof_step *step = &self->slowest[i].step;
        const double ns = (double)step->sums.duration_ns;
        if (ns > limit_ns) {
            char *why = gprof_step_explain(step, &usual, ns - median_ns, 0.5);
            cJSON *out = gprof_json_add_object(list, NULL);
            gprof_json_add_count(out, "step", step->number);
            gprof_json_add_whole(out, "rank", (double)self->slowest[i].rank);
            gprof_json_add_count(out, "duration_ns", step->sums.duration_ns);
            gprof_json_add_whole(out, "extra_ns", ns - median_ns);
            gprof_json_add_textf(out, "why", "%s%s", why,
                                 gprof_turns_remark(&self->turns, &step->sums));
            free(why);
        }
    }
    gprof_json_sort(list, "duration_ns", SIZE_MAX);
}

static void write_phases(const gprof_step_sums *sums, cJSON *summary)
{
    const double count = (double)sums->steps;
    cJSON *list = gprof_json_add_list(summary, "phases");
    for (uint32_t i = 1; i <= GPROF_PHASE_COUNT; i++) {
        const uint32_t phase = i % GPROF_PHASE_COUNT;
        if (sums->host_ns[phase] || sums->device_ns[phase]) {
            cJSON *out = gprof_json_add_object(list, NULL);
            gprof_json_add_text(out, "name", phase ? gprof_phase_name(phase) : "other");
            gprof_json_add_whole(out, "host_ns", (double)sums->host_ns[phase] / count);
            gprof_json_add_real(out, "share",
                                (double)sums->host_ns[phase] / (double)sums->duration_ns);
            gprof_json_add_whole(out, "device_ns", (double)sums->device_ns[phase] / count);
        }
    }
}

static double queues_of_a_trace(const cJSON *document)
{
    const double traces = fmax(cJSON_GetArraySize(gprof_json_at(document, "traces")), 1);
    return fmax(cJSON_GetArraySize(gprof_json_at(document, "queues")) / traces, 1);
}

/* What advice is measured against: the steady steps or, without any, the whole run. */
static void write_workload(const steps *self, cJSON *document)
{
#define HABIT_NAME(name) #name,
    static const char *const names[] = {GPROF_HABITS(HABIT_NAME)};
#undef HABIT_NAME
    const bool has_steps = self->steady.sums.steps > 0;
    const gprof_step *basis = has_steps ? &self->steady : &self->whole;
    const gprof_step_sums *sums = &basis->sums;
    const double devices = fmax(gprof_json_number(document, "idle.devices"), 1);
    /* A host that never waits ends its steps long before the device does. */
    const double device_ns =
        (double)(sums->kernel_ns + sums->copy_ns) / queues_of_a_trace(document) +
        (double)sums->idle_ns / devices;
    const double steps_ns = fmax((double)(sums->duration_ns + sums->gap_ns), device_ns);

    cJSON *out = gprof_json_add_object(document, "workload");
    gprof_json_add_count(out, "steps", self->steady.sums.steps);
    gprof_json_add_whole(out, "time_ns", has_steps ? steps_ns : (double)self->wall_ns);
    gprof_json_add_count(out, "launches", sums->launches);
    gprof_json_add_count(out, "kernel_ns", sums->kernel_ns);
    gprof_json_add_count(out, "copies", sums->copies);
    gprof_json_add_count(out, "copy_ns", sums->copy_ns);
    gprof_json_add_whole(out, "idle_ns",
                         gprof_json_is(document, "idle.known") ? (double)sums->idle_ns : NAN);
    gprof_json_add_count(out, "allocated_bytes", sums->allocated_bytes);
    for (gprof_habit_kind habit = 0; habit < GPROF_HABIT_COUNT; habit++) {
        const uint64_t least = habit == gprof_habit_allocations ? sums->allocations : 0;
        cJSON *item = gprof_json_add_object(out, names[habit]);
        gprof_json_add_count(item, "count", GPROF_MAX(sums->habits[habit].count, least));
        gprof_json_add_count(item, "total_ns", sums->habits[habit].ns);
        gprof_json_add_text(item, "op", gprof_op_name(basis->culprits[habit].op));
    }
}

/* A host that seldom waits ends most steps long before the device does, and catches up in a few
 * long ones. Its median step then says nothing of its speed, and only the mean does. */
static void write_pace(const steps *self, const cJSON *document, cJSON *summary)
{
    const gprof_step_sums *sums = &self->steady.sums;
    const double device_ns = gprof_histogram_at(&self->device, 0.5) / queues_of_a_trace(document);
    gprof_json_add_bool(summary, "runs_ahead",
                        gprof_histogram_at(&self->periods, 0.5) < device_ns / 2);
    gprof_json_add_whole(summary, "pace_ns",
                         (double)(sums->duration_ns + sums->gap_ns) / (double)sums->steps);
}

static void write_growth(const steps *self, cJSON *memory)
{
    static const char *const keys[] = {"growth", "pool_growth"};
    gprof_json_add_whole(memory, "growth_bytes_per_step",
                         growth_per_step(&self->fastest_growth[0]));
    for (size_t i = 0; i < GPROF_COUNT(keys); i++) {
        const growth *trend = &self->fastest_growth[i];
        cJSON *out = gprof_json_add_object(memory, keys[i]);
        gprof_json_add_count(out, "steps", trend->steps);
        gprof_json_add_count(out, "rises", trend->rises);
        gprof_json_add_count(out, "first_bytes", trend->first_bytes);
        gprof_json_add_count(out, "last_bytes", trend->last_bytes);
        gprof_json_add_whole(out, "bytes_per_step", growth_per_step(trend));
    }
}

static void finish(void *state, gprof_analysis *analysis)
{
    steps *self = state;
    cJSON *document = analysis->document;
    const gprof_histogram *durations = &self->durations.histogram;
    const double upper_ns = gprof_histogram_at(durations, 0.75);
    const double spread_ns = upper_ns - gprof_histogram_at(durations, 0.25);
    const double outlier_ns =
        fmax(1.5 * gprof_histogram_at(durations, 0.5), upper_ns + 3 * spread_ns);
    const size_t listed = gprof_table_count(&self->list.rows);
    const bool is_sample = self->list.thinning > 0;
    gprof_step_list_finish(&self->list, analysis, outlier_ns);

    cJSON *summary = gprof_json_add_object(document, "step_summary");
    gprof_json_add_count(summary, "count", self->count);
    gprof_json_add_count(summary, "listed", listed);
    gprof_json_add_bool(summary, "sampled", is_sample);
    cJSON *warm_up = gprof_json_add_object(summary, "warm_up");
    gprof_json_add_count(warm_up, "count", self->warm_up.sums.steps);
    gprof_json_add_count(warm_up, "total_ns", self->warm_up.sums.duration_ns);
    gprof_json_add_count(warm_up, "build_ns", self->warm_up.sums.habits[gprof_habit_builds].ns);
    cJSON *steady = gprof_json_add_object(summary, "steady");
    gprof_times_write(&self->durations, (double)self->whole.sums.duration_ns, steady);
    gprof_json_add_whole(steady, "gap_ns",
                         (double)self->steady.sums.gap_ns / (double)self->steady.sums.steps);
    gprof_histogram_write(&self->periods, gprof_json_add_object(summary, "period"));
    gprof_histogram_write(&self->device, gprof_json_add_object(summary, "device"));
    write_pace(self, document, summary);
    gprof_json_add_whole(summary, "own_ns",
                         (double)self->steady.sums.own_ns / (double)self->steady.sums.steps);
    write_phases(&self->steady.sums, summary);
    write_outliers(self, outlier_ns, summary);
    write_workload(self, document);
    gprof_turns_finish(&self->turns, document);
    write_growth(self, gprof_json_at(document, "memory"));
    if (self->late) {
        gprof_doubt(analysis, "late_launches",
                    "the host ran thousands of steps ahead of the device, so steps lack some of "
                    "their device time");
    }
}

const gprof_part gprof_steps_part = {
    .size = sizeof(steps),
    .kinds = UINT32_MAX, /* any record may fill the window */
    .begin = begin,
    .take = take,
    .finish = finish,
};
