/* The steps. */
#include "analysis/text/page.h"

void gprof_text_steps(const gprof_text_page *self)
{
    const cJSON *summary = gprof_json_at(self->document, "step_summary");
    const double steady = gprof_json_number(summary, "steady.count");
    const double warm_up = gprof_json_number(summary, "warm_up.count");
    const double build_ns = gprof_json_number(summary, "warm_up.build_ns");
    if (steady > 0) {
        HEADING(self, "Steps: %s steady, p50 %s, p99 %s, max %s, with %s between them",
                GPROF_AS_COUNT(steady), GPROF_AS_NS(gprof_json_number(summary, "steady.p50_ns")),
                GPROF_AS_NS(gprof_json_number(summary, "steady.p99_ns")),
                GPROF_AS_NS(gprof_json_number(summary, "steady.max_ns")),
                GPROF_AS_NS(gprof_json_number(summary, "steady.gap_ns")));
        gprof_text_table(self, "step_summary.phases",
                         COLUMNS(TEXT("phase", "name"), TIME("host, a step", "host_ns"),
                                 SHARE("share", "share"), TIME("kernels, a step", "device_ns")));
    }
    if (gprof_json_is(summary, "runs_ahead")) {
        gprof_print_wrapped(self->out, "  ",
                            "the host runs ahead of the device and waits in the slow steps, so go "
                            "by the mean: %s a step",
                            GPROF_AS_NS(gprof_json_number(summary, "pace_ns")));
    }
    if (warm_up > 0) {
        gprof_print_wrapped(self->out, "  ", "warm-up, set apart: %s %s in %s%s%s",
                            GPROF_COUNTED(warm_up, "step", "steps"),
                            GPROF_AS_NS(gprof_json_number(summary, "warm_up.total_ns")),
                            build_ns > 0 ? ", of which builds took " : "",
                            build_ns > 0 ? GPROF_AS_NS(build_ns) : "");
    }
    size_t shown = 0;
    GPROF_JSON_EACH (step, gprof_json_at(summary, "outliers")) {
        if (self->detailed || shown < 3) {
            gprof_print_wrapped(
                self->out, "  ", "slow step %.0f took %s: %s", gprof_json_number(step, "step"),
                GPROF_AS_NS(gprof_json_number(step, "duration_ns")), gprof_json_text(step, "why"));
            shown++;
        }
    }
    const double more = gprof_json_number(summary, "outlier_count") - (double)shown;
    if (more > 0) {
        fprintf(self->out, "  and %s more over %s\n", GPROF_AS_COUNT(more),
                GPROF_AS_NS(gprof_json_number(summary, "outlier_limit_ns")));
    }
    if (self->detailed) {
        gprof_text_titled(self,
                          gprof_json_is(summary, "sampled") ? "A sample of the steps" : "Each step",
                          "steps",
                          COLUMNS(ID("step", "step"), TIME("time", "duration_ns"),
                                  TIME("gap", "gap_ns"), TIME("kernels", "device_ns"),
                                  TIME("transfers", "copy_ns"), TIME("idle", "idle_ns"),
                                  COUNT("launches", "launches"), BYTES("memory", "live_bytes")));
    }
}
