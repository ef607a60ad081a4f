/* Idle time, and the devices. */
#include "analysis/parts/paths.h"
#include "analysis/text/page.h"

#include <stdlib.h>

static bool has_many_devices(const gprof_text_page *self)
{
    return gprof_text_number(self, "idle.devices") > 1;
}

static bool has_steps(const gprof_text_page *self)
{
    return gprof_text_number(self, "step_summary.count") > 0;
}

static void print_headline(const gprof_text_page *self, const cJSON *time, const char *of_what)
{
    const double span_ns = gprof_json_number(time, "span_ns");
    const double idle_ns = gprof_json_number(time, "idle_ns");
    const double unknown_ns = gprof_json_number(time, "unknown_ns");
    const char *about = gprof_json_is(time, "estimated") ? "~" : unknown_ns > 0 ? "at least " : "";
    char *whose = NULL;
    gprof_append(&whose, "%s", "");
    if (has_many_devices(self)) {
        gprof_append(&whose, ", on device %.0f, the busiest", gprof_json_number(time, "device"));
    }
    if (*self->rank) {
        gprof_append(&whose, ", on rank %.0f", gprof_json_number(time, "rank"));
    }
    if (cJSON_IsNumber(gprof_json_at(time, "share"))) {
        HEADING(self, "Device idle: %s%s, %s of the %s %s%s", about, GPROF_AS_NS(idle_ns),
                GPROF_AS_SHARE(idle_ns / span_ns), GPROF_AS_NS(span_ns), of_what, whose);
    } else {
        HEADING(self, "Device idle: not known%s", whose);
    }
    if (unknown_ns > 0) {
        gprof_print_wrapped(self->out, "  ", "work that was not timed may have run in another %s",
                            GPROF_AS_NS(unknown_ns));
    }
    free(whose);
}

static void print_budget(const gprof_text_page *self)
{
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
}

static void print_causes(const gprof_text_page *self, const cJSON *time)
{
    const cJSON *causes = gprof_json_at(time, "causes");
    if (self->detailed && causes->child) {
        gprof_print_table(
            self->out, causes,
            COLUMNS(TEXT("cause", "label"), TIME("idle", "total_ns"), SHARE("share", "share")),
            self->rows);
    }
}

static void print_places(const gprof_text_page *self, const cJSON *time)
{
    if (self->detailed) {
        fputc('\n', self->out);
    }
    cJSON *places = cJSON_Duplicate(gprof_json_at(time, "places"), true);
    GPROF_JSON_EACH (place, places) {
        char *path = gprof_path_brief(gprof_json_at(place, "path"));
        gprof_json_add_text(place, "where", path);
        free(path);
    }
    gprof_print_table(self->out, places,
                      COLUMNS(TEXT("cause", "label"), TEXT("in op", "where"),
                              COUNT("times", "count"), TIME("idle", "total_ns"),
                              SHARE("share", "share")),
                      self->rows);
    cJSON_Delete(places);
}

static void print_start_up(const gprof_text_page *self, const cJSON *time)
{
    const cJSON *cause = gprof_json_at(time, "causes")->child;
    /* With steps, the short report has told of start-up already. */
    if (!cause || (has_steps(self) && !self->detailed)) {
        return;
    }
    gprof_print_wrapped(
        self->out, "  ", "set apart, %s: %s idle of %s; foremost %s, %s",
        has_steps(self) ? "in start-up and after the last step" : "before first launches",
        GPROF_AS_NS(gprof_json_number(time, "idle_ns")),
        GPROF_AS_NS(gprof_json_number(time, "span_ns")), gprof_json_text(cause, "label"),
        GPROF_AS_NS(gprof_json_number(cause, "total_ns")));
    print_causes(self, time);
}

static void print_each_device(const gprof_text_page *self)
{
    cJSON *rows = cJSON_CreateArray();
    GPROF_JSON_EACH (device, gprof_text_rows(self, "devices")) {
        if (gprof_json_at(device, "steady")) {
            cJSON *row = gprof_json_add(rows, NULL, cJSON_Duplicate(device, true));
            gprof_json_add_text(
                row, "cause",
                gprof_json_text(gprof_json_at(device, "steady.causes")->child, "label"));
        }
    }
    fputc('\n', self->out);
    gprof_print_table(self->out, rows,
                      COLUMNS(ID("rank", self->rank), ID("id", "id"), TEXT("device", "device"),
                              TIME("busy", "steady.busy_ns"), TIME("idle", "steady.idle_ns"),
                              SHARE("share", "steady.share"), TEXT("foremost cause", "cause")),
                      self->kernel_rows);
    cJSON_Delete(rows);
}

void gprof_text_idle(const gprof_text_page *self)
{
    const cJSON *steady = gprof_json_at(self->document, "idle.steady");
    const cJSON *start_up = gprof_json_at(self->document, "idle.start_up");
    const bool is_steady = gprof_json_number(steady, "span_ns") > 0;
    if (!is_steady && gprof_json_number(start_up, "span_ns") == 0) {
        return;
    }
    const char *without_steady = gprof_text_number(self, "totals.launches") > 0
                                     ? "from first command to last, which is all start-up"
                                     : "from first command to last";
    print_headline(self, is_steady ? steady : start_up,
                   !is_steady        ? without_steady
                   : has_steps(self) ? "of the steady steps"
                                     : "outside first launches");
    print_budget(self);
    print_causes(self, is_steady ? steady : start_up);
    print_places(self, is_steady ? steady : start_up);
    if (is_steady) {
        print_start_up(self, start_up);
    }
    if (is_steady && (has_many_devices(self) || (*self->rank && self->detailed))) {
        print_each_device(self);
    }
}

void gprof_text_devices(const gprof_text_page *self)
{
    const gprof_column *columns = COLUMNS(
        ID("rank", self->rank), ID("id", "id"), TEXT("device", "device"), COUNT("queues", "queues"),
        COUNT("launches", "launches"), ESTIMATE("kernels", "kernel_ns"),
        COUNT("transfers", "copies"), ESTIMATE("took", "copy_ns"), BYTES("moved", "copied_bytes"),
        BYTES("allocated", "allocated_bytes"));
    gprof_text_titled(self, "Devices, over the whole run", "devices",
                      COLUMNS(ID("rank", self->rank), ID("id", "id"), TEXT("device", "device"),
                              COUNT("queues", "queues"), COUNT("launches", "launches"),
                              ESTIMATE("kernels", "kernel_ns"), COUNT("transfers", "copies"),
                              ESTIMATE("took", "copy_ns"), BYTES("moved", "copied_bytes"),
                              TIME("idle", "idle_ns"), BYTES("peak", "peak_bytes")));
    gprof_text_titled(self, "Contexts", "contexts", columns);
    gprof_text_titled(self, "Queues", "queues", columns);
}
