/* What the decoder's files share. */
#ifndef GPROF_READER_DECODER_STATE_H
#define GPROF_READER_DECODER_STATE_H

#include "core/base/map.h"
#include "core/record/blocks.h"
#include "core/record/thread.h"
#include "reader/decoder/fresh_memory.h"
#include "reader/decoder/handover.h"
#include "reader/decoder/pending.h"
#include "reader/decoder/places.h"
#include "reader/decoder/unpackers.h"

#include <gprof/annotate.h>

#define GPROF_UNKNOWN_NAME "(unknown)"
#define GPROF_BATCH_RECORDS 256

/* A batch has room for so many more, since a wire record can give several. Its lines are claimed
 * that far ahead. */
#define GPROF_BATCH_SLACK 8

/* timebase.c: from ticks to nanoseconds, between the anchors that the rounds bring. */

typedef struct gprof_timebase {
    gprof_anchor anchors[256];
    size_t count;
    gprof_anchor from; /* the segment in use */
    uint64_t span;
    double rate;
} gprof_timebase;

void gprof_timebase_add(gprof_timebase *timebase, gprof_anchor anchor);
void gprof_timebase_seek(gprof_timebase *timebase, uint64_t ticks);
uint64_t gprof_timebase_extend(const gprof_timebase *timebase, uint64_t ticks);

GPROF_INLINE uint64_t gprof_timebase_ns(gprof_timebase *timebase, uint64_t ticks)
{
    if (GPROF_UNLIKELY(ticks - timebase->from.ticks >= timebase->span)) {
        gprof_timebase_seek(timebase, ticks);
        return gprof_timebase_extend(timebase, ticks);
    }
    const int64_t elapsed = (int64_t)(ticks - timebase->from.ticks);
    return timebase->from.ns + (uint64_t)(int64_t)((double)elapsed * timebase->rate);
}

/* batch.c: the records on their way out. */

struct gprof_batch {
    gprof_record *records; /* each begins a cache line */
    gprof_record **pointers;
    size_t count;
    size_t capacity;
    size_t finished; /* so many are as they will be given out */
    struct gprof_arena *arena;
    gprof_map old_kernel_names; /* that earlier batches may point to; they go with this one */
};

/* streams.c: each thread's pages, merged by time. */

typedef struct gprof_open_range {
    bool is_open;
    bool is_adopted; /* a context from elsewhere: `id` is the captured range's, and no record comes
                      */
    uint32_t flags;
    uint32_t phase;
    gprof_entry name;
    const char *text; /* the name's, if it is known to be in the registry; NULL if adopted */
    uint64_t id;
    uint64_t start_ns;
    uint64_t step;
    uint64_t cut_ns; /* if not 0, a hole began then, in which it may have ended */
    uint64_t suspended_ns;
    uint64_t flops;
    uint64_t bytes;
    char *detail;
    const gprof_path *path;
} gprof_open_range;

typedef struct gprof_producer {
    gprof_map_link link;
    uint64_t id;
    uint32_t tid;
    bool announced;
    bool in_heap;
    bool is_carried; /* its state came with a carry, so its next piece follows no gap */

    struct gprof_piece *pieces;        /* the first is being decoded */
    const uint8_t *at;                 /* its next record */
    const uint8_t *plain_end;          /* its end, or its beginning if some of it is muted */
    const gprof_wire_record *unpacked; /* its next record instead, if it came unpacked */
    const gprof_wire_record *unpacked_end;
    struct gprof_piece *unoffered; /* the first that the unpackers have not been offered */
    uint32_t offered;              /* how many of the pieces they have */
    uint32_t page_number;          /* where the next piece begins, if none is missing */
    uint32_t page_offset;
    gprof_wire_record next;
    uint64_t last_ns;

    uint32_t depth;
    bool has_step;
    uint64_t step;
    uint64_t step_kind;
    uint64_t step_start_ns;
    uint64_t step_suspended_ns;
    uint32_t step_flags;
    uint64_t step_cut_ns; /* as a range's */
    uint64_t last_step_end_ns;
    uint64_t step_switches; /* the decoder's count at that time */

    struct gprof_poll *poll; /* a call that later ones may repeat */
    char *local_names[GPROF_RANGE_DEPTH];
    gprof_open_range ranges[GPROF_RANGE_DEPTH];
    gprof_delta_base base;
} gprof_producer;

