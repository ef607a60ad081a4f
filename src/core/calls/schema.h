/* A backend's functions, described as static tables. They go into the registry when `api` is first
 * turned on, so a trace carries all that is needed to decode its calls. core/calls/capture.h is the
 * other half: how a wrapper captures the arguments that these tables describe. */
#ifndef GPROF_CORE_CALLS_SCHEMA_H
#define GPROF_CORE_CALLS_SCHEMA_H

#include "core/record/registry.h"
#include "core/record/wire.h"

/* These numbers are stored in traces. A type whose `size` is 0 takes all that was captured. */
typedef enum gprof_type_kind {
    GPROF_TYPE_UNSIGNED = 1,
    GPROF_TYPE_SIGNED = 2,
    GPROF_TYPE_FLOAT = 3,
    GPROF_TYPE_BOOL = 4,       /* members, if any: what the API calls 0 and 1 */
    GPROF_TYPE_ADDRESS = 5,    /* a pointer or handle, a struct of one `handle` included */
    GPROF_TYPE_ENUM = 6,       /* members: names and values, each with the type that it chooses */
    GPROF_TYPE_FLAGS = 7,      /* members: names and masks; list wider masks first */
    GPROF_TYPE_BITS = 8,       /* a mask of any length. members: names and bit numbers */
    GPROF_TYPE_TEXT = 9,       /* ends at a NUL or at its size, whichever comes first */
    GPROF_TYPE_BYTES = 10,     /* opaque: a hex number up to 8 bytes, else hex bytes in order */
    GPROF_TYPE_ARRAY = 11,     /* of `element`; texts of no fixed size are parted by NULs */
    GPROF_TYPE_STRUCT = 12,    /* members: names, offsets and types */
    GPROF_TYPE_PROPERTIES = 13 /* 8-byte keys of the enum `element`, each followed by a value of
                                  the type that it chooses, up to a key of 0. An ARRAY value runs up
                                  to a 0 of its own */
} gprof_type_kind;

typedef struct gprof_type gprof_type;

typedef struct gprof_member {
    const char *name;
    int64_t value;
    const gprof_type *type;
    uint64_t hint; /* the backend's own, such as the attribute that gives this one's length */
} gprof_member;

struct gprof_type {
    gprof_type_kind kind;
    uint32_t size;    /* in bytes */
    const char *name; /* optional: the API's own, such as "hsa_agent_t" */
    const gprof_type *element;
    const gprof_member *members;
    size_t member_count;
};

/* static const gprof_type access = GPROF_TYPE(ENUM, my_access, GPROF_NAMED(MY_READ), …); */
#define GPROF_TYPE(type_kind, c_type, ...)                                       \
    {                                                                            \
        .kind = GPROF_TYPE_##type_kind, .size = sizeof(c_type), .name = #c_type, \
        .members = (const gprof_member[]){__VA_ARGS__},                          \
        .member_count = GPROF_COUNT(((const gprof_member[]){__VA_ARGS__}))       \
    }
#define GPROF_PLAIN_TYPE(type_kind, c_type)                                     \
    {                                                                           \
        .kind = GPROF_TYPE_##type_kind, .size = sizeof(c_type), .name = #c_type \
    }
/* `bytes` is the whole array's size, or 0. */
#define GPROF_ARRAY_TYPE(element_type, bytes)                                  \
    {                                                                          \
        .kind = GPROF_TYPE_ARRAY, .size = (bytes), .element = &(element_type), \
    }

#define GPROF_NAMED(constant)                           \
    {                                                   \
        .name = #constant, .value = (int64_t)(constant) \
    }
#define GPROF_CHOOSES(constant, chosen)                                    \
    {                                                                      \
        .name = #constant, .value = (int64_t)(constant), .type = &(chosen) \
    }
#define GPROF_FIELD(c_type, field, field_type)                                  \
    {                                                                           \
        .name = #field, .value = offsetof(c_type, field), .type = &(field_type) \
    }

extern GPROF_HIDDEN const gprof_type gprof_type_u8, gprof_type_u16, gprof_type_u32, gprof_type_u64,
    gprof_type_i32, gprof_type_i64, gprof_type_float, gprof_type_bool, gprof_type_address,
    gprof_type_text, gprof_type_texts, gprof_type_bytes;

/* An enum's member with this value, or NULL. A linear search. */
const gprof_member *gprof_type_member(const gprof_type *type, int64_t value);

/* Bits of gprof_parameter.flags, which are stored in traces. */
enum {
    GPROF_PARAMETER_POINTER = 1 << 0,  /* `type` is what it points to; uncaptured, an address */
    GPROF_PARAMETER_CHOSEN = 1 << 1,   /* its type is chosen by the parameter at `chooser` */
    GPROF_PARAMETER_RETURNED = 1 << 2, /* no parameter: a return value other than the status */
    GPROF_PARAMETER_EXTRA = 1 << 3,    /* no parameter: shown only if captured, as a build log is */
    GPROF_PARAMETER_FOR_KERNEL = 1 << 4 /* its value becomes a kernel's argument */
};

