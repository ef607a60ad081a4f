/* HIP for programs that are built without it: the library named by GPROF_TEST_HIP is loaded as they
 * run, and the few functions that they use are declared here. */
#ifndef GPROF_TESTS_HIP_HOSTS_HIP_H
#define GPROF_TESTS_HIP_HOSTS_HIP_H

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TO_DEVICE = 1,
    TO_HOST = 2,
    ON_DEVICE = 3
};

typedef struct hip_location {
    int type; /* 1 for a device */
    int id;
} hip_location;

typedef struct hip_allocation {
    int type; /* 1 for pinned */
    int handle_types;
    hip_location location;
    uint64_t unused[2];
} hip_allocation;

typedef struct hip_access {
    hip_location location;
    int flags; /* 3 to read and write */
} hip_access;

int hipSetDevice(int device);
int hipDeviceEnablePeerAccess(int peer, unsigned flags);
int hipStreamCreate(void **stream);
int hipStreamSynchronize(void *stream);
int hipStreamWaitValue32(void *stream, void *word, uint32_t value, unsigned flags, uint32_t mask);
int hipStreamBeginCapture(void *stream, int mode);
int hipStreamEndCapture(void *stream, void **graph);
int hipGraphInstantiate(void **runnable, void *graph, void *node, char *log, size_t log_size);
int hipGraphLaunch(void *runnable, void *stream);
int hipModuleLoad(void **module, const char *path);
int hipModuleGetFunction(void **function, void *module, const char *name);
int hipModuleLaunchKernel(void *function, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                          unsigned group_x, unsigned group_y, unsigned group_z, unsigned shared,
                          void *stream, void **arguments, void **extra);

int hipMalloc(void *pointer, size_t bytes);
int hipHostMalloc(void *pointer, size_t bytes, unsigned flags);
int hipMallocManaged(void *pointer, size_t bytes, unsigned flags);
int hipExtMallocWithFlags(void *pointer, size_t bytes, unsigned flags);
int hipMallocAsync(void *pointer, size_t bytes, void *stream);
int hipFree(void *memory);
int hipHostFree(void *memory);
int hipFreeAsync(void *memory, void *stream);
int hipHostRegister(void *memory, size_t bytes, unsigned flags);
int hipMemAdvise(const void *memory, size_t bytes, int advice, int device);
int hipDeviceGetDefaultMemPool(void **pool, int device);
int hipMemPoolSetAttribute(void *pool, int attribute, void *value);
int hipMemAddressReserve(void *pointer, size_t bytes, size_t alignment, void *at, uint64_t flags);
int hipMemCreate(void **handle, size_t bytes, const hip_allocation *sort, uint64_t flags);
int hipMemMap(void *address, size_t bytes, size_t offset, void *handle, uint64_t flags);
int hipMemSetAccess(void *address, size_t bytes, const hip_access *access, size_t count);
int hipMemUnmap(void *address, size_t bytes);
int hipMemRelease(void *handle);

int hipMemcpy(void *to, const void *from, size_t bytes, int direction);
int hipMemcpyAsync(void *to, const void *from, size_t bytes, int direction, void *stream);
int hipMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t bytes,
                       void *stream);
int hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                     size_t height, int direction, void *stream);
int hipMemsetAsync(void *to, int value, size_t bytes, void *stream);
int hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height, void *stream);

#define HIP(name, ...) require(((__typeof__(&name))hip_function(#name))(__VA_ARGS__) == 0, #name)
#define REQUIRE(condition) require(condition, #condition)

static inline void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "%s failed\n", what);
        exit(1);
    }
}

static inline void *hip_function(const char *name)
{
    const char *path = getenv("GPROF_TEST_HIP");
    void *library = path ? dlopen(path, RTLD_LAZY) : NULL;
    void *function = library ? dlsym(library, name) : NULL;
    require(function != NULL, name);
    return function;
}

/* Launches one work-group of a kernel of tests/hsa/fixture/kernels.cl, on the current device. */
static inline void hip_launch(void *module, const char *name, void *stream, void **arguments)
{
    void *kernel = NULL;
    HIP(hipModuleGetFunction, &kernel, module, name);
    HIP(hipModuleLaunchKernel, kernel, 1, 1, 1, 64, 1, 1, 0, stream, arguments, NULL);
}

#endif
