#include "analysis/step.h"

#include "analysis/format.h"
#include "analysis/names.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define WINDOW_BYTES (GPROF_STEP_WINDOW * sizeof(gprof_step))

/* How many steps of one bucket a search looks at. */
#define SEARCH_LIMIT 1024

/* A difference is worth naming if it makes up this much of the extra time. */
#define NOTABLE_SHARE 0.3

void gprof_sums_add(gprof_step_sums *sums, const gprof_step_sums *other, int64_t times)
{
    uint64_t *to = (uint64_t *)sums;
    const uint64_t *from = (const uint64_t *)other;
    for (size_t i = 0; i < sizeof *sums / sizeof *to; i++) {
        to[i] += from[i] * (uint64_t)times;
    }
}

void gprof_step_promote(gprof_leader leaders[GPROF_STEP_LEADERS], const char *name,
                        const gprof_series *series, uint64_t ns)
{
    gprof_leader *at = leaders;
    while (at < leaders + GPROF_STEP_LEADERS - 1 && at->series != series) {
        at++;
    }
    for (; at > leaders && at[-1].ns < ns; at--) {
        *at = at[-1];
    }
    *at = (gprof_leader){name, series, ns};
}

void gprof_late_steps_add(gprof_late_steps *late, gprof_late_step step)
{
    if (late->count < GPROF_COUNT(late->steps) &&
        !gprof_late_steps_have(late, step.number, step.end_ns)) {
        late->steps[late->count++] = step;
    }
}

bool gprof_late_steps_have(const gprof_late_steps *late, uint64_t number, uint64_t ns)
{
    for (const gprof_late_step *step = late->steps; step < late->steps + late->count; step++) {
        if ((number == GPROF_NO_STEP || step->number == number) && ns >= step->start_ns &&
            ns <= step->end_ns) {
            return true;
        }
    }
    return false;
}

/* Most traces use a small part of the window. Mapped, the rest takes no memory, whereas the heap
 * would give each new trace pages that earlier ones have touched. */
