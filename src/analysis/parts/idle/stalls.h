/* The part of a gap in which the host stood still inside the driver, and whether it had to. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_STALLS_H
#define GPROF_ANALYSIS_PARTS_IDLE_STALLS_H

#include "analysis/parts/idle/booking.h"

/* Books the stall from `from_ns` to its end. */
void gprof_gap_blame_stall(gprof_gap *self, const gprof_interval *stall, uint64_t from_ns);

#endif
