/* The route for a program whose OpenCL library is a vendor's own, with no loader: a forwarding
 * libOpenCL.so, first on the library path. */
#ifndef GPROF_CLI_OPENCL_FORWARDER_H
#define GPROF_CLI_OPENCL_FORWARDER_H

#include "cli/routes.h"

/* Makes the forwarding library for `library` in the scratch folder, and sets the program's
 * environment. Errors: ARGUMENT, IO, DRIVER (the library crashed). */
gprof_status gprof_forwarder_prepare(const char *library, bool redirect, const char *program,
                                     const gprof_route_folders *folders);

/* Whether that was done. The loaders are then left alone: a vendor's library may be built on one,
 * and its work would be counted twice. */
bool gprof_forwarder_is_in_use(void);

/* For a command that did not reach gprof: says how to profile a vendor's own library, if it links
 * one or would find one under OpenCL's usual names; or how it may have gone past the forwarder.
 * Returns whether it printed anything. */
bool gprof_forwarder_explain(FILE *out, char **command);

/* For `doctor`: if programs find a vendor's own library here, says how to profile them, and loads a
 * forwarding library for it. Returns that, or NULL. */
void *gprof_forwarder_try(FILE *out, const char *shims, const char *scratch);

#endif
