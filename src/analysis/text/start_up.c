#include "analysis/text/start_up.h"

#include <stdlib.h>
#include <string.h>

#define SHORT_FAILURES 3
#define SHORT_LOG_LINES 4

/* The short report leaves out what takes less than this share of start-up, or of the run. */
#define NOTABLE_SHARE 0.01

/* What follows the last step is told of if it takes this share of the run. */
#define NOTABLE_ENDING 0.1

static void add_part(char **text, const cJSON *item, double least_ns, const char *one,
                     const char *many)
{
    const double count = gprof_json_number(item, "count");
    const double ns = gprof_json_number(item, "total_ns");
    const double bytes = gprof_json_number(item, "bytes");
    if (count > 0 && ns >= least_ns) {
        gprof_append(text, "%s%s in %s %s%s%s", *text ? ", " : "", GPROF_AS_NS(ns),
                     GPROF_COUNTED(count, one, many), bytes > 0 ? " of " : "",
                     bytes > 0 ? GPROF_AS_BYTES(bytes) : "");
    }
}

static void print_failure(const gprof_text_page *self, const cJSON *failure)
{
    const double count = gprof_json_number(failure, "count");
    const char *op = gprof_json_text(failure, "op");
    const char *log = gprof_json_text(failure, "log");
    gprof_print_wrapped(self->out, "  ", "%s %s failed with %.0f in %s%s%s%s",
                        GPROF_COUNTED(count, "build", "builds"),
                        gprof_json_number(failure, "status"), gprof_json_text(failure, "name"),
                        op ? ", in op " : "", op ? op : "", *log ? ":" : ", with no log");
    for (size_t lines = 0; *(log += strspn(log, "\r\n")); lines++) {
        if (lines == SHORT_LOG_LINES && !self->detailed) {
            fputs("    ... (--show steps has the rest)\n", self->out);
            break;
        }
        const size_t length = strcspn(log, "\r\n");
        gprof_print_wrapped(self->out, "    ", "%.*s", (int)length, log);
        log += length;
    }
}

static void print_failures(const gprof_text_page *self, const cJSON *start_up)
{
    double left = gprof_json_number(start_up, "failed_build_count");
    size_t shown = 0;
    GPROF_JSON_EACH (failure, gprof_json_at(start_up, "failed_builds")) {
        if (self->detailed || shown++ < SHORT_FAILURES) {
            print_failure(self, failure);
            left -= gprof_json_number(failure, "count");
        }
    }
    if (left > 0) {
        fprintf(self->out, "  and %s more %s\n",
                GPROF_COUNTED(left, "build failed", "builds failed"));
    }
}

void gprof_text_start_up(const gprof_text_page *self)
{
    const cJSON *start_up = gprof_json_at(self->document, "start_up");
    const double total_ns = gprof_json_number(start_up, "total_ns");
    const double steps = gprof_json_number(start_up, "steps");
    const double whole_ns = total_ns > 0 ? total_ns : gprof_text_number(self, "totals.wall_ns");
    const double least_ns = self->detailed ? 0 : NOTABLE_SHARE * whole_ns;
    char *parts = NULL;
    add_part(&parts, gprof_json_at(start_up, "builds"), 0, "build", "builds");
    add_part(&parts, gprof_json_at(start_up, "first_launches"), least_ns, "first launch",
             "first launches");
    add_part(&parts, gprof_json_at(start_up, "loading"), least_ns, "upload", "uploads");
    add_part(&parts, gprof_json_at(start_up, "allocations"), least_ns, "allocation", "allocations");
    if (steps > 0) {
        HEADING(self, "Start-up, set apart: %s, with %s warm-up %s", GPROF_AS_NS(total_ns),
                GPROF_COUNTED(steps, "step", "steps"));
    } else if (total_ns > 0) {
        HEADING(self, "Start-up, set apart: %s before the first step", GPROF_AS_NS(total_ns));
    } else if (parts || gprof_json_number(start_up, "failed_build_count") > 0) {
        HEADING(self, "Start-up costs in the whole run:");
    }
    const double late = gprof_json_number(start_up, "late_steps.count");
    if (late > 0) {
        gprof_print_wrapped(self->out, "  ", "%s of that came later, in %s %s of a new kind",
                            GPROF_AS_NS(gprof_json_number(start_up, "late_steps.total_ns")),
                            GPROF_COUNTED(late, "step", "steps"));
    }
    if (parts) {
        gprof_print_wrapped(self->out, "  ", "%s", parts);
    }
    free(parts);
    GPROF_JSON_EACH (kind, gprof_json_at(self->document, "step_kinds")) {
        const double count = gprof_json_number(kind, "warm_up.count");
        if (count > 0 && gprof_json_number(kind, "steady.count") == 0) {
            gprof_print_wrapped(self->out, "  ", "the kind %s has only %s %s of start-up, in %s",
                                gprof_json_text(kind, "name"),
                                GPROF_COUNTED(count, "step", "steps"),
                                GPROF_AS_NS(gprof_json_number(kind, "warm_up.total_ns")));
        }
    }
    print_failures(self, start_up);
    const double after_ns = gprof_json_number(start_up, "after_ns");
    if (after_ns > NOTABLE_ENDING * gprof_text_number(self, "totals.wall_ns")) {
        HEADING(self, "After the last step: %s", GPROF_AS_NS(after_ns));
    }
}
