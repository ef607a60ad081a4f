/* How each driver function is described in a trace, and how its arguments are captured. */
#ifndef GPROF_CUDA_CALLS_SCHEMA_H
#define GPROF_CUDA_CALLS_SCHEMA_H

#include "core/calls/schema.h"

/* How a parameter is captured. Unless a comment says otherwise, a pointer is followed only if the
 * call has succeeded, since nothing else shows that it is valid. */
typedef enum gprof_cu_how {
    GPROF_CU_BY_VALUE,
    GPROF_CU_USED,  /* a handle. The detail of this and the next three is a gprof_cu_sort */
    GPROF_CU_ENDED, /* a handle that the call destroys */
    GPROF_CU_FOUND, /* where the call puts a handle that exists already */
    GPROF_CU_MADE,  /* where it puts a new one */
    GPROF_CU_ON_SUCCESS,
    GPROF_CU_ALWAYS,     /* a description of work, which is wanted most when that is refused */
    GPROF_CU_AS_CONFIG,  /* the same for a launch, whose attributes and stream follow as extras */
    GPROF_CU_AS_VERDICT, /* which is also written when an update of a graph is refused */
    GPROF_CU_AS_NAME,    /* a text, which has also been read if nothing was found by it */
    GPROF_CU_AS_LIST,    /* the detail is the parameter that counts it */
    GPROF_CU_AS_CHOSEN,  /* the detail is the attribute that gives its type */
    GPROF_CU_AS_PARAMETERS
} gprof_cu_how;

typedef struct gprof_cu_step {
    uint8_t how;
    uint8_t detail;
} gprof_cu_step;

typedef struct gprof_cu_signature {
    const gprof_function *function;
    const gprof_cu_step *steps; /* for each of the function's own parameters */
    uint8_t count;
    uint8_t offsets[GPROF_PARAMETER_LIMIT]; /* in the struct that CUPTI hands over */
} gprof_cu_signature;

/* A launch's attributes, and the three sizes of a cluster as they are packed among those. */
extern GPROF_HIDDEN const gprof_type gprof_cu_type_attributes, gprof_cu_type_cluster;

void gprof_cu_schema_register(void);

/* By CUPTI's number and name for the function. One that has no row in calls/signatures.h gets a
 * signature without parameters. NULL if memory has run out. */
const gprof_cu_signature *gprof_cu_signature_of(uint32_t id, const char *name);

#endif
