/* The statistics of steady steps: of those of one kind, or of all. */
#ifndef GPROF_ANALYSIS_PARTS_STEP_FIGURES_H
#define GPROF_ANALYSIS_PARTS_STEP_FIGURES_H

#include "analysis/parts.h"

#define GPROF_BATCHES 512

/* Durations in their order, for their mean's error. */
typedef struct gprof_figure {
    gprof_times times;
    double mean_ns;
    double squares; /* the sum of the squared distances from the mean */
    uint64_t batches[GPROF_BATCHES];
    unsigned batch_bits; /* each batch is the sum of 2 to this power durations */
} gprof_figure;

/* Steps are counted for each process, and the count that is given is the largest of those. */
typedef struct gprof_step_count {
    uint64_t all;
    uint64_t own; /* of the latest process */
    uint64_t most;
} gprof_step_count;

/* The time in which at least one step was under way. */
typedef struct gprof_coverage {
    uint64_t ns;
    uint64_t until_ns;
} gprof_coverage;

/* Zero it to begin. */
typedef struct gprof_step_figures {
    gprof_step_count count;
    gprof_step_count steady_count;
    gprof_step_count warm_up_count;
    gprof_step_sums steady;
    gprof_step_sums warm_up;
    gprof_figure durations;
    gprof_figure periods;
    gprof_figure device;
    gprof_histogram host_periods;
    gprof_coverage by_periods;
    gprof_coverage by_work; /* from each step's beginning until it was done */
} gprof_step_figures;

/* Takes a step that has ended, steady or not. */
void gprof_step_figures_add(gprof_step_figures *self, gprof_octaves *octaves,
                            const gprof_step *step);

/* Says that the steps to be merged next are another process's. */
void gprof_step_figures_next_process(gprof_step_figures *self);

void gprof_step_figures_merge(gprof_step_figures *self, gprof_octaves *octaves,
                              const gprof_step_figures *later);

/* Adds count, warm_up, steady, period, device, pace_ns, steps_per_s, launches, own_ns, runs_ahead
 * and phases. `whole_ns` is the duration of all steps, of which `steady` has its share. If
 * the steps await requests, their rate leaves that waiting out. */
void gprof_step_figures_write(const gprof_step_figures *self, double whole_ns, bool await_requests,
                              cJSON *out);

#endif
