/* A runtime that Python drives. It annotates its work, and launches kernels on a device of its own.
 */
#include <gprof/gprof.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED int host_start(void)
{
    return gprof_enable_profiling(GPROF_PROFILING_HOST | GPROF_PROFILING_TRAINING_TRACE);
}

EXPORTED void host_work(void)
{
    GPROF_SCOPE("in C");
}

EXPORTED void host_launch(const char *kernel)
{
    static gprof_device device;
    static gprof_device_queue queue;
    if (!queue) {
        const gprof_device_info info = {.size = sizeof info, .name = "Toy", .backend = "toy"};
        gprof_device_declare(&info, &device);
        gprof_device_queue_create(device, 0, &queue);
    }
    const gprof_device_work work = {
        .size = sizeof work,
        .command = gprof_device_command_register(device, GPROF_RECORD_KERNEL, kernel, 0),
    };
    gprof_submission submission;
    const int is_timed = gprof_device_submit(queue, &work, &submission);
    gprof_device_submitted(0);
    const uint64_t fence = gprof_device_fence(queue);
    if (is_timed) {
        const uint64_t now = gprof_device_host_ns();
        const gprof_device_outcome outcome = {
            .size = sizeof outcome, .start_ticks = now, .end_ticks = now + 1};
        gprof_device_complete(&submission, &outcome);
    }
    gprof_device_fence_passed(queue, fence);
}
