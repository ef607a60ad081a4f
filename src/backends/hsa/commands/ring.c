/* When the device's ring is nearly full, ROCr's own writer sets packets aside. ROCm 5 then aborts.
 * Later ones hand us the following packets on another thread, where their op and step are lost, and
 * ROCm 7 lets them overtake. So we keep ROCr from getting there: the host is shown this ring's read
 * index, which holds it back as it would without us, and the last slot, which ROCr will not use, is
 * written here.
 */
#include "backends/hsa/commands/ring.h"

#include "core/base/error.h"
#include "core/record/note.h"

#include <stdlib.h>
#include <unistd.h>

#define PACKET_BYTES 64
#define NAP_US 20

/* How long we wait for room on a device that makes no progress. It may be waiting for the host. */
#define PATIENCE_NS (3 * GPROF_SECOND)

/* From ROCm 6.0 on, ROCr answers this packet by calling back, and gives it no slot. */
#define MARKER_FORMAT 0xfe
typedef struct marker {
    uint16_t header;
    uint8_t format;
    uint8_t zero[5];
    void (*callback)(const struct marker *packet, hsa_queue_t *device_ring, uint64_t index);
    gprof_hsa_queue *queue;
    uint64_t unused[5];
} marker;

static bool is_marker(const uint32_t *packet)
{
    return (packet[0] & 0xff00ff) == (MARKER_FORMAT << 16 | HSA_PACKET_TYPE_VENDOR_SPECIFIC);
}

static void on_marker(const marker *packet, hsa_queue_t *device_ring, uint64_t index)
{
    (void)index;
    packet->queue->device_ring = device_ring;
}

/* ROCr's C++ object, which a pointer after the public struct leads to. */
static void *const *object_of(const hsa_queue_t *queue)
{
    return *(void *const *const *)((const amd_queue_t *)queue + 1);
}

/* ROCm 5 has no marker, so the ring is read out of its object, whose layout no longer changes. Two
 * neighbouring members point to the public struct, and the wrapped queue follows them. */
static hsa_queue_t *ring_in_rocm_5(const hsa_queue_t *queue)
{
    void *const *outer = object_of(queue);
    for (size_t i = 1; i < 8; i++) {
        if (outer[i] != queue || outer[i + 1] != queue || outer[i + 2] == queue) {
            continue;
        }
        void *const *wrapped = outer[i + 2];
        hsa_queue_t *ring = wrapped && wrapped[i + 1] == queue ? wrapped[i] : NULL;
        const bool agrees = ring && object_of(ring) == wrapped && ring->id == queue->id &&
                            ring->size == queue->size;
        return agrees ? ring : NULL;
    }
    return NULL;
}

static GPROF_COLD void seek_ring(const gprof_hsa_outlet *outlet)
{
    gprof_hsa_queue *queue = outlet->queue;
    queue->has_sought_ring = true;
    if (queue->device_ring) {
        return;
    }
    if (gprof_hsa_runtime_is_rocm_5()) {
        queue->device_ring = ring_in_rocm_5(queue->handle);
    } else {
        outlet->writer(&(marker){.format = MARKER_FORMAT, .callback = on_marker, .queue = queue},
                       1);
    }
}

/* These two are for an intercept queue's own ring. A relay's may be a copy of the struct. */
static uint64_t read_index_of(const hsa_queue_t *ring)
{
    return __atomic_load_n(&((const amd_queue_t *)ring)->read_dispatch_id, __ATOMIC_ACQUIRE);
}

static uint64_t free_slots(const hsa_queue_t *ring)
{
    const uint64_t read = read_index_of(ring);
    return ring->size - (((const amd_queue_t *)ring)->write_dispatch_id - read);
}

/* As any producer does it. Only a host that does not ask the runtime for the read index can find
 * the ring full, and it waits here as it would have there. */
static void submit(const gprof_hsa_queue *queue, const uint32_t *packet)
{
    GPROF_KEEP_ERRNO;
    const hsa_queue_t *ring = queue->device_ring;
    const uint64_t index = GPROF_HSA_DRIVER(hsa_queue_add_write_index_screlease)(ring, 1);
    while (index - GPROF_HSA_DRIVER(hsa_queue_load_read_index_scacquire)(ring) >= ring->size) {
        if (queue->lane->failure != 0) {
            return;
        }
        usleep(NAP_US);
    }
    uint32_t *slot = (uint32_t *)((char *)ring->base_address + index % ring->size * PACKET_BYTES);
    memcpy(slot + 1, packet + 1, PACKET_BYTES - sizeof *packet);
    /* A ring in device memory needs a full fence on both sides of the header. */
    atomic_thread_fence(memory_order_seq_cst);
    __atomic_store_n(slot, packet[0], __ATOMIC_SEQ_CST);
    GPROF_HSA_DRIVER(hsa_signal_store_screlease)(ring->doorbell_signal, (hsa_signal_value_t)index);
}

static void submit_each(const gprof_hsa_outlet *outlet, const void *packets, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        const uint32_t *packet = (const uint32_t *)((const char *)packets + i * PACKET_BYTES);
        if (is_marker(packet)) {
            outlet->writer(packet, 1); /* a later tool's */
        } else {
            submit(outlet->queue, packet);
        }
    }
}

