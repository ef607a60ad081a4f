/* Each enqueue, events, and command buffers. */
#include "backends/opencl/calls/table.h"
#include "calls/hosts/every_function.h"

#include <string.h>

static const size_t origin[3] = {0, 0, 0};
static const size_t rows[3] = {16, 2, 1};
static const size_t pixels[3] = {4, 4, 1};
static const float color[4] = {1, 2, 3, 4};
static const uint32_t pattern = 0x40000000;
static float host[64];

#define ROWS "region=[16, 2, 1]"
#define PIXELS "region=[4, 4, 1]"

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *user)
{
    (void)event;
    (void)status;
    (void)user;
}

static void CL_CALLBACK native(void *arguments)
{
    (void)arguments;
}

static void read_back(const world *all, int index)
{
    const cl_int status = clEnqueueReadBuffer(all->cl.queue, all->buffers[index], CL_TRUE, 0,
                                              sizeof host, host, 0, NULL, NULL);
    output(host, sizeof host);
    report("clEnqueueReadBuffer", status,
           "command_queue=%p, buffer=%p, blocking_read=CL_TRUE, offset=0, size=256, "
           "ptr=%p, " NO_EVENTS,
           P(all->cl.queue), P(all->buffers[index]), P(host));
}

static void buffers(const world *all)
{
    cl_command_queue queue = all->cl.queue;
    cl_mem a = all->buffers[0];
    cl_mem b = all->buffers[1];
    CALL(clEnqueueFillBuffer(queue, b, &pattern, 4, 0, 256, 0, NULL, NULL),
         "~pattern=0x40000000, pattern_size=4, offset=0, size=256, " NO_EVENTS);
    CALL(clEnqueueWriteBuffer(queue, a, CL_FALSE, 16, 16, color, 0, NULL, NULL),
         "~blocking_write=CL_FALSE, offset=16, size=16, ptr=%p, ~", P(color));
    CALL(clEnqueueCopyBuffer(queue, a, b, 16, 64, 8, 0, NULL, NULL),
         "~src_buffer=%p, dst_buffer=%p, src_offset=16, dst_offset=64, size=8, ~", P(a), P(b));
    CALL(clEnqueueWriteBufferRect(queue, a, CL_TRUE, origin, origin, rows, 32, 0, 16, 0, host, 0,
                                  NULL, NULL),
         "~buffer_origin=[0, 0, 0], host_origin=[0, 0, 0], " ROWS
         ", buffer_row_pitch=32, buffer_slice_pitch=0, host_row_pitch=16, ~");
    CALL(clEnqueueCopyBufferRect(queue, a, b, origin, origin, rows, 32, 0, 64, 0, 0, NULL, NULL),
         "~" ROWS ", src_row_pitch=32, src_slice_pitch=0, dst_row_pitch=64, ~");
    CALL(clEnqueueReadBufferRect(queue, b, CL_TRUE, origin, origin, rows, 0, 0, 0, 0, host, 0, NULL,
                                 NULL),
         "~" ROWS "~ptr=%p, " NO_EVENTS, P(host));
    MAKE(mapped,
         clEnqueueMapBuffer(queue, b, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 64, 0, NULL, NULL,
                            &error),
         "~blocking_map=CL_TRUE, map_flags=CL_MAP_READ|CL_MAP_WRITE, offset=0, size=64, "
         "~" SUCCEEDED);
    CALL(clEnqueueUnmapMemObject(queue, b, mapped, 0, NULL, NULL), "~mapped_ptr=%p, ~", mapped);
    CALL(clEnqueueMigrateMemObjects(queue, 2, all->buffers, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL,
                                    NULL),
         "~mem_objects=[%p, %p], flags=CL_MIGRATE_MEM_OBJECT_HOST, ~", P(a), P(b));
    read_back(all, 1);
}

static void images(const world *all)
{
    cl_command_queue queue = all->cl.queue;
    cl_mem a = all->images[0];
    cl_mem b = all->images[1];
    size_t pitch = 0;
    CALL(clEnqueueWriteImage(queue, b, CL_TRUE, origin, pixels, 0, 0, host, 0, NULL, NULL),
         "~origin=[0, 0, 0], " PIXELS ", input_row_pitch=0, ~");
    CALL(clEnqueueFillImage(queue, a, color, origin, pixels, 0, NULL, NULL),
         "~fill_color=%p, ~" PIXELS "~", P(color));
    CALL(clEnqueueCopyImage(queue, a, b, origin, origin, pixels, 0, NULL, NULL),
         "~src_image=%p, dst_image=%p, ~" PIXELS "~", P(a), P(b));
    CALL(clEnqueueCopyImageToBuffer(queue, b, all->buffers[1], origin, pixels, 0, 0, NULL, NULL),
         "~" PIXELS ", dst_offset=0, ~");
    CALL(clEnqueueCopyBufferToImage(queue, all->buffers[1], a, 0, origin, pixels, 0, NULL, NULL),
         "~src_offset=0, dst_origin=[0, 0, 0], " PIXELS "~");
    CALL(clEnqueueReadImage(queue, a, CL_TRUE, origin, pixels, 0, 0, host, 0, NULL, NULL),
         "~blocking_read=CL_TRUE, ~" PIXELS "~");
    MAKE(mapped,
         clEnqueueMapImage(queue, a, CL_TRUE, CL_MAP_READ, origin, pixels, &pitch, NULL, 0, NULL,
                           NULL, &error),
         "~" PIXELS ", image_row_pitch=64, image_slice_pitch=NULL, ~" SUCCEEDED);
    CALL(clEnqueueUnmapMemObject(queue, a, mapped, 0, NULL, NULL), "~memobj=%p, ~", P(a));
    read_back(all, 1);
}

