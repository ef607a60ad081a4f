/* A reader of .atp that is as strict as the format's own, and shares no code with the writer.
 * Whatever that one would refuse or misread fails the test. */
#ifndef GPROF_TESTS_CALLS_ATP_PARSER_H
#define GPROF_TESTS_CALLS_ATP_PARSER_H

#include "support/support.h"

#define ATP_FIELD_LIMIT 24

typedef struct atp_fields {
    size_t count;
    const char *items[ATP_FIELD_LIMIT];
} atp_fields;

typedef struct atp_call {
    bool is_hsa;
    uint64_t tid;
    const char *returned;
    const char *name;
    uint64_t repeats; /* 0 without a comment */
    atp_fields arguments;
    atp_fields times;
    atp_fields stack;
} atp_call;

typedef struct atp_marker {
    const char *name;
    const char *group;
    size_t depth;
    uint64_t start_ns;
    uint64_t end_ns;
} atp_marker;

typedef struct atp_file {
    const char *header; /* each line has a newline before and after it */
    atp_call *calls;
    size_t call_count;
    atp_marker *markers;
    size_t marker_count;
    atp_fields *kernels;
    size_t kernel_count;
} atp_file;

atp_file parse_atp(const char *text);

/* Fails the test if there is no such call. */
const atp_call *find_atp_call(const atp_file *file, const char *name, size_t index);
uint64_t atp_number(const char *field);

#endif
