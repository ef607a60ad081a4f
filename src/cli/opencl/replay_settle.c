/* Settling a suspect: the launch runs again with every NaN and Inf in its buffers made finite. */
#include "cli/opencl/replay.h"

#include "analysis/document.h"
#include "cli/verbs.h"
#include "core/base/error.h"
#include "core/base/escape.h"
#include "subscribers/dump/format/scan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A stand-in can itself lie outside a kernel's domain, as 0 does for a logarithm. So a kernel is
 * convicted only if it fails with each. */
typedef enum stand_in {
    STAND_IN_NEIGHBOUR, /* the nearest finite value before it in its tensor, else the first */
    STAND_IN_ONE,
    STAND_IN_ZERO,
    STAND_IN_COUNT
} stand_in;

typedef struct outcome {
    uint64_t replaced;
    uint64_t written;   /* bad values of the kinds in question */
    uint64_t rewritten; /* stand-ins in the suspected tensor that the launch changed */
} outcome;

/* Positive floats rise with their bits, so a search finds 1 in any format. */
static uint64_t bits_of_one(gprof_dtype dtype)
{
    uint64_t bits = 0;
    for (unsigned bit = 8 * gprof_dtypes[dtype].bytes - 1; bit-- > 0;) {
        const uint64_t tried = bits | UINT64_C(1) << bit;
        bits = gprof_element_value(dtype, &tried, 0) <= 1 ? tried : bits;
    }
    return bits;
}

static uint64_t make_finite(const gprof_layout *layout, uint8_t *values, stand_in choice)
{
    const gprof_dtype dtype = layout->dtype;
    const size_t bytes = gprof_dtypes[dtype].bytes;
    uint64_t bits = choice == STAND_IN_ZERO ? 0 : bits_of_one(dtype);
    for (uint64_t index = 0; choice == STAND_IN_NEIGHBOUR && index < layout->count; index++) {
        if (!gprof_bad_kind_at(dtype, values, index)) {
            bits = gprof_element_bits(dtype, values, index);
            break;
        }
    }
    uint64_t replaced = 0;
    for (uint64_t index = 0; index < layout->count; index++) {
        if (gprof_bad_kind_at(dtype, values, index)) {
            memcpy(values + index * bytes, &bits, bytes);
            replaced++;
        } else if (choice == STAND_IN_NEIGHBOUR) {
            bits = gprof_element_bits(dtype, values, index);
        }
    }
    return replaced;
}

/* A tensor's values from before the launch, with stand-ins; NULL if the dump lacks them. */
static bool read_finite(const gprof_saved_dump *dump, const gprof_saved_tensor *tensor,
                        stand_in choice, void **values, uint64_t *replaced)
{
    if (gprof_saved_read_values(dump, tensor, &tensor->before, values) != GPROF_OK) {
        return false;
    }
    if (*values && gprof_dtype_is_float(tensor->layout.dtype)) {
        *replaced += make_finite(&tensor->layout, *values, choice);
    }
    return true;
}

static bool prepare(const gprof_replay *replay, stand_in choice, outcome *result)
{
    const gprof_saved_dump *dump = replay->dump;
    for (size_t i = 0; i < dump->tensor_count; i++) {
        const gprof_saved_tensor *tensor = &dump->tensors[i];
        void *values = NULL;
        if (!read_finite(dump, tensor, choice, &values, &result->replaced)) {
            return false;
        }
        if (values) {
            gprof_layout_scatter(&tensor->layout, values, gprof_replay_place(replay, tensor));
        }
        free(values);
    }
    return gprof_replay_write(replay);
}

static bool inspect(const gprof_replay *replay, const gprof_saved_tensor *tensor, stand_in choice,
                    unsigned kinds, outcome *result)
{
    const gprof_layout *layout = &tensor->layout;
    void *dumped = NULL;
    void *given = NULL;
    uint64_t replaced = 0;
    void *now = malloc(layout->bytes + 1);
    const bool ok =
        (now || gprof_replay_check(CL_OUT_OF_HOST_MEMORY, "copy an output")) &&
        gprof_saved_read_values(replay->dump, tensor, &tensor->before, &dumped) == GPROF_OK &&
        read_finite(replay->dump, tensor, choice, &given, &replaced);
    if (ok && now && dumped && given) {
        gprof_layout_gather(layout, gprof_replay_place(replay, tensor), now);
        for (uint64_t index = 0; index < layout->count; index++) {
            result->written += (gprof_bad_kind_at(layout->dtype, now, index) & kinds) != 0;
            result->rewritten += gprof_bad_kind_at(layout->dtype, dumped, index) &&
                                 gprof_element_bits(layout->dtype, now, index) !=
                                     gprof_element_bits(layout->dtype, given, index);
        }
    }
    free(dumped);
    free(given);
    free(now);
    return ok;
}

