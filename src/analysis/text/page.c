#include "analysis/text/page.h"

double gprof_text_number(const gprof_text_page *self, const char *path)
{
    return gprof_json_number(self->document, path);
}

cJSON *gprof_text_rows(const gprof_text_page *self, const char *path)
{
    cJSON *list = gprof_json_at(self->document, path);
    return list && list->child ? list : NULL;
}

void gprof_text_table(const gprof_text_page *self, const char *path, const gprof_column *columns)
{
    gprof_print_table(self->out, gprof_text_rows(self, path), columns, self->rows);
}

void gprof_text_titled(const gprof_text_page *self, const char *title, const char *path,
                       const gprof_column *columns)
{
    if (gprof_text_rows(self, path)) {
        HEADING(self, "%s", title);
        gprof_text_table(self, path, columns);
    }
}
