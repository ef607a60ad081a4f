/* The file beneath the rings. A store to a mapping raises SIGBUS where the file has no block, so
 * blocks are set aside before they are used, and the file is guarded against being truncated. */
#ifndef GPROF_CORE_RECORD_RING_FILE_H
#define GPROF_CORE_RECORD_RING_FILE_H

#include "core/base/own_file.h"

/* Makes a file that nobody may open for writing, and sets its first `size` bytes aside. It must be
 * allowed to grow to `full_size`. Errors: IO. */
gprof_status gprof_ring_file_create(gprof_own_file *file, const char *path, size_t size,
                                    size_t full_size);

/* Sets blocks aside, or returns false with errno set. Nobody may be storing to them meanwhile,
 * since some file systems need them written. Async-signal-safe. */
bool gprof_ring_file_reserve(const gprof_own_file *file, size_t offset, size_t size);

/* Permissions do not stop root. A lease does: whoever opens or truncates the file then waits until
 * the holder lets go, which gives the rings time to move out. */
typedef enum gprof_lease {
    GPROF_LEASE_NONE,
    GPROF_LEASE_HELD,
    GPROF_LEASE_WANTED /* somebody waits for the file, or the host has closed its descriptor */
} gprof_lease;

/* Looks at the lease, which comes with the file if its file system has them. From then on the
 * kernel sends the caller GPROF_WORKER_SIGNAL when the file is wanted, so call it on a worker. */
gprof_lease gprof_ring_file_lease(const gprof_own_file *file);
void gprof_ring_file_release(const gprof_own_file *file);

#endif
