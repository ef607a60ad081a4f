#include "backends/opencl/objects/buffer.h"

#include "backends/opencl/objects/queue.h"
#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/base/lock.h"

#include <stdlib.h>
#include <utlist.h>

/* An allocation that the host has released, and that the driver still holds. */
typedef struct released {
    gprof_memory_event event;
    uintptr_t releaser;
    struct released *next;
} released;

static gprof_handle_map released_by_handle;

/* Callbacks under way. What they have taken from the map is not yet in the trace. */
static _Atomic uint32_t destructions;

static void CL_CALLBACK on_destruction(cl_mem handle, void *unused)
{
    (void)unused;
    GPROF_KEEP_ERRNO;
    destructions++;
    released *memory = gprof_handle_map_remove(&released_by_handle, (uintptr_t)handle);
    gprof_thread *thread = memory ? gprof_thread_self() : NULL;
    if (thread) {
        const bool is_drivers_thread = memory->releaser != gprof_thread_pointer();
        thread->stream.may_not_wait += is_drivers_thread;
        gprof_cl_report_free(&memory->event);
        thread->stream.may_not_wait -= is_drivers_thread;
    }
    free(memory);
    destructions--;
}

/* It polls, so that a destruction costs no system call. The deadline is for a host's subscriber
 * that exits from inside one. */
static void await_destructions(void)
{
    const uint64_t deadline = gprof_now_ns() + GPROF_SECOND;
    for (uint32_t seen; (seen = destructions) != 0 && gprof_now_ns() < deadline;) {
        gprof_await(&destructions, seen, gprof_now_ns() + GPROF_MS);
    }
}

void gprof_cl_memory_forked(void)
{
    destructions = 0;
}

/* One that still has an id is held by a sub-buffer or an image that the host has. */
static bool collect_released(uint64_t handle, void *object, void *list)
{
    if (GPROF_CL_OBJECT_ID((cl_mem)(uintptr_t)handle) != 0) {
        return true;
    }
    LL_PREPEND(*(released **)list, (released *)object);
    return false;
}

void gprof_cl_report_released(void)
{
    released *list = NULL;
    gprof_handle_map_sweep(&released_by_handle, collect_released, &list);
    for (released *memory = list, *next; memory; memory = next) {
        next = memory->next;
        gprof_cl_report_free(&memory->event);
        free(memory);
    }
    await_destructions();
}

GPROF_CL_COUNTER(clGetMemObjectInfo, CL_MEM_REFERENCE_COUNT)

static bool await_destruction(const gprof_cl_memory *memory)
{
    const __auto_type watch = memory->object.real->clSetMemObjectDestructorCallback;
    released *record = watch ? malloc(sizeof *record) : NULL;
    if (!record) {
        return false;
    }
    *record = (released){memory->counted, gprof_thread_pointer(), NULL};
    if (gprof_handle_map_put(&released_by_handle, record->event.address, record, 1, NULL)) {
        if (watch(memory->object.handle, on_destruction, NULL) == CL_SUCCESS) {
            return true;
        }
        gprof_handle_map_remove(&released_by_handle, record->event.address);
    }
    free(record);
    return false;
}

/* A destructor callback tells the real end. It is set only where something else may hold the
 * object, since some drivers put off destruction until a thread of theirs has run the callback. */
static void abandon(gprof_cl_object *object)
{
    gprof_cl_memory *memory = (gprof_cl_memory *)object;
    if (memory->counted.address == 0) {
        return;
    }
    const bool may_live_on =
        gprof_cl.running &&
        (object->holds > 1 || gprof_cl_queues_busy() ||
         gprof_cl_driver_of(object->handle)->counts_host_only || count_references(object) > 1);
    if (!may_live_on || !await_destruction(memory)) {
        gprof_cl_report_free(&memory->counted);
    }
    memory->counted.address = 0;
}

