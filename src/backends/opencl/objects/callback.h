/* A driver may run a host's callback inside another call. What the callback does is the host's own
 * work, so it is wrapped, to run as if outside that call. */
#ifndef GPROF_OPENCL_OBJECTS_CALLBACK_H
#define GPROF_OPENCL_OBJECTS_CALLBACK_H

#include "backends/opencl/attach/driver.h"

/* Replaces a build's callback and its data, unless the callback is NULL. Pass what it returns to
 * the second function once the driver has answered, with whether the callback may yet come. */
void *gprof_cl_wrap_build_callback(gprof_cl_program_callback *callback, void **user);
void gprof_cl_build_returned(void *data, cl_int status, bool may_call);

#endif
