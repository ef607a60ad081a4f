#include "analysis/html/html.h"

#include "analysis/document.h"

/* From the files in page/. */
extern const char gprof_page_head[];
extern const char gprof_page_tail[];

void gprof_html_write(const gprof_overview *timeline, FILE *out, const cJSON *report)
{
    fputs(gprof_page_head, out);
    gprof_json_writer json;
    gprof_json_begin_file(&json, GPROF_JSON_COMPACT, out);
    gprof_json_open(&json, NULL, '{');
    gprof_json_put_tree(&json, "report", report);
    gprof_json_break_line(&json);
    gprof_json_open(&json, "timeline", '{');
    gprof_overview_write(timeline, &json);
    gprof_json_close(&json, '}');
    gprof_json_close(&json, '}');
    gprof_json_flush(&json);
    fputs(gprof_page_tail, out);
}
