#include "core/record/trace_file.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/base/text.h"
#include "core/record/drain.h"
#include "core/record/launcher.h"
#include "core/record/segments.h"
#include "core/record/stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REMARK_ROOM (sizeof(gprof_frame_header) + sizeof(gprof_remark_block))

/* Kept free below a file size limit, for the blocks that say how it ended and what was lost. */
#define LAST_BLOCK_ROOM (REMARK_ROOM + sizeof(gprof_frame_header) + sizeof(gprof_round_block))

/* Not an errno: somebody has cut the file since the round began, and the next round mends it. */
#define WAS_CUT (-1)

/* A new segment has this after its name until it is whole, so that a kill leaves no broken trace.
 */
#define UNFINISHED_SUFFIX ".part"

#define ROTATION_RETRY_NS GPROF_SECOND

/* Which segment a file is, and what it is called. */
typedef struct segment {
    gprof_origin_block origin;
    uint64_t head_size; /* of what repeats the earlier segments */
    char pattern[PATH_MAX];
    char wanted[PATH_MAX]; /* the pattern's latest expansion */
    char first[PATH_MAX];  /* the file that got that name, after which later ones are numbered */
    char path[PATH_MAX];
    char rings_folder[PATH_MAX];
} segment;

typedef struct trace_file {
    gprof_output output;
    gprof_own_file file;
    uint64_t size;
    _Atomic int error; /* of the first write that failed */
    bool is_main;
    bool is_rotating; /* a failure then loses nothing */
    int last_error;
    bool was_cut;
    bool told_of_full_disk;
    bool ended;
    ZSTD_CCtx *compressor;
    gprof_trace_limits limits;
    uint64_t next_rotation_ns; /* after one that failed */
    gprof_segments finished;
    segment segment;
    struct {
        segment segment;
        gprof_own_file file;
    } before; /* a rotation under way; too large for the stack of a host's thread */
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

static _Atomic uint8_t exit_status;

void gprof_trace_file_set_exit_status(int status)
{
    exit_status = (uint8_t)status; /* a parent sees no more of it */
}

static bool remark(trace_file *trace, gprof_remark what, uint32_t value)
{
    const gprof_remark_block block = {.remark = what, .value = value};
    gprof_frame_fill(&trace->frame, GPROF_BLOCK_REMARK, &block, sizeof block, NULL);
    return try_append(trace, &trace->frame, REMARK_ROOM, true) == 0;
}

static bool append(trace_file *trace, const void *bytes, size_t size)
{
    const uint64_t began = gprof_now_ns();
    gprof_segments_make_room(&trace->finished, trace->size + size, trace->limits.keep_bytes);
    const int error = try_append(trace, bytes, size, trace->ended);
    if (trace->is_rotating) {
        trace->last_error = error > 0 ? error : trace->last_error;
        return error == 0;
    }
    trace->output.longest_write_ns =
        GPROF_MAX(trace->output.longest_write_ns, gprof_now_ns() - began);
    if (error > 0 && trace->error == 0) {
        trace->error = error;
        gprof_log(GPROF_LOG_ERROR, "cannot write %s, so records are lost: %s", trace->file.path,
                  gprof_write_error(error));
    }
    if (error == ENOSPC && trace->output.started && !trace->told_of_full_disk) {
        trace->told_of_full_disk = remark(trace, GPROF_REMARK_DISK_FULL, 0);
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
        char texts[3 * PATH_MAX];
    } block = {.origin = trace->segment.origin};
    gprof_stamp_name(trace->segment.path, block.origin.stamps);
    char rings_were[PATH_MAX];
    gprof_text_copy(rings_were, sizeof rings_were, trace->is_rotating ? gprof_rings_path() : "");
    *(*rings_were ? strrchr(rings_were, '/') : rings_were) = '\0';
    const char *const texts[] = {trace->segment.rings_folder, gprof_launcher_list(), rings_were};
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
    if (!append_origin(trace) && trace->is_rotating) {
        return false;
    }
    if (trace->was_cut && !trace->is_rotating) {
        remark(trace, GPROF_REMARK_TRUNCATED, 0);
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
    if (trace->ended && exit_status != 0) {
        remark(trace, GPROF_REMARK_FAILED, exit_status);
    }
    return type == GPROF_BLOCK_START ? append_start(trace, bytes, size)
                                     : append_block(trace, type, bytes, size);
}

/* Makes the next file, under the wanted name or a sibling's, in place of the one that is open. */
static gprof_status begin_file(trace_file *trace)
{
    gprof_own_file next;
    const gprof_status status = gprof_own_file_create(&next, trace->segment.wanted);
    if (status != GPROF_OK) {
        return status;
    }
    gprof_file_take_lock(next.fd);
    gprof_own_file_close(&trace->file);
    trace->file = next;
    trace->size = 0;
    gprof_text_copy(trace->segment.path, PATH_MAX, next.path);
    gprof_text_copy(trace->segment.first, PATH_MAX, next.path);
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
    trace->segment.origin.segment += trace->is_main;
    trace->segment.origin.previous_bytes = UINT64_MAX;
    trace->was_cut = true;
    trace->told_of_full_disk = false;
    gprof_output_restart(output);
    gprof_log(GPROF_LOG_WARNING, "the trace was truncated, and goes on in %s", trace->file.path);
}

/* A pattern with a time in it gives new names. Any other gets the segment's number. */
static gprof_status name_segment(segment *next, bool is_new_pattern)
{
    char wanted[PATH_MAX];
    gprof_status status = gprof_path_expand(next->pattern, wanted);
    const bool is_new_name =
        is_new_pattern ||
        (status == GPROF_OK && gprof_has_trace_suffix(wanted) && strcmp(wanted, next->wanted) != 0);
    if (status == GPROF_OK && is_new_name) {
        gprof_text_copy(next->wanted, PATH_MAX, wanted);
    } else if (status == GPROF_OK) {
        status = gprof_segment_name(next->first, next->origin.segment, wanted);
    }
    if (status == GPROF_OK) {
        gprof_launcher_make_way(wanted);
        status = gprof_path_find_unused(wanted, next->path);
    }
    if (status == GPROF_OK && is_new_name) {
        gprof_text_copy(next->first, PATH_MAX, next->path);
    }
    return status;
}

/* Writes all that comes before the segment's first record, and only then gives it its name. */
static gprof_status begin_segment(trace_file *trace)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s" UNFINISHED_SUFFIX, trace->segment.path) >= PATH_MAX) {
        return gprof_fail(GPROF_ERROR_LIMIT, "the path \"%.60s...\" is too long", path);
    }
    const gprof_status status = gprof_own_file_create(&trace->file, path);
    if (status != GPROF_OK) {
        return status;
    }
    gprof_file_take_lock(trace->file.fd);
    trace->size = 0;
    trace->last_error = ESTALE;
    const uint32_t registry_sent = trace->output.registry_sent;
    if (gprof_output_send_head(&trace->output)) {
        /* The launcher hears first, and passes over a name that never came to be. */
        gprof_launcher_tell(GPROF_LISTED_TRACE, trace->segment.path);
        if (gprof_own_file_rename(&trace->file, trace->segment.path)) {
            trace->segment.head_size = trace->size;
            return GPROF_OK;
        }
        trace->last_error = errno;
        trace->output.registry_sent = registry_sent;
    }
    gprof_own_file_remove(&trace->file);
    return gprof_fail(GPROF_ERROR_IO, "cannot write %s: %s", trace->segment.path,
                      gprof_write_error(trace->last_error));
}

