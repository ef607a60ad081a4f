/* One run's `data` and `host` dumps, in the order of their launches. */
#ifndef GPROF_CLI_DUMP_RUN_H
#define GPROF_CLI_DUMP_RUN_H

#include "cli/dump/saved.h"

#define GPROF_RUN_DUMPS_MAX 1000000

typedef struct gprof_run_entry {
    char *path;
    uint64_t number;
    uint64_t identity; /* hashes its step, op and kernel */
    const struct gprof_run_entry *partner;
} gprof_run_entry;

typedef struct gprof_dump_run {
    gprof_run_entry *entries;
    size_t count;
} gprof_dump_run;

/* `folder` holds the dumps, or is one. Close the run afterwards, whatever the result.
 * Errors: gprof_saved_open()'s, and ARGUMENT (it holds none, or those of several runs). */
gprof_status gprof_dump_run_open(const char *folder, gprof_dump_run *run);
void gprof_dump_run_close(gprof_dump_run *run);

/* Pairs the nth launch of a kernel in an op and step with the other run's. Errors: LIMIT. */
gprof_status gprof_dump_runs_pair(gprof_dump_run *a, gprof_dump_run *b);

#endif
