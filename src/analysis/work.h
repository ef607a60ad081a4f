/* What the report sums up for each kernel and each op. */
#ifndef GPROF_ANALYSIS_WORK_H
#define GPROF_ANALYSIS_WORK_H

#include "analysis/stats.h"
#include "analysis/table.h"

/* Figures that come in pairs have start-up at [false] and the steady state at [true]. */
#define GPROF_PERIODS 2

/* The time of some launches, of which a budget may have left some untimed: a lighter gprof_tally.
 */
typedef struct gprof_spent {
    uint64_t measured_ns;
    uint64_t timed;
    uint64_t sampled_out;
    double stood_for;
    double stood_ns;
} gprof_spent;

GPROF_INLINE void gprof_spent_add(gprof_spent *sum, const gprof_spent *more)
{
    sum->measured_ns += more->measured_ns;
    sum->timed += more->timed;
    sum->sampled_out += more->sampled_out;
    sum->stood_for += more->stood_for;
    sum->stood_ns += more->stood_ns;
}

GPROF_INLINE void gprof_spent_count(gprof_spent *sum, const gprof_timing *command)
{
    if (GPROF_UNLIKELY(!(command->flags & GPROF_FLAG_TIMED))) {
        sum->sampled_out += (command->flags & GPROF_FLAG_SAMPLED_OUT) != 0;
        return;
    }
    sum->measured_ns += command->ns;
    sum->timed++;
    if (GPROF_UNLIKELY(command->weight > 1)) {
        sum->stood_for += (double)(command->weight - 1);
        sum->stood_ns += (double)(command->weight - 1) * (double)command->ns;
    }
}

/* The measured time, plus the estimate for the others. Where none of these launches stands for
 * those, each counts as the mean that `wider` has for its own; NAN if that is NULL, and none was
 * timed. */
double gprof_spent_ns(const gprof_spent *spent, const gprof_tally *wider);

/* FLOPs or bytes that ranges declared, and the time that those ranges took. */
typedef struct gprof_rate {
    double amount;
    gprof_spent time;
} gprof_rate;

typedef struct gprof_rates {
    gprof_rate flops;
    gprof_rate bytes;
} gprof_rates;

/* A kernel, a sort of transfer, or an op. */
typedef struct gprof_work {
    gprof_row row;
    const char *name;
    uint32_t name_hash;   /* of a kernel: see gprof_kind_names_hash(); 0 until it is needed */
    const char *label;    /* of a command, once its part has finished: short, and unique */
    gprof_tally commands; /* of an op: the kernels whose innermost range it is */
    gprof_tally steady_commands;
    gprof_series device_series;
    gprof_rates rates[GPROF_PERIODS]; /* against the device time of the kernels inside */
    bool has_doubtful_rates;
} gprof_work;

/* What an op did in one period. Its ranges that lie within one of the same name add nothing to
 * `total_ns` and `inside`. */
typedef struct gprof_op_sums {
    gprof_times each;
    uint64_t total_ns;
    uint64_t self_ns;
    gprof_rates host_rates; /* of its ranges that held no command, against their own time */
    struct {
        uint64_t commands;
        uint64_t launches;
        double device_ns;
        bool is_timed;
        bool is_estimated;
    } inside; /* with the ranges within it; known once the tree has finished */
} gprof_op_sums;

typedef struct gprof_op {
    gprof_work work;
    gprof_op_sums sums[GPROF_PERIODS];
    gprof_series self_series;
} gprof_op;

GPROF_INLINE void gprof_work_count(gprof_work *work, gprof_timing command, bool is_steady)
{
    gprof_tally_count(&work->commands, command);
    if (is_steady) {
        gprof_tally_count(&work->steady_commands, command);
    }
}

GPROF_INLINE void gprof_work_add(gprof_work *work, const gprof_record *command, bool is_steady)
{
    gprof_work_count(work, gprof_timing_of(command), is_steady);
}

/* Where a later trace's work or op is summed, once its part has merged. NULL gives NULL. */
GPROF_INLINE gprof_work *gprof_work_in_total(const gprof_work *work)
{
    return work ? work->row.in_total : NULL;
}

GPROF_INLINE gprof_op *gprof_op_in_total(const gprof_op *op)
{
    return op ? op->work.row.in_total : NULL;
}

void gprof_rates_merge(gprof_rates *rates, const gprof_rates *more);

/* Adds the figures, but not the name. */
void gprof_work_merge(gprof_work *work, gprof_octaves *octaves, gprof_work *later);

typedef struct gprof_work_totals {
    uint64_t count;
    uint64_t ns;
    uint64_t steady_count;
    uint64_t steady_ns;
} gprof_work_totals;

/* Adds the sums of a table of works to the document's `totals` and `totals.steady`. */
gprof_work_totals gprof_work_write_totals(const gprof_table *works, cJSON *document,
                                          const char *count_key, const char *time_key);

/* Gives each kernel its label, which the caller frees. A row's first key is the kernel's id. */
void gprof_work_label(const gprof_table *kernels);

/* Adds flops_per_s, bytes_per_s and rates_estimated, of both together. Either may be NULL. */
void gprof_rates_write(const gprof_rates *first, const gprof_rates *second, cJSON *object);
void gprof_work_write_rates(const gprof_work *work, bool with_start_up, cJSON *object);

#endif
