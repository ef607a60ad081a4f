/* The blocks that the drain hands to each output, and that a trace file holds.
 * docs/trace-format.md describes them. All numbers are little-endian. */
#ifndef GPROF_CORE_RECORD_BLOCKS_H
#define GPROF_CORE_RECORD_BLOCKS_H

#include "core/base/clock.h"

#define GPROF_BLOCK_BYTES_MAX (256 * GPROF_KIB)

typedef enum gprof_block_type {
    GPROF_BLOCK_START = 1,  /* a gprof_start_block, then its texts */
    GPROF_BLOCK_TABLES = 2, /* a uint64_t offset, then whole entries of the registry from there */
    GPROF_BLOCK_PAGES = 3,  /* each gprof_chunk, then its bytes */
    GPROF_BLOCK_ROUND = 4   /* a gprof_round_block */
} gprof_block_type;

/* Followed by texts, each with its NUL: version, host, command line, table of record kinds,
 * and a mark that the command line follows `recording.arguments`. */
typedef struct gprof_start_block {
    uint32_t size; /* of this struct, which may grow */
    uint32_t pid;
    uint32_t session;
    uint32_t page_count;
    uint64_t trace_id;
    int64_t rank;
    int64_t wall_offset_ns;
    gprof_anchor origin;
    gprof_anchor anchor;
    uint64_t profiling;
    uint64_t dump;
} gprof_start_block;

#define GPROF_CHUNK_LAST 1u /* its page has no more */

/* A part of a page. */
typedef struct gprof_chunk {
    uint64_t serial;
    uint64_t repeats; /* a run of polls that is pending at its end */
    uint64_t repeat_ticks;
    uint32_t stream;
    uint32_t number;
    uint32_t tid;
    uint16_t index;
    uint16_t flags;
    uint16_t offset; /* in the page */
    uint16_t size;
    uint16_t muted; /* leading bytes that are here only because the rest is coded against them */
    uint16_t reserved;
} gprof_chunk;

enum {
    GPROF_ROUND_FLUSH = 1 << 0,  /* a live sink is to deliver all that it holds */
    GPROF_ROUND_PAUSE = 1 << 1,  /* a flight recorder stops writing here */
    GPROF_ROUND_RESUME = 1 << 2, /* and starts again: records before the anchor are to be ignored */
    GPROF_ROUND_LAST = 1 << 3
};

/* Every record committed before the anchor has been sent, so those up to it can be put in order. */
typedef struct gprof_round_block {
    gprof_anchor anchor;
    uint64_t dropped[2];   /* so far, for want of a page: records, endings */
    uint64_t unwritten[2]; /* so far, that this output did not take */
    uint64_t flags;
} gprof_round_block;

#endif
