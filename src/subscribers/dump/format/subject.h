/* What a dump is about: a piece of work, and the tensors of a launch. */
#ifndef GPROF_DUMP_SUBJECT_H
#define GPROF_DUMP_SUBJECT_H

#include "core/device/event.h"
#include "core/record/path.h"
#include "subscribers/dump/format/layout.h"

#define GPROF_TENSOR_NAME_BYTES 64
#define GPROF_NO_ARGUMENT UINT32_MAX

/* The work that a dump is about. Texts may be NULL. */
typedef struct gprof_subject {
    const char *kernel;
    gprof_entry name; /* the same text, for records */
    uint64_t kernel_id;
    const char *backend;
    const char *device;
    const char *op;
    gprof_entry path;   /* of the ranges, which ends in the op */
    const char *ranges; /* the same in words, in a subject that was read from a manifest */
    uint64_t step;
    uint64_t correlation;
    uint64_t queue;
    gprof_launch_shape shape;
} gprof_subject;

/* Room for a path in words. A signal handler's stack must hold it. */
#define GPROF_RANGES_BYTES 1024

GPROF_INLINE gprof_entry gprof_command_path(gprof_thread *thread,
                                            const gprof_command_event *command)
{
    const gprof_origin *origin = command->origin;
    return GPROF_LIKELY(!origin) ? gprof_thread_path(thread)
           : origin->path        ? origin->path
                                 : origin->op;
}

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
    bool is_typed;      /* dumps.types gave its type */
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

    bool is_replayed;    /* it ran in a command buffer, and was read at that one's two ends */
    bool is_uncertain;   /* other commands of that replay may have written its buffers too */
    bool is_checked;     /* `overflow` wants it, so it owes the trace a `check` record */
    const char *skipped; /* why it could not be waited for or read, or NULL */
    size_t handler_count;
    gprof_launch_handler handlers[2];
    gprof_program own_program;
    void *values; /* of the long arguments */
    struct gprof_block *block;
} gprof_launch;

#endif
