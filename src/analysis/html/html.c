#include "analysis/html/html.h"

#include "analysis/html/overview.h"
#include "analysis/report.h"

/* From the files in page/. */
extern const char gprof_page_head[];
extern const char gprof_page_tail[];

gprof_html *gprof_html_create(const gprof_source *source)
{
    return gprof_overview_create(source);
}

static void write_records(const gprof_record *const *records, size_t count, void *user)
{
    for (size_t i = 0; i < count; i++) {
        gprof_overview_add(user, records[i]);
    }
}

gprof_sink gprof_html_sink(gprof_html *html)
{
    return (gprof_sink){.size = sizeof(gprof_sink), .write = write_records, .user = html};
}

void gprof_html_write(const gprof_html *html, FILE *out, const cJSON *report)
{
    fputs(gprof_page_head, out);
    gprof_json_writer json;
    gprof_json_begin_file(&json, GPROF_JSON_COMPACT, out);
    gprof_json_open(&json, NULL, '{');
    gprof_json_put_tree(&json, "report", report);
    gprof_json_break_line(&json);
    gprof_json_open(&json, "timeline", '{');
    gprof_overview_write(html, &json);
    gprof_json_close(&json, '}');
    gprof_json_close(&json, '}');
    gprof_json_flush(&json);
    fputs(gprof_page_tail, out);
}

void gprof_html_free(gprof_html *html)
{
    if (html) {
        gprof_overview_free(html);
    }
}
