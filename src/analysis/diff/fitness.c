/* Whether runs can be compared at all. A run that died, did nothing or was recorded in part looks
 * fast, so a gate must not pass it. */
#include "analysis/diff/comparison.h"
#include "analysis/format.h"

#include <libiberty/libiberty.h>
#include <math.h>

void gprof_diff_remark(const gprof_comparison *self, const char *list, size_t run,
                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);

    const gprof_diff_runs *runs = self->runs;
    const bool is_of_one = run != GPROF_EVERY_RUN;
    cJSON *out = gprof_json_add_object(gprof_json_at(self->document, list), NULL);
    gprof_json_add_text(out, "run", !is_of_one ? NULL : run < runs->first_of_b ? "A" : "B");
    const cJSON *trace = is_of_one ? gprof_json_at(runs->all[run].report, "traces")->child : NULL;
    gprof_json_add_text(out, "path", gprof_json_text(trace, "path"));
    gprof_json_add_text(out, "message", message);
    free(message);
}

static double steps_of(const gprof_diff_run *run)
{
    double count = 0;
    for (size_t i = 0; i < run->samples->stratum_count; i++) {
        count += (double)run->samples->strata[i]->length;
    }
    return count;
}

static bool has_work(const gprof_diff_run *run)
{
    const gprof_samples *samples = run->samples;
    return samples->commands || samples->stratum_count || gprof_table_count(&samples->measures) ||
           gprof_table_count(&samples->spans) || gprof_json_number(run->report, "totals.calls") ||
           gprof_json_number(run->report, "memory.peak_bytes") ||
           cJSON_GetArraySize(gprof_json_at(run->report, "memory.pools"));
}

/* NULL unless the run is known to have exited with an error. */
static const char *failure_of(const gprof_diff_run *run)
{
    const cJSON *doubts = gprof_json_at(run->report, "quality.doubts");
    return gprof_json_text(gprof_json_find(doubts, "code", "exit_status"), "message");
}

/* Some programs always end with another status than 0, as a server that is told to stop may. */
static bool all_fail_alike(const gprof_diff_runs *runs)
{
    const char *first = failure_of(&runs->all[0]);
    bool are_alike = first != NULL;
    for (size_t i = 1; i < runs->count && are_alike; i++) {
        const char *other = failure_of(&runs->all[i]);
        are_alike = other && strcmp(first, other) == 0 &&
                    steps_of(&runs->all[i]) == steps_of(&runs->all[0]);
    }
    return are_alike;
}

/* The report's doubts that say that a run died, or that its figures are not the program's. */
static bool is_disqualifying(const gprof_comparison *self, const char *code)
{
    static const struct {
        const char *code;
        bool only_for_time;
    } codes[] = {{"not_closed", false}, {"cut_short", false},   {"unreadable", false},
                 {"lost", false},       {"lost_endings", true}, {"dump_waits", true}};
    for (size_t i = 0; i < GPROF_COUNT(codes); i++) {
        if (strcmp(code, codes[i].code) == 0) {
            return !codes[i].only_for_time || gprof_diff_judges_time(self);
        }
    }
    return strcmp(code, "exit_status") == 0 && !all_fail_alike(self->runs);
}

static void check_run(const gprof_comparison *self, size_t index)
{
    const gprof_diff_run *run = &self->runs->all[index];
    GPROF_JSON_EACH (doubt, gprof_json_at(run->report, "quality.doubts")) {
        const bool fails = is_disqualifying(self, gprof_json_text(doubt, "code"));
        gprof_diff_remark(self, fails ? "cannot_tell" : "doubts", index, "%s",
                          gprof_json_text(doubt, "message"));
    }
    const cJSON *fault = cJSON_GetArrayItem(gprof_json_at(run->report, "faults"), 0);
    const double failed = gprof_json_number(run->report, "quality.failed");
    const double failed_in_a = gprof_json_number(self->runs->all[0].report, "quality.failed");
    if (fault) {
        GPROF_DIFF_OBJECT(self, index, "it had a fault: %s", gprof_json_text(fault, "name"));
    } else if (failed > failed_in_a) {
        GPROF_DIFF_OBJECT(self, index, "%s %s failed, and so did no work",
                          GPROF_COUNTED(failed, "command", "commands"));
    }
    if (run->samples->measures.other || run->samples->spans.other) {
        GPROF_DIFF_DOUBT(self, index,
                         "it has more kernels, ops or spans than can be kept apart, so the later "
                         "ones count only in the totals");
    }
}

static const char *program_of(const gprof_diff_run *run, size_t *length)
{
    const char *command = gprof_json_text(gprof_json_at(run->report, "traces")->child, "command");
    command = command ? command : "";
    const char *end = command + strcspn(command, " ");
    const char *slash = memrchr(command, '/', (size_t)(end - command));
    command = slash ? slash + 1 : command;
    *length = (size_t)(end - command);
    return command;
}

