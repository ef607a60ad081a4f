/* The GPU's address space. As behind a small PCIe window, the host cannot touch device memory. */
#include "driver.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utlist.h>

typedef struct allocation {
    uint64_t address;
    uint64_t size;
    uint64_t offset; /* in the file; 0 for the host's own pages and for the doorbells */
    uint8_t *bytes;
    bool on_device;
    struct allocation *prev, *next;
} allocation;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static int file;
static _Atomic uint64_t *doorbells;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static allocation *allocations;
static uint64_t next_offset = DOORBELL_BYTES;
static uint64_t device_bytes;

static void *map(uint64_t offset, uint64_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);
}

static void make_file(void)
{
    file = memfd_create("simulated-kfd", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, (off_t)1 << 46) != 0) {
        driver_fail("cannot make the memory file");
    }
    doorbells = map(0, DOORBELL_BYTES);
}

int memory_file(void)
{
    pthread_once(&once, make_file);
    return file;
}

_Atomic uint64_t *memory_doorbells(void)
{
    return doorbells;
}

static int place(allocation *block, struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
    if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR) {
        block->bytes = (uint8_t *)args->mmap_offset;
        return 0;
    }
    if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL) {
        block->bytes = (uint8_t *)doorbells;
        args->mmap_offset = 0;
        return 0;
    }
    block->on_device = args->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM;
    if (block->on_device && args->size > DEVICE_BYTES - device_bytes) {
        return ENOMEM;
    }
    block->bytes = map(next_offset, args->size);
    if (block->bytes == MAP_FAILED) {
        return ENOMEM;
    }
    args->mmap_offset = block->offset = next_offset;
    next_offset += (args->size + 0xffff) & ~UINT64_C(0xffff);
    device_bytes += block->on_device ? args->size : 0;
    return 0;
}

int memory_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
    allocation *block = calloc(1, sizeof *block);
    if (!block) {
        return ENOMEM;
    }
    block->address = args->va_addr;
    block->size = args->size;

    pthread_mutex_lock(&mutex);
    const int error = place(block, args);
    if (error == 0) {
        DL_PREPEND(allocations, block);
        args->handle = (uintptr_t)block;
    } else {
        free(block);
    }
    pthread_mutex_unlock(&mutex);
    return error;
}

int memory_free(struct kfd_ioctl_free_memory_of_gpu_args *args)
{
    allocation *block = (allocation *)args->handle;
    pthread_mutex_lock(&mutex);
    DL_DELETE(allocations, block);
    device_bytes -= block->on_device ? block->size : 0;
    pthread_mutex_unlock(&mutex);

    if (block->offset != 0) {
        munmap(block->bytes, block->size);
        fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)block->offset,
                  (off_t)block->size);
    }
    free(block);
    return 0;
}

int memory_available(struct kfd_ioctl_get_available_memory_args *args)
{
    pthread_mutex_lock(&mutex);
    args->available = DEVICE_BYTES - device_bytes;
    pthread_mutex_unlock(&mutex);
    return 0;
}

void *memory_at(uint64_t address, uint64_t bytes)
{
    void *found = NULL;
    uint64_t first_missing = address;
    pthread_mutex_lock(&mutex);
    for (const allocation *block = allocations; block && !found; block = block->next) {
        const uint64_t offset = address - block->address;
        if (offset < block->size && bytes <= block->size - offset) {
            found = block->bytes + offset;
        } else if (offset < block->size) {
            first_missing = block->address + block->size;
        }
    }
    pthread_mutex_unlock(&mutex);

    if (!found) {
        event_memory_fault(first_missing);
    }
    return found;
}

bool memory_copy(uint64_t to, uint64_t from, uint64_t bytes)
{
    const void *source = memory_at(from, bytes);
    void *target = source ? memory_at(to, bytes) : NULL;
    if (target) {
        memmove(target, source, bytes);
    }
    return target != NULL;
}

bool memory_fill(uint64_t to, uint32_t value, uint64_t bytes)
{
    uint32_t *target = memory_at(to, bytes);
    for (uint64_t i = 0; target && i < bytes / sizeof value; i++) {
        target[i] = value;
    }
    return target != NULL;
}
