/* The list of steps: each step once, as its straggler ran it. */
#include "analysis/parts/ranks/ranks.h"

#include <math.h>

static uint64_t duration_of(const gprof_visit *visit)
{
    return visit->end_ns - visit->start_ns;
}

/* Without a straggler, the longest stands for all, and a whole one before any other. */
static const gprof_visit *visit_to_show(const gprof_shared_step *step)
{
    const gprof_visit *shown = NULL;
    for (const gprof_visit *visit = step->visits; visit; visit = visit->next) {
        if (visit->has_ended && (!shown || (visit->is_partial == shown->is_partial
                                                ? duration_of(visit) >= duration_of(shown)
                                                : shown->is_partial))) {
            shown = visit;
        }
    }
    return step->straggler ? step->straggler : shown;
}

static bool is_outlier(const gprof_visit *visit, const cJSON *document)
{
    const cJSON *kind = visit->kind ? gprof_json_find(gprof_json_at(document, "step_kinds"), "name",
                                                      visit->kind->name)
                                    : NULL;
    const cJSON *figures = kind ? kind : gprof_json_at(document, "step_summary");
    const double limit_ns = cJSON_GetNumberValue(gprof_json_at(figures, "outlier_limit_ns"));
    const uint64_t rest_ns = gprof_json_is(figures, "counts_gaps") ? 0 : visit->rest_ns;
    return !visit->is_warm_up && !visit->is_partial &&
           (double)visit->period_ns - (double)(visit->own_ns + rest_ns) > limit_ns;
}

static void write_step(const gprof_visit *visit, const cJSON *document, cJSON *out)
{
    gprof_json_add_text(out, "kind", visit->kind ? visit->kind->name : NULL);
    gprof_json_add_count(out, "start_ns", visit->start_ns);
    gprof_json_add_count(out, "end_ns", visit->end_ns);
    gprof_json_add_count(out, "duration_ns", duration_of(visit));
    gprof_json_add_count(out, "gap_ns", visit->gap_ns);
    gprof_json_add_count(out, "period_ns", visit->period_ns);
    gprof_json_add_count(out, "device_ns", visit->kernel_ns);
    gprof_json_add_count(out, "copy_ns", visit->copy_ns);
    gprof_json_add_whole(out, "idle_ns",
                         gprof_json_is(document, "idle.known") ? (double)visit->idle_ns : NAN);
    gprof_json_add_count(out, "launches", visit->launches);
    cJSON *phases = gprof_json_add_object(out, "phases");
    for (uint32_t phase = GPROF_PHASE_DATA; phase < GPROF_PHASE_COUNT; phase++) {
        gprof_json_add_count(phases, gprof_phase_name(phase), visit->host_ns[phase]);
    }
    gprof_json_add_count(phases, "other", visit->host_ns[GPROF_PHASE_NONE]);
    gprof_json_add_whole(out, "live_bytes", visit->has_memory ? (double)visit->live_bytes : NAN);
    gprof_json_add_whole(out, "pool_bytes", visit->has_memory ? (double)visit->pool_bytes : NAN);
    gprof_json_add_bool(out, "warm_up", visit->is_warm_up && !visit->is_partial);
    gprof_json_add_bool(out, "outlier", is_outlier(visit, document));
    gprof_json_add_bool(out, "partial", visit->is_partial);
}

static void write_straggler(const gprof_shared_step *step, const cJSON *document, cJSON *row)
{
    uint64_t ranks = 0;
    uint64_t first_ns = UINT64_MAX;
    uint64_t last_ns = 0;
    GPROF_EACH_WHOLE_VISIT(visit, step)
    {
        const uint64_t start_ns =
            visit->start_ns - (uint64_t)llround(visit->shift_ns - step->straggler->shift_ns);
        ranks++;
        first_ns = GPROF_MIN(first_ns, start_ns);
        last_ns = GPROF_MAX(last_ns, start_ns);
    }
    const cJSON *trace =
        cJSON_GetArrayItem(gprof_json_at(document, "traces"), (int)step->straggler->trace);
    cJSON *out = gprof_json_add_object(row, "straggler");
    gprof_json_add_whole(out, "rank", gprof_json_number(trace, "rank"));
    gprof_json_add_whole(out, "lost_ns", step->lost_ns);
    gprof_json_add_text(out, "where", step->where);
    gprof_json_add_count(out, "ranks", ranks);
    gprof_json_add_count(out, "start_skew_ns", last_ns - first_ns);
}

size_t gprof_ranks_list_steps(const gprof_ranks *ranks, cJSON *document)
{
    size_t listed = 0;
    cJSON *list = gprof_json_add_list(document, "steps");
    GPROF_TABLE_EACH (gprof_shared_step, step, &ranks->steps) {
        const gprof_visit *shown = visit_to_show(step);
        if (shown) {
            cJSON *out = gprof_json_add_object(list, NULL);
            gprof_json_add_count(out, "step", step->row.key[0]);
            write_step(shown, document, out);
            if (step->straggler) {
                write_straggler(step, document, out);
            }
            listed++;
        }
    }
    return listed;
}
