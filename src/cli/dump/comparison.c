#include "cli/dump/comparison.h"

#include "cli/dump/pairing.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* `subject` is NULL for a doubt about a whole run. Past the list's end, the last one stands for all
 * further reasons. Returns false, which is what the callers say of the launch. */
static bool doubt(gprof_comparison *state, char side, const gprof_subject *subject,
                  const char *reason)
{
    gprof_doubt added = {.side = side, .step = subject ? subject->step : GPROF_NO_STEP};
    gprof_text_copy(added.reason, sizeof added.reason, reason);
    gprof_text_copy(added.kernel, sizeof added.kernel, subject ? subject->kernel : "");
    size_t at = 0;
    while (at < state->doubt_count && (state->doubts[at].side != side ||
                                       strcmp(state->doubts[at].reason, added.reason) != 0)) {
        at++;
    }
    if (at >= GPROF_DOUBTS_MAX - 1) {
        at = GPROF_DOUBTS_MAX - 1;
        added.side = 0;
        gprof_text_copy(added.reason, sizeof added.reason, "further reasons");
    }
    if (at == state->doubt_count) {
        state->doubts[state->doubt_count++] = added;
    }
    state->doubts[at].launches += subject != NULL;
    return false;
}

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

/* How far a statistic can move while every value stays within its tolerance. */
static gprof_tolerance leeway(gprof_tolerance tolerance, const gprof_saved_state *values,
                              uint64_t count, size_t statistic)
{
    const double *of = values->statistics;
    const double largest = fmax(fabs(of[gprof_statistic_min]), fabs(of[gprof_statistic_max]));
    tolerance.absolute += tolerance.scaled * largest;
    if (statistic == gprof_statistic_mean) {
        tolerance.absolute += tolerance.relative * largest;
    } else if (statistic == gprof_statistic_norm) {
        tolerance.absolute *= sqrt((double)count);
    }
    const bool is_count = statistic == gprof_statistic_nan || statistic == gprof_statistic_inf;
    return is_count ? (gprof_tolerance){0} : tolerance;
}

/* What proves that two states differ: a statistic's name, "hash", or NULL. Statistics never prove
 * that they do not, since they are the same for values in another order. */
static const char *find_proof(const gprof_comparison *state, const gprof_saved_tensor *a,
                              const gprof_saved_tensor *b, bool is_after, gprof_difference *found)
{
    const gprof_saved_state *x = is_after ? &a->after : &a->before;
    const gprof_saved_state *y = is_after ? &b->after : &b->before;
    if (!gprof_dtype_is_float(a->layout.dtype) && a->layout.dtype == b->layout.dtype) {
        return x->hash != y->hash ? "hash" : NULL;
    }
    const gprof_tolerance tolerance =
        gprof_tolerance_for(state->options, a->layout.dtype, b->layout.dtype);
    const bool are_typed =
        a->layout.dtype != GPROF_DTYPE_OPAQUE && b->layout.dtype != GPROF_DTYPE_OPAQUE;
    for (size_t i = 0; are_typed && i < GPROF_STATISTIC_COUNT; i++) {
        if (!gprof_values_agree(leeway(tolerance, x, a->layout.count, i), x->statistics[i],
                                y->statistics[i])) {
            *found = (gprof_difference){.a = x->statistics[i], .b = y->statistics[i]};
            return gprof_statistic_names[i];
        }
    }
    return NULL;
}

/* For outputs whose hashes differ. That may be only in leftovers that neither launch wrote. */
static void compare_statistics(gprof_comparison *state, const gprof_saved_tensor *a,
                               const gprof_saved_tensor *b)
{
    if (a->written_count > 0 && a->written_count == b->written_count &&
        a->written_hash == b->written_hash) {
        return;
    }
    const bool is_all_written =
        a->written_count == a->layout.count && b->written_count == b->layout.count;
    const bool has_other_leftovers = !is_all_written && a->before.is_present &&
                                     b->before.is_present &&
                                     find_proof(state, a, b, false, &state->difference);
    state->mismatch =
        has_other_leftovers ? NULL : find_proof(state, a, b, true, &state->difference);
    if (state->mismatch) {
        state->tensor = a;
    } else {
        state->by_statistics++;
    }
}

