/* For a host that loads an OpenCL library itself and keeps its own table of function pointers.
 * A host that goes through a loader needs none of this. */
#ifndef GPROF_OPENCL_H
#define GPROF_OPENCL_H

#include "base.h"

GPROF_BEGIN_DECLS

typedef struct gprof_opencl_function {
    const char *name; /* "clEnqueueNDRangeKernel" */
    void *slot;       /* the address of the host's pointer to it */
} gprof_opencl_function;

/* Zero it, then set `size`. */
typedef struct gprof_opencl_table {
    size_t size; /* sizeof(gprof_opencl_table) */
    const gprof_opencl_function *functions;
    size_t count;
    void *library; /* from dlopen(), or NULL: where gprof finds the functions that the host lacks */
} gprof_opencl_table;

/* Hooks the table, now and whenever gprof runs, by rewriting its slots as switches change. Call it
 * after gprof_init(), before making a context. The host reads a slot at each call, and keeps the
 * slots until it has detached them. Names that gprof does not know, and NULL pointers, are left
 * alone, and so are functions whose calls reach gprof already, through a loader. The library's
 * handles need not be pointers. It stays loaded for good.
 * Errors: ARGUMENT (it names a function that gprof needs and could not find), STATE (gprof is not
 * running), DRIVER (no platform), LIMIT (the tables of 3 libraries, or 16 drivers in all),
 * UNSUPPORTED (no OpenCL in this build). */
GPROF_API gprof_status gprof_opencl_attach_table(const gprof_opencl_table *table)
    GPROF_OR(GPROF_OK);

/* Puts the host's pointers back, and forgets the slots. Errors: ARGUMENT, UNSUPPORTED. */
GPROF_API gprof_status gprof_opencl_detach_table(const gprof_opencl_table *table)
    GPROF_OR(GPROF_OK);

GPROF_END_DECLS

#endif
