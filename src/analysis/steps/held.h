/* Copies of records, which outlast the batch that they came in but not their trace. */
#ifndef GPROF_ANALYSIS_STEPS_HELD_H
#define GPROF_ANALYSIS_STEPS_HELD_H

#include "core/base/common.h"

#include <gprof/record.h>
#include <obstack.h>

#define GPROF_HELD_LIMIT 32768

typedef struct gprof_held {
    gprof_record *records;
    size_t count;
    size_t text_bytes;
    const gprof_tables *tables; /* of the record being copied */
    struct obstack texts;
    const char *recent[1024]; /* copies, by the addresses of their originals */
} gprof_held;

void gprof_held_begin(gprof_held *self);
void gprof_held_add(gprof_held *self, const gprof_record *record);
void gprof_held_empty(gprof_held *self);
void gprof_held_clear(gprof_held *self);

GPROF_INLINE bool gprof_held_is_full(const gprof_held *self)
{
    return self->count == GPROF_HELD_LIMIT || self->text_bytes >= 8 * GPROF_MIB;
}

#endif
