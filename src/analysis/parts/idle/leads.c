#include "analysis/parts/idle/leads.h"

/* Returns what was left of the lead. */
GPROF_INLINE uint64_t take_back(gprof_leads *leads, unsigned habit)
{
    const uint64_t ns = GPROF_MAX(leads->until_ns[habit], leads->idle_ns) - leads->idle_ns;
    gprof_figure_add(&leads->account->habits[habit].gain_ns, leads->standing, -ns);
    leads->until_ns[habit] = 0;
    return ns;
}

void gprof_leads_lose(gprof_leads *leads, uint32_t kept)
{
    for (uint32_t left = leads->habits & ~kept; left; left &= left - 1) {
        take_back(leads, (unsigned)__builtin_ctz(left));
    }
    leads->habits &= kept;
}

void gprof_leads_move(gprof_leads *leads, gprof_standing standing)
{
    uint64_t left_ns[GPROF_HABIT_COUNT];
    const uint32_t habits = leads->habits;
    for (uint32_t left = habits; left; left &= left - 1) {
        left_ns[__builtin_ctz(left)] = take_back(leads, (unsigned)__builtin_ctz(left));
    }
    leads->standing = standing;
    for (uint32_t left = habits; left; left &= left - 1) {
        gprof_leads_win(leads, GPROF_HABIT_BIT(__builtin_ctz(left)), left_ns[__builtin_ctz(left)]);
    }
}
