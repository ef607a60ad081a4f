/* The ledger's part for the commands that are in flight. */
#ifndef GPROF_CORE_RECORD_OPEN_COMMANDS_H
#define GPROF_CORE_RECORD_OPEN_COMMANDS_H

#include "core/record/book.h"

typedef struct gprof_open_commands {
    gprof_book commands;
    gprof_book queues; /* the latest `retire` of each */
    struct gprof_overtakers *ended;
    size_t ended_count;
    size_t ended_capacity;
    bool has_retired;
} gprof_open_commands;

#define GPROF_NO_OPEN_COMMANDS                                                                    \
    {                                                                                             \
        .commands = {.key_words = 1, .limit = 131072}, .queues = {.key_words = 1, .limit = 4096 } \
    }

/* False if the record refers to a command that is not open. It passes over other kinds. */
bool gprof_open_commands_take(gprof_open_commands *open, const gprof_wire_record *record,
                              uint32_t tid);

/* Strikes the commands that their queues' progress has ended. It looks for them only after news of
 * such progress, or with `anyway`. */
void gprof_open_commands_settle(gprof_open_commands *open, bool anyway);

void gprof_open_commands_clear(gprof_open_commands *open);

#endif
