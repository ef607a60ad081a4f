#include "backends/cuda/commands/records.h"

#include "backends/cuda/objects/kernel.h"

/* CUPTI fits the device's clock to the host's, and may put a start this far outside what the host
 * saw. Beyond it, the stamps are false: the system's clock has been set, for one. */
#define SKEW_NS GPROF_MS

#define CLOCK_TRIES 4

/* CUPTI's clock is left as it is, since another tool may share it or come after us. */
gprof_cu_clock gprof_cu_clock_read(void)
{
    gprof_cu_clock best = {.error_ns = UINT64_MAX};
    for (int i = 0; i < CLOCK_TRIES; i++) {
        gprof_cu_clock clock = {.host_ns = gprof_now_ns()};
        GPROF_CUPTI_EITHER(cuptiGetTimestamp, &clock.cupti_ns);
        clock.error_ns = (gprof_now_ns() - clock.host_ns) / 2;
        clock.host_ns += clock.error_ns;
        best = clock.error_ns < best.error_ns ? clock : best;
    }
    return best;
}

typedef struct identity {
    uint32_t key;
    uint32_t stream;
    uint64_t node;
} identity;

#define IDENTITY(type, record)                                                           \
    ((identity){((const type *)(record))->correlation, ((const type *)(record))->stream, \
                ((const type *)(record))->node})

static identity identify(const gprof_cupti_record *record)
{
    return record->kind == GPROF_CUPTI_KERNEL      ? IDENTITY(gprof_cupti_kernel, record)
           : record->kind == GPROF_CUPTI_PEER_COPY ? IDENTITY(gprof_cupti_peer_copy, record)
                                                   : IDENTITY(gprof_cupti_transfer, record);
}

uint32_t gprof_cu_record_graph(const gprof_cupti_record *record)
{
    return (uint32_t)(identify(record).node >> 32);
}

uint64_t gprof_cu_host_ns(const gprof_cu_clock *clock, uint64_t cupti_ns)
{
    return cupti_ns - clock->cupti_ns + clock->host_ns;
}

bool gprof_cu_record_key(const gprof_cupti_record *record, uint32_t *key)
{
    const bool is_known = record->kind == GPROF_CUPTI_KERNEL || record->kind == GPROF_CUPTI_COPY ||
                          record->kind == GPROF_CUPTI_FILL || record->kind == GPROF_CUPTI_PEER_COPY;
    *key = is_known ? identify(record).key : 0;
    return is_known;
}

static void hear(gprof_cu_heard *heard, const gprof_cupti_record *record, uint64_t before_ns,
                 const gprof_cu_clock *clock)
{
    const uint64_t start_ns = gprof_cu_host_ns(clock, record->start);
    const uint64_t end_ns = gprof_cu_host_ns(clock, record->end);
    if (record->start == 0 || record->end < record->start || start_ns > end_ns ||
        start_ns + SKEW_NS < before_ns ||
        (end_ns > clock->host_ns && end_ns > gprof_now_ns() + SKEW_NS)) {
        heard->has_false_times = true;
        return;
    }
    heard->start_ns = heard->has_times ? GPROF_MIN(heard->start_ns, start_ns) : start_ns;
    heard->end_ns = GPROF_MAX(heard->end_ns, end_ns);
    heard->has_times = true;
}

/* Nothing starts before it was submitted, so such a command is moved, and keeps its length. */
static void set_times(gprof_complete_event *done, const gprof_cu_heard *heard, uint64_t before_ns,
                      const gprof_cu_clock *clock)
{
    if (heard->has_false_times) {
        done->flags = GPROF_FLAG_FALSE_STAMPS;
    } else if (heard->has_times) {
        const uint64_t shift_ns = before_ns - GPROF_MIN(heard->start_ns, before_ns);
        done->flags = GPROF_FLAG_TIMED;
        done->queued_ns = done->submitted_ns = before_ns;
        done->start_ns = heard->start_ns + shift_ns;
        done->end_ns = heard->end_ns + shift_ns;
        done->error_ns = clock->error_ns + shift_ns;
    }
}

void gprof_cu_complete(gprof_thread *thread, const gprof_cu_pending *entry,
                       const gprof_cu_clock *clock)
{
    gprof_complete_event done = gprof_pending_outcome(&entry->base, entry->stream->queue->id);
    if (entry->kind != GPROF_RECORD_COMMAND) {
        set_times(&done, &entry->heard, entry->base.before_ns, clock);
    }
    gprof_emit_complete(thread, &done);
}

