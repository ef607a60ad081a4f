/* For the files that do not use core/base/map.h yet. */
#ifndef GPROF_CORE_BASE_HASH_H
#define GPROF_CORE_BASE_HASH_H

#include "core/base/map.h"

/* False after a HASH_ADD that found no memory. */
#define GPROF_HASH_HOLDS(item) ((item)->hh.tbl != NULL)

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
