/* Measures each thing that the runs have: its figure in A and in B, and the error of the change. */
#include "analysis/diff/comparison.h"
#include "analysis/diff/pairing.h"
#include "analysis/format.h"

#include <libiberty/libiberty.h>
#include <math.h>

/* A tail is compared if this many values lie beyond it. */
#define TAIL_VALUES 8

/* A 95% interval is this many standard errors wide on each side. */
#define ERRORS_IN_95 1.96

typedef struct measuring {
    gprof_comparison *comparison;
    const gprof_diff_runs *runs;
    gprof_pairing strata[GPROF_STRATUM_LIMIT]; /* by their index in the first run */
    size_t indexes[GPROF_STRATUM_LIMIT][GPROF_DIFF_RUN_LIMIT];
    size_t stratum_count;
    bool sets_gaps_apart;
    uint64_t steps;   /* that are compared */
    double whole_ns;  /* A's step or, without steps, its run */
    double total_ns;  /* all that is compared of A */
    double inside_ns; /* of that, the time in which a step was under way */
} measuring;

static void add_row(const measuring *self, gprof_diff_row row)
{
    gprof_comparison *to = self->comparison;
    if (isnan(row.estimate.a) && isnan(row.estimate.b)) {
        return;
    }
    if ((to->row_count & (to->row_count - 1)) == 0) {
        to->rows = xrealloc(to->rows, GPROF_MAX(2 * to->row_count, 1) * sizeof row);
    }
    to->rows[to->row_count++] = row;
}

static gprof_estimate estimate_mean(const measuring *self, gprof_blocks *blocks, double count)
{
    for (size_t run = 0; run < self->runs->count; run++) {
        blocks->figures[run] /= count;
    }
    return gprof_estimate_from(self->runs, blocks);
}

static gprof_pairing pair_up(const measuring *self, size_t table_offset, const char *name)
{
    gprof_pairing pairing = {.runs = self->runs};
    for (size_t run = 0; run < self->runs->count; run++) {
        const char *samples = (const char *)self->runs->all[run].samples;
        pairing.sequences[run] = gprof_samples_find((const void *)(samples + table_offset), name);
    }
    gprof_pairing_choose(&pairing);
    return pairing;
}

/* The first run's time from each one's beginning until it was done. */
static double time_inside(const gprof_pairing *pairing)
{
    const gprof_sequence *first = pairing->sequences[0];
    return pairing->count ? gprof_course_sum(&first->inside, first->length, pairing->compared[0])
                          : 0;
}

static const gprof_course *time_of(const measuring *self, const gprof_sequence *sequence)
{
    return self->sets_gaps_apart ? &sequence->inside : &sequence->time;
}

/* The median, and the highest tail for which there are enough. `whole_ns` is the time of all that
 * these are a part of. */
static void add_percentiles(const measuring *self, const gprof_pairing *pairing, gprof_diff_row row,
                            double whole_ns)
{
    static const struct {
        double fraction;
        const char *what;
    } levels[] = {{0.5, "p50"}, {0.99, "p99"}, {0.95, "p95"}, {0.9, "p90"}};
    const double samples = (double)gprof_pairing_samples(pairing);
    for (size_t i = 0; i < GPROF_COUNT(levels); i++) {
        if (samples * (1 - levels[i].fraction) + 1e-9 >= TAIL_VALUES) {
            gprof_blocks blocks = {0};
            gprof_pairing_percentile(pairing, levels[i].fraction, &blocks);
            row.role = i == 0 ? GPROF_ROLE_TYPICAL : GPROF_ROLE_TAIL;
            row.what = levels[i].what;
            row.estimate = gprof_estimate_from(self->runs, &blocks);
            row.whole = row.estimate.a * whole_ns / fmax(time_inside(pairing), 1);
            add_row(self, row);
            if (i > 0) {
                break;
            }
        }
    }
}

static void add_mean(const measuring *self, const gprof_pairing *pairing, gprof_diff_row row,
                     double whole_ns)
{
    gprof_blocks blocks = {.count = gprof_block_count(pairing->count)};
    for (size_t run = 0; run < self->runs->count; run++) {
        gprof_pairing_add(pairing, run, time_of(self, pairing->sequences[run]), &blocks);
    }
    row.estimate = estimate_mean(self, &blocks, (double)pairing->count);
    row.whole = whole_ns / (double)pairing->count;
    add_row(self, row);
}