typedef struct gprof_producers {
    gprof_map all;
    gprof_producer **heap;
    size_t heap_count;
    size_t buffered_bytes;
    struct gprof_page_mark *marks; /* for each page of the pool: how much of it has come */
    gprof_unpackers *unpackers;    /* or NULL */
} gprof_producers;

/* What the records of all commands with one entry, on one device, have in common. */
typedef struct gprof_command_sort {
    uint64_t key; /* of those two; 0 if this is not to be used again */
    uint32_t kind;
    uint32_t flags;
    uint32_t type;
    uint32_t device;
    const char *device_name;
    uint64_t kernel_id;
    const char *name;
    const char *backend;
} gprof_command_sort;

typedef struct gprof_commands {
    bool is_first_release; /* its traces are joined by other rules: see commands.c */
    gprof_pending_table pending;
    gprof_map early; /* completions whose submission has not come */
    gprof_map queues;
    struct gprof_command *ready;
    struct gprof_command *unused;
    struct gprof_decoded_queue *last_queue; /* that was looked up, or NULL */
    size_t queue_limit;
    uint64_t untimed;      /* that were to be timed */
    bool announced[65536]; /* by device id */
    gprof_command_sort sorts[4096];
} gprof_commands;

typedef struct gprof_memory {
    gprof_map accounts;
    gprof_places places;
    gprof_placed *reserved; /* every pool's blocks */
    uint64_t last_slot;     /* one less than the most blocks that had one address */
    uint64_t last_space;    /* the highest of any driver's allocation */
    struct gprof_allocation *ready;
    struct gprof_allocation *unused;
    struct gprof_pool_account *last_account; /* that was looked up, or NULL */
    bool reports_leaks;                      /* the ready ones are leaks, not frees */
    size_t live_count;
    uint64_t last_id;
    struct {
        const char *op;
        char *owned_op;
        const gprof_path *path;
        uint64_t step;
        uint32_t phase;
        uint32_t tid;
    } cause; /* of the frees that are coming out */
} gprof_memory;

/* paths.c */

#define GPROF_PATH_CACHE_BITS 11

/* A path whose last name is in the registry. */
typedef struct gprof_recent_path {
    const gprof_path *parent;
    uint64_t name;
    const gprof_path *path;
    const char *text; /* of that name */
} gprof_recent_path;

typedef struct gprof_paths {
    gprof_map all;
    uint32_t roots;
    uint32_t outside_others; /* how many have no "(other)" among their names */
    uint32_t inside_others;
    gprof_recent_path recent[1 << GPROF_PATH_CACHE_BITS][2];
} gprof_paths;

/* A context's place. */
typedef struct gprof_capture {
    uint64_t id;
    uint64_t range;
    const gprof_path *path;
} gprof_capture;

/* carry.c: the edges of segments. */

typedef struct gprof_segment_state {
    uint64_t number;
    uint64_t number_before_hole;
    gprof_start_block start; /* of a later segment than the first that was read */
    bool is_later;
    bool follows; /* on the previous one, with no hole */
    bool is_replaying;
    uint64_t begins_ns;       /* what began before this time is cut there */
    uint64_t seen_ns;         /* what began up to this time has come out before a hole */
    gprof_producer *stand_in; /* the source of carried records that need no thread's state */
    uint8_t *early;           /* carried endings, which wait for the first round */
    size_t early_size;
} gprof_segment_state;

/* What is done when the merge has reached a round's anchor. */
typedef enum gprof_stage {
    GPROF_STAGE_IDLE,
    GPROF_STAGE_MERGING,
    GPROF_STAGE_ENDING,
    GPROF_STAGE_DONE
} gprof_stage;

