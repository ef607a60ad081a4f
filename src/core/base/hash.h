/* uthash, set up so that running out of memory never ends the host. */
#ifndef GPROF_CORE_BASE_HASH_H
#define GPROF_CORE_BASE_HASH_H

#include "core/base/common.h"

#include <stdlib.h>
#include <string.h>

static inline unsigned gprof_hash_words(const void *key, size_t size)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const uint8_t *)key + at, GPROF_MIN(size - at, sizeof word));
        hash = (hash ^ word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return (unsigned)(hash >> 32);
}

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, size, hash) ((hash) = gprof_hash_words(key, size))
#include <uthash.h>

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
