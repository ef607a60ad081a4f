#include "export/tables.h"

#include "core/base/escape.h"
#include "core/base/spell.h"
#include "offline/outfile.h"

#include <stdlib.h>
#include <string.h>

#define COLUMNS_MAX (GPROF_RECORD_KIND_COUNT * GPROF_FIELDS_MAX)

/* A kind's place in a table: for each column, its field or NULL. */
typedef struct layout {
    FILE *out; /* NULL if the kind is left out */
    size_t column_count;
    const gprof_field **columns;
} layout;

typedef struct csv {
    gprof_fields *fields;
    layout layouts[GPROF_RECORD_KIND_COUNT];
    gprof_outfile files[GPROF_RECORD_KIND_COUNT];
} csv;

static bool is_plain(const char *text)
{
    for (; *text; text++) {
        if (*text < ' ' || *text > '~' || *text == '"' || *text == ',' || *text == ';') {
            return false;
        }
    }
    return true;
}

/* A spreadsheet would run it, even in quotes. */
static bool looks_like_formula(const char *text)
{
    const char first = text[strspn(text, " \n")];
    return first != '\0' && strchr("=+-@\t\r", first);
}

static void put_text(FILE *out, const char *text)
{
    const bool is_formula = looks_like_formula(text);
    if (!is_formula && is_plain(text)) {
        fputs_unlocked(text, out);
        return;
    }
    fputs_unlocked(is_formula ? "\"'" : "\"", out);
    char *copy = gprof_outfile_need(strdup(text));
    for (char *piece = copy; piece;) {
        const size_t length = strcspn(piece, "\"\t\r\n");
        const char after = piece[length];
        piece[length] = '\0';
        gprof_put_terminal(out, piece);
        if (after == '"') {
            fputs_unlocked("\"\"", out);
        } else if (after) {
            putc_unlocked(after, out);
        }
        piece = after ? piece + length + 1 : NULL;
    }
    free(copy);
    putc_unlocked('"', out);
}

static void put_row(const layout *table, gprof_fields *fields, const gprof_record *record)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (i > 0) {
            putc_unlocked(',', table->out);
        }
        if (!table->columns[i]) {
            continue;
        }
        const gprof_field_value value = gprof_field_read(fields, table->columns[i], record);
        if (value.type == GPROF_VALUE_TEXT || value.type == GPROF_VALUE_JSON) {
            put_text(table->out, value.text);
        } else if (value.type == GPROF_VALUE_BOOL) {
            fputs_unlocked(value.number ? "true" : "false", table->out);
        } else if (value.type != GPROF_VALUE_NONE) {
            char text[GPROF_NUMBER_BYTES];
            const char *end = value.type == GPROF_VALUE_SIGNED
                                  ? gprof_spell_signed(text, (int64_t)value.number)
                                  : gprof_spell_unsigned(text, value.number);
            fwrite_unlocked(text, 1, (size_t)(end - text), table->out);
        }
    }
    putc_unlocked('\n', table->out);
}

static size_t column_of(const char *const *names, size_t count, const char *name)
{
    size_t column = 0;
    while (column < count && strcmp(names[column], name) != 0) {
        column++;
    }
    return column;
}

static void begin_table(csv *self, FILE *out, gprof_kind_set kinds)
{
    const char *names[COLUMNS_MAX];
    size_t count = 0;
    for (uint32_t kind = 0; kind < GPROF_RECORD_KIND_COUNT; kind++) {
        if (!gprof_kind_set_has(kinds, kind)) {
            continue;
        }
        layout *table = &self->layouts[kind];
        table->out = out;
        table->columns = gprof_outfile_need(calloc(COLUMNS_MAX, sizeof(const gprof_field *)));
        for (const gprof_field *const *field = gprof_fields_of(self->fields, kind); *field;
             field++) {
            const size_t column = column_of(names, count, (*field)->name);
            if (column == count) {
                fprintf(out, "%s%s", count > 0 ? "," : "", (*field)->name);
                names[count++] = (*field)->name;
            }
            table->columns[column] = *field;
        }
    }
    fputc('\n', out);
    for (uint32_t kind = 0; kind < GPROF_RECORD_KIND_COUNT; kind++) {
        if (gprof_kind_set_has(kinds, kind)) {
            self->layouts[kind].column_count = count;
        }
    }
}

static void write_rows(const gprof_record *const *records, size_t count, void *user)
{
    csv *self = user;
    for (size_t i = 0; i < count; i++) {
        const uint32_t kind = records[i]->kind;
        if (kind == GPROF_RECORD_PROCESS) {
            gprof_fields_begin_trace(self->fields, records[i]);
        }
        if (kind < GPROF_RECORD_KIND_COUNT && self->layouts[kind].out) {
            put_row(&self->layouts[kind], self->fields, records[i]);
            gprof_outfile_check(&self->files[kind]);
        }
    }
}

static void close_tables(void *user)
{
    csv *self = user;
    for (uint32_t kind = 0; kind < GPROF_RECORD_KIND_COUNT; kind++) {
        gprof_outfile_close(&self->files[kind]);
        free(self->layouts[kind].columns);
    }
    gprof_fields_free(self->fields);
    free(self);
}

static gprof_sink new_sink(void)
{
    csv *self = gprof_outfile_need(calloc(1, sizeof *self));
    self->fields = gprof_outfile_need(gprof_fields_new());
    return (gprof_sink){sizeof(gprof_sink), .write = write_rows, .close = close_tables,
                        .user = self};
}

gprof_sink gprof_csv_sink(FILE *out, gprof_kind_set kinds)
{
    const gprof_sink sink = new_sink();
    begin_table(sink.user, out, kinds);
    return sink;
}

gprof_sink gprof_csv_folder_sink(const char *folder, gprof_kind_set kinds)
{
    const gprof_sink sink = new_sink();
    csv *self = sink.user;
    /* Empty tables are written too, so that none is left over from an earlier export. */
    for (uint32_t kind = 0; kind < GPROF_RECORD_KIND_COUNT; kind++) {
        if (gprof_kind_set_has(kinds, kind)) {
            char *path = gprof_outfile_path("%s/%s.csv", folder, gprof_record_kind_name(kind));
            self->files[kind] = gprof_outfile_open(path, GPROF_OUTFILE_CSV);
            begin_table(self, self->files[kind].file, (gprof_kind_set)1 << kind);
            free(path);
        }
    }
    return sink;
}
