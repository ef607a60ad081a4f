/* The few lines that `gprofctl run` ends with. */
#ifndef GPROF_CLI_SUMMARY_H
#define GPROF_CLI_SUMMARY_H

#include <stddef.h>
#include <stdio.h>

/* Reads the traces and prints what is doubtful, the totals, the top kernels, the top advice and
 * the command for the full report. A file that cannot be read gets a line on stderr. */
void gprof_print_summary(FILE *out, const char *const *paths, size_t count);

#endif
