/* Warm-up is the leading steps that take longer, or build or allocate more, than later ones of
 * their kind do. It is never more than half of the steps that are looked at. */
#include "analysis/steps/warm_up.h"

#include "analysis/steps/kinds.h"
#include "analysis/steps/pace.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

/* Compilers that first watch a step or two run build after so many calm ones. */
#define CALM_LIMIT 2

/* No more steps are gathered, whole or not. So their window needs room for no more. */
#define GATHERED (2 * GPROF_WARM_UP_SAMPLE)
_Static_assert(GATHERED < GPROF_STEP_WINDOW, "a step's place is to be its serial number");

enum {
    WORK, /* the period without the gap, which for a server is mostly noise */
    PERIOD,
    BUILDS,
    ALLOCATIONS,
    LAUNCHES, /* these two say how much it had to do, and not whether it was cold */
    ITEMS,
    MEASURES
};

typedef struct sample {
    gprof_step_window window;
    gprof_kinds kinds;
    gprof_pace pace;
    const gprof_step *steps[GPROF_WARM_UP_SAMPLE]; /* the whole ones */
    size_t count;
    uint64_t limits[GPROF_STEP_KIND_LIMIT][MEASURES];
    uint64_t medians[GPROF_STEP_KIND_LIMIT][MEASURES];
    size_t later[GPROF_STEP_KIND_LIMIT]; /* how many steps those are from */
    size_t totals[GPROF_STEP_KIND_LIMIT];
    bool builds_later;
} sample;

static void add_beat(gprof_step *step, const gprof_beat *beat)
{
    if (beat->sort == GPROF_BEAT_STEP && !step->ended) {
        gprof_step_set_times(step, beat->ns, beat->end_ns, beat->amount);
        step->flags = beat->is_partial ? GPROF_FLAG_CUT : 0;
        step->tid = beat->tid;
        step->declared = beat->kind;
    } else if (beat->sort == GPROF_BEAT_RANGE) {
        gprof_step_opens(step, beat->name);
    } else if (beat->sort <= GPROF_BEAT_READ) {
        step->done_ns = GPROF_MAX(step->done_ns, beat->end_ns);
    }
    if (beat->is_kernel) {
        gprof_step_launches(step, beat->name, beat->items);
        step->sums.launches++;
        step->sums.kernel_ns += beat->amount;
    }
    step->sums.habits[gprof_habit_builds].count += beat->sort == GPROF_BEAT_BUILD;
    step->sums.allocations += beat->sort == GPROF_BEAT_ALLOCATION;
}

static void gather(sample *self, const gprof_beat *beats, size_t count, uint64_t until_ns)
{
    gprof_step_window *window = &self->window;
    for (size_t i = 0; i < count && window->newest < GATHERED; i++) {
        add_beat(gprof_step_at(window, beats[i].step, beats[i].ns), &beats[i]);
    }
    for (uint64_t serial = 1; serial <= window->newest; serial++) {
        gprof_step *step = gprof_step_with_serial(window, serial);
        step->ended &= step->end_ns <= until_ns;
    }
    gprof_kinds_assign(&self->kinds, window, window->newest);
    for (uint64_t serial = 1; serial <= window->newest && self->count < GPROF_WARM_UP_SAMPLE;
         serial++) {
        gprof_step *step = gprof_step_with_serial(window, serial);
        if (step->ended) {
            gprof_pace_set(&self->pace, window, step);
            self->steps[self->count] = step;
            self->count += !step->flags;
            self->totals[step->kind->index] += !step->flags;
        }
    }
}

static uint64_t measure_of(const gprof_step *step, size_t measure)
{
    const gprof_step_sums *sums = &step->sums;
    return (const uint64_t[]){sums->period_ns - step->rest_ns,
                              sums->period_ns,
                              sums->habits[gprof_habit_builds].count,
                              sums->allocations,
                              sums->launches,
                              step->items}[measure];
}

