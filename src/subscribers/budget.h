/* The overhead budget: which commands are timed when not all can be afforded. */
#ifndef GPROF_SUBSCRIBERS_BUDGET_H
#define GPROF_SUBSCRIBERS_BUDGET_H

#include "core/device/event.h"
#include "switch/config/config.h"

extern const gprof_config_section gprof_budget_section;

/* The share of the host's time that timing may take; 0 if every command is timed. */
extern GPROF_HIDDEN _Atomic double gprof_budget_share;

uint64_t gprof_budget_draw(const gprof_thread *thread, gprof_command_event *command);
void gprof_budget_learn_cost(const gprof_command_event *command);
void gprof_budget_learn_duration(const gprof_complete_event *done);

/* 0 if the command goes untimed; else it is timed, and had a chance of one in this many. */
GPROF_INLINE uint64_t gprof_budget_weight(const gprof_thread *thread, gprof_command_event *command)
{
    return GPROF_LOAD(gprof_budget_share) == 0 ? 1 : gprof_budget_draw(thread, command);
}

/* A tag holds a weight in one byte: four bits of digits, and four of a shift. */
GPROF_INLINE uint64_t gprof_budget_unpack(uint32_t packed)
{
    return (uint64_t)(packed & 15) << (packed >> 4);
}

/* What gprof_budget_weight() gave for the command with this tag; 1 if it was never asked. */
GPROF_INLINE uint64_t gprof_budget_weight_of(gprof_command_tag tag)
{
    return tag.budget_weight == 0  ? 1
           : tag.budget_class == 0 ? 0
                                   : gprof_budget_unpack(tag.budget_weight);
}

/* Reading the clock costs too, so few untimed submissions are measured. */
GPROF_INLINE void gprof_budget_submitted(const gprof_command_event *command)
{
    if (GPROF_LOAD(gprof_budget_share) != 0 &&
        (command->wants_timing || command->correlation % 61 == 0)) {
        gprof_budget_learn_cost(command);
    }
}

GPROF_INLINE void gprof_budget_completed(const gprof_complete_event *done)
{
    if (GPROF_LOAD(gprof_budget_share) != 0) {
        gprof_budget_learn_duration(done);
    }
}

#endif
