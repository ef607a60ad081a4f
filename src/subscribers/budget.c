#include "subscribers/budget.h"

_Atomic double gprof_budget_share;

uint64_t gprof_budget_draw(gprof_thread *thread, const gprof_command_event *command)
{
    (void)thread;
    (void)command;
    return 1;
}
void gprof_budget_learn_cost(gprof_thread *thread, const gprof_command_event *command)
{
    (void)thread;
    (void)command;
}
void gprof_budget_completed(const gprof_complete_event *done)
{
    (void)done;
}
static const gprof_config_key keys[] = {{0}};
const gprof_config_section gprof_budget_section = {.keys = keys, .size = 8};
