/* Judges each row, and the comparison as a whole. */
#include "analysis/diff/diff.h"

#include "analysis/diff/comparison.h"
#include "analysis/format.h"
#include "analysis/names.h"
#include "analysis/parts/paths.h"

#include <math.h>

/* The chance that noise alone makes the whole look slower. All other rows share as much again. */
#define ALARM_CHANCE 0.005

/* The chance of overlooking a loss. Noise between runs is all the noise that there is, so it needs
 * less of a margin than that within runs, for which ALARM_CHANCE serves. */
#define OVERSIGHT_CHANCE 0.025

/* A part must move at least this share of the whole, or tiny ones would fail every build. */
#define LEAST_SHARE 0.01

/* What was measured once has no known noise. It has changed only if it has doubled or halved, on a
 * machine that is not seen to be unsteady. */
#define UNMISTAKABLE 2

#define DIFF_NAME(kind, heading) #kind,
const char *const gprof_diff_kind_names[] = {GPROF_DIFF_KINDS(DIFF_NAME)};

typedef enum verdict {
    SAME,
    WORSE,
    BETTER,
    WITHIN_NOISE,
    TOO_FEW,
    CANNOT_TELL,
    ONLY_IN_A,
    ONLY_IN_B
} verdict;

typedef struct judging {
    const gprof_comparison *comparison;
    double threshold;
    double part_chance;
    verdict of_whole;
} judging;

static double change_of(const gprof_diff_row *row)
{
    return row->estimate.b == row->estimate.a ? 0 : row->estimate.b / row->estimate.a - 1;
}

static bool is_unsteady(const judging *self)
{
    return self->comparison->unsteadiness > self->threshold ||
           fabs(self->comparison->more_late_starts) > self->threshold;
}

/* A machine whose speed wanders within a run may stay as far off for the whole of another, however
 * many steps that has. So this part of the noise does not shrink with the number of blocks. What a
 * row swings beyond the machine is the program's own doing. */
static double wander_of(const judging *self, const gprof_diff_row *row)
{
    return fmin(row->estimate.swing, self->comparison->unsteadiness);
}

static double noise_from(const judging *self, const gprof_diff_row *row, double error)
{
    gprof_estimate estimate = row->estimate;
    estimate.error = error;
    return gprof_estimate_noise(&estimate,
                                row->role == GPROF_ROLE_WHOLE ? ALARM_CHANCE : self->part_chance);
}

static double noise_of(const judging *self, const gprof_diff_row *row)
{
    return noise_from(self, row, hypot(row->estimate.error, wander_of(self, row)));
}

/* The part of a change in wall time that commands which started late account for. Other programs on
 * the device or its cores cause those, so they neither prove a loss nor make up for one. */
static double unexplained(const judging *self, const gprof_diff_row *row)
{
    const bool is_wall_time = row->kind == gprof_diff_step || row->kind == gprof_diff_span;
    return is_wall_time ? self->comparison->more_late_starts : 0;
}

/* The largest slowdown that the runs leave room for, as a share of the row's own figure. */
static double worst_case(const judging *self, const gprof_diff_row *row)
{
    const bool has_repeats = self->comparison->runs->count > 2;
    const double noise =
        gprof_estimate_noise(&row->estimate, has_repeats ? OVERSIGHT_CHANCE : ALARM_CHANCE);
    return fmin(change_of(row) + noise, fmax(row->estimate.most, change_of(row))) -
           fmin(unexplained(self, row), 0);
}

static double share_of(const gprof_diff_row *row)
{
    return row->whole > 0 ? fmin(row->estimate.a / row->whole, 1) : 1;
}

/* What a part of the step may hide, the step as a whole shows, if that is judged. */
static bool is_vouched_for(const judging *self, const gprof_diff_row *row)
{
    return self->comparison->options->judged >> gprof_diff_step & 1 &&
           row->kind != gprof_diff_gap && row->kind != gprof_diff_span;
}

/* The threshold lies midway between no change, which must pass, and a loss of twice as much, which
 * must not. So the gate is only unsure where the noise is larger than the threshold. */
