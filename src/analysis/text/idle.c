/* The devices, and why they stood idle. */
#include "analysis/text/page.h"

void gprof_text_idle(const gprof_text_page *self)
{
    const double span_ns = gprof_text_number(self, "idle.span_ns");
    const double idle_ns = gprof_text_number(self, "idle.idle_ns");
    const double unknown_ns = gprof_text_number(self, "idle.unknown_ns");
    if (span_ns == 0) {
        return;
    }
    HEADING(self, "Device idle: %s%s, %s of the %s from first command to last",
            unknown_ns > 0 ? "at least " : "", GPROF_AS_NS(idle_ns),
            GPROF_AS_SHARE(idle_ns / span_ns), GPROF_AS_NS(span_ns));
    if (unknown_ns > 0) {
        gprof_print_wrapped(self->out, "  ", "work that was not timed may have run in another %s",
                            GPROF_AS_NS(unknown_ns));
    }
    const cJSON *budget = gprof_json_at(self->document, "step_summary.budget");
    if (gprof_json_number(budget, "timed_steps") > 0) {
        gprof_print_wrapped(self->out, "  ",
                            "the overhead budget timed %.0f steps whole, which took %s each, with "
                            "%s of idle time; the others took %s",
                            gprof_json_number(budget, "timed_steps"),
                            GPROF_AS_NS(gprof_json_number(budget, "timed_pace_ns")),
                            GPROF_AS_NS(gprof_json_number(budget, "timed_idle_ns")),
                            GPROF_AS_NS(gprof_json_number(budget, "untimed_pace_ns")));
    }
    if (self->detailed && gprof_text_rows(self, "idle.causes")) {
        gprof_text_table(
            self, "idle.causes",
            COLUMNS(TEXT("cause", "label"), TIME("idle", "total_ns"), SHARE("share", "share")));
        fputc('\n', self->out);
    }
    gprof_text_table(self, "idle.places",
                     COLUMNS(TEXT("cause", "label"), TEXT("in op", "op"), COUNT("times", "count"),
                             TIME("idle", "total_ns"), SHARE("share", "share")));
}

void gprof_text_devices(const gprof_text_page *self)
{
    const gprof_column *columns = COLUMNS(
        ID("rank", self->rank), ID("id", "id"), TEXT("device", "device"), COUNT("queues", "queues"),
        COUNT("launches", "launches"), ESTIMATE("kernels", "kernel_ns"),
        COUNT("transfers", "copies"), ESTIMATE("took", "copy_ns"), BYTES("moved", "copied_bytes"),
        BYTES("allocated", "allocated_bytes"));
    gprof_text_titled(self, "Devices", "devices", columns);
    gprof_text_titled(self, "Contexts", "contexts", columns);
    gprof_text_titled(self, "Queues", "queues", columns);
}