struct gprof_decoder {
    bool live;
    bool has_start;
    bool out_of_memory;
    bool resumed; /* after a flight recorder's pause */
    bool is_paused;
    gprof_anchor paused_at;
    uint64_t hole_end_ns; /* of the latest; 0 if there was none */
    gprof_stage stage;
    gprof_start_block start;
    gprof_round_block round;
    gprof_round_block reported; /* the losses that have come out */
    gprof_record_end end;
    uint64_t cut_ticks;
    uint64_t ignore_before_ticks;
    uint64_t now_ns; /* of the record being decoded */
    uint64_t last_range_id;
    uint64_t switch_count;

    uint8_t *table_bytes;
    /* Entries that were found to be texts, each in the place that its number picks. An entry never
     * changes, so this spares checking it again. */
    gprof_entry known_texts[4096];
    gprof_entry last_device; /* that was looked up and found, and its entry */
    const gprof_device_entry *last_device_entry;
    gprof_entry functions[GPROF_FUNCTION_LIMIT]; /* each is whole, or 0 */
    const char *noted[32];                       /* more than the reader has codes */

    gprof_timebase timebase;
    gprof_batch batch;
    bool batch_is_out;
    gprof_producers producers;
    gprof_commands commands;
    gprof_memory memory;
    gprof_segment_state segment;
    gprof_map spans;
    gprof_map suspended;
    struct gprof_stored *stored; /* the latest block of a cut trace, or NULL */
    gprof_paths paths;
    gprof_map kernel_names;
    gprof_capture *captures; /* the latest contexts, by id; NULL before the first */
    gprof_record spare;      /* written into, and never seen, when memory has run out */
    gprof_tables tables;     /* other threads read it, so it lies away from what often changes */
};

/* batch.c */

/* Makes room for another record, and takes it. */
gprof_record *gprof_batch_extend(gprof_decoder *decoder);

/* A new record, valid until the next one, at the current time. `source` may be NULL. */
GPROF_INLINE gprof_record *gprof_emit(gprof_decoder *decoder, const gprof_producer *source,
                                      gprof_record_kind kind)
{
    gprof_batch *batch = &decoder->batch;
    gprof_record *record = GPROF_LIKELY(batch->count < batch->capacity)
                               ? batch->pointers[batch->count++]
                               : gprof_batch_extend(decoder);
    gprof_claim_lines((const char *)record + GPROF_BATCH_SLACK * sizeof *record, sizeof *record);
    const uint32_t pid = decoder->start.pid;
    const uint32_t tid = source ? source->tid : 0;
    const uint64_t now_ns = decoder->now_ns;

    gprof_zero(record, sizeof *record);
    record->size = sizeof *record;
    record->kind = kind;
    record->pid = pid;
    record->tid = tid;
    record->start_ns = now_ns;
    record->end_ns = now_ns;
    record->step = GPROF_NO_STEP;
    record->count = 1;
    record->name = "";
    record->tables = &decoder->tables;
    return record;
}

void gprof_emit_note(gprof_decoder *decoder, uint32_t flags, const char *code, const char *message);

/* Copies that last as long as the batch. */
void *gprof_batch_copy(gprof_decoder *decoder, const void *bytes, size_t size);
const char *gprof_batch_text(gprof_decoder *decoder, const char *text);

/* Takes the next of a record's packed texts; NULL if it is empty. */
const char *gprof_batch_unpack(gprof_decoder *decoder, const uint8_t **at, const uint8_t *end);
void gprof_batch_clear(gprof_batch *batch);
void gprof_batch_free(gprof_batch *batch);

/* calloc() and strndup() that note a failure. An empty text is NULL. */
void *gprof_decoder_alloc(gprof_decoder *decoder, size_t size);
char *gprof_decoder_text(gprof_decoder *decoder, const void *bytes, size_t size);

const char *gprof_decoder_find_name(gprof_decoder *decoder, gprof_entry entry);

/* Whether an entry other than 0 has been found to be a text. */
GPROF_INLINE bool gprof_decoder_knows(const gprof_decoder *decoder, uint64_t entry)
{
    return GPROF_LIKELY(decoder->known_texts[entry % GPROF_COUNT(decoder->known_texts)] == entry);
}