static bool may_hide_a_loss(const judging *self, const gprof_diff_row *row)
{
    if (row->role == GPROF_ROLE_APART) {
        const double lost = row->estimate.b - row->estimate.a;
        return self->of_whole != WORSE && lost >= LEAST_SHARE * row->whole &&
               lost + row->lost_elsewhere >= 2 * self->threshold * row->whole;
    }
    if (row->role != GPROF_ROLE_WHOLE &&
        (row->role != GPROF_ROLE_PART || is_vouched_for(self, row))) {
        return false;
    }
    if (isnan(row->estimate.error)) {
        return change_of(row) * share_of(row) > self->threshold;
    }
    return change_of(row) * share_of(row) > self->threshold ||
           worst_case(self, row) * share_of(row) > 2 * self->threshold;
}

static bool stands_out(const judging *self, const gprof_diff_row *row)
{
    const gprof_estimate *estimate = &row->estimate;
    const double change = change_of(row);
    const double size = fabs(estimate->b - estimate->a);
    if (row->role == GPROF_ROLE_APART && size < 2 * self->threshold * row->whole) {
        return false;
    }
    if (isnan(estimate->error)) {
        return !is_unsteady(self) &&
               fmax(estimate->a, estimate->b) >= UNMISTAKABLE * fmin(estimate->a, estimate->b);
    }
    /* Any one of many parts may differ from run to run by more than it does within a run. So unless
     * the whole has moved with it, a part must clear the threshold by its noise. */
    const bool stands_alone =
        row->role != GPROF_ROLE_WHOLE && self->of_whole != (change > 0 ? WORSE : BETTER);
    const double late = change > 0 ? fmax(unexplained(self, row), 0) : 0;
    const double own = fabs(change) - late;
    const bool is_in_every_block =
        estimate->least > self->threshold || estimate->most < -self->threshold;
    return own > self->threshold &&
           (own > noise_of(self, row) + (stands_alone ? self->threshold : 0) ||
            (is_in_every_block && own > noise_from(self, row, wander_of(self, row))));
}

/* On an unsteady machine, a percentile tells which steps were disturbed. By itself it proves
 * nothing. */
static bool is_disturbed_percentile(const judging *self, const gprof_diff_row *row)
{
    return (row->role == GPROF_ROLE_TAIL || row->role == GPROF_ROLE_TYPICAL) && is_unsteady(self) &&
           self->of_whole != WORSE;
}

static verdict verdict_on(const judging *self, const gprof_diff_row *row)
{
    const gprof_estimate *estimate = &row->estimate;
    if (isnan(estimate->a) || isnan(estimate->b)) {
        return isnan(estimate->a) ? ONLY_IN_B : ONLY_IN_A;
    }
    const bool is_large = fabs(change_of(row)) > self->threshold &&
                          fabs(estimate->b - estimate->a) >= LEAST_SHARE * row->whole;
    const bool is_proven = is_large && stands_out(self, row);
    if (is_proven && estimate->b > estimate->a) {
        return is_disturbed_percentile(self, row) ? CANNOT_TELL : WORSE;
    }
    /* Even a gain hides a loss, if it is less than what late starts cost A. */
    if (may_hide_a_loss(self, row) && (!is_proven || unexplained(self, row) < 0)) {
        return CANNOT_TELL;
    }
    if (is_proven) {
        return BETTER;
    }
    if (!is_large) {
        return SAME;
    }
    return isnan(estimate->error) ? TOO_FEW : WITHIN_NOISE;
}

static bool is_of_a_judged_kind(const gprof_comparison *self, const gprof_diff_row *row)
{
    return self->options->judged >> row->kind & 1;
}

static bool is_judged(const judging *self, const gprof_diff_row *row)
{
    const bool lacks_a_peak =
        row->kind == gprof_diff_memory &&
        gprof_json_is(self->comparison->runs->all[0].report, "memory.partial");
    const bool is_excused = (row->role == GPROF_ROLE_HOST && self->of_whole != WORSE) ||
                            (row->role == GPROF_ROLE_TYPICAL && self->of_whole == BETTER &&
                             row->kind == gprof_diff_step);
    return is_of_a_judged_kind(self->comparison, row) && !is_excused && !lacks_a_peak;
}