static int ascending(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* From the later half of the kind's steps. A kind with a single step has no limits. */
static void set_limits(sample *self, size_t kind)
{
    const size_t size = self->totals[kind] > 1 ? (self->totals[kind] + 1) / 2 : 0;
    self->later[kind] = size;
    for (size_t measure = 0; size && measure < MEASURES; measure++) {
        uint64_t later[GPROF_WARM_UP_SAMPLE];
        for (size_t i = self->count, found = 0; found < size;) {
            later[found] = measure_of(self->steps[--i], measure);
            found += self->steps[i]->kind->index == kind;
        }
        qsort(later, size, sizeof *later, ascending);
        const uint64_t median = later[(size - 1) / 2];
        const uint64_t spread = later[(size - 1) * 3 / 4] - later[(size - 1) / 4];
        self->medians[kind][measure] = median;
        self->limits[kind][measure] = median + GPROF_MAX(median / 3, 2 * spread);
    }
}

/* An undeclared kind that has only the first few steps, as when a program traces them to replay. */
static bool is_passing(const sample *self, size_t at)
{
    const gprof_step_kind *kind = self->steps[at]->kind;
    for (size_t i = at + CALM_LIMIT + 1; i < self->count; i++) {
        if (self->steps[i]->kind == kind) {
            return false;
        }
    }
    return !kind->is_declared && self->totals[kind->index] <= CALM_LIMIT + 1;
}

static bool builds_unusually(const sample *self, size_t at)
{
    return measure_of(self->steps[at], BUILDS) > 0 && !self->builds_later;
}

/* The usual launches on a larger input may take longer, as where batches are sorted by length. */
static double size_of(const sample *self, const gprof_step *step)
{
    const uint64_t *usual = self->medians[step->kind->index];
    const bool is_larger =
        step->sums.launches == usual[LAUNCHES] && step->items > usual[ITEMS] && usual[ITEMS] > 0;
    return is_larger ? (double)step->items / (double)usual[ITEMS] : 1;
}

static bool is_cold(const sample *self, size_t at)
{
    const gprof_step *step = self->steps[at];
    const size_t kind = step->kind->index;
    for (size_t measure = 0; self->later[kind] && measure < LAUNCHES; measure++) {
        const double scale = measure <= PERIOD ? size_of(self, step) : 1;
        if ((double)measure_of(step, measure) > scale * (double)self->limits[kind][measure]) {
            return true;
        }
    }
    return builds_unusually(self, at) || is_passing(self, at);
}

/* A step with nothing to be compared with does not end the warm-up, if the next one is cold. */
static size_t count_warm_up(sample *self, bool are_inferred)
{
    for (size_t kind = 0; kind < self->kinds.count; kind++) {
        set_limits(self, kind);
    }
    for (size_t i = self->count / 2; i < self->count; i++) {
        self->builds_later |= measure_of(self->steps[i], BUILDS) > 0;
    }
    size_t warm_up = are_inferred && self->count > 1;
    bool is_unbroken = true;
    for (size_t at = warm_up; at < self->count / 2 && at <= warm_up + CALM_LIMIT; at++) {
        if (builds_unusually(self, at) || (is_unbroken && is_cold(self, at))) {
            warm_up = at + 1;
            is_unbroken = true;
        } else {
            is_unbroken &= self->later[self->steps[at]->kind->index] == 0;
        }
    }
    return warm_up;
}

gprof_start_up gprof_find_start_up(const gprof_beat *beats, size_t count, uint64_t until_ns,
                                   bool are_inferred)
{
    sample *self = XCNEW(sample);
    self->window.steps = XNEWVEC(gprof_step, GATHERED + 1);
    gather(self, beats, count, until_ns);
    gprof_start_up found = {0};
    if (self->count) {
        const size_t warm_up = count_warm_up(self, are_inferred);
        const gprof_step *first = self->steps[warm_up];
        /* Steps that were cut before a first whole one lie in the middle of a run. */
        found.end_ns = gprof_step_with_serial(&self->window, 1)->start_ns;
        found.first_step = first->number;
        for (size_t i = 0; i < warm_up; i++) {
            found.end_ns = GPROF_MAX(found.end_ns, self->steps[i]->end_ns);
        }
    }
    free(self->window.steps);
    free(self);
    return found;
}
