#include "analysis/diff.h"
#include "core/base/map.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Quartiles of fewer values say nothing of the noise. */
#define FEWEST_SAMPLES 4

/* A kernel or op must move at least this share of the whole, or tiny ones would fail every build.
 */
#define LEAST_SHARE 0.01

#define DIFF_NAME(kind) #kind,
const char *const gprof_diff_kind_names[] = {GPROF_DIFF_KINDS(DIFF_NAME)};

/* Either is NAN where it is not known. */
typedef struct measure {
    double value;
    double noise;
} measure;

typedef struct comparison {
    const cJSON *runs[2];
    const gprof_diff_options *options;
    cJSON *changes;
    bool per_step;
    bool whole_is_slower;
} comparison;

typedef struct row {
    gprof_diff_kind kind;
    const char *name;
    const char *what;
    measure sides[2];
    double whole; /* of which the change must be a share; 0 if any change counts */
    bool excused;
} row;

static double known(const cJSON *object, const char *path)
{
    return cJSON_GetNumberValue(gprof_json_at(object, path));
}

static double half_spread(const cJSON *quartiles, double count)
{
    const double spread = known(quartiles, "p75_ns") - known(quartiles, "p25_ns");
    return count >= FEWEST_SAMPLES ? spread / 2 : NAN;
}

static double steps_of(const cJSON *run)
{
    return gprof_json_number(run, "step_summary.count");
}

/* The median over the steps in which it ran, scaled by the share of steps in which it did. */
static measure in_a_step(const cJSON *run, const cJSON *series)
{
    const double count = gprof_json_number(series, "count");
    const double share = fmin(count / steps_of(run), 1);
    if (count == 0) {
        return (measure){NAN, NAN};
    }
    return (measure){known(series, "p50_ns") * share, half_spread(series, count) * share};
}

static measure in_all(const cJSON *item, const char *total, double count)
{
    const double noise = half_spread(item, count) / known(item, "p50_ns") * known(item, total);
    return (measure){known(item, total), noise};
}

/* A sampled kernel has no true sum for each step, only an estimate for the run. */
static measure estimated(const comparison *self, const cJSON *run, measure total, double error)
{
    const double steps = self->per_step ? steps_of(run) : 1;
    return (measure){total.value / steps, fmax(total.noise, error) / steps};
}

static measure kernel_time(const comparison *self, const cJSON *run, const cJSON *kernel)
{
    const double timed = gprof_json_number(kernel, "timed");
    if (timed == 0) {
        return (measure){NAN, NAN};
    }
    const measure total = in_all(kernel, "total_ns", timed);
    if (gprof_json_is(kernel, "estimated")) {
        return estimated(self, run, total, known(kernel, "error_ns"));
    }
    return self->per_step ? in_a_step(run, gprof_json_at(kernel, "per_step")) : total;
}

static measure op_device_time(const comparison *self, const cJSON *run, const cJSON *op)
{
    const measure total = {known(op, "device_ns"), NAN};
    if (gprof_json_is(op, "estimated")) {
        return estimated(self, run, total, known(op, "error_ns"));
    }
    return self->per_step ? in_a_step(run, gprof_json_at(op, "device_per_step")) : total;
}

static measure op_host_time(const comparison *self, const cJSON *run, const cJSON *op)
{
    return self->per_step ? in_a_step(run, gprof_json_at(op, "self_per_step"))
                          : in_all(op, "self_ns", gprof_json_number(op, "count"));
}

static const char *verdict_on(const comparison *self, const row *given, bool *is_worse)
{
    const measure *a = &given->sides[0];
    const measure *b = &given->sides[1];
    const double size = fabs(b->value - a->value);
    const bool is_memory = given->kind == gprof_diff_memory;
    if (isnan(a->value) || isnan(b->value)) {
        return isnan(a->value) ? "only in B" : "only in A";
    }
    if (size <= self->options->threshold * a->value || size < LEAST_SHARE * given->whole) {
        return "same";
    }
    if (isnan(a->noise + b->noise)) {
        return "too few samples";
    }
    if (size <= a->noise + b->noise) {
        return "within noise";
    }
    *is_worse = b->value > a->value;
    if (is_memory) {
        return *is_worse ? "larger" : "smaller";
    }
    return *is_worse ? "slower" : "faster";
}

