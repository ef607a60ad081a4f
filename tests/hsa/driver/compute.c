/* The command processor: runs AQL packets, one at a time and in order. */
#include "driver.h"

#define LOCAL_MEMORY_BYTES 65536
#define BARRIER_VALUE_FORMAT 2

/* What the hardware leaves in a queue's `queue_inactive_signal`. */
enum {
    ERROR_GROUP_MEMORY = 4,
    ERROR_NO_CODE = 8,
    ERROR_BAD_PACKET = 32
};

typedef union packet {
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
    struct {
        uint16_t header;
        uint8_t format;
        hsa_signal_t signal;
        int64_t value;
        int64_t mask;
        uint32_t condition;
    } vendor;
} packet;

static int64_t value_of(hsa_signal_t signal)
{
    return __atomic_load_n(&((amd_signal_t *)signal.handle)->value, __ATOMIC_ACQUIRE);
}

static void add_to(hsa_signal_t handle, int64_t amount)
{
    /* The host may destroy the signal as soon as its value changes. */
    amd_signal_t *signal = (amd_signal_t *)handle.handle;
    const uint32_t event = signal->event_mailbox_ptr ? signal->event_id : 0;
    __atomic_fetch_add(&signal->value, amount, __ATOMIC_SEQ_CST);
    if (event != 0) {
        event_interrupt(event);
    }
}

static bool barrier_is_open(const hsa_barrier_and_packet_t *barrier, bool needs_all)
{
    unsigned listed = 0;
    unsigned done = 0;
    for (unsigned i = 0; i < 5; i++) {
        if (barrier->dep_signal[i].handle != 0) {
            listed++;
            done += value_of(barrier->dep_signal[i]) == 0;
        }
    }
    return needs_all ? done == listed : done > 0;
}

static bool value_barrier_is_open(const packet *work)
{
    const int64_t value = value_of(work->vendor.signal) & work->vendor.mask;
    switch (work->vendor.condition) {
    case HSA_SIGNAL_CONDITION_EQ:
        return value == work->vendor.value;
    case HSA_SIGNAL_CONDITION_NE:
        return value != work->vendor.value;
    case HSA_SIGNAL_CONDITION_LT:
        return value < work->vendor.value;
    default:
        return value >= work->vendor.value;
    }
}

static bool is_ready(const packet *work, uint8_t type)
{
    switch (type) {
    case HSA_PACKET_TYPE_INVALID:
        return false;
    case HSA_PACKET_TYPE_BARRIER_AND:
    case HSA_PACKET_TYPE_BARRIER_OR:
        return barrier_is_open(&work->barrier, type == HSA_PACKET_TYPE_BARRIER_AND);
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
        return work->vendor.format != BARRIER_VALUE_FORMAT || work->vendor.signal.handle == 0 ||
               value_barrier_is_open(work);
    default:
        return true;
    }
}

static int64_t error_in(const packet *work, uint8_t type)
{
    if (type == HSA_PACKET_TYPE_AGENT_DISPATCH || type > HSA_PACKET_TYPE_BARRIER_OR) {
        return ERROR_BAD_PACKET;
    }
    if (type != HSA_PACKET_TYPE_KERNEL_DISPATCH) {
        return 0;
    }
    if (work->dispatch.kernel_object == 0) {
        return ERROR_NO_CODE;
    }
    return work->dispatch.group_segment_size > LOCAL_MEMORY_BYTES ? ERROR_GROUP_MEMORY : 0;
}

static uint8_t type_of(const packet *slot)
{
    return (uint8_t)__atomic_load_n(&slot->dispatch.header, __ATOMIC_ACQUIRE);
}

uint64_t compute_step(engine *self, uint64_t read)
{
    amd_queue_t *queue =
        (amd_queue_t *)(self->queue.read_pointer_address - offsetof(amd_queue_t, read_dispatch_id));
    packet *ring = (packet *)self->queue.ring_base_address;
    packet *slot = &ring[read % (self->queue.ring_size / sizeof(packet))];

    while (!is_ready(slot, type_of(slot))) {
        if (!engine_idle(self)) {
            return ENGINE_HALT;
        }
    }
    const uint8_t type = type_of(slot);
    const packet work = *slot;
    const int64_t error = error_in(&work, type);
    if (error != 0) {
        add_to(queue->queue_inactive_signal, error);
        return ENGINE_HALT;
    }

    const uint64_t start = gpu_clock();
    if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH && !kernel_run(self, &work.dispatch)) {
        return ENGINE_HALT;
    }
    const uint64_t end = gpu_clock() + 1;
    while (gpu_clock() < end) {
        /* Every packet lasts at least one tick. */
    }

    __atomic_store_n(&slot->dispatch.header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELEASE);
    __atomic_store_n(&queue->read_dispatch_id, read + 1, __ATOMIC_RELEASE);
    amd_signal_t *completion = (amd_signal_t *)work.dispatch.completion_signal.handle;
    if (completion) {
        if (queue->queue_properties & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING) {
            completion->start_ts = start;
            completion->end_ts = end;
        }
        add_to(work.dispatch.completion_signal, -1);
    }
    return read + 1;
}
