#include "cli/diff_dumps.h"

#include "cli/dump/compare.h"
#include "cli/dump/run.h"
#include "cli/verbs.h"
#include "core/base/error.h"
#include "core/base/escape.h"
#include "core/base/json.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct comparison {
    const gprof_dump_diff_options *options;
    gprof_saved_dump a; /* the pair being compared, and in the end the one that differs */
    gprof_saved_dump b;
    uint64_t launches; /* that agree */
    uint64_t outputs;
    uint64_t by_statistics; /* outputs whose bits differ, and whose values were not kept */

    const gprof_saved_tensor *tensor; /* of `a`: the one that differs */
    const char *mismatch;             /* "layout", a statistic's name, or NULL for values */
    gprof_layout layout;              /* that it was compared in */
    gprof_difference difference;
    const char *input; /* one that differed already */
} comparison;

/* Names come from a driver's argument info, which the other driver may lack. */
static const gprof_saved_tensor *counterpart(const gprof_saved_dump *from,
                                             const gprof_saved_tensor *tensor,
                                             const gprof_saved_dump *in)
{
    size_t nth = 0;
    for (const gprof_saved_tensor *other = from->tensors; other < tensor; other++) {
        nth += other->argument == tensor->argument;
    }
    for (size_t i = 0; i < in->tensor_count; i++) {
        if (in->tensors[i].argument == tensor->argument && nth-- == 0) {
            return &in->tensors[i];
        }
    }
    return NULL;
}

/* An opaque tensor is read as the other side's type. */
static bool unify(gprof_layout *layout, gprof_dtype *other_dtype, const gprof_layout *other)
{
    *other_dtype = other->dtype;
    if (layout->dtype != GPROF_DTYPE_OPAQUE && other->dtype != GPROF_DTYPE_OPAQUE) {
        return layout->count == other->count;
    }
    const bool fits = layout->bytes == other->bytes;
    if (layout->dtype == GPROF_DTYPE_OPAQUE) {
        *layout = *other;
    }
    *other_dtype = layout->dtype;
    return fits;
}

static void compare_statistics(comparison *state, const gprof_saved_tensor *a,
                               const gprof_saved_tensor *b)
{
    const gprof_tolerance tolerance =
        gprof_tolerance_for(state->options, a->layout.dtype, b->layout.dtype);
    const bool are_floats =
        gprof_dtype_is_float(a->layout.dtype) && gprof_dtype_is_float(b->layout.dtype);
    for (size_t i = 0; i < GPROF_STATISTIC_COUNT; i++) {
        const double x = a->after.statistics[i];
        const double y = b->after.statistics[i];
        const bool is_count = i == gprof_statistic_nan || i == gprof_statistic_inf;
        if (are_floats && !gprof_values_agree(is_count ? (gprof_tolerance){0} : tolerance, x, y)) {
            state->tensor = a;
            state->mismatch = gprof_statistic_names[i];
            state->difference = (gprof_difference){.a = x, .b = y};
            return;
        }
    }
    if (are_floats) {
        state->by_statistics++;
    } else {
        state->tensor = a;
        state->mismatch = "hash";
    }
}

static gprof_status compare_files(comparison *state, const gprof_saved_tensor *a,
                                  const gprof_saved_tensor *b, const gprof_layout *layout,
                                  gprof_dtype b_dtype)
{
    const gprof_saved_state *const states[] = {&a->after, &a->before, &b->after, &b->before};
    void *data[GPROF_COUNT(states)] = {0};
    gprof_status status = GPROF_OK;
    for (size_t i = 0; i < GPROF_COUNT(states) && status == GPROF_OK; i++) {
        status = i < 2 ? gprof_saved_read_values(&state->a, a, states[i], &data[i])
                       : gprof_saved_read_values(&state->b, b, states[i], &data[i]);
    }
    if (status == GPROF_OK) {
        state->difference =
            gprof_compare_values(gprof_tolerance_for(state->options, layout->dtype, b_dtype),
                                 &(gprof_values){layout->dtype, data[0], data[1]},
                                 &(gprof_values){b_dtype, data[2], data[3]}, layout->count);
        state->tensor = state->difference.count > 0 ? a : NULL;
    }
    for (size_t i = 0; i < GPROF_COUNT(data); i++) {
        free(data[i]);
    }
    return status;
}

