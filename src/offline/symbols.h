/* Function, file and line for a stack's frames, from the modules on this machine. */
#ifndef GPROF_OFFLINE_SYMBOLS_H
#define GPROF_OFFLINE_SYMBOLS_H

#include <gprof/call.h>
#include <stdbool.h>

typedef struct gprof_symbol {
    const char *function; /* demangled; NULL if unknown */
    const char *file;     /* NULL if unknown */
    int line;             /* 0 if unknown */
} gprof_symbol;

/* Keeps each module open, and each answer. Threads may share it. */
typedef struct gprof_symbols gprof_symbols;

/* NULL if memory has run out; the functions below take that as knowing nothing. */
gprof_symbols *gprof_symbols_new(void);
void gprof_symbols_free(gprof_symbols *symbols);

/* Its texts last as long as `symbols`. A module that is gone, or whose build id is no longer the
 * recorded one, gives nothing rather than a wrong line. */
gprof_symbol gprof_symbols_find(gprof_symbols *symbols, const gprof_stack_frame *frame);

/* The host's own frame: the innermost outside gprof and the drivers' libraries. False if the
 * record has no stack. */
bool gprof_stack_call_site(const gprof_record *record, gprof_stack_frame *frame);

#endif
