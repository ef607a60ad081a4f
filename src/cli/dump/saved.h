/* Reading a dump back. Errors leave their reason in gprof_last_error(). */
#ifndef GPROF_CLI_DUMP_SAVED_H
#define GPROF_CLI_DUMP_SAVED_H

#include "subscribers/dump/tensors/launch.h"

#include <cjson/cJSON.h>

#define GPROF_MANIFEST_BYTES_MAX (64 * GPROF_MIB)
#define GPROF_SAVED_ITEMS_MAX 4096 /* arguments, and tensors */
#define GPROF_SAVED_PROGRAM_MAX (1024 * GPROF_MIB)

/* X(name): the statistics that a tensor's state holds. */
#define GPROF_SAVED_STATISTICS(X) X(nan) X(inf) X(min) X(max) X(mean) X(norm)
enum {
#define GPROF_SAVED_CONSTANT(name) gprof_statistic_##name,
    GPROF_SAVED_STATISTICS(GPROF_SAVED_CONSTANT)
#undef GPROF_SAVED_CONSTANT
    GPROF_STATISTIC_COUNT
};
extern const char *const gprof_statistic_names[GPROF_STATISTIC_COUNT];

typedef struct gprof_saved_state {
    bool is_present;
    const char *file; /* NULL if only its statistics were kept */
    uint64_t hash;
    double statistics[GPROF_STATISTIC_COUNT]; /* 0 for an opaque tensor */
} gprof_saved_state;

typedef struct gprof_saved_tensor {
    const char *name;
    uint32_t argument; /* or GPROF_NO_ARGUMENT. If not, the tensor lies within it */
    uint64_t offset;
    gprof_layout layout;
    gprof_saved_state before;
    gprof_saved_state after;
    bool is_unchanged;      /* the launch left it as it was */
    uint64_t written_count; /* of the elements that it changed; 0 where the dump does not say */
    uint64_t written_hash;
} gprof_saved_tensor;

typedef struct gprof_saved_argument {
    gprof_argument_kind kind;
    uint64_t handle;
    uint64_t bytes;
    uint64_t allocation;
    uint64_t offset;
    const char *hex; /* of a value: exactly `bytes` pairs of digits */
    uint64_t modes[3];
    uint64_t image_size[4];
    uint64_t image_format[3];
} gprof_saved_argument;

/* Texts point into `tree`, and all but `reason` may be NULL. */
typedef struct gprof_saved_dump {
    const char *path;
    cJSON *tree;
    const char *reason;
    gprof_subject subject;
    uint64_t pid;
    uint64_t number;
    const char *error;
    const char *skipped;       /* why a journal's line has no tensors */
    bool is_journaled;         /* its run kept a journal */
    bool keeps_outputs;        /* if it has none, the launch had none */
    bool is_cut;               /* its values did not fit */
    bool is_shared;            /* it was read at the ends of a replay that has other writers */
    const char *unread_tensor; /* the first that could not be read, and why */
    const char *unread_reason;
    const char *source_file;
    const char *binary_file;
    const char *options;
    size_t argument_count;
    gprof_saved_argument *arguments;
    size_t tensor_count;
    gprof_saved_tensor *tensors;
} gprof_saved_dump;

/* Close the dump afterwards, whatever the result. `folder` must outlive it.
 * Errors: IO, LIMIT, FORMAT, UNSUPPORTED (a later format). */
gprof_status gprof_saved_parse(const char *text, gprof_saved_dump *dump);
gprof_status gprof_saved_open(const char *folder, gprof_saved_dump *dump);
void gprof_saved_close(gprof_saved_dump *dump);

/* A file of the dump, with a NUL after it. The caller frees it. Errors: IO, LIMIT. */
gprof_status gprof_saved_read_file(const gprof_saved_dump *dump, const char *name, uint64_t limit,
                                   char **bytes, size_t *size);

/* A state's values, packed; NULL if it has no file. The caller frees them. Errors: as above, and
 * FORMAT. */
gprof_status gprof_saved_read_values(const gprof_saved_dump *dump, const gprof_saved_tensor *tensor,
                                     const gprof_saved_state *state, void **values);

#endif
