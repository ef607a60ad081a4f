/* Turns a config's JSON values into settings. */
#ifndef GPROF_SWITCH_CONFIG_VALUES_H
#define GPROF_SWITCH_CONFIG_VALUES_H

#include "switch/config/keys.h"

#include <cjson/cJSON.h>

/* Parses a whole text. Errors: CONFIG, with the line and the likely cause; LIMIT. */
gprof_status gprof_json_parse(const char *text, cJSON **root);

/* The variable in which `gprofctl run` names its folder, where default paths then lie. */
#define GPROF_RUN_FOLDER "GPROF_RUN_FOLDER"

/* Whether this value of a TEXT or PATH key is a path for gprof_path_expand(). */
bool gprof_key_holds_pattern(const gprof_config_key *key, const char *text);

/* Errors: CONFIG, saying what the key takes. */
gprof_status gprof_key_store(const gprof_config_key *key, const cJSON *value, void *settings);

/* Gives the key its default. False if memory has run out. */
bool gprof_key_reset(const gprof_config_key *key, void *settings);

#endif
