/* Every enqueue function but the launches and command buffers. */
#include "backends/opencl/commands/command.h"

#include "backends/opencl/objects/buffer.h"
#include "core/base/error.h"

/* Intel's extension, whose names older headers lack. */
enum {
    COMMAND_MEMFILL = 0x4204,
    COMMAND_MEMCPY = 0x4205,
    COMMAND_MIGRATEMEM = 0x4206,
    COMMAND_MEMADVISE = 0x4207
};

static uint64_t volume(const size_t *region)
{
    return region ? (uint64_t)region[0] * region[1] * region[2] : 0;
}

static uint64_t image_bytes(cl_command_queue queue, cl_mem image, const size_t *region)
{
    GPROF_KEEP_ERRNO;
    size_t element = 0;
    if (image) {
        (void)GPROF_CL_ASK(gprof_cl_real(queue)->clGetImageInfo, &element, image,
                           CL_IMAGE_ELEMENT_SIZE);
    }
    return element * volume(region);
}

static uint64_t objects_bytes(cl_uint count, const cl_mem *objects)
{
    uint64_t bytes = 0;
    for (cl_uint i = 0; objects && i < count; i++) {
        const gprof_cl_memory *memory = gprof_cl_find(&gprof_cl_memory_type, objects[i]);
        bytes += memory ? memory->bytes : 0;
    }
    return bytes;
}

/* A size of 0 is the whole allocation. */
static uint64_t pointers_bytes(cl_uint count, const void **pointers, const size_t *sizes)
{
    uint64_t bytes = 0;
    for (cl_uint i = 0; pointers && i < count; i++) {
        gprof_cl_allocation allocation;
        if (sizes && sizes[i] != 0) {
            bytes += sizes[i];
        } else if (gprof_cl_find_allocation(pointers[i], &allocation)) {
            bytes += allocation.event.bytes;
        }
    }
    return bytes;
}

static gprof_direction map_direction(cl_map_flags flags)
{
    return flags & CL_MAP_READ ? GPROF_DIRECTION_TO_HOST : GPROF_DIRECTION_TO_DEVICE;
}

static gprof_direction migration_direction(cl_mem_migration_flags flags)
{
    return flags & CL_MIGRATE_MEM_OBJECT_HOST ? GPROF_DIRECTION_TO_HOST : GPROF_DIRECTION_TO_DEVICE;
}

/* X(function, kind, type, direction, bytes, its parameters between the queue and the wait list,
 *   their names) */
/* clang-format off */
#define NOWHERE GPROF_DIRECTION_NONE
#define TO_HOST GPROF_DIRECTION_TO_HOST
#define TO_DEVICE GPROF_DIRECTION_TO_DEVICE
#define ON_DEVICE GPROF_DIRECTION_ON_DEVICE
#define RECTS const size_t *origin1, const size_t *origin2, const size_t *region, \
    size_t row1, size_t slice1, size_t row2, size_t slice2
#define RECT_NAMES origin1, origin2, region, row1, slice1, row2, slice2
#define OBJECTS (cl_uint count, const cl_mem *objects)

/* These have a parameter named `blocking`. */
#define MAY_BLOCK(X) \
    X(clEnqueueReadBuffer, COPY, CL_COMMAND_READ_BUFFER, TO_HOST, size, \
      (cl_mem buffer, cl_bool blocking, size_t offset, size_t size, void *host), \
      (buffer, blocking, offset, size, host)) \
    X(clEnqueueWriteBuffer, COPY, CL_COMMAND_WRITE_BUFFER, TO_DEVICE, size, \
      (cl_mem buffer, cl_bool blocking, size_t offset, size_t size, const void *host), \
      (buffer, blocking, offset, size, host)) \
    X(clEnqueueReadBufferRect, COPY, CL_COMMAND_READ_BUFFER_RECT, TO_HOST, volume(region), \
      (cl_mem buffer, cl_bool blocking, RECTS, void *host), (buffer, blocking, RECT_NAMES, host)) \
    X(clEnqueueWriteBufferRect, COPY, CL_COMMAND_WRITE_BUFFER_RECT, TO_DEVICE, volume(region), \
      (cl_mem buffer, cl_bool blocking, RECTS, const void *host), \
      (buffer, blocking, RECT_NAMES, host)) \
    X(clEnqueueReadImage, COPY, CL_COMMAND_READ_IMAGE, TO_HOST, image_bytes(queue, image, region), \
      (cl_mem image, cl_bool blocking, const size_t *origin, const size_t *region, size_t row, \
       size_t slice, void *host), \
      (image, blocking, origin, region, row, slice, host)) \
    X(clEnqueueWriteImage, COPY, CL_COMMAND_WRITE_IMAGE, TO_DEVICE, \
      image_bytes(queue, image, region), \
      (cl_mem image, cl_bool blocking, const size_t *origin, const size_t *region, size_t row, \
       size_t slice, const void *host), \
      (image, blocking, origin, region, row, slice, host)) \
    X(clEnqueueSVMMemcpy, COPY, CL_COMMAND_SVM_MEMCPY, gprof_cl_copy_direction(to, from), size, \
      (cl_bool blocking, void *to, const void *from, size_t size), (blocking, to, from, size)) \
    X(clEnqueueMemcpyINTEL, COPY, COMMAND_MEMCPY, gprof_cl_copy_direction(to, from), size, \
      (cl_bool blocking, void *to, const void *from, size_t size), (blocking, to, from, size)) \
    X(clEnqueueSVMMap, COPY, CL_COMMAND_SVM_MAP, map_direction(flags), size, \
      (cl_bool blocking, cl_map_flags flags, void *pointer, size_t size), \
      (blocking, flags, pointer, size))