/* Any one name in common will do: an edit may rename every kernel, or the program. */
static bool are_strangers(const gprof_diff_run *a, const gprof_diff_run *b)
{
    size_t lengths[2];
    const char *programs[] = {program_of(a, &lengths[0]), program_of(b, &lengths[1])};
    if (lengths[0] == lengths[1] && memcmp(programs[0], programs[1], lengths[0]) == 0) {
        return false;
    }
    size_t named = 0;
    GPROF_TABLE_EACH (gprof_measure, measure, &a->samples->measures) {
        if (!measure->is_sum && measure->sort != GPROF_MEASURE_TRANSFER) {
            named++;
            if (gprof_samples_find(&b->samples->measures, measure->row.name)) {
                return false;
            }
        }
    }
    return named > 0;
}

static double untimed_share(const gprof_diff_run *run)
{
    return (double)run->samples->untimed / fmax((double)run->samples->commands, 1);
}

/* The share of the steady steps that launch a kernel. */
static double launching_share(const gprof_diff_run *run)
{
    double steps = 0;
    double launching = 0;
    GPROF_JSON_EACH (step, gprof_json_at(run->report, "steps")) {
        steps += !gprof_json_is(step, "warm_up");
        launching += !gprof_json_is(step, "warm_up") && gprof_json_number(step, "launches") > 0;
    }
    return launching / fmax(steps, 1);
}

/* False if one of the two did no work on a device, and the other did. */
static bool check_work(const gprof_comparison *self, size_t index)
{
    const size_t pair[] = {0, index};
    for (size_t i = 0; i < 2; i++) {
        const gprof_diff_run *run = &self->runs->all[pair[i]];
        const gprof_diff_run *other = &self->runs->all[pair[!i]];
        const double launches = gprof_json_number(other->report, "totals.launches");
        if (launches > 0 && gprof_json_number(run->report, "totals.launches") == 0) {
            GPROF_DIFF_OBJECT(self, pair[i], "it has no kernel launch, and the other run has %s",
                              GPROF_AS_COUNT(launches));
            return false;
        }
        if (steps_of(run) > 0 && launching_share(other) > 0 && launching_share(run) == 0) {
            GPROF_DIFF_OBJECT(self, pair[i],
                              "its steady steps launch no kernel, and the other run's do");
            return false;
        }
    }
    return true;
}

static const char *first_device(const gprof_diff_run *run)
{
    return gprof_json_text(cJSON_GetArrayItem(gprof_json_at(run->report, "devices"), 0), "name");
}

static bool differ(const char *a, const char *b)
{
    return a && b && strcmp(a, b) != 0;
}

static void check_likeness(const gprof_comparison *self, size_t index)
{
    const gprof_diff_run *first = &self->runs->all[0];
    const gprof_diff_run *run = &self->runs->all[index];
    if (are_strangers(first, run)) {
        GPROF_DIFF_OBJECT(self, index,
                          "it is another program, with no kernel or op of the first run's");
    }
    if (gprof_diff_judges_time(self) &&
        fabs(untimed_share(run) - untimed_share(first)) > self->options->threshold) {
        GPROF_DIFF_OBJECT(self, index, "%s of its commands have no time, and %s of the first run's",
                          GPROF_AS_SHARE(untimed_share(run)), GPROF_AS_SHARE(untimed_share(first)));
    }
    if (differ(gprof_json_text(first->report, "quality.profiling"),
               gprof_json_text(run->report, "quality.profiling"))) {
        GPROF_DIFF_DOUBT(self, index,
                         "it was recorded with other switches, so gprof's own cost differs");
    }
    if (differ(first_device(first), first_device(run))) {
        GPROF_DIFF_DOUBT(self, index, "it ran on %s, and the first run on %s", first_device(run),
                         first_device(first));
    }
}

/* Ranks wait for each other, so as repeats of a run they would agree far too well. */
static void check_repeats(const gprof_comparison *self, size_t index)
{
    const gprof_diff_runs *runs = self->runs;
    const size_t first = index < runs->first_of_b ? 0 : runs->first_of_b;
    const double ranks[] = {
        gprof_json_number(gprof_json_at(runs->all[first].report, "traces")->child, "rank"),
        gprof_json_number(gprof_json_at(runs->all[index].report, "traces")->child, "rank")};
    if (ranks[0] != ranks[1]) {
        GPROF_DIFF_OBJECT(self, index,
                          "it is rank %.0f, and no repeat of rank %.0f; compare one rank at a time",
                          ranks[1], ranks[0]);
    }
}

static bool is_inferred(const gprof_diff_run *run)
{
    return gprof_json_is(run->report, "step_summary.inferred");
}

