/* Steps, once nothing more can come for them: their kinds, pace and phases, and start-up. */
#include "analysis/format.h"
#include "analysis/parts/late_warm_up.h"
#include "analysis/parts/outliers.h"
#include "analysis/parts/paths.h"
#include "analysis/parts/phases.h"
#include "analysis/parts/start_up.h"
#include "analysis/parts/step_figures.h"
#include "analysis/steps/beat.h"
#include "analysis/steps/kind_names.h"
#include "core/base/text.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>

/* What is not merged. */
typedef struct this_trace {
    uint64_t count;
    uint64_t steady_count;
    uint64_t steady_ns;
    uint64_t periods_ns; /* of the steady steps */
    gprof_kind_opening openings[GPROF_STEP_KIND_LIMIT];
} this_trace;

typedef struct of_kind {
    gprof_step_figures figures;
    gprof_outliers outliers;
} of_kind;

typedef struct steps {
    this_trace trace;
    uint64_t process; /* a hash of the process that the latest trace is of */
    bool are_inferred;
    uint64_t late; /* launches that came after their step was closed */
    gprof_step steady;
    gprof_step whole; /* all work, in a step or not */
    uint64_t wall_ns;
    gprof_step_figures all;
    gprof_kinds *kinds;
    gprof_kind_names names;
    of_kind by_kind[GPROF_STEP_KIND_LIMIT];
    gprof_phases *phases;
    gprof_start_up_account start_up;
    gprof_turns turns;
} steps;

static void add_step(gprof_step *sum, const gprof_step *step)
{
    for (gprof_habit_kind habit = 0; habit < GPROF_HABIT_COUNT; habit++) {
        if (step->sums.habits[habit].count || step->sums.habits[habit].ns) {
            gprof_step_vote(sum, habit, step->culprits[habit].op, step->sums.habits[habit].ns);
        }
    }
    gprof_sums_add(&sum->sums, &step->sums, 1);
}

static void add_steady(steps *self, gprof_analysis *analysis, const gprof_step *step)
{
    add_step(&self->steady, step);
    gprof_turns_add(&self->turns, &step->sums);
    gprof_outliers_add(&self->by_kind[step->kind->index].outliers, analysis, step);
    self->trace.steady_count++;
    self->trace.steady_ns += step->sums.duration_ns;
    self->trace.periods_ns += step->sums.period_ns;
}

static void retire(void *state, gprof_analysis *analysis, const gprof_step *step)
{
    steps *self = state;
    this_trace *trace = &self->trace;
    add_step(&self->whole, step);
    if (!step->ended) {
        self->late += trace->count >= GPROF_STEP_WINDOW / 2 ? step->sums.launches : 0;
        return;
    }
    trace->count++;
    gprof_start_up_take_step(&self->start_up, analysis, step);
    if (!step->flags) {
        gprof_opening_add(&trace->openings[step->kind->index], step);
    }
    gprof_step_figures_add(&self->all, &analysis->octaves, step);
    gprof_step_figures_add(&self->by_kind[step->kind->index].figures, &analysis->octaves, step);
    if (gprof_step_is_steady(step)) {
        add_steady(self, analysis, step);
    }
}

static void take_process(void *state, gprof_analysis *analysis, gprof_item *item)
{
    (void)analysis;
    const gprof_record *record = item->record;
    const char *host = record->process.host ? record->process.host : "";
    ((steps *)state)->process =
        gprof_hash(host, strlen(host), record->pid ^ (uint64_t)record->process.rank << 32);
}

/* Kinds that only start-up has come and go from run to run, so the others' names ignore them. */
static void name_kinds(steps *self, gprof_analysis *analysis)
{
    uint32_t lasting = 0;
    for (size_t i = 0; i < self->kinds->count; i++) {
        const bool lasts =
            self->kinds->rows[i].kind.is_declared || self->by_kind[i].figures.steady.steps;
        lasting |= (uint32_t)lasts << i;
    }
    for (size_t i = 0; i < self->kinds->count; i++) {
        gprof_step_kind *kind = &self->kinds->rows[i].kind;
        if (kind->is_declared) {
            continue;
        }
        char *name = gprof_kind_name(&self->names, self->kinds, i, lasting);
        for (size_t other = 0; other < self->kinds->count; other++) {
            const gprof_step_kind *rival = &self->kinds->rows[other].kind;
            if ((other < i || rival->is_declared) && strcmp(name, rival->name) == 0) {
                gprof_append(&name, " (%zu)", i + 1);
            }
        }
        kind->name = gprof_keep(analysis, name);
        free(name);
    }
}

