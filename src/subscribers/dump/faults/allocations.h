/* The drivers' live allocations, kept where a signal handler can list them. */
#ifndef GPROF_DUMP_ALLOCATIONS_H
#define GPROF_DUMP_ALLOCATIONS_H

#include "core/base/json.h"
#include "core/device/event.h"

/* These hear of every allocation. While no fault would be dumped they only count, so that a later
 * dump can say how many it lacks. */
void gprof_dump_allocations_add(gprof_thread *thread, const gprof_memory_event *memory);
void gprof_dump_allocations_remove(gprof_thread *thread, const gprof_memory_event *memory);

void gprof_dump_allocations_reset(void);

/* Adds the list, and the allocation nearest an address other than 0. Async-signal-safe. */
void gprof_manifest_allocations(gprof_json_writer *out, uint64_t address);

#endif