static const char *kind_name(const gprof_sequence *kind)
{
    return *kind->row.name ? kind->row.name : "steps of no kind";
}

static void pair_strata(measuring *self)
{
    const gprof_samples *first = self->runs->all[0].samples;
    for (size_t i = 0; i < first->stratum_count; i++) {
        gprof_pairing *pairing = &self->strata[self->stratum_count++];
        *pairing =
            pair_up(self, offsetof(gprof_samples, stratum_names), first->strata[i]->row.name);
        self->steps += pairing->count;
        self->inside_ns += time_inside(pairing);
        for (size_t run = 0; run < self->runs->count && pairing->count > 0; run++) {
            while (self->runs->all[run].samples->strata[self->indexes[i][run]] !=
                   pairing->sequences[run]) {
                self->indexes[i][run]++;
            }
        }
    }
}

static double time_in(const gprof_sequence *sequence, uint64_t from, uint64_t to)
{
    return gprof_course_sum(&sequence->time, sequence->length, (gprof_stretch){from, to});
}

/* Says which steps of a run have no partner, and returns the time of its start-up. */
static double account_for_the_rest(const measuring *self, size_t run)
{
    const gprof_samples *samples = self->runs->all[run].samples;
    double start_up_ns = samples->before_ns;
    for (size_t i = 0; i < samples->stratum_count; i++) {
        const gprof_sequence *kind = samples->strata[i];
        const gprof_pairing pairing =
            pair_up(self, offsetof(gprof_samples, stratum_names), kind->row.name);
        const uint64_t from = pairing.count > 0 ? pairing.compared[run].from : kind->warm_up;
        const uint64_t to = pairing.count > 0 ? pairing.compared[run].to : from;
        start_up_ns += time_in(kind, 0, from);
        if (pairing.count == 0 && gprof_diff_judges_time(self->comparison) &&
            time_in(kind, to, kind->length) >
                self->comparison->options->threshold * self->total_ns) {
            GPROF_DIFF_OBJECT(self->comparison, run,
                              "it spent %s in '%s', and another run has no such steady step",
                              GPROF_AS_NS(time_in(kind, to, kind->length)), kind_name(kind));
        } else if (to < kind->length) {
            GPROF_DIFF_DOUBT(self->comparison, run,
                             "its last %s %s%s%s%s left out, for want of a "
                             "partner in another run",
                             GPROF_COUNTED(kind->length - to, "step", "steps"),
                             *kind->row.name ? " of " : "", kind->row.name,
                             kind->length - to == 1 ? " is" : " are");
        } else if (pairing.count > 0 && !pairing.is_one_to_one && run == 0) {
            GPROF_DIFF_DOUBT(self->comparison, GPROF_EVERY_RUN,
                             "one run has over twice as many steps%s%s as another, which is a fair "
                             "comparison only if steps do not grow as a run goes on",
                             *kind->row.name ? " of " : "", kind->row.name);
        }
    }
    return start_up_ns;
}

/* A driver may compile in a build, or at a kernel's first launch. */
static double compiling_ns(const gprof_diff_run *run)
{
    return gprof_json_number(run->report, "start_up.builds.total_ns") +
           gprof_json_number(run->report, "start_up.first_launches.total_ns");
}

static void add_compiling(const measuring *self, double whole_ns)
{
    gprof_blocks blocks = {0};
    for (size_t run = 0; run < self->runs->count; run++) {
        blocks.figures[run] = compiling_ns(&self->runs->all[run]);
    }
    const gprof_estimate estimate = gprof_estimate_from(self->runs, &blocks);
    if (estimate.a > 0 || estimate.b > 0) {
        add_row(self, (gprof_diff_row){gprof_diff_compile, GPROF_ROLE_APART,
                                       "builds and first launches", .what = "wall",
                                       .estimate = estimate, .whole = whole_ns + estimate.a});
    }
}