/* The bytes of an entry that has been checked. */
GPROF_INLINE const void *gprof_decoder_known_entry(const gprof_decoder *decoder, uint64_t entry)
{
    return (const gprof_entry_header *)decoder->table_bytes + entry + 1;
}

/* An entry's text, or NULL for 0. It is GPROF_UNKNOWN_NAME if the trace lacks it. */
GPROF_INLINE const char *gprof_decoder_optional(gprof_decoder *decoder, uint64_t entry)
{
    return entry == 0 ? NULL
           : gprof_decoder_knows(decoder, entry)
               ? gprof_decoder_known_entry(decoder, entry)
               : gprof_decoder_find_name(decoder, (gprof_entry)entry);
}

/* The same, but never NULL. */
GPROF_INLINE const char *gprof_decoder_name(gprof_decoder *decoder, uint64_t entry)
{
    return entry != 0 ? gprof_decoder_optional(decoder, entry) : GPROF_UNKNOWN_NAME;
}

/* The text of a name that the registry had no room for; NULL for any other. */
GPROF_INLINE const char *gprof_decoder_local_name(const gprof_producer *source, uint64_t entry)
{
    const uint64_t depth = entry - GPROF_LOCAL_NAME;
    return depth < GPROF_RANGE_DEPTH ? source->local_names[depth] : NULL;
}

const char *gprof_decoder_find_op(gprof_decoder *decoder, const gprof_producer *source,
                                  uint64_t entry, char **owned);

/* An op's name. One that the registry had no room for is a copy: in the batch if `owned` is NULL,
 * and else in `*owned`, to be freed. */
GPROF_INLINE const char *gprof_decoder_keep_op(gprof_decoder *decoder, const gprof_producer *source,
                                               uint64_t entry, char **owned)
{
    if (owned) {
        *owned = NULL;
    }
    return entry == 0 ? NULL
           : gprof_decoder_knows(decoder, entry)
               ? gprof_decoder_known_entry(decoder, entry)
               : gprof_decoder_find_op(decoder, source, entry, owned);
}

GPROF_INLINE const char *gprof_decoder_op(gprof_decoder *decoder, const gprof_producer *source,
                                          uint64_t entry)
{
    return gprof_decoder_keep_op(decoder, source, entry, NULL);
}

/* A copy of a wire record's data, as a text to free; NULL if it has none. */
GPROF_INLINE char *gprof_decoder_data_text(gprof_decoder *decoder, const gprof_wire_record *record)
{
    return record->data_size != 0 ? gprof_decoder_text(decoder, record->data, record->data_size)
                                  : NULL;
}

/* Most texts that could be owned are not, and then this spares the call. */
GPROF_INLINE void gprof_free_owned(char *text)
{
    if (GPROF_UNLIKELY(text)) {
        free(text);
    }
}

/* The start of what lasted `ticks` and ended with this record. */
GPROF_INLINE uint64_t gprof_decoder_start_ns(gprof_decoder *decoder,
                                             const gprof_wire_record *record, uint64_t ticks)
{
    const uint64_t start_ns = gprof_timebase_ns(&decoder->timebase, record->ticks - ticks);
    return GPROF_MIN(start_ns, decoder->now_ns);
}

/* streams.c */
bool gprof_producers_add(gprof_decoder *decoder, const gprof_chunk *chunk, const uint8_t *bytes);

gprof_producer *gprof_producers_find(gprof_decoder *decoder, uint32_t stream, uint32_t tid);
void gprof_producers_mark(gprof_decoder *decoder, const gprof_carried_page *page);

/* Reads the source's next record into `next`. False if it has none for now. */
bool gprof_producer_advance(gprof_decoder *decoder, gprof_producer *source);
void gprof_producer_drop(gprof_decoder *decoder, gprof_producer *source);
void gprof_producers_free(gprof_decoder *decoder);

/* merge.c */

/* Enters a source that has a record in `next` into the merge. */
void gprof_producers_enter(gprof_producers *producers, gprof_producer *source);

/* Hands one wire record to its handler. */
void gprof_decode_record(gprof_decoder *decoder, gprof_producer *source,
                         const gprof_wire_record *record);

