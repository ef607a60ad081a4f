/* Decoding an `api` record's arguments, and any record's call stack.
 *
 * Nothing is decoded until it is asked for. These functions read only the record and its trace's
 * tables, so use them while the record is valid; the texts that they return last as long. They are
 * safe on a damaged trace, and give 0 or NULL for a record of another kind. */
#ifndef GPROF_CALL_H
#define GPROF_CALL_H

#include "sink.h"

GPROF_BEGIN_DECLS

/* In JSON, numbers and bools are themselves, handles and addresses are hex strings, NULL is null,
 * an enum is its name, flags are "A|B", and structs and property lists are objects. A pointer gives
 * what it pointed to if the call's result made that safe to read, and else its address. A text or
 * array that was cut ends in "...". Both styles are valid UTF-8 with no control characters. */
typedef enum gprof_call_style {
    GPROF_CALL_JSON = 0,
    GPROF_CALL_TEXT = 1 /* for people: the same, with quotes only around texts */
} gprof_call_style;

/* Parts of a call, which go where an argument's index does. */
#define GPROF_CALL_RESULT (-1)    /* the error code's name; without one, the returned value */
#define GPROF_CALL_RETURNED (-2)  /* the returned value, if that is not the error code */
#define GPROF_CALL_ARGUMENTS (-3) /* all of them: an object, or `name=value, …` as text */
#define GPROF_CALL_OBJECTS (-4)   /* likewise, the object ids of the handles among them */
#define GPROF_CALL_CPU (-5)       /* likewise, the CPU counters' changes during the call */

/* The function's own name, whatever a sink made of the record's. */
GPROF_API const char *gprof_call_function(const gprof_record *record) GPROF_OR(NULL);

/* The arguments are the header's parameters, in order, then any extra such as `build_log`. */
GPROF_API int gprof_call_argument_count(const gprof_record *record) GPROF_OR(0);
GPROF_API const char *gprof_call_argument_name(const gprof_record *record, int index)
    GPROF_OR(NULL);

/* The index of the argument with this name, or GPROF_CALL_NO_ARGUMENT. */
#define GPROF_CALL_NO_ARGUMENT (-100)
GPROF_API int gprof_call_find_argument(const gprof_record *record, const char *name)
    GPROF_OR(GPROF_CALL_NO_ARGUMENT);

/* Writes an argument or a part as snprintf() does: it returns the whole length, and what it writes
 * is cut to fit and terminated. 0 means that the call has no such part. */
GPROF_API size_t gprof_call_format(const gprof_record *record, int index, gprof_call_style style,
                                   char *text, size_t capacity) GPROF_OR(0);

/* An argument, or GPROF_CALL_RETURNED, as numbers: a scalar, what a pointer pointed to, or an
 * array's elements. Returns how many there are, and stores at most `capacity`. 0 for a pointer that
 * was not followed, and for texts and structs. */
GPROF_API size_t gprof_call_numbers(const gprof_record *record, int index, uint64_t *numbers,
                                    size_t capacity) GPROF_OR(0);

/* The id of the object whose handle is at this argument, or was returned; 0 if it is not known. */
GPROF_API uint64_t gprof_call_object(const gprof_record *record, int index) GPROF_OR(0);

/* Gives the name to show for an `api` record, or NULL to keep it. `user` is the sink's. The name
 * must last until the sink's next `write` returns. */
typedef const char *(*gprof_call_namer)(const gprof_record *record, void *user);

/* Turns `sink` into one that passes on the same records under the namer's names. Other sinks are
 * not affected. Its `close` frees what this allocates. Errors: ARGUMENT, LIMIT. */
GPROF_API gprof_status gprof_sink_rename_calls(gprof_sink *sink, gprof_call_namer namer)
    GPROF_OR(GPROF_OK);

/* Set `size` before asking for one. */
typedef struct gprof_stack_frame {
    size_t size;          /* sizeof(gprof_stack_frame) */
    const char *module;   /* its path; NULL for code in none, and `offset` is then an address */
    const char *build_id; /* in hex; NULL if the module has none */
    uint64_t offset;      /* of the return address, as addr2line takes it */
} gprof_stack_frame;

/* The depth of a record's stack, which is 0 unless `api.stacks` was set. */
GPROF_API size_t gprof_stack_depth(const gprof_record *record) GPROF_OR(0);

/* Fills in a frame; the innermost is 0. Errors: ARGUMENT (an index past the depth, or no `size`).
 */
GPROF_API gprof_status gprof_stack_at(const gprof_record *record, size_t index,
                                      gprof_stack_frame *frame) GPROF_OR(GPROF_ERROR_ARGUMENT);

GPROF_END_DECLS

#endif
