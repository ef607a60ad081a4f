/* SVM and Intel's USM, kept in a tree so that a pointer into one finds it. */
#include "backends/opencl/objects/buffer.h"

#include "core/base/error.h"
#include "core/base/lock.h"

#include <search.h>
#include <stdlib.h>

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

typedef struct sort {
    gprof_cl_name name;
    bool is_usm;
    uint32_t flags;
} sort;

static void *allocated(void *pointer, sort *of, cl_context handle, cl_device_id device, size_t size)
{
    GPROF_KEEP_ERRNO;
    const gprof_cl_object *context = pointer ? gprof_cl_get(&gprof_cl_context_type, handle) : NULL;
    if (!context || size == 0) {
        return pointer;
    }
    const gprof_cl_device *owner = device ? gprof_cl_device_of(context->real, device) : NULL;
    gprof_thread *thread = gprof_cl_host_thread();
    const gprof_memory_event event = {
        .address = (uintptr_t)pointer,
        .bytes = size,
        .context = context->id,
        .backend = gprof_cl.name,
        .name = gprof_cl_entry(&of->name),
        .device = owner ? owner->entry : context->device,
        .flags = of->flags,
        .is_pointer = true,
    };
    /* Whatever lay here went with its context. */
    while (forget(event.address, size, false)) {
    }
    gprof_cl_allocation *allocation = malloc(sizeof *allocation);
    gprof_cl_allocation **node = NULL;
    if (allocation) {
        *allocation = (gprof_cl_allocation){event, of->is_usm, thread};
        gprof_lock(GPROF_LOCK_OPENCL);
        node = tsearch(allocation, &tree, compare);
        gprof_unlock(GPROF_LOCK_OPENCL);
    }
    if (!node) {
        free(allocation);
        gprof_cl_miss_memory();
    } else if (thread) {
        gprof_cl_report_alloc(thread, &event);
    }
    return pointer;
}

#define ALLOCATE(function, ...) GPROF_CL_STALLING(GPROF_STALL_ALLOCATION, function, __VA_ARGS__)

static void *svm_alloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    static sort svm = {.name.text = "svm"};
    return allocated(ALLOCATE(clSVMAlloc, context, flags, size, alignment), &svm, context, NULL,
                     size);
}

static void *host_alloc(cl_context context, const cl_ulong *list, size_t size, cl_uint alignment,
                        cl_int *error)
{
    static sort usm = {.name.text = "usm_host", .is_usm = true, .flags = GPROF_FLAG_HOST_MEMORY};
    return allocated(ALLOCATE(clHostMemAllocINTEL, context, list, size, alignment, error), &usm,
                     context, NULL, size);
}

static void *device_alloc(cl_context context, cl_device_id device, const cl_ulong *list,
                          size_t size, cl_uint alignment, cl_int *error)
{
    static sort usm = {.name.text = "usm_device", .is_usm = true};
    return allocated(ALLOCATE(clDeviceMemAllocINTEL, context, device, list, size, alignment, error),
                     &usm, context, device, size);
}

static void *shared_alloc(cl_context context, cl_device_id device, const cl_ulong *list,
                          size_t size, cl_uint alignment, cl_int *error)
{
    static sort usm = {.name.text = "usm_shared", .is_usm = true};
    return allocated(ALLOCATE(clSharedMemAllocINTEL, context, device, list, size, alignment, error),
                     &usm, context, device, size);
}

/* A driver frees nothing for a context that does not own the pointer. */
static void freeing(cl_context context, const void *pointer)
{
    gprof_cl_allocation allocation;
    if (gprof_cl_find_allocation(pointer, &allocation) &&
        allocation.event.context == GPROF_CL_OBJECT_ID(context)) {
        gprof_cl_pointer_freed(pointer);
    }
}

static void svm_free(cl_context context, void *pointer)
{
    freeing(context, pointer);
    gprof_cl_real(context)->clSVMFree(context, pointer);
}

static cl_int usm_free(cl_context context, void *pointer)
{
    freeing(context, pointer);
    return gprof_cl_real(context)->clMemFreeINTEL(context, pointer);
}

static cl_int usm_blocking_free(cl_context context, void *pointer)
{
    freeing(context, pointer);
    return GPROF_CL_STALLING(GPROF_STALL_WAIT, clMemBlockingFreeINTEL, context, pointer);
}

const gprof_cl_hook gprof_cl_pointer_hooks[] = {
    GPROF_CL_HOOK(clSVMAlloc, svm_alloc, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clSVMFree, svm_free, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clHostMemAllocINTEL, host_alloc, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clDeviceMemAllocINTEL, device_alloc, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clSharedMemAllocINTEL, shared_alloc, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clMemFreeINTEL, usm_free, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clMemBlockingFreeINTEL, usm_blocking_free, GPROF_CL_ALWAYS),
    {0},
};