static void add_apart(const measuring *self, const gprof_estimate *step)
{
    gprof_blocks start_up = {0};
    gprof_blocks ending = {0};
    for (size_t run = 0; run < self->runs->count; run++) {
        const gprof_diff_run *its = &self->runs->all[run];
        start_up.figures[run] = fmax(account_for_the_rest(self, run) - compiling_ns(its), 0);
        ending.figures[run] = its->samples->after_ns;
    }
    const gprof_estimate both[] = {gprof_estimate_from(self->runs, &start_up),
                                   gprof_estimate_from(self->runs, &ending)};
    const double whole_ns = self->total_ns + both[0].a + both[1].a;
    const double lost_in_steps_ns = (step->b - step->a) * (double)self->steps;
    for (size_t i = 0; i < GPROF_COUNT(both); i++) {
        add_row(self,
                (gprof_diff_row){gprof_diff_startup, GPROF_ROLE_APART,
                                 i == 0 ? "start-up" : "after the last step", .what = "wall",
                                 .estimate = both[i], .whole = whole_ns,
                                 .lost_elsewhere = lost_in_steps_ns + both[!i].b - both[!i].a});
    }
    add_compiling(self, whole_ns);
}

static void add_kind(const measuring *self, const gprof_pairing *pairing)
{
    if (pairing->count > 0) {
        const gprof_diff_row row = {gprof_diff_step, .name = kind_name(pairing->sequences[0]),
                                    .what = "wall, mean"};
        add_mean(self, pairing, row, self->total_ns);
        add_percentiles(self, pairing, row, self->inside_ns);
    }
}

/* Gaps that vary widely may be a server's waits for requests, which say nothing of its speed. They
 * may also be a loader's work, so they get a row of their own. */
static bool may_wait_for_requests(const gprof_diff_runs *runs)
{
    bool may = true;
    for (size_t run = 0; run < runs->count; run++) {
        const cJSON *chief =
            cJSON_GetArrayItem(gprof_json_at(runs->all[run].report, "step_kinds"), 0);
        may &= cJSON_IsFalse(gprof_json_at(chief, "counts_gaps"));
    }
    return may;
}

/* Whether spans show that the gaps are waits for requests, which say nothing of a server's speed.
 */
static bool are_gaps_known_waits(const gprof_diff_runs *runs)
{
    bool are = true;
    for (size_t run = 0; run < runs->count; run++) {
        const cJSON *workload = gprof_json_at(runs->all[run].report, "workload");
        const double gaps_ns =
            gprof_json_number(workload, "steps") *
            gprof_json_number(runs->all[run].report, "step_summary.steady.gap_ns");
        are &= gprof_json_number(workload, "no_request.total_ns") > gaps_ns / 2;
    }
    return are;
}

static gprof_estimate estimate_step(const measuring *self, bool is_gap)
{
    gprof_blocks blocks = {.count = gprof_block_count(self->steps)};
    for (const gprof_pairing *at = self->strata; at < self->strata + self->stratum_count; at++) {
        for (size_t run = 0; run < self->runs->count && at->count > 0; run++) {
            const gprof_sequence *kind = at->sequences[run];
            gprof_pairing_add(at, run, is_gap ? &kind->rest : time_of(self, kind), &blocks);
        }
    }
    return estimate_mean(self, &blocks, (double)self->steps);
}

/* A median ignores what the program does now and then, so its swing is mostly the machine's. */
static double swing_of_median_step(const measuring *self)
{
    const gprof_pairing *most = self->strata;
    for (const gprof_pairing *at = self->strata; at < self->strata + self->stratum_count; at++) {
        most = at->count > most->count ? at : most;
    }
    gprof_blocks blocks = {0};
    gprof_pairing_percentile(most, 0.5, &blocks);
    const gprof_estimate median = gprof_estimate_from(self->runs, &blocks);
    return isnan(median.error) ? NAN : median.swing;
}

/* For one steady step. Only the busiest device has such a row, since it sets the pace. */
static double late_starts_ns(const gprof_diff_run *run)
{
    const cJSON *row =
        gprof_json_find(gprof_json_at(run->report, "losses"), "habit", "late_starts");
    return fmin(gprof_json_number(row, "total_ns"), gprof_json_number(row, "free_ns")) /
           fmax(gprof_json_number(row, "steps"), 1);
}

