#include "analysis/parts/outliers.h"

#include <math.h>
#include <stdlib.h>

typedef struct gprof_outlier outlier;

/* Keeps the slowest steps, each once however many ranks ran it. */
static void offer(gprof_outlier_ranking *self, const gprof_step *step, uint64_t ns, int64_t rank)
{
    if (ns <= self->least_ns) {
        return;
    }
    outlier *place = self->slowest;
    for (outlier *other = place; other < self->slowest + GPROF_OUTLIER_LIMIT; other++) {
        if (other->ns && other->step.number == step->number && other->rank != rank) {
            if (ns > other->ns) {
                *other = (outlier){*step, ns, rank};
            }
            return;
        }
        place = other->ns < place->ns ? other : place;
    }
    self->least_ns = place->ns;
    if (ns > place->ns) {
        *place = (outlier){*step, ns, rank};
    }
}

static void add(gprof_outlier_ranking *self, gprof_analysis *analysis, const gprof_step *step,
                uint64_t time_ns)
{
    const uint64_t ns = time_ns - GPROF_MIN(step->sums.own_ns, time_ns);
    gprof_histogram_add(&self->times, &analysis->octaves, ns, 1);
    offer(self, step, ns, analysis->source.rank);
}

void gprof_outliers_add(gprof_outliers *self, gprof_analysis *analysis, const gprof_step *step)
{
    add(&self->with_rest, analysis, step, step->sums.period_ns);
    add(&self->without_rest, analysis, step, step->sums.period_ns - step->rest_ns);
    gprof_times_add(&self->rests, &analysis->octaves, step->rest_ns, 1);
}

static void move_leaders(gprof_analysis *analysis, gprof_leader leaders[GPROF_STEP_LEADERS])
{
    for (size_t i = 0; i < GPROF_STEP_LEADERS && leaders[i].series; i++) {
        leaders[i].name = gprof_keep(analysis, leaders[i].name);
        leaders[i].series = leaders[i].series->in_total;
    }
}

/* Of what a kept step points to, only its leaders are looked at again. */
static void merge(gprof_outlier_ranking *self, gprof_analysis *analysis,
                  gprof_outlier_ranking *later)
{
    gprof_histogram_merge(&self->times, &analysis->octaves, &later->times);
    for (outlier *each = later->slowest; each < later->slowest + GPROF_OUTLIER_LIMIT; each++) {
        move_leaders(analysis, each->step.kernels);
        move_leaders(analysis, each->step.ops);
        offer(self, &each->step, each->ns, each->rank);
    }
}

void gprof_outliers_merge(gprof_outliers *self, gprof_analysis *analysis, gprof_outliers *later)
{
    merge(&self->with_rest, analysis, &later->with_rest);
    merge(&self->without_rest, analysis, &later->without_rest);
    gprof_times_merge(&self->rests, &analysis->octaves, &later->rests);
}

static double spread_of(const gprof_histogram *histogram)
{
    return gprof_histogram_at(histogram, 0.75) - gprof_histogram_at(histogram, 0.25);
}

static bool trains(const gprof_step_sums *steady)
{
    return steady->host_ns[GPROF_PHASE_BACKWARD] || steady->host_ns[GPROF_PHASE_UPDATE] ||
           steady->device_ns[GPROF_PHASE_BACKWARD] || steady->device_ns[GPROF_PHASE_UPDATE];
}

/* Phases or spans may say what the gaps are. Otherwise, a loop's are mostly the same, so a long one
 * is a stall. A server's vary from each step to the next, and say nothing of its speed. */
bool gprof_outliers_count_gaps(const gprof_outliers *self, const gprof_step_sums *steady)
{
    if (trains(steady)) {
        return true;
    }
    if (self->rests.total_ns &&
        steady->habits[gprof_habit_no_request].ns > self->rests.total_ns / 2) {
        return false;
    }
    const double spread_ns = gprof_histogram_at(&self->rests.histogram, 0.5) -
                             gprof_histogram_at(&self->rests.histogram, 0.25);
    return !(spread_ns > gprof_histogram_at(&self->without_rest.times, 0.5) / 8);
}

void gprof_outliers_write(const gprof_outliers *self, const gprof_step_sums *steady,
                          const gprof_turns *turns, cJSON *kind)
{
    const bool has_gaps = gprof_outliers_count_gaps(self, steady);
    const gprof_outlier_ranking *ranking = has_gaps ? &self->with_rest : &self->without_rest;
    const double median_ns = gprof_histogram_at(&ranking->times, 0.5);
    const double limit_ns = fmax(1.5 * median_ns, gprof_histogram_at(&ranking->times, 0.75) +
                                                      3 * spread_of(&ranking->times));
    const outlier *const end = ranking->slowest + GPROF_OUTLIER_LIMIT;
    gprof_step_sums usual = *steady;
    for (const outlier *each = ranking->slowest; each < end; each++) {
        gprof_sums_add(&usual, &each->step.sums, (double)each->ns > limit_ns ? -1 : 0);
    }
    gprof_json_add_whole(kind, "outlier_limit_ns", limit_ns);
    const uint64_t count = gprof_histogram_above(&ranking->times, limit_ns);
    gprof_json_add_count(kind, "outlier_count", count);
    gprof_json_add_whole(kind, "outlier_extra_ns",
                         gprof_histogram_sum_above(&ranking->times, limit_ns) -
                             (double)count * median_ns);
    gprof_json_add_bool(kind, "counts_gaps", has_gaps);
    cJSON *list = gprof_json_add_list(kind, "outliers");
    for (const outlier *each = ranking->slowest; each < end; each++) {
        if (!((double)each->ns > limit_ns)) {
            continue;
        }
        gprof_step step = each->step;
        step.sums.gap_ns = has_gaps ? step.sums.gap_ns : 0;
        char *why = gprof_step_explain(&step, &usual, (double)each->ns - median_ns, 0.5);
        cJSON *out = gprof_json_add_object(list, NULL);
        gprof_json_add_count(out, "step", step.number);
        gprof_json_add_text(out, "kind", gprof_json_text(kind, "name"));
        gprof_json_add_whole(out, "rank", (double)each->rank);
        gprof_json_add_count(out, "duration_ns", step.sums.duration_ns);
        gprof_json_add_count(out, "time_ns", step.sums.period_ns - (has_gaps ? 0 : step.rest_ns));
        gprof_json_add_whole(out, "extra_ns", (double)each->ns - median_ns);
        gprof_json_add_textf(out, "why", "%s%s", why, gprof_turns_remark(turns, &step.sums));
        free(why);
    }
    gprof_json_sort(list, "extra_ns", SIZE_MAX);
}