static void find_storage(gprof_cl_memory *memory)
{
    const __auto_type ask = memory->object.real->clGetMemObjectInfo;
    cl_mem handle = memory->object.handle;
    memory->allocation = (uintptr_t)handle;
    cl_mem owner = NULL;
    void *pointer = NULL;
    gprof_cl_allocation allocation;
    if (GPROF_CL_ASK(ask, &owner, handle, CL_MEM_ASSOCIATED_MEMOBJECT) && owner) {
        const gprof_cl_memory *parent =
            gprof_cl_set_parent(&memory->object, &gprof_cl_memory_type, owner);
        size_t offset = 0;
        (void)GPROF_CL_ASK(ask, &offset, handle, CL_MEM_OFFSET);
        memory->allocation = parent ? parent->allocation : (uintptr_t)owner;
        memory->offset = offset + (parent ? parent->offset : 0);
    } else if ((memory->flags & CL_MEM_USE_HOST_PTR) &&
               GPROF_CL_ASK(ask, &pointer, handle, CL_MEM_HOST_PTR) &&
               gprof_cl_find_allocation(pointer, &allocation)) {
        memory->allocation = allocation.event.address;
        memory->offset = (uintptr_t)pointer - allocation.event.address;
    }
}

static bool describe(gprof_cl_object *object)
{
    gprof_cl_memory *memory = (gprof_cl_memory *)object;
    const __auto_type ask = object->real->clGetMemObjectInfo;
    cl_context context = NULL;
    size_t bytes = 0;
    if (!GPROF_CL_ASK(ask, &context, object->handle, CL_MEM_CONTEXT) ||
        !GPROF_CL_ASK(ask, &memory->type, object->handle, CL_MEM_TYPE) ||
        !GPROF_CL_ASK(ask, &memory->flags, object->handle, CL_MEM_FLAGS) ||
        !GPROF_CL_ASK(ask, &bytes, object->handle, CL_MEM_SIZE)) {
        return false;
    }
    memory->bytes = bytes;
    find_storage(memory);
    static gprof_lazy_name buffer = {.text = "buffer"};
    static gprof_lazy_name sub_buffer = {.text = "sub-buffer"};
    static gprof_lazy_name image = {.text = "image"};
    static gprof_lazy_name pipe = {.text = "pipe"};
    object->name = gprof_lazy_entry(gprof_cl_is_image(memory)            ? &image
                                    : memory->type == CL_MEM_OBJECT_PIPE ? &pipe
                                    : object->parent                     ? &sub_buffer
                                                                         : &buffer);
    return object->parent || gprof_cl_set_parent(object, &gprof_cl_context_type, context);
}

gprof_cl_type gprof_cl_memory_type = {
    .name.text = "buffer",
    .size = sizeof(gprof_cl_memory),
    .describe = describe,
    .count_references = count_references,
    .abandon = abandon,
};

static cl_mem allocated(cl_mem handle)
{
    gprof_cl_memory *memory = gprof_cl_created(&gprof_cl_memory_type, handle);
    gprof_thread *thread = gprof_host_thread();
    if (handle && !memory) {
        gprof_cl_miss_memory();
    } else if (memory && thread && memory->allocation == (uintptr_t)handle) {
        const bool on_host = memory->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
        memory->counted = (gprof_memory_event){
            .address = (uintptr_t)handle,
            .bytes = memory->bytes,
            .context = memory->object.parent->id,
            .backend = gprof_cl.name,
            .name = memory->object.name,
            .device = memory->object.device,
            .flags = on_host ? GPROF_FLAG_HOST_MEMORY : 0,
        };
        gprof_cl_report_alloc(thread, &memory->counted);
    }
    return handle;
}