static void add_row(const comparison *self, const row *given)
{
    const double a = given->sides[0].value;
    const double b = given->sides[1].value;
    if (isnan(a) && isnan(b)) {
        return;
    }
    bool is_worse = false;
    const char *verdict = verdict_on(self, given, &is_worse);
    const bool is_judged = (self->options->judged >> given->kind & 1) && !given->excused;
    cJSON *out = gprof_json_add_object(self->changes, NULL);
    gprof_json_add_text(out, "kind", gprof_diff_kind_names[given->kind]);
    gprof_json_add_text(out, "name", given->name);
    gprof_json_add_text(out, "measure", given->what);
    gprof_json_add_text(out, "unit", given->kind == gprof_diff_memory ? "bytes" : "ns");
    gprof_json_add_whole(out, "a", a);
    gprof_json_add_whole(out, "b", b);
    gprof_json_add_whole(out, "size", fabs(fmax(b, 0) - fmax(a, 0)));
    gprof_json_add_real(out, "change", b / a - 1);
    gprof_json_add_whole(out, "noise", given->sides[0].noise + given->sides[1].noise);
    gprof_json_add_text(out, "verdict", verdict);
    gprof_json_add_bool(out, "regression", is_worse && is_judged);
}

static bool runs_ahead(const cJSON *run)
{
    return gprof_json_is(run, "step_summary.runs_ahead");
}

/* When the host runs ahead, the device sets the pace, so the noise is taken from the device's
 * times. */
static measure step_time(const cJSON *run, bool by_mean)
{
    const cJSON *summary = gprof_json_at(run, "step_summary");
    const cJSON *varying = gprof_json_at(summary, runs_ahead(run) ? "device" : "period");
    return (measure){known(summary, by_mean ? "pace_ns" : "period.p50_ns"),
                     half_spread(varying, gprof_json_number(summary, "steady.count"))};
}

static double compare_whole(comparison *self)
{
    const bool by_mean = self->per_step && (runs_ahead(self->runs[0]) || runs_ahead(self->runs[1]));
    row whole = {
        .kind = gprof_diff_step,
        .name = self->per_step ? "a step" : "the run",
        .what = by_mean ? "wall, mean" : "wall",
    };
    for (size_t side = 0; side < 2; side++) {
        const cJSON *run = self->runs[side];
        whole.sides[side] =
            self->per_step ? step_time(run, by_mean) : (measure){known(run, "totals.wall_ns"), NAN};
    }
    add_row(self, &whole);
    const double limit = whole.sides[0].value * (1 + self->options->threshold);
    const double noise = fmax(whole.sides[0].noise + whole.sides[1].noise, 0);
    self->whole_is_slower = whole.sides[1].value > fmax(limit, whole.sides[0].value + noise);
    return whole.sides[0].value;
}

static void compare_memory(const comparison *self, const char *name, const cJSON *a, const cJSON *b)
{
    const row peak = {
        .kind = gprof_diff_memory,
        .name = name,
        .what = "peak",
        .sides = {{known(a, "peak_bytes"), 0}, {known(b, "peak_bytes"), 0}},
        .excused = gprof_json_is(self->runs[0], "memory.partial"),
    };
    if (peak.sides[0].value > 0 || peak.sides[1].value > 0) {
        add_row(self, &peak);
    }
}

/* An item of either run, and its partner in the other. */
typedef struct pair {
    gprof_map_link link;
    const cJSON *sides[2];
    bool is_ambiguous;
} pair;

typedef struct pairs {
    pair *items;
    size_t count;
} pairs;

/* Joins the unpaired items whose `key` is equal, unless either run has that key twice. */
static void join_by(pairs *all, const char *key)
{
    gprof_map table = {0};
    pair **partners = xcalloc(all->count + 1, sizeof(pair *));
    for (pair *item = all->items; item < all->items + all->count; item++) {
        const bool is_single = !item->sides[0] != !item->sides[1];
        const char *text = is_single ? gprof_json_text(item->sides[!item->sides[0]], key) : NULL;
        if (!text) {
            continue;
        }
        pair *first = gprof_map_find(&table, text, strlen(text));
        item->is_ambiguous = false;
        if (!first) {
            if (!gprof_map_add(&table, &item->link, (char *)text, strlen(text))) {
                xmalloc_failed(sizeof *item);
            }
        } else if (first->sides[0] && item->sides[1] && !partners[first - all->items]) {
            partners[first - all->items] = item;
        } else {
            first->is_ambiguous = true;
        }
    }
    gprof_map_clear(&table, NULL);
    for (size_t i = 0; i < all->count; i++) {
        if (partners[i] && !all->items[i].is_ambiguous) {
            all->items[i].sides[1] = partners[i]->sides[1];
            partners[i]->sides[1] = NULL;
        }
    }
    free(partners);
}

