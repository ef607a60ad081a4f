/* The public reader: feeds a decoder with the blocks of a trace's files, and of its rings. */
#include "reader/reader.h"

#include "core/base/error.h"
#include "core/record/launcher.h"
#include "reader/frames.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The rings of a trace that was not closed, as they were when its end was first reached. */
typedef struct held_rings {
    bool sought;
    bool found;
    bool is_whole;
    bool is_live;
    char *blocks; /* each is a held_block and its bytes */
    size_t size;
} held_rings;

typedef struct held_block {
    size_t type;
    size_t size;
} held_block;

struct gprof_trace {
    gprof_frames *frames;
    bool reads_ahead;
    bool out_of_memory;
    char *path;
    uint64_t file_size;
    uint64_t sound_bytes;     /* up to the end of the last block that was taken */
    const char *const *later; /* the segments that come after this file */
    size_t later_count;
    size_t later_opened;
    held_rings rings;
    gprof_decoder *decoder;
    gprof_recovery recovery;
    gprof_trace_origin origin;
    gprof_remark_block ending; /* of a trace whose rings were folded into it */
    char status_note[48];
    char signal_note[128];
};

static void note_damage(gprof_trace *trace)
{
    if (gprof_decoder_start(trace->decoder)) {
        gprof_decoder_note_damage(trace->decoder);
    }
}

static void take_text(char text[PATH_MAX], const uint8_t **at, const uint8_t *end)
{
    const size_t length = strnlen((const char *)*at, (size_t)(end - *at));
    snprintf(text, PATH_MAX, "%.*s", (int)length, (const char *)*at);
    *at += length + (*at + length < end);
}

static bool take_origin(gprof_trace_origin *origin, const uint8_t *bytes, size_t size)
{
    gprof_origin_block block;
    if (size < sizeof block) {
        return false;
    }
    memcpy(&block, bytes, sizeof block);
    if (block.size < sizeof block || block.size > size) {
        return false;
    }
    origin->block = block;
    const uint8_t *at = bytes + block.size;
    take_text(origin->rings_folder, &at, bytes + size);
    take_text(origin->launcher_list, &at, bytes + size);
    take_text(origin->earlier_rings_folder, &at, bytes + size);
    return true;
}

static void note_exit_status(gprof_trace *trace, uint32_t status)
{
    if (status != 0 && trace->status_note[0] == '\0') {
        snprintf(trace->status_note, sizeof trace->status_note, "the program exited with status %u",
                 status);
        gprof_decoder_note_info(trace->decoder, "exit_status", trace->status_note);
    }
}

static bool take_remark(gprof_trace *trace, const uint8_t *bytes, size_t size)
{
    gprof_remark_block block;
    if (size < sizeof block) {
        return false;
    }
    memcpy(&block, bytes, sizeof block);
    if (block.remark == GPROF_REMARK_TRUNCATED) {
        gprof_decoder_note_gap(trace->decoder, "truncated",
                               "the file was truncated while it was being written, so the earlier "
                               "records are not in it");
    } else if (block.remark == GPROF_REMARK_DISK_FULL) {
        gprof_decoder_note_gap(trace->decoder, "disk_full",
                               "the disk was nearly full, so gprof stopped writing to leave the "
                               "rest free; make room, or set another output");
    } else if (block.remark >= GPROF_REMARK_VANISHED && block.remark <= GPROF_REMARK_SIGNALLED) {
        trace->ending = block;
    } else if (block.remark == GPROF_REMARK_FAILED) {
        note_exit_status(trace, block.value);
    }
    return true;
}