static void shared_memory(const world *all)
{
    cl_command_queue queue = all->cl.queue;
    void *shared = clSVMAlloc(all->cl.context, CL_MEM_READ_WRITE, 64, 16);
    report("clSVMAlloc", CL_SUCCESS, "~size=64, alignment=16");
    CALL(clEnqueueSVMMemFill(queue, shared, &pattern, 4, 64, 0, NULL, NULL),
         "~svm_ptr=%p, pattern=0x40000000, pattern_size=4, size=64, ~", shared);
    CALL(clEnqueueSVMMemcpy(queue, CL_TRUE, host, shared, 64, 0, NULL, NULL),
         "~blocking_copy=CL_TRUE, dst_ptr=%p, src_ptr=%p, size=64, ~", P(host), shared);
    CALL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 64, 0, NULL, NULL),
         "~flags=CL_MAP_READ, svm_ptr=%p, size=64, ~", shared);
    CALL(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL), "~svm_ptr=%p, " NO_EVENTS, shared);
    CALL(clEnqueueSVMMigrateMem(queue, 1, (const void **)&shared, (size_t[]){64}, 0, 0, NULL, NULL),
         "~svm_pointers=[%p], sizes=[64], flags=0, ~", shared);
    CALL(clEnqueueSVMFree(queue, 1, &shared, NULL, NULL, 0, NULL, NULL),
         "~num_svm_pointers=1, svm_pointers=[%p], pfn_free_func=NULL, ~", shared);
    CALL(clFinish(queue), "command_queue=%p", P(queue));
}

static void launches_and_events(const world *all)
{
    cl_command_queue queue = all->cl.queue;
    const size_t global[2] = {16, 1};
    const size_t local[2] = {4, 1};
    const size_t uneven[1] = {8192};
    cl_event event = NULL;
    MAKE(gate, clCreateUserEvent(all->cl.context, &error), "context=%p, " SUCCEEDED,
         P(all->cl.context));
    CALL(clEnqueueNDRangeKernel(queue, all->kernel, 2, origin, global, local, 1, &gate, &event),
         "command_queue=%p, kernel=%p, work_dim=2, global_work_offset=[0, 0], "
         "global_work_size=[16, 1], "
         "local_work_size=[4, 1], num_events_in_wait_list=1, event_wait_list=[%p], event=%p",
         P(queue), P(all->kernel), P(gate), P(event));
    CALL(clEnqueueNDRangeKernel(queue, all->kernel, 1, NULL, uneven, uneven, 0, NULL, NULL),
         "~global_work_size=[8192], local_work_size=[8192], ~");
    CALL(clEnqueueNDRangeKernel(queue, all->kernel, 99, NULL, global, NULL, 0, NULL, NULL),
         "~work_dim=99, global_work_offset=NULL, global_work_size=%p, ~", P(global));
    ASK(clGetEventInfo, cl_uint, CL_EVENT_COMMAND_TYPE, "CL_COMMAND_NDRANGE_KERNEL", event);
    CALL(clSetEventCallback(event, CL_COMPLETE, on_event, host),
         "~command_exec_callback_type=CL_COMPLETE, pfn_notify=%p, user_data=%p", P(on_event),
         P(host));
    CALL(clSetUserEventStatus(gate, CL_COMPLETE), "event=%p, execution_status=CL_COMPLETE",
         P(gate));
    CALL(clFlush(queue), "command_queue=%p", P(queue));
    CALL(clWaitForEvents(1, &event), "num_events=1, event_list=[%p]", P(event));
    ASK(clGetEventInfo, cl_int, CL_EVENT_COMMAND_EXECUTION_STATUS, "CL_COMPLETE", event);
    cl_ulong stamp = 0;
    CALL(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof stamp, &stamp, NULL),
         "~param_value=%llu, ~", (unsigned long long)stamp);
    HOLD(Event, event, "event");

    cl_event earlier = event;
    CALL(clEnqueueMarkerWithWaitList(queue, 1, &earlier, &event), "~event_wait_list=[%p], event=%p",
         P(earlier), P(event));
    CALL(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL), "command_queue=%p, " NO_EVENTS,
         P(queue));
    CALL(clEnqueueTask(queue, all->kernel, 0, NULL, NULL), "~kernel=%p, " NO_EVENTS,
         P(all->kernel));
    CALL(clEnqueueNativeKernel(queue, native, host, 8, 0, NULL, NULL, 0, NULL, NULL),
         "~user_func=%p, args=%p, cb_args=8, num_mem_objects=0, ~", P(native), P(host));
    CALL(clEnqueueMarker(queue, &event), "command_queue=%p, event=%p", P(queue), P(event));
    CALL(clEnqueueBarrier(queue), "command_queue=%p", P(queue));
    read_back(all, 0);
}

