#include "backends/hsa/commands/packets.h"

#include "backends/hsa/commands/arguments.h"
#include "backends/hsa/commands/command.h"
#include "backends/hsa/commands/launch.h"
#include "backends/hsa/commands/ring.h"
#include "core/base/error.h"

/* AMD's own packets. All keep their completion signal where the standard ones do. */
#define FORMAT_PM4 1
#define FORMAT_BARRIER_VALUE 2
#define FORMAT_CLUSTER_DISPATCH 3

typedef union packet {
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
    gprof_hsa_cluster_dispatch clusters;
    struct {
        uint8_t type;
        uint8_t flags;
        uint8_t format;
    };
} packet;

static bool has_clusters(const packet *work)
{
    return work->type == HSA_PACKET_TYPE_VENDOR_SPECIFIC && work->format == FORMAT_CLUSTER_DISPATCH;
}

/* NULL for a packet that we do not know well enough to touch. */
static const char *name_of(const packet *work)
{
    switch (work->type) {
    case HSA_PACKET_TYPE_KERNEL_DISPATCH:
        return "kernel_dispatch";
    case HSA_PACKET_TYPE_BARRIER_AND:
        return "barrier_and";
    case HSA_PACKET_TYPE_BARRIER_OR:
        return "barrier_or";
    case HSA_PACKET_TYPE_AGENT_DISPATCH:
        return "agent_dispatch";
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
        if (work->format == FORMAT_BARRIER_VALUE) {
            return "barrier_value";
        }
        if (work->format == FORMAT_CLUSTER_DISPATCH) {
            return "kernel_dispatch";
        }
        return work->format == FORMAT_PM4 ? "pm4" : NULL;
    default:
        return NULL;
    }
}

static bool is_barrier(const packet *work)
{
    return work->type == HSA_PACKET_TYPE_BARRIER_AND || work->type == HSA_PACKET_TYPE_BARRIER_OR;
}

static bool may_wait_for_host(const packet *work)
{
    if (has_clusters(work)) {
        return work->clusters.after.handle != 0;
    }
    for (size_t i = 0; is_barrier(work) && i < GPROF_COUNT(work->barrier.dep_signal); i++) {
        if (work->barrier.dep_signal[i].handle != 0) {
            return true;
        }
    }
    return !is_barrier(work) && work->type != HSA_PACKET_TYPE_KERNEL_DISPATCH;
}

static gprof_launch_shape shape_of(const packet *work)
{
    const hsa_kernel_dispatch_packet_t *dispatch = &work->dispatch;
    gprof_launch_shape shape = {
        .dimensions = dispatch->setup & 3,
        .global = {dispatch->grid_size_x, dispatch->grid_size_y, dispatch->grid_size_z},
        .local = {dispatch->workgroup_size_x, dispatch->workgroup_size_y,
                  dispatch->workgroup_size_z},
        .local_bytes = dispatch->group_segment_size,
        .private_bytes = dispatch->private_segment_size,
    };
    if (GPROF_UNLIKELY(has_clusters(work))) {
        const gprof_hsa_cluster_dispatch *clusters = &work->clusters;
        const uint64_t counts[] = {clusters->clusters_x, clusters->clusters_y,
                                   clusters->clusters_z};
        shape.dimensions = clusters->setup & 3;
        for (size_t i = 0; i < GPROF_COUNT(counts); i++) {
            shape.global[i] = counts[i] * clusters->cluster_size[i] * clusters->workgroup_size[i];
        }
    }
    return shape;
}

/* A packet, and where it goes. */
typedef struct passage {
    gprof_hsa_queue *queue;
    gprof_hsa_outlet *outlet;
    gprof_hsa_command *command;
    packet work;
    bool keeps_signal; /* only the device can complete the host's, so ours cannot stand for it */
    bool may_wait;     /* for something that the host has yet to do */
} passage;

static void send(passage *way)
{
    gprof_hsa_queue *queue = way->queue;
    if (!way->keeps_signal) {
        way->work.dispatch.completion_signal = way->command->signal;
    }
    gprof_hsa_send(way->outlet, &way->work, 1);
    if (GPROF_UNLIKELY(way->keeps_signal)) {
        const hsa_queue_t *ring = queue->device_ring ? queue->device_ring : queue->handle;
        queue->lane->ring = ring;
        way->command->ring_end =
            GPROF_HSA_DRIVER(hsa_queue_load_write_index_relaxed)(ring) + way->outlet->held_count;
    }
    gprof_hsa_hand_over(queue->lane, way->command);
}

static void record(gprof_thread *thread, passage *way, gprof_command_event *event)
{
    event->flags |= way->command->waits_for_earlier ? 0 : GPROF_FLAG_OUT_OF_ORDER;
    event->can_time &= !way->keeps_signal;
    gprof_hsa_command_submit(thread, way->command, event);
    send(way);
    if (way->may_wait || way->outlet->held) {
        way->queue->gate = event->sequence;
    }
    if (event->native) {
        ((gprof_hsa_dispatch *)event->native)->is_submitted = true;
    }
    gprof_raise_submitted(thread, event, 1, 0);
}

