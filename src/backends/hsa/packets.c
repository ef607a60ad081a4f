/* Each packet on its way from the host to the device. */
#include "backends/hsa/queue.h"

#include "core/error.h"
#include "core/note.h"

/* AMD's own packets. Both keep their completion signal where the standard ones do. */
#define FORMAT_PM4 1
#define FORMAT_BARRIER_VALUE 2

typedef union packet {
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
    struct {
        uint8_t type;
        uint8_t flags;
        uint8_t format;
    };
} packet;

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
    for (size_t i = 0; is_barrier(work) && i < GPROF_COUNT(work->barrier.dep_signal); i++) {
        if (work->barrier.dep_signal[i].handle != 0) {
            return true;
        }
    }
    return !is_barrier(work) && work->type != HSA_PACKET_TYPE_KERNEL_DISPATCH;
}

static gprof_launch_shape shape_of(const hsa_kernel_dispatch_packet_t *dispatch)
{
    return (gprof_launch_shape){
        .dimensions = dispatch->setup & 3,
        .global = {dispatch->grid_size_x, dispatch->grid_size_y, dispatch->grid_size_z},
        .local = {dispatch->workgroup_size_x, dispatch->workgroup_size_y,
                  dispatch->workgroup_size_z},
        .local_bytes = dispatch->group_segment_size,
        .private_bytes = dispatch->private_segment_size,
    };
}

/* A packet, and where it goes. */
typedef struct passage {
    gprof_hsa_queue *queue;
    gprof_hsa_command *command;
    packet work;
    bool whole;
    gprof_hsa_packet_writer writer;
} passage;

static void send(passage *way)
{
    way->work.dispatch.completion_signal = way->command->signal;
    gprof_hsa_write_packets(way->queue, &way->work, 1, way->whole, way->writer);
    gprof_hsa_hand_over(way->queue->lane, way->command);
}

static void record(gprof_thread *thread, passage *way, gprof_command_event *event)
{
    event->flags = way->command->waits_for_earlier ? 0 : GPROF_FLAG_OUT_OF_ORDER;
    gprof_hsa_command_submit(thread, way->queue->lane, way->command, event);
    if (may_wait_for_host(&way->work)) {
        way->queue->gate = event->sequence;
    }
    send(way);
    if (event->native) {
        ((gprof_hsa_dispatch *)event->native)->is_submitted = true;
    }
    gprof_emit_submitted(thread, event);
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
    const gprof_launch_shape shape = shape_of(&way->work.dispatch);
    gprof_command_event event = {.command = gprof_hsa_kernel_command(dispatch.kernel),
                                 .kind = GPROF_RECORD_KERNEL,
                                 .can_time = true,
                                 .shape = &shape,
                                 .services = &gprof_hsa_services,
                                 .native = &dispatch};
    if (dispatch.kernel && gprof_needs() & GPROF_NEED_ARGUMENTS) {
        record_with_arguments(thread, way, &event, dispatch.kernel);
    } else {
        record(thread, way, &event);
    }
}

static void record_other(gprof_thread *thread, passage *way)
{
    const packet *work = &way->work;
    gprof_command_event event = {
        .command = gprof_intern_command("hsa", GPROF_RECORD_COMMAND, name_of(work), work->type, 0),
        .kind = GPROF_RECORD_COMMAND,
        .can_time = work->type != HSA_PACKET_TYPE_VENDOR_SPECIFIC || work->format != FORMAT_PM4,
    };
    record(thread, way, &event);
}

static void pass_on(gprof_hsa_queue *queue, const packet *work, bool whole,
                    gprof_hsa_packet_writer writer)
{
    gprof_hsa_lane *lane = queue->lane;
    gprof_thread *thread = gprof_needs() & GPROF_NEED_COMMANDS ? gprof_hsa_thread() : NULL;

    /* Even unrecorded, a host's signal must not complete before one that we still owe it. */
    const hsa_signal_t host_signal = work->dispatch.completion_signal;
    const bool follows = thread || (host_signal.handle != 0 && lane->forwarding > 0);
    gprof_hsa_command *command =
        follows && name_of(work) ? gprof_hsa_command_take(lane, host_signal) : NULL;
    if (!command || !thread) {
        queue->gate = GPROF_LOAD(lane->numbered) + 1;
    }
    if (!command) {
        gprof_hsa_write_packets(queue, work, 1, whole, writer);
        return;
    }

    command->waits_for_earlier = work->dispatch.header >> HSA_PACKET_HEADER_BARRIER & 1;
    command->holds_up_later = is_barrier(work);
    passage way = {queue, command, *work, whole, writer};
    if (!thread) {
        send(&way);
    } else if (work->type == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
        record_dispatch(thread, &way);
    } else {
        record_other(thread, &way);
    }
}

static __attribute__((noinline)) void pass_on_each(gprof_hsa_queue *queue, const packet *packets,
                                                   uint64_t count, gprof_hsa_packet_writer writer)
{
    GPROF_KEEP_ERRNO;
    const gprof_hsa_lane *lane = queue->lane;
    if (GPROF_UNLIKELY(!queue->device_ring && lane->in_flight >= lane->capacity) &&
        gprof_hsa_harvest() && lane->in_flight >= lane->capacity) {
        gprof_note_gap("hsa_queue_full",
                       "An HSA queue filled up. This ROCr then submits packets late, so some may "
                       "show the op and step of later work. Make the queue larger.");
    }
    for (uint64_t i = 0; i < count; i++) {
        pass_on(queue, &packets[i], count == 1, writer);
    }
}

void gprof_hsa_on_packets(const void *packets, uint64_t count, uint64_t index, void *data,
                          gprof_hsa_packet_writer writer)
{
    (void)index;
    gprof_hsa_queue *queue = data;
    if (gprof_needs() & GPROF_NEED_COMMANDS || queue->lane->forwarding > 0) {
        pass_on_each(queue, packets, count, writer);
    } else {
        queue->gate = GPROF_LOAD(queue->lane->numbered) + 1;
        gprof_hsa_write_packets(queue, packets, count, true, writer);
    }
}
