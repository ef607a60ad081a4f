#include "core/base/json.h"

#include "core/base/escape.h"
#include "core/base/spell.h"
#include "core/base/text.h"

#include <math.h>
#include <string.h>

void gprof_json_begin(gprof_json_writer *out, gprof_json_layout layout, gprof_json_target *write,
                      void *to)
{
    memset(out, 0, offsetof(gprof_json_writer, buffer));
    out->write = write;
    out->to = to;
    out->layout = layout;
}

static void write_file(void *file, const char *bytes, size_t size)
{
    fwrite_unlocked(bytes, 1, size, file);
}

void gprof_json_begin_file(gprof_json_writer *out, gprof_json_layout layout, FILE *file)
{
    gprof_json_begin(out, layout, write_file, file);
}

void gprof_json_flush(gprof_json_writer *out)
{
    out->write(out->to, out->buffer, out->used);
    out->used = 0;
}

/* Where the next `size` bytes can be written. The caller then passes their end to advance(). */
GPROF_INLINE char *room_for(gprof_json_writer *out, size_t size)
{
    if (GPROF_UNLIKELY(out->used + size > sizeof out->buffer)) {
        gprof_json_flush(out);
    }
    return out->buffer + out->used;
}

GPROF_INLINE void advance(gprof_json_writer *out, const char *end)
{
    out->used = (size_t)(end - out->buffer);
}

GPROF_INLINE void put(gprof_json_writer *out, char byte)
{
    *room_for(out, 1) = byte;
    out->used++;
}

static void put_quoted(gprof_json_writer *out, const char *text)
{
    enum {
        PIECE = 16
    };
    put(out, '"');
    while (*text) {
        char *to = room_for(out, GPROF_ESCAPED_MAX(PIECE));
        const char *start = text;
        while (text < start + PIECE && gprof_json_is_plain(*text)) {
            *to++ = *text++;
        }
        if (text == start) {
            const size_t size = GPROF_MAX(gprof_text_length(text, PIECE), 1);
            to = gprof_escape_json(to, text, size);
            text += size;
        }
        advance(out, to);
    }
    put(out, '"');
}

static bool is_indenting(const gprof_json_writer *out)
{
    return out->layout == GPROF_JSON_INDENTED && out->row_depth == 0;
}

static void new_line(gprof_json_writer *out)
{
    put(out, '\n');
    for (uint32_t i = 0; is_indenting(out) && i < 2 * out->depth; i++) {
        put(out, ' ');
    }
    out->breaks_line = false;
}

static void begin_item(gprof_json_writer *out, const char *key)
{
    const bool is_spaced = out->layout != GPROF_JSON_COMPACT;
    if (out->has_items) {
        put(out, ',');
    }
    if (out->breaks_line || (is_indenting(out) && out->depth > 0)) {
        new_line(out);
    } else if (is_spaced && out->has_items) {
        put(out, ' ');
    }
    out->has_items = true;
    if (key) {
        put_quoted(out, key);
        put(out, ':');
        if (is_spaced) {
            put(out, ' ');
        }
    }
}

void gprof_json_end(gprof_json_writer *out)
{
    put(out, '\n');
    out->has_items = false;
    gprof_json_flush(out);
}

void gprof_json_open(gprof_json_writer *out, const char *key, char bracket)
{
    begin_item(out, key);
    put(out, bracket);
    out->depth++;
    out->has_items = false;
}

void gprof_json_open_row(gprof_json_writer *out, const char *key, char bracket)
{
    gprof_json_open(out, key, bracket);
    out->row_depth = out->row_depth ? out->row_depth : out->depth;
}

void gprof_json_close(gprof_json_writer *out, char bracket)
{
    out->depth--;
    if (out->breaks_line || (is_indenting(out) && out->has_items)) {
        new_line(out);
    }
    put(out, bracket);
    out->has_items = true;
    if (out->depth < out->row_depth) {
        out->row_depth = 0;
    }
}

void gprof_json_put_raw(gprof_json_writer *out, const char *key, const char *json)
{
    begin_item(out, key);
    for (size_t left = strlen(json); left > 0;) {
        const size_t size = GPROF_MIN(left, sizeof out->buffer);
        advance(out, mempcpy(room_for(out, size), json, size));
        json += size;
        left -= size;
    }
}

void gprof_json_put_text(gprof_json_writer *out, const char *key, const char *text)
{
    if (text) {
        begin_item(out, key);
        put_quoted(out, text);
    } else {
        gprof_json_put_raw(out, key, "null");
    }
}

void gprof_json_put_bool(gprof_json_writer *out, const char *key, bool value)
{
    gprof_json_put_raw(out, key, value ? "true" : "false");
}

void gprof_json_put_count(gprof_json_writer *out, const char *key, uint64_t value)
{
    begin_item(out, key);
    advance(out, gprof_spell_unsigned(room_for(out, GPROF_NUMBER_BYTES), value));
}

void gprof_json_put_signed(gprof_json_writer *out, const char *key, int64_t value)
{
    begin_item(out, key);
    advance(out, gprof_spell_signed(room_for(out, GPROF_NUMBER_BYTES), value));
}

void gprof_json_put_counts(gprof_json_writer *out, const char *key, const uint64_t *values,
                           size_t count)
{
    gprof_json_open_row(out, key, '[');
    for (size_t i = 0; i < count; i++) {
        gprof_json_put_count(out, NULL, values[i]);
    }
    gprof_json_close(out, ']');
}

void gprof_json_put_real(gprof_json_writer *out, const char *key, double value, int digits)
{
    if (isfinite(value)) {
        begin_item(out, key);
        advance(out, gprof_spell_real(room_for(out, GPROF_NUMBER_BYTES), value, digits));
    } else {
        gprof_json_put_text(out, key, isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
    }
}

void gprof_json_put_hex(gprof_json_writer *out, const char *key, uint64_t value)
{
    char text[GPROF_NUMBER_BYTES];
    gprof_spell_digits(stpcpy(text, "0x"), value, 16, 1);
    gprof_json_put_text(out, key, text);
}

void gprof_json_put_bytes(gprof_json_writer *out, const char *key, const void *bytes, size_t size)
{
    begin_item(out, key);
    put(out, '"');
    for (size_t i = 0; i < size; i++) {
        advance(out, gprof_spell_digits(room_for(out, 3), ((const uint8_t *)bytes)[i], 16, 2));
    }
    put(out, '"');
}
