/* Batches that leave their decoder, to be read later or on another thread. batch.c defines these.
 */
#ifndef GPROF_READER_DECODER_HANDOVER_H
#define GPROF_READER_DECODER_HANDOVER_H

#include "core/base/common.h"
#include "reader/decoder/notes.h"

#include <gprof/record.h>

typedef struct gprof_batch gprof_batch;

/* The records are their holder's to change. They can be read, on any thread, while the decoder
 * lives. */
typedef struct gprof_batch_view {
    gprof_record *const *records;
    size_t count;
    size_t text_bytes; /* that the batch holds for them */
} gprof_batch_view;

/* Exchanges the batch that gprof_decoder_fill() has filled for `*batch`, which is NULL or an
 * earlier one. A batch may be given back or deleted only when none before it is read any more.
 * False if memory has run out. */
bool gprof_decoder_hand_over(gprof_decoder *decoder, gprof_batch **batch);

gprof_batch_view gprof_batch_look(const gprof_batch *batch);
void gprof_batch_delete(gprof_batch *batch);

#endif
