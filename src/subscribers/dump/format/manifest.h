/* Writing a dump: its tensors, program and manifest, and its record in the trace. All but the last
 * function are async-signal-safe. docs/dumps.md describes the manifest. */
#ifndef GPROF_DUMP_MANIFEST_H
#define GPROF_DUMP_MANIFEST_H

#include "core/base/json.h"
#include "subscribers/dump/format/folder.h"
#include "subscribers/dump/format/settings.h"
#include "subscribers/dump/format/subject.h"

#define GPROF_ARGUMENT_KINDS (GPROF_ARGUMENT_SAMPLER + 1)
extern const char *const gprof_argument_kind_names[GPROF_ARGUMENT_KINDS];

typedef struct gprof_dump {
    const char *reason;
    const gprof_subject *subject;
    const gprof_launch *launch; /* may be NULL */
    uint32_t keep;              /* GPROF_KEEP_* */
    bool statistics_only;
    /* It tells of a fault or an overflow. If its files do not fit, the manifest goes alone. */
    bool is_finding;
    void (*add_members)(gprof_json_writer *out, const void *context); /* may be NULL */
    const void *context;
} gprof_dump;

/* Leaves the dump's path in `folder`, or returns false. Returns in `*cause` the errno that kept all
 * or part of it from the disk, else 0. `thread` may be NULL: there is no record then. */
bool gprof_dump_write(gprof_thread *thread, const gprof_dump *dump, gprof_folder *folder,
                      int *cause);

/* The whole manifest, as one object. */
void gprof_manifest_put(gprof_json_writer *out, const gprof_dump *dump, uint64_t number,
                        bool has_files);

/* The members that say which work it is. `name_key` is "kernel" or "name". */
void gprof_manifest_subject(gprof_json_writer *out, const char *name_key,
                            const gprof_subject *subject);

/* One item of "arguments". `info` may be NULL. */
void gprof_manifest_argument(gprof_json_writer *out, uint32_t index, const gprof_argument *argument,
                             const gprof_argument_info *info);

/* Tells the user of a `cause` other than 0. */
void gprof_dump_note_failure(int cause);

#endif
