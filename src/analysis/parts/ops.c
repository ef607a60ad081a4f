/* The host's ranges by name, with their kernels' device time; and spans. It also hands ranges and
 * commands to the tree and to the rates. */
#include "analysis/parts/rates.h"
#include "analysis/parts/tree.h"

#include <gprof/switches.h>
#include <math.h>

#define SPAN_LIMIT 4096

typedef struct span {
    gprof_row row;
    gprof_times times;
} span;

typedef struct ops {
    gprof_tree *tree;
    gprof_rater *rater;
    gprof_nesting nesting;
    gprof_table spans;
    bool may_lack_commands; /* ranges were recorded while task_time was off */
    bool uses_a_driver;
} ops;

static void begin(void *state, gprof_analysis *analysis)
{
    ops *self = state;
    (void)analysis;
    self->tree = gprof_tree_create();
    self->rater = gprof_rater_create();
    self->spans = GPROF_TABLE(span, SPAN_LIMIT);
}

static bool is_named_for_its_phase(const gprof_record *range)
{
    const char *phase =
        range->flags & GPROF_FLAG_SETS_PHASE ? gprof_phase_name(range->phase) : NULL;
    return phase && strcmp(range->name, phase) == 0;
}

static void add_to_step(gprof_analysis *analysis, const gprof_item *item, uint64_t self_ns)
{
    const gprof_record *record = item->record;
    gprof_op *op = item->range;
    gprof_step *step = item->step;
    if (step->serial) {
        const uint64_t ns =
            gprof_series_add(&op->self_series, &analysis->octaves, step->serial, self_ns);
        if (!is_named_for_its_phase(record)) {
            gprof_step_lead(step->ops, (gprof_leader){op->work.name, &op->self_series, ns});
        }
    }
}

/* A worker that adopts an op, and opens a range of the same name while that op lasts, does a share
 * of it. The op is counted once, and lasts until its last share has ended. */
static bool take_share(ops *self, const gprof_node *node, const gprof_item *item)
{
    const gprof_record *record = item->record;
    const gprof_node *shared = (const gprof_node *)node->path.parent;
    if (record->range.origin == 0 || !shared || shared->op != node->op) {
        return false;
    }
    uint64_t *end_ns = gprof_rater_end_of(self->rater, record->range.origin);
    if (end_ns && *end_ns <= record->start_ns) {
        return false;
    }
    if (end_ns && *end_ns < record->end_ns) {
        gprof_split more = {0};
        more.ns[item->is_steady] = record->end_ns - *end_ns;
        *end_ns = record->end_ns;
        gprof_tree_add_time(self->tree, shared, more, more);
        item->range->sums[item->is_steady].total_ns += more.ns[item->is_steady];
        item->range->sums[item->is_steady].self_ns += more.ns[item->is_steady];
    }
    return true;
}

/* A range that takes its op up again on another thread, after the first has ended, is not in it. */
static bool is_in_itself(const gprof_node *node, const gprof_record *range)
{
    const gprof_node *outer = (const gprof_node *)node->path.parent;
    return node->is_in_itself && !(range->range.origin && outer->op == node->op);
}

static void take_range(ops *self, gprof_analysis *analysis, gprof_item *item)
{
    const gprof_record *record = item->record;
    const gprof_node *node = gprof_node_of(analysis, record);
    gprof_op *op = item->range =
        node->path.flags & GPROF_FLAG_CUT ? gprof_op_named(analysis, record->name) : node->op;
    gprof_split whole;
    gprof_split own;
    gprof_nesting_take(&self->nesting, analysis, item, &whole, &own);
    const bool is_share = take_share(self, node, item);
    gprof_rater_take_range(self->rater, item, !is_share);
    if (is_share) {
        return;
    }
    const bool is_steady = gprof_split_is_steady(whole, item);
    gprof_tree_count_range(self->tree, node, is_steady);
    gprof_tree_add_time(self->tree, node, whole, own);
    gprof_times_add(&op->sums[is_steady].each, &analysis->octaves, item->ns, 1);
    for (size_t period = 0; period < GPROF_PERIODS; period++) {
        op->sums[period].total_ns += is_in_itself(node, record) ? 0 : whole.ns[period];
        op->sums[period].self_ns += own.ns[period];
    }
    add_to_step(analysis, item, own.ns[false] + own.ns[true]);
}

