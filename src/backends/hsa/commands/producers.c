/* Threads that share a queue. At a doorbell ROCr hands us every packet that is ready, whoever wrote
 * it, and each gets the op and step of the thread that rang. So while commands are recorded, a
 * thread reserves its slots only once the last thread's packets have been passed on. The device
 * could not have run its own before those anyway. */
#include "backends/hsa/commands/ring.h"

#include "core/base/error.h"

#include <sched.h>
#include <unistd.h>

#define SPIN_NS (50 * GPROF_US)

/* A host need not ring for what it has reserved, so a wait has an end. It comes later if the ring
 * is full, since this thread would then be waiting too. */
#define PATIENCE_NS (200 * GPROF_MS)
#define PATIENCE_WHEN_FULL_NS (3 * GPROF_SECOND)

/* After a wait in vain there are no turns for this many times as long, which bounds the cost. */
#define PAUSE_FACTOR 10

static uint64_t write_index(const gprof_hsa_queue *queue)
{
    return __atomic_load_n(&((const amd_queue_t *)queue->handle)->write_dispatch_id,
                           __ATOMIC_ACQUIRE);
}

static bool is_all_passed_on(const gprof_hsa_queue *queue)
{
    return gprof_hsa_passed_on(queue->handle) >= write_index(queue);
}

static void nap(uint64_t waited_ns)
{
    if (waited_ns < SPIN_NS) {
        sched_yield();
    } else {
        usleep(20);
    }
}

static GPROF_COLD void await_last_producer(gprof_hsa_queue *queue)
{
    GPROF_KEEP_ERRNO;
    const uint64_t start_ns = gprof_now_ns();
    while (start_ns >= queue->no_turns_until_ns && !is_all_passed_on(queue)) {
        const uint64_t waited_ns = gprof_now_ns() - start_ns;
        const bool is_full =
            write_index(queue) - gprof_hsa_read_index(queue) >= queue->handle->size;
        if (waited_ns > (is_full ? PATIENCE_WHEN_FULL_NS : PATIENCE_NS)) {
            queue->no_turns_until_ns = start_ns + (1 + PAUSE_FACTOR) * waited_ns;
        }
        nap(waited_ns);
    }
}

static GPROF_COLD void await_place(gprof_hsa_queue *queue)
{
    GPROF_KEEP_ERRNO;
    for (const uint64_t start_ns = gprof_now_ns(); atomic_exchange(&queue->is_reserving, true);) {
        nap(gprof_now_ns() - start_ns);
    }
}

/* Returns the queue if end_turn() must follow. A thread may reserve again before it rings. */
GPROF_INLINE gprof_hsa_queue *begin_turn(const hsa_queue_t *handle)
{
    gprof_hsa_queue *queue = gprof_handle_map_find(&gprof_hsa_queues, (uintptr_t)handle);
    const uintptr_t self = gprof_thread_pointer();
    /* In this order: a thread whose slots we see has named itself the producer before. */
    if (!queue || (!is_all_passed_on(queue) && queue->producer == self)) {
        return NULL;
    }
    if (GPROF_UNLIKELY(atomic_exchange(&queue->is_reserving, true))) {
        await_place(queue);
    }
    if (GPROF_UNLIKELY(!is_all_passed_on(queue))) {
        await_last_producer(queue);
    }
    if (GPROF_LOAD(queue->producer) != self) {
        queue->producer = self;
        atomic_thread_fence(memory_order_release);
    }
    return queue;
}

GPROF_INLINE uint64_t end_turn(gprof_hsa_queue *queue, uint64_t index)
{
    if (queue) {
        atomic_store_explicit(&queue->is_reserving, false, memory_order_release);
    }
    return index;
}

#define RESERVE(order)                                                                           \
    static uint64_t add_##order(const hsa_queue_t *handle, uint64_t count)                       \
    {                                                                                            \
        gprof_hsa_queue *turn = begin_turn(handle);                                              \
        return end_turn(turn, GPROF_HSA_NEXT(hsa_queue_add_write_index_##order)(handle, count)); \
    }                                                                                            \
    static uint64_t swap_##order(const hsa_queue_t *handle, uint64_t expected, uint64_t index)   \
    {                                                                                            \
        gprof_hsa_queue *turn = begin_turn(handle);                                              \
        return end_turn(                                                                         \
            turn, GPROF_HSA_NEXT(hsa_queue_cas_write_index_##order)(handle, expected, index));   \
    }

#define HOOK(order)                                         \
    hooks->hsa_queue_add_write_index_##order = add_##order; \
    hooks->hsa_queue_cas_write_index_##order = swap_##order;

#define EACH_ORDER(X) X(relaxed) X(scacquire) X(screlease) X(scacq_screl)

EACH_ORDER(RESERVE)

void gprof_hsa_producer_hooks(gprof_hsa_table *hooks, uint32_t needs)
{
    if (needs & GPROF_NEED_COMMANDS) {
        EACH_ORDER(HOOK)
    }
}