static void add_steps(measuring *self)
{
    self->sets_gaps_apart = may_wait_for_requests(self->runs);
    const gprof_diff_row row = {gprof_diff_step, GPROF_ROLE_WHOLE, "a step", .what = "wall, mean",
                                .estimate = estimate_step(self, false)};
    add_row(self, row);
    self->whole_ns = row.estimate.a;
    self->total_ns = self->whole_ns * (double)self->steps;
    if (self->runs->count == 2) {
        self->comparison->more_late_starts =
            (late_starts_ns(&self->runs->all[1]) - late_starts_ns(&self->runs->all[0])) /
            fmax(self->whole_ns, 1);
    }
    if (self->sets_gaps_apart && !are_gaps_known_waits(self->runs)) {
        const gprof_estimate gap = estimate_step(self, true);
        add_row(self, (gprof_diff_row){gprof_diff_gap, .name = "a gap", .what = "wall, mean",
                                       .estimate = gap, .whole = self->whole_ns + gap.a});
        GPROF_DIFF_DOUBT(self->comparison, GPROF_EVERY_RUN,
                         "the gaps between steps vary widely, and are compared apart; if they are "
                         "waits for requests, leave 'gap' out of --fail-on");
    }

    const gprof_table *told_apart = &self->runs->all[0].samples->kinds;
    const bool is_split = gprof_table_count(told_apart) > 1;
    for (const gprof_pairing *at = self->strata; at < self->strata + self->stratum_count; at++) {
        const bool is_named = *at->sequences[0]->row.name;
        if (self->stratum_count > 1 && (is_named || !is_split)) {
            add_kind(self, at);
        } else if (at->count > 0 && !is_split) {
            add_percentiles(self, at, row, self->inside_ns);
        }
    }
    GPROF_TABLE_EACH (gprof_sequence, kind, told_apart) {
        if (is_split) {
            const gprof_pairing pairing =
                pair_up(self, offsetof(gprof_samples, kinds), kind->row.name);
            add_kind(self, &pairing);
        }
    }
    add_apart(self, &row.estimate);
}

static void add_run(measuring *self)
{
    gprof_blocks blocks = {0};
    for (size_t run = 0; run < self->runs->count; run++) {
        const gprof_diff_run *its = &self->runs->all[run];
        blocks.figures[run] =
            fmax(gprof_json_number(its->report, "totals.wall_ns") - compiling_ns(its), 0);
    }
    const gprof_diff_row row = {gprof_diff_step, GPROF_ROLE_WHOLE, "the run", .what = "wall",
                                .estimate = gprof_estimate_from(self->runs, &blocks)};
    add_row(self, row);
    self->whole_ns = self->total_ns = self->inside_ns = row.estimate.a;
    add_compiling(self, self->whole_ns);
}

/* Without steps, a measure is cut into blocks by its own occurrences. */
static void fill_by_occurrence(const gprof_measure *measure, size_t run, uint64_t fewest,
                               gprof_blocks *blocks)
{
    const uint64_t own = measure->occurrences;
    gprof_blocks_add(blocks, run, &measure->by_occurrence, own, (gprof_stretch){0, own}, fewest);
    blocks->figures[run] *= (double)own / (double)fewest;
    for (size_t i = 0; i < blocks->count; i++) {
        blocks->blocks[run][i] *= (double)own / (double)fewest;
    }
}

