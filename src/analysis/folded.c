#include "analysis/folded.h"

#include "core/base/escape.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

/* The format has no escape for its separator, so a name's own gets a character that looks alike. */
#define LIKE_A_SEMICOLON "\xef\xbc\x9b"

static void put_name(FILE *out, const char *name)
{
    char *copy = xstrdup(name);
    for (char *rest = copy; rest;) {
        gprof_put_terminal(out, strsep(&rest, ";"));
        fputs(rest ? LIKE_A_SEMICOLON : "", out);
    }
    free(copy);
}

/* `last` may be NULL. */
static size_t put_stack(FILE *out, const cJSON *path, const char *last, double ns)
{
    if (ns <= 0) {
        return 0;
    }
    GPROF_JSON_EACH (name, path) {
        put_name(out, name->valuestring);
        fputs(name->next || last ? ";" : "", out);
    }
    if (last) {
        put_name(out, last);
    }
    fprintf(out, " %.0f\n", ns);
    return 1;
}

static size_t put_commands(FILE *out, const cJSON *row)
{
    size_t lines = 0;
    GPROF_JSON_EACH (command, gprof_json_at(row, "commands")) {
        lines += put_stack(out, gprof_json_at(row, "path"), gprof_json_text(command, "label"),
                           gprof_json_number(command, "total_ns"));
    }
    return lines;
}

size_t gprof_folded_write(FILE *out, const cJSON *document, gprof_folded_time time)
{
    const double device_ns = gprof_json_number(document, "totals.kernel_ns") +
                             gprof_json_number(document, "totals.copy_ns");
    const bool of_device = time == GPROF_FOLD_EITHER ? device_ns > 0 : time == GPROF_FOLD_DEVICE;
    size_t lines = 0;
    GPROF_JSON_EACH (row, gprof_json_at(document, "tree")) {
        lines += of_device ? put_commands(out, row)
                           : put_stack(out, gprof_json_at(row, "path"), NULL,
                                       gprof_json_number(row, "self_ns"));
    }
    return lines + (of_device ? put_commands(out, gprof_json_at(document, "outside_tree")) : 0);
}
