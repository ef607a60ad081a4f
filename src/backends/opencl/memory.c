#include "backends/opencl/memory.h"

#include "core/base/error.h"
#include "core/base/lock.h"

#include <search.h>
#include <stdlib.h>

static _Atomic size_t allocations;

void gprof_cl_report_alloc(gprof_thread *thread, const gprof_memory_event *event)
{
    GPROF_KEEP_ERRNO;
    allocations++;
    gprof_emit_alloc(thread, event);
}

void gprof_cl_report_free(const gprof_memory_event *event)
{
    GPROF_KEEP_ERRNO;
    allocations--;
    gprof_thread *thread = gprof_thread_self();
    if (thread) {
        gprof_emit_free(thread, event);
    }
}

bool gprof_cl_has_allocations(void)
{
    return allocations != 0;
}

static void *tree; /* of gprof_cl_allocation, under GPROF_LOCK_OPENCL */

/* Ranges that overlap are equal. */
static int compare(const void *first, const void *second)
{
    const gprof_memory_event *a = &((const gprof_cl_allocation *)first)->event;
    const gprof_memory_event *b = &((const gprof_cl_allocation *)second)->event;
    return (a->address >= b->address + b->bytes) - (b->address >= a->address + a->bytes);
}

static gprof_cl_allocation *find_locked(uint64_t address, uint64_t bytes)
{
    const gprof_cl_allocation key = {.event = {.address = address, .bytes = bytes}};
    gprof_cl_allocation *const *node = tfind(&key, &tree, compare);
    return node ? *node : NULL;
}

bool gprof_cl_find_allocation(const void *pointer, gprof_cl_allocation *allocation)
{
    gprof_lock(GPROF_LOCK_OPENCL);
    const gprof_cl_allocation *found = find_locked((uintptr_t)pointer, 1);
    if (found) {
        *allocation = *found;
    }
    gprof_unlock(GPROF_LOCK_OPENCL);
    return found;
}

static bool is_on_device(const void *pointer)
{
    gprof_cl_allocation allocation;
    return gprof_cl_find_allocation(pointer, &allocation) &&
           !(allocation.event.flags & GPROF_FLAG_HOST_MEMORY);
}

gprof_direction gprof_cl_copy_direction(const void *to, const void *from)
{
    if (is_on_device(to)) {
        return is_on_device(from) ? GPROF_DIRECTION_ON_DEVICE : GPROF_DIRECTION_TO_DEVICE;
    }
    return is_on_device(from) ? GPROF_DIRECTION_TO_HOST : GPROF_DIRECTION_ON_HOST;
}

/* Ends one allocation in the range; with `exact`, only one that starts there. */
static bool forget(uint64_t address, uint64_t bytes, bool exact)
{
    GPROF_KEEP_ERRNO;
    gprof_lock(GPROF_LOCK_OPENCL);
    gprof_cl_allocation *found = find_locked(address, bytes);
    const bool ends = found && (!exact || found->event.address == address);
    if (ends) {
        tdelete(found, &tree, compare);
    }
    gprof_unlock(GPROF_LOCK_OPENCL);
    if (ends && found->is_counted) {
        gprof_cl_report_free(&found->event);
    }
    free(ends ? found : NULL);
    return ends;
}

void gprof_cl_pointer_freed(const void *pointer)
{
    forget((uintptr_t)pointer, 1, true);
}

void gprof_cl_pointer_allocated(const gprof_memory_event *event, bool is_usm)
{
    gprof_thread *thread = gprof_cl_host_thread();
    /* Whatever lay here went with its context. */
    while (forget(event->address, event->bytes, false)) {
    }
    gprof_cl_allocation *allocation = malloc(sizeof *allocation);
    gprof_cl_allocation **node = NULL;
    if (allocation) {
        *allocation = (gprof_cl_allocation){*event, is_usm, thread};
        gprof_lock(GPROF_LOCK_OPENCL);
        node = tsearch(allocation, &tree, compare);
        gprof_unlock(GPROF_LOCK_OPENCL);
    }
    if (!node) {
        free(allocation);
        gprof_cl_miss_memory();
    } else if (thread) {
        gprof_cl_report_alloc(thread, event);
    }
}
