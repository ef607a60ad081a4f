/* What the rest of the backend needs of host_table.c. */
#ifndef GPROF_OPENCL_ATTACH_HOST_TABLE_H
#define GPROF_OPENCL_ATTACH_HOST_TABLE_H

#include "backends/opencl/attach/attach.h"

#include <gprof/opencl.h>

/* gprof_opencl_attach_table() for the forwarding library, which says in the trace if it fails. */
void gprof_cl_attach_forwarder(const gprof_opencl_table *table);

#endif
