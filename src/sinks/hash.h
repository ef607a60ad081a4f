/* uthash as the sinks use it: an item that could not be added has a NULL `hh.tbl`. */
#ifndef GPROF_SINKS_HASH_H
#define GPROF_SINKS_HASH_H

#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* Empties a table, and gives each item to `release`, oldest first. */
#define GPROF_HASH_RELEASE(head, release)                    \
    do {                                                     \
        __typeof__(head) hash_item = (head);                 \
        HASH_CLEAR(hh, head);                                \
        while (hash_item) {                                  \
            __typeof__(head) hash_next = hash_item->hh.next; \
            release(hash_item);                              \
            hash_item = hash_next;                           \
        }                                                    \
    } while (0)

#endif
