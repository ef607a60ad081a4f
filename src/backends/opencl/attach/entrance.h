/* Finds a call's driver without looking inside a handle.
 *
 * An ICD's objects begin with a pointer that tells its driver. The handles of a library that has no
 * loader may be plain numbers, so each function table that is handed over gets a set of entrances
 * of its own. An entrance says, for the length of the call, which table the call came through, and
 * then calls the function's wrapper.
 *
 * Once there is such a table, the ICDs share a further set, which says "none". They need it because
 * a callback from the one library may call the other. */
#ifndef GPROF_OPENCL_ATTACH_ENTRANCE_H
#define GPROF_OPENCL_ATTACH_ENTRANCE_H

#include "backends/opencl/calls/dispatch.h"

typedef struct gprof_cl_driver gprof_cl_driver;

/* Each set costs code for every function, so there are few. */
#define GPROF_CL_TABLE_LIMIT 3

/* The driver that this thread's call came through, or NULL if the call's object has to tell. */
extern GPROF_HIDDEN _Thread_local const gprof_cl_driver *gprof_cl_entered;

/* Gives a new driver whose `is_table` is set its entrances, under gprof_cl_lock. False if there
 * are none left. */
bool gprof_cl_entrances_open(gprof_cl_driver *driver);

/* What to install or hand out, in place of `entry`, for a function that is hooked or wrapped. */
gprof_cl_function gprof_cl_entrance(const gprof_cl_driver *driver, size_t index,
                                    gprof_cl_function entry);

/* Whether this is the function's wrapper or one of its entrances. */
bool gprof_cl_is_entrance(size_t index, gprof_cl_function function);

#endif
