/* What the overhead budget spends, on launches that come at a steady pace in virtual time. */
#include "core/core.h"
#include "core/device/harvester.h"
#include "core/events.h"
#include "subscribers/budget.h"

CORE_SUITE(spending);

#define COUNTING_NS 400.0
#define HARVEST_NS 8000

/* The percentage of a run that goes to counting launches and harvesting the timed ones. */
static double percent_spent(uint64_t pace_ns)
{
    enum {
        LAUNCHES = 400000
    };
    start_with(GPROF_PROFILING_TASK_TIME, "{\"overhead_percent\": 2}");
    for (int i = 0; i < 100; i++) {
        gprof_harvest_took(HARVEST_NS, 1);
    }
    gprof_command_event command = new_command("steady", new_queue(false));
    const uint64_t many_ticks = 1000000000;
    const uint64_t pace_ticks =
        pace_ns * many_ticks / gprof_ticks_between_ns(command.ticks, command.ticks + many_ticks);
    double spent_ns = LAUNCHES * COUNTING_NS;
    for (int i = 0; i < LAUNCHES; i++) {
        command.correlation++;
        command.ticks += pace_ticks;
        command.tag = (gprof_command_tag){0};
        if (gprof_budget_draw(gprof_thread_self(), &command) != 0) {
            spent_ns += HARVEST_NS;
            gprof_budget_learn_duration(&(gprof_complete_event){
                .tag = command.tag, .flags = GPROF_FLAG_TIMED, .end_ns = pace_ns});
        }
    }
    return 100 * spent_ns / (double)(LAUNCHES * pace_ns);
}

/* The tenth above 2 is for the luck of the draw, and for the run's start. */
Test(spending, timing_gives_way_where_counting_takes_most_of_the_budget)
{
    const double percent = percent_spent(30000);
    cr_assert(percent > 1.75 && percent < 2.1, "%f", percent);
}

Test(spending, timing_takes_two_thirds_where_counting_is_cheap)
{
    const double percent = percent_spent(100000);
    cr_assert(percent > 1.5 && percent < 1.85, "%f", percent);
}
