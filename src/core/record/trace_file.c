#include "core/record/trace_file.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/base/text.h"
#include "core/record/drain.h"
#include "core/record/launcher.h"
#include "core/record/stream.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REMARK_ROOM (sizeof(gprof_frame_header) + sizeof(gprof_remark_block))

/* Kept free below a file size limit, for the block that says what was lost. */
#define LAST_BLOCK_ROOM (sizeof(gprof_frame_header) + sizeof(gprof_round_block))

/* Not an errno: somebody has cut the file since the round began, and the next round mends it. */
#define WAS_CUT (-1)

typedef struct trace_file {
    gprof_output output;
    gprof_own_file file;
    uint64_t size;
    _Atomic int error; /* of the first write that failed */
    bool is_main;
    bool forked;
    bool was_cut;
    bool told_of_full_disk;
    bool ended;
    ZSTD_CCtx *compressor;
    char wanted[PATH_MAX];
    char rings_folder[PATH_MAX];
    gprof_block_frame frame;
} trace_file;

/* The few bytes that say what was lost are `last_words`, and may come out of the disk's reserve. */
static int try_append(trace_file *trace, const void *bytes, size_t size, bool last_words)
{
    struct stat now;
    if (!gprof_own_file_regain(&trace->file, &now)) {
        return errno;
    }
    if (now.st_nlink == 0) {
        return ENOENT;
    }
    if ((uint64_t)now.st_size != trace->size) {
        return WAS_CUT;
    }
    int error = gprof_own_file_check_room(&trace->file, trace->size,
                                          size + (last_words ? 0 : LAST_BLOCK_ROOM));
    if (error != 0 && !(last_words && error == ENOSPC)) {
        return error;
    }
    if (gprof_write_all(trace->file.fd, bytes, size)) {
        trace->size += size;
        return 0;
    }
    /* Should the part that was written stay, the reader skips it. */
    error = errno;
    if (gprof_own_file_stat(&trace->file, &now) && (uint64_t)now.st_size > trace->size &&
        ftruncate(trace->file.fd, (off_t)trace->size) != 0) {
        trace->size = (uint64_t)now.st_size;
    }
    return error;
}

static bool remark(trace_file *trace, gprof_remark what)
{
    const gprof_remark_block block = {.remark = what};
    gprof_frame_fill(&trace->frame, GPROF_BLOCK_REMARK, &block, sizeof block, NULL);
    return try_append(trace, &trace->frame, REMARK_ROOM, true) == 0;
}

static bool append(trace_file *trace, const void *bytes, size_t size)
{
    const uint64_t began = gprof_now_ns();
    const int error = try_append(trace, bytes, size, trace->ended);
    trace->output.longest_write_ns =
        GPROF_MAX(trace->output.longest_write_ns, gprof_now_ns() - began);
    if (error > 0 && trace->error == 0) {
        trace->error = error;
        gprof_log(GPROF_LOG_ERROR, "cannot write %s, so records are lost: %s", trace->file.path,
                  gprof_write_error(error));
    }
    if (error == ENOSPC && trace->output.started && !trace->told_of_full_disk) {
        trace->told_of_full_disk = remark(trace, GPROF_REMARK_DISK_FULL);
    }
    return error == 0;
}

static bool append_block(trace_file *trace, uint32_t type, const void *bytes, size_t size)
{
    const bool compresses = size >= GPROF_COMPRESS_FROM && !gprof_drain_is_behind();
    if (compresses && !trace->compressor) {
        trace->compressor = ZSTD_createCCtx();
    }
    return append(
        trace, &trace->frame,
        gprof_frame_fill(&trace->frame, type, bytes, size, compresses ? trace->compressor : NULL));
}

static bool append_origin(trace_file *trace)
{
    struct {
        gprof_origin_block origin;
        char texts[2 * PATH_MAX];
    } block = {
        .origin = {.size = sizeof block.origin, .flags = trace->forked ? GPROF_ORIGIN_FORKED : 0}};
    gprof_stamp_name(trace->file.path, block.origin.stamps);
    const char *const texts[] = {trace->rings_folder, gprof_launcher_list()};
    const size_t size =
        gprof_pack_texts(block.texts, sizeof block.texts, texts, GPROF_COUNT(texts));
    return append_block(trace, GPROF_BLOCK_ORIGIN, &block, sizeof block.origin + size);
}

static bool append_header(trace_file *trace)
{
    const gprof_trace_header header = {.magic = GPROF_TRACE_MAGIC, .version = GPROF_TRACE_VERSION};
    return trace->size != 0 || append(trace, &header, sizeof header);
}

