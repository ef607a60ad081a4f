/* Drafts: lays configs over the settings in force, and applies all or nothing. */
#include "switch/config/config.h"

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/lock.h"
#include "core/base/text.h"
#include "switch/config/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define KEY_NAME_MAX 200

struct gprof_draft {
    const gprof_config_section *const *sections;
    size_t count;
    uint64_t clear[GPROF_WORD_COUNT];
    uint64_t set[GPROF_WORD_COUNT];
    void *settings[];
};

static gprof_draft *in_force;

static bool reset_section(const gprof_config_section *section, void *settings)
{
    for (const gprof_config_key *key = section->keys; key->name; key++) {
        if (!gprof_key_reset(key, settings)) {
            return false;
        }
    }
    return true;
}

gprof_draft *gprof_draft_new(const gprof_config_section *const *sections, size_t count)
{
    gprof_draft *draft = calloc(1, sizeof *draft + count * sizeof(void *));
    if (!draft) {
        return NULL;
    }
    draft->sections = sections;
    draft->count = count;
    for (size_t i = 0; i < count; i++) {
        void *settings = draft->settings[i] = calloc(1, sections[i]->size);
        if (settings && in_force && in_force->sections == sections) {
            memcpy(settings, in_force->settings[i], sections[i]->size);
        } else if (!settings || !reset_section(sections[i], settings)) {
            gprof_draft_free(draft);
            return NULL;
        }
    }
    return draft;
}

void gprof_draft_free(gprof_draft *draft)
{
    for (size_t i = 0; draft && i < draft->count; i++) {
        free(draft->settings[i]);
    }
    free(draft);
}

/* Tells whether a dotted name is a key, an object that holds keys, or a mistake. */
typedef struct lookup {
    const gprof_config_key *key;
    void *settings;
    bool is_group;
} lookup;

static lookup look_up(const gprof_draft *draft, const char *name)
{
    lookup found = {0};
    const size_t length = strlen(name);
    for (size_t i = 0; i < draft->count; i++) {
        for (const gprof_config_key *key = draft->sections[i]->keys; key->name; key++) {
            if (strcasecmp(key->name, name) == 0) {
                return (lookup){.key = key, .settings = draft->settings[i]};
            }
            found.is_group |= strncasecmp(key->name, name, length) == 0 && key->name[length] == '.';
        }
    }
    return found;
}

static gprof_status fail_unknown(const gprof_draft *draft, const char *name, bool is_object)
{
    gprof_nearest nearest = {.typed = name};
    char best[KEY_NAME_MAX] = "";
    for (gprof_word word = 0; word < GPROF_WORD_COUNT; word++) {
        gprof_nearest_offer(&nearest, gprof_word_names[word]);
    }
    for (size_t i = 0; i < draft->count; i++) {
        for (const gprof_config_key *key = draft->sections[i]->keys; key->name; key++) {
            char candidate[KEY_NAME_MAX];
            const size_t length = is_object ? strcspn(key->name, ".") : strlen(key->name);
            gprof_text_copy(candidate, GPROF_MIN(length + 1, sizeof candidate), key->name);
            gprof_nearest_offer(&nearest, candidate);
            if (nearest.name == candidate) {
                nearest.name = memcpy(best, candidate, sizeof best);
            }
        }
    }
    return gprof_fail(GPROF_ERROR_CONFIG, "there is no key \"%s\"; did you mean \"%s\"?", name,
                      nearest.name);
}

void gprof_draft_add_switches(gprof_draft *draft, gprof_word word, uint64_t clear, uint64_t set)
{
    draft->clear[word] |= clear;
    draft->set[word] = (draft->set[word] & ~clear) | set;
}

/* Called once the item's name is known to be valid, which keeps the search short. */
static gprof_status check_unique(const cJSON *object, const cJSON *item)
{
    if (cJSON_GetObjectItem(object, item->string) == item) {
        return GPROF_OK;
    }
    return gprof_fail(GPROF_ERROR_CONFIG, "\"%s\" is given twice", item->string);
}

static gprof_status add_whole_set(gprof_draft *draft, gprof_word word, const char *list)
{
    uint64_t bits = 0;
    const gprof_status status = gprof_switches_parse(word, list, &bits);
    gprof_draft_add_switches(draft, word, gprof_switches_all(word), bits);
    return status;
}

static gprof_status add_word(gprof_draft *draft, gprof_word word, const cJSON *value)
{
    const char *name = gprof_word_names[word];
    if (cJSON_IsString(value)) {
        return add_whole_set(draft, word, value->valuestring);
    }
    if (!cJSON_IsObject(value)) {
        return gprof_fail(GPROF_ERROR_CONFIG,
                          "\"%s\" must be an object such as {\"host\": true}, or a text such as "
                          "\"host\"",
                          name);
    }
    for (const cJSON *item = value->child; item; item = item->next) {
        uint64_t bit = 0;
        if (gprof_switch_find(word, item->string, &bit) != GPROF_OK ||
            check_unique(value, item) != GPROF_OK) {
            return GPROF_ERROR_CONFIG;
        }
        if (!cJSON_IsBool(item)) {
            return gprof_fail(GPROF_ERROR_CONFIG,
                              "\"%s.%s\": it must be true or false, without quotes", name,
                              item->string);
        }
        gprof_draft_add_switches(draft, word, bit, cJSON_IsTrue(item) ? bit : 0);
    }
    return GPROF_OK;
}

static gprof_status add_object(gprof_draft *draft, const char *prefix, const cJSON *object);

