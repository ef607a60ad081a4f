/* Returns from main() while a thread of the driver's is still telling gprof of a buffer's end. */
#include "opencl/fixture.h"

#include <gprof/gprof.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_bool armed;
static atomic_bool stalled;

/* gprof asks this of each thread that it meets, so here the driver's can be held up inside it. */
__attribute__((visibility("default"))) pid_t gettid(void)
{
    const pid_t id = (pid_t)syscall(SYS_gettid);
    if (id != getpid() && atomic_exchange(&armed, false)) {
        stalled = true;
        usleep(50000);
    }
    return id;
}

int main(void)
{
    if (gprof_enable_profiling(GPROF_PROFILING_MEMORY) != GPROF_OK) {
        return 1;
    }
    const cl_fixture cl = cl_open();
    cl_mem buffer = cl_new_buffer(&cl, 4096, NULL);
    cl_event gate = clCreateUserEvent(cl.context, NULL);
    CL_OK(clEnqueueFillBuffer(cl.queue, buffer, &(int){0}, 4, 0, 4096, 1, &gate, NULL));
    CL_OK(clReleaseMemObject(buffer));
    armed = true;
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFlush(cl.queue));
    for (int i = 0; i < 30000 && !stalled; i++) {
        usleep(1000);
    }
    return stalled ? 0 : 2;
}