static void conclude(void *state, gprof_analysis *analysis)
{
    steps *self = state;
    name_kinds(self, analysis);
    for (size_t i = 0; i < self->kinds->count; i++) {
        const of_kind *own = &self->by_kind[i];
        self->kinds->rows[i].kind.awaits_requests =
            !gprof_outliers_count_gaps(&own->outliers, &own->figures.steady);
    }
}

static void take_end(void *state, gprof_analysis *analysis, gprof_item *item)
{
    (void)item;
    steps *self = state;
    gprof_step_window *window = &analysis->steps;
    gprof_retire_all(analysis);
    add_step(&self->whole, &window->outside);
    self->wall_ns += analysis->end_ns - GPROF_MIN(analysis->start_ns, analysis->end_ns);

    const this_trace *trace = &self->trace;
    gprof_json_add_count(analysis->trace, "steps", trace->count);
    gprof_json_add_whole(analysis->trace, "step_mean_ns",
                         (double)trace->steady_ns / (double)trace->steady_count);
    gprof_json_add_whole(analysis->trace, "pace_ns",
                         (double)trace->periods_ns / (double)trace->steady_count);
    if (trace->steady_count && window->steady_from_ns == 0) {
        gprof_doubt(analysis, "start_up_unknown",
                    "the steps begin too far into the trace for their warm-up to be found, so the "
                    "steady figures include it; choose the steady steps with --steps");
    }
    /* Whoever chose nothing but start-up wants none of it set apart. */
    const bool seeks_late = analysis->late_found && window->steady_from_ns > GPROF_ALL_STEADY_NS;
    for (size_t i = 0; seeks_late && i < self->kinds->count; i++) {
        gprof_opening_judge(&trace->openings[i], analysis->late_found);
    }
    self->are_inferred = window->are_inferred && trace->count;
    gprof_start_up_end_trace(&self->start_up, analysis);
}

static void take_step(void *state, gprof_analysis *analysis, gprof_item *item)
{
    const gprof_record *record = item->record;
    gprof_step *step = item->step;
    gprof_phases_take_range(((steps *)state)->phases, item);
    if (step->serial && !step->ended) {
        gprof_step_set_times(step, record->start_ns, record->start_ns + item->ns,
                             record->range.gap_ns);
        step->flags = record->flags & (GPROF_FLAG_CUT | GPROF_FLAG_UNFINISHED);
        step->tid = record->tid;
        step->declared = gprof_keep(analysis, record->detail);
    }
}

static void take_command(void *state, gprof_analysis *analysis, gprof_item *item)
{
    steps *self = state;
    const gprof_record *record = item->record;
    gprof_step *step = item->step;
    gprof_work *kernel = item->kernel;
    if (!(record->flags & GPROF_FLAG_NO_WORK)) {
        step->done_ns = GPROF_MAX(step->done_ns, record->end_ns);
    }
    if (kernel && step->serial) {
        if (GPROF_UNLIKELY(!kernel->name_hash)) {
            kernel->name_hash = gprof_kind_names_hash(&self->names, kernel->name, true);
        }
        gprof_step_launches(step, kernel->name_hash, gprof_items_of(record));
    }
    if (gprof_start_up_covers(analysis, item)) {
        gprof_start_up_take_command(&self->start_up, analysis, item);
    }
    gprof_phases_take_command(self->phases, &analysis->steps, record);
}

