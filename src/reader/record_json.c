/* Records as JSON objects. */
#include "reader/fields.h"

static void put_value(gprof_json_writer *out, const char *key, gprof_field_value value)
{
    switch (value.type) {
    case GPROF_VALUE_NONE:
        gprof_json_put_text(out, key, NULL);
        break;
    case GPROF_VALUE_UNSIGNED:
        gprof_json_put_count(out, key, value.number);
        break;
    case GPROF_VALUE_SIGNED:
        gprof_json_put_signed(out, key, (int64_t)value.number);
        break;
    case GPROF_VALUE_BOOL:
        gprof_json_put_bool(out, key, value.number != 0);
        break;
    case GPROF_VALUE_TEXT:
        gprof_json_put_text(out, key, value.text);
        break;
    case GPROF_VALUE_JSON:
        gprof_json_put_raw(out, key, value.text);
        break;
    }
}

void gprof_record_write(gprof_json_writer *out, const char *key, gprof_fields *fields,
                        const gprof_record *record, gprof_field_choice choice)
{
    gprof_json_open(out, key, '{');
    for (const gprof_field *const *field = gprof_fields_of(fields, record->kind); *field; field++) {
        if ((choice == GPROF_SHOW_ARGUMENTS && (*field)->in_heading) ||
            (choice == GPROF_SHOW_ROW && (*field)->in_path)) {
            continue;
        }
        gprof_field_value value = gprof_field_read(fields, *field, record);
        if (choice == GPROF_SHOW_ROW && value.type == GPROF_VALUE_JSON) {
            value.type = GPROF_VALUE_TEXT;
        }
        if (choice == GPROF_SHOW_ROW || gprof_field_shows(*field, value)) {
            put_value(out, (*field)->name, value);
        }
    }
    gprof_json_close(out, '}');
}

void gprof_record_write_line(FILE *file, gprof_fields *fields, const gprof_record *record,
                             gprof_field_choice choice)
{
    gprof_json_writer out;
    gprof_json_begin_file(&out, GPROF_JSON_COMPACT, file);
    gprof_record_write(&out, NULL, fields, record, choice);
    gprof_json_end(&out);
}
