/* Records as JSON objects, and the sink that writes one a line. */
#include "sinks/formats.h"

#include "core/base/error.h"
#include "core/base/escape.h"
#include "reader/fields.h"

#include <stdlib.h>

void gprof_put_unsigned(FILE *out, uint64_t number)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number != 0);
    fwrite_unlocked(digits + first, 1, sizeof digits - first, out);
}

void gprof_put_signed(FILE *out, int64_t number)
{
    if (number < 0) {
        putc_unlocked('-', out);
    }
    gprof_put_unsigned(out, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void gprof_put_value(FILE *out, gprof_value value)
{
    switch (value.type) {
    case GPROF_VALUE_NONE:
        fputs_unlocked("null", out);
        break;
    case GPROF_VALUE_UNSIGNED:
        gprof_put_unsigned(out, value.number);
        break;
    case GPROF_VALUE_SIGNED:
        gprof_put_signed(out, (int64_t)value.number);
        break;
    case GPROF_VALUE_BOOL:
        fputs_unlocked(value.number ? "true" : "false", out);
        break;
    case GPROF_VALUE_TEXT:
        gprof_put_json(out, value.text);
        break;
    case GPROF_VALUE_JSON:
        fputs_unlocked(value.text, out);
        break;
    }
}

void gprof_put_record(FILE *out, gprof_fields *fields, const gprof_record *record,
                      gprof_json_style style)
{
    bool first = true;
    putc_unlocked('{', out);
    for (const gprof_field *const *field = gprof_fields_of(fields, record->kind); *field; field++) {
        if ((style == GPROF_JSON_ARGUMENTS && (*field)->in_heading) ||
            (style == GPROF_JSON_ROW && (*field)->in_path)) {
            continue;
        }
        gprof_value value = gprof_field_read(fields, *field, record);
        if (style == GPROF_JSON_ROW && value.type == GPROF_VALUE_JSON) {
            value.type = GPROF_VALUE_TEXT;
        }
        if (style != GPROF_JSON_ROW && !gprof_field_shows(*field, value)) {
            continue;
        }
        if (!first) {
            putc_unlocked(',', out);
        }
        first = false;
        putc_unlocked('"', out);
        fputs_unlocked((*field)->name, out);
        putc_unlocked('"', out);
        putc_unlocked(':', out);
        gprof_put_value(out, value);
    }
    putc_unlocked('}', out);
}

typedef struct jsonl {
    FILE *out;
    gprof_fields *fields;
} jsonl;

static void write_lines(const gprof_record *const *records, size_t count, void *user)
{
    const jsonl *sink = user;
    flockfile(sink->out);
    for (size_t i = 0; i < count; i++) {
        if (records[i]->kind == GPROF_RECORD_PROCESS) {
            gprof_fields_begin_trace(sink->fields, records[i]);
        }
        gprof_put_record(sink->out, sink->fields, records[i], GPROF_JSON_RECORD);
        putc_unlocked('\n', sink->out);
    }
    funlockfile(sink->out);
}

static void flush_lines(void *user)
{
    const jsonl *sink = user;
    fflush(sink->out);
}

static void close_lines(void *user)
{
    jsonl *sink = user;
    fflush(sink->out);
    gprof_fields_free(sink->fields);
    free(sink);
}

gprof_status gprof_jsonl_sink(FILE *out, gprof_sink *sink)
{
    jsonl *state = malloc(sizeof *state);
    gprof_fields *fields = gprof_fields_new();
    if (!state || !fields) {
        free(state);
        gprof_fields_free(fields);
        return gprof_fail(GPROF_ERROR_LIMIT, "no memory for a JSON Lines sink");
    }
    *state = (jsonl){out, fields};
    *sink = (gprof_sink){sizeof *sink, write_lines, flush_lines, close_lines, state};
    return GPROF_OK;
}
