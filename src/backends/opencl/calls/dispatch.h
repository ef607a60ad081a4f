/* How a host's call reaches its driver.
 *
 *   host -> loader -> [tracing wrapper] -> [hook] -> driver
 *
 * An installed entry is the function's wrapper while GPROF_NEED_CALLS is set, else its hook if the
 * needs want one, else the driver's own function. The host keeps the extension functions that it
 * was handed, so those are always wrappers, which test GPROF_NEED_CALLS themselves. Hooks run the
 * same with or without a wrapper above them. */
#ifndef GPROF_OPENCL_CALLS_DISPATCH_H
#define GPROF_OPENCL_CALLS_DISPATCH_H

#include "backends/opencl/calls/table.h"

/* A gprof_cl_table is also an array of these. */
typedef void (*gprof_cl_function)(void) __attribute__((may_alias));

#define GPROF_CL_FUNCTION_COUNT (sizeof(gprof_cl_table) / sizeof(gprof_cl_function))
#define GPROF_CL_ARRAY(table) ((gprof_cl_function *)(table))

/* Set while exactly one driver is attached, which spares each call the search. */
extern GPROF_HIDDEN const gprof_cl_table *_Atomic gprof_cl_sole_inner;

const gprof_cl_table *gprof_cl_find_inner(const void *object);

/* What a wrapper calls: for each function, its hook or the driver's own. Never NULL.
 *
 * `object` is what a loader would dispatch on: the first argument if that is an OpenCL object,
 * else the first of a list of events, devices or queues, else NULL. Use it only inside the host's
 * call and for that call's objects, since a host's table is known by its entrances, not by them. */
GPROF_INLINE const gprof_cl_table *gprof_cl_inner(const void *object)
{
    const gprof_cl_table *sole = atomic_load_explicit(&gprof_cl_sole_inner, memory_order_acquire);
    return GPROF_LIKELY(sole) ? sole : gprof_cl_find_inner(object);
}

#endif
