/* faults_injected NUMBER host|opencl|hsa: does a little of everything while that call of gprof's
 * fails. It prints the function, and whether gprof told of a failure. It exits 0 if its own results
 * are right. */
#include "failing.h"

#include <gprof/gprof.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef WITH_OPENCL
#include "opencl/fixture.h"
#endif
#ifdef WITH_HSA
#include "hsa/fixture/gpu.h"
#endif

enum {
    STEPS = 3,
    COUNT = 64
};

static bool was_told;

static void heed(gprof_status status)
{
    was_told |= status != GPROF_OK;
}

static void ignore_records(const gprof_record *const *records, size_t count, void *user)
{
    (void)records;
    (void)count;
    (void)user;
}

static void in_steps(void (*work)(void *), void *context)
{
    for (uint64_t step = 0; step < STEPS; step++) {
        gprof_step_begin(step);
        const gprof_range range = gprof_range_begin("op");
        work(context);
        gprof_range_end(range);
        gprof_step_end();
    }
}

static void on_host(void *pool)
{
    static const float values[] = {1, INFINITY};
    const gprof_tensor tensor = {.size = sizeof tensor,
                                 .handle = values,
                                 .bytes = sizeof values,
                                 .dtype = GPROF_DTYPE_FLOAT32,
                                 .role = GPROF_TENSOR_OUTPUT};
    gprof_pool_alloc(*(gprof_pool *)pool, values, 0, sizeof values, "tensor");
    heed(gprof_host_tensors(NULL, &tensor, 1));
    gprof_pool_free(*(gprof_pool *)pool, values, 0);
}

static bool use_host(void)
{
    heed(gprof_configure_json(
        "{\"control\": true, \"dumps\": {\"steps\": 0, \"max_overflows\": 1}}"));
    heed(gprof_add_sink(&(gprof_sink){sizeof(gprof_sink), .write = ignore_records}, NULL));
    heed(gprof_add_file_sink(GPROF_FILE_CHROME, "live.json", NULL));
    heed(gprof_enable_profiling(GPROF_PROFILING_COUNTERS));
    heed(gprof_enable_dump(GPROF_DUMP_ALL));
    gprof_pool pool = gprof_pool_create("pool");
    in_steps(on_host, &pool);
    heed(gprof_flush());
    return true;
}

#ifdef WITH_OPENCL
static cl_kernel add;

static void on_opencl(void *cl)
{
    cl_launch(cl, add, COUNT);
}

static bool use_opencl(void)
{
    float values[COUNT] = {0};
    const float amount = 2;
    cl_fixture cl = cl_open();
    cl_mem buffer = cl_new_buffer(&cl, sizeof values, values);
    add = cl_stock_kernel(&cl, "add");
    CL_SET(add, 0, buffer);
    CL_SET(add, 1, amount);
    in_steps(on_opencl, &cl);
    CL_OK(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    CL_OK(clReleaseKernel(add));
    CL_OK(clReleaseMemObject(buffer));
    cl_close(&cl);
    return values[COUNT - 1] == STEPS * amount;
}
#endif

#ifdef WITH_HSA
static float *scaled;

static void on_hsa(void *device)
{
    gpu_scale(device, scaled, scaled, 2, COUNT);
}

static bool use_hsa(long number)
{
    gpu *device = gpu_open();
    fail_call(number); /* not before, since the fixture opens a file too */
    GPU_CHECK(hsa_queue_destroy(device->queue));
    GPU_CHECK(hsa_queue_create(device->agent, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX,
                               UINT32_MAX, &device->queue));
    scaled = gpu_alloc(device, device->host_pool, COUNT * sizeof *scaled);
    scaled[0] = 1;
    in_steps(on_hsa, device);
    gpu_finish(device);
    const bool is_right = scaled[0] == 1 << STEPS;
    GPU_CHECK(hsa_amd_memory_pool_free(scaled));
    gpu_close(device);
    return is_right;
}
#endif

int main(int argc, char **argv)
{
    const long number = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    const char *scene = argv[argc - 1];
    const bool on_device = strcmp(scene, "host") != 0;
    const gprof_options options = {
        .size = sizeof options,
        .config_json =
            on_device ? "{\"recording\": {\"buffer_kib\": 256}}"
                      : "{\"recording\": {\"buffer_kib\": 256}, \"opencl\": {\"attach\": false}}",
        .output = "out/t.gprof",
        .profiling = GPROF_PROFILING_ALL & ~GPROF_PROFILING_COUNTERS,
        .dump = strcmp(scene, "opencl") == 0 ? GPROF_DUMP_OVERFLOW | GPROF_DUMP_LITE_EXCEPTION : 0,
    };
    fail_call(on_device ? 0 : number);
    heed(gprof_init(&options));
    bool is_right = !on_device && use_host();
#ifdef WITH_OPENCL
    if (strcmp(scene, "opencl") == 0) {
        fail_call(number);
        is_right = use_opencl();
    }
#endif
#ifdef WITH_HSA
    is_right = strcmp(scene, "hsa") == 0 ? use_hsa(number) : is_right;
#endif
    heed(gprof_shutdown());
    printf("%s %s\n", failed_function() ? failed_function() : "none", was_told ? "told" : "quiet");
    return is_right ? 0 : 1;
}