static gprof_status compare_output(comparison *state, const gprof_saved_tensor *a,
                                   const gprof_saved_tensor *b)
{
    gprof_dtype b_dtype = GPROF_DTYPE_OPAQUE;
    state->layout = a->layout;
    state->outputs++;
    if (!b || !unify(&state->layout, &b_dtype, &b->layout)) {
        state->tensor = a;
        state->mismatch = "layout";
    } else if (a->is_unchanged && b->is_unchanged) {
        return GPROF_OK;
    } else if (a->after.file && b->after.file) {
        return compare_files(state, a, b, &state->layout, b_dtype);
    } else if (a->after.hash != b->after.hash) {
        compare_statistics(state, a, b);
    }
    return GPROF_OK;
}

static bool is_input(const gprof_saved_tensor *tensor)
{
    return tensor->before.is_present && (!tensor->after.is_present || tensor->is_unchanged);
}

static gprof_status compare_launch(comparison *state)
{
    gprof_status status = GPROF_OK;
    state->input = NULL;
    for (size_t i = 0; i < state->a.tensor_count && status == GPROF_OK; i++) {
        const gprof_saved_tensor *a = &state->a.tensors[i];
        const gprof_saved_tensor *b = counterpart(&state->a, a, &state->b);
        if (b && is_input(a) && is_input(b) && a->before.hash != b->before.hash) {
            state->input = state->input ? state->input : a->name;
        }
        /* One driver may know that it is an input, where the other does not. */
        if (!state->tensor && a->after.is_present && (b ? b->after.is_present : !a->is_unchanged)) {
            status = compare_output(state, a, b);
        }
    }
    state->launches += !state->tensor;
    return status;
}

static gprof_status compare_runs(comparison *state, const gprof_dump_run *a)
{
    gprof_status status = GPROF_OK;
    for (size_t i = 0; i < a->count && status == GPROF_OK && !state->tensor; i++) {
        const gprof_run_entry *entry = &a->entries[i];
        if (entry->partner) {
            gprof_saved_close(&state->a);
            gprof_saved_close(&state->b);
            if ((status = gprof_saved_open(entry->path, &state->a)) == GPROF_OK &&
                (status = gprof_saved_open(entry->partner->path, &state->b)) == GPROF_OK) {
                status = compare_launch(state);
            }
        }
    }
    return status;
}

static size_t count_unpaired(const gprof_dump_run *run, const char **first)
{
    size_t count = 0;
    *first = NULL;
    for (size_t i = run->count; i-- > 0;) {
        if (!run->entries[i].partner) {
            *first = run->entries[i].path;
            count++;
        }
    }
    return count;
}

static void print_labelled(const char *label, const char *text, const char *rest)
{
    fputs(label, stdout);
    gprof_put_terminal(stdout, text);
    puts(rest);
}

static void print_first_difference(const comparison *state)
{
    const gprof_difference *difference = &state->difference;
    fputs("First difference: ", stdout);
    gprof_print_subject(&state->a.subject);
    printf(", after %" PRIu64 " launches that agree\n", state->launches);
    if (!state->mismatch) {
        gprof_print_difference(state->tensor->name, &state->layout, difference);
    } else if (strcmp(state->mismatch, "layout") == 0) {
        print_labelled("  ", state->tensor->name, ": it is missing from B, or has another size");
    } else {
        char rest[128] = ": its hash differs; only statistics were kept";
        if (strcmp(state->mismatch, "hash") != 0) {
            snprintf(rest, sizeof rest,
                     ": its %s is %.10g against %.10g; only statistics were kept", state->mismatch,
                     difference->a, difference->b);
        }
        print_labelled("  ", state->tensor->name, rest);
    }
    if (state->input) {
        print_labelled("  Its input ", state->input, " was already not bit-identical.");
    }
    print_labelled("  A: ", state->a.path, "");
    print_labelled("  B: ", state->b.path, "");
}

