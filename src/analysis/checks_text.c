#include "analysis/checks_text.h"

#include "analysis/format.h"

#include <stdlib.h>

static const char *outcome(const cJSON *checks, double launches, double checked)
{
    if (gprof_json_number(checks, "chain_count") > 0 || launches == 0) {
        return "";
    }
    if (checked == launches) {
        return ", and found none";
    }
    return checked > 0 ? ": those had none, but gprof cannot tell of the others"
                       : ", so gprof cannot tell whether there are any";
}

void gprof_print_coverage(FILE *out, const cJSON *checks, const char *lead, size_t rows)
{
    const double launches = gprof_json_number(checks, "launches");
    const double checked = gprof_json_number(checks, "checked");
    if (!cJSON_IsNumber(gprof_json_at(checks, "launches"))) {
        gprof_print_wrapped(out, lead, "the trace does not say which launches were checked");
        return;
    }
    gprof_print_wrapped(out, lead, "checked %s of %s launches for NaN and Inf%s",
                        GPROF_AS_COUNT(checked), GPROF_AS_COUNT(launches),
                        outcome(checks, launches, checked));
    size_t shown = 0;
    double rest = 0;
    GPROF_JSON_EACH (group, gprof_json_at(checks, "unchecked")) {
        const double count = gprof_json_number(group, "count");
        if (shown++ < rows) {
            gprof_print_wrapped(out, "  ! ", "%s not checked (%s%s): %s", GPROF_AS_COUNT(count),
                                count > 1 ? "such as " : "", gprof_json_text(group, "kernel"),
                                gprof_json_text(group, "reason"));
        } else {
            rest += count;
        }
    }
    if (rest > 0) {
        fprintf(out, "  ! and %s for other reasons, which report --all shows\n",
                GPROF_AS_COUNT(rest));
    }
}

static void print_dump(FILE *out, const char *lead, const cJSON *link)
{
    const char *path = gprof_json_text(link, "path");
    if (path) {
        gprof_print_wrapped(out, lead, "dump: %s", path);
    }
}

void gprof_print_likeliest_cause(FILE *out, const cJSON *checks)
{
    const cJSON *chain = gprof_json_at(checks, "chains")->child;
    const double others = gprof_json_number(checks, "chain_count") - 1;
    if (!chain) {
        return;
    }
    gprof_print_wrapped(out, "  ! ", "%s", gprof_json_text(chain, "message"));
    gprof_print_wrapped(out, "    ", "%s", gprof_json_text(chain, "action"));
    print_dump(out, "    ", gprof_json_at(chain, "links")->child);
    if (others > 0) {
        fprintf(out, "    The report has %s other possible %s.\n",
                GPROF_COUNTED(others, "cause", "causes"));
    }
}

static void print_link(FILE *out, const char *lead, const cJSON *link)
{
    const char *ranges = gprof_json_text(link, "ranges");
    const char *tensor = gprof_json_text(link, "detail");
    gprof_print_wrapped(out, lead, "%s%s%s (%s): %s %s in %s", gprof_json_text(link, "name"),
                        ranges ? " in " : "", ranges ? ranges : "",
                        gprof_json_text(link, "verdict"),
                        GPROF_AS_COUNT(gprof_json_number(link, "count")),
                        gprof_json_text(link, "values"), tensor ? tensor : "a tensor");
}

static void print_chain(FILE *out, const cJSON *chain, size_t number, size_t rows)
{
    char lead[32];
    snprintf(lead, sizeof lead, "%3zu. ", number);
    gprof_print_wrapped(out, lead, "%s", gprof_json_text(chain, "message"));
    const cJSON *first = gprof_json_at(chain, "links")->child;
    print_dump(out, "     ", first);
    size_t shown = 1;
    for (const cJSON *link = first->next; link; link = link->next) {
        const double between = gprof_json_number(chain, "launches") - (double)shown - 1;
        if (link->next && shown + 1 < rows) {
            print_link(out, "     then ", link);
            shown++;
        } else if (!link->next) {
            if (between > 0) {
                fprintf(out, "     then %s more\n", GPROF_AS_COUNT(between));
            }
            print_link(out, "     last ", link);
        }
    }
}

void gprof_print_chains(FILE *out, const cJSON *checks, size_t rows)
{
    size_t shown = 0;
    GPROF_JSON_EACH (chain, gprof_json_at(checks, "chains")) {
        if (shown < rows) {
            print_chain(out, chain, ++shown, rows);
        }
    }
    const double more = gprof_json_number(checks, "chain_count") - (double)shown;
    if (more > 0) {
        fprintf(out, "  and %s less likely %s\n", GPROF_COUNTED(more, "cause", "causes"));
    }
    if (gprof_json_number(checks, "omitted") > 0) {
        fprintf(out, "  ! the report had no room to follow %s more launches with bad values\n",
                GPROF_AS_COUNT(gprof_json_number(checks, "omitted")));
    }
    char *names = NULL;
    shown = 0;
    GPROF_JSON_EACH (mask, gprof_json_at(checks, "masks")) {
        if (shown++ <= rows) {
            gprof_append(&names, "%s%s", names ? ", " : "",
                         shown > rows ? "and others" : gprof_json_text(mask, "name"));
        }
    }
    if (names) {
        gprof_print_wrapped(out, "  ", "-inf was taken for a mask in %s", names);
    }
    free(names);
}
