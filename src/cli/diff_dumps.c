#include "cli/diff_dumps.h"

#include "cli/dump/comparison.h"
#include "cli/verbs.h"
#include "core/base/error.h"
#include "core/base/escape.h"
#include "core/base/json.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

typedef enum outcome {
    AGREE,
    DIFFER,
    CANNOT_TELL
} outcome;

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

/* A launch that one run lacks is a difference only if that run is complete. */
static outcome outcome_of(const gprof_comparison *state)
{
    const char *first = NULL;
    bool differs = state->tensor != NULL;
    for (size_t side = 0; side < 2; side++) {
        differs |= count_unpaired(&state->runs[side], &first) > 0 &&
                   !state->runs[1 - side].incomplete[0] && state->doubtful == 0;
    }
    return differs ? DIFFER : state->doubt_count > 0 ? CANNOT_TELL : AGREE;
}

static void print_labelled(const char *label, const char *text, const char *rest)
{
    fputs(label, stdout);
    gprof_put_terminal(stdout, text);
    puts(rest);
}

static void print_first_difference(const gprof_comparison *state)
{
    const gprof_difference *difference = &state->difference;
    fputs("First difference: ", stdout);
    gprof_print_subject(&state->a.subject);
    printf(", after %" PRIu64 " launches that agree\n", state->agreeing);
    if (!state->mismatch) {
        gprof_print_difference(state->tensor->name, &state->layout, difference);
    } else if (strcmp(state->mismatch, "layout") == 0) {
        print_labelled("  ", state->tensor->name,
                       ": it is an output in only one run, or has another size");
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
    if (state->a.is_shared || state->b.is_shared) {
        puts("  It was read at the two ends of a replay, where another command may have written "
             "it.");
    }
    print_labelled("  A: ", state->a.path, "");
    print_labelled("  B: ", state->b.path, "");
}

static void print_doubt(const gprof_doubt *doubt)
{
    fputs(doubt->side == 'A'   ? "  In A, "
          : doubt->side == 'B' ? "  In B, "
                               : "  In both, ",
          stdout);
    gprof_put_terminal(stdout, doubt->reason);
    if (doubt->launches > 0) {
        printf(". Launches: %" PRIu64 ", the first ", doubt->launches);
        gprof_print_subject(&(gprof_subject){.kernel = doubt->kernel, .step = doubt->step});
    }
    puts(".");
}

static void print_text(const gprof_comparison *state)
{
    const outcome found = outcome_of(state);
    if (state->tensor) {
        print_first_difference(state);
    } else if (found == CANNOT_TELL) {
        printf("Cannot tell whether the runs differ. Launches compared whole, with no difference: "
               "%" PRIu64 ".\n",
               state->agreeing);
    } else if (found == DIFFER) {
        printf("The runs differ in what they launched. Where they have the same, the outputs of "
               "%" PRIu64 " launches agree.\n",
               state->agreeing);
    } else {
        printf("The outputs of %" PRIu64 " launches agree.\n", state->agreeing);
    }
    if (state->moved > 0) {
        printf("%" PRIu64 " launches changed places, and were paired by their inputs.\n",
               state->moved);
    }
    if (state->doubt_count > 0) {
        puts(state->tensor && state->doubtful > 0
                 ? "The runs may have parted earlier, since gprof could not compare everything:"
                 : "gprof could not compare everything:");
    }
    for (size_t i = 0; i < state->doubt_count; i++) {
        print_doubt(&state->doubts[i]);
    }
    for (int side = 0; side < 2; side++) {
        const char *first = NULL;
        const size_t count = count_unpaired(&state->runs[side], &first);
        if (count > 0) {
            printf("Launches only in %c: %zu", 'A' + side, count);
            print_labelled(", the first in ", first, "");
        }
        if (state->runs[side].is_unvouched) {
            printf("%c is from an earlier gprof, which did not record the launches that it left "
                   "out.\n",
                   'A' + side);
        }
    }
}

static void put_difference(gprof_json_writer *out, const gprof_comparison *state)
{
    const gprof_subject *subject = &state->a.subject;
    gprof_json_open(out, "first_difference", '{');
    gprof_json_put_text(out, "kernel", subject->kernel);
    gprof_json_put_text(out, "op", subject->op);
    gprof_json_put_text(out, "ranges", subject->ranges ? subject->ranges : subject->op);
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
    gprof_json_put_bool(out, "shared_in_replay", state->a.is_shared || state->b.is_shared);
    gprof_json_put_text(out, "path_a", state->a.path);
    gprof_json_put_text(out, "path_b", state->b.path);
    gprof_json_close(out, '}');
}

static void put_doubt(gprof_json_writer *out, const gprof_doubt *doubt)
{
    gprof_json_open(out, NULL, '{');
    gprof_json_put_text(out, "run", doubt->side == 'A' ? "a" : doubt->side == 'B' ? "b" : "both");
    gprof_json_put_text(out, "reason", doubt->reason);
    if (doubt->launches > 0) {
        gprof_json_put_count(out, "launches", doubt->launches);
        gprof_json_put_text(out, "first_kernel", doubt->kernel);
    }
    if (doubt->step != GPROF_NO_STEP) {
        gprof_json_put_count(out, "first_step", doubt->step);
    }
    gprof_json_close(out, '}');
}

static void print_json(const gprof_comparison *state)
{
    static const char *const outcomes[] = {"agree", "differ", "cannot_tell"};
    const char *first = NULL;
    gprof_json_writer out;
    gprof_json_begin_file(&out, GPROF_JSON_SPACED, stdout);
    gprof_json_open(&out, NULL, '{');
    gprof_json_put_text(&out, "verdict", outcomes[outcome_of(state)]);
    gprof_json_put_count(&out, "agreeing", state->agreeing);
    gprof_json_put_count(&out, "moved", state->moved);
    gprof_json_put_count(&out, "judged_by_statistics", state->by_statistics);
    gprof_json_put_count(&out, "only_in_a", count_unpaired(&state->runs[0], &first));
    gprof_json_put_count(&out, "only_in_b", count_unpaired(&state->runs[1], &first));
    gprof_json_open(&out, "not_compared", '[');
    for (size_t i = 0; i < state->doubt_count; i++) {
        put_doubt(&out, &state->doubts[i]);
    }
    gprof_json_close(&out, ']');
    if (state->tensor) {
        put_difference(&out, state);
    } else {
        gprof_json_put_text(&out, "first_difference", NULL);
    }
    gprof_json_close(&out, '}');
    gprof_json_end(&out);
}

int gprof_diff_dumps(const char *a, const char *b, const gprof_dump_diff_options *options)
{
    gprof_comparison state = {.options = options};
    int exit_status = GPROF_EXIT_FINDING;
    if (gprof_comparison_make(&state, a, b) == GPROF_OK) {
        (options->json ? print_json : print_text)(&state);
        exit_status = outcome_of(&state) == AGREE ? GPROF_EXIT_OK : GPROF_EXIT_FINDING;
    } else {
        gprof_cli_fail(exit_status, "%s", gprof_last_error());
    }
    gprof_comparison_close(&state);
    return exit_status;
}