/* X(function, its parameters between the context and the error code, their names) */
/* clang-format off */
#define ALLOCATORS(X) \
    X(clCreateBuffer, (cl_mem_flags flags, size_t size, void *host), (flags, size, host)) \
    X(clCreateBufferWithProperties, \
      (const cl_mem_properties *list, cl_mem_flags flags, size_t size, void *host), \
      (list, flags, size, host)) \
    X(clCreateBufferWithPropertiesINTEL, \
      (const cl_mem_properties *list, cl_mem_flags flags, size_t size, void *host), \
      (list, flags, size, host)) \
    X(clCreateImage, \
      (cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *desc, void *host), \
      (flags, format, desc, host)) \
    X(clCreateImageWithProperties, \
      (const cl_mem_properties *list, cl_mem_flags flags, const cl_image_format *format, \
       const cl_image_desc *desc, void *host), \
      (list, flags, format, desc, host)) \
    X(clCreateImage2D, \
      (cl_mem_flags flags, const cl_image_format *format, size_t width, size_t height, \
       size_t row_pitch, void *host), \
      (flags, format, width, height, row_pitch, host)) \
    X(clCreateImage3D, \
      (cl_mem_flags flags, const cl_image_format *format, size_t width, size_t height, \
       size_t depth, size_t row_pitch, size_t slice_pitch, void *host), \
      (flags, format, width, height, depth, row_pitch, slice_pitch, host)) \
    X(clCreatePipe, \
      (cl_mem_flags flags, cl_uint packet_size, cl_uint packets, const cl_pipe_properties *list), \
      (flags, packet_size, packets, list))

/* The same, for objects whose storage is a graphics API's, and so is not counted. */
#define SHARERS(X) \
    X(clCreateFromGLBuffer, (cl_mem_flags flags, cl_GLuint name), (flags, name)) \
    X(clCreateFromGLRenderbuffer, (cl_mem_flags flags, cl_GLuint name), (flags, name)) \
    X(clCreateFromGLTexture, TEXTURE, (flags, target, level, name)) \
    X(clCreateFromGLTexture2D, TEXTURE, (flags, target, level, name)) \
    X(clCreateFromGLTexture3D, TEXTURE, (flags, target, level, name)) \
    X(clCreateFromEGLImageKHR, \
      (void *display, void *image, cl_mem_flags flags, const intptr_t *list), \
      (display, image, flags, list))
#define TEXTURE (cl_mem_flags flags, cl_GLenum target, cl_GLint level, cl_GLuint name)
/* clang-format on */

#define DEFINE_ALLOCATOR(function, parameters, names)                                            \
    static cl_mem hook_##function(cl_context context, GPROF_CL_UNPACK parameters, cl_int *error) \
    {                                                                                            \
        return allocated(GPROF_CL_STALLING(GPROF_STALL_ALLOCATION, function, context,            \
                                           GPROF_CL_UNPACK names, error));                       \
    }
ALLOCATORS(DEFINE_ALLOCATOR)

#define DEFINE_SHARER(function, parameters, names)                                               \
    static cl_mem hook_##function(cl_context context, GPROF_CL_UNPACK parameters, cl_int *error) \
    {                                                                                            \
        cl_mem handle = gprof_cl_real(context)->function(context, GPROF_CL_UNPACK names, error); \
        gprof_cl_created(&gprof_cl_memory_type, handle);                                         \
        return handle;                                                                           \
    }
SHARERS(DEFINE_SHARER)

static cl_mem create_sub_buffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *region, cl_int *error)
{
    cl_mem handle = gprof_cl_real(buffer)->clCreateSubBuffer(buffer, flags, type, region, error);
    gprof_cl_created(&gprof_cl_memory_type, handle);
    return handle;
}

#define LIST_HOOK(function, ...) GPROF_CL_HOOK(function, hook_##function, GPROF_CL_ALWAYS),
const gprof_cl_hook gprof_cl_memory_hooks[] = {
    GPROF_CL_HOOK(clCreateSubBuffer, create_sub_buffer, GPROF_CL_ALWAYS),
    ALLOCATORS(LIST_HOOK) SHARERS(LIST_HOOK){0},
};
