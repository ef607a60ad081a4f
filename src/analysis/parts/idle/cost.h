/* How much longer gprof made the run, and each step. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_COST_H
#define GPROF_ANALYSIS_PARTS_IDLE_COST_H

#include "analysis/parts.h"
#include "analysis/parts/idle/unprofiled.h"

/* Zero it to begin. */
typedef struct gprof_cost {
    gprof_unprofiled *run; /* from the first command with a cost until the trace's end */
    uint64_t total_ns;     /* of many traces, the largest, since ranks run side by side */
    uint64_t known;        /* timed commands */
    uint64_t unknown;
    uint64_t host_ns; /* the sums of their costs */
    uint64_t device_ns;
} gprof_cost;

GPROF_INLINE void gprof_cost_count(gprof_cost *cost, gprof_step_window *window, uint64_t serial,
                                   gprof_saving saving)
{
    cost->total_ns += saving.ns;
    gprof_step_with_serial(window, serial)->sums.own_ns += saving.ns - saving.wait_ns;
    if (saving.wait_ns) {
        gprof_step_with_serial(window, saving.wait_step)->sums.own_ns += saving.wait_ns;
    }
}

/* Takes a timed command. Returns how much of its device's gap before it is gprof's doing. */
GPROF_INLINE uint64_t gprof_cost_take_command(gprof_cost *cost, gprof_step_window *window,
                                              const gprof_idle_message *timed)
{
    if (timed->command.host_cost_ns == 0) {
        cost->unknown++;
    } else {
        cost->run = cost->run ? cost->run : gprof_unprofiled_new();
        cost->known++;
        cost->host_ns += timed->command.host_cost_ns;
        cost->device_ns += timed->command.device_cost_ns;
    }
    if (!cost->run) {
        return 0;
    }
    const gprof_saving saving = gprof_unprofiled_command(cost->run, timed);
    gprof_cost_count(cost, window, timed->step, saving);
    return saving.idle_ns;
}

GPROF_INLINE void gprof_cost_take_stall(gprof_cost *cost, const gprof_idle_message *stall)
{
    if (cost->run &&
        (stall->stall.cause == GPROF_STALL_WAIT || stall->stall.cause == GPROF_STALL_TRANSFER)) {
        gprof_unprofiled_wait(cost->run, stall);
    }
}

void gprof_cost_end_trace(gprof_cost *cost, gprof_analysis *analysis);
void gprof_cost_merge(gprof_cost *cost, const gprof_cost *later);

/* `has_dumps` says that dumps waited for the device. */
void gprof_cost_write(const gprof_cost *cost, bool has_dumps, cJSON *document);

#endif
