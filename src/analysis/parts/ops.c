/* The host's ranges by name, with their kernels' device time; and spans. */
#include "analysis/parts/paths.h"

#include <math.h>

#define THREAD_LIMIT 4096
#define SPAN_LIMIT 4096
#define DEPTH_LIMIT 128

/* A range ends after its children. So a stack can hold, for each parent that is still open, the
 * time of its children so far. */
typedef struct thread {
    gprof_row row;
    size_t depth;
    struct {
        uint64_t parent;
        uint64_t ns;
    } children[DEPTH_LIMIT];
} thread;

typedef struct span {
    gprof_row row;
    gprof_times times;
} span;

typedef struct ops {
    gprof_table threads;
    gprof_table spans;
    gprof_nodes *nodes;
} ops;

static void begin(void *state, gprof_analysis *analysis)
{
    ops *self = state;
    analysis->nodes = self->nodes = gprof_nodes_create();
    self->threads = GPROF_TABLE(thread, THREAD_LIMIT);
    self->spans = GPROF_TABLE(span, SPAN_LIMIT);
}

static uint64_t self_time(thread *owner, const gprof_record_range *range, uint64_t ns)
{
    uint64_t inside = 0;
    if (owner->depth && owner->children[owner->depth - 1].parent == range->id) {
        inside = owner->children[--owner->depth].ns;
    }
    if (range->parent == 0) {
        owner->depth = 0;
    } else if (owner->depth && owner->children[owner->depth - 1].parent == range->parent) {
        owner->children[owner->depth - 1].ns += ns;
    } else if (owner->depth < DEPTH_LIMIT) {
        owner->children[owner->depth].parent = range->parent;
        owner->children[owner->depth++].ns = ns;
    }
    return ns - GPROF_MIN(inside, ns);
}

static bool is_named_for_its_phase(const gprof_record *range)
{
    const char *phase =
        range->flags & GPROF_FLAG_SETS_PHASE ? gprof_phase_name(range->phase) : NULL;
    return phase && strcmp(range->name, phase) == 0;
}

static void take_range(ops *self, gprof_analysis *analysis, gprof_item *item)
{
    const gprof_record *record = item->record;
    gprof_op *op = item->range = gprof_op_named(analysis, record->name);
    thread *owner = gprof_table_by_key(&self->threads, record->tid, 0, 0);
    const uint64_t self_ns = self_time(owner, &record->range, item->ns);
    gprof_times_add(&op->host, &analysis->octaves, item->ns, 1);
    op->self_ns += self_ns;

    gprof_step *step = item->step;
    step->sums.host_ns[record->phase < GPROF_PHASE_COUNT ? record->phase : 0] += self_ns;
    if (op->is_collective) {
        step->sums.collective_ns += self_ns;
    }
    if (step->serial) {
        const uint64_t ns =
            gprof_series_add(&op->self_series, &analysis->octaves, step->serial, self_ns);
        if (!op->is_collective && !is_named_for_its_phase(record)) {
            gprof_step_lead(step->ops, (gprof_leader){op->work.name, &op->self_series, ns});
        }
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
    if (record->kind == GPROF_RECORD_RANGE) {
        take_range(self, analysis, item);
    } else if (record->kind == GPROF_RECORD_KERNEL && item->op) {
        gprof_tally_add(&item->op->work.commands, record);
        if (item->step->serial && record->flags & (GPROF_FLAG_TIMED | GPROF_FLAG_SAMPLED_OUT)) {
            gprof_series_add(&item->op->work.device_series, &analysis->octaves, item->step->serial,
                             gprof_tally_estimate(&item->kernel->commands, record));
        }
    } else if (record->kind == GPROF_RECORD_SPAN && has_its_end(record)) {
        span *row = gprof_table_by_name(&self->spans, record->name);
        gprof_times_add(&row->times, &analysis->octaves, item->ns, 1);
    } else if (record->kind == GPROF_RECORD_END) {
        gprof_table_clear(&self->threads);
        gprof_nodes_end_trace(self->nodes);
    }
}

static void write_op(gprof_op *op, gprof_analysis *analysis, double host_ns, cJSON *out)
{
    const gprof_tally *commands = &op->work.commands;
    const double kernel_ns = gprof_json_number(analysis->document, "totals.kernel_ns");
    const double device_ns = commands->timed ? (double)gprof_tally_total(commands) : NAN;
    gprof_json_add_text(out, "name", op->work.name);
    gprof_times_write(&op->host, host_ns, out);
    gprof_json_add_count(out, "self_ns", op->self_ns);
    gprof_json_add_count(out, "launches", commands->count);
    gprof_json_add_whole(out, "device_ns", device_ns);
    gprof_json_add_real(out, "device_share", device_ns / kernel_ns);
    gprof_json_add_bool(out, "estimated", commands->sampled_out > 0);
    gprof_json_add_whole(out, "error_ns", gprof_tally_error(commands));
    gprof_write_rates(&op->work, out);
    gprof_series_write(&op->self_series, &analysis->octaves, out, "self_per_step");
    gprof_series_write(&op->work.device_series, &analysis->octaves, out, "device_per_step");
}

static void finish(void *state, gprof_analysis *analysis)
{
    ops *self = state;
    double whole_ns = 0;
    GPROF_TABLE_EACH (gprof_op, op, &analysis->ops) {
        whole_ns += (double)op->self_ns;
    }
    cJSON *list = gprof_json_add_list(analysis->document, "ops");
    GPROF_TABLE_EACH (gprof_op, op, &analysis->ops) {
        if (op->host.histogram.count || op->work.commands.count) {
            write_op(op, analysis, whole_ns, gprof_json_add_object(list, NULL));
        }
    }
    gprof_json_sort(list, "self_ns", SIZE_MAX);
    gprof_json_sort(list, "device_ns", SIZE_MAX);

    whole_ns = 0;
    GPROF_TABLE_EACH (span, row, &self->spans) {
        whole_ns += (double)row->times.total_ns;
    }
    list = gprof_json_add_list(analysis->document, "spans");
    GPROF_TABLE_EACH (span, row, &self->spans) {
        cJSON *out = gprof_json_add_object(list, NULL);
        gprof_json_add_text(out, "name", row->row.name);
        gprof_times_write(&row->times, whole_ns, out);
    }
    gprof_json_sort(list, "total_ns", SIZE_MAX);
    gprof_table_clear(&self->spans);
}

static void clear(void *state)
{
    gprof_nodes_free(((ops *)state)->nodes);
}

const gprof_part gprof_ops_part = {
    .size = sizeof(ops),
    .kinds = GPROF_KIND(RANGE) | GPROF_KIND(KERNEL) | GPROF_KIND(SPAN) | GPROF_KIND(END),
    .begin = begin,
    .take = take,
    .finish = finish,
    .clear = clear,
};
