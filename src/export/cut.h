/* A cut trace: the records that an export chose, in a file that reads as any trace does. */
#ifndef GPROF_EXPORT_CUT_H
#define GPROF_EXPORT_CUT_H

#include <gprof/sink.h>
#include <stdio.h>

/* It takes one trace. If memory runs out, the program ends with a message. */
gprof_status gprof_cut_sink(FILE *out, gprof_sink *sink);

#endif