/* An earlier tool may add packets of its own, so this asks for room to spare. */
static bool await_room(gprof_hsa_queue *queue, uint64_t count)
{
    const hsa_queue_t *ring = queue->device_ring;
    const uint64_t wanted = GPROF_MIN(2 * count + ring->size / 8, ring->size);
    uint64_t deadline_ns = 0;
    for (uint64_t seen = UINT64_MAX; free_slots(ring) < wanted; usleep(NAP_US)) {
        const uint64_t read = read_index_of(ring);
        if (read != seen) {
            seen = read;
            deadline_ns = gprof_now_ns() + PATIENCE_NS;
        }
        if (queue->stalled_at == read + 1 || queue->lane->failure != 0 ||
            gprof_now_ns() > deadline_ns) {
            queue->stalled_at = read + 1;
            return false;
        }
    }
    return true;
}

/* Where the ring may fill, the rest of the handler's packets go to the writer in one call, or a
 * later one could overtake one that was set aside. */
static __attribute__((noinline)) void send_chained(gprof_hsa_outlet *outlet, const void *packets,
                                                   uint64_t count)
{
    GPROF_KEEP_ERRNO;
    gprof_hsa_queue *queue = outlet->queue;
    const uint64_t later = outlet->count - outlet->sent;
    if (!outlet->held) {
        const bool has_room = queue->device_ring && await_room(queue, count);
        if (!has_room && queue->device_ring && free_slots(queue->device_ring) <= count + later &&
            gprof_needs() & GPROF_NEED_COMMANDS) {
            gprof_note_gap(
                "hsa_queue_full",
                "The device stood still for seconds with a full HSA queue, which gprof "
                "could not hold back: another tool shares it, or this ROCr is newer than "
                "gprof. Some launches may lack their op and step.");
        }
        if (later > 0 && (!has_room || gprof_hsa_runtime_is_rocm_5())) {
            outlet->held = malloc((count + later) * PACKET_BYTES);
        }
    }
    if (!outlet->held) {
        outlet->writer(packets, count);
        return;
    }
    memcpy(outlet->held + outlet->held_count, packets, count * PACKET_BYTES);
    outlet->held_count += count;
    if (later == 0) {
        outlet->writer(outlet->held, outlet->held_count);
        free(outlet->held);
        outlet->held = NULL;
    }
}

void gprof_hsa_send(gprof_hsa_outlet *outlet, const void *packets, uint64_t count)
{
    const gprof_hsa_queue *queue = outlet->queue;
    if (GPROF_UNLIKELY(!queue->has_sought_ring)) {
        seek_ring(outlet);
    }
    outlet->sent += count;
    const hsa_queue_t *ring = queue->device_ring;
    if (queue->way == GPROF_HSA_CHAINED || !ring) {
        send_chained(outlet, packets, count);
    } else if (queue->way == GPROF_HSA_DIRECT && free_slots(ring) > count &&
               (count == outlet->count || !gprof_hsa_runtime_is_rocm_5())) {
        /* ROCm 5's writer breaks if one call of a handler uses it twice. */
        outlet->writer(packets, count);
    } else {
        submit_each(outlet, packets, count);
    }
}

/* A relay's ring may have other producers too, so its indices are not the host's. The host is shown
 * as much unread as that ring holds, and never less progress than it has been shown before. */
static uint64_t relayed_read_index(gprof_hsa_queue *queue, uint64_t passed_on)
{
    const uint64_t read = GPROF_HSA_DRIVER(hsa_queue_load_read_index_scacquire)(queue->device_ring);
    const uint64_t unread =
        GPROF_HSA_DRIVER(hsa_queue_load_write_index_scacquire)(queue->device_ring) - read;
    const uint64_t index = passed_on - GPROF_MIN(passed_on, unread);
    uint64_t shown = queue->shown_read_index;
    while (shown < index &&
           !atomic_compare_exchange_weak(&queue->shown_read_index, &shown, index)) {
    }
    return GPROF_MAX(shown, index);
}

/* An intercept queue counts a packet as read once it is passed on, so its host never holds back. */
GPROF_INLINE uint64_t device_read_index(const hsa_queue_t *handle, uint64_t passed_on)
{
    gprof_hsa_queue *queue = gprof_handle_map_find(&gprof_hsa_queues, (uintptr_t)handle);
    const hsa_queue_t *ring = queue ? queue->device_ring : NULL;
    if (!ring) {
        return passed_on;
    }
    if (GPROF_UNLIKELY(queue->way == GPROF_HSA_RELAYED)) {
        return relayed_read_index(queue, passed_on);
    }
    const uint64_t read = read_index_of(ring);
    return GPROF_MIN(read, passed_on);
}

uint64_t gprof_hsa_read_index(const gprof_hsa_queue *queue)
{
    return device_read_index(queue->handle, gprof_hsa_passed_on(queue->handle));
}

static uint64_t read_index_acquire(const hsa_queue_t *handle)
{
    return device_read_index(handle, GPROF_HSA_NEXT(hsa_queue_load_read_index_scacquire)(handle));
}

static uint64_t read_index_relaxed(const hsa_queue_t *handle)
{
    return device_read_index(handle, GPROF_HSA_NEXT(hsa_queue_load_read_index_relaxed)(handle));
}

void gprof_hsa_ring_hooks(gprof_hsa_table *hooks)
{
    hooks->hsa_queue_load_read_index_scacquire = read_index_acquire;
    hooks->hsa_queue_load_read_index_relaxed = read_index_relaxed;
}