static gprof_status add_value(gprof_draft *draft, const char *name, const cJSON *value)
{
    for (gprof_word word = 0; word < GPROF_WORD_COUNT; word++) {
        if (strcasecmp(name, gprof_word_names[word]) == 0) {
            return add_word(draft, word, value);
        }
    }
    const lookup found = look_up(draft, name);
    if (found.key) {
        const gprof_status status = gprof_key_store(found.key, value, found.settings);
        return status == GPROF_OK ? status
                                  : gprof_fail(status, "\"%s\": %s", name, gprof_last_error());
    }
    if (!found.is_group) {
        return fail_unknown(draft, name, cJSON_IsObject(value));
    }
    if (!cJSON_IsObject(value)) {
        return gprof_fail(GPROF_ERROR_CONFIG, "\"%s\" must be an object of settings", name);
    }
    return add_object(draft, name, value);
}

static gprof_status add_object(gprof_draft *draft, const char *prefix, const cJSON *object)
{
    gprof_status status = GPROF_OK;
    for (const cJSON *item = object->child; item && status == GPROF_OK; item = item->next) {
        char name[KEY_NAME_MAX];
        snprintf(name, sizeof name, "%.80s%s%.100s", prefix, *prefix ? "." : "", item->string);
        status = add_value(draft, name, item);
        if (status == GPROF_OK) {
            status = check_unique(object, item);
        }
    }
    return status;
}

static gprof_status naming(const char *source, gprof_status status)
{
    return status == GPROF_OK ? status : gprof_fail(status, "%s: %s", source, gprof_last_error());
}

gprof_status gprof_draft_add_json(gprof_draft *draft, const char *text, const char *source)
{
    cJSON *root = NULL;
    gprof_status status = gprof_json_parse(text, &root);
    if (status == GPROF_OK) {
        status = cJSON_IsObject(root) ? add_object(draft, "", root)
                                      : gprof_fail(GPROF_ERROR_CONFIG, "it must be a JSON object");
    }
    cJSON_Delete(root);
    return naming(source, status);
}

gprof_status gprof_draft_add_file(gprof_draft *draft, const char *path)
{
    char *text = NULL;
    gprof_status status = gprof_read_text(path, GPROF_CONFIG_BYTES_MAX, &text);
    if (status == GPROF_OK) {
        status = gprof_draft_add_json(draft, text, path);
    }
    free(text);
    return status;
}

gprof_status gprof_draft_add_text(gprof_draft *draft, const char *key, const char *text,
                                  const char *source)
{
    const cJSON value = {.type = cJSON_String, .valuestring = (char *)text};
    return naming(source, add_value(draft, key, &value));
}

gprof_status gprof_draft_add_environment(gprof_draft *draft)
{
    static const struct {
        const char *variable;
        const char *key;
    } variables[] = {
        {"GPROF_OUTPUT", "output"},
        {"GPROF_PROFILING", "profiling"},
        {"GPROF_DUMP", "dump"},
    };
    const char *file = gprof_getenv("GPROF_CONFIG");
    const char *json = gprof_getenv("GPROF_CONFIG_JSON");
    gprof_status status = file && *file ? gprof_draft_add_file(draft, file) : GPROF_OK;
    if (status == GPROF_OK && json && *json) {
        status = gprof_draft_add_json(draft, json, "GPROF_CONFIG_JSON");
    }
    for (size_t i = 0; status == GPROF_OK && i < GPROF_COUNT(variables); i++) {
        const char *text = gprof_getenv(variables[i].variable);
        if (text && *text) {
            status = gprof_draft_add_text(draft, variables[i].key, text, variables[i].variable);
        }
    }
    return status;
}

static bool has_changed(const gprof_draft *draft, size_t i)
{
    return !in_force || in_force->sections != draft->sections ||
           memcmp(draft->settings[i], in_force->settings[i], draft->sections[i]->size) != 0;
}

gprof_status gprof_draft_check(gprof_draft *draft)
{
    gprof_status status = GPROF_OK;
    for (size_t i = 0; status == GPROF_OK && i < draft->count; i++) {
        if (draft->sections[i]->check && has_changed(draft, i)) {
            status = draft->sections[i]->check(draft->settings[i]);
        }
    }
    return status;
}

const void *gprof_draft_value(const gprof_draft *draft, const char *key)
{
    const lookup found = look_up(draft, key);
    return found.key ? (const char *)found.settings + found.key->offset : NULL;
}

bool gprof_draft_changes_text(const gprof_draft *draft, const char *key)
{
    return !in_force ||
           strcmp(gprof_draft_value(draft, key), gprof_draft_value(in_force, key)) != 0;
}

const void *gprof_draft_settings(const gprof_draft *draft, const gprof_config_section *section)
{
    size_t i = 0;
    while (draft->sections[i] != section) {
        i++;
    }
    return draft->settings[i];
}

void gprof_draft_switches(const gprof_draft *draft, uint64_t clear[GPROF_WORD_COUNT],
                          uint64_t set[GPROF_WORD_COUNT])
{
    memcpy(clear, draft->clear, sizeof draft->clear);
    memcpy(set, draft->set, sizeof draft->set);
}

void gprof_draft_apply(gprof_draft *draft)
{
    gprof_lock(GPROF_LOCK_SWITCH);
    for (size_t i = 0; i < draft->count; i++) {
        if (draft->sections[i]->apply && has_changed(draft, i)) {
            draft->sections[i]->apply(draft->settings[i]);
        }
    }
    gprof_draft_free(in_force);
    in_force = draft;
    gprof_unlock(GPROF_LOCK_SWITCH);
}

void gprof_config_forget(void)
{
    gprof_lock(GPROF_LOCK_SWITCH);
    gprof_draft_free(in_force);
    in_force = NULL;
    gprof_unlock(GPROF_LOCK_SWITCH);
}