static char *label_of(const gprof_diff_row *row)
{
    char *label =
        row->kind == gprof_diff_kernel ? gprof_name_brief(row->name) : gprof_path_text(row->path);
    if (!label) {
        gprof_append(&label, "%s%s", row->is_sum && row->kind == gprof_diff_op ? "every " : "",
                     row->name);
    }
    return label;
}

static void write_row(const judging *self, const gprof_diff_row *row, verdict given, cJSON *out)
{
    static const char *const words[] = {"same",         "slower",          "faster",
                                        "within noise", "too few samples", "cannot tell",
                                        "only in A",    "only in B"};
    const bool is_memory = row->kind == gprof_diff_memory;
    const double a = row->estimate.a;
    const double b = row->estimate.b;
    char *label = label_of(row);
    gprof_json_add_text(out, "kind", gprof_diff_kind_names[row->kind]);
    gprof_json_add_text(out, "name", row->name);
    gprof_json_add(out, "path", row->path ? cJSON_Duplicate(row->path, true) : cJSON_CreateNull());
    gprof_json_add_text(out, "label", label);
    gprof_json_add_text(out, "measure", row->what);
    gprof_json_add_text(out, "unit", is_memory ? "bytes" : "ns");
    gprof_json_add_whole(out, "a", a);
    gprof_json_add_whole(out, "b", b);
    gprof_json_add_whole(out, "size", fabs(fmax(b, 0) - fmax(a, 0)));
    gprof_json_add_real(out, "change", change_of(row));
    gprof_json_add_whole(out, "noise", noise_of(self, row) * a);
    gprof_json_add_text(out, "verdict",
                        is_memory && given == WORSE    ? "larger"
                        : is_memory && given == BETTER ? "smaller"
                                                       : words[given]);
    gprof_json_add_bool(out, "regression", given == WORSE && is_judged(self, row));
    free(label);
}

static void object_to_noise(const judging *self, const gprof_diff_row *row)
{
    char *label = label_of(row);
    const char *change = GPROF_AMOUNT(GPROF_UNIT_CHANGE, change_of(row));
    if (is_disturbed_percentile(self, row)) {
        GPROF_DIFF_OBJECT(self->comparison, GPROF_EVERY_RUN,
                          "the %s of %s changed by %s, but the machine was unsteady; record on a "
                          "quieter one, or give each side several runs, with --against",
                          row->what, label, change);
    } else if (isnan(row->estimate.error)) {
        GPROF_DIFF_OBJECT(self->comparison, GPROF_EVERY_RUN,
                          "%s changed by %s, but was measured too seldom to know its noise; give "
                          "each side several runs, with --against",
                          label, change);
    } else if (fabs(unexplained(self, row)) > fmax(self->threshold, change_of(row) / 2)) {
        GPROF_DIFF_OBJECT(self->comparison, unexplained(self, row) > 0 ? 1 : 0,
                          "%s changed by %s, but this run lost %s of a step more than the other to "
                          "commands that started long after they were submitted, as when other "
                          "programs use the device; record it again, or give each side several "
                          "runs, with --against",
                          label, change, GPROF_AS_SHARE(fabs(unexplained(self, row))));
    } else if (change_of(row) > self->threshold && wander_of(self, row) > 0) {
        GPROF_DIFF_OBJECT(
            self->comparison, GPROF_EVERY_RUN,
            "%s changed by %s, but the noise leaves room for anything from %s to %s; "
            "record more steps, on a quieter machine, or give each side several runs, "
            "with --against",
            label, change,
            GPROF_AMOUNT(GPROF_UNIT_CHANGE, fmax(change_of(row) - noise_of(self, row), -1)),
            GPROF_AMOUNT(GPROF_UNIT_CHANGE, change_of(row) + noise_of(self, row)));
    } else {
        GPROF_DIFF_OBJECT(self->comparison, GPROF_EVERY_RUN,
                          "%s changed by %s, but the noise leaves room for %s; record more steps, "
                          "on a quieter machine, or give each side several runs, with --against",
                          label, change, GPROF_AMOUNT(GPROF_UNIT_CHANGE, worst_case(self, row)));
    }
    free(label);
}

