/* A config's keys, and the types of their values. values.c defines the functions. */
#ifndef GPROF_SWITCH_CONFIG_KEYS_H
#define GPROF_SWITCH_CONFIG_KEYS_H

#include "core/base/common.h"

#include <gprof/base.h>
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

#endif