static __attribute__((noinline)) void record_with_arguments(gprof_thread *thread, passage *way,
                                                            gprof_command_event *event,
                                                            gprof_hsa_kernel *kernel)
{
    uint8_t kernargs[GPROF_HSA_KERNARG_LIMIT];
    gprof_argument arguments[GPROF_HSA_PARAMETER_LIMIT];
    event->arguments = arguments;
    event->argument_count =
        gprof_hsa_read_arguments(kernel, way->work.dispatch.kernarg_address, kernargs, arguments);
    record(thread, way, event);
    event->arguments = NULL;
}

static void record_dispatch(gprof_thread *thread, passage *way)
{
    gprof_hsa_dispatch dispatch = {.queue = way->queue,
                                   .kernel = gprof_hsa_kernel_at(way->work.dispatch.kernel_object)};
    gprof_launch_shape shape = shape_of(&way->work);
    gprof_command_event event;
    gprof_command_begin(&event, way->queue->lane->progress, GPROF_RECORD_KERNEL,
                        gprof_hsa_kernel_command(dispatch.kernel));
    event.can_time = true;
    event.shape = &shape;
    event.native = &dispatch;
    way->may_wait |=
        gprof_hsa_describe_launch(&way->work.dispatch, dispatch.kernel, &shape, &event);
    if (event.kind == GPROF_RECORD_KERNEL && dispatch.kernel &&
        gprof_needs() & GPROF_NEED_ARGUMENTS) {
        record_with_arguments(thread, way, &event, dispatch.kernel);
    } else {
        record(thread, way, &event);
    }
}

static gprof_entry command_of(const packet *work)
{
    static _Atomic gprof_entry entries[HSA_PACKET_TYPE_BARRIER_OR + 1][2];
    const bool is_pm4 = work->type == HSA_PACKET_TYPE_VENDOR_SPECIFIC && work->format == FORMAT_PM4;
    _Atomic gprof_entry *entry = &entries[work->type][is_pm4];
    if (GPROF_UNLIKELY(!*entry)) {
        *entry =
            is_pm4 || work->type == HSA_PACKET_TYPE_AGENT_DISPATCH
                ? gprof_intern_command("hsa", GPROF_RECORD_COMMAND, name_of(work), work->type, 0)
                : gprof_intern_barrier("hsa", name_of(work), work->type);
    }
    return *entry;
}

static void record_other(gprof_thread *thread, passage *way)
{
    const packet *work = &way->work;
    gprof_command_event event;
    gprof_command_begin(&event, way->queue->lane->progress, GPROF_RECORD_COMMAND, command_of(work));
    event.can_time = work->type != HSA_PACKET_TYPE_VENDOR_SPECIFIC || work->format != FORMAT_PM4;
    record(thread, way, &event);
}

static void pass_on(gprof_hsa_outlet *outlet, const packet *work)
{
    gprof_hsa_queue *queue = outlet->queue;
    gprof_hsa_lane *lane = queue->lane;
    gprof_thread *thread = gprof_needs() & GPROF_NEED_COMMANDS ? gprof_unmuted_thread() : NULL;
    const bool is_known = name_of(work) != NULL;
    const hsa_signal_t host_signal = work->dispatch.completion_signal;
    gprof_hsa_signal *hosts = is_known ? gprof_hsa_signal_of(host_signal) : NULL;

    /* Even unrecorded, a host's signal must not complete before one that we still owe it. */
    const bool follows = is_known && (thread || (hosts && lane->forwarding > 0));
    gprof_hsa_command *command = follows ? gprof_hsa_command_take(lane, hosts) : NULL;
    if (!command || !thread) {
        queue->gate = GPROF_LOAD(lane->progress->numbered) + 1;
    }
    if (!command) {
        gprof_hsa_send(outlet, work, 1);
        return;
    }

    command->waits_for_earlier = work->dispatch.header >> HSA_PACKET_HEADER_BARRIER & 1;
    command->holds_up_later = is_barrier(work);
    passage way = {.queue = queue,
                   .outlet = outlet,
                   .command = command,
                   .work = *work,
                   .keeps_signal = host_signal.handle != 0 && !hosts,
                   .may_wait = may_wait_for_host(work)};
    if (!thread) {
        send(&way);
    } else if (work->type == HSA_PACKET_TYPE_KERNEL_DISPATCH || has_clusters(work)) {
        record_dispatch(thread, &way);
    } else {
        record_other(thread, &way);
    }
}

static __attribute__((noinline)) void pass_on_each(gprof_hsa_outlet *outlet, const packet *packets)
{
    GPROF_KEEP_ERRNO;
    for (uint64_t i = 0; i < outlet->count; i++) {
        pass_on(outlet, &packets[i]);
    }
}

void gprof_hsa_on_packets(const void *packets, uint64_t count, uint64_t index, void *data,
                          gprof_hsa_packet_writer writer)
{
    (void)index;
    gprof_hsa_queue *queue = data;
    gprof_hsa_outlet outlet = {.queue = queue, .writer = writer, .count = count};
    if (gprof_needs() & GPROF_NEED_COMMANDS || queue->lane->forwarding > 0) {
        pass_on_each(&outlet, packets);
    } else {
        queue->gate = GPROF_LOAD(queue->lane->progress->numbered) + 1;
        gprof_hsa_send(&outlet, packets, count);
    }
}
