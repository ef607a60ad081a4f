/* The little that is kept of a record to find steps by. */
#ifndef GPROF_ANALYSIS_STEPS_BEAT_H
#define GPROF_ANALYSIS_STEPS_BEAT_H

#include "core/base/common.h"

#include <gprof/record.h>

typedef enum gprof_beat_sort {
    GPROF_BEAT_LAUNCH, /* any work that stays on the device */
    GPROF_BEAT_RANGE,
    GPROF_BEAT_UPLOAD,
    GPROF_BEAT_READ,
    GPROF_BEAT_WAIT,
    GPROF_BEAT_TRANSFER_WAIT,
    GPROF_BEAT_BREAK, /* a switch, or a hole */
    GPROF_BEAT_BUILD,
    GPROF_BEAT_ALLOCATION,
    GPROF_BEAT_STEP
} gprof_beat_sort;

typedef struct gprof_beat {
    uint64_t ns;     /* on the host: when it was submitted, when a range began or a stall ended */
    uint64_t end_ns; /* of a command, on the device */
    uint64_t step;
    uint64_t amount; /* a launch's time on the device; a stall's length; a step's gap */
    union {
        uint64_t items;   /* of a launch */
        const char *kind; /* of a step */
    };
    uint32_t name; /* a hash */
    uint32_t path;
    uint32_t tid;
    uint32_t order; /* of arrival, which decides between equal times */
    uint8_t sort;
    uint8_t depth;
    bool is_kernel;
    bool is_partial;
} gprof_beat;

/* Remembers the hashes of kernels' names, which can be very long. Zero it to begin. */
typedef struct gprof_name_hashes {
    struct {
        uint64_t kernel_id;
        uint32_t hash;
    } known[1024];
} gprof_name_hashes;

/* Equal for equal names, in any trace. */
uint32_t gprof_name_hash(gprof_name_hashes *hashes, const gprof_record *record);

/* A launch's work-items, or 0 if its shape was not recorded. */
uint64_t gprof_items_of(const gprof_record *launch);

/* The time on the host by which a record belongs to a step. */
GPROF_INLINE uint64_t gprof_host_ns(const gprof_record *record)
{
    const bool is_command = record->kind == GPROF_RECORD_KERNEL ||
                            record->kind == GPROF_RECORD_COPY ||
                            record->kind == GPROF_RECORD_COMMAND;
    return is_command ? record->command.enqueue_ns : record->start_ns;
}

/* Returns false for a record that says nothing of steps. A step's `kind` is the record's text. */
bool gprof_beat_of(gprof_name_hashes *hashes, const gprof_record *record, gprof_beat *beat);

/* By time. */
void gprof_beats_sort(gprof_beat *beats, size_t count);

#endif
