/* What `gprofctl run` writes into its copy of the forwarding library. */
#ifndef GPROF_OPENCL_SHIM_FORWARDER_SETTINGS_H
#define GPROF_OPENCL_SHIM_FORWARDER_SETTINGS_H

#include <limits.h>

/* The name under which the library exports them. */
#define GPROF_FORWARDER_SETTINGS "gprof_forwarder"

typedef struct gprof_forwarder_settings {
    char vendor[PATH_MAX]; /* the vendor's library */
    char gprof[PATH_MAX];  /* libgprof, for a program that has no copy of its own */
} gprof_forwarder_settings;

/* The variables that tell shim/redirect.c the vendor's library and the forwarding one. */
#define GPROF_REDIRECT_FROM "GPROF_OPENCL_VENDOR"
#define GPROF_REDIRECT_TO "GPROF_OPENCL_FORWARDER"

/* The forwarding library spells the vendor's path with this before the file's name, so that its own
 * request for the file is not redirected. */
#define GPROF_FORWARDER_MARK "/././"

#endif
