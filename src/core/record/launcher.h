/* What a process and the `gprofctl run` that started it tell each other about traces.
 *
 * GPROF_TRACE_LIST names a file that `run` keeps locked while it lives. Each process appends its
 * traces to it. Beside it, `run` makes a permit for each earlier trace that may be replaced. */
#ifndef GPROF_CORE_RECORD_LAUNCHER_H
#define GPROF_CORE_RECORD_LAUNCHER_H

#include "core/base/own_file.h"

#define GPROF_TRACE_LIST "GPROF_TRACE_LIST"

/* An entry of the list is one of these, a path and a NUL. */
enum {
    GPROF_LISTED_TRACE = 'T',
    GPROF_LISTED_ASIDE = 'A' /* where an earlier trace was moved to */
};

/* The list's path; "" without a launcher. */
const char *gprof_launcher_list(void);
void gprof_launcher_tell(char kind, const char *path);

/* False if the name is too long. */
bool gprof_launcher_name_permit(const char *list, const struct stat *trace, char permit[PATH_MAX]);

/* If the launcher permits it, frees `path` by moving the trace there to NAME-earlier.EXT. The
 * launcher removes that in the end, or moves it back if the run recorded nothing. */
void gprof_launcher_make_way(const char *path);

/* A trace or list is in use while it is locked. The lock ends with its holder, however that ends.
 * `fd` must be open for writing to take it. */
bool gprof_file_take_lock(int fd);
bool gprof_file_is_locked(int fd);

#endif
