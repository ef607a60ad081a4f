/* Threads share one queue and one agent's copies, while they also make and destroy queues, signals
 * and memory. First everything is timed, and each command must be recorded once; then another
 * thread flips the switches. Under ThreadSanitizer, that is the test of the backend's ordering. */
#include "hsa/fixture/gpu.h"

#include <gprof/gprof.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    THREADS = 4,
    ROUNDS = 40,
    OWN_QUEUES = 4, /* that each thread makes, one after the other */
    LAUNCHES = 10,  /* in a round, on the shared queue; one more goes to a queue of the thread's */
    BYTES = 4096
};

static gpu *device;
static _Atomic uint64_t timed_kernels;
static _Atomic uint64_t copies;
static _Atomic uint64_t mistakes;
static _Atomic bool is_over;

static void count_records(const gprof_record *const *records, size_t count, void *user)
{
    (void)user;
    for (size_t i = 0; i < count; i++) {
        const gprof_record *record = records[i];
        timed_kernels += record->kind == GPROF_RECORD_KERNEL && record->flags & GPROF_FLAG_TIMED;
        copies += record->kind == GPROF_RECORD_COPY;
    }
}

static hsa_queue_t *new_queue(void)
{
    hsa_queue_t *queue;
    GPU_CHECK(hsa_queue_create(device->agent, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX,
                               UINT32_MAX, &queue));
    return queue;
}

static void launch(hsa_queue_t *queue, hsa_signal_t done)
{
    hsa_kernel_dispatch_packet_t packet =
        gpu_packet(device, device->nothing, GPU_GROUP_SIZE, NULL, 0);
    packet.completion_signal = done;
    gpu_submit(queue, &packet);
}

static void run_round(hsa_queue_t *shared, hsa_queue_t *own, int value)
{
    char *from = gpu_alloc(device, device->host_pool, BYTES);
    char *on_device = gpu_alloc(device, device->device_pool, BYTES);
    char back[BYTES];
    memset(from, value, BYTES);
    const hsa_signal_t done = gpu_signal(3);
    GPU_CHECK(hsa_amd_memory_async_copy(on_device, device->agent, from, device->cpu, BYTES, 0, NULL,
                                        done));
    for (int i = 1; i <= LAUNCHES; i++) {
        launch(shared, i == LAUNCHES ? done : GPU_NO_SIGNAL);
    }
    launch(own, done);
    gpu_wait(done);
    GPU_CHECK(hsa_signal_destroy(done));
    GPU_CHECK(hsa_memory_copy(back, on_device, BYTES));
    mistakes += memcmp(back, from, BYTES) != 0;
    GPU_CHECK(hsa_amd_memory_pool_free(on_device));
    GPU_CHECK(hsa_amd_memory_pool_free(from));
}

static void *work(void *shared)
{
    for (int i = 0; i < OWN_QUEUES; i++) {
        hsa_queue_t *own = new_queue();
        for (int round = 1; round <= ROUNDS / OWN_QUEUES; round++) {
            GPROF_SCOPE("round");
            run_round(shared, own, round);
        }
        GPU_CHECK(hsa_queue_destroy(own));
    }
    return NULL;
}

static void *flip(void *unused)
{
    for (unsigned seed = 1; !is_over; usleep(2000)) {
        gprof_enable_profiling((uint64_t)rand_r(&seed) & GPROF_PROFILING_ALL);
        gprof_enable_dump((uint64_t)rand_r(&seed) & GPROF_DUMP_LITE_EXCEPTION);
        usleep(2000);
        gprof_disable_profiling((uint64_t)rand_r(&seed) & GPROF_PROFILING_ALL);
        gprof_disable_dump((uint64_t)rand_r(&seed) & GPROF_DUMP_ALL);
    }
    return unused;
}

static pthread_t start_thread(void *(*run)(void *), void *context)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, context) != 0) {
        abort();
    }
    return thread;
}

static void run_threads(hsa_queue_t *shared)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        threads[i] = start_thread(work, shared);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
}

int main(void)
{
    char folder[] = "/tmp/gprof-threads-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0) {
        return 1;
    }
    setenv("GPROF_CONFIG_JSON",
           "{\"output\": \"t.gprof\", \"profiling\": {\"device\": true, \"memory\": true}}", 1);
    gprof_init(NULL);
    gprof_add_sink(&(gprof_sink){sizeof(gprof_sink), .write = count_records}, &(uint64_t){0});
    device = gpu_open();
    hsa_queue_t *shared = new_queue();

    run_threads(shared);
    gprof_flush();
    printf("%lu kernels timed, %lu copies\n", (unsigned long)timed_kernels, (unsigned long)copies);
    mistakes += timed_kernels != (uint64_t)THREADS * ROUNDS * (LAUNCHES + 1);
    mistakes += copies != (uint64_t)THREADS * ROUNDS * 2;

    const pthread_t flipper = start_thread(flip, NULL);
    run_threads(shared);
    is_over = true;
    pthread_join(flipper, NULL);

    GPU_CHECK(hsa_queue_destroy(shared));
    gpu_close(device);
    gprof_shutdown();
    mistakes += remove("t.gprof") != 0 || remove(folder) != 0;
    printf("%lu mistakes\n", (unsigned long)mistakes);
    return mistakes != 0;
}
