#include "analysis/parts/ranks.h"

#include "core/base/text.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>

#define ROW_LIMIT 10000
#define ALWAYS_KEPT 100

typedef struct step_row {
    gprof_row row; /* by number and lap */
    gprof_step slowest;
    size_t slowest_trace;
    int64_t slowest_rank;
    size_t last_trace; /* plus one */
    bool warm_up;
    bool always_kept;
    gprof_step_sums all; /* of the ranks that ran it whole, as are the rest */
    uint64_t own_ns;
    uint64_t first_start_ns;
    uint64_t last_start_ns;
} step_row;

/* The time that the other ranks lost in the steps in which this rank was the slowest. */
typedef struct straggler {
    uint64_t steps;
    uint64_t lost_ns;
    uint64_t worst_ns;
    const cJSON *worst;
} straggler;

void gprof_step_list_begin(gprof_step_list *list)
{
    list->rows = GPROF_TABLE(step_row, SIZE_MAX);
}

/* By hash, since every nth step would alias with whatever a program does every so often. */
static bool is_sampled(const gprof_step_list *list, const uint64_t key[2])
{
    const uint64_t mask = (UINT64_C(1) << list->thinning) - 1;
    return mask == 0 || (gprof_hash(key, 2 * sizeof *key, 0) & mask) == 0;
}

static void thin(gprof_step_list *list)
{
    list->thinning++;
    GPROF_TABLE_EACH (step_row, row, &list->rows) {
        if (!row->always_kept && !is_sampled(list, row->row.key)) {
            gprof_table_remove(&list->rows, row);
        }
    }
}

static step_row *row_of(gprof_step_list *list, const gprof_analysis *analysis, uint64_t number)
{
    if (list->trace != analysis->source.index + 1) {
        list->trace = analysis->source.index + 1;
        list->position = 0;
        list->lap = 0;
    }
    step_row *row = gprof_table_find(&list->rows, number, list->lap, 0);
    if (row ? row->last_trace == list->trace : list->position && number == list->last_number) {
        row = gprof_table_find(&list->rows, number, ++list->lap, 0);
    }
    list->last_number = number;
    const bool always_kept = list->position++ < ALWAYS_KEPT && list->trace == 1;
    if (!row && gprof_table_count(&list->rows) >= ROW_LIMIT) {
        thin(list);
    }
    if (!row && (always_kept || is_sampled(list, (const uint64_t[]){number, list->lap}))) {
        row = gprof_table_by_key(&list->rows, number, list->lap, 0);
        row->always_kept = always_kept;
        row->first_start_ns = UINT64_MAX;
    }
    return row;
}

void gprof_step_list_add(gprof_step_list *list, const gprof_analysis *analysis,
                         const gprof_step *step, bool warm_up)
{
    step_row *row = row_of(list, analysis, step->number);
    if (!row) {
        return;
    }
    const int64_t rank = analysis->source.rank;
    const uint64_t own_ns = gprof_step_own_ns(&step->sums);
    const uint64_t slowest_ns = gprof_step_own_ns(&row->slowest.sums);
    const bool is_slower =
        own_ns > slowest_ns || (own_ns == slowest_ns && rank < row->slowest_rank);
    if (!row->last_trace || (!step->flags && (row->slowest.flags || is_slower))) {
        row->slowest = *step;
        row->slowest.start_ns = gprof_aligned(analysis, step->start_ns);
        row->slowest.end_ns = gprof_aligned(analysis, step->end_ns);
        row->slowest_trace = analysis->source.index;
        row->slowest_rank = rank;
        row->warm_up = warm_up;
    }
    row->last_trace = list->trace;
    if (!step->flags) {
        const uint64_t start_ns = gprof_aligned(analysis, step->start_ns);
        gprof_sums_add(&row->all, &step->sums, 1);
        row->own_ns += own_ns;
        row->first_start_ns = GPROF_MIN(row->first_start_ns, start_ns);
        row->last_start_ns = GPROF_MAX(row->last_start_ns, start_ns);
    }
}

static void write_straggler(const step_row *row, cJSON *step, straggler *culprit)
{
    gprof_step_sums others = row->all;
    gprof_sums_add(&others, &row->slowest.sums, -1);
    const uint64_t own_ns = gprof_step_own_ns(&row->slowest.sums);
    const uint64_t lost_ns = own_ns - (row->own_ns - own_ns) / others.steps;
    char *where = gprof_step_explain(&row->slowest, &others, (double)lost_ns, 0.25);

    cJSON *out = gprof_json_add_object(step, "straggler");
    gprof_json_add_whole(out, "rank", (double)row->slowest_rank);
    gprof_json_add_count(out, "lost_ns", lost_ns);
    gprof_json_add_text(out, "where", where);
    gprof_json_add_count(out, "ranks", row->all.steps);
    gprof_json_add_count(out, "start_skew_ns", row->last_start_ns - row->first_start_ns);
    free(where);

    if (!row->warm_up) {
        culprit->steps++;
        culprit->lost_ns += lost_ns;
        if (lost_ns >= culprit->worst_ns) {
            culprit->worst_ns = lost_ns;
            culprit->worst = step;
        }
    }
}

