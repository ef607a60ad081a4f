/* Makes a forwarding library for one vendor's library, from the installed template. */
#ifndef GPROF_CLI_OPENCL_TAILOR_H
#define GPROF_CLI_OPENCL_TAILOR_H

#include <gprof/base.h>
#include <limits.h>

#define GPROF_FORWARDER_NAME "libOpenCL.so"

/* Loads the vendor's library, whose `name` is as dlopen() takes it, and fills the empty `folder`
 * with libOpenCL.so and with links to it under the vendor's other names. `path` gets the vendor's
 * own. Call it in a process of its own, since a driver may start threads when it is loaded. Errors:
 * ARGUMENT (it is no OpenCL library), IO. */
gprof_status gprof_tailor_forwarder(const char *name, const char *shims, const char *folder,
                                    char path[PATH_MAX]);

#endif
