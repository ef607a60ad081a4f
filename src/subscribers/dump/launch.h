/* A launch with copies of its tensors from before and after. `data`, `overflow` and `exception`
 * share one, so that together they wait and read no more than each does alone. */
#ifndef GPROF_DUMP_LAUNCH_H
#define GPROF_DUMP_LAUNCH_H

#include "core/device/event.h"
#include "subscribers/dump/local.h"
#include "subscribers/dump/settings.h"

#define GPROF_DUMPS_THAT_READ (GPROF_DUMP_DATA | GPROF_DUMP_OVERFLOW | GPROF_DUMP_EXCEPTION)
#define GPROF_READING_NEEDS (GPROF_NEED_COMMANDS | GPROF_NEED_ARGUMENTS | GPROF_NEED_BUFFERS)
#define GPROF_NO_ARGUMENT UINT32_MAX

/* The work that a dump is about. Texts may be NULL. */
typedef struct gprof_subject {
    const char *kernel;
    gprof_entry name; /* the same text, for records */
    uint64_t kernel_id;
    const char *backend;
    const char *device;
    const char *op;
    uint64_t step;
    uint64_t correlation;
    uint64_t queue;
    gprof_launch_shape shape;
} gprof_subject;

/* Fills in the first five fields. Async-signal-safe. */
void gprof_subject_name(gprof_subject *subject, gprof_entry command, gprof_entry device);

/* Bytes of an allocation; of the host's memory where `allocation` is 0. */
typedef struct gprof_extent {
    uint64_t allocation;
    uint64_t begin;
    uint64_t end;
} gprof_extent;

typedef struct gprof_operand {
    char name[GPROF_TENSOR_NAME_BYTES];
    uint32_t argument;
    uint64_t offset; /* past the argument's handle */
    gprof_extent extent;
    gprof_tensor_role role;
    gprof_layout layout;
    bool is_view;       /* the host described it */
    const char *unread; /* why there is no copy of it, or NULL */
    const void *before; /* packed. A host's output has none */
    const void *after;  /* an input has none */
    bool changed;
} gprof_operand;

/* Why it cannot be checked for NaN and Inf; NULL if it can, or is known to hold integers. */
const char *gprof_operand_unchecked(const gprof_operand *operand);

struct gprof_launch;
typedef void (*gprof_launch_handler)(gprof_thread *thread, struct gprof_launch *launch);

typedef struct gprof_launch {
    gprof_subject subject;
    uint64_t range; /* the innermost one's token */
    uint32_t argument_count;
    gprof_argument *arguments;
    gprof_argument_info *infos;
    size_t operand_count;
    gprof_operand *operands;
    const gprof_program *program; /* after gprof_launch_add_program(), if the driver gave it */

    bool is_skipped; /* it could not be waited for */
    size_t handler_count;
    gprof_launch_handler handlers[2];
    gprof_program own_program;
    void *values; /* of the long arguments */
    struct gprof_block *block;
} gprof_launch;

/* In `submit`: the launch, with its tensors as they are before it. NULL unless it is a kernel that
 * the filter selects and that may be waited for. `on_end`, if given, runs once the kernel has ended
 * well, with the tensors as they are then. */
gprof_launch *gprof_launch_join(gprof_thread *thread, const gprof_command_event *command,
                                gprof_dump_filter filter, gprof_launch_handler on_end);

/* In `submit`. A program is fetched once, and kept while there is room. */
void gprof_launch_add_program(gprof_launch *launch, const gprof_command_event *command);

/* In `submitted`: waits, reads, runs the handlers and frees the launch, if there is one. */
void gprof_launch_end(gprof_thread *thread, const gprof_command_event *command);

/* Ignores NULL. */
void gprof_launch_free(gprof_launch *launch);

/* Lists a launch's operands, from the thread's views and else from what the kernel declares. */
bool gprof_launch_list_operands(gprof_launch *launch, const gprof_dump_local *local);

/* Frees the memory that is kept for the next launch's copies. */
void gprof_launches_trim(void);

/* Notes how many launches were left unchecked since the last call. */
void gprof_launches_note_unchecked(void);
void gprof_launches_forked(void);

#endif
