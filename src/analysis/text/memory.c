/* Peaks, pools and leaks. */
#include "analysis/parts/paths.h"
#include "analysis/text/page.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

static void print_peak(const gprof_text_page *self, const cJSON *account, const char *start)
{
    char *text = xstrdup(start);
    gprof_append(&text, "peak %s", GPROF_AS_BYTES(gprof_json_number(account, "peak_bytes")));
    if (gprof_json_number(account, "peak_reserved_bytes") > 0) {
        gprof_append(&text, " in use of %s reserved",
                     GPROF_AS_BYTES(gprof_json_number(account, "peak_reserved_bytes")));
    } else if (*self->rank && gprof_json_at(account, "peak_rank")) {
        gprof_append(&text, " on rank %.0f", gprof_json_number(account, "peak_rank"));
    }
    char *path = gprof_path_brief(gprof_json_at(account, "peak_path"));
    gprof_append(&text, "%s%s", path ? ", in op " : "", path ? path : "");
    free(path);
    if (cJSON_IsNumber(gprof_json_at(account, "peak_step"))) {
        gprof_append(&text, ", in step %.0f", gprof_json_number(account, "peak_step"));
    }
    HEADING(self, "%s", text);
    free(text);
    const cJSON *holders = gprof_json_at(account, "holders");
    const bool repeats_the_heading =
        cJSON_GetArraySize(holders) == 1 && !gprof_json_text(holders->child, "op");
    if (repeats_the_heading && !self->detailed) {
        return;
    }
    gprof_print_table(self->out, holders,
                      COLUMNS(TEXT("held by", "name"), TEXT("from op", "op"),
                              COUNT("count", "count"), BYTES("bytes", "bytes"),
                              SHARE("share", "share")),
                      self->detailed ? self->rows : 3);
}

static void print_sites(const gprof_text_page *self, const char *path, const char *bytes)
{
    size_t count = 0;
    cJSON *sites = gprof_text_rows(self, path);
    GPROF_JSON_EACH (site, sites) {
        const cJSON *frame = gprof_json_at(site, "stack")->child;
        gprof_json_add_text(site, "verdict", gprof_json_is(site, "piles_up") ? "piles up" : NULL);
        gprof_json_add_text(site, "from", frame && !self->detailed ? frame->valuestring : NULL);
    }
    gprof_text_table(self, path,
                     COLUMNS(TEXT("name", "name"), TEXT("type", "type"), TEXT("op", "op"),
                             COUNT("count", "count"), BYTES("bytes", bytes),
                             ID("first step", "first_step"), ID("last", "last_step"),
                             ID("rank", self->rank), TEXT("verdict", "verdict"),
                             TEXT("from", "from")));
    GPROF_JSON_EACH (site, sites) {
        const cJSON *stack = gprof_json_at(site, "stack");
        if (count++ < self->rows && self->detailed && stack->child) {
            fprintf(self->out, "  row %zu was made by\n", count);
            GPROF_JSON_EACH (frame, stack) {
                gprof_print_wrapped(self->out, "      ", "%s", frame->valuestring);
            }
        }
    }
}

static void print_drivers(const gprof_text_page *self, const cJSON *memory)
{
    const char *title = gprof_json_is(memory, "partial") ? "Memory (partly recorded)" : "Memory";
    const bool has_many = cJSON_IsNumber(gprof_json_at(memory, "device_peak_bytes"));
    if (has_many) {
        HEADING(self, "%s of each device", title);
        gprof_text_table(self, "devices",
                         COLUMNS(ID("rank", self->rank), ID("id", "id"), TEXT("device", "device"),
                                 BYTES("peak", "peak_bytes")));
    }
    if (!has_many || self->detailed) {
        char *start = xasprintf("%s%s: ", title, has_many ? " of all devices together" : "");
        print_peak(self, memory, start);
        free(start);
    }
    const double shared = gprof_json_number(memory, "shared_peak_bytes");
    if (shared > 0 && gprof_text_number(self, "idle.devices") > 1) {
        gprof_print_wrapped(
            self->out, "  ",
            "up to %s belongs to several devices at once, and is in no one device's peak",
            GPROF_AS_BYTES(shared));
    }
}

static bool has_a_pile(const gprof_text_page *self, const char *path)
{
    GPROF_JSON_EACH (site, gprof_text_rows(self, path)) {
        if (gprof_json_is(site, "piles_up")) {
            return true;
        }
    }
    return false;
}

void gprof_text_memory(const gprof_text_page *self)
{
    const cJSON *memory = gprof_json_at(self->document, "memory");
    const bool is_partial = gprof_json_is(memory, "partial");
    if (gprof_json_number(memory, "peak_bytes") > 0) {
        print_drivers(self, memory);
    }
    const double growth = gprof_json_number(memory, "growth_bytes_per_step");
    if (growth != 0 && (self->detailed || gprof_json_is(memory, "growth.climbs"))) {
        fprintf(self->out, "  changes by %s%s a steady step\n", growth > 0 ? "+" : "",
                GPROF_AS_BYTES(growth));
    }
    size_t count = 0;
    GPROF_JSON_EACH (pool, gprof_json_at(memory, "pools")) {
        const char *name = gprof_json_text(pool, "name");
        char *start = xasprintf("Pool %s", name ? name : "without a name");
        if (gprof_json_number(pool, "count") > 1) {
            gprof_append(&start, ", the fullest of %s",
                         GPROF_AS_COUNT(gprof_json_number(pool, "count")));
        } else if (gprof_json_number(pool, "device") > 0 &&
                   gprof_json_number(memory, "device_peak_bytes") > 0) {
            gprof_append(&start, ", on device %.0f", gprof_json_number(pool, "device"));
        }
        gprof_append(&start, ": ");
        if (count++ < self->rows) {
            print_peak(self, pool, start);
        }
        free(start);
    }
    const bool is_final = gprof_json_is(self->document, "quality.closed") && !is_partial;
    const double leaks = gprof_json_number(memory, "leak_count");
    const double objects = gprof_json_number(memory, "object_count");
    const bool is_leaking = has_a_pile(self, "memory.leak_sites");
    if (leaks > 0) {
        HEADING(self, "%s: %s in %s %s",
                !is_final    ? "Live at the end"
                : is_leaking ? "Never freed"
                             : "Held until exit",
                GPROF_AS_BYTES(gprof_json_number(memory, "leaked_bytes")),
                GPROF_COUNTED(leaks, "allocation", "allocations"));
    }
    if (leaks > 0 && (is_leaking || self->detailed)) {
        print_sites(self, "memory.leak_sites", "bytes");
    }
    if (objects > 0 && ((is_final && has_a_pile(self, "memory.objects")) || self->detailed)) {
        HEADING(self, "Objects %s: %s", is_final ? "never released" : "live at the end",
                GPROF_AS_COUNT(objects));
        print_sites(self, "memory.objects", "");
    }
}
