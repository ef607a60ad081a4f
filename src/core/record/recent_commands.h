/* Commands that the registry had no room for, as in a server that compiles new kernels for ever.
 *
 * A table of fixed size keeps those that were made or launched last. No trace gets a copy of it:
 * each launch of such a command writes its name instead. */
#ifndef GPROF_CORE_RECORD_RECENT_COMMANDS_H
#define GPROF_CORE_RECORD_RECENT_COMMANDS_H

#include "core/record/registry.h"

/* Such a command's number has this bit, which no entry has, and its kind in the two bits below. So
 * even one that has been forgotten is counted as what it is. Traces store these numbers. */
#define GPROF_RECENT_COMMAND ((gprof_entry)1 << 31)
#define GPROF_RECENT_KIND_SHIFT 29

typedef struct gprof_recent_command {
    uint64_t kernel_id;
    gprof_entry backend;
    uint32_t type;
    char name[GPROF_NAME_MAX + 1];
} gprof_recent_command;

GPROF_INLINE bool gprof_command_is_recent(gprof_entry command)
{
    return command & GPROF_RECENT_COMMAND;
}

GPROF_INLINE uint32_t gprof_recent_command_kind(gprof_entry command)
{
    return GPROF_RECORD_KERNEL + (command >> GPROF_RECENT_KIND_SHIFT & 3);
}

/* Counts as a use of the command. False if it has been forgotten. Takes no lock. */
bool gprof_recent_command_read(gprof_entry command, gprof_recent_command *copy);

/* What a command runs, whether the registry or this table has it. Unknown parts are 0 or NULL. */
typedef struct gprof_command_names {
    const char *name;
    const char *backend;
    uint64_t kernel_id;
    gprof_entry entry; /* of the name, if the registry has it */
} gprof_command_names;

/* Counts as a use, so a recent command's name stays as it is until thousands more have been made.
 * Its memory is always safe to read. Async-signal-safe. */
gprof_command_names gprof_command_names_of(gprof_entry command);

#endif
