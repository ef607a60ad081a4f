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

/* Why the rules about idle time had nothing to go by, or NULL if they had. */
static const char *why_blind(const gprof_text_page *self)
{
    const double commands =
        gprof_text_number(self, "totals.launches") + gprof_text_number(self, "totals.copies");
    const double unknown_ns = gprof_text_number(self, "idle.steady.unknown_ns");
    if (gprof_json_find(gprof_text_rows(self, "quality.doubts"), "code", "dump_waits")) {
        return "the dumps made the program wait";
    }
    if (commands > 0 && !gprof_json_is(self->document, "idle.known")) {
        return "idle time is not known";
    }
    const bool is_untimed = gprof_text_number(self, "idle.span_ns") == 0 ||
                            unknown_ns > gprof_text_number(self, "idle.steady.span_ns") / 2;
    return commands > 0 && is_untimed ? "too few commands were timed" : NULL;
}

void gprof_text_advice(const gprof_text_page *self)
{
    const cJSON *advice = gprof_text_rows(self, "advice");
    const char *blind = why_blind(self);
    if (advice) {
        HEADING(self, "Advice");
    } else if (blind) {
        HEADING(self, "No advice, but gprof cannot tell where time is lost: %s.", blind);
    } else {
        HEADING(self, "No advice: no rule found anything to change.");
    }
    size_t count = 0;
    GPROF_JSON_EACH (finding, advice) {
        if (gprof_json_text(finding, "part_of") || ++count > self->rows) {
            continue;
        }
        char lead[32];
        snprintf(lead, sizeof lead, "%3zu. ", count);
        gprof_text_finding(self, finding, lead);
        gprof_print_wrapped(self->out, "     ", "%s", gprof_json_text(finding, "action"));
    }
    if (count > self->rows) {
        fprintf(self->out, "  and %zu more\n", count - self->rows);
    }
}
