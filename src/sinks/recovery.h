/* Takes up what a process that did not close its trace left in the ring file. */
#ifndef GPROF_SINKS_RECOVERY_H
#define GPROF_SINKS_RECOVERY_H

#include "sinks/decoder/decoder.h"

/* Feeds the decoder from the rings that carry its trace's id, in the folder of `trace_path`. False
 * if there are none. */
bool gprof_recover_rings(gprof_decoder *decoder, const char *trace_path);

#endif
