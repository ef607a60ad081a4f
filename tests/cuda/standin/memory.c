/* Allocations, copies and fills. */
#include "cuda/standin/standin.h"

#include <pthread.h>
#include <stdlib.h>

#define BLOCK_LIMIT 256
#define ON_DEVICE 8

typedef struct block {
    uint64_t address;
    size_t bytes;
    uint32_t type;
} block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static block blocks[BLOCK_LIMIT];

/* Under the lock. 0 finds an unused one. */
static block *holding(uint64_t address)
{
    for (block *its = blocks; its < blocks + BLOCK_LIMIT; its++) {
        if (address == its->address || address - its->address < its->bytes) {
            return its;
        }
    }
    return NULL;
}

uint32_t memory_type(uint64_t address)
{
    pthread_mutex_lock(&lock);
    const block *its = holding(address);
    const uint32_t type = its ? its->type : GPROF_CU_MEMORY_PAGEABLE;
    pthread_mutex_unlock(&lock);
    return type;
}

static int allocate(uint64_t *address, size_t bytes, uint32_t type)
{
    if (bytes == 0 || bytes > (size_t)1 << 30) {
        return bytes == 0 ? INVALID_VALUE : OUT_OF_MEMORY;
    }
    pthread_mutex_lock(&lock);
    *address = WORD(calloc(1, bytes));
    *holding(0) = (block){*address, bytes, type};
    pthread_mutex_unlock(&lock);
    return 0;
}

static int release(uint64_t address)
{
    pthread_mutex_lock(&lock);
    block *its = holding(address);
    const bool is_start = its && its->address == address;
    if (is_start) {
        free(POINTER(address));
        *its = (block){0};
    }
    pthread_mutex_unlock(&lock);
    return is_start ? 0 : INVALID_VALUE;
}

int cuPointerGetAttributes(unsigned count, int *attributes, void **values, uint64_t pointer)
{
    BEGIN_AS(450, count, WORD(attributes), WORD(values), pointer);
    pthread_mutex_lock(&lock);
    const block its = holding(pointer) ? *holding(pointer) : (block){0};
    pthread_mutex_unlock(&lock);
    for (unsigned i = 0; i < count; i++) {
        if (attributes[i] == GPROF_CU_POINTER_RANGE_START ||
            attributes[i] == GPROF_CU_POINTER_RANGE_BYTES) {
            *(uint64_t *)values[i] =
                attributes[i] == GPROF_CU_POINTER_RANGE_START ? its.address : its.bytes;
        } else {
            *(uint32_t *)values[i] = attributes[i] == GPROF_CU_POINTER_MEMORY_TYPE ? its.type : 0;
        }
    }
    RETURN(0);
}

int cuMemAlloc_v2(uint64_t *address, size_t bytes)
{
    BEGIN(WORD(address), bytes);
    RETURN(allocate(address, bytes, GPROF_CU_MEMORY_DEVICE));
}

int cuMemAllocManaged(uint64_t *address, size_t bytes, unsigned flags)
{
    BEGIN(WORD(address), bytes, flags);
    RETURN(allocate(address, bytes, GPROF_CU_MEMORY_DEVICE));
}

int cuMemAllocHost_v2(void **pointer, size_t bytes)
{
    BEGIN(WORD(pointer), bytes);
    uint64_t address = 0;
    const int status = allocate(&address, bytes, GPROF_CU_MEMORY_HOST);
    *pointer = POINTER(address);
    RETURN(status);
}

int cuMemAllocAsync(uint64_t *address, size_t bytes, handle on)
{
    BEGIN(WORD(address), bytes, WORD(on));
    RETURN(allocate(address, bytes, GPROF_CU_MEMORY_DEVICE));
}

int cuMemFree_v2(uint64_t address)
{
    BEGIN(address);
    const int status = wait_for_all();
    RETURN(status ? status : release(address));
}

int cuMemFreeHost(void *pointer)
{
    BEGIN(WORD(pointer));
    const int status = wait_for_all();
    RETURN(status ? status : release(WORD(pointer)));
}

