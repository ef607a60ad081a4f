#include "analysis/text/text.h"

#include "analysis/checks_text.h"
#include "analysis/text/page.h"

#include <stdlib.h>
#include <string.h>

#define SHORT_ROWS 5
#define KERNEL_ROWS 10
#define DETAILED_ROWS 30

static const struct {
    const char *name;
    void (*print)(const gprof_text_page *self);
    bool in_short;
} sections[] = {
#define SECTION_ROW(name, function, in_short) {name, gprof_text_##function, in_short},
    GPROF_TEXT_SECTIONS(SECTION_ROW)
#undef SECTION_ROW
};

const char *gprof_section_name(size_t bit)
{
    return bit < GPROF_COUNT(sections) ? sections[bit].name : NULL;
}

void gprof_print_report(FILE *out, cJSON *document, const gprof_text_options *options)
{
    const bool detailed = options->sections != 0;
    const gprof_text_page self = {
        .out = out,
        .document = document,
        .detailed = detailed,
        .rows = options->rows ? options->rows
                : detailed    ? DETAILED_ROWS
                              : SHORT_ROWS,
        .kernel_rows = options->rows ? options->rows
                       : detailed    ? DETAILED_ROWS
                                     : KERNEL_ROWS,
        .rank = cJSON_GetArraySize(gprof_json_at(document, "traces")) > 1 ? "rank" : "",
    };
    gprof_text_head(&self);
    for (size_t i = 0; i < GPROF_COUNT(sections); i++) {
        if (detailed ? options->sections >> i & 1 : sections[i].in_short) {
            sections[i].print(&self);
        }
    }
    if (!detailed) {
        fputs("\nMore: --all, --show SECTION, --json, --html FILE\n", out);
    }
}

void gprof_print_brief(FILE *out, cJSON *document)
{
    const gprof_text_page self = {.out = out, .document = document, .rows = 3, .rank = ""};
    char *totals = gprof_text_totals(&self);
    gprof_print_wrapped(out, "gprofctl: ", "%s", totals);
    free(totals);
    gprof_text_pace(&self);
    gprof_text_doubts(&self, self.rows);
    gprof_text_idle_filters(&self);
    const cJSON *checks = gprof_json_at(document, "checks");
    if (checks) {
        gprof_print_coverage(out, checks, "  ", self.rows);
        gprof_print_likeliest_cause(out, checks);
    }
    const cJSON *in_flight = gprof_text_rows(&self, "in_flight");
    if (in_flight) {
        gprof_print_wrapped(out, "  ", "oldest in flight: %s",
                            gprof_json_text(in_flight->child, "name"));
    }
    gprof_text_top_kernels(&self);
    const cJSON *advice = gprof_text_rows(&self, "advice");
    if (advice && strcmp(gprof_json_text(advice->child, "severity"), "note") != 0 &&
        strcmp(gprof_json_text(advice->child, "rule"), "overflow") != 0) {
        gprof_text_finding(&self, advice->child, "  advice: ");
    }
}