#define NEVER_BLOCK(X) \
    X(clEnqueueCopyBuffer, COPY, CL_COMMAND_COPY_BUFFER, ON_DEVICE, size, \
      (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size), \
      (from, to, from_offset, to_offset, size)) \
    X(clEnqueueCopyBufferRect, COPY, CL_COMMAND_COPY_BUFFER_RECT, ON_DEVICE, volume(region), \
      (cl_mem from, cl_mem to, RECTS), (from, to, RECT_NAMES)) \
    X(clEnqueueCopyImage, COPY, CL_COMMAND_COPY_IMAGE, ON_DEVICE, \
      image_bytes(queue, from, region), \
      (cl_mem from, cl_mem to, const size_t *origin1, const size_t *origin2, const size_t *region), \
      (from, to, origin1, origin2, region)) \
    X(clEnqueueCopyImageToBuffer, COPY, CL_COMMAND_COPY_IMAGE_TO_BUFFER, ON_DEVICE, \
      image_bytes(queue, from, region), \
      (cl_mem from, cl_mem to, const size_t *origin, const size_t *region, size_t offset), \
      (from, to, origin, region, offset)) \
    X(clEnqueueCopyBufferToImage, COPY, CL_COMMAND_COPY_BUFFER_TO_IMAGE, ON_DEVICE, \
      image_bytes(queue, to, region), \
      (cl_mem from, cl_mem to, size_t offset, const size_t *origin, const size_t *region), \
      (from, to, offset, origin, region)) \
    X(clEnqueueFillBuffer, COPY, CL_COMMAND_FILL_BUFFER, NOWHERE, size, \
      (cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset, size_t size), \
      (buffer, pattern, pattern_size, offset, size)) \
    X(clEnqueueFillImage, COPY, CL_COMMAND_FILL_IMAGE, NOWHERE, image_bytes(queue, image, region), \
      (cl_mem image, const void *colour, const size_t *origin, const size_t *region), \
      (image, colour, origin, region)) \
    X(clEnqueueUnmapMemObject, COPY, CL_COMMAND_UNMAP_MEM_OBJECT, NOWHERE, 0, \
      (cl_mem object, void *pointer), (object, pointer)) \
    X(clEnqueueMigrateMemObjects, COPY, CL_COMMAND_MIGRATE_MEM_OBJECTS, \
      migration_direction(flags), objects_bytes(count, objects), \
      (cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags), \
      (count, objects, flags)) \
    X(clEnqueueSVMMemFill, COPY, CL_COMMAND_SVM_MEMFILL, NOWHERE, size, \
      (void *pointer, const void *pattern, size_t pattern_size, size_t size), \
      (pointer, pattern, pattern_size, size)) \
    X(clEnqueueSVMUnmap, COPY, CL_COMMAND_SVM_UNMAP, NOWHERE, 0, (void *pointer), (pointer)) \
    X(clEnqueueSVMMigrateMem, COPY, CL_COMMAND_SVM_MIGRATE_MEM, migration_direction(flags), \
      pointers_bytes(count, pointers, sizes), \
      (cl_uint count, const void **pointers, const size_t *sizes, cl_mem_migration_flags flags), \
      (count, pointers, sizes, flags)) \
    X(clEnqueueMemFillINTEL, COPY, COMMAND_MEMFILL, NOWHERE, size, \
      (void *pointer, const void *pattern, size_t pattern_size, size_t size), \
      (pointer, pattern, pattern_size, size)) \
    X(clEnqueueMemsetINTEL, COPY, COMMAND_MEMFILL, NOWHERE, size, \
      (void *pointer, cl_int value, size_t size), (pointer, value, size)) \
    X(clEnqueueMigrateMemINTEL, COPY, COMMAND_MIGRATEMEM, migration_direction(flags), size, \
      (const void *pointer, size_t size, cl_mem_migration_flags flags), (pointer, size, flags)) \
    X(clEnqueueMemAdviseINTEL, COMMAND, COMMAND_MEMADVISE, NOWHERE, 0, \
      (const void *pointer, size_t size, cl_uint advice), (pointer, size, advice)) \
    X(clEnqueueNativeKernel, COMMAND, CL_COMMAND_NATIVE_KERNEL, NOWHERE, 0, \
      (gprof_cl_native_kernel kernel, void *arguments, size_t size, cl_uint count, \
       const cl_mem *objects, const void **places), \
      (kernel, arguments, size, count, objects, places)) \
    X(clEnqueueAcquireGLObjects, COMMAND, CL_COMMAND_ACQUIRE_GL_OBJECTS, NOWHERE, 0, OBJECTS, \
      (count, objects)) \
    X(clEnqueueReleaseGLObjects, COMMAND, CL_COMMAND_RELEASE_GL_OBJECTS, NOWHERE, 0, OBJECTS, \
      (count, objects)) \
    X(clEnqueueAcquireEGLObjectsKHR, COMMAND, CL_COMMAND_ACQUIRE_EGL_OBJECTS_KHR, NOWHERE, 0, \
      OBJECTS, (count, objects)) \
    X(clEnqueueReleaseEGLObjectsKHR, COMMAND, CL_COMMAND_RELEASE_EGL_OBJECTS_KHR, NOWHERE, 0, \
      OBJECTS, (count, objects))