static gprof_direction direction_of(const gprof_cupti_record *record)
{
    switch (record->copy_kind) {
    case GPROF_CUPTI_TO_DEVICE:
    case GPROF_CUPTI_TO_ARRAY:
        return GPROF_DIRECTION_TO_DEVICE;
    case GPROF_CUPTI_TO_HOST:
    case GPROF_CUPTI_FROM_ARRAY:
        return GPROF_DIRECTION_TO_HOST;
    case GPROF_CUPTI_ON_HOST:
        return GPROF_DIRECTION_ON_HOST;
    default:
        return GPROF_DIRECTION_ON_DEVICE;
    }
}

static gprof_cu_node describe_node(const gprof_cupti_record *record)
{
    if (record->kind != GPROF_CUPTI_KERNEL) {
        const bool is_fill = record->kind == GPROF_CUPTI_FILL;
        return (gprof_cu_node){
            .bytes = record->bytes,
            .command = gprof_intern_command(GPROF_CU_BACKEND, GPROF_RECORD_COPY,
                                            is_fill ? "graph memset" : "graph memcpy", 0, 0),
            .kind = GPROF_RECORD_COPY,
            .direction = is_fill ? GPROF_DIRECTION_NONE : direction_of(record)};
    }
    const gprof_cupti_kernel *kernel = (const gprof_cupti_kernel *)record;
    gprof_cu_node node = {.command = gprof_cu_kernel_command(kernel->name),
                          .kind = GPROF_RECORD_KERNEL,
                          .shape = gprof_cu_shape(kernel->grid, kernel->block)};
    node.shape.local_bytes = (uint64_t)kernel->shared_bytes[0] + kernel->shared_bytes[1];
    node.shape.private_bytes = kernel->local_bytes;
    node.shape.vector_registers = record->registers;
    return node;
}

static void report_node(gprof_thread *thread, const gprof_cu_pending *replay, gprof_origin origin,
                        const gprof_cu_node *node, gprof_complete_event *times)
{
    gprof_cu_node_origin(node->id, &origin);
    gprof_command_event event;
    gprof_command_begin(&event, replay->stream->queue, node->kind, node->command);
    event.ticks = replay->ticks;
    event.context = replay->stream->context->id;
    event.parent = replay->base.correlation;
    event.bytes = node->bytes;
    event.flags |= node->flags;
    event.direction = node->direction;
    event.shape = node->kind == GPROF_RECORD_KERNEL ? &node->shape : NULL;
    event.origin = &origin;
    event.tag = replay->base.tag;
    gprof_raise_replayed(thread, &event, times);
}

void gprof_cu_record_take(gprof_thread *thread, gprof_cu_pending *entry, const gprof_origin *origin,
                          const gprof_cupti_record *record, const gprof_cu_clock *clock)
{
    gprof_cu_heard *heard = &entry->heard;
    const bool is_replay = entry->kind == GPROF_RECORD_COMMAND;
    if (!is_replay) {
        /* Copies that a dump makes inside a launch bear that launch's correlation. */
        if ((record->kind == GPROF_CUPTI_KERNEL) == (entry->kind == GPROF_RECORD_KERNEL)) {
            heard->count++;
            heard->bytes += record->kind == GPROF_CUPTI_KERNEL ? 0 : record->bytes;
            hear(heard, record, entry->base.before_ns, clock);
        }
        return;
    }
    const identity its = identify(record);
    if (its.node == 0) {
        return;
    }
    heard->first_stream = heard->count++ == 0 ? its.stream : heard->first_stream;
    gprof_cu_node node = describe_node(record);
    node.id = its.node;
    node.flags = its.stream != heard->first_stream ? GPROF_FLAG_OUT_OF_ORDER : 0;
    if (entry->graph) {
        gprof_cu_graph_learn(entry->graph, entry, &node, heard->count == 1);
    }
    gprof_cu_heard alone = {0};
    gprof_complete_event times = {0};
    hear(&alone, record, entry->base.before_ns, clock);
    set_times(&times, &alone, entry->base.before_ns, clock);
    heard->has_times |= alone.has_times;
    heard->has_false_times |= alone.has_false_times;
    report_node(thread, entry, *origin, &node, &times);
}

void gprof_cu_report_learnt(gprof_thread *thread, const gprof_cu_pending *replay)
{
    const gprof_cu_graph *graph = replay->graph;
    for (uint32_t i = 0; graph && !graph->teacher && i < graph->learnt.count; i++) {
        report_node(thread, replay, replay->origin, &graph->learnt.nodes[i], NULL);
    }
}