/* Goes on in the next segment that can be read. False if there is none. */
static bool enter_next_segment(gprof_trace *trace)
{
    gprof_trace *next = NULL;
    while (!next && trace->later_opened < trace->later_count) {
        gprof_trace_open(trace->later[trace->later_opened++], &next);
    }
    if (!next) {
        return false;
    }
    const gprof_origin_block *block = &next->origin.block;
    gprof_decoder_next_segment(trace->decoder, &next->origin.start, block->segment,
                               block->segment == trace->origin.block.segment + 1 &&
                                   block->previous_bytes <= trace->sound_bytes);
    gprof_frames *frames = trace->frames;
    char *path = trace->path;
    trace->frames = next->frames;
    trace->path = next->path;
    trace->file_size = next->file_size;
    trace->sound_bytes = next->sound_bytes;
    trace->origin = next->origin;
    trace->ending = (gprof_remark_block){0};
    next->frames = frames;
    next->path = path;
    gprof_trace_close(next);
    if (trace->reads_ahead) {
        gprof_frames_read_ahead(trace->frames);
    }
    return true;
}

static bool take_round(gprof_trace *trace, const uint8_t *bytes, size_t size)
{
    gprof_round_block round = {0};
    memcpy(&round, bytes, GPROF_MIN(size, sizeof round));
    return (round.flags & GPROF_ROUND_CONTINUED && enter_next_segment(trace)) ||
           gprof_decoder_feed(trace->decoder, GPROF_BLOCK_ROUND, bytes, size);
}

static bool take_block(gprof_trace *trace, uint32_t type, const uint8_t *bytes, size_t size)
{
    switch (gprof_decoder_start(trace->decoder) ? type : 0) {
    case GPROF_BLOCK_ORIGIN:
        return take_origin(&trace->origin, bytes, size);
    case GPROF_BLOCK_ROUND:
        return take_round(trace, bytes, size);
    case GPROF_BLOCK_REMARK:
        return take_remark(trace, bytes, size);
    case GPROF_BLOCK_RING_REGISTRY:
    case GPROF_BLOCK_RING_HEADER:
    case GPROF_BLOCK_RING_PAGE:
        return gprof_recovery_take(&trace->recovery, type, bytes, size);
    default:
        return gprof_decoder_feed(trace->decoder, type, bytes, size);
    }
}

/* False at the file's end. */
static bool feed_next(gprof_trace *trace)
{
    gprof_file_frame *frame = gprof_frames_next(trace->frames);
    if (!frame) {
        trace->out_of_memory |= gprof_frames_ran_out_of_memory(trace->frames);
        return false;
    }
    trace->sound_bytes = frame->end;
    if (frame->follows_damage) {
        note_damage(trace);
    }
    if (!take_block(trace, frame->type, frame->bytes, frame->size)) {
        note_damage(trace);
    }
    free(frame);
    return true;
}

static bool hold_block(void *user, uint32_t type, const void *bytes, size_t size)
{
    const held_block head = {type, size};
    return fwrite(&head, sizeof head, 1, user) == 1 && fwrite(bytes, size, 1, user) == 1;
}

/* A live writer frees a page once it is in the file. So the rings are read first, and then the file
 * once more from its last whole block: what has left the one by then is in the other. */
static void hold_rings(gprof_trace *trace)
{
    held_rings *held = &trace->rings;
    gprof_own_file rings;
    held->sought = true;
    held->is_live = gprof_file_is_locked(gprof_frames_descriptor(trace->frames));
    held->found = gprof_rings_find(trace->path, &trace->origin, held->is_live, &rings);
    if (held->found) {
        FILE *blocks = open_memstream(&held->blocks, &held->size);
        held->is_whole = blocks && gprof_rings_read(&rings, hold_block, blocks);
        held->is_whole &= blocks && fclose(blocks) == 0;
        gprof_own_file_close(&rings);
    }
    gprof_frames_seek(trace->frames, trace->sound_bytes);
}

