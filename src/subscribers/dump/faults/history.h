/* Copies of the newest commands, and of older ones that their queues still have in flight. They are
 * made as the commands go by, because a driver may answer nothing after a fault. All reading is
 * async-signal-safe. */
#ifndef GPROF_DUMP_HISTORY_H
#define GPROF_DUMP_HISTORY_H

#include "core/device/queue.h"

#define GPROF_HISTORY_ARGUMENTS 32

typedef struct gprof_past_argument {
    gprof_argument_kind kind;
    uint32_t value_size;
    uint8_t value[GPROF_ARGUMENT_INLINE_BYTES];
    uint64_t handle;
    uint64_t bytes;
} gprof_past_argument;

typedef struct gprof_past_command {
    uint64_t correlation;
    uint64_t ticks;
    uint64_t queue;
    uint64_t sequence;
    uint64_t bytes;
    gprof_queue *progress; /* not pinned, so it may have become another queue */
    uint64_t step;
    gprof_entry command;
    gprof_entry device;
    gprof_entry op;
    gprof_entry path;
    uint32_t kind;
    uint16_t in_bulk;
    uint32_t argument_count; /* of which the first GPROF_HISTORY_ARGUMENTS are kept */
    gprof_launch_shape shape;
    gprof_past_argument arguments[GPROF_HISTORY_ARGUMENTS];
    char local_op[64]; /* where the registry had no room for the name */
} gprof_past_command;

/* Forgets every command, since what ended while nobody listened would stay in flight for good. The
 * first call allocates the table, which is never freed; false if memory has run out. */
bool gprof_history_begin(void);

void gprof_history_submit(gprof_thread *thread, const gprof_command_event *command);
void gprof_history_refuse(uint64_t correlation);

/* Commands are numbered from 1 as they are submitted. */
uint64_t gprof_history_last(void);

/* Copies the oldest command in flight after that number, and returns its own; 0 at the end. */
uint64_t gprof_history_next_in_flight(uint64_t after, gprof_past_command *command);

/* Likewise, the newest finished kernel before that number. */
uint64_t gprof_history_previous_kernel(uint64_t before, gprof_past_command *command);

bool gprof_history_find(uint64_t correlation, gprof_past_command *command);

/* How many more are in flight than there was room for. */
uint64_t gprof_history_omitted(void);

#endif
