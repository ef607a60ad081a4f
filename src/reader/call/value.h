/* A call's arguments as typed bytes, and printing those. Nothing here trusts the trace. */
#ifndef GPROF_READER_CALL_VALUE_H
#define GPROF_READER_CALL_VALUE_H

#include "core/calls/schema.h"

#include <gprof/call.h>

typedef struct gprof_typed {
    const gprof_tables *tables;
    const gprof_type_entry *type; /* never NULL */
    size_t member_count;
    const uint8_t *bytes;
    size_t size;
    bool cut;
} gprof_typed;

typedef struct gprof_call_argument {
    const char *name;
    gprof_typed value;
    uint32_t flags; /* GPROF_PARAMETER_* */
    bool captured;  /* `value` is not the raw word: for a pointer, it is what that pointed to */
    uint64_t object;
} gprof_call_argument;

/* Bytes as a value of this type, or as opaque ones if the trace lacks the type. */
gprof_typed gprof_typed_of(const gprof_tables *tables, gprof_entry type, const void *bytes,
                           size_t size);
bool gprof_typed_is_scalar(const gprof_typed *value);
uint64_t gprof_typed_number(const gprof_typed *value);
const gprof_member_entry *gprof_typed_member(const gprof_typed *value);

/* An argument by its public index, or GPROF_CALL_RETURNED or _RESULT. False if there is none. */
bool gprof_call_argument_at(const gprof_record *record, int index, gprof_call_argument *argument);

/* Which GPROF_CPU_* counters the call has, and their values. */
unsigned gprof_call_cpu(const gprof_record *record, uint64_t values[2]);

/* Whether this frame of a record's stack lies in the library through which hosts call a driver. */
bool gprof_stack_is_in_driver(const gprof_record *record, size_t index);

typedef struct gprof_printer gprof_printer;

/* A notation's punctuation. */
typedef struct gprof_dialect {
    const char *quote; /* around names and addresses */
    const char *null;
    const char *comma;
    const char *array[2];
    const char *after_field; /* NULL leaves a struct's field names out */
    const char *after_key;
    size_t item_limit;    /* of an array; 0 for none */
    bool api_bools;       /* CL_TRUE rather than true */
    const char *reserved; /* besides what JSON escapes, characters that texts spell as \xNN */
    /* Optional: writes a value its own way and returns true. */
    bool (*special)(gprof_printer *printer, const gprof_typed *value);
} gprof_dialect;

/* Counts what does not fit, as snprintf() does. */
struct gprof_printer {
    const gprof_dialect *dialect;
    char *text;
    size_t capacity;
    size_t length;
    size_t text_limit; /* in bytes; 0 for none */
    unsigned depth;
    void *context; /* the dialect's */
};

void gprof_print(gprof_printer *printer, const char *text);
void gprof_print_bytes(gprof_printer *printer, const char *bytes, size_t size);
void gprof_print_number(gprof_printer *printer, uint64_t number, unsigned base);
void gprof_print_name(gprof_printer *printer, const char *name);
void gprof_print_value(gprof_printer *printer, const gprof_typed *value);

/* Terminates the text and returns its whole length. */
size_t gprof_print_end(gprof_printer *printer);

#endif
