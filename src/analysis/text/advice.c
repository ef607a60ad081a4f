/* The findings. */
#include "analysis/text/page.h"

#include <string.h>

void gprof_text_finding(const gprof_text_page *self, const cJSON *finding, const char *lead)
{
    char saving[128] = "";
    const double saves_ns = gprof_json_number(finding, "saves_ns");
    if (saves_ns > 0) {
        snprintf(saving, sizeof saving, ": could save up to %s (%s)", GPROF_AS_NS(saves_ns),
                 GPROF_AS_SHARE(gprof_json_number(finding, "share")));
    }
    const char *severity = gprof_json_text(finding, "severity");
    const bool is_warning = strcmp(severity, "warning") == 0;
    gprof_print_wrapped(self->out, lead, "%s%s%s%s%s", gprof_json_text(finding, "rule"),
                        is_warning ? "" : " (", is_warning ? "" : severity, is_warning ? "" : ")",
                        saving);
    gprof_print_wrapped(self->out, "     ", "%s", gprof_json_text(finding, "message"));
}

void gprof_text_advice(const gprof_text_page *self)
{
    const cJSON *advice = gprof_text_rows(self, "advice");
    HEADING(self, advice ? "Advice" : "No advice: no rule found anything to change.");
    size_t count = 0;
    GPROF_JSON_EACH (finding, advice) {
        if (count++ == self->rows) {
            fprintf(self->out, "  and %zu more\n", (size_t)cJSON_GetArraySize(advice) - self->rows);
            break;
        }
        char lead[32];
        snprintf(lead, sizeof lead, "%3zu. ", count);
        gprof_text_finding(self, finding, lead);
        gprof_print_wrapped(self->out, "     ", "%s", gprof_json_text(finding, "action"));
    }
}
