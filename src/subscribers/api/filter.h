/* Which functions are recorded. */
#ifndef GPROF_SUBSCRIBERS_API_FILTER_H
#define GPROF_SUBSCRIBERS_API_FILTER_H

#include "core/calls/schema.h"
#include "switch/config/config.h"

/* Names and globs, in any letter case. An empty `include` stands for every function. */
typedef struct gprof_filter {
    gprof_text_list include;
    gprof_text_list exclude;
} gprof_filter;

/* The file, unless its path is empty, holds more to exclude. Errors: IO, LIMIT, CONFIG. */
gprof_status gprof_filter_build(gprof_filter *filter, const gprof_text_list *include,
                                const gprof_text_list *exclude, const char *file);

bool gprof_filter_passes(const gprof_filter *filter, const char *function);

/* Says in the trace what is left out, and warns of each name that matches no function. */
void gprof_filter_report(const gprof_filter *filter);

/* An open schema has functions that only their calls make known. So the warning of a name that
 * could be among those waits for the end of the trace. Call both under GPROF_LOCK_CALLS. */
void gprof_filter_meet(const gprof_function *function);
void gprof_filter_finish(const gprof_filter *filter);

#endif
