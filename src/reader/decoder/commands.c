/* Joins each command's submission to its completion, or to the wait that retired it. */
#include "reader/decoder/state.h"
#include "reader/traits.h"

#include <stdlib.h>
#include <utlist.h>

/* Past this many, the oldest command comes out with its end unknown. */
#define PENDING_LIMIT 131072

#define SUBMIT_FLAGS \
    (GPROF_FLAG_BLOCKING | GPROF_FLAG_OUT_OF_ORDER | GPROF_FLAG_SAMPLED_OUT | GPROF_FLAG_REPLAYED)
#define COMPLETE_FLAGS (GPROF_FLAG_TIMED | GPROF_FLAG_FALSE_STAMPS | GPROF_FLAG_FAILED)

typedef struct gprof_command {
    gprof_wire_submit submit;
    gprof_wire_complete complete;
    gprof_launch_shape shape;
    uint64_t enqueue_ns;
    uint64_t range;
    uint32_t tid;
    uint32_t flags;
    const char *op;
    char *owned_op;
    struct gprof_decoded_queue *queue; /* NULL once it is known to have finished */
    struct gprof_command *prev;        /* in its queue, then in the ready list */
    struct gprof_command *next;
    UT_hash_handle hh;
} gprof_command;

typedef struct gprof_decoded_queue {
    uint64_t id;
    gprof_command *commands; /* by sequence */
    UT_hash_handle hh;
} gprof_decoded_queue;

static gprof_command *find_command(const gprof_decoder *decoder, uint64_t correlation)
{
    gprof_command *command = NULL;
    HASH_FIND(hh, decoder->commands.pending, &correlation, sizeof correlation, command);
    return command;
}

static gprof_decoded_queue *find_queue(const gprof_decoder *decoder, uint64_t id)
{
    gprof_decoded_queue *queue = NULL;
    HASH_FIND(hh, decoder->commands.queues, &id, sizeof id, queue);
    return queue;
}

/* Empty queues stay, since they fill again at once, until there are many. */
static void drop_empty_queues(gprof_decoder *decoder)
{
    gprof_decoded_queue *queue = NULL;
    gprof_decoded_queue *next = NULL;
    HASH_ITER (hh, decoder->commands.queues, queue, next) {
        if (!queue->commands) {
            HASH_DEL(decoder->commands.queues, queue);
            free(queue);
        }
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): HASH_DEL has moved the head */
    decoder->commands.queue_limit = 2 * HASH_COUNT(decoder->commands.queues) + 64;
}

static gprof_decoded_queue *need_queue(gprof_decoder *decoder, uint64_t id)
{
    gprof_decoded_queue *queue = find_queue(decoder, id);
    if (queue) {
        return queue;
    }
    if (HASH_COUNT(decoder->commands.queues) >= decoder->commands.queue_limit) {
        drop_empty_queues(decoder);
    }
    queue = gprof_decoder_alloc(decoder, sizeof *queue);
    if (queue) {
        queue->id = id;
        HASH_ADD(hh, decoder->commands.queues, id, sizeof id, queue);
    }
    if (queue && !GPROF_HASH_HOLDS(queue)) {
        decoder->out_of_memory = true;
        free(queue);
        return NULL;
    }
    return queue;
}

static void leave_queue(gprof_command *command)
{
    if (command->queue) {
        DL_DELETE(command->queue->commands, command);
        command->queue = NULL;
    }
}

static void recycle(gprof_decoder *decoder, gprof_command *command)
{
    free(command->owned_op);
    command->next = decoder->commands.unused;
    decoder->commands.unused = command;
}

static void settle(gprof_decoder *decoder, gprof_command *command, uint32_t flags)
{
    leave_queue(command);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the table */
    HASH_DEL(decoder->commands.pending, command);
    command->flags |= flags;
    DL_APPEND(decoder->commands.ready, command);
}

