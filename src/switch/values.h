/* Turns a config's JSON values into settings. */
#ifndef GPROF_SWITCH_VALUES_H
#define GPROF_SWITCH_VALUES_H

#include "switch/config.h"

#include <cjson/cJSON.h>

/* Parses a whole text. Errors: CONFIG, with the line and the likely cause; LIMIT. */
gprof_status gprof_json_parse(const char *text, cJSON **root);

/* Errors: CONFIG, saying what the key takes. */
gprof_status gprof_key_store(const gprof_config_key *key, const cJSON *value, void *settings);

/* Gives the key its default. False if memory has run out. */
bool gprof_key_reset(const gprof_config_key *key, void *settings);

#endif
