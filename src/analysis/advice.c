#include "analysis/advice.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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
    gprof_json_add_whole(out, "saves_ns", saves_ns);
    gprof_json_add_real(out, "share", saves_ns / finding->of_ns);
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
        gprof_advise_on_time(document);
    }
    gprof_advise_on_use(document);

    cJSON *advice = gprof_json_at(document, "advice");
    gprof_json_sort(advice, "saves_ns", SIZE_MAX);
    for (size_t i = 0; i < GPROF_COUNT(severities); i++) {
        cJSON *item = advice->child;
        for (int left = cJSON_GetArraySize(advice); left > 0; left--) {
            cJSON *next = item->next;
            if (strcmp(gprof_json_text(item, "severity"), severities[i]) == 0) {
                cJSON_AddItemToArray(advice, cJSON_DetachItemViaPointer(advice, item));
            }
            item = next;
        }
    }
}
