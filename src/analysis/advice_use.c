/* The rules about faults and the use of the API. */
#include "analysis/advice.h"
#include "analysis/format.h"

#include <stdlib.h>
#include <string.h>

static void check_faults(cJSON *document)
{
    const cJSON *faults = gprof_json_at(document, "faults");
    const cJSON *fault = gprof_json_find(faults, "kind", "fault");
    const cJSON *overflow = cJSON_GetArrayItem(gprof_json_at(document, "checks.chains"), 0);
    const double failed = gprof_json_number(document, "quality.failed");
    const char *action = "Run with --dump exception to keep the kernel, its arguments and buffers.";
    if (fault) {
        const char *detail = gprof_json_text(fault, "detail");
        gprof_add_finding(document, &(gprof_finding){"fault", "error", action, .source = fault},
                          "There was a fault, %s%s%s.", gprof_json_text(fault, "name"),
                          detail ? ": " : "", detail ? detail : "");
    } else if (failed > 0) {
        gprof_add_finding(document, &(gprof_finding){"fault", "error", action, .source = NULL},
                          "%s %s on the device.",
                          GPROF_COUNTED(failed, "command failed", "commands failed"));
    }
    if (overflow) {
        gprof_add_finding(document,
                          &(gprof_finding){"overflow", "error", gprof_json_text(overflow, "action"),
                                           .source = gprof_json_at(overflow, "links")->child},
                          "%s", gprof_json_text(overflow, "message"));
    }
}

static void check_failures(cJSON *document)
{
    enum {
        LISTED = 5
    };
    size_t listed = 0;
    GPROF_JSON_EACH (function, gprof_json_at(document, "api")) {
        const char *name = gprof_json_text(function, "name");
        const cJSON *failure = gprof_json_at(function, "first_error");
        const char *result = gprof_json_text(failure, "result");
        if (result && listed++ < LISTED) {
            char *where = NULL;
            gprof_append_place(&where, " in op ", failure);
            gprof_add_finding(
                document,
                &(gprof_finding){"failed_call", "error",
                                 "Check this call's result; gprofctl export shows its arguments.",
                                 .source = failure},
                "%s failed %s %s, first with %s%s.", name,
                GPROF_COUNTED(gprof_json_number(function, "errors"), "time", "times"), result,
                where);
            free(where);
        }
    }
}

/* Whether every device of the replacement's API is new enough for it. */
static bool is_available(const cJSON *document, const cJSON *replacement)
{
    const char *api = gprof_json_text(replacement, "api");
    const char *since = gprof_json_text(replacement, "since");
    const size_t length = strlen(api);
    bool known = false;
    GPROF_JSON_EACH (device, gprof_json_at(document, "devices")) {
        const char *own = gprof_json_text(device, "properties.version");
        if (own && strncmp(own, api, length) == 0 && own[length] == ' ') {
            known = true;
            if (strverscmp(own + length + 1, since) < 0) {
                return false;
            }
        }
    }
    return known || strverscmp(gprof_json_text(replacement, "common_version"), since) >= 0;
}

static void check_deprecations(cJSON *document)
{
    char *list = NULL;
    char *action = NULL;
    char *apis = NULL;
    const cJSON *first = NULL;
    GPROF_JSON_EACH (function, gprof_json_at(document, "api")) {
        const char *name = gprof_json_text(function, "name");
        const cJSON *replacement = gprof_json_at(function, "replacement");
        const char *api = gprof_json_text(replacement, "api");
        if (api && is_available(document, replacement)) {
            gprof_append(&list, "%s%s", list ? ", " : "", name);
            gprof_append(&action, "%s%s for %s", action ? ", " : "Use ",
                         gprof_json_text(replacement, "name"), name);
            if (!apis || !strstr(apis, api)) {
                gprof_append(&apis, "%s%s", apis ? " or " : "", api);
            }
            first = first ? first : function;
        }
    }
    if (list) {
        gprof_append(&action, ", unless older drivers must be served.");
        gprof_add_finding(document,
                          &(gprof_finding){"deprecated_call", "note", action, .source = first},
                          "The program calls what %s has deprecated: %s.", apis, list);
    }
    free(list);
    free(action);
    free(apis);
}

static void check_host_memory(cJSON *document)
{
    const cJSON *arguments = gprof_json_at(document, "host_memory_arguments");
    const double count = gprof_json_number(arguments, "count");
    const cJSON *gpu = NULL;
    GPROF_JSON_EACH (device, gprof_json_at(document, "devices")) {
        const char *type = gprof_json_text(device, "properties.type");
        if (gprof_json_number(device, "launches") == 0) {
            continue;
        }
        if (!type || strcmp(type, "gpu") != 0 ||
            gprof_json_is(device, "properties.unified_memory")) {
            return; /* the buffer may be meant for this one */
        }
        gpu = device;
    }
    if (count > 0 && gpu) {
        char *where = NULL;
        gprof_append_place(&where, " in op ", arguments);
        gprof_add_finding(document,
                          &(gprof_finding){"host_memory_argument", "warning",
                                           "Use such buffers only to stage transfers, and give "
                                           "kernels a buffer on the device.",
                                           .source = arguments},
                          "A buffer in the host's memory was set as a kernel's argument %s %s%s, "
                          "and %s may have to reach it over the bus.",
                          GPROF_COUNTED(count, "time", "times"), where,
                          gprof_json_text(gpu, "name"));
        free(where);
    }
}

void gprof_advise_on_use(cJSON *document)
{
    check_faults(document);
    check_failures(document);
    check_host_memory(document);
    check_deprecations(document);
}