static void give_up(gprof_decoder *decoder, gprof_command *command, uint32_t flags)
{
    const bool in_flight = command->queue && (flags & GPROF_FLAG_UNFINISHED);
    decoder->end.unfinished += in_flight;
    decoder->commands.untimed += !in_flight && command->submit.weight != 0;
    settle(decoder, command, command->queue ? flags : 0);
}

static void retire(gprof_decoder *decoder, gprof_decoded_queue *queue, uint64_t sequence)
{
    while (queue && queue->commands && queue->commands->submit.sequence <= sequence) {
        if (queue->commands->submit.weight != 0) {
            leave_queue(queue->commands); /* its times are still to come */
        } else {
            settle(decoder, queue->commands, 0);
        }
    }
}

/* Threads that share a queue can write their records a little out of order. */
static void enter_queue(gprof_decoded_queue *queue, gprof_command *command)
{
    enum {
        REACH = 256
    };
    gprof_command *before = queue->commands ? queue->commands->prev : NULL;
    for (int i = 0; i < REACH && before && before->submit.sequence > command->submit.sequence;
         i++) {
        before = before == queue->commands ? NULL : before->prev;
    }
    DL_APPEND_ELEM(queue->commands, before, command);
    command->queue = queue;
}

static gprof_command *new_command(gprof_decoder *decoder)
{
    gprof_command *command = decoder->commands.unused;
    if (!command) {
        return gprof_decoder_alloc(decoder, sizeof *command);
    }
    decoder->commands.unused = command->next;
    return command;
}

GPROF_DECODE(submit)
{
    if (HASH_COUNT(decoder->commands.pending) >= PENDING_LIMIT) {
        give_up(decoder, decoder->commands.pending, GPROF_FLAG_CUT);
    }
    gprof_decoded_queue *queue = need_queue(decoder, wire->queue);
    gprof_command *command = queue ? new_command(decoder) : NULL;
    if (!command) {
        return;
    }
    command->submit = *wire;
    command->complete = (gprof_wire_complete){0};
    command->shape.dimensions = 0;
    command->enqueue_ns = decoder->now_ns;
    command->range = gprof_range_of_op(source, wire->op);
    command->tid = source->tid;
    command->flags = (uint32_t)wire->flags & SUBMIT_FLAGS;
    command->op = gprof_decoder_keep_op(decoder, source, wire->op, &command->owned_op);
    HASH_ADD(hh, decoder->commands.pending, submit.correlation, sizeof(uint64_t), command);
    if (GPROF_HASH_HOLDS(command)) {
        enter_queue(queue, command);
    } else {
        decoder->out_of_memory = true;
        recycle(decoder, command);
    }
}

GPROF_DECODE(shape)
{
    gprof_command *command = find_command(decoder, wire->correlation);
    if (!command) {
        return;
    }
    gprof_announce_device(decoder, command->submit.device);
    command->shape = (gprof_launch_shape){
        .dimensions = GPROF_MIN(wire->dimensions, 3),
        .global = {wire->global0, wire->global1, wire->global2},
        .local = {wire->local0, wire->local1, wire->local2},
        .offset = {wire->offset0, wire->offset1, wire->offset2},
        .local_bytes = wire->local_bytes,
        .private_bytes = wire->private_bytes,
    };
}

GPROF_DECODE(registers)
{
    gprof_command *command = find_command(decoder, wire->correlation);
    if (command) {
        command->shape.vector_registers = (uint32_t)wire->vector;
        command->shape.scalar_registers = (uint32_t)wire->scalar;
        command->shape.vector_spills = (uint32_t)wire->vector_spills;
        command->shape.scalar_spills = (uint32_t)wire->scalar_spills;
    }
}

GPROF_DECODE(refused)
{
    gprof_command *command = find_command(decoder, wire->correlation);
    if (command) {
        leave_queue(command);
        HASH_DEL(decoder->commands.pending, command);
        recycle(decoder, command);
    }
}

