/* The blocks that the drain hands to each output, and that a trace file holds.
 * docs/trace-format.md describes them. All numbers are little-endian. */
#ifndef GPROF_CORE_RECORD_BLOCKS_H
#define GPROF_CORE_RECORD_BLOCKS_H

#include "core/base/clock.h"

#define GPROF_BLOCK_BYTES_MAX (256 * GPROF_KIB)

/* Devices have addresses of their own, so this many pools may each hold a block at one address. */
#define GPROF_BLOCK_SHARERS 256

typedef enum gprof_block_type {
    GPROF_BLOCK_START = 1,  /* a gprof_start_block, then its texts */
    GPROF_BLOCK_TABLES = 2, /* a uint64_t offset, then whole entries of the registry from there */
    GPROF_BLOCK_PAGES = 3,  /* each gprof_chunk, then its bytes */
    GPROF_BLOCK_ROUND = 4,  /* a gprof_round_block */
    GPROF_BLOCK_CARRY = 10  /* a gprof_carry_block, then each gprof_carried */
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
    GPROF_ROUND_LAST = 1 << 3,
    GPROF_ROUND_CONTINUED = 1 << 4 /* with LAST: the recording goes on in another segment */
};

/* Every record committed before the anchor has been sent, so those up to it can be put in order. */
typedef struct gprof_round_block {
    gprof_anchor anchor;
    uint64_t dropped[2];   /* so far, for want of a page: records, endings */
    uint64_t unwritten[2]; /* so far, that this output did not take */
    uint64_t flags;
} gprof_round_block;

enum {
    GPROF_CARRY_FIRST = 1 << 0,    /* of the blocks that one carry takes */
    GPROF_CARRY_AT_START = 1 << 1, /* of a segment: a reader of the one before it knows all this */
    GPROF_CARRY_PARTIAL = 1 << 2   /* some live allocations are missing */
};

/* What was open at the anchor, for a reader that lacks the records before it. */
typedef struct gprof_carry_block {
    gprof_anchor anchor;
    uint64_t flags;
} gprof_carry_block;

/* An ending whose beginning was committed a moment too late for the previous segment. */
#define GPROF_CARRIED_EARLY 1u

/* An earlier record. Its words follow, then its data, with no padding. */
typedef struct gprof_carried {
    uint64_t ticks;
    uint32_t stream; /* 0 unless it is part of a thread's own state */
    uint32_t tid;
    uint16_t kind; /* a wire kind, or GPROF_CARRIED_PAGE */
    uint16_t word_count;
    uint16_t data_size;
    uint16_t flags;
} gprof_carried;

typedef void gprof_carried_taker(void *user, const gprof_carried *head, const uint64_t *words,
                                 const void *data);

#define GPROF_CARRIED_PAGE UINT16_MAX

/* How much of a page earlier segments hold, so that it is not taken from the rings again. */
typedef struct gprof_carried_page {
    uint64_t index;
    uint64_t serial;
    uint64_t end;
    uint64_t finished;
} gprof_carried_page;

#endif
