/* Amounts, paragraphs and aligned tables, for people. */
#ifndef GPROF_ANALYSIS_FORMAT_H
#define GPROF_ANALYSIS_FORMAT_H

#include "analysis/document.h"

#define GPROF_PAGE_WIDTH 100

typedef enum gprof_unit {
    GPROF_UNIT_TEXT,
    GPROF_UNIT_ID, /* a number without separators */
    GPROF_UNIT_COUNT,
    GPROF_UNIT_NS,
    GPROF_UNIT_BYTES,
    GPROF_UNIT_SHARE,
    GPROF_UNIT_CHANGE, /* a share with its sign */
    GPROF_UNIT_FLOPS_PER_S,
    GPROF_UNIT_BYTES_PER_S
} gprof_unit;

#define GPROF_AMOUNT_SIZE 48

/* Writes an amount to three digits, such as "1.25 ms", and returns `text`. */
const char *gprof_format_amount(char text[GPROF_AMOUNT_SIZE], gprof_unit unit, double value);

/* The text lasts until the end of the enclosing block. */
#define GPROF_AMOUNT(unit, value) \
    gprof_format_amount((char[GPROF_AMOUNT_SIZE]){0}, unit, (double)(value))
#define GPROF_AS_COUNT(value) GPROF_AMOUNT(GPROF_UNIT_COUNT, value)
#define GPROF_AS_NS(value) GPROF_AMOUNT(GPROF_UNIT_NS, value)
#define GPROF_AS_BYTES(value) GPROF_AMOUNT(GPROF_UNIT_BYTES, value)
#define GPROF_AS_SHARE(value) GPROF_AMOUNT(GPROF_UNIT_SHARE, value)

/* The two arguments of "%s %s" for a count and its noun. */
#define GPROF_COUNTED(value, one, many) GPROF_AS_COUNT(value), (value) == 1 ? (one) : (many)

/* Appends to a text that the caller frees, and which may be NULL. */
void gprof_append(char **text, const char *format, ...) GPROF_PRINTF(2, 3);

/* A list of names as "model/layer/attention", to be freed; NULL for null and for none. */
char *gprof_path_text(const cJSON *names);

/* The same without a name that the next one repeats, as "model.layer" does "model". */
char *gprof_path_brief(const cJSON *names);

/* Prints `lead`, then the text wrapped to the page under it, with control characters escaped. */
void gprof_print_wrapped(FILE *out, const char *lead, const char *format, ...) GPROF_PRINTF(3, 4);

/* A table ends with a column whose title is NULL. */
typedef struct gprof_column {
    const char *title;
    const char *path; /* of the value in a row */
    gprof_unit unit;
    const char *mark; /* optional: where a row holds true here, its value gets a "~" */
} gprof_column;

/* Prints the first `limit` rows of a list, and how many more there are. Columns with nothing in
 * them are left out, and long texts are shortened, but never made alike, so that a row fits the
 * page. A list of names is shown as a path. */
void gprof_print_table(FILE *out, const cJSON *rows, const gprof_column *columns, size_t limit);

/* The same, but first it leaves out the columns with these paths, in this order, for as long as a
 * name would lose much. The list ends with NULL. */
void gprof_print_table_without(FILE *out, const cJSON *rows, const gprof_column *columns,
                               size_t limit, const char *const *minor);

#endif
