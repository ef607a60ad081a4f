/* Turns the options of `run` into the environment variables that the library reads. */
#include "cli/run/run.h"

#include "cli/verbs.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "modules.h"
#include "switch/config/values.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const switch_variables[GPROF_WORD_COUNT] = {"GPROF_PROFILING", "GPROF_DUMP"};

static gprof_status out_of_memory(void)
{
    return gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
}

static gprof_draft *new_draft(void)
{
    size_t count = 0;
    const gprof_config_section *const *sections = gprof_config_sections(&count);
    return gprof_draft_new(sections, count);
}

/* The object that holds a dotted key, made if need be. `*leaf` is the key's last part. */
static cJSON *holder_of(cJSON *config, const char *key, const char **leaf)
{
    for (const char *dot; (dot = strchr(key, '.')); key = dot + 1) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)(dot - key), key);
        if (!cJSON_IsObject(cJSON_GetObjectItem(config, name))) {
            cJSON_DeleteItemFromObject(config, name);
            cJSON_AddObjectToObject(config, name);
        }
        config = cJSON_GetObjectItem(config, name);
    }
    *leaf = key;
    return config;
}

/* Takes `value` over. A list adds to an earlier one, so that its flag can be repeated. */
static void put(cJSON *config, const char *key, cJSON *value)
{
    const char *leaf = NULL;
    cJSON *holder = holder_of(config, key, &leaf);
    cJSON *earlier = cJSON_GetObjectItem(holder, leaf);
    if (cJSON_IsArray(earlier) && cJSON_GetArraySize(value) > 0) {
        while (value->child) {
            cJSON_AddItemToArray(earlier, cJSON_DetachItemFromArray(value, 0));
        }
        cJSON_Delete(value);
        return;
    }
    cJSON_DeleteItemFromObject(holder, leaf);
    cJSON_AddItemToObject(holder, leaf, value);
}

static cJSON *split_list(const char *text)
{
    cJSON *list = cJSON_CreateArray();
    char *copy = strdup(text);
    char *rest = copy;
    for (const char *item; (item = strsep(&rest, ", \t\r\n"));) {
        if (*item != '\0') {
            cJSON_AddItemToArray(list, cJSON_CreateString(item));
        }
    }
    free(copy);
    return list;
}

/* What does not fit the key is passed on as a text, for the library to refuse in its own words. */
static cJSON *typed_value(const gprof_run_setting *setting)
{
    const gprof_config_key *key = gprof_key_find(setting->key);
    const gprof_key_type type = key ? key->type : GPROF_KEY_BOOL;
    cJSON *parsed = cJSON_ParseWithOpts(setting->value, NULL, true);
    if (type == GPROF_KEY_BOOL && !parsed) {
        const bool on = strcasecmp(setting->value, "true") == 0;
        parsed = on || strcasecmp(setting->value, "false") == 0 ? cJSON_CreateBool(on) : NULL;
    }
    const bool literal = type == GPROF_KEY_BOOL || type == GPROF_KEY_COUNT ||
                         type == GPROF_KEY_NUMBER || cJSON_IsNull(parsed) ||
                         cJSON_IsArray(parsed) || cJSON_IsString(parsed);
    if (parsed && literal) {
        return parsed;
    }
    cJSON_Delete(parsed);
    return type == GPROF_KEY_LIST ? split_list(setting->value) : cJSON_CreateString(setting->value);
}

/* Checks it alone first, so that an error names its flag. */
static gprof_status add_setting(cJSON *config, const gprof_run_setting *setting)
{
    char source[64];
    snprintf(source, sizeof source, "--%s", setting->flag);
    cJSON *alone = cJSON_CreateObject();
    put(alone, setting->key, typed_value(setting));
    char *text = cJSON_PrintUnformatted(alone);
    gprof_draft *draft = new_draft();
    const gprof_status status =
        text && draft ? gprof_draft_add_json(draft, text, source) : out_of_memory();
    gprof_draft_free(draft);
    free(text);
    cJSON_Delete(alone);
    put(config, setting->key, typed_value(setting));
    return status;
}

