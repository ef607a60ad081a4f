/* A file is written under a hidden name beside its path, and takes that path only once the whole
 * export is done. If the program fails or is interrupted before then, the drafts are removed and
 * what was there stays as it was. Failures are as in failure.h. */
#ifndef GPROF_OFFLINE_PUBLISH_H
#define GPROF_OFFLINE_PUBLISH_H

#include "offline/target.h"

#include <stdbool.h>

/* Makes a draft, and the folders above it, for the owner alone. The caller closes the descriptor.
 */
int gprof_publish_prepare(const char *path, gprof_outfile_format format);

/* Gives each draft its path; all must be closed. An output that lacks some of its input is not
 * `is_whole`, and fails rather than replace an earlier one. */
void gprof_publish_all(bool is_whole);

#endif