GPROF_DECODE(complete)
{
    gprof_command *command = find_command(decoder, wire->correlation);
    if (!command) {
        return;
    }
    command->complete = *wire;
    decoder->end.clock_error_ns = GPROF_MAX(decoder->end.clock_error_ns, wire->error_ns);
    if (!(command->flags & GPROF_FLAG_OUT_OF_ORDER) && !(wire->flags & GPROF_FLAG_FAILED)) {
        gprof_decoded_queue *queue = command->queue;
        leave_queue(command);
        retire(decoder, queue, command->submit.sequence);
    }
    settle(decoder, command, (uint32_t)wire->flags & COMPLETE_FLAGS);
}

GPROF_DECODE(retire)
{
    retire(decoder, find_queue(decoder, wire->queue), wire->sequence);
}

static void fill_times(gprof_record *out, const gprof_command *command)
{
    const gprof_wire_complete *times = &command->complete;
    out->command.enqueue_ns = command->enqueue_ns;
    out->start_ns = command->enqueue_ns;
    out->end_ns = command->enqueue_ns;
    if (command->flags & GPROF_FLAG_TIMED) {
        out->command.queued_ns = times->queued_ns;
        out->command.submitted_ns = times->queued_ns + times->to_submitted;
        out->start_ns = out->command.submitted_ns + times->to_start;
        out->end_ns = GPROF_MAX(out->start_ns, out->start_ns + times->to_end);
    }
}

bool gprof_commands_emit_ready(gprof_decoder *decoder)
{
    gprof_command *command = decoder->commands.ready;
    if (!command) {
        return false;
    }
    const gprof_wire_submit *submit = &command->submit;
    const gprof_device_entry *device = gprof_decoder_device(decoder, submit->device);
    gprof_command_entry spare;
    const gprof_command_entry *entry =
        gprof_command_entry_of(&decoder->tables, (gprof_entry)submit->command, &spare);
    const bool is_known_kind =
        entry->kind == GPROF_RECORD_KERNEL || entry->kind == GPROF_RECORD_COPY;

    gprof_record *out =
        gprof_emit(decoder, NULL, is_known_kind ? entry->kind : GPROF_RECORD_COMMAND);
    out->flags = command->flags | (entry->flags & GPROF_FLAG_NO_WORK);
    out->phase = (uint32_t)submit->phase;
    out->tid = command->tid;
    out->step = submit->step - 1;
    out->correlation = submit->correlation;
    out->bytes = submit->bytes;
    out->name = gprof_decoder_name(decoder, entry->name);
    out->op = command->owned_op ? gprof_batch_text(decoder, command->op) : command->op;
    out->backend = gprof_decoder_optional(decoder, entry->backend);
    out->command.kernel_id = entry->kernel_id;
    out->command.queue = submit->queue;
    out->command.context = submit->context;
    out->command.parent = submit->parent;
    out->command.range = command->range;
    out->command.weight = GPROF_MAX(submit->weight, 1);
    out->command.status = (int64_t)command->complete.status;
    out->command.type = entry->type;
    out->command.direction = (uint32_t)submit->direction;
    out->command.device = device ? device->id : 0;
    out->command.device_name = device ? gprof_decoder_name(decoder, device->name) : NULL;
    if (command->shape.dimensions != 0) {
        out->command.shape = command->shape;
    }
    fill_times(out, command);

    DL_DELETE(decoder->commands.ready, command);
    recycle(decoder, command);
    return true;
}

void gprof_commands_abandon(gprof_decoder *decoder, uint32_t flags)
{
    while (decoder->commands.pending) {
        give_up(decoder, decoder->commands.pending, flags);
    }
}

void gprof_commands_free(gprof_decoder *decoder)
{
    gprof_commands_abandon(decoder, 0);
    drop_empty_queues(decoder);
    gprof_command *command = NULL;
    gprof_command *next = NULL;
    DL_FOREACH_SAFE (decoder->commands.ready, command, next) {
        recycle(decoder, command);
    }
    LL_FOREACH_SAFE (decoder->commands.unused, command, next) {
        free(command);
    }
}
