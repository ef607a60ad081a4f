/* Steps, ranges and holes: told to gprof, and written into the truth. */
#include "truth/stage/inside.h"

#include <stdio.h>

#define DEPTH 128

static int open_step = TRUTH_NONE;
static bool step_is_marked;
static bool is_paused;
static gprof_phase main_phase;

static _Thread_local int open_range = TRUTH_NONE;
static _Thread_local gprof_range tokens[DEPTH];
static _Thread_local size_t depth;

static gprof_phase own_phase(void)
{
    return open_range == TRUTH_NONE ? GPROF_PHASE_NONE : stage_truth->ranges[open_range].phase;
}

void stage_place(truth_command *command)
{
    command->range = open_range;
    command->step = open_step;
    command->phase = own_phase() ? own_phase() : main_phase;
    command->recorded = !is_paused;
}

void stage_stalled(gprof_stall_cause cause, uint64_t start_ns)
{
    *STAGE_APPEND(stalls, stall_count) = (truth_stall){{start_ns, truth_now()}, cause, open_step};
}

void truth_pause(void)
{
    gprof_pause();
    is_paused = true;
    *STAGE_APPEND(holes, hole_count) = (truth_interval){truth_now(), UINT64_MAX};
}

void truth_resume(void)
{
    gprof_resume();
    is_paused = false;
    stage_truth->holes[stage_truth->hole_count - 1].end_ns = truth_now();
}

void truth_step_begin(const char *kind, bool marked, bool named)
{
    open_step = stage_truth->step_count;
    step_is_marked = marked;
    *STAGE_APPEND(steps, step_count) = (truth_step){{truth_now(), 0}, stage_keep(kind), 0};
    if (marked) {
        gprof_step_begin_kind((uint64_t)open_step, named ? kind : NULL);
    }
}

void truth_step_end(void)
{
    truth_step *step = &stage_truth->steps[open_step];
    step->host.end_ns = truth_now();
    step->done_ns = step->done_ns > truth_now() ? step->done_ns : truth_now();
    open_step = TRUTH_NONE;
    if (step_is_marked) {
        gprof_step_end();
    }
}

static void enter(int range)
{
    open_range = range;
    main_phase = stage_is_main_thread() ? own_phase() : main_phase;
}

static void begin(const char *name, gprof_phase phase, gprof_range token)
{
    STAGE_NEEDS(depth < DEPTH);
    tokens[depth++] = token;
    char path[4096];
    const bool is_root = open_range == TRUTH_NONE;
    snprintf(path, sizeof path, "%s%s%s", is_root ? "" : stage_truth->ranges[open_range].path,
             is_root ? "" : "/", name);
    const truth_range range = {
        .host = {truth_now(), 0},
        .name = stage_keep(name),
        .path = stage_keep(path),
        .parent = open_range,
        .step = open_step,
        .phase = phase ? phase : own_phase(),
        .recorded = !is_paused,
    };
    *STAGE_APPEND(ranges, range_count) = range;
    enter(stage_truth->range_count - 1);
}

void truth_range_begin(const char *name, const gprof_range_attributes *attributes)
{
    begin(name, attributes ? (gprof_phase)attributes->phase : GPROF_PHASE_NONE,
          gprof_range_begin_with(name, attributes));
}

void truth_phase_begin(gprof_phase phase)
{
    begin(gprof_phase_name(phase), phase, gprof_phase_begin(phase));
}

void truth_range_end(void)
{
    STAGE_NEEDS(depth > 0);
    gprof_range_end(tokens[--depth]);
    stage_truth->ranges[open_range].host.end_ns = truth_now();
    enter(stage_truth->ranges[open_range].parent);
}
