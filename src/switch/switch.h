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

bool gprof_switch_paused(void);

/* Errors: ARGUMENT, for a bit that is no switch. */
gprof_status gprof_switch_check(const uint64_t bits[GPROF_WORD_COUNT]);

/* What the caller will do next. A config that would make it fail is refused as a whole. */
typedef struct gprof_sequel {
    bool turns_on;
    bool triggers;
} gprof_sequel;

#define GPROF_NO_FLIGHT_RECORDER \
    "it has no flight recorder to trigger: set flight.keep_ms in its config"

/* gprof_configure_json() for our own threads: it never starts gprof, and never waits for a
 * shutdown. src/gprof.c defines it. Errors: also STATE. */
gprof_status gprof_configure_running(const char *text, gprof_sequel sequel);

/* Clears, then sets, bits of both words as one change. Hold no lock. gprof must be running.
 * Errors: ARGUMENT, STATE, IO; or GPROF_PARTIAL. */
gprof_status gprof_switch_change(const uint64_t clear[GPROF_WORD_COUNT],
                                 const uint64_t set[GPROF_WORD_COUNT]);

/* Asks the window and each listener again, and passes on any change. Hold no lock. */
gprof_status gprof_switch_refresh(void);

/* For src/gprof.c. Between these two, changes reach the modules. Stopping turns all off, and leaves
 * the handlers for the caller to run. */
struct gprof_module;
void gprof_switch_start(const struct gprof_module *const *table, size_t count);
void gprof_switch_stop(void);

#endif
