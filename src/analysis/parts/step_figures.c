#include "analysis/parts/step_figures.h"

#include <math.h>

/* The error is taken from so many long batches at most. Shorter ones are kept, so that those of a
 * later trace can be joined on where they belong. */
#define LONG_BATCHES 32

/* Makes the batches long enough for this place, from 0, to have one. */
static void reach(gprof_figure *self, uint64_t place)
{
    for (; place >> self->batch_bits >= GPROF_BATCHES; self->batch_bits++) {
        for (size_t i = 0; i < GPROF_BATCHES; i++) {
            self->batches[i] =
                2 * i < GPROF_BATCHES ? self->batches[2 * i] + self->batches[2 * i + 1] : 0;
        }
    }
}

static void add_to_figure(gprof_figure *self, gprof_octaves *octaves, uint64_t ns)
{
    const uint64_t place = self->times.histogram.count;
    reach(self, place);
    self->batches[place >> self->batch_bits] += ns;
    const double distance = (double)ns - self->mean_ns;
    self->mean_ns += distance / (double)(place + 1);
    self->squares += distance * ((double)ns - self->mean_ns);
    gprof_times_add(&self->times, octaves, ns, 1);
}

/* A later batch that falls across two of these is shared between them by its length in each. */
static void merge_figure(gprof_figure *self, gprof_octaves *octaves, const gprof_figure *later)
{
    const uint64_t before = self->times.histogram.count;
    const uint64_t more = later->times.histogram.count;
    if (more == 0) {
        return;
    }
    reach(self, before + more - 1);
    for (uint64_t i = 0; i << later->batch_bits < more; i++) {
        const uint64_t first = before + (i << later->batch_bits);
        const uint64_t end = before + GPROF_MIN((i + 1) << later->batch_bits, more);
        const uint64_t last_batch = (end - 1) >> self->batch_bits;
        const uint64_t edge = GPROF_MAX(last_batch << self->batch_bits, first);
        const uint64_t early_ns = later->batches[i] / (end - first) * (edge - first);
        self->batches[first >> self->batch_bits] += early_ns;
        self->batches[last_batch] += later->batches[i] - early_ns;
    }
    const double distance = later->mean_ns - self->mean_ns;
    const double share = (double)more / (double)(before + more);
    self->mean_ns += distance * share;
    self->squares += later->squares + distance * distance * share * (double)before;
    gprof_times_merge(&self->times, octaves, &later->times);
}

/* Neighbouring steps are seldom independent, so the mean's standard error is taken from how the
 * means of long batches differ. */
static double error_of(const gprof_figure *self)
{
    const uint64_t count = self->times.histogram.count;
    unsigned bits = self->batch_bits;
    while (count > (uint64_t)LONG_BATCHES << bits) {
        bits++;
    }
    const uint64_t batches = count >> bits;
    const size_t parts = (size_t)1 << (bits - self->batch_bits);
    const double size = ldexp(1, (int)bits);
    double squares = 0;
    for (size_t i = 0; i < batches; i++) {
        uint64_t ns = 0;
        for (size_t part = 0; part < parts; part++) {
            ns += self->batches[i * parts + part];
        }
        squares += pow((double)ns / size - self->mean_ns, 2);
    }
    return batches > 1 ? sqrt(squares / (double)(batches - 1) * size / (double)count) : NAN;
}

/* The count and the total are those of one process. */
static cJSON *write_figure(const gprof_figure *self, uint64_t count, cJSON *parent, const char *key)
{
    const gprof_histogram *histogram = &self->times.histogram;
    const double all = (double)histogram->count;
    cJSON *out = gprof_json_add_object(parent, key);
    gprof_json_add_count(out, "count", count);
    gprof_json_add_whole(out, "total_ns",
                         (double)self->times.total_ns * (count ? (double)count / all : 0));
    gprof_json_add_whole(out, "mean_ns", (double)self->times.total_ns / all);
    gprof_json_add_whole(out, "stddev_ns", all > 1 ? sqrt(self->squares / (all - 1)) : NAN);
    gprof_json_add_whole(out, "error_ns", error_of(self));
    gprof_histogram_write(histogram, out);
    gprof_json_add_whole(out, "p90_ns", gprof_histogram_at(histogram, 0.9));
    return out;
}

static void add_steps(gprof_step_count *count, uint64_t steps)
{
    count->all += steps;
    count->own += steps;
    count->most = GPROF_MAX(count->most, count->own);
}

static void cover(gprof_coverage *coverage, uint64_t from_ns, uint64_t to_ns)
{
    from_ns = GPROF_MAX(from_ns, coverage->until_ns);
    coverage->until_ns = GPROF_MAX(from_ns, to_ns);
    coverage->ns += coverage->until_ns - from_ns;
}

