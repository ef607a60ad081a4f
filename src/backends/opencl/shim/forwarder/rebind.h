/* A vendor's library may call its own OpenCL functions by their public names, as Oclgrind's does.
 * The dynamic linker binds those calls to the forwarding library, which comes first, and gprof
 * would take them for the program's. */
#ifndef GPROF_OPENCL_SHIM_FORWARDER_REBIND_H
#define GPROF_OPENCL_SHIM_FORWARDER_REBIND_H

#include <gprof/opencl.h>

/* The slots hold the vendor's functions, or NULL. In each library that defines one of them, this
 * points the references to their names back at them. */
void gprof_rebind_vendor(const gprof_opencl_table *table);

#endif
