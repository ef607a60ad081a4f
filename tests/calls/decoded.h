/* A trace's calls, decoded while their records are valid. */
#ifndef GPROF_TESTS_CALLS_DECODED_H
#define GPROF_TESTS_CALLS_DECODED_H

#include "support/support.h"

#include <gprof/call.h>

typedef struct decoded {
    gprof_record record; /* only its numbers are of use */
    const char *name;
    const char *arguments; /* as text */
    const char *result;
    const char *returned;
    cJSON *json; /* the arguments; reading fails the test unless they parse */
    cJSON *objects;
    cJSON *cpu;
    size_t stack_depth;
} decoded;

typedef struct call_list {
    decoded *items;
    size_t count;
} call_list;

/* A sink's `write`, with a call_list as its `user`. */
void decode_calls(const gprof_record *const *batch, size_t count, void *user);
call_list *read_calls(const char *path);

size_t count_calls(const call_list *calls, const char *name);

/* Fails the test if there is no such call. */
const decoded *find_call(const call_list *calls, const char *name, size_t index);

#endif
