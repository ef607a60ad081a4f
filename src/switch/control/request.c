/* A control request as text. Switches travel as the bits of the public API, which never change. */
#include "switch/control/request.h"

#include "core/base/error.h"

#include <string.h>

typedef enum member_type {
    MEMBER_TEXT,
    MEMBER_NUMBER,
    MEMBER_BOOL
} member_type;

#define MEMBER(name, type, field, most)                  \
    {                                                    \
        name, type, offsetof(gprof_request, field), most \
    }

static const struct member {
    const char *name;
    member_type type;
    size_t offset;
    uint64_t most;
} members[] = {
    MEMBER("config", MEMBER_TEXT, config, GPROF_CONFIG_BYTES_MAX),
    MEMBER("clear_profiling", MEMBER_NUMBER, clear[GPROF_WORD_PROFILING], UINT16_MAX),
    MEMBER("set_profiling", MEMBER_NUMBER, set[GPROF_WORD_PROFILING], UINT16_MAX),
    MEMBER("clear_dump", MEMBER_NUMBER, clear[GPROF_WORD_DUMP], UINT16_MAX),
    MEMBER("set_dump", MEMBER_NUMBER, set[GPROF_WORD_DUMP], UINT16_MAX),
    MEMBER("resume", MEMBER_NUMBER, clear[GPROF_WORD_PAUSED], 1),
    MEMBER("pause", MEMBER_NUMBER, set[GPROF_WORD_PAUSED], 1),
    MEMBER("for_ms", MEMBER_NUMBER, for_ms, GPROF_REQUEST_MS_MAX),
    MEMBER("trigger", MEMBER_TEXT, trigger, GPROF_KIB),
    MEMBER("flush", MEMBER_BOOL, flush, 1),
    MEMBER("rotate", MEMBER_BOOL, rotate, 1),
};

static bool read_member(const struct member *member, const cJSON *item, gprof_request *request)
{
    void *field = (char *)request + member->offset;
    switch (member->type) {
    case MEMBER_TEXT:
        *(const char **)field = item->valuestring;
        return cJSON_IsString(item) && strlen(item->valuestring) <= member->most;
    case MEMBER_NUMBER:
        if (!cJSON_IsNumber(item) || item->valuedouble < 0 ||
            item->valuedouble > (double)member->most) {
            return false;
        }
        *(uint64_t *)field = (uint64_t)item->valuedouble;
        return (double)*(uint64_t *)field == item->valuedouble;
    case MEMBER_BOOL:
        *(bool *)field = cJSON_IsTrue(item);
        return cJSON_IsBool(item);
    }
    return false;
}

static gprof_status read_item(const cJSON *item, gprof_request *request)
{
    for (size_t i = 0; i < GPROF_COUNT(members); i++) {
        if (strcmp(members[i].name, item->string) == 0) {
            return read_member(&members[i], item, request)
                       ? GPROF_OK
                       : gprof_fail(GPROF_ERROR_ARGUMENT,
                                    "the request's \"%s\" has the wrong type or is too large",
                                    item->string);
        }
    }
    return gprof_fail(GPROF_ERROR_ARGUMENT, "gprof %s does not know the request \"%.64s\"",
                      gprof_version(), item->string);
}

gprof_status gprof_request_parse(const char *text, size_t size, gprof_request *request)
{
    *request = (gprof_request){0};
    if (size > GPROF_REQUEST_BYTES_MAX) {
        return gprof_fail(GPROF_ERROR_LIMIT, "a request may have at most %zu bytes",
                          GPROF_REQUEST_BYTES_MAX);
    }
    request->tree = strlen(text) == size ? cJSON_ParseWithOpts(text, NULL, true) : NULL;
    if (!request->tree || !cJSON_IsObject(request->tree)) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "the request is not a JSON object");
    }
    for (const cJSON *item = request->tree->child; item; item = item->next) {
        const gprof_status status = read_item(item, request);
        if (status != GPROF_OK) {
            return status;
        }
    }
    if (request->config && request->for_ms != 0) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "a config cannot be applied for a time only");
    }
    return GPROF_OK;
}

bool gprof_request_changes_switches(const gprof_request *request)
{
    uint64_t named = 0;
    for (unsigned word = 0; word < GPROF_CONTROL_WORDS; word++) {
        named |= request->clear[word] | request->set[word];
    }
    return named != 0;
}

/* Members at their defaults are left out, so that an older host refuses only what it lacks. */
static bool write_member(const struct member *member, const gprof_request *request, cJSON *tree)
{
    const void *field = (const char *)request + member->offset;
    switch (member->type) {
    case MEMBER_TEXT:
        return !*(const char *const *)field ||
               cJSON_AddStringToObject(tree, member->name, *(const char *const *)field);
    case MEMBER_NUMBER:
        return *(const uint64_t *)field == 0 ||
               cJSON_AddNumberToObject(tree, member->name, (double)*(const uint64_t *)field);
    case MEMBER_BOOL:
        return !*(const bool *)field || cJSON_AddTrueToObject(tree, member->name);
    }
    return false;
}

/* cJSON prints this, rather than our own writer, because a path in the config must arrive byte for
 * byte even if it is not UTF-8. */
char *gprof_request_format(const gprof_request *request)
{
    cJSON *tree = cJSON_CreateObject();
    bool whole = tree != NULL;
    for (size_t i = 0; whole && i < GPROF_COUNT(members); i++) {
        whole = write_member(&members[i], request, tree);
    }
    char *text = whole ? cJSON_PrintUnformatted(tree) : NULL;
    cJSON_Delete(tree);
    return text;
}
