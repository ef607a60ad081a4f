#include "subscribers/dump/format/json.h"

#include "core/base/escape.h"
#include "core/base/text.h"
#include "subscribers/dump/format/print.h"

#include <math.h>
#include <string.h>

static void put(gprof_manifest_writer *out, const char *text)
{
    gprof_folder_write(out->folder, text, strlen(text));
}

static void new_line(gprof_manifest_writer *out)
{
    put(out, "\n");
    for (uint32_t level = 0; level < out->depth; level++) {
        put(out, "  ");
    }
}

static void begin_item(gprof_manifest_writer *out, const char *key, const char *start)
{
    put(out, out->has_items ? "," : "");
    if (out->depth > 0) {
        new_line(out);
    }
    if (key) {
        put(out, "\"");
        put(out, key);
        put(out, "\": ");
    }
    put(out, start);
    out->has_items = true;
}

void gprof_manifest_open(gprof_manifest_writer *out, const char *key, char bracket)
{
    begin_item(out, key, (char[]){bracket, '\0'});
    out->depth++;
    out->has_items = false;
}

void gprof_manifest_close(gprof_manifest_writer *out, char bracket)
{
    out->depth--;
    if (out->has_items) {
        new_line(out);
    }
    put(out, (char[]){bracket, out->depth == 0 ? '\n' : '\0', '\0'});
    out->has_items = true;
}

void gprof_manifest_text(gprof_manifest_writer *out, const char *key, const char *text)
{
    enum {
        PIECE = 32
    };
    begin_item(out, key, text ? "\"" : "null");
    if (!text) {
        return;
    }
    while (*text) {
        char escaped[GPROF_ESCAPED_MAX(PIECE) + 1];
        const size_t size = GPROF_MAX(gprof_text_length(text, PIECE), 1);
        *gprof_escape_json(escaped, text, size) = '\0';
        put(out, escaped);
        text += size;
    }
    put(out, "\"");
}

void gprof_manifest_bool(gprof_manifest_writer *out, const char *key, bool value)
{
    begin_item(out, key, value ? "true" : "false");
}

void gprof_manifest_count(gprof_manifest_writer *out, const char *key, uint64_t value)
{
    char text[GPROF_NUMBER_BYTES];
    gprof_print_unsigned(text, value);
    begin_item(out, key, text);
}

void gprof_manifest_signed(gprof_manifest_writer *out, const char *key, int64_t value)
{
    char text[GPROF_NUMBER_BYTES];
    gprof_print_signed(text, value);
    begin_item(out, key, text);
}

void gprof_manifest_counts(gprof_manifest_writer *out, const char *key, const uint64_t *values,
                           size_t count)
{
    begin_item(out, key, "[");
    for (size_t i = 0; i < count; i++) {
        char text[GPROF_NUMBER_BYTES];
        gprof_print_unsigned(stpcpy(text, i > 0 ? ", " : ""), values[i]);
        put(out, text);
    }
    put(out, "]");
}

void gprof_manifest_real(gprof_manifest_writer *out, const char *key, double value, int digits)
{
    if (isfinite(value)) {
        char text[GPROF_NUMBER_BYTES];
        gprof_print_real(text, value, digits);
        begin_item(out, key, text);
    } else if (isnan(value)) {
        gprof_manifest_text(out, key, "nan");
    } else {
        gprof_manifest_text(out, key, value > 0 ? "inf" : "-inf");
    }
}

void gprof_manifest_hex(gprof_manifest_writer *out, const char *key, uint64_t value)
{
    char text[GPROF_NUMBER_BYTES];
    gprof_print_digits(stpcpy(text, "0x"), value, 16, 1);
    gprof_manifest_text(out, key, text);
}

void gprof_manifest_bytes(gprof_manifest_writer *out, const char *key, const void *bytes,
                          size_t size)
{
    begin_item(out, key, "\"");
    for (size_t i = 0; i < size; i++) {
        char text[GPROF_NUMBER_BYTES];
        gprof_print_digits(text, ((const uint8_t *)bytes)[i], 16, 2);
        put(out, text);
    }
    put(out, "\"");
}
