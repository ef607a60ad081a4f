/* Batches that leave their decoder, to be read later or on another thread. batch.c defines these.
 */
#ifndef GPROF_READER_DECODER_HANDOVER_H
#define GPROF_READER_DECODER_HANDOVER_H

#include "core/base/common.h"
#include "reader/decoder/notes.h"

#include <gprof/record.h>

typedef struct gprof_batch gprof_batch;

/* Exchanges the batch that gprof_decoder_next() has just given for `*batch`, which is NULL or an
 * earlier one. A batch may be given back or deleted only when none before it is read any more.
 * False if memory has run out. */
bool gprof_decoder_hand_over(gprof_decoder *decoder, gprof_batch **batch);

/* Makes the batch's records ready to be read, on one thread at a time, while the decoder lives. */
const gprof_record *const *gprof_batch_receive(const gprof_batch *batch, size_t *count);
size_t gprof_batch_bytes(const gprof_batch *batch);
void gprof_batch_delete(gprof_batch *batch);

#endif
