/* What the report is of, and its doubts. */
#include "analysis/text/page.h"

#include <stdlib.h>
#include <string.h>

#define SHORT_DOUBTS 8

void gprof_text_doubts(const gprof_text_page *self, size_t limit)
{
    const int traces = cJSON_GetArraySize(gprof_text_rows(self, "traces"));
    const cJSON *doubts = gprof_text_rows(self, "quality.doubts");
    size_t count = 0;
    GPROF_JSON_EACH (doubt, doubts) {
        const cJSON *ranks = gprof_json_at(doubt, "ranks");
        const int affected = traces > 1 ? cJSON_GetArraySize(ranks) : 0;
        char whose[64] = "";
        if (affected == 1) {
            snprintf(whose, sizeof whose, "rank %.0f: ", ranks->child->valuedouble);
        } else if (affected > 1) {
            snprintf(whose, sizeof whose, "%d of %d ranks: ", affected, traces);
        }
        if (count++ < limit) {
            gprof_print_wrapped(self->out, "  ! ", "%s%s", whose,
                                gprof_json_text(doubt, "message"));
        }
    }
    if (count > limit) {
        fprintf(self->out, "  ! and %zu more, which --all shows\n", count - limit);
    }
}

/* A filter that matched nothing is most likely mistyped, so even a short text says so. */
void gprof_text_idle_filters(const gprof_text_page *self)
{
    GPROF_JSON_EACH (note, gprof_text_rows(self, "quality.notes")) {
        if (strstr(gprof_json_text(note, "code"), "_filter_unmatched")) {
            gprof_print_wrapped(self->out, "  ! ", "%s", gprof_json_text(note, "message"));
        }
    }
}

/* Processes' steps are not added up, so the count is that of the trace which has most. */
static void append_steps(const gprof_text_page *self, char **text)
{
    const double most = gprof_text_number(self, "step_summary.count");
    int traces = 0;
    bool are_equal = true;
    GPROF_JSON_EACH (trace, gprof_text_rows(self, "traces")) {
        const double steps = gprof_json_number(trace, "steps");
        traces += steps > 0;
        are_equal &= steps == 0 || steps == most;
    }
    if (most > 0) {
        gprof_append(text, ", %s %s", GPROF_COUNTED(most, "step", "steps"));
    }
    if (most > 0 && traces > 1) {
        gprof_append(text, " in %s of %d traces", are_equal ? "each" : "the longest", traces);
    }
}

/* "1.2 s: 300 launches, 10 steps, peak memory 4 MiB". The caller frees it. */
char *gprof_text_totals(const gprof_text_page *self)
{
    static const char *const counts[][3] = {
        {"totals.launches", "kernel launch", "kernel launches"},
        {"totals.copies", "transfer", "transfers"},
        {"totals.calls", "driver call", "driver calls"},
    };
    char *text = NULL;
    gprof_append(&text, "%s", GPROF_AS_NS(gprof_text_number(self, "totals.wall_ns")));
    /* Steps are counted for one process, which says nothing of unlike ones. */
    if (!gprof_json_is(self->document, "ranks.unrelated")) {
        append_steps(self, &text);
    }
    for (size_t i = 0; i < GPROF_COUNT(counts); i++) {
        const double count = gprof_text_number(self, counts[i][0]);
        if (count > 0) {
            gprof_append(&text, ", %s %s", GPROF_COUNTED(count, counts[i][1], counts[i][2]));
        }
    }
    if (gprof_text_number(self, "memory.device_peak_bytes") > 0) {
        gprof_append(&text, ", peak memory %s on the fullest device",
                     GPROF_AS_BYTES(gprof_text_number(self, "memory.device_peak_bytes")));
    } else if (gprof_text_number(self, "memory.peak_bytes") > 0) {
        gprof_append(&text, ", peak memory %s",
                     GPROF_AS_BYTES(gprof_text_number(self, "memory.peak_bytes")));
    }
    return text;
}

void gprof_text_head(const gprof_text_page *self)
{
    const cJSON *traces = gprof_text_rows(self, "traces");
    const cJSON *first = traces->child;
    const char *command = gprof_json_text(first, "command");
    const char *more = strlen(command) > 160 ? "..." : "";
    if (gprof_json_is(self->document, "ranks.unrelated")) {
        gprof_print_wrapped(self->out, "", "%d traces of different programs",
                            cJSON_GetArraySize(traces));
    } else if (first->next) {
        gprof_print_wrapped(self->out, "", "%d traces of %.160s%s", cJSON_GetArraySize(traces),
                            command, more);
    } else {
        gprof_print_wrapped(self->out, "", "%s: %.160s%s", gprof_json_text(first, "path"), command,
                            more);
    }
    char *totals = gprof_text_totals(self);
    gprof_print_wrapped(self->out, "  ", "%s", totals);
    free(totals);
    const cJSON *devices = gprof_text_rows(self, "devices");
    GPROF_JSON_EACH (device, devices) {
        const char *name = gprof_json_text(device, "name");
        if (name && gprof_json_find(devices, "name", name) == device) {
            gprof_print_wrapped(self->out, "  ", "on %s", name);
        }
    }
    if (gprof_text_rows(self, "quality.doubts")) {
        HEADING(self, "Doubts");
        gprof_text_doubts(self, self->detailed ? SIZE_MAX : SHORT_DOUBTS);
    }
    if (!self->detailed) {
        gprof_text_idle_filters(self);
    } else if (gprof_text_rows(self, "quality.notes")) {
        HEADING(self, "Notes");
        GPROF_JSON_EACH (note, gprof_text_rows(self, "quality.notes")) {
            gprof_print_wrapped(self->out, "  - ", "%s", gprof_json_text(note, "message"));
        }
    }
}
