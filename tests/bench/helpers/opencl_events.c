/* The least that timing every launch can cost: each gets an event, which is released unread after
 * the next wait. It serves a program that has one thread, and whose queue has the profiling flag.
 */
#include <CL/cl_icd.h>

enum {
    EVENT_LIMIT = 4096
};

static cl_icd_dispatch driver;
static cl_event events[EVENT_LIMIT];
static size_t event_count;

static void release_events(void)
{
    for (size_t i = 0; i < event_count; i++) {
        driver.clReleaseEvent(events[i]);
    }
    event_count = 0;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint count,
                     const cl_event *after, cl_event *event)
{
    if (event_count == EVENT_LIMIT) {
        release_events();
    }
    const cl_int status =
        driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count,
                                      after, event ? event : &events[event_count]);
    event_count += status == CL_SUCCESS && !event;
    return status;
}

static cl_int finish(cl_command_queue queue)
{
    const cl_int status = driver.clFinish(queue);
    release_events();
    return status;
}

__attribute__((visibility("default"))) void add_events(cl_command_queue queue);

void add_events(cl_command_queue queue)
{
    cl_icd_dispatch *table = *(cl_icd_dispatch **)queue;
    driver.clEnqueueNDRangeKernel = table->clEnqueueNDRangeKernel;
    driver.clFinish = table->clFinish;
    driver.clReleaseEvent = table->clReleaseEvent;
    table->clEnqueueNDRangeKernel = launch;
    table->clFinish = finish;
}