static void take_command(ops *self, gprof_analysis *analysis, const gprof_item *item)
{
    const gprof_record *record = item->record;
    if (record->command.range != 0 || record->command.parent != 0) {
        gprof_rater_take_command(self->rater, analysis, item);
    }
    if (item->work) {
        gprof_tree_take_command(self->tree, gprof_node_of(analysis, record), item);
    }
    if (record->kind != GPROF_RECORD_KERNEL || !item->op) {
        return;
    }
    gprof_work_add(&item->op->work, record, item->is_steady);
    if (item->step->serial && record->flags & (GPROF_FLAG_TIMED | GPROF_FLAG_SAMPLED_OUT)) {
        gprof_series_add(&item->op->work.device_series, &analysis->octaves, item->step->serial,
                         gprof_tally_estimate(&item->kernel->commands, record));
    }
}

/* A span that a hole has cut was ended by no thread that the trace shows. */
static bool has_its_end(const gprof_record *record)
{
    return !(record->flags & GPROF_FLAG_UNFINISHED) &&
           !(record->flags & GPROF_FLAG_CUT && record->range.end_tid == 0);
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    ops *self = state;
    const gprof_record *record = item->record;
    switch (record->kind) {
    case GPROF_RECORD_RANGE:
        take_range(self, analysis, item);
        break;
    case GPROF_RECORD_KERNEL:
    case GPROF_RECORD_COPY:
    case GPROF_RECORD_COMMAND:
        take_command(self, analysis, item);
        break;
    case GPROF_RECORD_SPAN:
        if (has_its_end(record)) {
            span *row = gprof_table_by_name(&self->spans, record->name);
            gprof_times_add(&row->times, &analysis->octaves, item->ns, 1);
        }
        break;
    case GPROF_RECORD_SWITCH:
        self->may_lack_commands |=
            (record->switches.profiling & (GPROF_PROFILING_HOST | GPROF_PROFILING_TASK_TIME)) ==
            GPROF_PROFILING_HOST;
        break;
    case GPROF_RECORD_END:
        gprof_rater_end_trace(self->rater);
        gprof_nesting_clear(&self->nesting);
        break;
    default:
        self->uses_a_driver |= record->backend != NULL;
        break;
    }
}

/* The whole run, or its steady state. */
typedef struct scope {
    bool has_start_up;
    double host_ns;
    double kernel_ns;
} scope;

static gprof_op_sums sums_in(const gprof_op *op, const scope *within, gprof_octaves *octaves)
{
    gprof_op_sums sum = op->sums[true];
    const gprof_op_sums *more = &op->sums[false];
    if (within->has_start_up) {
        sum.each = gprof_times_merged(&sum.each, &more->each, octaves);
        sum.total_ns += more->total_ns;
        sum.self_ns += more->self_ns;
        sum.inside.launches += more->inside.launches;
        sum.inside.device_ns += more->inside.device_ns;
        sum.inside.is_timed |= more->inside.is_timed;
        sum.inside.is_estimated |= more->inside.is_estimated;
    }
    return sum;
}

/* The host's time gives a rate only to an op that never submits anything. That of any other may be
 * the time of its launches, or of recording a graph. */
static void write_rates(const ops *self, const gprof_op *op, const scope *within, cJSON *out)
{
    const bool is_on_host = !op->sums[false].inside.commands && !op->sums[true].inside.commands &&
                            !(self->may_lack_commands && self->uses_a_driver);
    if (is_on_host) {
        gprof_rates_write(within->has_start_up ? &op->sums[false].host_rates : NULL,
                          &op->sums[true].host_rates, out);
    } else {
        gprof_work_write_rates(&op->work, within->has_start_up, out);
    }
    const bool has_rate = cJSON_IsNumber(gprof_json_at(out, "flops_per_s")) ||
                          cJSON_IsNumber(gprof_json_at(out, "bytes_per_s"));
    gprof_json_add_text(out, "rate_of", !has_rate ? NULL : is_on_host ? "host" : "device");
}

