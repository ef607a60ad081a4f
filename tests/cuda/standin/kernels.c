/* Modules and launches, and what each of the fixture's kernels does. */
#include "cuda/standin/standin.h"

#include <string.h>
#include <time.h>

#define SHORTEST_NS 900

enum {
    ADD,
    TILE,
    SPIN,
    GATE,
    FAIL,
    SQUARE
};

static const kernel_code kernels[] = {
    [ADD] = {"add", 2, 8, 8, 0},    [TILE] = {"_Z4tileIfLi64EEvPT_", 1, 8, 10, 256},
    [SPIN] = {"spin", 1, 8, 10, 0}, [GATE] = {"gate", 1, 8, 6, 0},
    [FAIL] = {"fail", 0, 8, 24, 0}, [SQUARE] = {"square", 1, 24, 10, 0},
};

_Atomic bool standin_holds_loads;
static _Atomic int loads;

bool standin_is_loading(void)
{
    return loads != 0;
}

int cuModuleLoadData(handle *module, const void *image)
{
    BEGIN(WORD(module), WORD(image));
    if (!strstr(image, ".entry")) {
        RETURN(INVALID_IMAGE);
    }
    *module = (handle)image;
    loads++;
    while (standin_holds_loads) {
        nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
    }
    loads--;
    tell_resource(GPROF_CUPTI_MODULE_LOADED, NULL);
    RETURN(0);
}

int cuModuleUnload(handle module)
{
    BEGIN(WORD(module));
    tell_resource(GPROF_CUPTI_MODULE_UNLOADS, NULL);
    RETURN(0);
}

int cuModuleGetFunction(handle *kernel, handle module, const char *name)
{
    BEGIN(WORD(kernel), WORD(module), WORD(name));
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        if (strcmp(kernels[i].name, name) == 0) {
            *kernel = (handle)&kernels[i];
            RETURN(0);
        }
    }
    RETURN(NOT_FOUND);
}

int cuFuncGetAttribute(int *value, int attribute, handle function)
{
    BEGIN(WORD(value), (uint64_t)attribute, WORD(function));
    const kernel_code *kernel = function;
    *value = attribute == GPROF_CU_KERNEL_REGISTERS      ? kernel->registers
             : attribute == GPROF_CU_KERNEL_SHARED_BYTES ? kernel->shared_bytes
                                                         : 0;
    RETURN(0);
}

/* It has no kernels of the sort that the CUDA runtime passes. */
int cuKernelGetAttribute(int *value, int attribute, handle kernel, int device)
{
    BEGIN(WORD(value), (uint64_t)attribute, WORD(kernel), (uint64_t)device);
    *value = 0;
    RETURN(INVALID_HANDLE);
}

int cuFuncGetParamInfo(handle function, size_t index, size_t *offset, size_t *size)
{
    const kernel_code *kernel = function;
    *offset = index * kernel->parameter_bytes;
    *size = kernel->parameter_bytes;
    return index < kernel->parameter_count ? 0 : INVALID_VALUE;
}

int cuKernelGetParamInfo(handle kernel, size_t index, size_t *offset, size_t *size)
{
    *offset = *size = index;
    return kernel ? INVALID_HANDLE : INVALID_VALUE;
}

static int launch(const char *function, const void *arguments, const kernel_code *kernel,
                  const gprof_cu_geometry *geometry, void **parameters)
{
    call current;
    begin_call(&current, id_of(function), function, arguments, kernel ? kernel->name : NULL);
    if (!kernel || geometry->block[0] * geometry->block[1] * geometry->block[2] > 1024) {
        RETURN(kernel ? INVALID_VALUE : INVALID_HANDLE);
    }
    work its = {.kind = GPROF_CUPTI_KERNEL, .kernel = kernel, .geometry = *geometry};
    for (unsigned i = 0; i < kernel->parameter_count; i++) {
        memcpy(&its.parameters[i], parameters[i], kernel->parameter_bytes);
    }
    const bool is_own = !geometry->stream && strstr(function, "_ptsz");
    RETURN(submit(stream_of(is_own ? GPROF_CU_THREAD_STREAM : geometry->stream), &its));
}

#define DEFINE_LAUNCH(name)                                                            \
    int name LAUNCH_PARAMETERS                                                         \
    {                                                                                  \
        const gprof_cu_launch arguments = {                                            \
            kernel,                                                                    \
            {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, on}, \
            parameters,                                                                \
            extra};                                                                    \
        return launch(__func__, &arguments, kernel, &arguments.geometry, parameters);  \
    }
DEFINE_LAUNCH(cuLaunchKernel)
DEFINE_LAUNCH(cuLaunchKernel_ptsz)

int cuLaunchKernelEx(const gprof_cu_geometry *geometry, handle kernel, void **parameters,
                     void **extra)
{
    const gprof_cu_launch_ex arguments = {geometry, kernel, parameters, extra};
    return launch(__func__, &arguments, kernel, geometry, parameters);
}

static int run_kernel(const work *its, uint64_t *end_ns)
{
    int32_t *cell = POINTER(its->parameters[0]);
    switch (its->kernel - kernels) {
    case ADD:
        if (memory_type(its->parameters[0]) == GPROF_CU_MEMORY_PAGEABLE) {
            return ILLEGAL_ADDRESS;
        }
        *cell += (int32_t)its->parameters[1];
        return 0;
    case GATE:
        *end_ns = now_ns();
        return __atomic_load_n(cell, __ATOMIC_ACQUIRE) ? 0 : GPROF_CU_NOT_READY;
    case SQUARE:
        for (unsigned i = 0; i < its->geometry.block[0]; i++) {
            const float value = ((const float *)POINTER(its->parameters[1]))[i];
            ((float *)POINTER(its->parameters[2]))[i] = value * value;
        }
        return 0;
    case FAIL:
        return FAILED_ASSERT;
    default:
        return 0;
    }
}

int run_work(const work *its, uint64_t start_ns, uint64_t *end_ns)
{
    *end_ns = start_ns + SHORTEST_NS + (its->kernel == &kernels[SPIN] ? its->parameters[0] : 0);
    if (now_ns() < *end_ns) {
        return GPROF_CU_NOT_READY;
    }
    if (its->kernel) {
        return run_kernel(its, end_ns);
    }
    if (its->kind == GPROF_CUPTI_COPY) {
        memmove(POINTER(its->parameters[0]), POINTER(its->parameters[1]), its->bytes);
    }
    for (uint64_t at = 0; its->kind == GPROF_CUPTI_FILL && at < its->bytes;
         at += sizeof(uint32_t)) {
        memcpy(POINTER(its->parameters[0] + at), &its->parameters[1], sizeof(uint32_t));
    }
    return 0;
}
