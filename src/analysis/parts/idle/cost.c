#include "analysis/parts/idle/cost.h"

#include <math.h>

/* A few commands may come before a backend has measured its cost, or after it gave up. */
#define UNKNOWN_SHARE_LIMIT 0.02

void gprof_cost_end_trace(gprof_cost *cost, gprof_analysis *analysis)
{
    if (cost->run) {
        gprof_cost_count(cost, &analysis->steps, 0, gprof_unprofiled_rest(cost->run));
        const uint64_t wall_ns = analysis->end_ns - GPROF_MIN(analysis->start_ns, analysis->end_ns);
        cost->total_ns = GPROF_MIN(cost->total_ns, wall_ns);
    }
    gprof_unprofiled_free(cost->run);
    cost->run = NULL;
}

void gprof_cost_merge(gprof_cost *cost, const gprof_cost *later)
{
    cost->total_ns = GPROF_MAX(cost->total_ns, later->total_ns);
    cost->known += later->known;
    cost->unknown += later->unknown;
    cost->host_ns += later->host_ns;
    cost->device_ns += later->device_ns;
}

/* NULL if nothing stands against giving the figures. */
static const char *why_withheld(const gprof_cost *cost, bool has_dumps)
{
    if (cost->known + cost->unknown == 0) {
        return "no command was timed";
    }
    if ((double)cost->unknown > UNKNOWN_SHARE_LIMIT * (double)cost->known) {
        return "the trace does not say what timing its commands cost";
    }
    return has_dumps ? "dumps waited for the device" : NULL;
}

void gprof_cost_write(const gprof_cost *cost, bool has_dumps, cJSON *document)
{
    const char *withheld = why_withheld(cost, has_dumps);
    const double known = (double)GPROF_MAX(cost->known, 1);
    cJSON *out = gprof_json_add_object(document, "profiling_cost");
    gprof_json_add_whole(out, "total_ns", withheld ? NAN : (double)cost->total_ns);
    gprof_json_add_whole(out, "host_ns", withheld ? NAN : (double)cost->host_ns / known);
    gprof_json_add_whole(out, "device_ns", withheld ? NAN : (double)cost->device_ns / known);
    gprof_json_add_text(out, "withheld", withheld);
}

static void add_pace(cJSON *out, const cJSON *steps, bool is_known)
{
    const double ns = gprof_json_number(steps, "pace_ns") - gprof_json_number(steps, "own_ns");
    gprof_json_add_whole(out, "pace_without_ns", is_known && ns > 0 ? ns : NAN);
}

static void finish_pace(void *state, gprof_analysis *analysis)
{
    (void)state;
    cJSON *out = gprof_json_at(analysis->document, "profiling_cost");
    const bool is_known = !gprof_json_text(out, "withheld");
    add_pace(out, gprof_json_at(analysis->document, "step_summary"), is_known);
    GPROF_JSON_EACH (kind, gprof_json_at(analysis->document, "step_kinds")) {
        add_pace(kind, kind, is_known);
    }
}

/* A part of its own, since it must finish after the steps. */
const gprof_part gprof_pace_without_part = {.size = 1, .finish = finish_pace};
