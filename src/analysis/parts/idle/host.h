/* The host's part of a gap: what the submitting thread did until it submitted the next command. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_HOST_H
#define GPROF_ANALYSIS_PARTS_IDLE_HOST_H

#include "analysis/parts/idle/booking.h"

/* Books a stretch of the host's own work, between its submissions and stalls. */
void gprof_gap_blame_host(gprof_gap *self, uint64_t from_ns, uint64_t to_ns);

#endif
