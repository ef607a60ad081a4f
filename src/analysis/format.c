#include "analysis/format.h"

#include "analysis/names.h"
#include "core/base/escape.h"

#include <libiberty/libiberty.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define COLUMN_LIMIT 16
#define COLUMN_GAP 2
#define NARROWEST_TEXT 12
#define ROOMY_TEXT 48

static void format_count(char *text, double value)
{
    char digits[32];
    const int length = snprintf(digits, sizeof digits, "%.0f", fmin(fabs(value), 1e24));
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            *text++ = ',';
        }
        *text++ = digits[i];
    }
    *text = '\0';
}

static void format_scaled(char *text, double value, double base, const char *const *units)
{
    size_t unit = 0;
    for (; fabs(value) >= 999.5 && units[unit + 1]; unit++) {
        value /= base;
    }
    const int decimals = unit == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    snprintf(text, GPROF_AMOUNT_SIZE, "%.*f %s", decimals, value, units[unit]);
}

const char *gprof_format_amount(char text[GPROF_AMOUNT_SIZE], gprof_unit unit, double value)
{
    static const char *const times[] = {"ns", "us", "ms", "s", NULL};
    static const char *const sizes[] = {"B", "KiB", "MiB", "GiB", "TiB", NULL};
    static const char *const flops[] = {"", "k", "M", "G", "T", "P", NULL};
    static const char *const speeds[] = {"B/s", "kB/s", "MB/s", "GB/s", "TB/s", NULL};
    switch (unit) {
    case GPROF_UNIT_COUNT:
        format_count(text, value);
        break;
    case GPROF_UNIT_NS:
        format_scaled(text, value, 1000, times);
        break;
    case GPROF_UNIT_BYTES:
        format_scaled(text, value, 1024, sizes);
        break;
    case GPROF_UNIT_SHARE:
        snprintf(text, GPROF_AMOUNT_SIZE, "%.1f%%", 100 * value);
        break;
    case GPROF_UNIT_CHANGE:
        snprintf(text, GPROF_AMOUNT_SIZE, "%+.1f%%", 100 * value);
        break;
    case GPROF_UNIT_FLOPS_PER_S:
        format_scaled(text, value, 1000, flops);
        break;
    case GPROF_UNIT_BYTES_PER_S:
        format_scaled(text, value, 1000, speeds);
        break;
    default:
        snprintf(text, GPROF_AMOUNT_SIZE, "%.0f", value);
        break;
    }
    return text;
}

void gprof_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *more = xvasprintf(format, arguments);
    va_end(arguments);
    *text = reconcat(*text, *text ? *text : "", more, NULL);
    free(more);
}

static bool is_repeated(const cJSON *name)
{
    const size_t length = strlen(name->valuestring);
    return name->next && strncmp(name->next->valuestring, name->valuestring, length) == 0 &&
           name->next->valuestring[length] == '.';
}

static char *spell_path(const cJSON *names, bool is_brief)
{
    char *text = NULL;
    GPROF_JSON_EACH (name, names) {
        if (!is_brief || !is_repeated(name)) {
            gprof_append(&text, "%s%s", text ? "/" : "", name->valuestring);
        }
    }
    return text;
}

char *gprof_path_text(const cJSON *names)
{
    return spell_path(names, false);
}

char *gprof_path_brief(const cJSON *names)
{
    return spell_path(names, true);
}

/* Valid UTF-8 without control characters. The caller frees it. */
static char *escaped(const char *text)
{
    char *result = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&result, &size);
    if (!stream) {
        xmalloc_failed(BUFSIZ);
    }
    gprof_put_terminal(stream, text);
    fclose(stream);
    return result;
}

/* How many bytes of an escaped text fit in `*columns`, which becomes the number that they take. */
static size_t fit(const char *text, size_t *columns)
{
    static locale_t utf8;
    if (!utf8) {
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    }
    const locale_t previous = uselocale(utf8);
    size_t bytes = 0;
    size_t used = 0;
    while (text[bytes]) {
        wchar_t character = L'?';
        const int length = mbtowc(&character, text + bytes, strnlen(text + bytes, 4));
        const size_t width = (size_t)abs(wcwidth(character));
        if (used + width > *columns) {
            break;
        }
        used += width;
        bytes += (size_t)GPROF_MAX(length, 1);
    }
    uselocale(previous);
    *columns = used;
    return bytes;
}

static size_t width_of(const char *text)
{
    size_t columns = SIZE_MAX;
    fit(text, &columns);
    return columns;
}

void gprof_print_wrapped(FILE *out, const char *lead, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *raw = xvasprintf(format, arguments);
    va_end(arguments);
    char *text = escaped(raw);

    const int indent = (int)strlen(lead);
    for (const char *at = text; *at; at += strspn(at, " ")) {
        size_t columns = GPROF_PAGE_WIDTH - (size_t)indent;
        size_t length = fit(at, &columns);
        const char *space = at[length] ? memrchr(at, ' ', length + 1) : NULL;
        length = space ? (size_t)(space - at) : length;
        fprintf(out, "%*s%.*s\n", indent, at == text ? lead : "", (int)length, at);
        at += length;
    }
    free(text);
    free(raw);
}

