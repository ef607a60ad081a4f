/* The ranks, and who held the others up. */
#include "analysis/text/page.h"

void gprof_text_ranks(const gprof_text_page *self)
{
    gprof_text_titled(self, "Stragglers", "stragglers",
                      COLUMNS(ID("rank", "rank"), TEXT("host", "host"), COUNT("last in", "steps"),
                              COUNT("of", "of_steps"), TIME("lost", "lost_ns"),
                              ID("worst step", "worst_step"), TEXT("where", "where")));
    if (!self->detailed) {
        return;
    }
    if (gprof_text_rows(self, "stragglers")) {
        gprof_text_titled(self, "The straggler of each step", "steps",
                          COLUMNS(ID("step", "step"), ID("rank", "straggler.rank"),
                                  TIME("lost", "straggler.lost_ns"),
                                  TIME("start skew", "straggler.start_skew_ns"),
                                  TEXT("where", "straggler.where")));
    }
    const bool by_wall_time = gprof_json_is(self->document, "quality.aligned_by_wall_time");
    gprof_text_titled(self, by_wall_time ? "Traces, aligned by their hosts' wall clocks" : "Traces",
                      "traces",
                      COLUMNS(ID("rank", "rank"), TEXT("path", "path"), TEXT("host", "host"),
                              ID("pid", "pid"), COUNT("steps", "steps"),
                              TIME("mean step", "step_mean_ns"), BYTES("peak", "peak_bytes")));
}
