/* The `training_trace` switch: steps. Phases are ranges, which ranges.c records. */
#ifndef GPROF_ANNOTATIONS_TRAINING_TRACE_H
#define GPROF_ANNOTATIONS_TRAINING_TRACE_H

#include "core/base/common.h"

/* In the life of the process, whatever the switches. */
uint64_t gprof_steps_ended(void);

#endif
