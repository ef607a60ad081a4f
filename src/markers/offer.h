/* The variables by which NVTX and ITT find a tool, in a host that embeds gprof. */
#ifndef GPROF_MARKERS_OFFER_H
#define GPROF_MARKERS_OFFER_H

#include "core/base/common.h"

typedef struct gprof_marker_variable {
    const char *interface; /* for people */
    const char *name;
    const char *rival; /* another variable with which a user chooses a tool, or NULL */
} gprof_marker_variable;

/* Ends with a row that has no name. */
extern const gprof_marker_variable gprof_marker_variables[];

/* The variable with which the user has chosen another tool for this interface, or NULL. */
const char *gprof_marker_other_tool(const gprof_marker_variable *variable);

/* Sets those that name no tool, and takes that back. */
void gprof_markers_offer(void);
void gprof_markers_withdraw(void);

#endif
