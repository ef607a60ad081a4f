/* What a runtime pays to report a launch through <gprof/device.h>, off and on. */
#include "bench/bench.h"

#include "core/base/common.h"

#include <gprof/gprof.h>

#define OFF "{}"
#define ON "{\"profiling\": {\"task_time\": true}, \"recording\": {\"wait_ms\": 60000}}"
#define LITE "{\"dump\": {\"lite_exception\": true}}"

static gprof_device device;
static gprof_device_work work = {.size = sizeof work};

static void declare(void)
{
    const gprof_device_info info = {.size = sizeof info, .name = "bench"};
    if (gprof_device_declare(&info, &device) != GPROF_OK) {
        bench_fail("%s", gprof_last_error());
    }
    work.command = gprof_device_command_register(device, GPROF_RECORD_KERNEL, "empty", 0);
}

static void launches(uint64_t operations)
{
    gprof_device_queue queue = 0;
    gprof_device_queue_create(device, 0, &queue);
    for (uint64_t i = 0; i < operations; i++) {
        gprof_submission submission;
        const int is_timed = gprof_device_submit(queue, &work, &submission);
        gprof_device_submitted(0);
        gprof_device_outcome outcome = {.size = sizeof outcome};
        if (is_timed) {
            outcome.start_ticks = outcome.end_ticks = gprof_device_host_ns();
        }
        gprof_device_complete(&submission, &outcome);
    }
    gprof_device_queue_destroy(queue);
}

int main(int argc, char **argv)
{
    static const bench_case cases[] = {
        {"launch, off", 5000000, launches, .config = OFF, .setup = declare, .counted = true},
        {"launch, timed", 200000, launches, .config = ON, .setup = declare, .counted = true},
        {"launch, lite_exception", 200000, launches, .config = LITE, .setup = declare,
         .counted = true},
    };
    bench_run(argc, argv, "A runtime's own device", cases, GPROF_COUNT(cases));
    if (bench_counting()) {
        bench_at_most("a launch's three calls while off", bench_median("launch, off"), 60,
                      "instructions");
    }
    bench_at_least("timed", 100 * bench_reported("launch, timed", "timed"), 100, "% of launches");
    return bench_status();
}