/* Should this fail, or a kill come first, a reader of both segments still misses nothing. */
static void end_segment(trace_file *trace, gprof_own_file *file, uint64_t size)
{
    gprof_round_block last = trace->output.round;
    last.flags = GPROF_ROUND_LAST | GPROF_ROUND_CONTINUED;
    const size_t stored =
        gprof_frame_fill(&trace->frame, GPROF_BLOCK_ROUND, &last, sizeof last, NULL);
    struct stat now;
    if (gprof_own_file_regain(file, &now) && (uint64_t)now.st_size == size &&
        size + stored <= gprof_file_size_limit()) {
        gprof_write_all(file->fd, &trace->frame, stored);
    }
    gprof_segments_add(&trace->finished, file);
    gprof_own_file_close(file);
}

static void take_request(segment *next, const gprof_trace_request *request)
{
    gprof_text_copy(next->pattern, PATH_MAX, request->pattern);
    gprof_text_copy(next->rings_folder, PATH_MAX, request->rings_folder);
}

/* Only whole segments can be removed, so a limit on all of them is one on each as well. However
 * small the limit, a segment holds as much that is new as it repeats. 0 is no limit. */
static uint64_t segment_limit(const trace_file *trace)
{
    const uint64_t keep = trace->limits.keep_bytes;
    uint64_t limit = trace->limits.segment_bytes;
    if (keep != 0) {
        limit = GPROF_MAX(limit != 0 ? GPROF_MIN(limit, keep / 2) : keep / 8, 1);
    }
    return limit != 0 ? GPROF_MAX(limit, 2 * trace->segment.head_size) : 0;
}

