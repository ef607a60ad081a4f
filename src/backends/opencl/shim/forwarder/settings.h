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

#endif