/* The driver's function, in a variable that hides any declaration in the headers. */
#pragma GCC diagnostic ignored "-Wshadow"
#define LOAD(name) __auto_type name = (__typeof__(((gprof_cl_table *)0)->name))extension(all, #name)

static void command_buffers(const world *all)
{
    cl_command_queue queue = all->cl.queue;
    cl_mem a = all->buffers[0];
    cl_mem b = all->buffers[1];
    cl_mem image = all->images[0];
    cl_uint points[2] = {0};
    LOAD(clCreateCommandBufferKHR);
    MAKE(commands, clCreateCommandBufferKHR(1, &queue, NULL, &error),
         "num_queues=1, queues=[%p], properties=NULL, " SUCCEEDED, P(queue));
    LOAD(clCommandFillBufferKHR);
    CALL(clCommandFillBufferKHR(commands, NULL, a, &pattern, 4, 0, 256, 0, NULL, &points[0], NULL),
         "command_buffer=%p, command_queue=NULL, buffer=%p, pattern=0x40000000, ~sync_point=%u, "
         "mutable_handle=NULL",
         P(commands), P(a), points[0]);
    LOAD(clCommandNDRangeKernelKHR);
    CALL(clCommandNDRangeKernelKHR(commands, NULL, NULL, all->kernel, 1, NULL, (size_t[]){16},
                                   (size_t[]){4}, 1, points, &points[1], NULL),
         "~global_work_size=[16], local_work_size=[4], num_sync_points_in_wait_list=1, "
         "sync_point_wait_list=[%u], ~",
         points[0]);
    LOAD(clCommandBarrierWithWaitListKHR);
    CALL(clCommandBarrierWithWaitListKHR(commands, NULL, 2, points, NULL, NULL),
         "~sync_point_wait_list=[%u, %u], sync_point=NULL, ~", points[0], points[1]);
    LOAD(clCommandCopyBufferKHR);
    CALL(clCommandCopyBufferKHR(commands, NULL, a, b, 0, 4, 8, 0, NULL, NULL, NULL),
         "~src_offset=0, dst_offset=4, size=8, ~");
    LOAD(clCommandCopyBufferRectKHR);
    CALL(clCommandCopyBufferRectKHR(commands, NULL, a, b, origin, origin, rows, 16, 32, 16, 32, 0,
                                    NULL, NULL, NULL),
         "~" ROWS ", src_row_pitch=16, src_slice_pitch=32, ~mutable_handle=NULL");
    LOAD(clCommandFillImageKHR);
    CALL(clCommandFillImageKHR(commands, NULL, image, color, origin, pixels, 0, NULL, NULL, NULL),
         "~" PIXELS "~");
    LOAD(clCommandCopyBufferToImageKHR);
    CALL(clCommandCopyBufferToImageKHR(commands, NULL, a, image, 0, origin, pixels, 0, NULL, NULL,
                                       NULL),
         "~dst_image=%p, ~" PIXELS "~", P(image));
    LOAD(clCommandCopyImageKHR);
    CALL(clCommandCopyImageKHR(commands, NULL, image, all->images[1], origin, origin, pixels, 0,
                               NULL, NULL, NULL),
         "~src_image=%p, ~" PIXELS "~", P(image));
    LOAD(clCommandCopyImageToBufferKHR);
    CALL(clCommandCopyImageToBufferKHR(commands, NULL, image, b, origin, pixels, 0, 0, NULL, NULL,
                                       NULL),
         "~" PIXELS ", dst_offset=0, ~");
    LOAD(clFinalizeCommandBufferKHR);
    CALL(clFinalizeCommandBufferKHR(commands), "command_buffer=%p", P(commands));
    LOAD(clGetCommandBufferInfoKHR);
    ASK(clGetCommandBufferInfoKHR, cl_uint, CL_COMMAND_BUFFER_STATE_KHR,
        "CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR", commands);
    LOAD(clEnqueueCommandBufferKHR);
    CALL(clEnqueueCommandBufferKHR(0, NULL, commands, 0, NULL, NULL),
         "num_queues=0, queues=NULL, command_buffer=%p, " NO_EVENTS, P(commands));
    read_back(all, 0);
    LOAD(clRetainCommandBufferKHR);
    LOAD(clReleaseCommandBufferKHR);
    HOLD(CommandBufferKHR, commands, "command_buffer");
}

void call_command_functions(const world *all)
{
    buffers(all);
    images(all);
    shared_memory(all);
    launches_and_events(all);
    command_buffers(all);
}
