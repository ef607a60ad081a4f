/* The host's ranges by name and as a tree, with their kernels' device time; and spans. */
#include "analysis/parts/op_times.h"

#include <gprof/switches.h>
#include <math.h>

#define SPAN_LIMIT 4096

typedef struct span {
    gprof_row row;
    gprof_times times;
} span;

typedef struct ops {
    gprof_lane lane;
    gprof_table spans;
    bool may_lack_commands; /* ranges were recorded while task_time was off */
    bool uses_a_driver;
    gprof_op_times times; /* the lane's */
} ops;

static bool is_named_for_its_phase(const gprof_record *range)
{
    const char *phase =
        range->flags & GPROF_FLAG_SETS_PHASE ? gprof_phase_name(range->phase) : NULL;
    return phase && strcmp(range->name, phase) == 0;
}

static void take_range(void *state, gprof_analysis *analysis, gprof_item *item)
{
    const gprof_record *record = item->record;
    const gprof_node *node = (const gprof_node *)item->path;
    item->range =
        node->path.flags & GPROF_FLAG_CUT ? gprof_op_named(analysis, record->name) : node->op;
    gprof_op_message *message = gprof_lane_push(&((ops *)state)->lane, sizeof *message);
    message->node = node;
    message->op = item->range;
    message->step = item->step;
    message->kind = GPROF_RECORD_RANGE;
    message->is_steady = item->is_steady;
    message->range.id = record->range.id;
    message->range.parent = record->range.parent;
    message->range.origin = record->range.origin;
    message->range.start_ns = record->start_ns;
    message->range.end_ns = record->start_ns + item->ns;
    message->range.suspended_ns = record->range.suspended_ns;
    message->range.flops = record->range.flops;
    message->range.bytes = record->bytes;
    message->range.flags = record->flags;
    message->range.tid = record->tid;
    message->range.depth = record->range.depth;
    message->is_named_for_its_phase = is_named_for_its_phase(record);
}

static void take_command(void *state, gprof_analysis *analysis, gprof_item *item)
{
    (void)analysis;
    const gprof_record *record = item->record;
    gprof_op_message *message = gprof_lane_push(&((ops *)state)->lane, sizeof *message);
    message->node = (const gprof_node *)item->path;
    message->op = item->op;
    message->step = item->step;
    message->kind = (uint8_t)record->kind;
    message->is_steady = item->is_steady;
    message->command.timing =
        (gprof_timing){item->ns, record->command.weight, record->step, record->flags};
    message->command.work = item->work;
    message->command.range = record->command.range;
    message->command.parent = record->command.parent;
    message->command.correlation = record->correlation;
    if (item->kernel) {
        message->command.estimate_ns = gprof_tally_estimate(&item->kernel->commands, record);
    }
}

/* A span that a hole has cut was ended by no thread that the trace shows. */
static bool has_its_end(const gprof_record *record)
{
    return !(record->flags & GPROF_FLAG_UNFINISHED) &&
           !(record->flags & GPROF_FLAG_CUT && record->range.end_tid == 0);
}

static void take_backend(void *state, gprof_analysis *analysis, gprof_item *item)
{
    (void)analysis;
    ((ops *)state)->uses_a_driver |= item->record->backend != NULL;
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    ops *self = state;
    const gprof_record *record = item->record;
    if (record->kind == GPROF_RECORD_SWITCH) {
        self->may_lack_commands |=
            (record->switches.profiling & (GPROF_PROFILING_HOST | GPROF_PROFILING_TASK_TIME)) ==
            GPROF_PROFILING_HOST;
    } else if (record->kind == GPROF_RECORD_END) {
        gprof_rater_end_trace(self->times.rater);
        analysis->octaves.exhausted |= self->times.octaves.exhausted;
    } else if (has_its_end(record)) {
        span *row = gprof_table_by_name(&self->spans, record->name);
        gprof_times_add(&row->times, &analysis->octaves, item->ns, 1);
    }
}

static void begin(void *state, gprof_analysis *analysis)
{
    ops *self = state;
    self->spans = GPROF_TABLE(span, SPAN_LIMIT);
    self->times.steady_from_ns = &analysis->steps.steady_from_ns;
    gprof_nesting_begin(&self->times.nesting);
    self->times.tree = gprof_tree_create();
    self->times.rater = gprof_rater_create();
    gprof_lane_open(&analysis->lanes, &self->lane, sizeof(gprof_op_message), gprof_op_times_take,
                    &self->times);
    gprof_listen(analysis, self, GPROF_KIND(RANGE), take_range);
    gprof_listen(analysis, self, GPROF_COMMAND_KINDS, take_command);
    gprof_listen(analysis, self, GPROF_KIND(DEVICE) | GPROF_KIND(API) | GPROF_KIND(ALLOC),
                 take_backend);
}

static void merge_op(gprof_op *op, gprof_octaves *octaves, gprof_op *later)
{
    gprof_work_merge(&op->work, octaves, &later->work);
    gprof_series_merge(&op->self_series, octaves, &later->self_series);
    for (size_t period = 0; period < GPROF_PERIODS; period++) {
        gprof_op_sums *sums = &op->sums[period];
        gprof_times_merge(&sums->each, octaves, &later->sums[period].each);
        sums->total_ns += later->sums[period].total_ns;
        sums->self_ns += later->sums[period].self_ns;
        gprof_rates_merge(&sums->host_rates, &later->sums[period].host_rates);
    }
}

static void merge(void *state, gprof_analysis *analysis, void *later_state, gprof_analysis *from)
{
    ops *self = state;
    ops *later = later_state;
    GPROF_TABLE_EACH (gprof_op, op, &from->ops) {
        gprof_op *sum = gprof_op_in_total(op);
        merge_op(sum, &self->times.octaves, op);
        if (&sum->work.row == analysis->ops.other && &op->work.row != from->ops.other) {
            sum->self_series.is_unknown = sum->work.device_series.is_unknown = true;
        }
    }
    analysis->octaves.exhausted |= self->times.octaves.exhausted;
    gprof_tree_merge(self->times.tree, later->times.tree);
    GPROF_TABLE_EACH (span, more, &later->spans) {
        span *row = gprof_table_merge_by_name(&self->spans, &later->spans, &more->row);
        gprof_times_merge(&row->times, &analysis->octaves, &more->times);
    }
    self->may_lack_commands |= later->may_lack_commands;
    self->uses_a_driver |= later->uses_a_driver;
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
}

static void finish(void *state, gprof_analysis *analysis)
{
    ops *self = state;
    gprof_tree_finish(self->times.tree, analysis);
    write_ops(self, analysis);
    write_spans(self, analysis->document);
}

static void clear(void *state)
{
    ops *self = state;
    gprof_table_clear(&self->spans);
    gprof_nesting_clear(&self->times.nesting);
    gprof_tree_free(self->times.tree);
    gprof_rater_free(self->times.rater);
    gprof_octaves_free(&self->times.octaves);
}

const gprof_part gprof_ops_part = {
    .size = sizeof(ops),
    .kinds = GPROF_KIND(SPAN) | GPROF_KIND(SWITCH) | GPROF_KIND(END),
    .begin = begin,
    .take = take,
    .merge = merge,
    .finish = finish,
    .clear = clear,
};