/* An edited kernel has a new id, so what the ids leave over is paired by name. */
static pairs pair_up(const comparison *self, const char *path)
{
    const cJSON *lists[] = {gprof_json_at(self->runs[0], path), gprof_json_at(self->runs[1], path)};
    const size_t most = (size_t)cJSON_GetArraySize(lists[0]) + (size_t)cJSON_GetArraySize(lists[1]);
    pairs all = {.items = xcalloc(most + 1, sizeof(pair))};
    for (size_t side = 0; side < 2; side++) {
        GPROF_JSON_EACH (item, lists[side]) {
            all.items[all.count++].sides[side] = item;
        }
    }
    join_by(&all, "kernel_id");
    join_by(&all, "name");
    return all;
}

static const char *name_of(const pair *item)
{
    return gprof_json_text(item->sides[!item->sides[0]], "name");
}

static void compare_list(const comparison *self, const char *path, row pattern,
                         measure (*time_of)(const comparison *, const cJSON *, const cJSON *))
{
    const pairs all = pair_up(self, path);
    for (const pair *item = all.items; item < all.items + all.count; item++) {
        pattern.name = name_of(item);
        for (size_t side = 0; side < 2; side++) {
            pattern.sides[side] = time_of(self, self->runs[side], item->sides[side]);
        }
        add_row(self, &pattern);
    }
    free(all.items);
}

static void compare_all(comparison *self)
{
    const cJSON *first = self->runs[0];
    const double wall_ns = compare_whole(self);
    const double device_ns = self->per_step ? gprof_json_number(first, "step_summary.device.p50_ns")
                                            : gprof_json_number(first, "totals.kernel_ns");
    compare_list(self, "kernels", (row){gprof_diff_kernel, .what = "device", .whole = device_ns},
                 kernel_time);
    compare_list(self, "ops", (row){gprof_diff_op, .what = "device", .whole = device_ns},
                 op_device_time);
    /* A wait that moves from one op to another slows nothing. */
    const row host = {gprof_diff_op, .what = "host", .whole = wall_ns,
                      .excused = !self->whole_is_slower};
    compare_list(self, "ops", host, op_host_time);
    gprof_json_sort(self->changes, "size", SIZE_MAX);

    compare_memory(self, "from the driver", gprof_json_at(first, "memory"),
                   gprof_json_at(self->runs[1], "memory"));
    const pairs pools = pair_up(self, "memory.pools");
    for (const pair *pool = pools.items; pool < pools.items + pools.count; pool++) {
        compare_memory(self, name_of(pool), pool->sides[0], pool->sides[1]);
    }
    free(pools.items);
}

static void add_doubt(cJSON *doubts, size_t side, const char *message)
{
    cJSON *out = gprof_json_add_object(doubts, NULL);
    gprof_json_add_text(out, "run", side ? "B" : "A");
    gprof_json_add_text(out, "message", message);
}

cJSON *gprof_diff(const cJSON *a, const cJSON *b, const gprof_diff_options *options)
{
    cJSON *document = cJSON_CreateObject();
    gprof_json_add_count(document, "gprof_diff", 1);
    cJSON *doubts = gprof_json_add_list(document, "doubts");
    comparison self = {.runs = {a, b}, .options = options};
    bool has_steps[2];
    for (size_t side = 0; side < 2; side++) {
        has_steps[side] = gprof_json_number(self.runs[side], "step_summary.steady.count") > 0;
        GPROF_JSON_EACH (doubt, gprof_json_at(self.runs[side], "quality.doubts")) {
            add_doubt(doubts, side, gprof_json_text(doubt, "message"));
        }
    }
    if (has_steps[0] != has_steps[1]) {
        add_doubt(doubts, has_steps[0], "it has no steps, so whole runs are compared");
    }
    self.per_step = has_steps[0] && has_steps[1];
    self.changes = gprof_json_add_list(document, "changes");
    compare_all(&self);

    size_t regressions = 0;
    GPROF_JSON_EACH (change, self.changes) {
        regressions += gprof_json_is(change, "regression");
    }
    gprof_json_add_bool(document, "per_step", self.per_step);
    gprof_json_add_real(document, "threshold", options->threshold);
    gprof_json_add_count(document, "regressions", regressions);
    return document;
}
