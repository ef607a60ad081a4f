/* How far devices' times are typically off against the host's. The worst error says little: a
 * driver's first commands are slow, and so tie its clock to the host's only loosely. */
#ifndef GPROF_ANALYSIS_PARTS_CLOCK_ERROR_H
#define GPROF_ANALYSIS_PARTS_CLOCK_ERROR_H

#include "analysis/table.h"

#include <gprof/record.h>

/* An empty table of one trace's devices. */
gprof_table gprof_clock_errors(void);

void gprof_clock_errors_add(gprof_table *errors, const gprof_record_command *timed);

/* The median error of the device for which that is largest. It empties the table. */
uint64_t gprof_clock_errors_finish(gprof_table *errors);

#endif
