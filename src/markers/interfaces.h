/* Each interface's way in. Call gprof_marker_nesting_setup() first. */
#ifndef GPROF_MARKERS_INTERFACES_H
#define GPROF_MARKERS_INTERFACES_H

#include "markers/itt_abi.h"
#include "markers/nvtx_abi.h"

/* These fill in one library's function pointers. */
bool gprof_nvtx_attach(gprof_nvtx_get_table get_table);
void gprof_itt_attach(const gprof_itt_client *client, int groups);

/* Listens to libroctx64, if it is loaded and nobody listens to it. Hold no lock. */
void gprof_roctx_attach(void);

/* Leaves a note if another tool has libroctx64's callback. */
void gprof_roctx_check(void);

#endif
