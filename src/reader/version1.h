/* The migration of release 0.1.0's traces, whose backends declared none of reader/traits.h. It
 * tells those traits by the names that the release used, so it never changes, and it is the only
 * place in the reader that knows a driver's names. */
#ifndef GPROF_READER_VERSION1_H
#define GPROF_READER_VERSION1_H

#include <gprof/call.h>
#include <stdbool.h>

bool gprof_version1_is_barrier(const char *command);
bool gprof_version1_may_not_move(const char *command);
bool gprof_version1_is_driver(const char *path);
bool gprof_version1_found_nothing(const gprof_record *record);
int gprof_version1_kernel_argument(const gprof_record *record);
const char *gprof_version1_successor(const char *function, const char **since, const char **api,
                                     const char **common_version);

#endif
