/* The address space that the GPUs share. */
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
    uint64_t *device_bytes; /* of the GPU whose memory it takes, if any */
    bool is_view;           /* of managed or mapped memory */
    struct allocation *prev, *next;
} allocation;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static int file;
static _Atomic uint64_t *doorbells;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static allocation *allocations;
static uint64_t next_offset = DOORBELL_BYTES;
static uint64_t device_bytes[GPU_LIMIT];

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
    if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) {
        block->device_bytes = &device_bytes[args->gpu_id - GPU_ID];
    }
    if (block->device_bytes && args->size > DEVICE_BYTES - *block->device_bytes) {
        return ENOMEM;
    }
    block->bytes = map(next_offset, args->size);
    if (block->bytes == MAP_FAILED) {
        return ENOMEM;
    }
    args->mmap_offset = block->offset = next_offset;
    next_offset += (args->size + 0xffff) & ~UINT64_C(0xffff);
    if (block->device_bytes) {
        *block->device_bytes += args->size;
    }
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
    if (block->device_bytes) {
        *block->device_bytes -= block->size;
    }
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
    args->available = DEVICE_BYTES - device_bytes[args->gpu_id - GPU_ID];
    pthread_mutex_unlock(&mutex);
    return 0;
}

void memory_unmap(uint64_t address)
{
    pthread_mutex_lock(&mutex);
    allocation *view = allocations;
    while (view && !(view->is_view && view->address == address)) {
        view = view->next;
    }
    if (view) {
        DL_DELETE(allocations, view);
    }
    pthread_mutex_unlock(&mutex);
    if (view && view->offset != 0) {
        munmap(view->bytes, view->size);
    }
    free(view);
}

/* An offset of 0 stands for the host's own pages. */
int memory_map(uint64_t address, uint64_t size, uint64_t offset)
{
    allocation *view = malloc(sizeof *view);
    if (!view) {
        return ENOMEM;
    }
    *view = (allocation){.address = address,
                         .size = size,
                         .offset = offset,
                         .bytes = offset != 0 ? map(offset, size) : (uint8_t *)address,
                         .is_view = true};
    pthread_mutex_lock(&mutex);
    DL_PREPEND(allocations, view);
    pthread_mutex_unlock(&mutex);
    return 0;
}

static const allocation *holder_of(uint64_t address, uint64_t bytes)
{
    const allocation *block = allocations;
    while (block && !(address - block->address < block->size &&
                      bytes <= block->size - (address - block->address))) {
        block = block->next;
    }
    return block;
}

/* Pages never move, so all that matters of the attributes is that the GPUs may reach them. */
int memory_manage(struct kfd_ioctl_svm_args *args)
{
    pthread_mutex_lock(&mutex);
    const allocation *holder = holder_of(args->start_addr, args->size);
    const bool is_known = holder && holder->is_view && holder->offset == 0;
    pthread_mutex_unlock(&mutex);
    const bool is_new = args->op == KFD_IOCTL_SVM_OP_SET_ATTR && !is_known;
    return is_new ? memory_map(args->start_addr, args->size, 0) : 0;
}

int memory_export(export_args *args)
{
    const allocation *block = (const allocation *)args->handle;
    const memory_buffer buffer = {block->offset, block->size};
    args->fd = memfd_create("simulated-dmabuf", MFD_CLOEXEC);
    return args->fd >= 0 && write(args->fd, &buffer, sizeof buffer) == sizeof buffer ? 0 : errno;
}

uint64_t memory_start_of(uint64_t address)
{
    pthread_mutex_lock(&mutex);
    const allocation *block = holder_of(address, 1);
    const uint64_t start = block ? block->address : address;
    pthread_mutex_unlock(&mutex);
    return start;
}

void *memory_at(uint64_t address, uint64_t bytes)
{
    pthread_mutex_lock(&mutex);
    const allocation *block = holder_of(address, bytes);
    void *found = block ? block->bytes + (address - block->address) : NULL;
    block = block ? block : holder_of(address, 1);
    const uint64_t first_missing = block ? block->address + block->size : address;
    pthread_mutex_unlock(&mutex);

    if (!found) {
        event_memory_fault(first_missing);
    }
    return found;
}

/* ThreadSanitizer cannot see the signals that order a device's accesses, so it must not see those
 * accesses either, just as with a real device. */
static __typeof__(&memmove) unwatched_move;

__attribute__((constructor)) static void find_move(void)
{
    unwatched_move = NEXT(memmove);
}

bool memory_copy(uint64_t to, uint64_t from, uint64_t bytes)
{
    const void *source = memory_at(from, bytes);
    void *target = source ? memory_at(to, bytes) : NULL;
    if (target) {
        unwatched_move(target, source, bytes);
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
