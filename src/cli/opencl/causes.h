/* Why an OpenCL program finds no driver, or gprof no way in. Nothing here starts a driver. */
#ifndef GPROF_CLI_OPENCL_CAUSES_H
#define GPROF_CLI_OPENCL_CAUSES_H

#include "backends/opencl/attach/loader.h"

#include <stdio.h>

/* One line, indented by two spaces and safe for a terminal. */
void gprof_cl_print_line(FILE *out, const char *format, ...) GPROF_PRINTF(2, 3);

/* Prints, each with its cure, what keeps this loader from the vendors that the environment names.
 * Returns whether at least one vendor's library can be loaded. */
bool gprof_cl_print_vendor_faults(FILE *out, const gprof_cl_loader *loader);

#endif
