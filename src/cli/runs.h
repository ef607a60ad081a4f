/* Finds which of the traces that a verb was given are segments of one recording. */
#ifndef GPROF_CLI_RUNS_H
#define GPROF_CLI_RUNS_H

#include <stddef.h>

/* Puts the paths of each recording together, with its segments in order, and leaves out those that
 * are named twice. Recordings stay in the order in which they were first named. */
typedef struct gprof_runs {
    const char **paths;
    size_t *starts; /* of each run in `paths`, and then their end */
    size_t count;
} gprof_runs;

gprof_runs gprof_runs_find(const char *const *paths, size_t count);
void gprof_runs_free(gprof_runs *runs);

#endif
