/* Writes JSON as a stream.
 *
 * It allocates nothing, ignores the locale, and is async-signal-safe if its `write` is. Whatever
 * bytes a text holds, the result is valid JSON that is also safe inside an HTML script element.
 * In every function, `key` is NULL for an array's item and for the outermost value. */
#ifndef GPROF_CORE_BASE_JSON_H
#define GPROF_CORE_BASE_JSON_H

#include "core/base/common.h"

#include <stdio.h>

typedef enum gprof_json_layout {
    GPROF_JSON_COMPACT,  /* {"a":1,"b":2} */
    GPROF_JSON_SPACED,   /* {"a": 1, "b": 2} */
    GPROF_JSON_INDENTED, /* each item has a line of its own, except within a row */
} gprof_json_layout;

typedef void gprof_json_target(void *to, const char *bytes, size_t size);

/* The members are private. */
typedef struct gprof_json_writer {
    gprof_json_target *write;
    void *to;
    gprof_json_layout layout;
    uint32_t depth;
    uint32_t row_depth; /* of the outermost open row; 0 if there is none */
    bool has_items;     /* the innermost open object or array has some */
    bool breaks_line;
    size_t used;
    char buffer[512];
} gprof_json_writer;

void gprof_json_begin(gprof_json_writer *out, gprof_json_layout layout, gprof_json_target *write,
                      void *to);

/* The file is written without locking: the caller holds it with flockfile(), or is its only user.
 */
void gprof_json_begin_file(gprof_json_writer *out, gprof_json_layout layout, FILE *file);

/* Hands what is buffered to `write`. */
void gprof_json_flush(gprof_json_writer *out);

/* Ends the outermost value with a newline, and flushes. Another value may follow. */
void gprof_json_end(gprof_json_writer *out);

/* `bracket` is one of "{}[]". A row is an object or array that stays on one line. */
void gprof_json_open(gprof_json_writer *out, const char *key, char bracket);
void gprof_json_open_row(gprof_json_writer *out, const char *key, char bracket);
void gprof_json_close(gprof_json_writer *out, char bracket);

/* Makes the next item, or the closing bracket, begin a line. */
static inline void gprof_json_break_line(gprof_json_writer *out)
{
    out->breaks_line = true;
}

/* A NULL text is null. */
void gprof_json_put_text(gprof_json_writer *out, const char *key, const char *text);
void gprof_json_put_bool(gprof_json_writer *out, const char *key, bool value);
void gprof_json_put_count(gprof_json_writer *out, const char *key, uint64_t value);
void gprof_json_put_signed(gprof_json_writer *out, const char *key, int64_t value);
void gprof_json_put_counts(gprof_json_writer *out, const char *key, const uint64_t *values,
                           size_t count);

/* JSON has no NaN or infinity, so those become the texts "nan", "inf" and "-inf". */
void gprof_json_put_real(gprof_json_writer *out, const char *key, double value, int digits);

/* Both write texts: "0x7f00" for an address or a hash, and two digits a byte in memory's order. */
void gprof_json_put_hex(gprof_json_writer *out, const char *key, uint64_t value);
void gprof_json_put_bytes(gprof_json_writer *out, const char *key, const void *bytes, size_t size);

/* Writes a value that is already JSON. */
void gprof_json_put_raw(gprof_json_writer *out, const char *key, const char *json);

#endif
