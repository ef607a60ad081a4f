/* The trace file's framing, and its writer. docs/trace-format.md describes the bytes. */
#ifndef GPROF_SINKS_TRACE_FILE_H
#define GPROF_SINKS_TRACE_FILE_H

#include "core/recorder.h"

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

/* Of the header's other fields and the stored bytes. */
uint64_t gprof_frame_checksum(const gprof_frame_header *header, const void *stored);

extern const gprof_trace_writer gprof_trace_file;

#endif
