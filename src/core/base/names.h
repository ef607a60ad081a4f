/* The names of public constants that only gprof itself spells out. */
#ifndef GPROF_CORE_BASE_NAMES_H
#define GPROF_CORE_BASE_NAMES_H

#include "core/base/common.h"

#include <gprof/record.h>

#define GPROF_VERDICT_COUNT (GPROF_VERDICT_UNCHECKED + 1)
extern const char *const gprof_verdict_names[GPROF_VERDICT_COUNT];

#endif
