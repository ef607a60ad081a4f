/* The rows of the document's `devices`, for the parts that add to them at a trace's end. */
#ifndef GPROF_ANALYSIS_PARTS_DEVICES_H
#define GPROF_ANALYSIS_PARTS_DEVICES_H

#include "analysis/parts.h"

/* The first row of the trace that is ending, which the others follow; NULL if it has none. */
cJSON *gprof_device_rows(const gprof_analysis *analysis);

/* That trace's row for one device, or NULL. */
cJSON *gprof_device_row(const gprof_analysis *analysis, uint64_t id);

/* Gives a value to one of the members that are null until another part knows them. */
void gprof_device_set(cJSON *row, const char *key, double value);

#endif
