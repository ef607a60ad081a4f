/* The hidden file in which a run tells what its folders of `data` and `host` dumps lack. Each line
 * is a JSON object, and docs/comparing-dumps.md lists them. Only a journal whose last line is the
 * end vouches for its run, so a kill or a failed write needs no record of its own. */
#ifndef GPROF_DUMP_JOURNAL_H
#define GPROF_DUMP_JOURNAL_H

#include "core/base/json.h"

#define GPROF_JOURNAL_PREFIX ".journal-"

/* A journal may grow to this size, or to dumps.max_bytes if that is more. */
#define GPROF_JOURNAL_BYTES (256 * GPROF_MIB)

/* These surround the writing of a folder, and count it if it was written. */
void gprof_journal_before_folder(void);
void gprof_journal_after_folder(bool is_written);

/* Adds the object that `put` writes. Returns 0, or the errno that has stopped the journal. */
int gprof_journal_add(void (*put)(gprof_json_writer *out, const void *context),
                      const void *context);

/* Says that nothing is missing so far. A later dump opens the journal again. */
void gprof_journal_end(void);

/* Ends it, unless it is the parent process's, and makes the next dump begin a new one. */
void gprof_journal_reset(void);

#endif
