/* Takes up what a process that did not close its trace left in the ring file. The file is turned
 * into blocks, which the reader decodes at once and `gprofctl run` appends to the trace. */
#ifndef GPROF_READER_RECOVERY_H
#define GPROF_READER_RECOVERY_H

#include "core/base/own_file.h"
#include "core/record/frame.h"
#include "reader/decoder/decoder.h"

/* What a trace says of itself before its first record. */
typedef struct gprof_trace_origin {
    gprof_start_block start;
    gprof_origin_block block; /* all 0 in a trace of release 0.1.0 */
    char rings_folder[PATH_MAX];
    char launcher_list[PATH_MAX];
    char earlier_rings_folder[PATH_MAX]; /* which they may not have left yet */
} gprof_trace_origin;

/* Opens the rings that carry the trace's id: in its folder, or in the one that it names. If the
 * writer `is_live`, this may wait for it to let go of them. False if there are none. */
bool gprof_rings_find(const char *trace_path, const gprof_trace_origin *origin, bool is_live,
                      gprof_own_file *rings);

typedef bool gprof_block_taker(void *user, uint32_t type, const void *bytes, size_t size);

/* Gives the rings' contents as GPROF_BLOCK_RING_* blocks. False if the file is cut short, or a
 * block was refused. */
bool gprof_rings_read(const gprof_own_file *rings, gprof_block_taker *take, void *user);

/* Decodes such blocks. Zero it and set `decoder`; free `registry` in the end. */
typedef struct gprof_recovery {
    gprof_decoder *decoder;
    uint8_t *registry;
} gprof_recovery;

/* `user` is a gprof_recovery. False if the block is damaged. */
gprof_block_taker gprof_recovery_take;

#endif