/* NULL if the row has no such value. The caller frees it. */
static char *cell_of(const cJSON *row, const gprof_column *column)
{
    const cJSON *item = gprof_json_at(row, column->path);
    if (cJSON_IsString(item)) {
        return escaped(item->valuestring);
    }
    if (cJSON_IsArray(item) && cJSON_IsString(item->child)) {
        char *path = gprof_path_text(item);
        char *cell = escaped(path);
        free(path);
        return cell;
    }
    if (!cJSON_IsNumber(item)) {
        return NULL;
    }
    const bool marked = column->mark && gprof_json_is(row, column->mark);
    return xasprintf("%s%s", marked ? "~" : "", GPROF_AMOUNT(column->unit, item->valuedouble));
}

/* Padding is printed only when more text follows it, so that no line ends in spaces. */
static void print_cell(FILE *out, const char *text, size_t width, bool left, size_t *owed)
{
    const size_t padding = width - GPROF_MIN(width_of(text), width);
    *owed += COLUMN_GAP + (left ? 0 : padding);
    if (*text) {
        fprintf(out, "%*s%s", (int)*owed, "", text);
        *owed = 0;
    }
    *owed += left ? padding : 0;
}

/* `cells` holds each column's, with the title first. */
static void print_row(FILE *out, size_t row, const gprof_column *columns, char **const *cells,
                      const size_t *widths)
{
    size_t owed = 0;
    for (size_t i = 0; columns[i].title; i++) {
        const char *cell = cells[i][row];
        if (widths[i]) {
            print_cell(out,
                       cell                ? cell
                       : *columns[i].title ? "-"
                                           : "",
                       widths[i], columns[i].unit == GPROF_UNIT_TEXT, &owed);
        }
    }
    fputc('\n', out);
}

static bool leaves_room_for_names(const gprof_column *columns, const size_t *widths)
{
    size_t total = 0;
    for (size_t i = 0; columns[i].title; i++) {
        const bool is_text = columns[i].unit == GPROF_UNIT_TEXT;
        total += widths[i] ? GPROF_MIN(widths[i], is_text ? ROOMY_TEXT : SIZE_MAX) + COLUMN_GAP : 0;
    }
    return total <= GPROF_PAGE_WIDTH;
}

static void drop_minor(const gprof_column *columns, const char *const *minor, size_t *widths)
{
    for (; minor && *minor && !leaves_room_for_names(columns, widths); minor++) {
        for (size_t i = 0; columns[i].title; i++) {
            widths[i] = strcmp(columns[i].path, *minor) == 0 ? 0 : widths[i];
        }
    }
}

static void narrow_to_page(const gprof_column *columns, size_t *widths)
{
    for (;;) {
        size_t total = 0;
        size_t *widest = NULL;
        for (size_t i = 0; columns[i].title; i++) {
            total += widths[i] ? widths[i] + COLUMN_GAP : 0;
            if (columns[i].unit == GPROF_UNIT_TEXT && (!widest || widths[i] >= *widest)) {
                widest = &widths[i];
            }
        }
        if (total <= GPROF_PAGE_WIDTH || !widest || *widest <= NARROWEST_TEXT) {
            return;
        }
        --*widest;
    }
}

void gprof_print_table(FILE *out, const cJSON *rows, const gprof_column *columns, size_t limit)
{
    gprof_print_table_without(out, rows, columns, limit, NULL);
}

void gprof_print_table_without(FILE *out, const cJSON *rows, const gprof_column *columns,
                               size_t limit, const char *const *minor)
{
    const size_t count = (size_t)cJSON_GetArraySize(rows);
    if (count == 0) {
        return;
    }
    /* One more row takes no more room than the line that says it was left out. */
    const size_t shown = count - 1 <= limit ? count : limit;
    size_t widths[COLUMN_LIMIT] = {0};
    char **cells[COLUMN_LIMIT] = {0};
    for (size_t i = 0; columns[i].title; i++) {
        cells[i] = xcalloc(shown + 1, sizeof(char *));
        cells[i][0] = xstrdup(columns[i].title);
        const cJSON *row = rows->child;
        for (size_t r = 1; r <= shown; r++, row = row->next) {
            if ((cells[i][r] = cell_of(row, &columns[i]))) {
                const size_t width = GPROF_MAX(width_of(cells[i][r]), strlen(columns[i].title));
                widths[i] = GPROF_MIN(GPROF_MAX(widths[i], width), GPROF_PAGE_WIDTH);
            }
        }
    }
    drop_minor(columns, minor, widths);
    narrow_to_page(columns, widths);
    for (size_t i = 0; columns[i].title; i++) {
        if (widths[i] && columns[i].unit == GPROF_UNIT_TEXT) {
            gprof_names_shorten(cells[i], shown + 1, widths[i], width_of);
        }
    }
    for (size_t r = 0; r <= shown; r++) {
        print_row(out, r, columns, cells, widths);
    }
    for (size_t i = 0; columns[i].title; i++) {
        for (size_t r = 0; r <= shown; r++) {
            free(cells[i][r]);
        }
        free(cells[i]);
    }
    if (shown < count) {
        fprintf(out, "  and %s more\n", GPROF_AS_COUNT(count - shown));
    }
}
