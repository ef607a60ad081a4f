/* The hooks that allocate and free SVM and Intel's USM. */
#include "backends/opencl/memory.h"
#include "backends/opencl/objects/object.h"

#include "core/base/error.h"

typedef struct sort {
    gprof_lazy_name name;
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
    const gprof_memory_event event = {
        .address = (uintptr_t)pointer,
        .bytes = size,
        .context = context->id,
        .backend = gprof_cl.name,
        .name = gprof_lazy_entry(&of->name),
        .device = owner ? owner->entry : context->device,
        .flags = of->flags,
        .is_pointer = true,
    };
    gprof_cl_pointer_allocated(&event, of->is_usm);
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