int cuMemFreeAsync(uint64_t address, handle on)
{
    BEGIN(address, WORD(on));
    stream *its = stream_of(on);
    RETURN(its->capture ? 0 : wait_for(its, UINT64_MAX) | release(address));
}

int cuMemCreate(uint64_t *physical, size_t bytes, const void *wish, uint64_t flags)
{
    static _Atomic uint64_t last;
    BEGIN(WORD(physical), bytes, WORD(wish), flags);
    *physical = ++last;
    RETURN(0);
}

int cuMemRelease(uint64_t physical)
{
    BEGIN(physical);
    RETURN(0);
}

int cuMemAddressReserve(uint64_t *address, size_t bytes, size_t alignment, uint64_t near,
                        uint64_t flags)
{
    BEGIN_AS(547, WORD(address), bytes, alignment, near, flags);
    RETURN(allocate(address, bytes, GPROF_CU_MEMORY_DEVICE));
}

int cuMemMap(uint64_t address, size_t bytes, size_t offset, uint64_t physical, uint64_t flags)
{
    BEGIN(address, bytes, offset, physical, flags);
    RETURN(0);
}

int cuMemUnmap(uint64_t address, size_t bytes)
{
    BEGIN(address, bytes);
    RETURN(0);
}

/* A copy to or from pageable memory is over when the call returns. An empty one has no record. */
static int copy(uint64_t to, uint64_t from, size_t bytes, handle on, bool waits)
{
    const bool to_host = memory_type(to) != GPROF_CU_MEMORY_DEVICE;
    const bool from_host = memory_type(from) != GPROF_CU_MEMORY_DEVICE;
    const work its = {.kind = GPROF_CUPTI_COPY,
                      .parameters = {to, from},
                      .bytes = bytes,
                      .copy_kind = to_host     ? GPROF_CUPTI_TO_HOST
                                   : from_host ? GPROF_CUPTI_TO_DEVICE
                                               : ON_DEVICE};
    stream *queue = stream_of(on);
    if (to_host && from_host && !queue->capture) {
        const int status = wait_for(queue, UINT64_MAX);
        return status ? status : run_work(&its, 0, &(uint64_t){0});
    }
    waits |= memory_type(to) == GPROF_CU_MEMORY_PAGEABLE ||
             memory_type(from) == GPROF_CU_MEMORY_PAGEABLE;
    const int status = bytes != 0 ? submit(queue, &its) : 0;
    return status == 0 && waits && !queue->capture ? wait_with_driver_held(queue) : status;
}

int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t bytes)
{
    BEGIN(to, WORD(from), bytes);
    RETURN(copy(to, WORD(from), bytes, NULL, true));
}

int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t bytes)
{
    BEGIN(WORD(to), from, bytes);
    RETURN(copy(WORD(to), from, bytes, NULL, true));
}

int cuMemcpyAsync(uint64_t to, uint64_t from, size_t bytes, handle on)
{
    BEGIN(to, from, bytes, WORD(on));
    RETURN(copy(to, from, bytes, on, false));
}

/* Each row has a record of its own here, since one call may have several. */
int cuMemcpy2DAsync_v2(const gprof_cu_copy_2d *rows, handle on)
{
    BEGIN(WORD(rows), WORD(on));
    int status = 0;
    for (size_t row = 0; row < rows->height && status == 0; row++) {
        status = copy((rows->to.place.host | rows->to.place.device) + row * rows->to.pitch,
                      (rows->from.place.host | rows->from.place.device) + row * rows->from.pitch,
                      rows->width_bytes, on, false);
    }
    RETURN(status);
}

int cuMemsetD32Async(uint64_t to, unsigned value, size_t count, handle on)
{
    BEGIN(to, value, count, WORD(on));
    const work its = {
        .kind = GPROF_CUPTI_FILL, .parameters = {to, value}, .bytes = count * sizeof value};
    RETURN(count != 0 ? submit(stream_of(on), &its) : 0);
}
