/* The host's events: what their end proves, and the user events that hold work back. */
#ifndef GPROF_OPENCL_OBJECTS_EVENT_H
#define GPROF_OPENCL_OBJECTS_EVENT_H

#include "backends/opencl/objects/queue.h"

/* Remembers, for a while, that this event's end retires the queue's commands up to `covers`. */
void gprof_cl_remember_event(gprof_cl_queue *queue, cl_event event, uint64_t covers);

/* Notes the unset user events in a wait list that the driver has yet to check. */
void gprof_cl_note_wait_list(cl_uint count, const cl_event *events);

/* Whether work in this context may stand behind a user event that the host has yet to set. */
bool gprof_cl_context_is_gated(const gprof_cl_context *context);

#endif
