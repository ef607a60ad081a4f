/* The commands that were submitted last, and those not known to have finished. It is kept as they
 * go by, because a driver may answer nothing after a fault. Submitting takes no lock once a queue
 * is known, and all reading is async-signal-safe. */
#ifndef GPROF_DUMP_HISTORY_H
#define GPROF_DUMP_HISTORY_H

#include "core/device/event.h"

#define GPROF_HISTORY_QUEUES 1024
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
    uint64_t step;
    gprof_entry command;
    gprof_entry device;
    gprof_entry op;
    uint16_t kind;
    uint16_t queue_index;
    uint32_t argument_count; /* of which the first GPROF_HISTORY_ARGUMENTS are kept */
    gprof_launch_shape shape;
    gprof_past_argument arguments[GPROF_HISTORY_ARGUMENTS];
    char local_op[64]; /* where the registry had no room for the name */
} gprof_past_command;

void gprof_history_submit(gprof_thread *thread, gprof_command_event *command);
void gprof_history_refuse(uint64_t correlation);
void gprof_history_complete(gprof_thread *thread, const gprof_complete_event *complete);
void gprof_history_retire(gprof_thread *thread, const gprof_retire_event *retire);
void gprof_history_object(gprof_thread *thread, const gprof_object_event *object);

/* Forgets everything: what ended while nobody listened would stay in flight for good. */
void gprof_history_reset(void);

/* Commands are numbered from 1 as they are submitted. */
uint64_t gprof_history_last(void);

/* Copies the oldest command in flight after that number, and returns its own; 0 at the end. */
uint64_t gprof_history_next_in_flight(uint64_t after, gprof_past_command *command);

/* Likewise, the newest finished kernel before that number. */
uint64_t gprof_history_previous_kernel(uint64_t before, gprof_past_command *command);

bool gprof_history_find(uint64_t correlation, gprof_past_command *command);

/* How many more may be in flight than there was room for. */
uint64_t gprof_history_omitted(void);

typedef struct gprof_history_queue {
    uint64_t queue;
    uint64_t oldest; /* the number of its oldest command in flight, or 0 */
    const gprof_services *services;
} gprof_history_queue;

/* Of the queues that the host still holds. Each keeps its index. */
void gprof_history_progress(gprof_history_queue progress[GPROF_HISTORY_QUEUES]);

#endif
