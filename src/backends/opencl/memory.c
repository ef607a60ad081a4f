#include "backends/opencl/memory.h"

#include "core/device/allocations.h"

static _Atomic size_t allocations;

void gprof_cl_report_alloc(gprof_thread *thread, const gprof_memory_event *event)
{
    allocations++;
    gprof_raise_alloc(thread, event);
}

void gprof_cl_report_free(const gprof_memory_event *event)
{
    allocations--;
    gprof_raise_free(gprof_thread_self(), event);
}

bool gprof_cl_has_allocations(void)
{
    return allocations != 0;
}

static gprof_allocations pointers = {.record_size = sizeof(gprof_cl_allocation)};

bool gprof_cl_find_allocation(const void *pointer, gprof_cl_allocation *allocation)
{
    return gprof_allocations_find(&pointers, (uintptr_t)pointer, 1, allocation);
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

static void forget(uint64_t address)
{
    gprof_cl_allocation gone;
    if (gprof_allocations_take(&pointers, address, &gone) && gone.is_counted) {
        gprof_cl_report_free(&gone.event);
    }
}

void gprof_cl_pointer_freed(const void *pointer)
{
    forget((uintptr_t)pointer);
}

void gprof_cl_pointer_allocated(const gprof_memory_event *event, bool is_usm)
{
    /* Whatever lay here went with its context. */
    gprof_cl_allocation old;
    while (gprof_allocations_find(&pointers, event->address, event->bytes, &old)) {
        forget(old.event.address);
    }
    gprof_thread *thread = gprof_host_thread();
    if (!gprof_allocations_put(&pointers, &(gprof_cl_allocation){*event, is_usm, thread})) {
        gprof_cl_miss_memory();
    } else if (thread) {
        gprof_cl_report_alloc(thread, event);
    }
}