/* These give a pointer, and their status through a last parameter. */
#define MAPS(X) \
    X(clEnqueueMapBuffer, COPY, CL_COMMAND_MAP_BUFFER, map_direction(flags), size, \
      (cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset, size_t size), \
      (buffer, blocking, flags, offset, size)) \
    X(clEnqueueMapImage, COPY, CL_COMMAND_MAP_IMAGE, map_direction(flags), \
      image_bytes(queue, image, region), \
      (cl_mem image, cl_bool blocking, cl_map_flags flags, const size_t *origin, \
       const size_t *region, size_t *row, size_t *slice), \
      (image, blocking, flags, origin, region, row, slice))
/* clang-format on */

#define SUBMIT(function, kind, type, blocks, which_way, how_many)                       \
    static gprof_cl_sort sort = GPROF_CL_SORT(function, kind, type);                    \
    gprof_cl_command command;                                                           \
    if (gprof_cl_begin(&command, &sort, queue, blocks, wait_count, wait_list, event)) { \
        command.event.direction = which_way;                                            \
        command.event.bytes = how_many;                                                 \
    }                                                                                   \
    gprof_cl_submit(&command)

#define DEFINE_HOOK(blocks, function, kind, type, direction, bytes, parameters, names)      \
    static cl_int hook_##function(cl_command_queue queue, GPROF_CL_UNPACK parameters,       \
                                  GPROF_CL_EVENTS)                                          \
    {                                                                                       \
        SUBMIT(function, kind, type, blocks, direction, bytes);                             \
        return gprof_cl_end(&command,                                                       \
                            gprof_cl_real(queue)->function(queue, GPROF_CL_UNPACK names,    \
                                                           GPROF_CL_PASS_EVENTS(command))); \
    }
#define DEFINE_BLOCKING(...) DEFINE_HOOK(blocking, __VA_ARGS__)
#define DEFINE_PLAIN(...) DEFINE_HOOK(false, __VA_ARGS__)
MAY_BLOCK(DEFINE_BLOCKING)
NEVER_BLOCK(DEFINE_PLAIN)

#define DEFINE_MAP(function, kind, type, direction, bytes, parameters, names)                 \
    static void *hook_##function(cl_command_queue queue, GPROF_CL_UNPACK parameters,          \
                                 GPROF_CL_EVENTS, cl_int *error)                              \
    {                                                                                         \
        SUBMIT(function, kind, type, blocking, direction, bytes);                             \
        cl_int status = CL_SUCCESS;                                                           \
        cl_int *answer = error ? error : &status;                                             \
        void *mapped = gprof_cl_real(queue)->function(queue, GPROF_CL_UNPACK names,           \
                                                      GPROF_CL_PASS_EVENTS(command), answer); \
        gprof_cl_end(&command, *answer);                                                      \
        return mapped;                                                                        \
    }
MAPS(DEFINE_MAP)

