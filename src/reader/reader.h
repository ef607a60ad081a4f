/* What gprofctl needs of the reader, beyond <gprof/trace.h>. */
#ifndef GPROF_READER_READER_H
#define GPROF_READER_READER_H

#include "reader/recovery.h"

#include <gprof/trace.h>

const gprof_trace_origin *gprof_trace_origin_of(const gprof_trace *trace);

#endif
