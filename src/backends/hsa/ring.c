/* The ring that the device reads.
 *
 * When it is nearly full, ROCr's own writer sets packets aside. ROCm 5 then aborts, and later ones
 * hand us the following packets on another thread, where their op and step are lost. So the host is
 * shown this ring's read index, and the last slot, which ROCr will not use, is written here. */
#include "backends/hsa/queue.h"

#include <unistd.h>

#define PACKET_BYTES 64
#define INTERCEPT_MARKER (0xfeu << 16 | HSA_PACKET_TYPE_VENDOR_SPECIFIC)

/* ROCr's C++ object, which a pointer after the public struct leads to. */
static void *const *object_of(const hsa_queue_t *queue)
{
    return *(void *const *const *)((const amd_queue_t *)queue + 1);
}

/* No function gives this ring, so it is read out of the object, in those releases whose layout is
 * known. Two neighbouring members point to the public struct, and the wrapped queue follows them
 * or, in ROCm 6.3, a flag that does. */
amd_queue_t *gprof_hsa_find_device_ring(const hsa_queue_t *queue)
{
    if (!gprof_hsa_runtime_is_known()) {
        return NULL;
    }
    void *const *outer = object_of(queue);
    for (size_t i = 1; i < 8; i++) {
        if (outer[i] != queue || outer[i + 1] != queue || outer[i + 2] == queue) {
            continue;
        }
        void *const *wrapped = outer[gprof_hsa_runtime_amd_slots() >= 71 ? i + 3 : i + 2];
        amd_queue_t *ring = wrapped && wrapped[i + 1] == queue ? wrapped[i] : NULL;
        const bool agrees = ring && object_of(&ring->hsa_queue) == wrapped &&
                            ring->hsa_queue.id == queue->id && ring->hsa_queue.size == queue->size;
        return agrees ? ring : NULL;
    }
    return NULL;
}

static uint64_t free_slots(const amd_queue_t *ring)
{
    const uint64_t read = __atomic_load_n(&ring->read_dispatch_id, __ATOMIC_ACQUIRE);
    return ring->hsa_queue.size - (ring->write_dispatch_id - read);
}

/* ROCr's lock on the queue makes this thread the only writer. Only a host that does not ask the
 * runtime for the read index can find the ring full, and it waits here as it would have there. */
static void write_packet(const gprof_hsa_queue *queue, const uint32_t *packet)
{
    amd_queue_t *ring = queue->device_ring;
    while (free_slots(ring) == 0) {
        if (queue->lane->failure != 0) {
            return;
        }
        usleep(20);
    }
    const uint64_t index = ring->write_dispatch_id;
    uint32_t *slot = (uint32_t *)((char *)ring->hsa_queue.base_address +
                                  index % ring->hsa_queue.size * PACKET_BYTES);
    __atomic_store_n(&ring->write_dispatch_id, index + 1, __ATOMIC_RELAXED);
    memcpy(slot + 1, packet + 1, PACKET_BYTES - sizeof *packet);
    __atomic_store_n(slot, packet[0], __ATOMIC_SEQ_CST);
    gprof_hsa_driver.hsa_signal_store_screlease(ring->hsa_queue.doorbell_signal,
                                                (hsa_signal_value_t)index);
}

/* ROCm 5's writer also breaks if one call of a handler uses it twice. */
void gprof_hsa_write_packets(const gprof_hsa_queue *queue, const void *packets, uint64_t count,
                             bool whole, gprof_hsa_packet_writer writer)
{
    if (!queue->device_ring || (whole && free_slots(queue->device_ring) > count)) {
        writer(packets, count);
        return;
    }
    for (uint64_t i = 0; i < count; i++) {
        const uint32_t *packet = (const uint32_t *)((const char *)packets + i * PACKET_BYTES);
        if ((packet[0] & 0xff00ff) == INTERCEPT_MARKER) {
            writer(packet, 1); /* another tool's message to ROCr, which takes no slot */
        } else {
            write_packet(queue, packet);
        }
    }
}