static void take_stall(void *state, gprof_analysis *analysis, gprof_item *item)
{
    steps *self = state;
    const uint32_t cause = item->record->stall.cause;
    if (cause == GPROF_STALL_BUILD || cause == GPROF_STALL_ALLOCATION) {
        gprof_start_up_take_stall(&self->start_up, analysis, item);
    }
    gprof_phases_take_stall(self->phases, &analysis->steps, item);
}

static void take_range(void *state, gprof_analysis *analysis, gprof_item *item)
{
    (void)analysis;
    steps *self = state;
    if (item->step->serial && !item->step->has_kernels) {
        /* The path "(other)" stands for ranges of many names. */
        gprof_node *node = (gprof_node *)item->path;
        if (GPROF_UNLIKELY(!node->name_hash || node->path.flags & GPROF_FLAG_CUT)) {
            node->name_hash = gprof_kind_names_hash(&self->names, item->range->work.name, false);
        }
        gprof_step_opens(item->step, node->name_hash);
    }
    if (item->record->flags & GPROF_FLAG_SETS_PHASE) {
        gprof_phases_take_range(self->phases, item);
    }
}

static void begin(void *state, gprof_analysis *analysis)
{
    steps *self = state;
    self->kinds = &analysis->kinds;
    self->phases = gprof_phases_create();
    self->start_up.failed = cJSON_CreateArray();
    gprof_listen(analysis, self, GPROF_KIND(PROCESS), take_process);
    gprof_listen(analysis, self, GPROF_COMMAND_KINDS, take_command);
    gprof_listen(analysis, self, GPROF_KIND(STALL), take_stall);
    gprof_listen(analysis, self, GPROF_KIND(RANGE), take_range);
    gprof_listen(analysis, self, GPROF_KIND(STEP), take_step);
    gprof_listen(analysis, self, GPROF_KIND(END), take_end);
}

static void merge_sum(gprof_step *sum, const gprof_step *later)
{
    for (gprof_habit_kind habit = 0; habit < GPROF_HABIT_COUNT; habit++) {
        if (later->sums.habits[habit].count || later->sums.habits[habit].ns) {
            gprof_step_vote(sum, habit, gprof_op_in_total(later->culprits[habit].op),
                            later->culprits[habit].lead_ns);
        }
    }
    gprof_sums_add(&sum->sums, &later->sums, 1);
}

static void merge_kinds(steps *self, gprof_analysis *analysis, steps *later)
{
    for (size_t i = 0; i < later->kinds->count; i++) {
        of_kind *own = &self->by_kind[gprof_kind_in_total(&later->kinds->rows[i].kind)->index];
        gprof_step_figures_merge(&own->figures, &analysis->octaves, &later->by_kind[i].figures);
        gprof_outliers_merge(&own->outliers, analysis, &later->by_kind[i].outliers);
    }
    for (size_t sort = 0; sort < GPROF_COUNT(later->names.firsts); sort++) {
        for (size_t bit = 0; bit < GPROF_NAME_SET_BITS; bit++) {
            const char **name = &later->names.firsts[sort][bit].name;
            *name = self->names.firsts[sort][bit].name ? NULL : gprof_keep(analysis, *name);
        }
    }
    gprof_kind_names_merge(&self->names, &later->names);
}