void gprof_step_figures_add(gprof_step_figures *self, gprof_octaves *octaves,
                            const gprof_step *step)
{
    const gprof_step_sums *sums = &step->sums;
    add_steps(&self->count, 1);
    if (step->flags) {
        return;
    }
    if (step->is_warm_up) {
        add_steps(&self->warm_up_count, 1);
        gprof_sums_add(&self->warm_up, sums, 1);
        return;
    }
    add_steps(&self->steady_count, 1);
    gprof_sums_add(&self->steady, sums, 1);
    add_to_figure(&self->durations, octaves, sums->duration_ns);
    add_to_figure(&self->periods, octaves, sums->period_ns);
    add_to_figure(&self->device, octaves, sums->kernel_ns + sums->copy_ns);
    gprof_histogram_add(&self->host_periods, octaves, sums->duration_ns + sums->gap_ns, 1);

    cover(&self->by_periods, step->done_ns - sums->period_ns, step->done_ns);
    cover(&self->by_work, step->done_ns - sums->period_ns + step->rest_ns, step->done_ns);
}

void gprof_step_figures_next_process(gprof_step_figures *self)
{
    self->count.own = self->steady_count.own = self->warm_up_count.own = 0;
}

void gprof_step_figures_merge(gprof_step_figures *self, gprof_octaves *octaves,
                              const gprof_step_figures *later)
{
    add_steps(&self->count, later->count.all);
    add_steps(&self->steady_count, later->steady_count.all);
    add_steps(&self->warm_up_count, later->warm_up_count.all);
    gprof_sums_add(&self->steady, &later->steady, 1);
    gprof_sums_add(&self->warm_up, &later->warm_up, 1);
    merge_figure(&self->durations, octaves, &later->durations);
    merge_figure(&self->periods, octaves, &later->periods);
    merge_figure(&self->device, octaves, &later->device);
    gprof_histogram_merge(&self->host_periods, octaves, &later->host_periods);
    self->by_periods.ns += later->by_periods.ns;
    self->by_work.ns += later->by_work.ns;
}

static void write_phases(const gprof_step_sums *sums, cJSON *parent)
{
    const double count = (double)sums->steps;
    const bool gaps_have_phases = sums->before_ns[GPROF_PHASE_NONE] < sums->gap_ns;
    cJSON *list = gprof_json_add_list(parent, "phases");
    for (uint32_t i = 1; i <= GPROF_PHASE_COUNT; i++) {
        const uint32_t phase = i % GPROF_PHASE_COUNT;
        const double before_ns = gaps_have_phases ? (double)sums->before_ns[phase] : NAN;
        if (sums->host_ns[phase] || sums->device_ns[phase] || before_ns > 0) {
            cJSON *out = gprof_json_add_object(list, NULL);
            gprof_json_add_text(out, "name", phase ? gprof_phase_name(phase) : "other");
            gprof_json_add_whole(out, "host_ns", (double)sums->host_ns[phase] / count);
            gprof_json_add_real(out, "share",
                                (double)sums->host_ns[phase] / (double)sums->duration_ns);
            gprof_json_add_whole(out, "device_ns", (double)sums->device_ns[phase] / count);
            gprof_json_add_whole(out, "before_ns", before_ns / count);
            gprof_json_add_real(out, "share_with_gaps",
                                (double)(sums->host_ns[phase] + sums->before_ns[phase]) /
                                    (double)(sums->duration_ns + sums->gap_ns));
        }
    }
}

static void write_warm_up(const gprof_step_figures *self, cJSON *parent)
{
    const gprof_step_count *count = &self->warm_up_count;
    const double share = count->all ? (double)count->most / (double)count->all : 0;
    cJSON *out = gprof_json_add_object(parent, "warm_up");
    gprof_json_add_count(out, "count", count->most);
    gprof_json_add_whole(out, "total_ns", share * (double)self->warm_up.duration_ns);
    gprof_json_add_whole(out, "build_ns",
                         share * (double)self->warm_up.habits[gprof_habit_builds].ns);
}

void gprof_step_figures_write(const gprof_step_figures *self, double whole_ns, bool await_requests,
                              cJSON *out)
{
    const gprof_step_sums *sums = &self->steady;
    const double count = (double)sums->steps;
    gprof_json_add_count(out, "count", self->count.most);
    write_warm_up(self, out);
    cJSON *steady = write_figure(&self->durations, self->steady_count.most, out, "steady");
    gprof_json_add_real(steady, "share", (double)sums->duration_ns / whole_ns);
    gprof_json_add_whole(steady, "gap_ns", (double)sums->gap_ns / count);
    write_figure(&self->periods, self->steady_count.most, out, "period");
    write_figure(&self->device, self->steady_count.most, out, "device");
    gprof_json_add_whole(out, "pace_ns", (double)sums->period_ns / count);
    gprof_json_add_real(out, "steps_per_s",
                        1e9 * count /
                            (double)(await_requests ? self->by_work : self->by_periods).ns);
    gprof_json_add_real(out, "launches", (double)sums->launches / count);
    gprof_json_add_whole(out, "own_ns", (double)sums->own_ns / count);
    /* Such a host is through with most steps long before the device is. */
    gprof_json_add_bool(out, "runs_ahead",
                        gprof_histogram_at(&self->host_periods, 0.5) <
                            gprof_histogram_at(&self->periods.times.histogram, 0.5) / 2);
    write_phases(sums, out);
}
