/* Events, on which ROCr's threads sleep until the GPU or another thread interrupts them. */
#include "driver.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

typedef struct event {
    bool used;
    bool auto_reset;
    bool signalled;
    uint32_t type;
    unsigned waiters;
    uint64_t set_at; /* the value of `moment` when it was last set */
} event;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static event events[KFD_SIGNAL_EVENT_LIMIT];
static uint64_t moment;
static struct kfd_hsa_memory_exception_data fault;

int event_create(struct kfd_ioctl_create_event_args *args)
{
    int error = ENOMEM;
    pthread_mutex_lock(&mutex);
    for (uint32_t id = 1; id < KFD_SIGNAL_EVENT_LIMIT && error != 0; id++) {
        if (!events[id].used) {
            events[id] =
                (event){.used = true, .auto_reset = args->auto_reset, .type = args->event_type};
            args->event_id = args->event_slot_index = args->event_trigger_data = id;
            args->event_page_offset = 1; /* libhsakmt has its own page, and only tests for 0 */
            error = 0;
        }
    }
    pthread_mutex_unlock(&mutex);
    return error;
}

int event_destroy(struct kfd_ioctl_destroy_event_args *args)
{
    pthread_mutex_lock(&mutex);
    events[args->event_id].used = false;
    pthread_mutex_unlock(&mutex);
    return 0;
}

/* As in the kernel, it wakes all who wait, and is kept for later only if nobody does. */
static void set(event *target)
{
    target->set_at = ++moment;
    target->signalled = !target->auto_reset || target->waiters == 0;
    if (target->waiters > 0) {
        pthread_cond_broadcast(&changed);
    }
}

void event_interrupt(uint32_t id)
{
    pthread_mutex_lock(&mutex);
    set(&events[id % KFD_SIGNAL_EVENT_LIMIT]);
    pthread_mutex_unlock(&mutex);
}

int event_set(struct kfd_ioctl_set_event_args *args)
{
    event_interrupt(args->event_id);
    return 0;
}

void event_memory_fault(uint64_t address)
{
    pthread_mutex_lock(&mutex);
    fault = (struct kfd_hsa_memory_exception_data){
        .failure.NotPresent = 1, .va = address & ~UINT64_C(0xfff), .gpu_id = GPU_ID};
    for (uint32_t id = 1; id < KFD_SIGNAL_EVENT_LIMIT; id++) {
        if (events[id].used && events[id].type == KFD_IOC_EVENT_MEMORY) {
            set(&events[id]);
        }
    }
    pthread_mutex_unlock(&mutex);
}

static bool has_fired(const event *candidate, uint64_t since)
{
    return candidate->signalled || candidate->set_at > since;
}

static bool is_over(const struct kfd_ioctl_wait_events_args *args, uint64_t since)
{
    const struct kfd_event_data *list = (void *)args->events_ptr;
    uint32_t fired = 0;
    for (uint32_t i = 0; i < args->num_events; i++) {
        fired += has_fired(&events[list[i].event_id], since);
    }
    return args->wait_for_all ? fired == args->num_events : fired > 0;
}

int event_wait(struct kfd_ioctl_wait_events_args *args)
{
    struct kfd_event_data *list = (void *)args->events_ptr;
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    const int64_t ns = deadline.tv_nsec + (int64_t)args->timeout * 1000000;
    deadline = (struct timespec){deadline.tv_sec + ns / 1000000000, ns % 1000000000};

    pthread_mutex_lock(&mutex);
    const uint64_t since = moment;
    for (uint32_t i = 0; i < args->num_events; i++) {
        events[list[i].event_id].waiters++;
    }
    int waited = 0;
    while (!is_over(args, since) && waited != ETIMEDOUT) {
        waited = pthread_cond_clockwait(&changed, &mutex, CLOCK_MONOTONIC, &deadline);
    }
    args->wait_result =
        is_over(args, since) ? KFD_IOC_WAIT_RESULT_COMPLETE : KFD_IOC_WAIT_RESULT_TIMEOUT;
    for (uint32_t i = 0; i < args->num_events; i++) {
        event *waited_for = &events[list[i].event_id];
        if (waited_for->type == KFD_IOC_EVENT_MEMORY && has_fired(waited_for, since)) {
            list[i].memory_exception_data = fault;
        }
        waited_for->waiters--;
        waited_for->signalled &= !waited_for->auto_reset;
    }
    pthread_mutex_unlock(&mutex);
    return 0;
}
