/* What a runtime says of its device besides its work: the host's stalls, and faults. */
#include "backends/custom/objects/device.h"
#include "core/base/error.h"

void gprof_device_stalled(gprof_device device, const gprof_device_stall *stall)
{
    if (!(gprof_needs() & GPROF_NEED_STALLS)) {
        return;
    }
    gprof_device_stall spare;
    stall = gprof_custom_sized(stall, &spare, sizeof spare);
    const gprof_custom_device *found = gprof_custom_device_of(device);
    gprof_thread *thread = found && stall && stall->start_ns != 0 ? gprof_unmuted_thread() : NULL;
    if (!thread) {
        return;
    }
    const gprof_anchor now = gprof_clock_anchor();
    const uint64_t end_ns = stall->end_ns != 0 ? GPROF_MIN(stall->end_ns, now.ns) : now.ns;
    const gprof_stall_event event = {
        .cause = stall->cause <= GPROF_STALL_ALLOCATION ? stall->cause : GPROF_STALL_WAIT,
        .backend = found->backend,
        .name = stall->name != 0 ? stall->name : GPROF_LITERAL_ENTRY("wait"),
        .start_ticks = gprof_ticks_at(now, GPROF_MIN(stall->start_ns, end_ns)),
        .end_ticks = gprof_ticks_at(now, end_ns),
        .queue = stall->queue,
        .correlation = stall->correlation,
    };
    gprof_emit_stall(thread, &event);
}

void gprof_device_faulted(gprof_device device, const gprof_device_fault *fault)
{
    gprof_device_fault spare;
    fault = gprof_custom_sized(fault, &spare, sizeof spare);
    const gprof_custom_device *found = gprof_custom_device_of(device);
    if (found && fault) {
        const gprof_fault_event event = {.backend = found->backend,
                                         .status = fault->status,
                                         .address = fault->address,
                                         .queue = fault->queue,
                                         .correlation = fault->correlation};
        gprof_raise_fault(gprof_thread_self(), event, fault->name ? fault->name : "device fault",
                          "%s", fault->detail ? fault->detail : "the runtime reported a fault");
    }
}
