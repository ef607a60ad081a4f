/* Driver calls, the host's stalls inside the driver, and counters. */
#include "analysis/parts.h"
#include "core/record/wire.h"
#include "reader/traits.h"

#include <gprof/call.h>

#define STALL_LIMIT 4096
#define COUNTER_LIMIT 1024
#define HOST_BUFFER_LIMIT 16384

typedef struct function {
    gprof_row row;
    gprof_times times[GPROF_PERIODS];
    uint64_t failed[GPROF_PERIODS];
    uint32_t traits;
    uint64_t errors; /* failures other than a query's "there is none" */
    cJSON *first_failure;
    cJSON *first_error;
    cJSON *replacement;
} function;

typedef struct stall {
    gprof_row row;
    uint32_t cause;
    const char *name;
    const gprof_op *op;
    uint64_t count;
    uint64_t total_ns;
    uint64_t max_ns;
} stall;

typedef struct counter {
    gprof_row row;
    const char *unit;
    bool is_delta;
    uint64_t samples;
    int64_t min;
    int64_t max;
    double sum;
} counter;

typedef struct calls {
    gprof_table functions;
    gprof_table stalls;
    gprof_table counters;
    gprof_table host_buffers; /* by handle: those that the host's memory backs */
    uint64_t host_arguments;
    const gprof_op *host_argument_op;
} calls;

static cJSON *describe_failure(const gprof_analysis *analysis, const gprof_record *record)
{
    char result[128];
    if (gprof_call_format(record, GPROF_CALL_RESULT, GPROF_CALL_TEXT, result, sizeof result) == 0) {
        snprintf(result, sizeof result, "%lld", (long long)record->call.status);
    }
    cJSON *failure = cJSON_CreateObject();
    gprof_json_add_text(failure, "result", result);
    gprof_json_add_bool(failure, "found_nothing", gprof_call_found_nothing(record));
    gprof_write_place(analysis, record, failure);
    return failure;
}

static cJSON *describe_replacement(const gprof_record *record)
{
    const gprof_call_successor successor = gprof_call_successor_of(record);
    if (!successor.name) {
        return cJSON_CreateNull();
    }
    cJSON *out = cJSON_CreateObject();
    gprof_json_add_text(out, "name", successor.name);
    gprof_json_add_text(out, "api", successor.api);
    gprof_json_add_text(out, "since", successor.since);
    gprof_json_add_text(out, "common_version", successor.common_version);
    return out;
}

static bool passes_a_host_buffer(calls *self, const gprof_record *record)
{
    uint64_t handle = 0;
    return gprof_call_numbers(record, gprof_call_kernel_argument(record), &handle, 1) == 1 &&
           gprof_table_find(&self->host_buffers, handle, 0, 0);
}

static void take_call(void *state, gprof_analysis *analysis, gprof_item *item)
{
    calls *self = state;
    const gprof_record *record = item->record;
    const uint64_t count = GPROF_MAX(record->count, 1);
    function *row = gprof_table_by_name(&self->functions, record->name);
    gprof_times_add(&row->times[item->is_steady], &analysis->octaves, item->ns, count);
    row->traits |= record->call.traits;
    row->replacement = row->replacement ? row->replacement : describe_replacement(record);
    if (record->call.traits & GPROF_CALL_POLLS) {
        gprof_step_habit(item->step, gprof_habit_polls, item->op, count, item->ns);
    }
    if (record->flags & GPROF_FLAG_FAILED) {
        row->failed[item->is_steady] += count;
        row->first_failure =
            row->first_failure ? row->first_failure : describe_failure(analysis, record);
        if (!gprof_call_found_nothing(record)) {
            row->errors += count;
            row->first_error =
                row->first_error ? row->first_error : describe_failure(analysis, record);
        }
    } else if (gprof_table_count(&self->host_buffers) && passes_a_host_buffer(self, record)) {
        self->host_arguments++;
        self->host_argument_op = item->op;
    }
}

static void name_stall(stall *row, uint32_t cause, const char *name, const gprof_op *op)
{
    if (GPROF_UNLIKELY(row->count == 0)) {
        row->cause = row->row.name ? GPROF_STALL_COUNT : cause;
        row->name = row->row.name ? row->row.name : name;
        row->op = row->row.name ? NULL : op;
    }
}

static void take_stall(void *state, gprof_analysis *analysis, gprof_item *item)
{
    calls *self = state;
    const uint32_t cause = item->record->stall.cause;
    const char *name = gprof_keep(analysis, item->record->name);
    stall *row = gprof_table_by_key(&self->stalls, cause, (uintptr_t)name, (uintptr_t)item->op);
    name_stall(row, cause, name, item->op);
    row->count++;
    row->total_ns += item->ns;
    row->max_ns = GPROF_MAX(row->max_ns, item->ns);
    const gprof_habit_kind habit = cause == GPROF_STALL_BUILD        ? gprof_habit_builds
                                   : cause == GPROF_STALL_ALLOCATION ? gprof_habit_allocations
                                                                     : gprof_habit_stalls;
    gprof_step_habit(item->step, habit, item->op, 1, item->ns);
}

