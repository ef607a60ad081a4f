/* A launch's arguments, and what a backend can do for a subscriber during `submit` and `submitted`.
 */
#ifndef GPROF_CORE_DEVICE_SERVICES_H
#define GPROF_CORE_DEVICE_SERVICES_H

#include "core/base/common.h"

#include <gprof/base.h>

struct gprof_command_event;

typedef enum gprof_argument_kind {
    GPROF_ARGUMENT_UNKNOWN, /* set before the hooks went in: never dereferenced */
    GPROF_ARGUMENT_VALUE,
    GPROF_ARGUMENT_BUFFER,  /* `handle` is 0 for a NULL buffer */
    GPROF_ARGUMENT_POINTER, /* into SVM, USM or an HSA allocation */
    GPROF_ARGUMENT_IMAGE,
    GPROF_ARGUMENT_LOCAL, /* `bytes` of local memory */
    GPROF_ARGUMENT_SAMPLER
} gprof_argument_kind;

#define GPROF_ARGUMENT_INLINE_BYTES 16

/* As the host set it. Filling these in costs no driver call. */
typedef struct gprof_argument {
    gprof_argument_kind kind;
    uint32_t value_size;
    uint8_t value[GPROF_ARGUMENT_INLINE_BYTES]; /* its first bytes */
    const void *whole_value;                    /* all of it, where it is longer than those */
    uint64_t handle;                            /* the buffer, image or pointer */
    uint64_t bytes;                             /* from there to the memory's end */
    uint64_t allocation; /* the `address` of the allocation that holds it: a sub-buffer's parent */
    uint64_t offset;     /* within that allocation */
} gprof_argument;

/* What takes a driver query to learn. Empty or 0 where the driver does not say. */
typedef struct gprof_argument_info {
    char name[64];
    char type[64]; /* as declared, without qualifiers: "float*", "half4*", "int" */
    bool read_only;
    bool write_only;
    bool may_share_memory; /* its allocation often holds many others, as in a runtime's pool */
    struct {
        uint64_t width;
        uint64_t height;
        uint64_t depth;
        uint64_t layers;
        uint32_t pixel_bytes;
        uint32_t channels;
        char channel_type[16]; /* "float", "half", "uchar"…; empty for packed types */
        uint32_t native[3];    /* the driver's image type, channel order and channel type */
    } image;
    uint32_t sampler[3]; /* the driver's normalised, addressing and filter modes */
} gprof_argument_info;

/* The caller frees each member. */
typedef struct gprof_program {
    char *source; /* NULL for a program made from a binary */
    char *options;
    void *binary;
    size_t binary_size;
} gprof_program;

/* A kernel that a replay holds. It has no arguments if they were set while nothing needed them. */
typedef struct gprof_recorded_kernel {
    uint32_t command; /* its gprof_entry */
    uint32_t argument_count;
    const gprof_argument *arguments;
    const gprof_argument_info *infos;
    bool is_beside_transfers; /* the replay also copies or fills memory */
} gprof_recorded_kernel;

/* How long a service waits for a device that makes no progress, since a kernel may be waiting for
 * the very thread that waits for it. The dumps set this. */
extern GPROF_HIDDEN _Atomic uint64_t gprof_wait_patience_ns;

/* They raise no events. Errors: DRIVER, UNSUPPORTED, LIMIT, with the reason as the last error. */
typedef struct gprof_services {
    const char *backend;

    /* True if the command, or work before it, may stand behind something that the host has yet to
     * release, so that waiting could deadlock. Call neither `wait` nor `read` then. */
    bool (*is_gated)(const struct gprof_command_event *command);

    /* In `submit`, waits for all that the command depends on; in `submitted`, for the command. A
     * failure also raises a `fault`, and leaves the driver's code in `*status`. When its
     * patience runs out it gives LIMIT, and the queue counts as gated until that work ends. */
    gprof_status (*wait)(const struct gprof_command_event *command, int64_t *status);

    /* Copies from a buffer or pointer argument, `offset` bytes past its `handle`. An image is read
     * whole, tightly packed. Call `wait` first. */
    gprof_status (*read)(const struct gprof_command_event *command, const gprof_argument *argument,
                         uint64_t offset, size_t bytes, void *to);

    gprof_status (*describe)(const struct gprof_command_event *command, uint32_t index,
                             gprof_argument_info *info);

    gprof_status (*program)(const struct gprof_command_event *command, gprof_program *program);

    /* Optional, and for any thread at any time: finds out whether a queue's untimed commands have
     * finished, by a marker behind them. A `retire` follows once they have. It never waits, and
     * ignores a queue that is gone. */
    void (*probe)(uint64_t queue);

    /* Optional. For a command that replays recorded kernels, gives the one at `index`, or false
     * past the last. Their own events follow its `submit`, in this order, when the driver has them
     * all. */
    bool (*recorded)(const struct gprof_command_event *command, uint32_t index,
                     gprof_recorded_kernel *kernel);
} gprof_services;

#endif
