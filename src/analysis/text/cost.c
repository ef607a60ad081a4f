/* What gprof itself cost. */
#include "analysis/text/page.h"

/* Below this share of a step, or of the run, only the detailed report speaks of it. */
#define NOTABLE_SHARE 0.01

void gprof_text_cost(const gprof_text_page *self)
{
    const char *withheld = gprof_json_text(self->document, "profiling_cost.withheld");
    if (withheld) {
        if (self->detailed && gprof_text_number(self, "totals.launches") > 0) {
            HEADING(self, "gprof's own cost is not known: %s", withheld);
        }
        return;
    }
    const double total_ns = gprof_text_number(self, "profiling_cost.total_ns");
    const double wall_ns = gprof_text_number(self, "totals.wall_ns");
    const double pace_ns = gprof_text_number(self, "step_summary.pace_ns");
    const double without_ns = gprof_text_number(self, "profiling_cost.pace_without_ns");
    const bool is_notable = total_ns > NOTABLE_SHARE * wall_ns ||
                            (without_ns > 0 && pace_ns - without_ns > NOTABLE_SHARE * pace_ns);
    if (!is_notable && !self->detailed) {
        return;
    }
    HEADING(self, "gprof's own cost: about %s of the %s", GPROF_AS_NS(total_ns),
            GPROF_AS_NS(wall_ns));
    if (without_ns > 0) {
        gprof_print_wrapped(self->out, "  ", "without gprof, a step would take about %s, not %s",
                            GPROF_AS_NS(without_ns), GPROF_AS_NS(pace_ns));
    }
    gprof_print_wrapped(self->out, "  ", "timing a command cost the host %s and the device %s%s",
                        GPROF_AS_NS(gprof_text_number(self, "profiling_cost.host_ns")),
                        GPROF_AS_NS(gprof_text_number(self, "profiling_cost.device_ns")),
                        is_notable && !gprof_json_is(self->document, "quality.estimated")
                            ? "; with --overhead-percent, fewer are timed"
                            : "");
}
