/* The JSON config. Each module declares its keys in a table, over a struct of plain settings. */
#ifndef GPROF_SWITCH_CONFIG_CONFIG_H
#define GPROF_SWITCH_CONFIG_CONFIG_H

#include "switch/config/keys.h"
#include "switch/switch.h"

typedef struct gprof_config_section {
    const gprof_config_key *keys; /* ends with a row that has no name */
    size_t size;                  /* of the settings, which hold no pointers */
    /* Optional. Runs under no lock, on settings that have changed, before anything is applied. It
     * may read files and fill in fields that no key names. An error refuses the whole config. */
    gprof_status (*check)(void *settings);
    /* Takes the settings, at start-up before the module's `start`, and whenever they change. It
     * runs under the switch lock, with the limits of a module's `change`, and copies what it keeps.
     */
    void (*apply)(const void *settings);
} gprof_config_section;

/* Every section's settings and the switches to flip: a config on its way to being applied. */
typedef struct gprof_draft gprof_draft;

/* A draft of the settings in force, or of the defaults. NULL if memory has run out. */
gprof_draft *gprof_draft_new(const gprof_config_section *const *sections, size_t count);
void gprof_draft_free(gprof_draft *draft);

/* Lay a config over the draft. `source` names it in errors. Errors: CONFIG, IO, LIMIT. */
gprof_status gprof_draft_add_json(gprof_draft *draft, const char *text, const char *source);
gprof_status gprof_draft_add_file(gprof_draft *draft, const char *path);
gprof_status gprof_draft_add_text(gprof_draft *draft, const char *key, const char *text,
                                  const char *source);
void gprof_draft_add_switches(gprof_draft *draft, gprof_word word, uint64_t clear, uint64_t set);

/* Lays on the operator's settings, in this order: GPROF_CONFIG (a file), GPROF_CONFIG_JSON (a
 * text), GPROF_OUTPUT, GPROF_PROFILING and GPROF_DUMP (each a whole set, as "a,b"). */
gprof_status gprof_draft_add_environment(gprof_draft *draft);

/* Runs the sections' checks. */
gprof_status gprof_draft_check(gprof_draft *draft);

/* The draft's value of a key, of the key's type; NULL if there is no such key. */
const void *gprof_draft_value(const gprof_draft *draft, const char *key);

/* Whether the draft changes a key of type TEXT or PATH from what is in force. */
bool gprof_draft_changes_text(const gprof_draft *draft, const char *key);

/* A section's settings in the draft. */
const void *gprof_draft_settings(const gprof_draft *draft, const gprof_config_section *section);

/* The bits that the draft clears and sets. */
void gprof_draft_switches(const gprof_draft *draft, uint64_t clear[GPROF_WORD_COUNT],
                          uint64_t set[GPROF_WORD_COUNT]);

/* Applies the settings, but not the switches, and takes the draft over: the next starts from it.
 * The caller makes one draft at a time. */
void gprof_draft_apply(gprof_draft *draft);

/* Makes the next draft start from the defaults. */
void gprof_config_forget(void);

#endif
