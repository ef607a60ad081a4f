/* The rules about faults, memory and the use of the API. */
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
        const cJSON *failure = gprof_json_at(function, "first_failure");
        const char *result = gprof_json_text(failure, "result");
        if (result && !gprof_json_is(failure, "found_nothing") && listed++ < LISTED) {
            gprof_add_finding(
                document,
                &(gprof_finding){"failed_call", "error",
                                 "Check this call's result; gprofctl export shows its arguments.",
                                 .source = failure},
                "%s failed %s %s, first with %s%s%s.", name,
                GPROF_COUNTED(gprof_json_number(function, "failed"), "time", "times"), result,
                GPROF_IN_OP(failure, "op"));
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
        gprof_add_finding(document,
                          &(gprof_finding){"host_memory_argument", "warning",
                                           "Use such buffers only to stage transfers, and give "
                                           "kernels a buffer on the device.",
                                           .source = arguments},
                          "A buffer in the host's memory was set as a kernel's argument %s %s%s%s, "
                          "and %s may have to reach it over the bus.",
                          GPROF_COUNTED(count, "time", "times"), GPROF_IN_OP(arguments, "op"),
                          gprof_json_text(gpu, "name"));
    }
}

static void check_growth(cJSON *document, const char *path, const char *what)
{
    const cJSON *growth = gprof_json_at(document, path);
    const double steps = gprof_json_number(growth, "steps");
    const double rises = gprof_json_number(growth, "rises");
    const double bytes = gprof_json_number(growth, "bytes_per_step");
    /* Memory that merely varies falls about as often as it rises. */
    if (rises >= 3 && rises >= 0.75 * (steps - 1) && bytes > 0) {
        gprof_add_finding(
            document,
            &(gprof_finding){"memory_growth", "warning",
                             "Release what each step allocates, unless it is a cache "
                             "that is meant to grow.",
                             .source = growth},
            "%s grew by %s a step, from %s to %s over %s steady steps.", what,
            GPROF_AS_BYTES(bytes), GPROF_AS_BYTES(gprof_json_number(growth, "first_bytes")),
            GPROF_AS_BYTES(gprof_json_number(growth, "last_bytes")), GPROF_AS_COUNT(steps));
    }
}

/* What is left from several steps will pile up; what was made once is only untidy. */
static const cJSON *recurring_site(const cJSON *sites)
{
    GPROF_JSON_EACH (site, sites) {
        if (gprof_json_number(site, "last_step") >= gprof_json_number(site, "first_step") + 2 &&
            gprof_json_number(site, "count") >= 3) {
            return site;
        }
    }
    return NULL;
}

static void check_left(cJSON *document, const char *rule, const char *path, const char *total)
{
    const cJSON *sites = gprof_json_at(document, path);
    const cJSON *recurring = recurring_site(sites);
    const cJSON *site = recurring ? recurring : sites->child;
    if (!site) {
        return;
    }
    const char *name = gprof_json_text(site, gprof_json_at(site, "type") ? "type" : "name");
    const cJSON *frame = gprof_json_at(site, "stack")->child;
    char *text = NULL;
    gprof_append(&text, "%s of %s%s%s", GPROF_AS_COUNT(gprof_json_number(site, "count")), name,
                 GPROF_IN_OP(site, "op"));
    if (recurring) {
        gprof_append(&text, ", in steps %.0f to %.0f", gprof_json_number(site, "first_step"),
                     gprof_json_number(site, "last_step"));
    }
    gprof_append(&text, "%s%s", frame ? ", from " : "", frame ? frame->valuestring : "");
    const char *action =
        recurring ? "Release each when it is done with: these pile up as the run goes on."
                  : "Release them, unless the process ends here anyway.";
    gprof_add_finding(
        document, &(gprof_finding){rule, recurring ? "warning" : "note", action, .source = site},
        "%s never released; foremost %s.", total, text);
    free(text);
}

static void check_leaks(cJSON *document)
{
    /* A killed program had no chance to clean up, and a partial record may lack the releases. */
    if (!gprof_json_is(document, "quality.closed") || gprof_json_is(document, "memory.partial")) {
        return;
    }
    const double leaks = gprof_json_number(document, "memory.leak_count");
    const double objects = gprof_json_number(document, "memory.object_count");
    char *total = NULL;
    gprof_append(&total, "%s in %s %s",
                 GPROF_AS_BYTES(gprof_json_number(document, "memory.leaked_bytes")),
                 GPROF_COUNTED(leaks, "allocation was", "allocations were"));
    check_left(document, "memory_leak", "memory.leak_sites", total);
    *total = '\0';
    gprof_append(&total, "%s %s", GPROF_COUNTED(objects, "object was", "objects were"));
    check_left(document, "unreleased_objects", "memory.objects", total);
    free(total);
}

void gprof_advise_on_use(cJSON *document)
{
    check_faults(document);
    check_failures(document);
    check_growth(document, "memory.growth", "The drivers' live memory");
    check_growth(document, "memory.pool_growth", "The memory in use in pools");
    check_host_memory(document);
    check_leaks(document);
    check_deprecations(document);
}
