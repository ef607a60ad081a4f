/* Queues. A doorbell is a plain store to memory, so each queue's engine is a thread that polls. */
#include "driver.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <time.h>

#define QUEUE_LIMIT 128
#define EAGER_ROUNDS 20
#define LONGEST_NAP_US 1000

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static engine engines[QUEUE_LIMIT];

bool engine_idle(engine *self)
{
    const unsigned round = self->idle_rounds++;
    if (round < EAGER_ROUNDS) {
        sched_yield();
    } else {
        const long nap_us = round < LONGEST_NAP_US / 2 ? 2 * round : LONGEST_NAP_US;
        nanosleep(&(struct timespec){.tv_nsec = nap_us * 1000}, NULL);
    }
    return !self->stopping;
}

/* Nothing runs before the doorbell has rung. Its value may go back when several threads ring it,
 * so the write pointer says how far to go. */
static void *run_engine(void *context)
{
    engine *self = context;
    const bool is_compute = self->queue.queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL;
    _Atomic uint64_t *doorbell = &memory_doorbells()[self->queue.queue_id];
    const _Atomic uint64_t *write_pointer = (void *)self->queue.write_pointer_address;
    uint64_t read = 0;
    uint64_t end = 0;
    gpu_select(self->queue.gpu_id);

    while (read != ENGINE_HALT && !self->stopping) {
        if (read < end) {
            self->idle_rounds = 0;
            read = is_compute ? compute_step(self, read) : sdma_step(self, read);
        } else if (atomic_exchange(doorbell, UINT64_MAX) != UINT64_MAX) {
            end = *write_pointer;
        } else {
            engine_idle(self);
        }
    }
    return NULL;
}

/* A GPU takes none of the process's signals. */
static int start(engine *self)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(&self->thread, NULL, run_engine, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    self->used = error == 0;
    return error;
}

int queue_create(struct kfd_ioctl_create_queue_args *args)
{
    int error = ENOMEM;
    pthread_mutex_lock(&mutex);
    for (uint32_t id = 0; id < QUEUE_LIMIT; id++) {
        if (!engines[id].used) {
            args->queue_id = id;
            args->doorbell_offset = id * sizeof(uint64_t);
            memory_doorbells()[id] = UINT64_MAX;
            engines[id] = (engine){.queue = *args};
            error = start(&engines[id]);
            break;
        }
    }
    pthread_mutex_unlock(&mutex);
    return error;
}

int queue_destroy(struct kfd_ioctl_destroy_queue_args *args)
{
    engine *self = &engines[args->queue_id];
    self->stopping = true;
    pthread_join(self->thread, NULL);

    pthread_mutex_lock(&mutex);
    self->used = false;
    pthread_mutex_unlock(&mutex);
    return 0;
}
