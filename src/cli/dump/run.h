/* One run's `data` and `host` dumps, from its folders and its journal, in the order of their
 * launches. */
#ifndef GPROF_CLI_DUMP_RUN_H
#define GPROF_CLI_DUMP_RUN_H

#include "cli/dump/inputs.h"

#define GPROF_RUN_DUMPS_MAX 1000000

#define GPROF_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef struct gprof_run_entry {
    char *path;  /* of its folder, or of the journal */
    long offset; /* of its line in the journal, or -1 */
    uint64_t number;
    uint64_t identity; /* hashes its step, op and kernel */
    gprof_run_inputs inputs;
    bool has_last_word; /* it wrote memory that no later launch was given */
    bool has_moved;     /* its partner has another place among the launches of this identity */
    struct gprof_run_entry *partner;
} gprof_run_entry;

typedef struct gprof_dump_run {
    gprof_run_entry *entries;
    size_t count;
    bool is_unvouched;    /* its version of gprof kept no journal */
    char incomplete[256]; /* why launches may be missing from the entries, or empty */
} gprof_dump_run;

/* `folder` holds the dumps, or is one. Close the run afterwards, whatever the result.
 * Errors: gprof_saved_open()'s, and ARGUMENT (it holds none, or those of several runs). */
gprof_status gprof_dump_run_open(const char *folder, gprof_dump_run *run);
void gprof_dump_run_close(gprof_dump_run *run);

/* As gprof_saved_open(). */
gprof_status gprof_run_entry_open(const gprof_run_entry *entry, gprof_saved_dump *dump);

#endif
