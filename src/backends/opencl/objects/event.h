/* The host's events, and among them the user events that hold work back. */
#ifndef GPROF_OPENCL_OBJECTS_EVENT_H
#define GPROF_OPENCL_OBJECTS_EVENT_H

#include "backends/opencl/objects/queue.h"

/* The handle of the event's queue, or NULL. Keeps errno. */
cl_command_queue gprof_cl_event_queue(const gprof_cl_table *real, cl_event event);

/* Notes the unset user events in a wait list that the driver has yet to check. */
void gprof_cl_note_wait_list(cl_uint count, const cl_event *events);

/* Whether work in this context may stand behind a user event that the host has yet to set. */
bool gprof_cl_context_is_gated(const gprof_cl_context *context);

#endif