static void print_text(const comparison *state, const gprof_dump_run runs[2])
{
    if (state->tensor) {
        print_first_difference(state);
    } else {
        printf("The outputs of %" PRIu64 " launches agree.\n", state->launches);
    }
    if (state->by_statistics > 0) {
        printf("%" PRIu64 " outputs that are not bit-identical were judged by their statistics.\n",
               state->by_statistics);
    }
    for (int side = 0; side < 2; side++) {
        const char *first = NULL;
        const size_t count = count_unpaired(&runs[side], &first);
        if (count > 0) {
            printf("Launches only in %c: %zu", 'A' + side, count);
            print_labelled(", the first in ", first, "");
        }
    }
}

static void put_difference(gprof_json_writer *out, const comparison *state)
{
    const gprof_subject *subject = &state->a.subject;
    gprof_json_open(out, "first_difference", '{');
    gprof_json_put_text(out, "kernel", subject->kernel);
    gprof_json_put_text(out, "op", subject->op);
    if (subject->step != GPROF_NO_STEP) {
        gprof_json_put_count(out, "step", subject->step);
    }
    gprof_json_put_text(out, "tensor", state->tensor->name);
    gprof_json_put_text(out, "differs_in", state->mismatch ? state->mismatch : "values");
    if (!state->mismatch) {
        gprof_json_put_count(out, "count", state->difference.count);
        gprof_json_put_count(out, "index", state->difference.index);
        gprof_json_put_real(out, "largest_error", state->difference.error, DBL_DECIMAL_DIG);
    }
    if (!state->mismatch ||
        (strcmp(state->mismatch, "layout") != 0 && strcmp(state->mismatch, "hash") != 0)) {
        gprof_json_put_real(out, "a", state->difference.a, DBL_DECIMAL_DIG);
        gprof_json_put_real(out, "b", state->difference.b, DBL_DECIMAL_DIG);
    }
    gprof_json_put_text(out, "differing_input", state->input);
    gprof_json_put_text(out, "path_a", state->a.path);
    gprof_json_put_text(out, "path_b", state->b.path);
    gprof_json_close(out, '}');
}

static void print_json(const comparison *state, const gprof_dump_run runs[2])
{
    const char *first = NULL;
    gprof_json_writer out;
    gprof_json_begin_file(&out, GPROF_JSON_SPACED, stdout);
    gprof_json_open(&out, NULL, '{');
    gprof_json_put_count(&out, "agreeing", state->launches);
    gprof_json_put_count(&out, "judged_by_statistics", state->by_statistics);
    gprof_json_put_count(&out, "only_in_a", count_unpaired(&runs[0], &first));
    gprof_json_put_count(&out, "only_in_b", count_unpaired(&runs[1], &first));
    if (state->tensor) {
        put_difference(&out, state);
    } else {
        gprof_json_put_text(&out, "first_difference", NULL);
    }
    gprof_json_close(&out, '}');
    gprof_json_end(&out);
}

static gprof_status compare(comparison *state, const char *a, const char *b, gprof_dump_run runs[2])
{
    gprof_status status = GPROF_OK;
    if ((status = gprof_dump_run_open(a, &runs[0])) != GPROF_OK ||
        (status = gprof_dump_run_open(b, &runs[1])) != GPROF_OK ||
        (status = gprof_dump_runs_pair(&runs[0], &runs[1])) != GPROF_OK ||
        (status = compare_runs(state, &runs[0])) != GPROF_OK) {
        return status;
    }
    if (state->outputs > 0) {
        return GPROF_OK;
    }
    return gprof_fail(GPROF_ERROR_ARGUMENT, "there is nothing to compare: %s",
                      state->launches > 0 ? "the dumps hold no outputs"
                                          : "no launch has the same step, op and kernel in both");
}

int gprof_diff_dumps(const char *a, const char *b, const gprof_dump_diff_options *options)
{
    comparison state = {.options = options};
    gprof_dump_run runs[2] = {0};
    int exit_status = GPROF_EXIT_FINDING;
    if (compare(&state, a, b, runs) == GPROF_OK) {
        (options->json ? print_json : print_text)(&state, runs);
        if (state.launches == runs[0].count && state.launches == runs[1].count) {
            exit_status = GPROF_EXIT_OK;
        }
    } else {
        gprof_cli_fail(exit_status, "%s", gprof_last_error());
    }
    gprof_saved_close(&state.a);
    gprof_saved_close(&state.b);
    gprof_dump_run_close(&runs[0]);
    gprof_dump_run_close(&runs[1]);
    return exit_status;
}