/* Decodes records up to the cut until the batch is full. True once none is left before the cut. */
bool gprof_producers_merge(gprof_decoder *decoder);

/* records.c */
void gprof_announce_device(gprof_decoder *decoder, uint64_t entry);
const gprof_device_entry *gprof_decoder_find_device(gprof_decoder *decoder, gprof_entry entry);

/* NULL if there is no such device. */
GPROF_INLINE const gprof_device_entry *gprof_decoder_device(gprof_decoder *decoder, uint64_t entry)
{
    return entry == decoder->last_device ? decoder->last_device_entry
           : entry == 0                  ? NULL
                                         : gprof_decoder_find_device(decoder, (gprof_entry)entry);
}

/* True too for a device that cannot be announced. */
GPROF_INLINE bool gprof_is_announced(const gprof_decoder *decoder, const gprof_device_entry *device)
{
    return !device || device->id >= GPROF_COUNT(decoder->commands.announced) ||
           decoder->commands.announced[device->id];
}

/* A handler for one wire kind: gprof_decode_submit() and so on. Few need every parameter. */
#define GPROF_DECODE(kind)                                                          \
    void gprof_decode_##kind(__attribute__((unused)) gprof_decoder *decoder,        \
                             __attribute__((unused)) gprof_producer *source,        \
                             __attribute__((unused)) const gprof_wire_##kind *wire, \
                             __attribute__((unused)) const gprof_wire_record *record)
#define GPROF_DECODE_DECLARATION(kind, role, ...) GPROF_DECODE(kind);
GPROF_WIRE_KINDS(GPROF_DECODE_DECLARATION)
#undef GPROF_DECODE_DECLARATION

/* ranges.c: emits a thread's open ranges and step, and all open spans, as unfinished. */
void gprof_ranges_abandon(gprof_decoder *decoder, gprof_producer *source);
void gprof_ranges_abandon_from(gprof_decoder *decoder, gprof_producer *source, uint32_t depth);
void gprof_spans_abandon(gprof_decoder *decoder);

GPROF_INLINE uint64_t gprof_range_of_op(const gprof_producer *source, uint64_t op)
{
    const gprof_open_range *top = source->depth > 0 ? &source->ranges[source->depth - 1] : NULL;
    return top && top->is_open && top->name == op ? top->id : 0;
}

/* paths.c: the path of a range that begins now on this thread, and that of a registry entry. */
const gprof_path *gprof_path_inside(gprof_decoder *decoder, const gprof_producer *source,
                                    uint64_t name, const char *detail);
const gprof_path *gprof_path_of_entry(gprof_decoder *decoder, uint64_t entry);

/* The two places where that child may be, if it was sought recently. The first has the later one.
 */
GPROF_INLINE gprof_recent_path *gprof_path_slots(gprof_decoder *decoder, const gprof_path *parent,
                                                 uint64_t name)
{
    const uint64_t mixed = ((uintptr_t)parent + (name << 32)) * 0x9e3779b97f4a7c15;
    return decoder->paths.recent[mixed >> (64 - GPROF_PATH_CACHE_BITS)];
}

/* NULL if it is in neither. */
GPROF_INLINE const gprof_recent_path *gprof_path_recent(gprof_decoder *decoder,
                                                        const gprof_path *parent, uint64_t name)
{
    const gprof_recent_path *slot = gprof_path_slots(decoder, parent, name);
    GPROF_KEEP_IN_REGISTER(slot);
    for (int tries = 0; tries < 2 && name != 0; tries++, slot++) {
        if (GPROF_LIKELY(slot->name == name && slot->parent == parent)) {
            return slot;
        }
    }
    return NULL;
}

/* The child with these texts. A NULL name gives the parent's "(other)". */
const gprof_path *gprof_path_named(gprof_decoder *decoder, const gprof_path *parent,
                                   const char *name, const char *detail);

/* The path of a thread's record. Its op is the innermost range, unless that was not recorded. */
GPROF_INLINE const gprof_path *gprof_path_of_op(gprof_decoder *decoder,
                                                const gprof_producer *source, uint64_t op)
{
    if (op == 0) {
        return NULL;
    }
    return source->depth > 0 && source->ranges[source->depth - 1].name == op
               ? source->ranges[source->depth - 1].path
               : gprof_path_inside(decoder, source, op, NULL);
}

