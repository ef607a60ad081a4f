/* Decoded records as a cut trace stores them. docs/trace-format.md describes the bytes.
 *
 * A block is a gprof_stored_block, a pool of texts and paths, and then records. Each record is its
 * kind, a mask of the words of its gprof_record that differ from the block's last one of that kind,
 * and the differences. A pointer is stored as an offset in the pool, and NULL as 0. */
#ifndef GPROF_READER_STORED_H
#define GPROF_READER_STORED_H

#include "core/base/common.h"

#include <gprof/record.h>

#define GPROF_STORED_WORDS (sizeof(gprof_record) / sizeof(uint64_t))
#define GPROF_STORED_KINDS 64
_Static_assert(GPROF_STORED_WORDS <= 64, "a mask has a bit for each word");
_Static_assert(sizeof(void *) == sizeof(uint64_t), "a pointer is one word");

typedef struct gprof_stored_block {
    uint64_t pool_size;
} gprof_stored_block;

typedef struct gprof_stored_path {
    uint32_t parent; /* lower than its own offset */
    uint32_t name;
    uint32_t detail;
    uint32_t flags;
} gprof_stored_path;

/* The number of the word that a member of the record lies in. */
#define GPROF_STORED_WORD(member) (offsetof(gprof_record, member) / sizeof(uint64_t))

/* A bit for each word of this kind's records that points to a text. */
uint64_t gprof_stored_texts(uint32_t kind);

#endif