static void merge(void *state, gprof_analysis *analysis, void *later_state, gprof_analysis *from)
{
    (void)from;
    steps *self = state;
    steps *later = later_state;
    /* The windows of one process's flight recorder add up. Ranks do not. */
    if (later->process != self->process) {
        self->process = later->process;
        gprof_step_figures_next_process(&self->all);
        for (size_t i = 0; i < self->kinds->count; i++) {
            gprof_step_figures_next_process(&self->by_kind[i].figures);
        }
    }
    gprof_step_figures_merge(&self->all, &analysis->octaves, &later->all);
    merge_kinds(self, analysis, later);
    merge_sum(&self->steady, &later->steady);
    merge_sum(&self->whole, &later->whole);
    gprof_start_up_merge(&self->start_up, &later->start_up);
    gprof_turns_merge(&self->turns, &later->turns);
    self->are_inferred |= later->are_inferred;
    self->late += later->late;
    self->wall_ns += later->wall_ns;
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

    cJSON *out = gprof_json_add_object(document, "workload");
    gprof_json_add_count(out, "steps", self->steady.sums.steps);
    gprof_json_add_whole(out, "time_ns", (double)(has_steps ? sums->period_ns : self->wall_ns));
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

static double working_ns(const steps *self, size_t kind)
{
    const of_kind *own = &self->by_kind[kind];
    const bool waits = self->kinds->rows[kind].kind.awaits_requests;
    return (double)(own->figures.steady.period_ns - (waits ? own->outliers.rests.total_ns : 0));
}

static void write_kinds(steps *self, cJSON *list)
{
    double whole_ns = 0;
    for (size_t i = 0; i < self->kinds->count; i++) {
        whole_ns += working_ns(self, i);
    }
    for (size_t i = 0; i < self->kinds->count; i++) {
        const gprof_step_kind *kind = &self->kinds->rows[i].kind;
        const of_kind *own = &self->by_kind[i];
        if (own->figures.count.all) {
            cJSON *out = gprof_json_add_object(list, NULL);
            gprof_json_add_text(out, "name", kind->name);
            gprof_json_add_bool(out, "declared", kind->is_declared);
            gprof_step_figures_write(&own->figures, (double)self->whole.sums.duration_ns,
                                     kind->awaits_requests, out);
            gprof_json_add_real(out, "share", working_ns(self, i) / whole_ns);
            gprof_outliers_write(&own->outliers, &own->figures.steady, &self->turns, out);
        }
    }
    gprof_json_sort(list, "share", SIZE_MAX);
}

/* The summary's slow steps are those of every kind, and its limit is the main kind's. */
static void gather_outliers(const cJSON *kinds, cJSON *summary)
{
    double count = 0;
    double extra_ns = 0;
    cJSON *list = gprof_json_add_list(summary, "outliers");
    GPROF_JSON_EACH (kind, kinds) {
        count += gprof_json_number(kind, "outlier_count");
        extra_ns += gprof_json_number(kind, "outlier_extra_ns");
        GPROF_JSON_EACH (outlier, gprof_json_at(kind, "outliers")) {
            gprof_json_add(list, NULL, cJSON_Duplicate(outlier, true));
        }
    }
    gprof_json_sort(list, "extra_ns", GPROF_OUTLIER_LIMIT);
    gprof_json_add_whole(summary, "outlier_count", count);
    gprof_json_add_whole(summary, "outlier_extra_ns", extra_ns);
    const double limit_ns = gprof_json_number(kinds->child, "outlier_limit_ns");
    gprof_json_add_whole(summary, "outlier_limit_ns", limit_ns > 0 ? limit_ns : NAN);
}

static void finish(void *state, gprof_analysis *analysis)
{
    steps *self = state;
    cJSON *document = analysis->document;
    cJSON *summary = gprof_json_add_object(document, "step_summary");
    cJSON *kinds = gprof_json_add_list(document, "step_kinds");
    gprof_json_add_bool(summary, "inferred", self->are_inferred);
    gprof_step_figures_write(&self->all, (double)self->whole.sums.duration_ns, false, summary);
    write_kinds(self, kinds);
    gather_outliers(kinds, summary);
    gprof_start_up_finish(&self->start_up, document);
    write_workload(self, document);
    gprof_turns_finish(&self->turns, document);
    if (self->late) {
        gprof_doubt(analysis, "late_launches",
                    "the host ran thousands of steps ahead of the device, so steps lack some of "
                    "their device time");
    }
    if (self->kinds->ran_out) {
        gprof_doubt(analysis, "too_many_kinds",
                    "there are more kinds of step than the report keeps apart, so the later ones "
                    "are summed as (other)");
    }
}

static void clear(void *state)
{
    steps *self = state;
    gprof_phases_free(self->phases);
    cJSON_Delete(self->start_up.failed);
}

const gprof_part gprof_steps_part = {
    .size = sizeof(steps),
    .begin = begin,
    .retire = retire,
    .merge = merge,
    .conclude = conclude,
    .finish = finish,
    .clear = clear,
};
