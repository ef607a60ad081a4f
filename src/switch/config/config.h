/* The JSON config. Each module declares its keys in a table, over a struct of plain settings. */
#ifndef GPROF_SWITCH_CONFIG_CONFIG_H
#define GPROF_SWITCH_CONFIG_CONFIG_H

#include "switch/switch.h"

#include <limits.h>

#define GPROF_CONFIG_BYTES_MAX GPROF_MIB

/* Texts, one after another, each with its NUL. */
typedef struct gprof_text_list {
    uint32_t count;
    char texts[16 * GPROF_KIB];
} gprof_text_list;

/* The text after `text`, or the first after NULL; NULL at the end. */
const char *gprof_text_list_next(const gprof_text_list *list, const char *text);

/* Whether any text, taken as a glob, matches. `flags` are fnmatch()'s. */
bool gprof_text_list_matches(const gprof_text_list *list, const char *name, int flags);

/* "10-20,50,100-". With no ranges it holds every step, and work outside any step too. */
typedef struct gprof_step_set {
    uint32_t count;
    struct {
        uint64_t first;
        uint64_t last;
    } ranges[64];
} gprof_step_set;

gprof_status gprof_step_set_parse(const char *text, gprof_step_set *set);
bool gprof_step_set_has(const gprof_step_set *set, uint64_t step);

typedef enum gprof_key_type {
    GPROF_KEY_BOOL,   /* bool */
    GPROF_KEY_COUNT,  /* uint64_t, a whole number from `least` to `most` (0: no bound) */
    GPROF_KEY_NUMBER, /* double, likewise */
    GPROF_KEY_TEXT,   /* char[PATH_MAX]; null is "" */
    GPROF_KEY_PATH,   /* the same, a pattern for gprof_path_expand(), stored absolute */
    GPROF_KEY_LIST,   /* gprof_text_list, from an array of texts or from one text */
    GPROF_KEY_STEPS,  /* gprof_step_set, from a text or a number */
    GPROF_KEY_CHOICE  /* uint32_t, an index into `choices` */
} gprof_key_type;

typedef struct gprof_config_key {
    const char *name; /* "output", or "window.steps" for a key inside an object */
    gprof_key_type type;
    size_t offset;       /* in the settings */
    const char *initial; /* the default, as JSON; NULL for zero */
    const char *help;
    uint64_t least;
    uint64_t most;
    bool is_optional;           /* a COUNT that is UINT64_MAX until it is given */
    const char *const *choices; /* ends with NULL */
} gprof_config_key;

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