static bool try_with(gprof_replay *replay, stand_in choice, const cJSON *finding, outcome *result)
{
    const gprof_saved_dump *dump = replay->dump;
    const char *name = gprof_json_text(finding, "tensor");
    /* A -inf beside other bad values may be a mask of the kernel's own. */
    const unsigned kinds = gprof_json_number(finding, "values") == GPROF_FOUND_MINUS_INF
                               ? GPROF_FOUND_MINUS_INF
                               : GPROF_FOUND_NAN | GPROF_FOUND_PLUS_INF;
    bool ok = prepare(replay, choice, result) &&
              gprof_replay_check(gprof_replay_launch(replay), "run with finite inputs") &&
              gprof_replay_read(replay);
    for (size_t i = 0; ok && i < dump->tensor_count; i++) {
        if (name && strcmp(dump->tensors[i].name, name) == 0) {
            ok = inspect(replay, &dump->tensors[i], choice, kinds, result);
        }
    }
    return ok;
}

static void print_bad_inputs(const gprof_saved_dump *dump)
{
    const char *lead = "Running it again with finite values for the NaN and Inf in ";
    for (size_t i = 0; i < dump->tensor_count; i++) {
        const double *statistics = dump->tensors[i].before.statistics;
        if (statistics[gprof_statistic_nan] + statistics[gprof_statistic_inf] > 0) {
            fputs(lead, stdout);
            gprof_put_terminal(stdout, dump->tensors[i].name);
            lead = ", ";
        }
    }
    fputs(*lead == ',' ? ".\n" : "", stdout);
}

static int conclude(const gprof_saved_dump *dump, const cJSON *finding, const outcome *best)
{
    const double values = gprof_json_number(finding, "values");
    if (best->written > 0 && cJSON_GetArraySize(gprof_json_at(dump->tree, "unchecked")) > 0) {
        puts("Cannot tell: it writes bad values, but an unchecked input may hold them. Say what "
             "that holds with dumps.types, and dump it again.");
        return GPROF_EXIT_FINDING;
    }
    if (best->written > 0) {
        printf("Settled: it is a maker. From finite inputs it writes %" PRIu64 " %s.\n",
               best->written,
               values == GPROF_FOUND_MINUS_INF ? "-inf; if that is a mask, list it in dumps.masks"
                                               : "NaN or Inf");
    } else if (values < GPROF_FOUND_LEFT) {
        puts("Settled: it is a carrier. From finite inputs it writes no NaN or Inf.");
    } else if (best->rewritten > 0) {
        printf("Settled: it reads its output before writing it, and so carries on %" PRIu64
               " NaN that lay there. Initialise the output, or do not read it.\n",
               best->rewritten);
    } else {
        puts("Settled: it is innocent. It never touches the NaN or Inf that lay in its output.");
    }
    return GPROF_EXIT_OK;
}

int gprof_replay_settle(gprof_replay *replay)
{
    const cJSON *finding = gprof_json_at(replay->dump->tree, "overflow");
    const char *verdict = gprof_json_text(finding, "verdict");
    if (!verdict || strcmp(verdict, "made") == 0) {
        return GPROF_EXIT_OK;
    }
    print_bad_inputs(replay->dump);
    fflush(stdout);
    outcome best = {.written = UINT64_MAX};
    for (stand_in choice = 0; choice < STAND_IN_COUNT; choice++) {
        outcome result = {0};
        if (!try_with(replay, choice, finding, &result)) {
            return gprof_cli_fail(GPROF_EXIT_FINDING, "cannot tell: %s", gprof_last_error());
        }
        best.written = GPROF_MIN(best.written, result.written);
        best.rewritten = GPROF_MAX(best.rewritten, result.rewritten);
        if (result.replaced == 0) {
            break;
        }
    }
    return conclude(replay->dump, finding, &best);
}
