/* The thread's last error, and the log. */
#ifndef GPROF_CORE_BASE_ERROR_H
#define GPROF_CORE_BASE_ERROR_H

#include "core/base/common.h"

#include <gprof/base.h>

/* Sets what gprof_last_error() gives, and returns `status`. Its arguments may include the
 * previous message. %m works. */
gprof_status gprof_fail(gprof_status status, const char *format, ...) GPROF_PRINTF(2, 3);

/* Safe under a lock: the message then waits until the thread has let go of its last. */
void gprof_log(gprof_log_level level, const char *format, ...) GPROF_PRINTF(2, 3);

/* Copies a caller's struct, which begins with its size_t size, into ours. Fields that the caller
 * lacks become 0; fields that we lack must be 0. */
gprof_status gprof_copy_sized(void *ours, size_t our_size, const void *theirs, const char *type);

#endif
