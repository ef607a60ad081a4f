/* The report of some traces, for the verbs that are made from it. */
#ifndef GPROF_CLI_REPORT_H
#define GPROF_CLI_REPORT_H

#include "analysis/document.h"
#include "cli/scope.h"

/* Gives the document, which the caller frees, or NULL if no trace could be read. Bad files are
 * explained on stderr and among the document's doubts. Returns the exit status. */
int gprof_read_report(const char *const *paths, size_t count, cJSON **document);

/* The same, of the chosen steps and times only. `scope` may be NULL. */
int gprof_read_report_within(const char *const *paths, size_t count, const gprof_scope *scope,
                             cJSON **document);

/* Flushes stdout. Returns `status`, or explains a write that failed and returns 1. */
int gprof_end_output(int status);

#endif
