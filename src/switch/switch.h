/* The switches: their table, the words in force, and changing them. */
#ifndef GPROF_SWITCH_SWITCH_H
#define GPROF_SWITCH_SWITCH_H

#include "core/base/common.h"

#include <gprof/switches.h>

typedef enum gprof_word {
    GPROF_WORD_PROFILING,
    GPROF_WORD_DUMP,
    GPROF_WORD_COUNT
} gprof_word;

typedef struct gprof_switch {
    gprof_word word;
    uint64_t bit;
    uint64_t implies;
    const char *name;
    const char *help;
} gprof_switch;

/* Ends with a row that has no name. */
extern const gprof_switch gprof_switches[];
extern const char *const gprof_word_names[GPROF_WORD_COUNT];

uint64_t gprof_switches_all(gprof_word word);

/* One switch by its name, in any letter case. Errors: CONFIG, with the nearest name. */
gprof_status gprof_switch_find(gprof_word word, const char *name, uint64_t *bit);

/* "a,b", "all" or "none". Errors: as above. */
gprof_status gprof_switches_parse(gprof_word word, const char *list, uint64_t *bits);

/* The reverse: "a,b" or "none". Returns `text`. */
char *gprof_switches_format(gprof_word word, uint64_t bits, char *text, size_t capacity);

/* Both words in force and a count of their changes, so that one load gives all three:
 * changes << 32 | dump << 16 | profiling. */
extern GPROF_HIDDEN _Atomic uint64_t gprof_switch_state;

GPROF_INLINE bool gprof_profiling_on(uint64_t bits)
{
    return (GPROF_LOAD(gprof_switch_state) & bits) != 0;
}

GPROF_INLINE bool gprof_dump_on(uint64_t bits)
{
    return (GPROF_LOAD(gprof_switch_state) >> 16 & bits) != 0;
}

/* gprof_ticks() at the last change. */
uint64_t gprof_switch_changed_at(void);

/* What was asked for, whatever the window and gprof_pause() make of it. */
uint64_t gprof_switch_requested(gprof_word word);

/* Whether any switch has been asked for since gprof started. */
bool gprof_switch_was_on(void);

/* Errors: ARGUMENT, for a bit that is no switch. */
gprof_status gprof_switch_check(const uint64_t bits[GPROF_WORD_COUNT]);

/* Clears, then sets, bits of both words as one change. Hold no lock. gprof must be running.
 * Errors: ARGUMENT, STATE, IO; or GPROF_PARTIAL. */
gprof_status gprof_switch_change(const uint64_t clear[GPROF_WORD_COUNT],
                                 const uint64_t set[GPROF_WORD_COUNT]);

/* Asks the window and each listener again, and passes on any change. Hold no lock. */
gprof_status gprof_switch_refresh(void);

/* How a change reaches the layers above. Each runs under the switch lock. */
typedef struct gprof_switch_followers {
    /* Whether the profiling switches that were asked for may be in force now. */
    bool (*is_window_open)(bool wanted);
    /* Puts on the bus the listeners that these words turn on, and returns all their needs. */
    uint32_t (*set_listeners)(uint64_t profiling, uint64_t dump, bool running);
    /* As a module's `change`. */
    gprof_status (*change)(uint64_t profiling, uint64_t dump, uint32_t needs);
    /* As a module's `settle`, and so the only one that runs under no lock. */
    gprof_status (*settle)(void);
} gprof_switch_followers;

/* Switches can be on only between these two calls. Stopping turns them all off, and leaves the
 * host's handlers for the caller to run. */
void gprof_switch_start(const gprof_switch_followers *given);
void gprof_switch_stop(void);

#endif
