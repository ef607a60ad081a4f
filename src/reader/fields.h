/* The named fields of each record kind: the keys of JSON Lines, the columns of tables, and the
 * arguments of a timeline's slices. One thread at a time may use a gprof_fields. */
#ifndef GPROF_READER_FIELDS_H
#define GPROF_READER_FIELDS_H

#include "core/base/json.h"

#include <gprof/call.h>

enum {
#define GPROF_KIND_PLACE(constant, name) GPROF_KIND_PLACE_##constant,
    GPROF_RECORD_KINDS(GPROF_KIND_PLACE)
#undef GPROF_KIND_PLACE
    GPROF_RECORD_KIND_COUNT
};

/* A set of record kinds, a bit for each. */
typedef uint64_t gprof_kind_set;
#define GPROF_KIND_BIT(constant) ((gprof_kind_set)1 << GPROF_RECORD_##constant)
#define GPROF_EVERY_KIND (((gprof_kind_set)1 << GPROF_RECORD_KIND_COUNT) - 1)

static inline bool gprof_kind_set_has(gprof_kind_set set, uint32_t kind)
{
    return kind < GPROF_RECORD_KIND_COUNT && (set >> kind & 1) != 0;
}

/* Whether records are missing from a trace. One that is not `complete` only because its process
 * left by _exit() or exec() lacks nothing: had it been killed, the reader would have noted a gap.
 */
static inline bool gprof_trace_lacks_records(const gprof_record_end *end)
{
    return !end->complete &&
           (end->closed || end->gaps || end->lost || end->lost_endings || end->unfinished);
}

#define GPROF_FIELDS_MAX 56 /* of one kind */

typedef enum gprof_field_value_type {
    GPROF_VALUE_NONE, /* the field does not apply to this record */
    GPROF_VALUE_UNSIGNED,
    GPROF_VALUE_SIGNED,
    GPROF_VALUE_BOOL,
    GPROF_VALUE_TEXT,
    GPROF_VALUE_JSON /* `text` is an array or an object */
} gprof_field_value_type;

typedef struct gprof_field_value {
    gprof_field_value_type type;
    uint64_t number;
    const char *text;
} gprof_field_value;

typedef struct gprof_fields gprof_fields;

typedef struct gprof_field {
    const char *name;
    gprof_kind_set kinds;
    gprof_field_value (*read)(gprof_fields *fields, const struct gprof_field *field,
                              const gprof_record *record);
    uint32_t offset; /* of its member in the record */
    uint32_t size;
    uint32_t flag;
    int part;        /* of a call, for gprof_call_format() */
    bool in_heading; /* a timeline shows it as the slice's name, place or length */
    bool in_path;    /* partitioned tables hold it in a folder's name */
    bool sparse;     /* JSON leaves it out unless it is true */
} gprof_field;

/* NULL if memory has run out. Freeing ignores NULL. */
gprof_fields *gprof_fields_new(void);
void gprof_fields_free(gprof_fields *fields);

/* Writes further members of a stack frame's object. The library cannot read
 * symbols, so gprofctl sets this, once, before it makes any sink. */
typedef void (*gprof_frame_describer)(gprof_json_writer *out, const gprof_stack_frame *frame);
void gprof_fields_describe_frames(gprof_frame_describer describer);

/* Call it for each `process` record, since the records that follow take their rank from that. */
void gprof_fields_begin_trace(gprof_fields *fields, const gprof_record *process);

/* A kind's fields, in order, ending with NULL. An unknown kind has none. */
const gprof_field *const *gprof_fields_of(const gprof_fields *fields, uint32_t kind);

/* The value's text lasts until the next read, or as long as the record if that is shorter. */
static inline gprof_field_value gprof_field_read(gprof_fields *fields, const gprof_field *field,
                                                 const gprof_record *record)
{
    return field->read(fields, field, record);
}

/* Whether JSON and timelines show the value. */
static inline bool gprof_field_shows(const gprof_field *field, gprof_field_value value)
{
    return value.type != GPROF_VALUE_NONE && (!field->sparse || value.number != 0);
}

typedef enum gprof_field_choice {
    GPROF_SHOW_RECORD,   /* the fields that apply */
    GPROF_SHOW_ROW,      /* of a partitioned table: flat, and null where a field does not apply */
    GPROF_SHOW_ARGUMENTS /* the fields that apply, less those in a slice's heading */
} gprof_field_choice;

/* Writes a record as a JSON object. */
void gprof_record_write(gprof_json_writer *out, const char *key, gprof_fields *fields,
                        const gprof_record *record, gprof_field_choice choice);

/* The same, as a line of a file that the caller holds with flockfile(), or is the only user of. */
void gprof_record_write_line(FILE *file, gprof_fields *fields, const gprof_record *record,
                             gprof_field_choice choice);

#endif