/* gprof may find the steps of two runs at different scales, or in only one of them. Those that it
 * found are the same steps if they are about as many, or if each launches about as much. */
static bool have_like_steps(const gprof_diff_run *a, const gprof_diff_run *b)
{
    const double slack = 1.25;
    const double count = steps_of(b) / steps_of(a);
    const double size = gprof_json_number(b->report, "totals.launches") /
                        gprof_json_number(a->report, "totals.launches") / count;
    return steps_of(a) > 0 && steps_of(b) > 0 &&
           ((!is_inferred(a) && !is_inferred(b)) || fmax(count, 1 / count) < slack ||
            fmax(size, 1 / size) < slack);
}

static double figure_of(const gprof_diff_run *run, const char *path)
{
    return gprof_json_number(run->report, path);
}

/* Steps of equal length may be more because the user asked for more. But that is not known of steps
 * that gprof inferred, and shorter ones may be the same work in smaller pieces. */
static bool may_hide_in_more_steps(const gprof_comparison *self, const gprof_diff_run *first,
                                   const gprof_diff_run *run)
{
    const double threshold = self->options->threshold;
    const double least = 1 + 2 * threshold;
    const bool are_shorter = figure_of(run, "step_summary.pace_ns") <
                             (1 - threshold) * figure_of(first, "step_summary.pace_ns");
    const bool is_named =
        gprof_json_is(cJSON_GetArrayItem(gprof_json_at(run->report, "step_kinds"), 0), "declared");
    return self->options->judged >> gprof_diff_step & 1 &&
           (is_inferred(run) || (are_shorter && !is_named)) &&
           steps_of(run) >= least * steps_of(first) &&
           figure_of(run, "step_summary.period.total_ns") >=
               least * figure_of(first, "step_summary.period.total_ns");
}

/* For a run whose steps are like the first run's. */
static void check_amount(const gprof_comparison *self, size_t index)
{
    const gprof_diff_run *first = &self->runs->all[0];
    const gprof_diff_run *run = &self->runs->all[index];
    /* Not every trace holds the exit status, and an early end is what an error looks like. */
    if (steps_of(run) < steps_of(first) / 2) {
        GPROF_DIFF_OBJECT(self, index,
                          "it ran %s of the first run's %s steps, and may have failed; to "
                          "compare just those, name them with --steps",
                          GPROF_AS_COUNT(steps_of(run)), GPROF_AS_COUNT(steps_of(first)));
    } else if (launching_share(run) < (1 - 2 * self->options->threshold) * launching_share(first)) {
        GPROF_DIFF_OBJECT(
            self, index, "only %s of its steady steps launch a kernel, and %s of the first run's",
            GPROF_AS_SHARE(launching_share(run)), GPROF_AS_SHARE(launching_share(first)));
    } else if (index >= self->runs->first_of_b && may_hide_in_more_steps(self, first, run)) {
        GPROF_DIFF_OBJECT(self, index,
                          "its %s steps took %s, and the first run's %s took %s; if it was given "
                          "more to do, name the steps that both have with --steps",
                          GPROF_AS_COUNT(steps_of(run)),
                          GPROF_AS_NS(figure_of(run, "step_summary.period.total_ns")),
                          GPROF_AS_COUNT(steps_of(first)),
                          GPROF_AS_NS(figure_of(first, "step_summary.period.total_ns")));
    }
}

static void check_steps(gprof_comparison *self, size_t index)
{
    const gprof_diff_run *first = &self->runs->all[0];
    const gprof_diff_run *run = &self->runs->all[index];
    const double steps = steps_of(run);
    self->per_step &= have_like_steps(first, run);
    if (have_like_steps(first, run)) {
        check_amount(self, index);
    } else if (steps == 0 && steps_of(first) > 0 && !is_inferred(first)) {
        GPROF_DIFF_OBJECT(self, index, "it has no whole step, and the first run has %s",
                          GPROF_AS_COUNT(steps_of(first)));
    } else if (steps > 0 || steps_of(first) > 0) {
        GPROF_DIFF_DOUBT(self, index,
                         "its steps are not like the first run's, so whole runs are compared");
    }
}

bool gprof_diff_check_fitness(gprof_comparison *self)
{
    bool all_work = true;
    for (size_t i = 0; i < self->runs->count; i++) {
        check_run(self, i);
        if (!has_work(&self->runs->all[i])) {
            GPROF_DIFF_OBJECT(self, i, "it did no work: it has no whole step, range or launch");
            all_work = false;
        }
    }
    self->per_step = all_work;
    for (size_t i = 1; i < self->runs->count && all_work; i++) {
        all_work = check_work(self, i);
        if (all_work) {
            check_likeness(self, i);
            check_repeats(self, i);
            check_steps(self, i);
        }
    }
    return all_work;
}