static bool recover_rings(gprof_trace *trace)
{
    const held_rings *held = &trace->rings;
    bool is_whole = held->is_whole;
    held_block head;
    for (size_t at = 0; held->blocks && at + sizeof head <= held->size; at += head.size) {
        memcpy(&head, held->blocks + at, sizeof head);
        at += sizeof head;
        is_whole &= head.size <= held->size - at &&
                    gprof_recovery_take(&trace->recovery, (uint32_t)head.type, held->blocks + at,
                                        head.size);
    }
    if (held->found && !is_whole) {
        gprof_decoder_note_gap(trace->decoder, "rings_damaged",
                               "the trace's .rings file is cut short");
    }
    return held->found;
}

/* Says no more than is known. A forked child is expected to end with _exit(), which runs none of
 * our code and so looks the same as a kill. */
static void note_ending(gprof_trace *trace)
{
    const gprof_remark_block *ending = &trace->ending;
    if (ending->remark == GPROF_REMARK_SIGNALLED) {
        snprintf(trace->signal_note, sizeof trace->signal_note,
                 "the process was killed by signal %u; all its records up to then are here",
                 ending->value);
        gprof_decoder_note_gap(trace->decoder, "not_closed", trace->signal_note);
    } else if (ending->remark == GPROF_REMARK_LEFT) {
        gprof_decoder_note_info(trace->decoder, "not_closed",
                                "a process left by _exit() or exec(); all its records are here");
        note_exit_status(trace, ending->value);
    } else if (trace->origin.block.flags & GPROF_ORIGIN_FORKED) {
        gprof_decoder_note_info(trace->decoder, "not_closed",
                                "a forked process ended without closing its trace, as workers "
                                "do with _exit(); all its records are here");
    } else {
        gprof_decoder_note_gap(trace->decoder, "not_closed",
                               "the process ended without closing its trace, by _exit(), exec() "
                               "or a signal; all its records up to then are here");
    }
}

static void end_unclosed(gprof_trace *trace)
{
    const bool is_folded = trace->ending.remark != 0;
    if (!is_folded && !trace->rings.sought) {
        hold_rings(trace);
        return;
    }
    const bool has_rings = is_folded || recover_rings(trace);
    if (!is_folded && trace->rings.is_live) {
        gprof_decoder_note_gap(trace->decoder, "not_closed", "the process is still recording");
    } else if (has_rings) {
        note_ending(trace);
    }
    if (!has_rings) {
        gprof_decoder_note_gap(trace->decoder, "cut_short",
                               "the trace is cut short, and its .rings file cannot be found or "
                               "read: the last records are missing");
    }
    gprof_decoder_finish(trace->decoder);
}

const gprof_trace_origin *gprof_trace_origin_of(const gprof_trace *trace)
{
    return &trace->origin;
}

void gprof_trace_continue_in(gprof_trace *trace, const char *const *paths, size_t count)
{
    trace->later = paths;
    trace->later_count = count;
}

void gprof_trace_read_ahead(gprof_trace *trace, size_t threads)
{
    trace->reads_ahead = threads >= 1;
    if (threads >= 1) {
        gprof_frames_read_ahead(trace->frames);
    }
    if (threads >= 2) {
        gprof_decoder_unpack_ahead(trace->decoder, threads - 1);
    }
}

static gprof_status read_start(gprof_trace *trace)
{
    if (!feed_next(trace) || !gprof_decoder_start(trace->decoder)) {
        return gprof_fail(GPROF_ERROR_FORMAT, "%s is cut or damaged in its first block",
                          trace->path);
    }
    trace->origin.start = *gprof_decoder_start(trace->decoder);
    trace->recovery.decoder = trace->decoder;
    if (gprof_frames_come_next(trace->frames, GPROF_BLOCK_ORIGIN)) {
        feed_next(trace);
    }
    gprof_decoder_begin_segment(trace->decoder, &trace->origin.block);
    return GPROF_OK;
}

