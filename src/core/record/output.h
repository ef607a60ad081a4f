/* An output takes the drain's blocks: a trace file, or a live sink's queue. Each has its own place
 * in the rings, so that one that refuses a block loses only its own records. */
#ifndef GPROF_CORE_RECORD_OUTPUT_H
#define GPROF_CORE_RECORD_OUTPUT_H

#include "core/record/ledger.h"

typedef struct gprof_page_cursor {
    uint64_t serial;
    uint64_t repeats;
    uint32_t offset;  /* written or given up, up to here */
    bool must_resend; /* the output lacks the start of the page, which the rest is coded against */
    bool finished;
} gprof_page_cursor;

typedef struct gprof_output {
    /* Takes a whole block or none of it. Runs under the recorder's lock. */
    bool (*write)(struct gprof_output *output, gprof_block_type type, const void *bytes,
                  size_t size);
    /* Optional. Runs before each round, and may call gprof_output_restart(). */
    void (*prepare)(struct gprof_output *output);
    /* Only the configured trace has these three. The function runs after each round but the last,
     * where a new segment can begin. */
    void (*after_round)(struct gprof_output *output);
    gprof_ledger *ledger;
    uint64_t room; /* the bytes that its segment still takes; 0 without a limit */

    uint64_t longest_write_ns; /* to a disk, since the drain last looked */

    /* The rest is the drain's. */
    gprof_page_cursor *cursors; /* NULL outside a recording */
    uint32_t registry_sent;
    bool started;
    bool has_records; /* beyond bookkeeping */
    bool owes_round;
    bool owes_anchor;
    bool owes_carry;
    bool is_paused;         /* by a flight recorder */
    uint64_t skipped_ticks; /* up to which the ledger has read what was not sent */
    gprof_start_block start;
    uint64_t dropped_before[2];
    gprof_round_block round;
    struct gprof_output *next;
} gprof_output;

/* `recording.arguments`, which the recorder sets. */
extern GPROF_HIDDEN _Atomic bool gprof_keeps_arguments;

/* All of these run under the recorder's lock. */

/* Joins the recording. The output gets nothing of what `views` already hold. False without memory.
 */
bool gprof_output_begin(gprof_output *output, const gprof_page_view *views, size_t count);
void gprof_output_end(gprof_output *output);

/* For an output that has lost what it was sent: it gets again all that later records depend on. */
void gprof_output_restart(gprof_output *output);

/* Sends, between two rounds, all that a new segment needs before its first record. If the output
 * refuses it, this returns false, and the earlier segment can go on. */
bool gprof_output_send_head(gprof_output *output);

/* For a flight recorder: the output will never get the records up to this time. Call it before
 * their pages are freed. What they leave open is then sent after the round that resumes. */
void gprof_output_skip(gprof_output *output, const gprof_page_view *views, size_t count,
                       uint64_t until_ticks);

/* Sends the start block and the registry's new entries. False if the output refused them. */
bool gprof_output_send_tables(gprof_output *output, const gprof_start_block *start);

/* Sends what is new in the pages, or counts it as unwritten if `usable` is false or it is refused.
 */
void gprof_output_send_pages(gprof_output *output, const gprof_page_view *views, size_t count,
                             gprof_anchor anchor, bool usable);

/* Ends a round, if it had anything to say or has flags. */
void gprof_output_send_round(gprof_output *output, gprof_anchor anchor, uint64_t flags);

#endif
