/* The memory that holds the pages: one mapping, over the ring file when there is a trace. Its
 * addresses never change, since a writer may be paused anywhere. The file grows as it is used. */
#ifndef GPROF_CORE_RECORD_RINGS_H
#define GPROF_CORE_RECORD_RINGS_H

#include "core/base/own_file.h"
#include "core/record/pages.h"

/* Makes the file for a later gprof_pages_open(), and disturbs no recording. Errors: IO. */
gprof_status gprof_rings_create(gprof_own_file *file, const char *path, uint32_t page_count);

/* The first call sets the most pages that there can be, which it returns; 0 without memory. */
uint32_t gprof_rings_allocate(uint32_t page_count);

/* Lays the file, which it takes over, beneath the rings, unless it is not open. `is_held` tells
 * the pages that writers still have from an earlier recording. */
void gprof_rings_open(gprof_own_file *file, const gprof_rings_header *header,
                      bool (*is_held)(uint32_t index));

/* Removes the file, and leaves plain memory in its place. A forked child only lets go of it. */
void gprof_rings_close(void);
void gprof_rings_forked(void);

gprof_page *gprof_rings_page(uint32_t index);

/* For the writer that has just claimed this page. False if the disk has no room for it.
 * Async-signal-safe. */
bool gprof_rings_back_page(uint32_t index, bool may_wait);

/* Writers keep out while the file changes: they check after raising their limit, and wait in their
 * slow path. The wait is bounded. */
bool gprof_rings_are_changing(void);
void gprof_rings_await_change(void);

/* For the drain thread, under the recorder's lock. Moves the rings to a new file if somebody waits
 * to open theirs. While it returns true, it must be called again soon, or upon GPROF_WORKER_SIGNAL.
 */
bool gprof_rings_guard(void);

#endif