static gprof_step *map_steps(void)
{
    void *steps =
        mmap(NULL, WINDOW_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (steps == MAP_FAILED) {
        xmalloc_failed(WINDOW_BYTES);
    }
    return steps;
}

void gprof_step_window_free(gprof_step_window *window)
{
    if (window->steps) {
        munmap(window->steps, WINDOW_BYTES);
    }
}

static GPROF_COLD gprof_step *add_step(gprof_step_window *window, uint64_t *bucket, uint64_t number,
                                       uint64_t ns)
{
    if (!window->steps) {
        window->steps = map_steps();
    }
    gprof_step *step = gprof_step_with_serial(window, ++window->newest);
    *step = (gprof_step){
        .serial = window->newest,
        .number = number,
        .start_ns = ns,
        .older = *bucket,
        .is_warm_up =
            ns < window->steady_from_ns || gprof_late_steps_have(&window->late, number, ns),
    };
    *bucket = window->newest;
    return window->recent = step;
}

gprof_step *gprof_step_search(gprof_step_window *window, uint64_t number, uint64_t ns)
{
    uint64_t *bucket = &window->buckets[number * UINT64_C(0x9e3779b97f4a7c15) /
                                        (UINT64_MAX / GPROF_STEP_WINDOW + 1)];
    gprof_step *found = NULL;
    uint64_t serial = *bucket;
    for (size_t i = 0; serial > window->retired && i < SEARCH_LIMIT; i++) {
        gprof_step *step = gprof_step_with_serial(window, serial);
        if (step->number == number && step->ended && ns >= step->end_ns && ns > step->start_ns) {
            break;
        }
        if (step->number == number && ns >= step->start_ns) {
            window->recent = found ? window->recent : step;
            return step;
        }
        found = step->number == number ? step : found;
        serial = step->older;
    }
    return found ? found : add_step(window, bucket, number, ns);
}

typedef struct explanation {
    char *text;
    double least_ns;
    double steps;
} explanation;

static bool mention(explanation *self, double extra_ns, const char *what, const char *name)
{
    if (!(extra_ns >= self->least_ns)) {
        return false;
    }
    gprof_append(&self->text, "%s+%s %s%s", self->text ? ", " : "", GPROF_AS_NS(extra_ns), what,
                 name);
    return true;
}

static double beyond(const explanation *self, uint64_t value, uint64_t usual_sum)
{
    return (double)value - (double)usual_sum / self->steps;
}

static bool mention_leader(explanation *self, const gprof_leader *leaders, double fraction,
                           bool is_kernel)
{
    const gprof_leader *worst = NULL;
    double worst_ns = 0;
    for (size_t i = 0; i < GPROF_STEP_LEADERS && leaders[i].series; i++) {
        const gprof_histogram *steps = &leaders[i].series->histogram;
        const bool is_usual = (double)steps->count > self->steps / 2 && steps->count > 1;
        const double extra =
            (double)leaders[i].ns - (is_usual ? gprof_histogram_at(steps, fraction) : 0);
        if (extra > worst_ns) {
            worst = &leaders[i];
            worst_ns = extra;
        }
    }
    if (!worst || !is_kernel) {
        return worst && mention(self, worst_ns, "in op ", worst->name);
    }
    char *name = gprof_name_brief(worst->name);
    const bool is_mentioned = mention(self, worst_ns, "in kernel ", name);
    free(name);
    return is_mentioned;
}

static double beyond_habit(const explanation *self, const gprof_step_sums *sums,
                           const gprof_step_sums *usual, gprof_habit_kind habit)
{
    return beyond(self, sums->habits[habit].ns, usual->habits[habit].ns);
}

char *gprof_step_explain(const gprof_step *step, const gprof_step_sums *usual, double extra_ns,
                         double fraction)
{
    const gprof_step_sums *sums = &step->sums;
    explanation self = {.least_ns = fmax(NOTABLE_SHARE * extra_ns, 1),
                        .steps = (double)usual->steps};

    mention(&self, beyond_habit(&self, sums, usual, gprof_habit_builds), "building programs", "");
    mention(&self, beyond_habit(&self, sums, usual, gprof_habit_allocations), "allocating", "");
    const double kernel_ns = beyond(&self, sums->kernel_ns, usual->kernel_ns);
    bool on_device = kernel_ns >= self.least_ns;
    if (on_device && !mention_leader(&self, step->kernels, fraction, true)) {
        mention(&self, kernel_ns, "in kernels", "");
    }
    on_device |= mention(&self, beyond(&self, sums->copy_ns, usual->copy_ns), "in transfers", "");

    /* When the device takes longer, so does whichever op waits for it, so that op is not to blame.
     */
    if (!on_device) {
        mention_leader(&self, step->ops, fraction, false);
        mention(&self, beyond_habit(&self, sums, usual, gprof_habit_stalls),
                "waiting in the driver", "");
    }
    const uint64_t *phases = on_device ? sums->device_ns : sums->host_ns;
    const uint64_t *usual_phases = on_device ? usual->device_ns : usual->host_ns;
    for (uint32_t phase = GPROF_PHASE_DATA; phase < GPROF_PHASE_COUNT; phase++) {
        mention(&self, beyond(&self, phases[phase], usual_phases[phase]), "in phase ",
                gprof_phase_name(phase));
    }
    mention(&self, beyond(&self, sums->gap_ns, usual->gap_ns), "before the step", "");

    if (!self.text) {
        mention(&self, beyond_habit(&self, sums, usual, gprof_habit_late_host),
                "on the host, with nothing queued", "");
    }

    const double launches = beyond(&self, sums->launches, usual->launches);
    if (launches >= fmax(1, 0.1 * (double)sums->launches)) {
        gprof_append(&self.text, "%s%s more %s", self.text ? ", " : "",
                     GPROF_COUNTED(round(launches), "launch", "launches"));
    }
    return self.text ? self.text : xstrdup("in no one op, kernel or driver call");
}
