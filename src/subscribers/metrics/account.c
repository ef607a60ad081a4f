#include "subscribers/metrics/account.h"

static void add(gprof_account *account, gprof_figure figure, uint64_t amount)
{
    atomic_fetch_add_explicit(&account->figures[figure], amount, memory_order_relaxed);
}

void gprof_account_count(gprof_account *account, uint64_t weight)
{
    add(account, GPROF_FIGURE_COUNT, 1);
    if (weight == 0) {
        add(account, GPROF_FIGURE_SAMPLED_OUT, 1);
    }
}

void gprof_account_time(gprof_account *account, uint64_t ns, uint64_t weight)
{
    add(account, GPROF_FIGURE_MEASURED_NS, ns);
    if (weight > 1) {
        add(account, GPROF_FIGURE_STOOD_NS, (weight - 1) * ns);
        add(account, GPROF_FIGURE_STOOD_FOR, weight - 1);
    }
}

void gprof_account_take(gprof_account *account, gprof_takings *takings)
{
    for (size_t i = 0; i < GPROF_FIGURES; i++) {
        takings->figures[i] += atomic_exchange(&account->figures[i], 0);
    }
}

void gprof_takings_add(gprof_takings *sum, const gprof_takings *more)
{
    for (size_t i = 0; i < GPROF_FIGURES; i++) {
        sum->figures[i] += more->figures[i];
    }
}

void gprof_balance_add(gprof_balance *balance, const gprof_takings *takings)
{
    const uint64_t *figures = takings->figures;
    balance->count += figures[GPROF_FIGURE_COUNT];
    balance->ns += figures[GPROF_FIGURE_MEASURED_NS];
    balance->unpriced += figures[GPROF_FIGURE_SAMPLED_OUT];
    if (figures[GPROF_FIGURE_STOOD_FOR] != 0) {
        balance->mean_ns =
            (double)figures[GPROF_FIGURE_STOOD_NS] / (double)figures[GPROF_FIGURE_STOOD_FOR];
    }
    if (balance->mean_ns > 0) {
        balance->ns += (uint64_t)(balance->mean_ns * (double)balance->unpriced);
        balance->unpriced = 0;
    }
}
