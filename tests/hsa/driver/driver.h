/* A simulated AMD kernel driver with gfx90a devices, for the real libhsakmt and ROCr to run on.
 *
 * It stands in for /dev/kfd inside the process. It keeps GPU memory, events and queues, and runs
 * each queue on a thread. It executes no GPU code: kernels.c has a model of each test kernel. */
#ifndef GPROF_TESTS_HSA_DRIVER_H
#define GPROF_TESTS_HSA_DRIVER_H

#include "machine.h"

#include <dlfcn.h>
#include <hsa/amd_hsa_signal.h>
#include <linux/kfd_ioctl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The C library's own, beneath ours and any sanitizer's. */
#define NEXT(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

/* These agree with topology/nodes/1. A second GPU has the next id. */
#define GPU_ID 4660
#define COMPUTE_UNITS 8
#define DEVICE_BYTES (UINT64_C(4) << 30)

#define HOOK __attribute__((visibility("default")))

#define PAGE_BYTES UINT64_C(4096)
#define DOORBELL_BYTES 8192
#define GPU_CLOCK_KHZ 25000

_Noreturn void driver_fail(const char *what);

/* Each GPU's clock has its own rate and epoch, so a tool that forgets to convert it is found out.
 * An engine's thread says once whose clock it reads. */
void gpu_select(uint32_t id);
uint64_t gpu_clock(void);

/* The functions that take an ioctl's arguments return 0 or an errno. */

/* memory.c. Both device files are this one sparse file, so mmap() needs no hook. */
int memory_file(void);
_Atomic uint64_t *memory_doorbells(void);
int memory_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args);
int memory_free(struct kfd_ioctl_free_memory_of_gpu_args *args);
int memory_available(struct kfd_ioctl_get_available_memory_args *args);
int memory_manage(struct kfd_ioctl_svm_args *args);

/* Virtual memory: an allocation is exported as a file that holds a memory_buffer, and its bytes in
 * the memory file are then mapped at any address. Older headers lack the ioctl. */
#define EXPORT_DMABUF 0x24
typedef struct export_args {
    uint64_t handle;
    uint32_t flags;
    int32_t fd;
} export_args;

typedef struct memory_buffer {
    uint64_t offset;
    uint64_t size;
} memory_buffer;

int memory_export(export_args *args);
int memory_map(uint64_t address, uint64_t size, uint64_t offset);
void memory_unmap(uint64_t address);

/* The address of the allocation that holds this one. */
uint64_t memory_start_of(uint64_t address);

/* Where the driver can reach these bytes of the GPU's address space. If they are not all in one
 * allocation, it raises a memory fault and returns NULL. */
void *memory_at(uint64_t address, uint64_t bytes);
bool memory_copy(uint64_t to, uint64_t from, uint64_t bytes);
bool memory_fill(uint64_t to, uint32_t value, uint64_t bytes);

/* events.c */
int event_create(struct kfd_ioctl_create_event_args *args);
int event_destroy(struct kfd_ioctl_destroy_event_args *args);
int event_set(struct kfd_ioctl_set_event_args *args);
int event_wait(struct kfd_ioctl_wait_events_args *args);
void event_interrupt(uint32_t id);
void event_memory_fault(uint64_t address);

/* queues.c */
typedef struct engine {
    struct kfd_ioctl_create_queue_args queue;
    pthread_t thread;
    bool used;
    _Atomic bool stopping;
    unsigned idle_rounds;
} engine;

int queue_create(struct kfd_ioctl_create_queue_args *args);
int queue_destroy(struct kfd_ioctl_destroy_queue_args *args);

/* Lets time pass while an engine polls. False once its queue is being destroyed. */
bool engine_idle(engine *self);

/* Each runs the command at the read pointer, and returns the next read pointer. ENGINE_HALT ends
 * the queue's work, as a fault does. */
#define ENGINE_HALT UINT64_MAX
uint64_t compute_step(engine *self, uint64_t read);
uint64_t sdma_step(engine *self, uint64_t read);

/* kernels.c and rocclr.c. False after a memory fault. */
bool kernel_run(engine *self, const hsa_kernel_dispatch_packet_t *packet);
bool rocclr_run(engine *self, const hsa_kernel_dispatch_packet_t *packet);

#endif