static void write_figures(const ops *self, const gprof_op *op, const scope *within,
                          gprof_octaves *octaves, cJSON *out)
{
    const gprof_op_sums sums = sums_in(op, within, octaves);
    const gprof_tally *own = within->has_start_up ? &op->work.commands : &op->work.steady_commands;
    const double device_ns = own->timed ? (double)gprof_tally_total(own) : NAN;
    const double inside_ns = sums.inside.is_timed ? sums.inside.device_ns : NAN;
    const double count = (double)sums.each.histogram.count;
    gprof_json_add_count(out, "count", sums.each.histogram.count);
    gprof_json_add_count(out, "total_ns", sums.total_ns);
    gprof_json_add_real(out, "share", (double)sums.total_ns / within->host_ns);
    gprof_json_add_whole(out, "mean_ns", (double)sums.each.total_ns / count);
    gprof_histogram_write(&sums.each.histogram, out);
    gprof_json_add_count(out, "self_ns", sums.self_ns);
    gprof_json_add_count(out, "launches", own->count);
    gprof_json_add_whole(out, "device_ns", device_ns);
    gprof_json_add_real(out, "device_share", device_ns / within->kernel_ns);
    gprof_json_add_bool(out, "estimated", own->sampled_out > 0);
    gprof_json_add_whole(out, "error_ns", gprof_tally_error(own));

    /* An op that holds no other has one estimate, not two that differ a little. */
    const bool holds_more = sums.inside.launches > own->count;
    gprof_json_add_count(out, "total_launches", holds_more ? sums.inside.launches : own->count);
    gprof_json_add_whole(out, "total_device_ns", holds_more ? inside_ns : device_ns);
    gprof_json_add_bool(out, "total_estimated", sums.inside.is_estimated || own->sampled_out > 0);
    write_rates(self, op, within, out);
}

static void write_ops(const ops *self, gprof_analysis *analysis)
{
    const cJSON *totals = gprof_json_at(analysis->document, "totals");
    scope whole = {.has_start_up = true, .kernel_ns = gprof_json_number(totals, "kernel_ns")};
    scope steady = {.kernel_ns = gprof_json_number(totals, "steady.kernel_ns")};
    GPROF_TABLE_EACH (gprof_op, op, &analysis->ops) {
        whole.host_ns += (double)(op->sums[false].self_ns + op->sums[true].self_ns);
        steady.host_ns += (double)op->sums[true].self_ns;
    }
    cJSON *list = gprof_json_add_list(analysis->document, "ops");
    gprof_octaves *octaves = &analysis->octaves;
    GPROF_TABLE_EACH (gprof_op, op, &analysis->ops) {
        if (op->sums[false].each.histogram.count || op->sums[true].each.histogram.count ||
            op->work.commands.count) {
            cJSON *out = gprof_json_add_object(list, NULL);
            gprof_json_add_text(out, "name", op->work.name);
            write_figures(self, op, &whole, octaves, out);
            gprof_series_write(&op->self_series, octaves, out, "self_per_step");
            gprof_series_write(&op->work.device_series, octaves, out, "device_per_step");
            write_figures(self, op, &steady, octaves, gprof_json_add_object(out, "steady"));
        }
    }
    gprof_json_sort(list, "self_ns", SIZE_MAX);
    gprof_json_sort(list, "device_ns", SIZE_MAX);
}

static void write_spans(ops *self, cJSON *document)
{
    double whole_ns = 0;
    GPROF_TABLE_EACH (span, row, &self->spans) {
        whole_ns += (double)row->times.total_ns;
    }
    cJSON *list = gprof_json_add_list(document, "spans");
    GPROF_TABLE_EACH (span, row, &self->spans) {
        cJSON *out = gprof_json_add_object(list, NULL);
        gprof_json_add_text(out, "name", row->row.name);
        gprof_times_write(&row->times, whole_ns, out);
    }
    gprof_json_sort(list, "total_ns", SIZE_MAX);
    gprof_table_clear(&self->spans);
}

static void finish(void *state, gprof_analysis *analysis)
{
    ops *self = state;
    gprof_tree_finish(self->tree, analysis);
    write_ops(self, analysis);
    write_spans(self, analysis->document);
    gprof_rater_free(self->rater);
}

const gprof_part gprof_ops_part = {
    .size = sizeof(ops),
    .kinds = GPROF_KIND(RANGE) | GPROF_COMMAND_KINDS | GPROF_KIND(SPAN) | GPROF_KIND(SWITCH) |
             GPROF_KIND(END) | GPROF_KIND(DEVICE) | GPROF_KIND(API) | GPROF_KIND(ALLOC),
    .begin = begin,
    .take = take,
    .finish = finish,
};
