/* The latest durations of each kind of step or span, against which a slow one shows.
 *
 * A table has a fixed size, and a new kind replaces one that has long been absent. Threads share it
 * without a lock: a race can at worst lose one duration, or give it to another kind. */
#ifndef GPROF_SUBSCRIBERS_PEERS_H
#define GPROF_SUBSCRIBERS_PEERS_H

#include "core/record/thread.h"

#define GPROF_PEER_COUNT 32
#define GPROF_PEER_KINDS 256

/* Two things are of one kind if both of these are equal. */
typedef struct gprof_peer_kind {
    uint64_t work; /* a hash of a step's launches, or of a span's name */
    gprof_name_set ranges;
} gprof_peer_kind;

typedef struct gprof_peers {
    _Atomic uint64_t hash; /* of its whole kind */
    _Atomic uint64_t work;
    _Atomic uint64_t ranges[GPROF_NAME_SET_WORDS];
    _Atomic uint64_t used_at; /* the table's count at its last use; 0 while it is empty */
    _Atomic uint64_t count;
    _Atomic uint64_t ns[GPROF_PEER_COUNT];
} gprof_peers;

typedef struct gprof_peer_table {
    _Atomic uint64_t count;
    gprof_peers kinds[GPROF_PEER_KINDS];
} gprof_peer_table;

void gprof_peers_clear(gprof_peer_table *table);

/* Adds a duration. If it is more than `factor` times its peers' median, returns that, else 0. */
uint64_t gprof_peers_judge(gprof_peer_table *table, const gprof_peer_kind *kind, uint64_t ns,
                           double factor);

#endif