static void take_counter(void *state, gprof_analysis *analysis, gprof_item *item)
{
    calls *self = state;
    const gprof_record *record = item->record;
    const int64_t value = record->counter.value;
    counter *row = gprof_table_by_name(&self->counters, record->name);
    row->unit = gprof_keep(analysis, record->counter.unit);
    row->is_delta = record->flags & GPROF_FLAG_DELTA;
    row->min = row->samples ? GPROF_MIN(row->min, value) : value;
    row->max = row->samples ? GPROF_MAX(row->max, value) : value;
    row->sum += (double)value;
    row->samples++;
}

static void take_memory(void *state, gprof_analysis *analysis, gprof_item *item)
{
    (void)analysis;
    calls *self = state;
    const gprof_record *record = item->record;
    const uint64_t handle = record->memory.address;
    if (record->memory.pool_id != 0) {
        return;
    }
    if (record->kind == GPROF_RECORD_ALLOC && record->flags & GPROF_FLAG_HOST_MEMORY) {
        gprof_table_by_key(&self->host_buffers, handle, 0, 0);
    } else if (gprof_table_count(&self->host_buffers)) {
        gprof_row *row = gprof_table_find(&self->host_buffers, handle, 0, 0);
        if (row) {
            gprof_table_remove(&self->host_buffers, row);
        }
    }
}

static void begin(void *state, gprof_analysis *analysis)
{
    calls *self = state;
    self->functions = GPROF_TABLE(function, GPROF_FUNCTION_LIMIT);
    self->stalls = GPROF_TABLE(stall, STALL_LIMIT);
    self->counters = GPROF_TABLE(counter, COUNTER_LIMIT);
    self->host_buffers = GPROF_TABLE(gprof_row, HOST_BUFFER_LIMIT);
    gprof_listen(analysis, self, GPROF_KIND(API), take_call);
    gprof_listen(analysis, self, GPROF_KIND(STALL), take_stall);
    gprof_listen(analysis, self, GPROF_KIND(COUNTER), take_counter);
    gprof_listen(analysis, self, GPROF_KIND(ALLOC) | GPROF_KIND(FREE), take_memory);
}

static void keep_first(cJSON **first, const cJSON *later)
{
    *first = *first ? *first : cJSON_Duplicate(later, true);
}

static void merge_function(function *row, gprof_octaves *octaves, const function *later)
{
    for (size_t period = 0; period < GPROF_PERIODS; period++) {
        gprof_times_merge(&row->times[period], octaves, &later->times[period]);
        row->failed[period] += later->failed[period];
    }
    row->traits |= later->traits;
    row->errors += later->errors;
    keep_first(&row->first_failure, later->first_failure);
    keep_first(&row->first_error, later->first_error);
    keep_first(&row->replacement, later->replacement);
}

static void merge_stall(calls *self, gprof_analysis *analysis, stall *later)
{
    const char *name = gprof_keep(analysis, later->name);
    const gprof_op *op = gprof_op_in_total(later->op);
    stall *row = gprof_table_merge_by_key(&self->stalls, &later->row, later->cause, (uintptr_t)name,
                                          (uintptr_t)op);
    name_stall(row, later->cause, name, op);
    row->count += later->count;
    row->total_ns += later->total_ns;
    row->max_ns = GPROF_MAX(row->max_ns, later->max_ns);
}

static void merge_counter(counter *row, gprof_analysis *analysis, const counter *later)
{
    row->unit = gprof_keep(analysis, later->unit);
    row->is_delta = later->is_delta;
    row->min = row->samples ? GPROF_MIN(row->min, later->min) : later->min;
    row->max = row->samples ? GPROF_MAX(row->max, later->max) : later->max;
    row->sum += later->sum;
    row->samples += later->samples;
}

static void merge(void *state, gprof_analysis *analysis, void *later_state, gprof_analysis *from)
{
    (void)from;
    calls *self = state;
    calls *later = later_state;
    GPROF_TABLE_EACH (function, more, &later->functions) {
        merge_function(gprof_table_merge_by_name(&self->functions, &later->functions, &more->row),
                       &analysis->octaves, more);
    }
    GPROF_TABLE_EACH (stall, more, &later->stalls) {
        merge_stall(self, analysis, more);
    }
    GPROF_TABLE_EACH (counter, more, &later->counters) {
        merge_counter(gprof_table_merge_by_name(&self->counters, &later->counters, &more->row),
                      analysis, more);
    }
    if (later->host_arguments) {
        self->host_arguments += later->host_arguments;
        self->host_argument_op = gprof_op_in_total(later->host_argument_op);
    }
}

