/* Starting the driver, its one device and context, and the callbacks around each call. */
#include "backends/cuda/table/rows.h"
#include "cuda/standin/standin.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const observer *_Atomic watcher;
static _Atomic bool has_started;
static _Atomic bool is_active;
static char the_context;
static _Thread_local handle contexts[8];
static _Thread_local unsigned depth;
static _Thread_local unsigned open_calls;
static _Thread_local uint32_t correlation;

void standin_observe(const observer *given)
{
    watcher = given;
}

const observer *the_observer(void)
{
    return watcher;
}

uint32_t current_correlation(void)
{
    return correlation;
}

uint32_t id_of(const char *function)
{
#define ROW(name, version, id, twin, twin_id, ...) \
    {#name #version, id}, {#name #version #twin, twin_id},
    static const struct {
        const char *name;
        uint32_t id;
    } rows[] = {GPROF_CU_ROWS(ROW)};
    static _Thread_local const char *last_function;
    static _Thread_local uint32_t last_id;
    for (size_t i = 0; function != last_function; i++) {
        if (i == sizeof rows / sizeof *rows) {
            abort();
        }
        last_id = rows[i].id;
        last_function = strcmp(rows[i].name, function) == 0 ? function : NULL;
    }
    return last_id;
}

/* A call that a callback makes is reported too, with the correlation of the one around it. */
void begin_call(call *its, uint32_t id, const char *name, const void *arguments, const char *kernel)
{
    static _Atomic uint32_t last_correlation;
    correlation = open_calls++ == 0 ? ++last_correlation : correlation;
    *its = (call){.id = id,
                  .data = {.function = name,
                           .arguments = arguments,
                           .result = &its->result,
                           .kernel = kernel,
                           .context = contexts[depth],
                           .scratch = &its->scratch,
                           .correlation = correlation}};
    const observer *seen = watcher;
    if (seen) {
        seen->call(id, &its->data);
    }
}

int end_call(call *its, int result)
{
    its->result = result;
    its->data.has_returned = true;
    const observer *seen = watcher;
    if (seen) {
        seen->call(its->id, &its->data);
    }
    open_calls--;
    return result;
}

void tell_resource(uint32_t id, const void *details)
{
    const observer *seen = watcher;
    if (seen) {
        seen->resource(id, &(gprof_cupti_resource){.context = &the_context, .details = details});
    }
}

int cuInit(unsigned flags)
{
    static atomic_flag has_injected = ATOMIC_FLAG_INIT;
    const char *path = getenv("CUDA_INJECTION64_PATH");
    if (!atomic_flag_test_and_set(&has_injected) && path) {
        void *tool = dlopen(path, RTLD_NOW);
        int (*inject)(void) = tool ? (int (*)(void))dlsym(tool, "InitializeInjection") : NULL;
        if (inject) {
            inject();
        }
    }
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    has_started = !visible || *visible;
    BEGIN_AS(1, flags);
    RETURN(has_started ? 0 : GPROF_CU_NO_DEVICE);
}

int cuDriverGetVersion(int *version)
{
    *version = 13000;
    return 0;
}

int cuGetErrorName(int error, const char **name)
{
    *name = error == ILLEGAL_ADDRESS      ? "CUDA_ERROR_ILLEGAL_ADDRESS"
            : error == FAILED_ASSERT      ? "CUDA_ERROR_ASSERT"
            : error == GPROF_CU_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE"
            : error == INVALID_VALUE      ? "CUDA_ERROR_INVALID_VALUE"
                                          : NULL;
    return *name ? 0 : INVALID_VALUE;
}

int cuDeviceGetCount(int *count)
{
    BEGIN_AS(4, WORD(count));
    *count = 1;
    RETURN(0);
}

int cuDeviceGetName(char *name, int capacity, int device)
{
    BEGIN_AS(5, WORD(name), (uint64_t)capacity, (uint64_t)device);
    snprintf(name, (size_t)capacity, "NVIDIA stand-in");
    RETURN(device == 0 ? 0 : INVALID_DEVICE);
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    static const int values[128] = {[GPROF_CU_DEVICE_BLOCK_THREADS] = 1024,
                                    [GPROF_CU_DEVICE_WARP_THREADS] = 32,
                                    [GPROF_CU_DEVICE_CLOCK_KHZ] = 1980000,
                                    [GPROF_CU_DEVICE_PROCESSORS] = 132,
                                    [GPROF_CU_DEVICE_MAJOR] = 9,
                                    [GPROF_CU_DEVICE_SHARED_BYTES] = 232448};
    *value = values[attribute % 128];
    return device == 0 ? 0 : INVALID_VALUE;
}

int cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    *bytes = (size_t)80 << 30;
    return device == 0 ? 0 : INVALID_VALUE;
}

int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active)
{
    *flags = 0;
    *active = is_active;
    return device == 0 ? 0 : INVALID_VALUE;
}

int cuDevicePrimaryCtxRetain(handle *context, int device)
{
    BEGIN_AS(386, WORD(context), (uint64_t)device);
    is_active = true;
    *context = &the_context;
    RETURN(has_started ? 0 : GPROF_CU_NOT_INITIALIZED);
}

int cuDevicePrimaryCtxReset_v2(int device)
{
    BEGIN_AS(545, (uint64_t)device);
    wait_for_all();
    tell_resource(GPROF_CUPTI_CONTEXT_ENDS, NULL);
    forget_streams();
    is_active = false;
    RETURN(0);
}

int cuCtxGetCurrent(handle *context)
{
    BEGIN_AS(304, WORD(context));
    *context = contexts[depth];
    RETURN(has_started ? 0 : GPROF_CU_NOT_INITIALIZED);
}

int cuCtxSetCurrent(handle context)
{
    BEGIN_AS(303, WORD(context));
    contexts[depth] = context;
    RETURN(0);
}

int cuCtxGetDevice(int *device)
{
    *device = 0;
    return contexts[depth] ? 0 : INVALID_HANDLE;
}

int cuCtxPushCurrent_v2(handle context)
{
    BEGIN_AS(323, WORD(context));
    contexts[++depth] = context;
    RETURN(0);
}

int cuCtxPopCurrent_v2(handle *context)
{
    BEGIN_AS(324, WORD(context));
    *context = contexts[depth--];
    RETURN(0);
}

int cuStreamGetCtx(handle given, handle *context)
{
    *context = &the_context;
    return stream_of(given) ? 0 : INVALID_HANDLE;
}