static cl_int marker_with_list(cl_command_queue queue, GPROF_CL_EVENTS)
{
    SUBMIT(clEnqueueMarkerWithWaitList, COMMAND, CL_COMMAND_MARKER, false, NOWHERE, 0);
    return gprof_cl_end(&command, gprof_cl_real(queue)->clEnqueueMarkerWithWaitList(
                                      queue, GPROF_CL_PASS_EVENTS(command)));
}

static cl_int barrier_with_list(cl_command_queue queue, GPROF_CL_EVENTS)
{
    SUBMIT(clEnqueueBarrierWithWaitList, COMMAND, CL_COMMAND_BARRIER, false, NOWHERE, 0);
    return gprof_cl_end(&command, gprof_cl_real(queue)->clEnqueueBarrierWithWaitList(
                                      queue, GPROF_CL_PASS_EVENTS(command)));
}

/* A host's own function frees through clSVMFree. Without one, the free counts from here, since the
 * driver does not say when it happens. */
static cl_int svm_free(cl_command_queue queue, cl_uint count, void **pointers,
                       gprof_cl_svm_callback free_them, void *user, GPROF_CL_EVENTS)
{
    SUBMIT(clEnqueueSVMFree, COMMAND, CL_COMMAND_SVM_FREE, false, NOWHERE, 0);
    const cl_int status = gprof_cl_real(queue)->clEnqueueSVMFree(
        queue, count, pointers, free_them, user, GPROF_CL_PASS_EVENTS(command));
    for (cl_uint i = 0; status == CL_SUCCESS && !free_them && i < count; i++) {
        gprof_cl_pointer_freed(pointers[i]);
    }
    return gprof_cl_end(&command, status);
}

/* For the OpenCL 1.0 functions to which no event can be added. */
static void submit_as_given(gprof_cl_command *command, gprof_cl_sort *sort, cl_command_queue queue,
                            GPROF_CL_EVENTS)
{
    if (gprof_cl_begin(command, sort, queue, false, wait_count, wait_list, event) && !event) {
        command->event.can_time = false;
    }
    gprof_cl_submit(command);
}

static cl_int marker(cl_command_queue queue, cl_event *event)
{
    static gprof_cl_sort sort = GPROF_CL_SORT(clEnqueueMarker, COMMAND, CL_COMMAND_MARKER);
    gprof_cl_command command;
    submit_as_given(&command, &sort, queue, 0, NULL, event);
    return gprof_cl_end(&command, gprof_cl_real(queue)->clEnqueueMarker(queue, event));
}

static cl_int barrier(cl_command_queue queue)
{
    static gprof_cl_sort sort = GPROF_CL_SORT(clEnqueueBarrier, COMMAND, CL_COMMAND_BARRIER);
    gprof_cl_command command;
    submit_as_given(&command, &sort, queue, 0, NULL, NULL);
    return gprof_cl_end(&command, gprof_cl_real(queue)->clEnqueueBarrier(queue));
}

static cl_int wait_for_events(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    static gprof_cl_sort sort = GPROF_CL_SORT(clEnqueueWaitForEvents, COMMAND, CL_COMMAND_BARRIER);
    gprof_cl_command command;
    submit_as_given(&command, &sort, queue, count, events, NULL);
    return gprof_cl_end(&command,
                        gprof_cl_real(queue)->clEnqueueWaitForEvents(queue, count, events));
}

/* A blocking transfer is also a wait, which retires what was recorded before the switches went off.
 */
#define LIST_BLOCKING(function, ...)         \
    GPROF_CL_HOOK(function, hook_##function, \
                  GPROF_CL_ENQUEUES | GPROF_NEED_STALLS | GPROF_CL_DRAINING),
#define LIST_PLAIN(function, ...) GPROF_CL_HOOK(function, hook_##function, GPROF_CL_ENQUEUES),

const gprof_cl_hook gprof_cl_transfer_hooks[] = {
    GPROF_CL_HOOK(clEnqueueMarkerWithWaitList, marker_with_list, GPROF_CL_ENQUEUES),
    GPROF_CL_HOOK(clEnqueueBarrierWithWaitList, barrier_with_list, GPROF_CL_ENQUEUES),
    GPROF_CL_HOOK(clEnqueueMarker, marker, GPROF_CL_ENQUEUES),
    GPROF_CL_HOOK(clEnqueueBarrier, barrier, GPROF_CL_ENQUEUES),
    GPROF_CL_HOOK(clEnqueueWaitForEvents, wait_for_events, GPROF_CL_ENQUEUES),
    GPROF_CL_HOOK(clEnqueueSVMFree, svm_free, GPROF_CL_ALWAYS),
    MAY_BLOCK(LIST_BLOCKING) MAPS(LIST_BLOCKING) NEVER_BLOCK(LIST_PLAIN){0},
};
