#include "switch/config/values.h"

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Whole numbers up to here are exact in JSON. */
#define LARGEST_COUNT (UINT64_C(1) << 53)

const char *gprof_text_list_next(const gprof_text_list *list, const char *text)
{
    const char *next = text ? text + strlen(text) + 1 : list->texts;
    return list->count != 0 && next < list->texts + sizeof list->texts && *next ? next : NULL;
}

bool gprof_text_list_matches(const gprof_text_list *list, const char *name, int flags)
{
    for (const char *glob = NULL; (glob = gprof_text_list_next(list, glob));) {
        if (fnmatch(glob, name, flags) == 0) {
            return true;
        }
    }
    return false;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

static bool take_number(const char **text, uint64_t *number)
{
    if (!isdigit((unsigned char)**text)) {
        return false;
    }
    char *end = NULL;
    *number = strtoull(*text, &end, 10);
    *text = skip_blanks(end);
    return *number != GPROF_NO_STEP;
}

gprof_status gprof_step_set_parse(const char *text, gprof_step_set *set)
{
    memset(set, 0, sizeof *set);
    for (const char *at = skip_blanks(text); *at;) {
        uint64_t first = 0;
        bool valid = take_number(&at, &first);
        uint64_t last = first;
        if (valid && *at == '-') {
            at = skip_blanks(at + 1);
            last = GPROF_NO_STEP - 1;
            valid = *at == ',' || *at == '\0' || take_number(&at, &last);
        }
        if (!valid || last < first || (*at != ',' && *at != '\0')) {
            return gprof_fail(GPROF_ERROR_CONFIG,
                              "\"%.100s\" is no list of steps such as \"10-20,50,100-\"", text);
        }
        if (set->count == GPROF_COUNT(set->ranges)) {
            return gprof_fail(GPROF_ERROR_CONFIG, "there can be at most %zu ranges of steps",
                              GPROF_COUNT(set->ranges));
        }
        set->ranges[set->count].first = first;
        set->ranges[set->count++].last = last;
        at = skip_blanks(at + (*at == ','));
    }
    return GPROF_OK;
}

bool gprof_step_set_has(const gprof_step_set *set, uint64_t step)
{
    for (uint32_t i = 0; i < set->count; i++) {
        if (step >= set->ranges[i].first && step <= set->ranges[i].last) {
            return true;
        }
    }
    return set->count == 0;
}

/* cJSON stops at the fault or a character after it. */
static const char *likely_cause(const char *text, const char *stop)
{
    static const struct {
        const char *start;
        const char *cause;
    } causes[] = {
        {"//", "JSON has no comments"},
        {"/*", "JSON has no comments"},
        {"#", "JSON has no comments"},
        {"'", "JSON needs double quotes"},
        {"\xe2\x80", "JSON needs straight quotes, not typographic ones"},
        {"\xc2\xa0", "there is a no-break space"},
        {"True", "JSON writes true, false and null in lower case"},
        {"False", "JSON writes true, false and null in lower case"},
        {"None", "JSON writes null for no value"},
        {"\\", "a backslash in a text must be doubled"},
    };
    for (const char *at = stop; at >= text && at + 1 >= stop; at--) {
        for (size_t i = 0; i < GPROF_COUNT(causes); i++) {
            if (strncmp(at, causes[i].start, strlen(causes[i].start)) == 0) {
                return causes[i].cause;
            }
        }
        const char *before = at;
        while (before > text && isspace((unsigned char)before[-1])) {
            before--;
        }
        if ((*at == '}' || *at == ']') && before > text && before[-1] == ',') {
            return "JSON allows no comma before a closing bracket";
        }
        if (at == text) {
            break;
        }
    }
    return *skip_blanks(stop) ? "look for a missing quote, comma or colon"
                              : "the text ends too soon";
}

/* cJSON would end the text there, without a word. */
static bool has_escaped_nul(const char *text)
{
    for (const char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2) {
        if (strncmp(at + 1, "u0000", strlen("u0000")) == 0) {
            return true;
        }
    }
    return false;
}

gprof_status gprof_json_parse(const char *text, cJSON **root)
{
    if (strnlen(text, GPROF_CONFIG_BYTES_MAX + 1) > GPROF_CONFIG_BYTES_MAX) {
        return gprof_fail(GPROF_ERROR_LIMIT, "it is larger than the limit of %zu bytes",
                          GPROF_CONFIG_BYTES_MAX);
    }
    if (*skip_blanks(text) == '\0') {
        return gprof_fail(GPROF_ERROR_CONFIG, "it is empty; {} is the config that changes nothing");
    }
    if (has_escaped_nul(text)) {
        return gprof_fail(GPROF_ERROR_CONFIG, "a text may not hold \\u0000");
    }
    const char *stop = text;
    errno = 0;
    *root = cJSON_ParseWithOpts(text, &stop, true);
    if (*root) {
        return GPROF_OK;
    }
    if (errno == ENOMEM) {
        return gprof_fail(GPROF_ERROR_LIMIT, "there is no memory for reading it");
    }
    size_t line = 1;
    for (const char *at = text; at < stop; at++) {
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
    return gprof_fail(GPROF_ERROR_CONFIG, "line %zu is not valid JSON: %s", line,
                      likely_cause(text, stop));
}

static gprof_status store_number(const gprof_config_key *key, const cJSON *value, void *field)
{
    const bool whole = key->type == GPROF_KEY_COUNT;
    const uint64_t most = key->most != 0 ? key->most : LARGEST_COUNT;
    const double number = value->valuedouble;
    if (!cJSON_IsNumber(value) || !(number >= (double)key->least && number <= (double)most) ||
        (whole && number != (double)(uint64_t)number)) {
        return gprof_fail(GPROF_ERROR_CONFIG,
                          "it must be a %snumber from %" PRIu64 " to %" PRIu64 "%s",
                          whole ? "whole " : "", key->least, most,
                          cJSON_IsString(value) ? ", without quotes" : "");
    }
    if (whole) {
        *(uint64_t *)field = (uint64_t)number;
    } else {
        *(double *)field = number;
    }
    return GPROF_OK;
}

bool gprof_key_holds_pattern(const gprof_config_key *key, const char *text)
{
    const bool is_server = strcmp(key->name, "counters.server") == 0;
    return *text && (key->type == GPROF_KEY_PATH || (is_server && strcmp(text, "gatord") != 0));
}

static gprof_status store_text(const gprof_config_key *key, const cJSON *value, char *field)
{
    const char *text = cJSON_IsNull(value) ? "" : cJSON_GetStringValue(value);
    if (!text || strlen(text) >= PATH_MAX) {
        return gprof_fail(GPROF_ERROR_CONFIG, "it must be null, or a text of under %d bytes",
                          PATH_MAX);
    }
    /* A path is stored absolute, so that it keeps its meaning when this process or a child calls
     * chdir(). */
    char anchored[PATH_MAX];
    char expanded[PATH_MAX];
    if (gprof_key_holds_pattern(key, text)) {
        if (gprof_path_expand(text, expanded) != GPROF_OK ||
            gprof_path_anchor(text, NULL, anchored) != GPROF_OK) {
            return GPROF_ERROR_CONFIG;
        }
        text = anchored;
    }
    memset(field, 0, PATH_MAX);
    gprof_text_copy(field, PATH_MAX, text);
    return GPROF_OK;
}

static gprof_status store_list(const cJSON *value, gprof_text_list *list)
{
    memset(list, 0, sizeof *list);
    size_t used = 0;
    const bool is_array = cJSON_IsArray(value);
    for (const cJSON *item = is_array ? value->child : value; item;
         item = is_array ? item->next : NULL) {
        const char *text = cJSON_GetStringValue(item);
        if (!text) {
            return gprof_fail(GPROF_ERROR_CONFIG, "it must be a list of texts");
        }
        if (used + strlen(text) + 2 > sizeof list->texts) {
            return gprof_fail(GPROF_ERROR_CONFIG, "its texts may have at most %zu bytes in all",
                              sizeof list->texts - 2);
        }
        if (*text) {
            gprof_text_copy(list->texts + used, sizeof list->texts - used, text);
            used += strlen(text) + 1;
            list->count++;
        }
    }
    return GPROF_OK;
}

static gprof_status store_steps(const cJSON *value, gprof_step_set *set)
{
    if (cJSON_IsString(value)) {
        return gprof_step_set_parse(value->valuestring, set);
    }
    const gprof_config_key count = {.type = GPROF_KEY_COUNT};
    uint64_t step = 0;
    if (store_number(&count, value, &step) != GPROF_OK) {
        return gprof_fail(GPROF_ERROR_CONFIG, "it must be a step, or a text such as \"10-20,50\"");
    }
    *set = (gprof_step_set){.count = 1, .ranges = {{step, step}}};
    return GPROF_OK;
}

static gprof_status store_choice(const gprof_config_key *key, const cJSON *value, uint32_t *field)
{
    char names[256] = "";
    for (uint32_t i = 0; key->choices[i]; i++) {
        if (cJSON_IsString(value) && strcasecmp(value->valuestring, key->choices[i]) == 0) {
            *field = i;
            return GPROF_OK;
        }
        const size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s\"%s\"", i ? ", " : "", key->choices[i]);
    }
    return gprof_fail(GPROF_ERROR_CONFIG, "it must be one of %s", names);
}

gprof_status gprof_key_store(const gprof_config_key *key, const cJSON *value, void *settings)
{
    void *field = (char *)settings + key->offset;
    if (key->type == GPROF_KEY_TEXT || key->type == GPROF_KEY_PATH) {
        return store_text(key, value, field);
    }
    if (cJSON_IsNull(value)) {
        return gprof_key_reset(key, settings) ? GPROF_OK : GPROF_ERROR_LIMIT;
    }
    switch (key->type) {
    case GPROF_KEY_BOOL:
        *(bool *)field = cJSON_IsTrue(value);
        return cJSON_IsBool(value)
                   ? GPROF_OK
                   : gprof_fail(GPROF_ERROR_CONFIG, "it must be true or false, without quotes");
    case GPROF_KEY_LIST:
        return store_list(value, field);
    case GPROF_KEY_STEPS:
        return store_steps(value, field);
    case GPROF_KEY_CHOICE:
        return store_choice(key, value, field);
    default:
        return store_number(key, value, field);
    }
}

/* An unusable working folder is no error here, since the path may never be used. */
static bool store_default_path(const cJSON *value, char *field)
{
    if (gprof_path_anchor(value->valuestring, gprof_getenv(GPROF_RUN_FOLDER), field) != GPROF_OK) {
        gprof_text_copy(field, PATH_MAX, value->valuestring);
    }
    return true;
}

bool gprof_key_reset(const gprof_config_key *key, void *settings)
{
    static const size_t sizes[] = {
        [GPROF_KEY_BOOL] = sizeof(bool),
        [GPROF_KEY_COUNT] = sizeof(uint64_t),
        [GPROF_KEY_NUMBER] = sizeof(double),
        [GPROF_KEY_TEXT] = PATH_MAX,
        [GPROF_KEY_PATH] = PATH_MAX,
        [GPROF_KEY_LIST] = sizeof(gprof_text_list),
        [GPROF_KEY_STEPS] = sizeof(gprof_step_set),
        [GPROF_KEY_CHOICE] = sizeof(uint32_t),
    };
    memset((char *)settings + key->offset, key->is_optional ? 0xff : 0, sizes[key->type]);
    if (!key->initial || strcmp(key->initial, "null") == 0) {
        return true;
    }
    cJSON *value = cJSON_Parse(key->initial);
    const bool stored = value && (key->type == GPROF_KEY_PATH
                                      ? store_default_path(value, (char *)settings + key->offset)
                                      : gprof_key_store(key, value, settings) == GPROF_OK);
    cJSON_Delete(value);
    return stored;
}
