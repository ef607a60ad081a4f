/* The trace file's framing, and the blocks that only a file holds. docs/trace-format.md describes
 * the bytes. */
#ifndef GPROF_CORE_RECORD_FRAME_H
#define GPROF_CORE_RECORD_FRAME_H

#include "core/record/blocks.h"

#include <zstd.h>

#define GPROF_TRACE_MAGIC "\x89GPROF\r\n"
#define GPROF_TRACE_VERSION 1
#define GPROF_FRAME_MAGIC "GBLK"

typedef struct gprof_trace_header {
    char magic[8];
    uint32_t version;
    uint32_t reserved;
} gprof_trace_header;

/* Comes before each block. */
typedef struct gprof_frame_header {
    char magic[4];
    uint16_t type;
    uint16_t compressed; /* 1: with zstd */
    uint32_t stored_size;
    uint32_t size;
    uint64_t checksum;
} gprof_frame_header;

typedef struct gprof_block_frame {
    gprof_frame_header header;
    uint8_t bytes[GPROF_BLOCK_BYTES_MAX];
} gprof_block_frame;

/* Smaller blocks gain too little to be worth the compressor's memory. */
#define GPROF_COMPRESS_FROM 2048

/* Of the header's other fields and the stored bytes. */
uint64_t gprof_frame_checksum(const gprof_frame_header *header, const void *stored);

/* Returns how many bytes of `frame` to write. `compressor` may be NULL. */
size_t gprof_frame_fill(gprof_block_frame *frame, uint32_t type, const void *bytes, size_t size,
                        ZSTD_CCtx *compressor);

/* These go on from gprof_block_type. */
enum {
    GPROF_BLOCK_ORIGIN = 5,        /* a gprof_origin_block, then its texts */
    GPROF_BLOCK_REMARK = 6,        /* a gprof_remark_block */
    GPROF_BLOCK_RING_REGISTRY = 7, /* a uint64_t offset, then bytes of the registry from there */
    GPROF_BLOCK_RING_HEADER = 8,   /* a gprof_rings_header, after all of those */
    GPROF_BLOCK_RING_PAGE = 9,     /* a uint64_t index, then a gprof_page up to its last record */
    GPROF_BLOCK_RECORDS = 11 /* of a cut trace, in place of pages and rounds: see reader/stored.h */
};

#define GPROF_ORIGIN_FORKED 1u

/* Follows the start block. Its texts, each with its NUL and often empty: the folder of the rings,
 * the launcher's list, and the folder where the rings were as the segment began. */
typedef struct gprof_origin_block {
    uint32_t size; /* of this struct, which may grow */
    uint32_t flags;
    uint64_t stamps[2];         /* from gprof_stamp_name() */
    uint64_t segment;           /* from 1, among the files with its trace id; 0 in a file sink's */
    uint64_t previous_bytes;    /* the previous segment's size, less its last round */
    uint64_t dropped_before[2]; /* the rounds' counts of losses, as the segment began */
    uint64_t unwritten_before[2];
} gprof_origin_block;

/* Two hashes of where a file is, by which a trace is told from a copy under another name. One is of
 * its real path. The other is of its name and its folder's inode, and outlasts a moved folder. */
void gprof_stamp_name(const char *path, uint64_t stamps[2]);

/* These numbers are stored in traces. */
typedef enum gprof_remark {
    GPROF_REMARK_TRUNCATED = 1, /* the file begins in the middle of its recording */
    GPROF_REMARK_DISK_FULL = 2,

    /* Each of these ends a trace whose rings were folded into it. */
    GPROF_REMARK_VANISHED = 3,  /* nobody saw how the process ended */
    GPROF_REMARK_LEFT = 4,      /* by _exit() or exec(); `value` is the exit status */
    GPROF_REMARK_SIGNALLED = 5, /* `value` is the signal */

    /* This comes just before the last round. `value` is the status as a shell gives it, never 0. */
    GPROF_REMARK_FAILED = 6
} gprof_remark;

typedef struct gprof_remark_block {
    uint32_t remark;
    uint32_t value;
} gprof_remark_block;

#endif