static void write_step(const step_row *row, bool idle_is_known, double outlier_ns, cJSON *out)
{
    const gprof_step *step = &row->slowest;
    const gprof_step_sums *sums = &step->sums;
    gprof_json_add_count(out, "step", step->number);
    gprof_json_add_count(out, "start_ns", step->start_ns);
    gprof_json_add_count(out, "end_ns", step->end_ns);
    gprof_json_add_count(out, "duration_ns", sums->duration_ns);
    gprof_json_add_count(out, "gap_ns", sums->gap_ns);
    gprof_json_add_count(out, "device_ns", sums->kernel_ns);
    gprof_json_add_count(out, "copy_ns", sums->copy_ns);
    gprof_json_add_whole(out, "idle_ns", idle_is_known ? (double)sums->idle_ns : NAN);
    gprof_json_add_count(out, "launches", sums->launches);
    cJSON *phases = gprof_json_add_object(out, "phases");
    for (uint32_t phase = GPROF_PHASE_DATA; phase < GPROF_PHASE_COUNT; phase++) {
        gprof_json_add_count(phases, gprof_phase_name(phase), sums->host_ns[phase]);
    }
    gprof_json_add_count(phases, "other", sums->host_ns[GPROF_PHASE_NONE]);
    gprof_json_add_whole(out, "live_bytes", step->has_memory ? (double)step->live_bytes : NAN);
    gprof_json_add_whole(out, "pool_bytes", step->has_memory ? (double)step->pool_bytes : NAN);
    gprof_json_add_bool(out, "warm_up", row->warm_up);
    gprof_json_add_bool(out, "outlier",
                        !row->warm_up && !step->flags && (double)sums->duration_ns > outlier_ns);
    gprof_json_add_bool(out, "partial", step->flags != 0);
}

void gprof_step_list_finish(gprof_step_list *list, gprof_analysis *analysis, double outlier_ns)
{
    const cJSON *traces = gprof_json_at(analysis->document, "traces");
    straggler *culprits = xcalloc((size_t)cJSON_GetArraySize(traces) + 1, sizeof *culprits);
    const bool idle_is_known = gprof_json_is(analysis->document, "idle.known");
    uint64_t compared = 0;
    uint64_t compared_ns = 0;

    cJSON *steps = gprof_json_add_list(analysis->document, "steps");
    GPROF_TABLE_EACH (step_row, row, &list->rows) {
        cJSON *out = gprof_json_add_object(steps, NULL);
        write_step(row, idle_is_known, outlier_ns, out);
        if (row->all.steps > 1) {
            write_straggler(row, out, &culprits[row->slowest_trace]);
            compared += !row->warm_up;
            compared_ns += row->warm_up ? 0 : row->slowest.sums.duration_ns;
        }
    }

    cJSON *stragglers = gprof_json_add_list(analysis->document, "stragglers");
    const straggler *culprit = culprits;
    GPROF_JSON_EACH (trace, traces) {
        gprof_json_add_count(trace, "straggled", culprit->steps);
        gprof_json_add_count(trace, "lost_ns", culprit->lost_ns);
        if (culprit->steps) {
            cJSON *out = gprof_json_add_object(stragglers, NULL);
            gprof_json_add_whole(out, "rank", gprof_json_number(trace, "rank"));
            gprof_json_add_text(out, "host", gprof_json_text(trace, "host"));
            gprof_json_add_count(out, "steps", culprit->steps);
            gprof_json_add_count(out, "of_steps", compared);
            gprof_json_add_count(out, "lost_ns", culprit->lost_ns);
            gprof_json_add_real(out, "share", (double)culprit->lost_ns / (double)compared_ns);
            gprof_json_add_whole(out, "worst_step", gprof_json_number(culprit->worst, "step"));
            gprof_json_add_text(out, "where", gprof_json_text(culprit->worst, "straggler.where"));
        }
        culprit++;
    }
    gprof_json_sort(stragglers, "lost_ns", SIZE_MAX);
    free(culprits);
    gprof_table_clear(&list->rows);
}
