/* At a doorbell, ROCm 7 takes all the packets that are ready in the host's ring as one batch. If
 * they wrap round the ring's end it copies them into a buffer of 256, however many they are. That
 * is reached by a host that rings seldom, or whose threads write past one that was preempted.
 *
 * So such a batch is cut into parts: a packet is made to look unwritten, and ROCr stops before it.
 */
#include "backends/hsa/objects/queue.h"

#include "core/base/error.h"

#include <unistd.h>

#define BATCH_LIMIT 256

typedef void (*store_function)(hsa_signal_t signal, hsa_signal_value_t value);

static uint16_t *header_at(const hsa_queue_t *queue, uint64_t index)
{
    return &((hsa_kernel_dispatch_packet_t *)queue->base_address)[index % queue->size].header;
}

static bool is_written(const hsa_queue_t *queue, uint64_t index)
{
    return (uint8_t)__atomic_load_n(header_at(queue, index), __ATOMIC_ACQUIRE) !=
           HSA_PACKET_TYPE_INVALID;
}

/* The packet before which ROCr must stop, or 0 if it need not. */
static uint64_t cut_for(const hsa_queue_t *queue)
{
    const uint64_t first = gprof_hsa_passed_on(queue);
    const uint64_t end =
        __atomic_load_n(&((const amd_queue_t *)queue)->write_dispatch_id, __ATOMIC_ACQUIRE);
    if (GPROF_LIKELY(end - first <= BATCH_LIMIT) || queue->size <= BATCH_LIMIT ||
        first % queue->size + (end - first) <= queue->size) {
        return 0;
    }
    for (uint64_t cut = first + BATCH_LIMIT; cut > first; cut--) {
        if (is_written(queue, cut)) {
            return cut;
        }
    }
    return 0;
}

static void ring_in_parts(const hsa_queue_t *queue, hsa_signal_value_t value, store_function store)
{
    for (uint64_t cut; (cut = cut_for(queue)) != 0;) {
        uint16_t *header = header_at(queue, cut);
        const uint16_t real =
            __atomic_exchange_n(header, HSA_PACKET_TYPE_INVALID, __ATOMIC_SEQ_CST);
        store(queue->doorbell_signal, value);
        __atomic_store_n(header, real, __ATOMIC_SEQ_CST);
        if (gprof_hsa_passed_on(queue) < cut) {
            return; /* an earlier packet is still being written, and its thread will ring */
        }
    }
    store(queue->doorbell_signal, value);
}

/* Threads take turns, as they would at ROCr's own lock on the queue, so that none cuts a batch that
 * another is passing on. ROCr puts off a doorbell that is rung from inside a handler. */
static __attribute__((noinline)) void ring(gprof_hsa_queue *queue, hsa_signal_value_t value,
                                           store_function store)
{
    static _Thread_local bool is_ringing;
    if (is_ringing) {
        store(queue->handle->doorbell_signal, value);
        return;
    }
    while (atomic_exchange_explicit(&queue->is_being_rung, true, memory_order_acquire)) {
        GPROF_KEEP_ERRNO;
        usleep(10);
    }
    is_ringing = true;
    ring_in_parts(queue->handle, value, store);
    is_ringing = false;
    atomic_store_explicit(&queue->is_being_rung, false, memory_order_release);
}

GPROF_INLINE void store_with(store_function store, hsa_signal_t signal, hsa_signal_value_t value)
{
    gprof_hsa_queue *queue = gprof_handle_map_find(&gprof_hsa_doorbells, signal.handle);
    if (queue) {
        ring(queue, value, store);
    } else {
        store(signal, value);
    }
}

static void store_relaxed(hsa_signal_t signal, hsa_signal_value_t value)
{
    store_with(GPROF_HSA_NEXT(hsa_signal_store_relaxed), signal, value);
}

static void store_release(hsa_signal_t signal, hsa_signal_value_t value)
{
    store_with(GPROF_HSA_NEXT(hsa_signal_store_screlease), signal, value);
}

/* ROCr has since given that buffer the ring's size, so one that we do not know is left alone. */
void gprof_hsa_doorbell_hooks(gprof_hsa_table *hooks)
{
    if (gprof_hsa_runtime_amd_slots() > GPROF_HSA_SLOTS_6_4 && gprof_hsa_runtime_is_known()) {
        hooks->hsa_signal_store_relaxed = store_relaxed;
        hooks->hsa_signal_store_screlease = store_release;
    }
}