static gprof_estimate estimate_measure(const measuring *self, const gprof_measure *const *measures)
{
    const bool per_step = self->comparison->per_step;
    uint64_t count = per_step ? self->steps : UINT64_MAX;
    for (size_t run = 0; run < self->runs->count && !per_step; run++) {
        count = measures[run] ? GPROF_MIN(count, measures[run]->occurrences) : count;
    }
    gprof_blocks blocks = {.count = gprof_block_count(count)};
    for (size_t run = 0; run < self->runs->count; run++) {
        const gprof_measure *measure = measures[run];
        for (size_t i = 0; measure && per_step && i < self->stratum_count; i++) {
            gprof_pairing_add(&self->strata[i], run, measure->by_step[self->indexes[i][run]],
                              &blocks);
        }
        if (measure && !per_step) {
            fill_by_occurrence(measure, run, count, &blocks);
        }
        if (measure && measure->commands.sampled_out) {
            blocks.sampling_error[run] = gprof_tally_error(&measure->commands) / ERRORS_IN_95 /
                                         (double)gprof_tally_total(&measure->commands);
        }
        blocks.figures[run] = blocks.figures[run] > 0 ? blocks.figures[run] : NAN;
    }
    return estimate_mean(self, &blocks, per_step ? (double)self->steps : 1);
}

/* A sum of one part says no more than that part does, unless the part was renamed or moved. */
static bool is_worth_a_row(const measuring *self, const gprof_measure *const *measures,
                           const gprof_measure *first)
{
    bool is_worth = !first->is_sum;
    for (size_t run = 0; run < self->runs->count && !is_worth; run++) {
        const gprof_measure *sum = measures[run];
        is_worth = sum && (!sum->only_part || !first->only_part ||
                           strcmp(sum->only_part->row.name, first->only_part->row.name) != 0);
    }
    return is_worth;
}

static void add_measures_first_in(const measuring *self, size_t first_run)
{
    static const gprof_diff_row patterns[] = {
#define PATTERN(constant, kind, measured) {gprof_diff_##kind, .what = (measured)},
        GPROF_MEASURE_SORTS(PATTERN)
#undef PATTERN
    };
    const gprof_table *table = &self->runs->all[first_run].samples->measures;
    GPROF_TABLE_EACH (gprof_measure, measure, table) {
        const gprof_measure *measures[GPROF_DIFF_RUN_LIMIT] = {0};
        bool is_new = &measure->row != table->other;
        for (size_t run = 0; run < self->runs->count; run++) {
            measures[run] =
                gprof_samples_find(&self->runs->all[run].samples->measures, measure->row.name);
            is_new &= run >= first_run || !measures[run];
        }
        if (is_new && is_worth_a_row(self, measures, measure)) {
            gprof_diff_row row = patterns[measure->sort];
            const bool is_on_host =
                measure->sort == GPROF_MEASURE_OP_HOST || measure->sort == GPROF_MEASURE_OP_WAITS;
            row.role = is_on_host ? GPROF_ROLE_HOST : GPROF_ROLE_PART;
            row.name = gprof_json_text(measure->names, "name");
            row.path = gprof_json_at(measure->names, "path");
            row.is_sum = measure->is_sum;
            row.estimate = estimate_measure(self, measures);
            row.whole = self->whole_ns;
            add_row(self, row);
        }
    }
}

/* A server is idle for most of its run, so spans are set against each other, not against that. */
static void add_spans(const measuring *self)
{
    const gprof_table *spans = &self->runs->all[0].samples->spans;
    double whole_ns = 0;
    GPROF_TABLE_EACH (gprof_sequence, span, spans) {
        whole_ns += time_in(span, span->warm_up, span->length);
    }
    whole_ns = self->comparison->per_step ? fmax(whole_ns, self->inside_ns) : whole_ns;
    GPROF_TABLE_EACH (gprof_sequence, span, spans) {
        const gprof_pairing pairing = pair_up(self, offsetof(gprof_samples, spans), span->row.name);
        gprof_diff_row row = {gprof_diff_span, .name = span->row.name, .what = "mean"};
        if (pairing.count > 0) {
            add_mean(self, &pairing, row, whole_ns);
            add_percentiles(self, &pairing, row, whole_ns);
        } else if (span->length > span->warm_up) {
            const double mean_ns =
                time_in(span, span->warm_up, span->length) / (double)(span->length - span->warm_up);
            row.estimate = (gprof_estimate){.a = mean_ns, .b = NAN, .error = NAN};
            add_row(self, row);
        }
    }
}

