/* A short account of what a launch was given, by which it can be found in another run. */
#ifndef GPROF_CLI_DUMP_INPUTS_H
#define GPROF_CLI_DUMP_INPUTS_H

#include "cli/dump/saved.h"

typedef struct gprof_run_inputs {
    uint64_t whole; /* hashes its values and all its tensors as they were before it */
    uint64_t read;  /* the same without those that it changed, which may have held leftovers */
    double
        profile[3]; /* sums up the statistics of the latter, for inputs that differ by rounding */
} gprof_run_inputs;

/* Whether the launch only read this tensor, as far as its dump shows. */
bool gprof_saved_is_input(const gprof_saved_tensor *tensor);

gprof_run_inputs gprof_run_inputs_of(const gprof_saved_dump *dump);

#endif
