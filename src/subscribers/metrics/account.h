/* Device time, of which the overhead budget may have measured only a part. The estimate is the
 * report's: a command that was timed with chance 1/w stands for w - 1 of those that were not. */
#ifndef GPROF_SUBSCRIBERS_METRICS_ACCOUNT_H
#define GPROF_SUBSCRIBERS_METRICS_ACCOUNT_H

#include "core/base/common.h"

typedef enum gprof_figure {
    GPROF_FIGURE_COUNT,
    GPROF_FIGURE_SAMPLED_OUT,
    GPROF_FIGURE_MEASURED_NS,
    GPROF_FIGURE_STOOD_FOR, /* the sum of w - 1 */
    GPROF_FIGURE_STOOD_NS,  /* the sum of w - 1 times the duration */
    GPROF_FIGURES
} gprof_figure;

/* What any thread has added since the writer last emptied it. */
typedef struct gprof_account {
    _Atomic uint64_t figures[GPROF_FIGURES];
} gprof_account;

/* What the writer took from accounts. */
typedef struct gprof_takings {
    uint64_t figures[GPROF_FIGURES];
} gprof_takings;

/* The writer's running totals, which never fall. */
typedef struct gprof_balance {
    uint64_t count;
    uint64_t ns;
    uint64_t unpriced; /* commands that were left out while none had been drawn to stand for them */
    double mean_ns;    /* of the latest that were drawn */
} gprof_balance;

/* `weight` is the budget's: 0 for a command that it left out. */
void gprof_account_count(gprof_account *account, uint64_t weight);
void gprof_account_time(gprof_account *account, uint64_t ns, uint64_t weight);

/* Empties the account, and adds what it held to `takings`. */
void gprof_account_take(gprof_account *account, gprof_takings *takings);

void gprof_takings_add(gprof_takings *sum, const gprof_takings *more);
void gprof_balance_add(gprof_balance *balance, const gprof_takings *takings);

#endif