static bool append_start(trace_file *trace, const void *bytes, size_t size)
{
    if (!append_header(trace) || !append_block(trace, GPROF_BLOCK_START, bytes, size)) {
        return false;
    }
    append_origin(trace);
    if (trace->was_cut) {
        remark(trace, GPROF_REMARK_TRUNCATED);
    }
    return true;
}

static bool write_block(gprof_output *output, gprof_block_type type, const void *bytes, size_t size)
{
    trace_file *trace = (trace_file *)output;
    if (trace->ended) {
        return true; /* a file holds one recording */
    }
    trace->ended =
        type == GPROF_BLOCK_ROUND && (((const gprof_round_block *)bytes)->flags & GPROF_ROUND_LAST);
    return type == GPROF_BLOCK_START ? append_start(trace, bytes, size)
                                     : append_block(trace, type, bytes, size);
}

/* Makes the next file, under the wanted name or a sibling's, in place of the one that is open. */
static gprof_status begin_file(trace_file *trace)
{
    gprof_own_file next;
    const gprof_status status = gprof_own_file_create(&next, trace->wanted);
    if (status != GPROF_OK) {
        return status;
    }
    gprof_file_take_lock(next.fd);
    gprof_own_file_close(&trace->file);
    trace->file = next;
    trace->size = 0;
    if (trace->is_main) {
        gprof_launcher_tell(GPROF_LISTED_TRACE, next.path);
    }
    return GPROF_OK;
}

/* An emptied file is begun again. One that holds something else by now is left as it is. */
static void follow_file(gprof_output *output)
{
    trace_file *trace = (trace_file *)output;
    struct stat now;
    if (trace->ended || !gprof_own_file_regain(&trace->file, &now)) {
        return;
    }
    gprof_file_take_lock(trace->file.fd); /* it went if the host closed the descriptor */
    if ((uint64_t)now.st_size == trace->size) {
        return;
    }
    if (now.st_size != 0 && begin_file(trace) != GPROF_OK) {
        trace->error = trace->error != 0 ? trace->error : ESTALE;
        return;
    }
    trace->size = 0;
    trace->was_cut = true;
    trace->told_of_full_disk = false;
    gprof_output_restart(output);
    gprof_log(GPROF_LOG_WARNING, "the trace was truncated, and goes on in %s", trace->file.path);
}

static const char *path_of(const gprof_output *output)
{
    return ((const trace_file *)output)->file.path;
}

static gprof_status check_file(gprof_output *output)
{
    const trace_file *trace = (const trace_file *)output;
    return trace->error == 0 ? GPROF_OK
                             : gprof_fail(GPROF_ERROR_IO, "cannot write %s: %s", trace->file.path,
                                          gprof_write_error(trace->error));
}

static void abandon_file(gprof_output *output)
{
    gprof_own_file_close(&((trace_file *)output)->file);
    gprof_leave_inherited(output);
}

static void close_file(gprof_output *output, bool removes)
{
    trace_file *trace = (trace_file *)output;
    if (removes) {
        gprof_own_file_remove(&trace->file);
    }
    gprof_own_file_close(&trace->file);
    ZSTD_freeCCtx(trace->compressor);
    free(trace);
}

static gprof_status open_file(const gprof_trace_request *request, gprof_output **output)
{
    trace_file *trace = calloc(1, sizeof *trace);
    if (!trace) {
        return gprof_fail(GPROF_ERROR_LIMIT, "there is no memory for writing a trace");
    }
    trace->output = (gprof_output){.write = write_block, .prepare = follow_file};
    trace->is_main = request->is_main;
    trace->forked = request->forked;
    gprof_text_copy(trace->rings_folder, sizeof trace->rings_folder, request->rings_folder);

    gprof_status status = gprof_path_expand(request->pattern, trace->wanted);
    if (status == GPROF_OK && trace->is_main) {
        gprof_launcher_make_way(trace->wanted);
    }
    if (status == GPROF_OK && (status = begin_file(trace)) == GPROF_OK && !append_header(trace)) {
        status = check_file(&trace->output);
    }
    if (status != GPROF_OK) {
        close_file(&trace->output, true);
        return status;
    }
    *output = &trace->output;
    return GPROF_OK;
}

const gprof_trace_writer gprof_trace_file = {
    .open = open_file,
    .path = path_of,
    .check = check_file,
    .close = close_file,
    .abandon = abandon_file,
};