/* The more rows could raise an alarm, the more each must stand out. */
static double chance_for_a_part(const gprof_comparison *self)
{
    double rivals = 0;
    for (const gprof_diff_row *row = self->rows; row < self->rows + self->row_count; row++) {
        rivals += row->role != GPROF_ROLE_WHOLE && row->role != GPROF_ROLE_HOST &&
                  row->estimate.error > 0 &&
                  fmax(row->estimate.a, row->estimate.b) >= LEAST_SHARE * row->whole;
    }
    return ALARM_CHANCE / fmax(rivals, 1);
}

static size_t judge_rows(const gprof_comparison *comparison, cJSON *changes)
{
    judging self = {comparison, comparison->options->threshold, chance_for_a_part(comparison),
                    SAME};
    const gprof_diff_row *unclear = NULL;
    size_t regressions = 0;
    size_t compared = 0;
    cJSON *parts = cJSON_CreateArray();
    for (size_t i = 0; i < comparison->row_count; i++) {
        const gprof_diff_row *row = &comparison->rows[i];
        const verdict given = verdict_on(&self, row);
        self.of_whole = row->role == GPROF_ROLE_WHOLE ? given : self.of_whole;
        const bool is_a_part = row->kind == gprof_diff_kernel || row->kind == gprof_diff_op ||
                               row->kind == gprof_diff_transfer;
        write_row(&self, row, given, gprof_json_add_object(is_a_part ? parts : changes, NULL));
        compared +=
            is_of_a_judged_kind(comparison, row) && given != ONLY_IN_A && given != ONLY_IN_B;
        regressions += is_judged(&self, row) && given == WORSE;
        unclear = !unclear && is_judged(&self, row) && given == CANNOT_TELL ? row : unclear;
    }
    gprof_json_sort(parts, "size", SIZE_MAX);
    while (parts->child) {
        gprof_json_add(changes, NULL, cJSON_DetachItemViaPointer(parts, parts->child));
    }
    cJSON_Delete(parts);
    if (unclear) {
        object_to_noise(&self, unclear);
    }
    if (comparison->row_count > 0 && compared == 0) {
        GPROF_DIFF_OBJECT(comparison, GPROF_EVERY_RUN,
                          "the runs share nothing of the kinds that --fail-on names");
    }
    return regressions;
}

cJSON *gprof_diff(const gprof_diff_runs *runs, const gprof_diff_options *options)
{
    cJSON *document = cJSON_CreateObject();
    gprof_json_add_count(document, "gprof_diff", 1);
    gprof_json_add_list(document, "doubts");
    const cJSON *objections = gprof_json_add_list(document, "cannot_tell");
    gprof_comparison self = {
        .runs = runs, .options = options, .document = document, .unsteadiness = NAN};
    if (gprof_diff_check_fitness(&self)) {
        gprof_diff_measure(&self);
    }
    const size_t regressions = judge_rows(&self, gprof_json_add_list(document, "changes"));
    free(self.rows);

    gprof_json_add_bool(document, "per_step", self.per_step);
    gprof_json_add_count(document, "runs_of_a", runs->first_of_b);
    gprof_json_add_count(document, "runs_of_b", runs->count - runs->first_of_b);
    gprof_json_add_real(document, "threshold", options->threshold);
    gprof_json_add_count(document, "regressions", regressions);
    gprof_json_add_text(document, "verdict",
                        regressions         ? "regression"
                        : objections->child ? "cannot tell"
                                            : "pass");
    return document;
}

bool gprof_diff_passes(const cJSON *document)
{
    return strcmp(gprof_json_text(document, "verdict"), "pass") == 0;
}
