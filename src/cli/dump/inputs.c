#include "cli/dump/inputs.h"

#include "core/base/text.h"

#include <math.h>
#include <string.h>

bool gprof_saved_is_input(const gprof_saved_tensor *tensor)
{
    return tensor->is_unchanged || (tensor->before.is_present && !tensor->after.is_present);
}

gprof_run_inputs gprof_run_inputs_of(const gprof_saved_dump *dump)
{
    gprof_run_inputs inputs = {0};
    for (size_t i = 0; i < dump->argument_count; i++) {
        const char *hex = dump->arguments[i].hex;
        inputs.read = hex ? gprof_hash(hex, strlen(hex), inputs.read) : inputs.read;
    }
    inputs.whole = inputs.read;
    for (size_t i = 0; i < dump->tensor_count; i++) {
        const gprof_saved_tensor *tensor = &dump->tensors[i];
        const gprof_saved_state *state = tensor->is_unchanged ? &tensor->after : &tensor->before;
        inputs.whole = gprof_hash(&state->hash, sizeof state->hash, inputs.whole);
        if (!gprof_saved_is_input(tensor)) {
            continue;
        }
        inputs.read = gprof_hash(&state->hash, sizeof state->hash, inputs.read);
        const double *of = state->statistics;
        const double parts[] = {of[gprof_statistic_norm], of[gprof_statistic_min],
                                of[gprof_statistic_max]};
        for (size_t part = 0; part < GPROF_COUNT(parts); part++) {
            inputs.profile[part] += isfinite(parts[part]) ? fabs(parts[part]) : 0;
        }
    }
    return inputs;
}