static void add_copy(cJSON *object, const char *key, const cJSON *item)
{
    gprof_json_add(object, key, item ? cJSON_Duplicate(item, true) : cJSON_CreateNull());
}

static void write_functions(calls *self, gprof_analysis *analysis)
{
    cJSON *document = analysis->document;
    uint64_t steady_ns = 0;
    uint64_t count = 0;
    uint64_t total_ns = 0;
    GPROF_TABLE_EACH (function, row, &self->functions) {
        count += row->times[false].histogram.count + row->times[true].histogram.count;
        total_ns += row->times[false].total_ns + row->times[true].total_ns;
        steady_ns += row->times[true].total_ns;
    }
    cJSON *totals = gprof_json_at(document, "totals");
    gprof_json_add_count(totals, "calls", count);
    gprof_json_add_count(totals, "call_ns", total_ns);

    cJSON *list = gprof_json_add_list(document, "api");
    GPROF_TABLE_EACH (function, row, &self->functions) {
        cJSON *out = gprof_json_add_object(list, NULL);
        gprof_json_add_text(out, "name", row->row.name);
        const gprof_times whole =
            gprof_times_merged(&row->times[false], &row->times[true], &analysis->octaves);
        gprof_times_write(&whole, (double)total_ns, out);
        gprof_json_add_bool(out, "deprecated", row->traits & GPROF_CALL_DEPRECATED);
        add_copy(out, "replacement", row->replacement);
        gprof_json_add_count(out, "failed", row->failed[false] + row->failed[true]);
        add_copy(out, "first_failure", row->first_failure);
        gprof_json_add_count(out, "errors", row->errors);
        add_copy(out, "first_error", row->first_error);
        cJSON *steady = gprof_json_add_object(out, "steady");
        gprof_times_write(&row->times[true], (double)steady_ns, steady);
        gprof_json_add_count(steady, "failed", row->failed[true]);
    }
    gprof_json_sort(list, "total_ns", SIZE_MAX);

    cJSON *arguments = gprof_json_add_object(document, "host_memory_arguments");
    gprof_json_add_count(arguments, "count", self->host_arguments);
    gprof_json_add_text(arguments, "op", gprof_op_name(self->host_argument_op));
}

static void finish(void *state, gprof_analysis *analysis)
{
    static const char *const causes[] = {
        [GPROF_STALL_WAIT] = "wait",
        [GPROF_STALL_TRANSFER] = "transfer",
        [GPROF_STALL_BUILD] = "build",
        [GPROF_STALL_ALLOCATION] = "allocation",
    };
    calls *self = state;
    write_functions(self, analysis);

    cJSON *list = gprof_json_add_list(analysis->document, "stalls");
    GPROF_TABLE_EACH (stall, row, &self->stalls) {
        cJSON *out = gprof_json_add_object(list, NULL);
        gprof_json_add_text(out, "cause",
                            row->cause < GPROF_STALL_COUNT ? causes[row->cause] : NULL);
        gprof_json_add_text(out, "name", row->name);
        gprof_json_add_text(out, "op", gprof_op_name(row->op));
        gprof_json_add_count(out, "count", row->count);
        gprof_json_add_count(out, "total_ns", row->total_ns);
        gprof_json_add_count(out, "max_ns", row->max_ns);
    }
    gprof_json_sort(list, "total_ns", SIZE_MAX);

    list = gprof_json_add_list(analysis->document, "counters");
    GPROF_TABLE_EACH (counter, row, &self->counters) {
        cJSON *out = gprof_json_add_object(list, NULL);
        gprof_json_add_text(out, "name", row->row.name);
        gprof_json_add_text(out, "unit", row->unit);
        gprof_json_add_bool(out, "delta", row->is_delta);
        gprof_json_add_count(out, "samples", row->samples);
        gprof_json_add_whole(out, "min", (double)row->min);
        gprof_json_add_real(out, "mean", row->sum / (double)row->samples);
        gprof_json_add_whole(out, "max", (double)row->max);
    }
}

static void clear(void *state)
{
    calls *self = state;
    GPROF_TABLE_EACH (function, row, &self->functions) {
        cJSON_Delete(row->first_failure);
        cJSON_Delete(row->first_error);
        cJSON_Delete(row->replacement);
    }
    gprof_table_clear(&self->functions);
    gprof_table_clear(&self->stalls);
    gprof_table_clear(&self->counters);
    gprof_table_clear(&self->host_buffers);
}

const gprof_part gprof_calls_part = {
    .size = sizeof(calls),
    .begin = begin,
    .merge = merge,
    .finish = finish,
    .clear = clear,
};
