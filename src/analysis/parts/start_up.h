/* What a program did before its steady state. If it has no steps, no such line can be drawn, and
 * this covers all of its builds and first launches. */
#ifndef GPROF_ANALYSIS_PARTS_START_UP_H
#define GPROF_ANALYSIS_PARTS_START_UP_H

#include "analysis/parts.h"

#define GPROF_BUILD_MEMORY 512

typedef struct gprof_start_up_item {
    uint64_t count;
    uint64_t ns;
    uint64_t bytes;
} gprof_start_up_item;

typedef struct gprof_start_up_sums {
    bool is_known;
    uint64_t total_ns;
    gprof_start_up_item late_steps;
    uint64_t after_ns; /* the last step */
    gprof_start_up_item builds;
    gprof_start_up_item first_launches;
    gprof_start_up_item loading;
    gprof_start_up_item allocations;
} gprof_start_up_sums;

/* Zero it to begin. */
typedef struct gprof_start_up_account {
    gprof_start_up_sums trace; /* after a merge, those of the trace whose start-up was longest */
    bool has_launched;
    uint64_t busy_until_ns[64]; /* by device */
    struct {
        uint64_t start_ns;
        uint64_t end_ns;
    } builds[GPROF_BUILD_MEMORY]; /* the latest, trimmed so that none overlap */
    uint64_t done_ns; /* of its last command, which a host that runs ahead does not wait for */
    uint64_t steps_done_ns;
    uint64_t failures;
    cJSON *failed; /* a list, which the caller makes and frees */
} gprof_start_up_account;

/* Whether the record's time counts here. */
GPROF_INLINE bool gprof_start_up_covers(const gprof_analysis *analysis, const gprof_item *item)
{
    return !item->is_steady || analysis->steps.steady_from_ns == 0;
}

/* Takes a command that it covers. */
void gprof_start_up_take_command(gprof_start_up_account *self, const gprof_analysis *analysis,
                                 const gprof_item *item);

/* Takes a build or an allocation. */
void gprof_start_up_take_stall(gprof_start_up_account *self, gprof_analysis *analysis,
                               const gprof_item *item);

/* Takes each step that has ended, as it retires. */
void gprof_start_up_take_step(gprof_start_up_account *self, const gprof_analysis *analysis,
                              const gprof_step *step);

void gprof_start_up_end_trace(gprof_start_up_account *self, const gprof_analysis *analysis);
void gprof_start_up_merge(gprof_start_up_account *self, const gprof_start_up_account *later);

/* Adds `start_up` to the document. */
void gprof_start_up_finish(const gprof_start_up_account *self, cJSON *document);

#endif
