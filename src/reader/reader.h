/* What gprofctl needs of the reader, beyond <gprof/trace.h>. */
#ifndef GPROF_READER_READER_H
#define GPROF_READER_READER_H

#include "reader/decoder/handover.h"
#include "reader/recovery.h"

#include <gprof/trace.h>

const gprof_trace_origin *gprof_trace_origin_of(const gprof_trace *trace);

/* Makes a trace that was just opened go on through later segments of its recording, which `paths`
 * names in order, and must outlast it. One that is missing or cannot be read is a hole. */
void gprof_trace_continue_in(gprof_trace *trace, const char *const *paths, size_t count);

/* Lets it start so many threads, once. The first reads, checks and decompresses the files, and the
 * others unpack pages. */
void gprof_trace_read_ahead(gprof_trace *trace, size_t threads);

/* In place of gprof_trace_next(), for batches that become the caller's: see
 * gprof_decoder_hand_over(). All but the last are full, and after that they are empty. */
gprof_status gprof_trace_hand_over(gprof_trace *trace, gprof_batch **batch);

#endif
