/* What went wrong. */
#include "analysis/checks_text.h"
#include "analysis/text/page.h"

void gprof_text_faults(const gprof_text_page *self)
{
    const cJSON *checks = gprof_json_at(self->document, "checks");
    if (checks) {
        HEADING(self, "NaN and Inf");
        gprof_print_coverage(self->out, checks, "  ", self->rows);
        gprof_print_chains(self->out, checks, self->rows);
    }
    const gprof_column *columns = COLUMNS(
        TEXT("kind", "kind"), TEXT("name", "name"), TEXT("verdict", "verdict"), TEXT("op", "op"),
        ID("step", "step"), ID("rank", self->rank), TEXT("detail", "detail"), TEXT("dump", "path"));
    gprof_text_titled(self, "Faults", "faults", columns);
    gprof_text_titled(self, "In flight at the end, oldest first", "in_flight",
                      COLUMNS(TEXT("name", "label"), TEXT("op", "op"), ID("step", "step"),
                              ID("queue", "queue"), ID("rank", self->rank)));
    gprof_text_titled(self, "Still open at the end, innermost first", "open", columns);
    gprof_text_titled(self, "Dumps", "dumps", columns);
}

void gprof_text_triggers(const gprof_text_page *self)
{
    if (!gprof_text_rows(self, "triggers")) {
        return;
    }
    HEADING(self, "Triggers of the flight recorder: %.0f",
            gprof_text_number(self, "trigger_count"));
    size_t count = 0;
    GPROF_JSON_EACH (trigger, gprof_text_rows(self, "triggers")) {
        if (count++ < self->kernel_rows) {
            gprof_print_wrapped(self->out, "  - ", "%s", gprof_json_text(trigger, "summary"));
        }
    }
}
