/* A host that calls every function and prints, for each call, a line of four parts with tabs
 * between: its name, its status, what it output, and the arguments that a trace should show, in
 * which ~ stands for any text. */
#ifndef GPROF_TESTS_CALLS_EVERY_FUNCTION_H
#define GPROF_TESTS_CALLS_EVERY_FUNCTION_H

#include "opencl/fixture.h"

#include <stdint.h>

extern cl_int error;

/* Adds bytes that the next line's call output, and that do not vary from run to run. */
void output(const void *bytes, size_t size);
void report(const char *call, cl_int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define CALL(call, ...)                     \
    do {                                    \
        const cl_int status = call;         \
        report(#call, status, __VA_ARGS__); \
    } while (0)

/* The call must be given `&error`. */
#define MAKE(variable, call, ...) \
    __auto_type variable = call;  \
    report(#call, error, __VA_ARGS__)

/* `type` must hold the answer. The expected text follows param_name's. */
#define ASK(function, type, param_name, expected, ...)                                        \
    do {                                                                                      \
        type answer[64] = {0};                                                                \
        const cl_int status = function(__VA_ARGS__, param_name, sizeof answer, answer, NULL); \
        output(answer, sizeof answer);                                                        \
        report(#function, status,                                                             \
               "~param_name=%s, param_value_size=%zu, param_value=%s, "                       \
               "param_value_size_ret=NULL",                                                   \
               #param_name, sizeof answer, expected);                                         \
    } while (0)

#define HOLD(kind, object, name)                         \
    CALL(clRetain##kind(object), name "=%p", P(object)); \
    CALL(clRelease##kind(object), name "=%p", P(object))

#define P(handle) ((void *)(uintptr_t)(handle))
#define NO_EVENTS "num_events_in_wait_list=0, event_wait_list=NULL, event=NULL"
#define SUCCEEDED "errcode_ret=CL_SUCCESS"

typedef struct world {
    cl_fixture cl;
    cl_mem buffers[2]; /* 256 bytes each */
    cl_mem images[2];  /* 4 by 4 RGBA floats */
    cl_kernel kernel;  /* add(global float *values, float amount) */
    cl_kernel unset;   /* the same, with no arguments set */
} world;

void call_object_functions(world *all);
void call_command_functions(const world *all);
void call_with_bad_arguments(const world *all);
void *extension(const world *all, const char *name);

#endif
