/* The least that any CUPTI client costs: it takes the records of kernels, copies and fills, and
 * throws them away. The process must have loaded CUPTI. */
#include "backends/cuda/driver.h"

#include <dlfcn.h>
#include <stdlib.h>

#define BUFFER_BYTES (256 * GPROF_KIB)

static struct gprof_cupti cupti;
static _Atomic uint64_t bytes_seen;

static void lend(uint8_t **buffer, size_t *size, size_t *record_limit)
{
    *buffer = malloc(BUFFER_BYTES);
    *size = BUFFER_BYTES;
    *record_limit = 0;
}

static void take_back(gprof_cu_handle context, uint32_t stream, uint8_t *buffer, size_t size,
                      size_t used)
{
    (void)context;
    (void)stream;
    (void)size;
    bytes_seen += used;
    free(buffer);
}

static void find_cupti(void)
{
    void *library = dlopen("libcupti.so.13", RTLD_NOW | RTLD_NOLOAD);
    library = library ? library : dlopen("libcupti.so.12", RTLD_NOW | RTLD_NOLOAD);
#define FIND(name, parameters) cupti.name = (__typeof__(cupti.name))dlsym(library, #name);
    GPROF_CUPTI_CALLS(FIND)
}

GPROF_API int discard_start(void)
{
    find_cupti();
    return cupti.cuptiActivityRegisterCallbacks(lend, take_back) |
           cupti.cuptiActivityEnable(GPROF_CUPTI_KERNEL) |
           cupti.cuptiActivityEnable(GPROF_CUPTI_COPY) |
           cupti.cuptiActivityEnable(GPROF_CUPTI_FILL);
}

/* Leaves the process as if CUPTI had never been used, which is safe only while no other thread uses
 * CUDA. Returns how many bytes of records there were. */
GPROF_API uint64_t discard_stop(bool has_started)
{
    find_cupti();
    if (has_started) {
        cupti.cuptiActivityFlushAll(0);
    }
    cupti.cuptiFinalize();
    return atomic_exchange(&bytes_seen, 0);
}
