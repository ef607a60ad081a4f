#include "backends/opencl/commands/stamps.h"

/* A device's queues share its clock, so that their times agree. The holder of the clock's claim
 * only computes, so nothing but a stopped thread outlasts this. */
#define CLOCK_PATIENCE_NS GPROF_SECOND

static void preview(gprof_cl_device *device, const gprof_pending *entry, const gprof_stamps *stamps,
                    uint64_t seen_ns)
{
    const gprof_host_bounds bounds = gprof_pending_bounds(entry, seen_ns);
    gprof_device_clock_preview(&device->clock, stamps, &bounds);
}

void gprof_cl_preview_stamps(gprof_cl_device *device, const gprof_pending *entry,
                             const gprof_stamps *stamps, uint64_t seen_ns)
{
    if (gprof_claim_take(&device->clock_claim, CLOCK_PATIENCE_NS)) {
        preview(device, entry, stamps, seen_ns);
        gprof_claim_give_back(&device->clock_claim);
    }
}

static void place(gprof_cl_queue *queue, gprof_cl_outcome *result, uint64_t seen_ns)
{
    const bool follows = result->is_in_order && result->stamps.start >= queue->last_device_end;
    gprof_host_bounds bounds = gprof_pending_bounds(result->entry, seen_ns);
    bounds.floor_ns = follows ? queue->last_host_end : 0;
    gprof_stamps host;
    if (!gprof_device_clock_map(&queue->device->clock, &result->stamps, &bounds, &host,
                                &result->event.error_ns)) {
        result->event.flags = GPROF_FLAG_FALSE_STAMPS;
        return;
    }
    queue->last_device_end = result->stamps.end;
    queue->last_host_end = host.end;
    result->event.flags = GPROF_FLAG_TIMED;
    result->event.queued_ns = host.queued;
    result->event.submitted_ns = host.submitted;
    result->event.start_ns = host.start;
    result->event.end_ns = host.end;
}

void gprof_cl_place_stamps(gprof_cl_queue *queue, gprof_cl_outcome *outcomes, size_t count)
{
    gprof_cl_device *device = queue->device;
    const gprof_cl_outcome *last = &outcomes[count - 1];
    const uint64_t now_ns = gprof_now_ns();
    if (GPROF_UNLIKELY(!gprof_claim_take(&device->clock_claim, CLOCK_PATIENCE_NS))) {
        for (size_t i = 0; i < count; i++) {
            outcomes[i].has_stamps = false;
        }
        return;
    }
    if (count > 1 && last->has_stamps) {
        preview(device, last->entry, &last->stamps, last->seen_ns ? last->seen_ns : now_ns);
    }
    for (gprof_cl_outcome *result = outcomes; result <= last; result++) {
        if (result->has_stamps) {
            place(queue, result, result->seen_ns ? result->seen_ns : now_ns);
        }
    }
    gprof_claim_give_back(&device->clock_claim);
}
