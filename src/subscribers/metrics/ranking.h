/* The kernels, or the ops, that take the most device time, out of any number of them.
 *
 * Threads add to a table of accounts, which the writer empties at each sweep, so names that come
 * and go never fill it. A name's work goes to its own totals while it is listed, and else to those
 * of "other". Nothing ever moves between the two, so no total falls or jumps. */
#ifndef GPROF_SUBSCRIBERS_METRICS_RANKING_H
#define GPROF_SUBSCRIBERS_METRICS_RANKING_H

#include "core/record/registry.h"
#include "subscribers/metrics/account.h"

#define GPROF_RANKING_ACCOUNTS 4096
#define GPROF_RANKING_LISTED 32

/* So many names keep their totals, which go on from there if they are listed again. */
#define GPROF_RANKING_KNOWN 256

typedef struct gprof_keyed_account {
    _Atomic gprof_entry key;
    gprof_account account;
} gprof_keyed_account;

typedef struct gprof_ranked {
    uint64_t id; /* its name's hash; 0 for a free row */
    bool is_listed;
    double score; /* its recent device time in a sweep */
    gprof_balance balance;
    char name[GPROF_NAME_MAX + 1];
} gprof_ranked;

/* Zero it to begin. */
typedef struct gprof_ranking {
    _Atomic uint32_t active; /* the table that threads add to */
    _Atomic bool is_crowded; /* a key found no room since the last sweep */
    gprof_account nameless;
    gprof_keyed_account tables[2][GPROF_RANKING_ACCOUNTS];

    gprof_ranked rows[GPROF_RANKING_KNOWN]; /* these two are the writer's */
    gprof_balance other;
} gprof_ranking;

/* Takes no lock. A key of 0, or one that finds no room, gets the account of "other". */
gprof_account *gprof_ranking_account(gprof_ranking *ranking, gprof_entry key);

/* Copies a key's name, or "" if it has none. */
typedef void gprof_namer(gprof_entry key, char *name, size_t capacity);

/* For the one writer. */
void gprof_ranking_sweep(gprof_ranking *ranking, gprof_namer *name_of);

/* For a forked child. */
void gprof_ranking_clear(gprof_ranking *ranking);

#endif
