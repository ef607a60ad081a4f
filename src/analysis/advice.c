#include "analysis/advice.h"

#include "analysis/format.h"
#include "analysis/parts/paths.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool gprof_append_place(char **text, const char *words, const cJSON *object)
{
    char *path = gprof_path_brief(gprof_json_at(object, "path"));
    const char *place = path ? path : gprof_json_text(object, "op");
    const bool is_known = place != NULL;
    gprof_append(text, "%s%s", is_known ? words : "", is_known ? place : "");
    free(path);
    return is_known;
}

void gprof_add_finding(cJSON *document, const gprof_finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);

    const double saves_ns = finding->of_ns > 0 ? fmin(finding->saves_ns, finding->of_ns) : NAN;
    cJSON *out = gprof_json_add_object(gprof_json_at(document, "advice"), NULL);
    gprof_json_add_text(out, "rule", finding->rule);
    gprof_json_add_text(out, "severity", finding->severity);
    gprof_json_add_text(out, "message", message);
    gprof_json_add_text(out, "action", finding->action);
    gprof_json_add_whole(out, "cost_ns", finding->cost_ns > 0 ? finding->cost_ns : saves_ns);
    gprof_json_add_whole(out, "saves_ns", saves_ns);
    gprof_json_add_real(out, "share", saves_ns / finding->of_ns);
    const cJSON *path = gprof_json_at(finding->source, "path");
    gprof_json_add(out, "path",
                   cJSON_IsArray(path) ? cJSON_Duplicate(path, true) : cJSON_CreateNull());
    gprof_json_add_text(out, "kind", finding->kind);
    gprof_json_add_text(out, "part_of", finding->part_of);
    cJSON *evidence = gprof_json_add_object(out, "evidence");
    for (const cJSON *item = finding->source ? finding->source->child : NULL; item;
         item = item->next) {
        gprof_json_add(evidence, item->string, cJSON_Duplicate(item, true));
    }
    free(message);
}

void gprof_advise(cJSON *document)
{
    static const char *const severities[] = {"error", "warning", "note"};
    if (!gprof_json_find(gprof_json_at(document, "quality.doubts"), "code", "dump_waits")) {
        gprof_advise_on_habits(document);
        gprof_advise_on_time(document);
    }
    gprof_advise_on_memory(document);
    gprof_advise_on_use(document);

    cJSON *advice = gprof_json_at(document, "advice");
    gprof_json_sort(advice, "saves_ns", SIZE_MAX);
    gprof_json_sort(advice, "cost_ns", SIZE_MAX);
    /* Those that are part of another come last. */
    for (size_t i = 0; i <= GPROF_COUNT(severities); i++) {
        cJSON *item = advice->child;
        for (int left = cJSON_GetArraySize(advice); left > 0; left--) {
            cJSON *next = item->next;
            if (i == GPROF_COUNT(severities)
                    ? gprof_json_text(item, "part_of") != NULL
                    : strcmp(gprof_json_text(item, "severity"), severities[i]) == 0) {
                cJSON_AddItemToArray(advice, cJSON_DetachItemViaPointer(advice, item));
            }
            item = next;
        }
    }
}