/* `list` is where the report keeps the item with this name, or NULL for the drivers' memory. */
static void add_peak(const measuring *self, const char *list, const char *name, int place)
{
    gprof_blocks blocks = {0};
    for (size_t run = 0; run < self->runs->count; run++) {
        const cJSON *item = gprof_json_at(self->runs->all[run].report, list ? list : "memory");
        if (list) {
            item =
                place < 0 ? gprof_json_find(item, "name", name) : cJSON_GetArrayItem(item, place);
        }
        const double bytes = gprof_json_number(item, "peak_bytes");
        blocks.figures[run] = bytes > 0 ? bytes : NAN;
    }
    gprof_diff_row row = {gprof_diff_memory, .name = name, .what = "peak",
                          .estimate = gprof_estimate_from(self->runs, &blocks)};
    row.estimate.error = self->runs->count == 2 ? 0 : row.estimate.error;
    add_row(self, row);
}

static void add_memory(const measuring *self)
{
    const cJSON *first = self->runs->all[0].report;
    add_peak(self, NULL, "from the driver", -1);
    const cJSON *devices = gprof_json_at(first, "devices");
    int place = 0;
    GPROF_JSON_EACH (device, cJSON_GetArraySize(devices) > 1 ? devices : NULL) {
        add_peak(self, "devices", gprof_json_text(device, "name"), place++);
    }
    const cJSON *pools = gprof_json_at(first, "memory.pools");
    GPROF_JSON_EACH (pool, pools) {
        add_peak(self, "memory.pools", gprof_json_text(pool, "name"), -1);
    }
    const cJSON *of_b = self->runs->all[self->runs->first_of_b].report;
    GPROF_JSON_EACH (pool, gprof_json_at(of_b, "memory.pools")) {
        if (!gprof_json_find(pools, "name", gprof_json_text(pool, "name"))) {
            add_peak(self, "memory.pools", gprof_json_text(pool, "name"), -1);
        }
    }
}

/* The swing that half of A's time in kernels, transfers and ops has at least. A busy machine
 * disturbs all of those, and a change in the program only a few. It is NAN unless they make up half
 * of a step. */
static double usual_swing_of_parts(const gprof_comparison *comparison, double whole_ns)
{
    cJSON *parts = cJSON_CreateArray();
    double all_ns = 0;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const gprof_diff_row *row = &comparison->rows[i];
        const bool is_part = row->kind == gprof_diff_kernel || row->kind == gprof_diff_transfer ||
                             row->role == GPROF_ROLE_HOST;
        if (is_part && !row->is_sum && !isnan(row->estimate.error)) {
            cJSON *part = gprof_json_add_object(parts, NULL);
            gprof_json_add_real(part, "swing", row->estimate.swing);
            gprof_json_add_real(part, "ns", row->estimate.a);
            all_ns += gprof_json_number(part, "ns");
        }
    }
    gprof_json_sort(parts, "swing", SIZE_MAX);
    double swing = NAN;
    double seen_ns = 0;
    for (const cJSON *part = parts->child; part && seen_ns <= all_ns / 2; part = part->next) {
        swing = gprof_json_number(part, "swing");
        seen_ns += gprof_json_number(part, "ns");
    }
    cJSON_Delete(parts);
    return all_ns >= whole_ns / 2 ? swing : NAN;
}

void gprof_diff_measure(gprof_comparison *comparison)
{
    measuring *self = xcalloc(1, sizeof *self);
    self->comparison = comparison;
    self->runs = comparison->runs;
    if (comparison->per_step) {
        pair_strata(self);
    }
    if (comparison->per_step && self->steps == 0) {
        GPROF_DIFF_DOUBT(comparison, GPROF_EVERY_RUN,
                         "the runs share no kind of steady step, so whole runs are compared");
        comparison->per_step = false;
    }
    if (comparison->per_step) {
        add_steps(self);
    } else {
        add_run(self);
    }
    gprof_json_add_count(comparison->document, "steps", self->steps);
    for (size_t run = 0; run < self->runs->count; run++) {
        add_measures_first_in(self, run);
    }
    if (self->runs->count == 2) {
        const double swing = usual_swing_of_parts(comparison, self->whole_ns);
        comparison->unsteadiness =
            isnan(swing) && comparison->per_step ? swing_of_median_step(self) : swing;
    }
    add_spans(self);
    add_memory(self);
    free(self);
}
