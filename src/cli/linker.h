/* What routes ask of the dynamic linker. */
#ifndef GPROF_CLI_LINKER_H
#define GPROF_CLI_LINKER_H

#include <gprof/base.h>
#include <limits.h>
#include <stdbool.h>

/* The first wanted library that the program loads as it starts, in this environment. */
bool gprof_linker_find(const char *program, bool (*is_wanted)(const char *path),
                       char path[PATH_MAX]);

/* Puts a path first in one of the linker's lists. It splits those at the `separators`, and has no
 * way to quote them. Errors: IO, LIMIT. */
gprof_status gprof_linker_list(const char *variable, const char *path, const char *separators);

#endif
