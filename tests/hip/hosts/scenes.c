/* hip_scenes SCENE: a HIP program that knows nothing of gprof. Each scene checks its own results.
 */
#include "hip.h"

#include <string.h>

#define MIB ((size_t)1 << 20)

static void *module;
static void *stream;

static void scale(void *out, const void *in, float factor)
{
    hip_launch(module, "scale", stream, (void *[]){&out, &in, &factor});
}

static char *on_device(size_t bytes)
{
    char *memory = NULL;
    HIP(hipMalloc, &memory, bytes);
    return memory;
}

static char *on_host(size_t bytes)
{
    char *memory = NULL;
    HIP(hipHostMalloc, &memory, bytes, 0);
    return memset(memory, 0, bytes);
}

/* HIP chooses between a kernel and a DMA engine by size, and between kernels by alignment. */
static void copies(void)
{
    static const size_t sizes[] = {1001, 4096, 4 * MIB};
    char *a = on_device(8 * MIB);
    char *b = on_device(8 * MIB);
    char *in = on_host(8 * MIB);
    char *out = on_host(8 * MIB);
    for (int i = 0; i < 3; i++) {
        const size_t bytes = sizes[i];
        const size_t skew = bytes % 2;
        memset(in, 'a' + i, bytes);
        HIP(hipMemcpyAsync, a, in, bytes, TO_DEVICE, stream);
        HIP(hipMemcpyAsync, b + skew, a, bytes, ON_DEVICE, stream);
        HIP(hipMemsetAsync, b + skew + 512, 'z', bytes - 512, stream);
        HIP(hipMemcpyAsync, out, b + skew, bytes, TO_HOST, stream);
        HIP(hipStreamSynchronize, stream);
        memset(in + 512, 'z', bytes - 512);
        REQUIRE(memcmp(in, out, bytes) == 0 && out[bytes] == 0);
    }
}

static void rows(void)
{
    char *a = on_device(MIB);
    char *b = on_device(MIB);
    char *out = on_host(MIB);
    HIP(hipMemset2DAsync, a, 256, 'r', 100, 7, stream);
    HIP(hipMemcpy2DAsync, b, 512, a, 256, 48, 5, ON_DEVICE, stream);
    HIP(hipMemcpy2DAsync, b + 4096, 512, a, 256, 33, 3, ON_DEVICE, stream);
    HIP(hipMemcpyAsync, out, b, MIB, TO_HOST, stream);
    HIP(hipStreamSynchronize, stream);
    REQUIRE(out[4 * 512 + 47] == 'r' && out[4 * 512 + 48] == 0);
    REQUIRE(out[4096 + 2 * 512 + 32] == 'r' && out[4096 + 2 * 512 + 33] == 0);
}

static void graph(void)
{
    void *captured = NULL;
    void *runnable = NULL;
    char *a = on_device(4096);
    char *b = on_device(4096);
    HIP(hipStreamBeginCapture, stream, 0);
    HIP(hipMemsetAsync, a, 0, 4096, stream);
    scale(a, a, 3);
    HIP(hipMemcpyAsync, b, a, 2048, ON_DEVICE, stream);
    HIP(hipStreamEndCapture, stream, &captured);
    HIP(hipGraphInstantiate, &runnable, captured, NULL, NULL, 0);
    for (int i = 0; i < 3; i++) {
        HIP(hipGraphLaunch, runnable, stream);
    }
    HIP(hipStreamSynchronize, stream);
    HIP(hipFree, a);
    HIP(hipFree, b);
}

/* The second of three kernels overflows, at each of two launches of their graph. */
static void graph_overflow(void)
{
    void *captured = NULL;
    void *runnable = NULL;
    float *values[4];
    for (int i = 0; i < 4; i++) {
        values[i] = (float *)on_host(4096);
    }
    values[0][5] = 2;
    HIP(hipStreamBeginCapture, stream, 0);
    scale(values[1], values[0], 1e30f);
    scale(values[2], values[1], 1e30f);
    scale(values[3], values[2], 0.5f);
    HIP(hipStreamEndCapture, stream, &captured);
    HIP(hipGraphInstantiate, &runnable, captured, NULL, NULL, 0);
    for (int i = 0; i < 2; i++) {
        HIP(hipGraphLaunch, runnable, stream);
    }
    HIP(hipStreamSynchronize, stream);
    REQUIRE(values[3][5] == __builtin_inff());
}

/* Makes HIP set up its staging buffers and pin pages, and frees all that it asked for itself. */
static void tidy(void)
{
    static char pageable[3 * MIB];
    char *memory = on_device(sizeof pageable);
    HIP(hipMemcpy, memory, pageable, 100, TO_DEVICE);
    HIP(hipMemcpy, memory, pageable, sizeof pageable, TO_DEVICE);
    scale(memory, memory, 2);
    HIP(hipStreamSynchronize, stream);
    HIP(hipMemcpy, pageable, memory, sizeof pageable, TO_HOST);
    HIP(hipFree, memory);
    HIP(hipHostFree, on_host(MIB));
}

static void printing(void)
{
    HIP(hipModuleLoad, &module, PRINTING);
    hip_launch(module, "printing", stream, (void *[]){&(int){0}});
}

static void leaky(void)
{
    static _Alignas(4096) char registered[7 * 4096];
    on_device(5 * MIB);
    tidy();
    on_host(3 * 4096);
    HIP(hipHostRegister, registered, sizeof registered, 0);
}