static void measure_room(trace_file *trace)
{
    const uint64_t limit = segment_limit(trace);
    const bool is_stuck = trace->next_rotation_ns != 0;
    trace->output.room = limit == 0 || is_stuck ? 0 : limit - GPROF_MIN(trace->size, limit - 1);
}

/* The rings go on through every segment, so no writer notices. They only follow its name. */
static gprof_status rotate_file(gprof_output *output, const gprof_trace_request *request)
{
    trace_file *trace = (trace_file *)output;
    segment *next = &trace->segment;
    const uint64_t size = trace->size;
    trace->before.segment = *next;
    trace->before.file = trace->file;
    next->origin.segment++;
    next->origin.previous_bytes = size;
    memcpy(next->origin.dropped_before, output->round.dropped, sizeof output->round.dropped);
    memcpy(next->origin.unwritten_before, output->round.unwritten, sizeof output->round.unwritten);
    if (request) {
        take_request(next, request);
    }

    char rings[PATH_MAX];
    char unused[PATH_MAX];
    gprof_status status =
        name_segment(next, strcmp(next->pattern, trace->before.segment.pattern) != 0);
    if (status == GPROF_OK &&
        (status = gprof_rings_name(next->path, next->rings_folder, rings)) == GPROF_OK &&
        (status = gprof_path_find_unused(rings, unused)) == GPROF_OK) {
        trace->is_rotating = true;
        status = begin_segment(trace);
        trace->is_rotating = false;
    }
    if (status != GPROF_OK) {
        *next = trace->before.segment;
        trace->file = trace->before.file;
        trace->size = size;
        return status;
    }
    end_segment(trace, &trace->before.file, size);
    gprof_rings_move(rings);
    gprof_segments_make_room(&trace->finished, trace->size, trace->limits.keep_bytes);
    trace->was_cut = false;
    trace->told_of_full_disk = false;
    trace->error = request ? 0 : trace->error;
    trace->next_rotation_ns = 0;
    measure_room(trace);
    return GPROF_OK;
}

static void rotate_if_full(gprof_output *output)
{
    trace_file *trace = (trace_file *)output;
    measure_room(trace);
    if (trace->size < segment_limit(trace) || segment_limit(trace) == 0 || !output->has_records ||
        gprof_now_ns() < trace->next_rotation_ns) {
        return;
    }
    if (rotate_file(output, NULL) == GPROF_OK) {
        return;
    }
    if (trace->next_rotation_ns == 0) {
        gprof_log(GPROF_LOG_WARNING, "%s goes on past its size, for want of a new segment: %s",
                  trace->file.path, gprof_last_error());
    }
    trace->next_rotation_ns = gprof_now_ns() + ROTATION_RETRY_NS;
}

static void limit_file(gprof_output *output, gprof_trace_limits limits)
{
    trace_file *trace = (trace_file *)output;
    trace->limits = limits;
    measure_room(trace);
    gprof_segments_make_room(&trace->finished, trace->size, limits.keep_bytes);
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
    if (removes && trace->finished.count == 0) {
        gprof_own_file_remove(&trace->file);
    }
    gprof_own_file_close(&trace->file);
    gprof_segments_forget(&trace->finished);
    gprof_ledger_free(output->ledger);
    ZSTD_freeCCtx(trace->compressor);
    free(trace);
}

static gprof_status open_file(const gprof_trace_request *request, gprof_output **output)
{
    trace_file *trace = calloc(1, sizeof *trace);
    gprof_ledger *ledger = request->is_main ? gprof_ledger_new() : NULL;
    if (!trace || (request->is_main && !ledger)) {
        free(trace);
        gprof_ledger_free(ledger);
        return gprof_fail(GPROF_ERROR_LIMIT, "there is no memory for writing a trace");
    }
    trace->output = (gprof_output){.write = write_block,
                                   .prepare = follow_file,
                                   .after_round = rotate_if_full,
                                   .ledger = ledger};
    trace->is_main = request->is_main;
    trace->segment.origin = (gprof_origin_block){
        .size = sizeof(gprof_origin_block),
        .flags = request->forked ? GPROF_ORIGIN_FORKED : 0,
        .segment = request->is_main,
    };
    take_request(&trace->segment, request);

    gprof_status status = gprof_path_expand(request->pattern, trace->segment.wanted);
    if (status == GPROF_OK && trace->is_main) {
        gprof_launcher_make_way(trace->segment.wanted);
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
    .rotate = rotate_file,
    .limit = limit_file,
    .path = path_of,
    .check = check_file,
    .close = close_file,
    .abandon = abandon_file,
};