/* Sets a record's op and path. */
GPROF_INLINE void gprof_decoder_place(gprof_decoder *decoder, const gprof_producer *source,
                                      uint64_t op, gprof_record *out)
{
    out->op = gprof_decoder_op(decoder, source, op);
    out->path = gprof_path_of_op(decoder, source, op);
}

/* suspended.c: keeps the thread's innermost range, or its step, until a later piece takes it. The
 * two `keep` functions are false if memory has run out. */
bool gprof_suspended_keep_range(gprof_decoder *decoder, const gprof_producer *source, uint64_t id,
                                uint64_t parent);
void gprof_suspended_take_range(gprof_decoder *decoder, gprof_open_range *piece, uint64_t id);
bool gprof_suspended_keep_step(gprof_decoder *decoder, const gprof_producer *source, uint64_t id);
void gprof_suspended_take_step(gprof_decoder *decoder, gprof_producer *source, uint64_t id);
void gprof_suspended_abandon(gprof_decoder *decoder);

/* kernel_names.c. A readable name lasts until the names are trimmed, which may be between any two
 * batches. */
const char *gprof_kernel_name(gprof_decoder *decoder, const char *mangled);
void gprof_kernel_names_trim(gprof_decoder *decoder);
void gprof_kernel_names_free(gprof_map *names);

/* stored.c. The second is false once the block has no more. */
bool gprof_stored_take(gprof_decoder *decoder, const uint8_t *bytes, size_t size);
bool gprof_stored_emit_next(gprof_decoder *decoder);

/* carry.c */
bool gprof_carry_take(gprof_decoder *decoder, const uint8_t *bytes, size_t size);
void gprof_carry_end_round(gprof_decoder *decoder);
void gprof_carry_end_segment(gprof_decoder *decoder);
void gprof_carry_cut_beginnings(gprof_decoder *decoder); /* of the batch's new ranges and steps */

/* Says that what is open may end unseen after this time. If no end comes, it is cut there. */
void gprof_ranges_suspend(gprof_producer *source, uint64_t cut_ns);
void gprof_spans_suspend(gprof_decoder *decoder, uint64_t cut_ns);

/* holes.c: the time that a flight recorder did not write. Each takes the decoder's round. */
void gprof_holes_pause(gprof_decoder *decoder);
void gprof_holes_resume(gprof_decoder *decoder);
void gprof_holes_end(gprof_decoder *decoder);

/* The same for the rings of a trace that was not closed, which have all after this time. */
void gprof_holes_recover(gprof_decoder *decoder, uint64_t horizon_ticks);

/* calls.c */
void gprof_decode_call(gprof_decoder *decoder, gprof_producer *source,
                       const gprof_wire_record *record);

/* Emits what has not come out of the thread's run of polls, if it ended before `before_ns`. */
void gprof_poll_report(gprof_decoder *decoder, gprof_producer *source, uint64_t before_ns);
void gprof_poll_end(gprof_decoder *decoder, gprof_producer *source);

/* commands.c and memory.c. One wire record can settle any number of things, so these wait in a
 * list, from which the `emit_ready` functions take one. It must not be empty. */
void gprof_commands_emit_ready(gprof_decoder *decoder);
void gprof_commands_abandon(gprof_decoder *decoder, uint32_t flags);
void gprof_commands_forget(gprof_decoder *decoder);
void gprof_commands_free(gprof_decoder *decoder);
void gprof_memory_emit_ready(gprof_decoder *decoder);
void gprof_memory_report_leaks(gprof_decoder *decoder);
void gprof_memory_forget(gprof_decoder *decoder);

GPROF_INLINE bool gprof_decoder_emit_ready(gprof_decoder *decoder)
{
    if (decoder->commands.ready) {
        gprof_commands_emit_ready(decoder);
    } else if (decoder->memory.ready) {
        gprof_memory_emit_ready(decoder);
    } else {
        return false;
    }
    return true;
}

#endif