/* The pool keeps what is freed, as it does under PyTorch and XLA. */
static void pooled(void)
{
    enum {
        RELEASE_THRESHOLD = 4
    };
    void *pool = NULL;
    void *memory = NULL;
    HIP(hipDeviceGetDefaultMemPool, &pool, 0);
    HIP(hipMemPoolSetAttribute, pool, RELEASE_THRESHOLD, &(uint64_t){UINT64_MAX});
    HIP(hipMallocAsync, &memory, 6 * MIB, stream);
    scale(memory, memory, 2);
    HIP(hipFreeAsync, memory, stream);
    on_device(5 * MIB);
}

/* At most 96 MiB are live at once, and 56 are left. */
static void managed(void)
{
    enum {
        UNSET_ACCESSED_BY = 6
    };
    float *memory = NULL;
    HIP(hipMallocManaged, &memory, 72 * MIB, 1);
    HIP(hipFree, memory);
    HIP(hipMallocManaged, &memory, 72 * MIB, 1);
    HIP(hipMemAdvise, memory + MIB, MIB, UNSET_ACCESSED_BY, 0);
    memory[0] = 2;
    scale(memory, memory, 4);
    HIP(hipStreamSynchronize, stream);
    REQUIRE(memory[0] == 8);
    HIP(hipFree, memory);
    HIP(hipFree, on_device(48 * MIB));
    HIP(hipMallocManaged, &memory, 56 * MIB, 1);
    HIP(hipMallocManaged, &memory, 40 * MIB, 1);
    HIP(hipFree, memory);
}

/* The handle is released while it is mapped, so its 64 MiB are still there beside the 40. */
static void mapped(void)
{
    const hip_location device = {.type = 1};
    char *address = NULL;
    void *handle = NULL;
    char *out = on_host(4096);
    HIP(hipMemAddressReserve, &address, 64 * MIB, 0, NULL, 0);
    HIP(hipMemCreate, &handle, 64 * MIB, &(hip_allocation){.type = 1, .location = device}, 0);
    HIP(hipMemMap, address, 64 * MIB, 0, handle, 0);
    HIP(hipMemSetAccess, address, 64 * MIB, &(hip_access){device, 3}, 1);
    HIP(hipMemRelease, handle);
    HIP(hipFree, on_device(40 * MIB));
    HIP(hipMemsetAsync, address, 'm', 4096, stream);
    HIP(hipMemcpyAsync, out, address, 4096, TO_HOST, stream);
    HIP(hipStreamSynchronize, stream);
    REQUIRE(out[4095] == 'm');
    HIP(hipMemUnmap, address, 64 * MIB);
    HIP(hipHostFree, out);
}

/* In these two, the host lets the stream go on only after it has made another launch. */
static void wait_value(void)
{
    enum {
        SIGNAL_MEMORY = 2,
        EQUAL = 1
    };
    _Atomic uint64_t *flag = NULL;
    char *memory = on_device(256);
    HIP(hipExtMallocWithFlags, &flag, sizeof *flag, SIGNAL_MEMORY);
    HIP(hipStreamWaitValue32, stream, flag, 7, EQUAL, UINT32_MAX);
    scale(memory, memory, 2);
    *flag = 7;
    HIP(hipStreamSynchronize, stream);
    scale(memory, memory, 3);
}

static void poll(void)
{
    _Atomic uint32_t *flag = (void *)on_host(256);
    char *memory = on_device(256);
    hip_launch(module, "poll", stream, (void *[]){&flag});
    scale(memory, memory, 2);
    *flag = 1;
    HIP(hipStreamSynchronize, stream);
    scale(memory, memory, 3);
}

static void fault(void)
{
    scale((void *)0x12345000, (void *)0x12345000, 2.5f);
}

/* The first GPU gets one launch and 5 MiB, and the second two launches and 9 MiB. */
static void peers(void)
{
    char *first = on_device(5 * MIB);
    float *values = (float *)on_host(MIB);
    values[0] = 1;
    HIP(hipDeviceEnablePeerAccess, 1, 0);
    HIP(hipMemcpyAsync, first, values, 256, TO_DEVICE, stream);
    scale(first, first, 2);
    HIP(hipStreamSynchronize, stream);

    HIP(hipSetDevice, 1);
    HIP(hipDeviceEnablePeerAccess, 0, 0);
    HIP(hipModuleLoad, &module, GPU_KERNELS);
    HIP(hipStreamCreate, &stream);
    char *second = on_device(9 * MIB);
    HIP(hipMemcpyPeerAsync, second, 1, first, 0, 512, stream);
    HIP(hipMemcpyPeerAsync, second + MIB, 1, first, 0, 4 * MIB, stream);
    scale(second, second, 3);
    scale(second, second, 5);
    HIP(hipMemcpyAsync, values, second, 256, TO_HOST, stream);
    HIP(hipStreamSynchronize, stream);
    REQUIRE(values[0] == 30);
}

int main(int argc, char **argv)
{
#define SCENE(name) \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(copies),     SCENE(rows),          SCENE(graph),   SCENE(tidy),
                  SCENE(leaky),      SCENE(pooled),        SCENE(managed), SCENE(mapped),
                  SCENE(wait_value), SCENE(poll),          SCENE(fault),   SCENE(peers),
                  SCENE(printing),   SCENE(graph_overflow)};
    for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            HIP(hipModuleLoad, &module, GPU_KERNELS);
            HIP(hipStreamCreate, &stream);
            scenes[i].play();
            HIP(hipStreamSynchronize, stream);
            return 0;
        }
    }
    return 2;
}