/* List a function's real parameters first, then the returned value and the extras. */
typedef struct gprof_parameter {
    const char *name;
    const gprof_type *type; /* with CHOSEN, for an enumerator that chooses none */
    uint16_t flags;
    uint16_t chooser;
} gprof_parameter;

#define GPROF_PARAMETER_LIMIT 15

/* A trait beside the public GPROF_CALL_*: the function only asks, so some of its errors are
 * answers.
 */
#define GPROF_CALL_QUERIES 0x10000u

typedef struct gprof_function {
    const char *name;
    uint32_t traits;          /* GPROF_CALL_*; only those with POLLS are collapsed */
    const gprof_type *status; /* the enum that names its error code; NULL if it has none */
    const gprof_parameter *parameters;
    size_t parameter_count;

    /* The core fills these in. */
    const struct gprof_schema *schema;
    const char *backend;
    uint32_t number;
    bool is_published;
    _Atomic uint64_t plain_epoch; /* see gprof_call_needs_no_event() */
} gprof_function;

/* What to call in place of a deprecated function, and the API's first version that has it. */
typedef struct gprof_replacement {
    const char *function;
    const char *replacement;
    const char *since;
} gprof_replacement;

/* All but the backend and its functions is optional. */
typedef struct gprof_schema {
    const char *backend;
    gprof_function *functions;
    size_t function_count;
    size_t busy_count;   /* so many at the start get numbers that take one byte, while those last */
    const char *library; /* how the names of the driver's libraries begin, parted by spaces */
    const gprof_type *absences; /* an enum: the errors by which a query says "there is none" */

    /* Set if the driver has more functions than are listed, to how all their names begin. Such a
     * schema's functions go into a trace only as they are called. */
    const char *open_prefix;

    const char *api;            /* as a device's version spells it, before a space and the number */
    const char *common_version; /* which a device is taken to have if it does not say */
    const gprof_replacement *replacements;
    size_t replacement_count;
} gprof_schema;

/* The number of the functions for which the process had no room. Their calls are not recorded. */
#define GPROF_NO_FUNCTION (GPROF_FUNCTION_LIMIT - 1)

/* Numbers the functions. Call it from the backend's `start`, whether or not its runtime is there.
 * Once is enough, and more does no harm. The tables must be static. */
void gprof_schema_register(const gprof_schema *schema);

/* Numbers a function that an open schema does not list. It must last once it has been called. */
void gprof_schema_add(const gprof_schema *schema, gprof_function *function);

/* The registered schemas, by index from 0; then NULL. */
const gprof_schema *gprof_schema_at(size_t index);

/* Visits each function of each schema. `break` ends only one schema's. */
#define GPROF_FUNCTIONS_EACH(schema, function)                                    \
    for (size_t schema##_index = 0; ((schema) = gprof_schema_at(schema##_index)); \
         schema##_index++)                                                        \
        for ((function) = (schema)->functions;                                    \
             (function) < (schema)->functions + (schema)->function_count; (function)++)

/* Puts a function into the registry, unless it is there. Call it under GPROF_LOCK_CALLS. */
void gprof_schema_publish(gprof_function *function);

/* The tables as they lie in the registry. */

typedef struct gprof_member_entry {
    int64_t value;
    gprof_entry name;
    gprof_entry type;
} gprof_member_entry;

typedef struct gprof_type_entry {
    uint32_t kind;
    uint32_t size;
    gprof_entry name;
    gprof_entry element;
    gprof_member_entry members[];
} gprof_type_entry;

typedef struct gprof_parameter_entry {
    gprof_entry name;
    gprof_entry type;
    uint16_t flags;
    uint16_t chooser;
} gprof_parameter_entry;

/* What the backend declares of a function, for the advice. Release 0.1.0 did not write it. */
typedef struct gprof_advice_entry {
    gprof_entry absences; /* of a query */
    gprof_entry replacement;
    gprof_entry since;
    gprof_entry api;
    gprof_entry common_version;
} gprof_advice_entry;

/* A FUNCTION entry up to its last parameter, which a gprof_advice_entry follows. */
typedef struct gprof_signature_entry {
    gprof_function_entry function;
    gprof_entry status;
    uint32_t parameter_count;
    gprof_parameter_entry parameters[GPROF_PARAMETER_LIMIT];
} gprof_signature_entry;

GPROF_INLINE size_t gprof_signature_size(const gprof_signature_entry *signature)
{
    return offsetof(gprof_signature_entry, parameters) +
           signature->parameter_count * sizeof(gprof_parameter_entry);
}

#endif
