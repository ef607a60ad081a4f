/* The report of some traces, for the verbs that are made from it. */
#ifndef GPROF_CLI_REPORT_H
#define GPROF_CLI_REPORT_H

#include "analysis/document.h"

/* Gives the document, which the caller frees, or NULL if no trace could be read. Bad files are
 * explained on stderr and among the document's doubts. Returns the exit status. */
int gprof_read_report(const char *const *paths, size_t count, cJSON **document);

/* Flushes stdout. Returns `status`, or explains a write that failed and returns 1. */
int gprof_end_output(int status);

#endif
