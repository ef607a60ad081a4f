/* The ranks, and who held the others up. */
#include "analysis/text/page.h"

static void print_stragglers(const gprof_text_page *self)
{
    const cJSON *stragglers = gprof_text_rows(self, "stragglers");
    const char *why_not = gprof_json_text(self->document, "ranks.why_not");
    const cJSON *meeting = cJSON_GetArrayItem(gprof_json_at(self->document, "meetings"), 0);
    if (why_not) {
        HEADING(self, "Stragglers: none, since these traces are not the ranks of one job: %s",
                why_not);
    }
    if (!stragglers) {
        return;
    }
    if (meeting) {
        HEADING(self, "Stragglers: the ranks wait for each other chiefly %s",
                gprof_json_text(meeting, "where"));
    } else {
        HEADING(self, "Stragglers, by the length of their steps: no trace shows where ranks meet");
    }
    gprof_text_table(self, "stragglers",
                     COLUMNS(ID("rank", "rank"), TEXT("host", "host"), COUNT("last in", "steps"),
                             COUNT("of", "of_steps"), TIME("lost", "lost_ns"),
                             ID("worst step", "worst_step"), TEXT("where, a step", "where")));
    bool has_cause = false;
    GPROF_JSON_EACH (straggler, stragglers) {
        has_cause |= gprof_json_is(straggler, "is_cause");
    }
    if (!has_cause) {
        fputs("  no rank loses more time than chance would explain\n", self->out);
    }
}

void gprof_text_ranks(const gprof_text_page *self)
{
    print_stragglers(self);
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
                              ID("pid", "pid"), COUNT("steps", "steps"), TIME("period", "pace_ns"),
                              TIME("on the host", "step_mean_ns"), BYTES("peak", "peak_bytes")));
}
