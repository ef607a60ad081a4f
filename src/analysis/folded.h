/* The report's tree as folded stacks, which flame graph tools read. */
#ifndef GPROF_ANALYSIS_FOLDED_H
#define GPROF_ANALYSIS_FOLDED_H

#include "analysis/document.h"

typedef enum gprof_folded_time {
    GPROF_FOLD_EITHER, /* the device's if any command was timed, else the host's */
    GPROF_FOLD_HOST,
    GPROF_FOLD_DEVICE
} gprof_folded_time;

/* Writes a line for each stack: its names with ";" between them, a space, and its own nanoseconds.
 * The device's stacks end in a kernel or a transfer. Returns the number of lines. */
size_t gprof_folded_write(FILE *out, const cJSON *document, gprof_folded_time time);

#endif
