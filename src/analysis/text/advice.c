/* The findings. */
#include "analysis/text/page.h"
#include "analysis/text/work.h"

#include <stdlib.h>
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

/* With no fault to mend, a program that keeps its device busy can gain only in its kernels. */
static bool advise_on_kernels(const gprof_text_page *self)
{
    const double busy = gprof_text_number(self, "idle.steady.busy_ns") /
                        gprof_text_number(self, "idle.steady.span_ns");
    const char *remark = NULL;
    cJSON *kernels = gprof_text_steady(gprof_text_rows(self, "kernels"), &remark);
    cJSON *transfers = gprof_text_steady(gprof_text_rows(self, "transfers"), &remark);
    const cJSON *top = NULL;
    double lead_ns = 0; /* of the kernels over the transfers */
    GPROF_JSON_EACH (kernel, kernels) {
        const double ns = gprof_json_number(kernel, "total_ns");
        top = ns > gprof_json_number(top, "total_ns") ? kernel : top;
        lead_ns += ns;
    }
    GPROF_JSON_EACH (transfer, transfers) {
        lead_ns -= gprof_json_number(transfer, "total_ns");
    }
    const bool is_alone = cJSON_GetArraySize(gprof_text_rows(self, "devices")) == 1;
    const bool applies = is_alone && busy > 0.5 && lead_ns > 0;
    if (applies) {
        char *path = gprof_path_text(gprof_json_at(top, "path"));
        HEADING(self, "Advice");
        gprof_print_wrapped(self->out, "  ",
                            "No rule found a fault, and the device is busy for %s of the time. To "
                            "gain more than its idle time, make the kernels faster or fewer.",
                            GPROF_AS_SHARE(busy));
        gprof_print_wrapped(self->out, "  ", "Begin with %s%s%s, which takes %s of their time.",
                            gprof_json_text(top, "label"), path ? " in " : "", path ? path : "",
                            GPROF_AS_SHARE(gprof_json_number(top, "share")));
        free(path);
    }
    cJSON_Delete(kernels);
    cJSON_Delete(transfers);
    return applies;
}

void gprof_text_advice(const gprof_text_page *self)
{
    const cJSON *advice = gprof_text_rows(self, "advice");
    const char *blind = why_blind(self);
    if (advice) {
        HEADING(self, "Advice");
    } else if (blind) {
        HEADING(self, "No advice, but gprof cannot tell where time is lost: %s.", blind);
    } else if (!advise_on_kernels(self)) {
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