static gprof_status compare_files(gprof_comparison *state, const gprof_saved_tensor *a,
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

static gprof_status compare_output(gprof_comparison *state, const gprof_saved_tensor *a,
                                   const gprof_saved_tensor *b)
{
    gprof_dtype b_dtype = GPROF_DTYPE_OPAQUE;
    state->layout = a->layout;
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

static bool shows_outputs(const gprof_saved_dump *dump)
{
    for (size_t i = 0; i < dump->tensor_count; i++) {
        if (dump->tensors[i].after.is_present) {
            return true;
        }
    }
    return dump->keeps_outputs && dump->tensor_count > 0;
}

/* Whether one side's dump holds all that its launch wrote. If not, it adds the doubt. */
static bool is_whole(gprof_comparison *state, char side, const gprof_saved_dump *dump)
{
    char reason[sizeof state->doubts->reason];
    if (dump->skipped) {
        snprintf(reason, sizeof reason, "the launch was not dumped: %s", dump->skipped);
    } else if (dump->unread_tensor) {
        snprintf(reason, sizeof reason, "a tensor was not read: %s", dump->unread_reason);
    } else if (!shows_outputs(dump)) {
        gprof_text_copy(reason, sizeof reason,
                        "the dump holds no outputs: dumps.tensors leaves them out, or gprof "
                        "knows none of the launch's tensors");
    } else {
        return true;
    }
    return doubt(state, side, &dump->subject, reason);
}

static gprof_status compare_tensors(gprof_comparison *state, bool has_all)
{
    gprof_status status = GPROF_OK;
    state->input = NULL;
    for (size_t i = 0; i < state->a.tensor_count && status == GPROF_OK; i++) {
        const gprof_saved_tensor *a = &state->a.tensors[i];
        const gprof_saved_tensor *b = counterpart(&state->a, a, &state->b);
        if (b && gprof_saved_is_input(a) && gprof_saved_is_input(b) && a->before.is_present &&
            b->before.is_present && a->before.hash != b->before.hash && !state->input) {
            state->input = a->name;
        }
        /* One driver may know that it is an input, where the other does not. */
        const bool is_in_both = b && b->after.is_present;
        if (!state->tensor && a->after.is_present &&
            (is_in_both || (has_all && !a->is_unchanged))) {
            status = compare_output(state, a, is_in_both ? b : NULL);
        }
    }
    for (size_t i = 0; has_all && !state->tensor && i < state->b.tensor_count; i++) {
        const gprof_saved_tensor *b = &state->b.tensors[i];
        const gprof_saved_tensor *a = counterpart(&state->b, b, &state->a);
        if (!gprof_saved_is_input(b) && !(a && a->after.is_present)) {
            state->tensor = b;
            state->mismatch = "layout";
        }
    }
    return status;
}

static gprof_status compare_launch(gprof_comparison *state, const gprof_run_entry *entry,
                                   bool is_overtaken)
{
    const gprof_subject *subject = &state->a.subject;
    bool is_sure = is_whole(state, 'A', &state->a);
    is_sure &= is_whole(state, 'B', &state->b);
    const uint64_t by_statistics = state->by_statistics;
    const gprof_status status = compare_tensors(state, is_sure);
    if (status != GPROF_OK || state->tensor) {
        return status;
    }
    if (state->by_statistics > by_statistics) {
        is_sure =
            doubt(state, 0, subject,
                  state->a.is_cut || state->b.is_cut
                      ? "an output's bits differ, its statistics prove nothing, and its values "
                        "did not fit dumps.max_bytes or the disk; raise that, or choose "
                        "these launches with dumps.kernels and dumps.steps"
                      : "an output's bits differ, its statistics prove nothing, and its values "
                        "were not kept; dump these launches without dumps.statistics_only");
    }
    if ((entry->has_moved || is_overtaken) &&
        entry->has_last_word != entry->partner->has_last_word) {
        is_sure = doubt(state, 0, subject,
                        "launches that write the same memory changed places, so the runs may have "
                        "left different values there");
    }
    state->agreeing += is_sure;
    state->doubtful += !is_sure;
    state->moved += is_sure && entry->has_moved;
    return GPROF_OK;
}

static gprof_status compare_runs(gprof_comparison *state)
{
    gprof_status status = GPROF_OK;
    uint64_t furthest = 0; /* in B */
    for (size_t i = 0; i < state->runs[0].count && status == GPROF_OK && !state->tensor; i++) {
        const gprof_run_entry *entry = &state->runs[0].entries[i];
        if (entry->partner) {
            gprof_saved_close(&state->a);
            gprof_saved_close(&state->b);
            if ((status = gprof_run_entry_open(entry, &state->a)) == GPROF_OK &&
                (status = gprof_run_entry_open(entry->partner, &state->b)) == GPROF_OK) {
                status = compare_launch(state, entry, entry->partner->number < furthest);
            }
            furthest = GPROF_MAX(furthest, entry->partner->number);
        }
    }
    return status;
}

gprof_status gprof_comparison_make(gprof_comparison *state, const char *a, const char *b)
{
    gprof_dump_run *runs = state->runs;
    gprof_status status = GPROF_OK;
    if ((status = gprof_dump_run_open(a, &runs[0])) != GPROF_OK ||
        (status = gprof_dump_run_open(b, &runs[1])) != GPROF_OK ||
        (status = gprof_dump_runs_pair(&runs[0], &runs[1])) != GPROF_OK) {
        return status;
    }
    for (size_t side = 0; side < 2; side++) {
        if (runs[side].incomplete[0]) {
            doubt(state, "AB"[side], NULL, runs[side].incomplete);
        }
    }
    status = compare_runs(state);
    if (status == GPROF_OK && !state->tensor && state->agreeing + state->doubt_count == 0) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "there is nothing to compare: no launch has the "
                                                "same step, op and kernel in both");
    }
    return status;
}

void gprof_comparison_close(gprof_comparison *state)
{
    gprof_saved_close(&state->a);
    gprof_saved_close(&state->b);
    gprof_dump_run_close(&state->runs[0]);
    gprof_dump_run_close(&state->runs[1]);
}