static gprof_status export_json(const cJSON *config)
{
    char *text = cJSON_PrintUnformatted(config);
    const bool done = text && setenv("GPROF_CONFIG_JSON", text, 1) == 0;
    free(text);
    return done ? GPROF_OK : out_of_memory();
}

/* Ties a path that the library does not expand to this folder, since a process may start in
 * another.
 */
static gprof_status anchor_plain(const char *given, char path[PATH_MAX])
{
    char folder[PATH_MAX] = "";
    if (*given != '\0' && *given != '/' && !getcwd(folder, sizeof folder)) {
        return gprof_fail(GPROF_ERROR_IO, "cannot find the working folder: %m");
    }
    if (snprintf(path, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", given) >= PATH_MAX) {
        return gprof_fail(GPROF_ERROR_LIMIT, "the path '%.60s...' is too long", given);
    }
    return GPROF_OK;
}

static gprof_status anchor_loader(cJSON *config, const gprof_draft *draft)
{
    const char *given = gprof_draft_value(draft, "opencl.loader");
    char path[PATH_MAX];
    if (!given || !strchr(given, '/')) {
        return GPROF_OK;
    }
    const gprof_status status = anchor_plain(given, path);
    if (status == GPROF_OK) {
        put(config, "opencl.loader", cJSON_CreateString(path));
    }
    return status;
}

/* Paths at their defaults are not passed on, or they would beat an embedding host's own: the
 * library takes them from GPROF_RUN_FOLDER. That was "." as the draft was made, so they are the
 * only relative ones in it. */
static gprof_status anchor_paths(cJSON *config, const gprof_draft *draft)
{
    char folder[PATH_MAX];
    if (getcwd(folder, sizeof folder)) {
        setenv(GPROF_RUN_FOLDER, folder, 1);
    } else {
        unsetenv(GPROF_RUN_FOLDER);
    }
    const gprof_config_key *key = NULL;
    for (size_t i = 0; (key = gprof_key_at(i)); i++) {
        const char *path = gprof_draft_value(draft, key->name);
        if ((key->type != GPROF_KEY_PATH && key->type != GPROF_KEY_TEXT) ||
            !gprof_key_holds_pattern(key, path) || *path == '.') {
            continue;
        }
        if (strcmp(key->name, "output") == 0 && getenv("GPROF_OUTPUT")) {
            setenv("GPROF_OUTPUT", path, 1);
        } else {
            put(config, key->name, cJSON_CreateString(path));
        }
    }
    return anchor_loader(config, draft);
}

static bool has_api_setting(const gprof_run_options *options)
{
    for (size_t i = 0; i < options->setting_count; i++) {
        if (strncasecmp(options->settings[i].key, "api.", strlen("api.")) == 0) {
            return true;
        }
    }
    return false;
}

static void choose_switches(const gprof_run_options *options, const gprof_draft *draft,
                            gprof_run_plan *plan)
{
    uint64_t clear[GPROF_WORD_COUNT];
    uint64_t set[GPROF_WORD_COUNT];
    gprof_draft_switches(draft, clear, set);
    uint64_t profiling = set[GPROF_WORD_PROFILING];
    const bool api = has_api_setting(options);

    /* A config that turns none on starts from the default set: {"memory": false} is all but that.
     */
    if (profiling == 0 && !getenv(switch_variables[GPROF_WORD_PROFILING])) {
        char names[256];
        profiling = GPROF_RUN_DEFAULT_PROFILING | (api ? GPROF_PROFILING_API : 0);
        profiling &= ~clear[GPROF_WORD_PROFILING];
        if (clear[GPROF_WORD_PROFILING] & GPROF_PROFILING_TASK_TIME) {
            profiling &= ~GPROF_PROFILING_DEVICE;
        }
        gprof_switches_format(GPROF_WORD_PROFILING, profiling, names, sizeof names);
        setenv(switch_variables[GPROF_WORD_PROFILING], names, 1);
    }
    if (api && !(profiling & GPROF_PROFILING_API)) {
        gprof_cli_fail(0, "warning: the api settings do nothing until the api switch is on");
    }
    plan->any_switch = profiling != 0 || set[GPROF_WORD_DUMP] != 0;
}

/* Everything but the JSON, which the flags' settings go into. */
static gprof_status export_plain(const gprof_run_options *options)
{
    for (gprof_word word = 0; word < GPROF_WORD_COUNT; word++) {
        uint64_t bits = 0;
        if (!options->switches[word]) {
            continue;
        }
        if (gprof_switches_parse(word, options->switches[word], &bits) != GPROF_OK) {
            return gprof_fail(GPROF_ERROR_CONFIG, "--%s: %s", gprof_word_names[word],
                              gprof_last_error());
        }
        setenv(switch_variables[word], options->switches[word], 1);
    }
    for (size_t i = 0; i < options->setting_count; i++) {
        if (strcasecmp(options->settings[i].key, "output") == 0) {
            unsetenv("GPROF_OUTPUT");
        }
    }
    if (options->output) {
        setenv("GPROF_OUTPUT", options->output, 1);
    }
    if (options->config) {
        setenv("GPROF_CONFIG", options->config, 1);
    }
    return GPROF_OK;
}

static gprof_status export_config_path(void)
{
    const char *given = getenv("GPROF_CONFIG");
    char path[PATH_MAX];
    const gprof_status status = given ? anchor_plain(given, path) : GPROF_OK;
    if (given && status == GPROF_OK) {
        setenv("GPROF_CONFIG", path, 1);
    }
    return status;
}

static gprof_status export_into(const gprof_run_options *options, cJSON *config, gprof_draft *draft,
                                gprof_run_plan *plan)
{
    gprof_status status = export_plain(options);
    for (size_t i = 0; status == GPROF_OK && i < options->setting_count; i++) {
        status = add_setting(config, &options->settings[i]);
    }
    /* Beneath the operator's own settings, which can so refuse the socket. */
    const bool control = gprof_key_find("control");
    if (status == GPROF_OK && control) {
        status = gprof_draft_add_json(draft, "{\"control\": true}", "gprofctl run");
    }
    if (status != GPROF_OK || (status = export_json(config)) != GPROF_OK ||
        (status = gprof_draft_add_environment(draft)) != GPROF_OK ||
        (status = gprof_draft_check(draft)) != GPROF_OK ||
        (status = export_config_path()) != GPROF_OK ||
        (status = anchor_paths(config, draft)) != GPROF_OK) {
        return status;
    }
    if (control) {
        put(config, "control",
            cJSON_CreateBool(*(const bool *)gprof_draft_value(draft, "control")));
    }
    memcpy(plan->output, gprof_draft_value(draft, "output"), sizeof plan->output);
    plan->rank = *(const int64_t *)gprof_draft_value(draft, "rank");
    choose_switches(options, draft, plan);
    return export_json(config);
}

gprof_status gprof_run_export(const gprof_run_options *options, gprof_run_plan *plan)
{
    setenv(GPROF_RUN_FOLDER, ".", 1); /* until anchor_paths() */
    const char *inherited = getenv("GPROF_CONFIG_JSON");
    cJSON *config = cJSON_ParseWithOpts(inherited && *inherited ? inherited : "{}", NULL, true);
    gprof_draft *draft = new_draft();
    gprof_status status = GPROF_OK;
    *plan = (gprof_run_plan){0};
    if (!draft) {
        status = out_of_memory();
    } else if (!cJSON_IsObject(config)) {
        status = gprof_fail(GPROF_ERROR_CONFIG, "GPROF_CONFIG_JSON does not hold a JSON object");
    } else {
        status = export_into(options, config, draft, plan);
    }
    gprof_draft_free(draft);
    cJSON_Delete(config);
    return status;
}