gprof_status gprof_trace_open(const char *path, gprof_trace **trace)
{
    GPROF_KEEP_ERRNO;
    if (!path || !trace) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "gprof_trace_open() needs a path and a result");
    }
    *trace = NULL;
    gprof_trace *opened = calloc(1, sizeof *opened);
    if (!opened || !(opened->path = strdup(path)) ||
        !(opened->decoder = gprof_decoder_new(false))) {
        gprof_trace_close(opened);
        return gprof_fail(GPROF_ERROR_LIMIT, "there is no memory for reading %s", path);
    }
    gprof_status status = gprof_frames_open(path, &opened->frames);
    status = status == GPROF_OK ? read_start(opened) : status;
    if (status != GPROF_OK) {
        gprof_trace_close(opened);
        return status;
    }
    struct stat about;
    if (fstat(gprof_frames_descriptor(opened->frames), &about) == 0) {
        opened->file_size = (uint64_t)about.st_size;
    }
    *trace = opened;
    return GPROF_OK;
}

static gprof_status check_memory(const gprof_trace *trace)
{
    return trace->out_of_memory || gprof_decoder_ran_out_of_memory(trace->decoder)
               ? gprof_fail(GPROF_ERROR_LIMIT, "memory ran out while reading %s", trace->path)
               : GPROF_OK;
}

/* False if the decoder has had all. */
static bool read_on(gprof_trace *trace)
{
    if (gprof_decoder_has_ended(trace->decoder)) {
        return false;
    }
    if (!feed_next(trace) && !enter_next_segment(trace)) {
        end_unclosed(trace);
    }
    return true;
}

gprof_status gprof_trace_next(gprof_trace *trace, const gprof_record *const **records,
                              size_t *count)
{
    GPROF_KEEP_ERRNO;
    if (!trace || !records || !count) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "gprof_trace_next() needs a trace and two results");
    }
    while ((*count = gprof_decoder_next(trace->decoder, records)) == 0 && read_on(trace)) {
    }
    const gprof_status status = check_memory(trace);
    *count = status == GPROF_OK ? *count : 0;
    return status;
}

gprof_status gprof_trace_hand_over(gprof_trace *trace, gprof_batch **batch)
{
    while (!gprof_decoder_fill(trace->decoder) && read_on(trace)) {
    }
    trace->out_of_memory |= !gprof_decoder_hand_over(trace->decoder, batch);
    return check_memory(trace);
}

gprof_status gprof_trace_replay(gprof_trace *trace, const gprof_sink *sink)
{
    gprof_sink copy;
    gprof_status status = gprof_copy_sized(&copy, sizeof copy, sink, "gprof_sink");
    if (status == GPROF_OK && !copy.write) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "the sink has no write function");
    }
    const gprof_record *const *records = NULL;
    size_t count = 0;
    while (status == GPROF_OK && (status = gprof_trace_next(trace, &records, &count)) == GPROF_OK &&
           count > 0) {
        copy.write(records, count, copy.user);
        status = copy.check ? copy.check(copy.user) : GPROF_OK;
        if (status != GPROF_OK) {
            return gprof_fail(status, "the sink %s while reading %s",
                              status < GPROF_OK ? "failed" : "had seen enough", trace->path);
        }
    }
    return status;
}

double gprof_trace_progress(const gprof_trace *trace)
{
    if (!trace) {
        return 1.0;
    }
    const bool is_read =
        trace->sound_bytes >= trace->file_size || gprof_decoder_has_ended(trace->decoder);
    const double of_file = is_read ? 1.0 : (double)trace->sound_bytes / (double)trace->file_size;
    return ((double)trace->later_opened + of_file) / (double)(trace->later_count + 1);
}

void gprof_trace_close(gprof_trace *trace)
{
    GPROF_KEEP_ERRNO;
    if (!trace) {
        return;
    }
    gprof_frames_close(trace->frames);
    gprof_decoder_free(trace->decoder);
    free(trace->recovery.registry);
    free(trace->rings.blocks);
    free(trace->path);
    free(trace);
}
