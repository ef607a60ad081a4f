/* Joins each command's submission to its completion, or to the word from its queue that it ended.
 *
 * Release 0.1.0 wrote no such word for what a completion proved, and left it to the reader to
 * conclude that all earlier commands of an in-order queue had ended. That can be wrong where
 * threads share the queue, but its traces hold nothing better, so they are still read by its rules.
 */
#include "reader/decoder/state.h"
#include "reader/traits.h"

#include <stdlib.h>
#include <utlist.h>

/* Past this many, the oldest command comes out with its end unknown. */
#define PENDING_LIMIT 131072

/* Most early completions have lost their submission for good, so the oldest make way. */
#define EARLY_LIMIT 16384

/* How far back among its queue's commands a submission of release 0.1.0 is sorted in. */
#define FIRST_RELEASE_REACH 256

#define SUBMIT_FLAGS \
    (GPROF_FLAG_BLOCKING | GPROF_FLAG_OUT_OF_ORDER | GPROF_FLAG_SAMPLED_OUT | GPROF_FLAG_REPLAYED)
#define COMPLETE_FLAGS (GPROF_FLAG_TIMED | GPROF_FLAG_FALSE_STAMPS | GPROF_FLAG_FAILED)

typedef struct gprof_command {
    gprof_pending_link link;
    gprof_wire_submit submit;
    gprof_wire_complete complete;
    gprof_launch_shape shape;
    uint64_t enqueue_ns;
    uint64_t range;
    const gprof_path *path;
    uint32_t tid;
    uint32_t flags;
    const char *op;
    char *owned_op;
    char *name; /* from a `command_name`, which also sets the next; else NULL */
    gprof_wire_command_name named;
    struct gprof_decoded_queue *queue; /* NULL once it is known to have finished */
    struct gprof_command *prev;        /* in its queue, then in the ready list */
    struct gprof_command *next;
} gprof_command;

typedef struct gprof_decoded_queue {
    gprof_map_link link;
    uint64_t id;
    uint64_t retired;
    gprof_command *commands; /* by sequence */
    gprof_command *finger;   /* where the last search ended, or NULL */
} gprof_decoded_queue;

GPROF_INLINE gprof_command *find_command(gprof_decoder *decoder, uint64_t correlation)
{
    return gprof_pending_find(&decoder->commands.pending, correlation);
}

GPROF_INLINE gprof_command *oldest_command(const gprof_decoder *decoder)
{
    return (gprof_command *)decoder->commands.pending.oldest;
}

/* Empty queues stay, since they fill again at once, until there are many. */
static void drop_empty_queues(gprof_decoder *decoder)
{
    GPROF_MAP_EACH (gprof_decoded_queue, queue, &decoder->commands.queues) {
        if (!queue->commands) {
            gprof_map_remove(&decoder->commands.queues, queue);
            free(queue);
        }
    }
    decoder->commands.queue_limit = 2 * gprof_map_count(&decoder->commands.queues) + 4096;
}

static gprof_decoded_queue *find_or_add_queue(gprof_decoder *decoder, uint64_t id)
{
    gprof_decoded_queue *queue = GPROF_MAP_FIND(&decoder->commands.queues, id);
    if (queue) {
        return queue;
    }
    if (gprof_map_count(&decoder->commands.queues) >= decoder->commands.queue_limit) {
        drop_empty_queues(decoder);
    }
    queue = gprof_decoder_alloc(decoder, sizeof *queue);
    if (!queue) {
        return NULL;
    }
    queue->id = id;
    if (!GPROF_MAP_ADD(&decoder->commands.queues, queue, id)) {
        decoder->out_of_memory = true;
        free(queue);
        return NULL;
    }
    return queue;
}

GPROF_INLINE gprof_decoded_queue *need_queue(gprof_decoder *decoder, uint64_t id)
{
    gprof_commands *commands = &decoder->commands;
    if (!commands->last_queue || commands->last_queue->id != id) {
        commands->last_queue = find_or_add_queue(decoder, id);
    }
    return commands->last_queue;
}

static gprof_command *older_than(const gprof_command *command)
{
    return command == command->queue->commands ? NULL : command->prev;
}

GPROF_INLINE void leave_queue(gprof_command *command)
{
    gprof_decoded_queue *queue = command->queue;
    if (queue) {
        if (queue->finger == command) {
            queue->finger = command->next ? command->next : older_than(command);
        }
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in this list */
        DL_DELETE(queue->commands, command);
        command->queue = NULL;
    }
}

/* The queue's newest command with at most this number, or NULL. */
static gprof_command *seek(gprof_decoded_queue *queue, uint64_t sequence)
{
    gprof_command *at = queue->commands;
    if (!at || at->submit.sequence > sequence) {
        return NULL;
    }
    if (at->prev->submit.sequence <= sequence) {
        return at->prev;
    }
    at = queue->finger ? queue->finger : at;
    while (at->submit.sequence > sequence) {
        at = at->prev;
    }
    while (at->next->submit.sequence <= sequence) {
        at = at->next;
    }
    queue->finger = at;
    return at;
}

GPROF_INLINE void recycle(gprof_decoder *decoder, gprof_command *command)
{
    if (GPROF_UNLIKELY(command->owned_op || command->name)) {
        free(command->owned_op);
        free(command->name);
        command->name = NULL;
    }
    command->next = decoder->commands.unused;
    decoder->commands.unused = command;
}

GPROF_INLINE void settle(gprof_decoder *decoder, gprof_command *command, uint32_t flags)
{
    leave_queue(command);
    gprof_pending_remove(&decoder->commands.pending, &command->link);
    command->flags |= flags;
    DL_APPEND(decoder->commands.ready, command);
}

static void give_up(gprof_decoder *decoder, gprof_command *command, uint32_t flags)
{
    if (command->queue && command->submit.sequence <= command->queue->retired &&
        !decoder->commands.is_first_release) {
        leave_queue(command); /* its submission came after the `retire` */
    }
    const bool in_flight = command->queue && (flags & GPROF_FLAG_UNFINISHED);
    decoder->end.unfinished += in_flight;
    decoder->commands.untimed += !in_flight && command->submit.weight != 0;
    settle(decoder, command, command->queue ? flags : 0);
}

static void end_command(gprof_decoder *decoder, gprof_command *command)
{
    if (command->submit.weight != 0) {
        leave_queue(command); /* its times are still to come */
    } else {
        settle(decoder, command, 0);
    }
}

static void retire(gprof_decoder *decoder, gprof_decoded_queue *queue, uint64_t sequence)
{
    while (queue && queue->commands && queue->commands->submit.sequence <= sequence) {
        end_command(decoder, queue->commands);
    }
}

/* Threads that share a queue can write their records out of order. */
static void enter_queue(const gprof_decoder *decoder, gprof_decoded_queue *queue,
                        gprof_command *command)
{
    const uint64_t sequence = command->submit.sequence;
    gprof_command *before = queue->commands ? queue->commands->prev : NULL;
    command->queue = queue;
    if (GPROF_LIKELY(!before || before->submit.sequence <= sequence)) {
        DL_APPEND(queue->commands, command);
        return;
    }
    if (!decoder->commands.is_first_release) {
        before = seek(queue, sequence);
    }
    for (int i = 0; i < FIRST_RELEASE_REACH && before && before->submit.sequence > sequence; i++) {
        before = older_than(before);
    }
    DL_APPEND_ELEM(queue->commands, before, command);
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

GPROF_INLINE void complete(gprof_decoder *decoder, gprof_command *command,
                           const gprof_wire_complete *wire)
{
    command->complete = *wire;
    decoder->end.clock_error_ns = GPROF_MAX(decoder->end.clock_error_ns, wire->error_ns);
    if (decoder->commands.is_first_release && !(command->flags & GPROF_FLAG_OUT_OF_ORDER) &&
        !(wire->flags & GPROF_FLAG_FAILED)) {
        gprof_decoded_queue *queue = command->queue;
        leave_queue(command);
        retire(decoder, queue, command->submit.sequence);
    }
    settle(decoder, command, (uint32_t)wire->flags & COMPLETE_FLAGS);
}

static void drop_early(gprof_decoder *decoder, gprof_command *early)
{
    gprof_map_remove(&decoder->commands.early, early);
    recycle(decoder, early);
}

/* Two cores' clocks can differ by enough to put a completion before its submission. */
static void keep_early(gprof_decoder *decoder, const gprof_wire_complete *wire)
{
    if (gprof_map_count(&decoder->commands.early) >= EARLY_LIMIT) {
        drop_early(decoder, gprof_map_oldest(&decoder->commands.early));
    }
    gprof_command *early = new_command(decoder);
    if (early) {
        early->complete = *wire;
        early->owned_op = NULL;
        if (!gprof_map_add(&decoder->commands.early, &early->link.in_map,
                           &early->complete.correlation, sizeof wire->correlation)) {
            recycle(decoder, early);
        }
    }
}

GPROF_COLD static void take_early(gprof_decoder *decoder, gprof_command *command)
{
    gprof_command *early = GPROF_MAP_FIND(&decoder->commands.early, command->submit.correlation);
    if (early) {
        complete(decoder, command, &early->complete);
        drop_early(decoder, early);
    }
}

GPROF_DECODE(submit)
{
    if (decoder->commands.pending.count >= PENDING_LIMIT) {
        gprof_decoder_note_gap(
            decoder, "too_many_in_flight",
            "over 131072 commands were in flight at once, so the oldest have no times");
        give_up(decoder, oldest_command(decoder), GPROF_FLAG_CUT);
    }
    gprof_decoded_queue *queue = need_queue(decoder, wire->queue);
    gprof_command *command = queue ? new_command(decoder) : NULL;
    if (!command) {
        return;
    }
    command->submit = *wire;
    command->complete.status = 0; /* the rest is read only if it is timed */
    command->shape.dimensions = 0;
    command->enqueue_ns = decoder->now_ns;
    command->range = gprof_range_of_op(source, wire->op);
    command->path = gprof_path_of_op(decoder, source, wire->op);
    if (GPROF_UNLIKELY(decoder->segment.is_replaying) && command->path && command->range == 0) {
        /* Of the ranges that it was submitted in, a carry has only the innermost one's name. */
        command->path = gprof_path_named(
            decoder, gprof_path_named(decoder, NULL, "(earlier)", NULL), command->path->name, NULL);
    }
    command->tid = source->tid;
    command->flags = (uint32_t)wire->flags & SUBMIT_FLAGS;
    command->op = gprof_decoder_keep_op(decoder, source, wire->op, &command->owned_op);
    gprof_pending_add(&decoder->commands.pending, &command->link, wire->correlation);
    enter_queue(decoder, queue, command);
    if (GPROF_UNLIKELY(gprof_map_count(&decoder->commands.early) != 0)) {
        take_early(decoder, command);
    }
}

GPROF_DECODE(origin)
{
    gprof_command *command = find_command(decoder, wire->correlation);
    if (!command) {
        return;
    }
    command->tid = (uint32_t)wire->tid;
    /* The reporting thread's ranges are not the command's, unless it has adopted them for this. */
    const bool is_adopted = source->depth > 0 && source->ranges[source->depth - 1].is_adopted;
    if (wire->path != 0 || !is_adopted) {
        command->range = 0;
        command->path =
            gprof_path_of_entry(decoder, wire->path != 0 ? wire->path : command->submit.op);
    }
}

GPROF_DECODE(command_name)
{
    gprof_command *command = find_command(decoder, wire->correlation);
    if (command && !command->name) {
        command->named = *wire;
        command->name = gprof_decoder_data_text(decoder, record);
    }
}

GPROF_DECODE(shape)
{
    gprof_command *command = find_command(decoder, wire->correlation);
    if (!command) {
        return;
    }
    if (!gprof_is_announced(decoder, gprof_decoder_device(decoder, command->submit.device))) {
        gprof_announce_device(decoder, command->submit.device);
    }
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

static void drop(gprof_decoder *decoder, gprof_command *command)
{
    leave_queue(command);
    gprof_pending_remove(&decoder->commands.pending, &command->link);
    recycle(decoder, command);
}

GPROF_DECODE(refused)
{
    gprof_command *command = find_command(decoder, wire->correlation);
    if (command) {
        drop(decoder, command);
    }
}

GPROF_DECODE(complete)
{
    gprof_command *command = find_command(decoder, wire->correlation);
    if (command) {
        gprof_pending_expect(&decoder->commands.pending, &command->link);
        complete(decoder, command, wire);
    } else if (!decoder->commands.is_first_release) {
        keep_early(decoder, wire);
    }
}

GPROF_DECODE(driver_loss)
{
    gprof_record *out = gprof_emit(decoder, NULL, GPROF_RECORD_LOSS);
    out->name = "driver_dropped";
    out->count = wire->count;
    decoder->end.lost += wire->count;
}

GPROF_DECODE(retire)
{
    gprof_decoded_queue *queue = need_queue(decoder, wire->queue);
    if (queue) {
        queue->retired = GPROF_MAX(queue->retired, wire->sequence);
        retire(decoder, queue, wire->sequence);
    }
}

GPROF_DECODE(ended)
{
    gprof_decoded_queue *queue = GPROF_MAP_FIND(&decoder->commands.queues, wire->queue);
    gprof_command *command =
        queue && !decoder->commands.is_first_release ? seek(queue, wire->first + wire->more) : NULL;
    while (command && command->submit.sequence >= wire->first) {
        gprof_command *older = older_than(command);
        end_command(decoder, command);
        command = older;
    }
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
        out->command.host_cost_ns = times->host_cost_ns;
        out->command.device_cost_ns = times->device_cost_ns;
        out->command.clock_error_ns = times->error_ns;
    }
}

/* Never 0. */
GPROF_INLINE uint64_t key_of(const gprof_wire_submit *submit)
{
    return submit->device << 33 | UINT64_C(1) << 32 | (gprof_entry)submit->command;
}

static void describe_sort(gprof_decoder *decoder, const gprof_wire_submit *submit,
                          gprof_command_sort *sort)
{
    const gprof_device_entry *device = gprof_decoder_device(decoder, submit->device);
    gprof_command_entry spare;
    const gprof_command_entry *entry =
        gprof_command_entry_of(&decoder->tables, (gprof_entry)submit->command, &spare);
    const char *name = gprof_decoder_name(decoder, entry->name);
    const bool is_known_kind =
        entry->kind == GPROF_RECORD_KERNEL || entry->kind == GPROF_RECORD_COPY;
    *sort = (gprof_command_sort){
        .key = entry->name != 0 && (device || submit->device == 0) ? key_of(submit) : 0,
        .device = device ? device->id : 0,
        .device_name = device ? gprof_decoder_name(decoder, device->name) : NULL,
        .kind = is_known_kind ? entry->kind : GPROF_RECORD_COMMAND,
        .flags = entry->flags & (GPROF_FLAG_NO_WORK | GPROF_FLAG_MAY_NOT_MOVE),
        .type = entry->type,
        .kernel_id = entry->kernel_id,
        .name = entry->kind == GPROF_RECORD_KERNEL ? gprof_kernel_name(decoder, name) : name,
        .backend = gprof_decoder_optional(decoder, entry->backend),
    };
}

GPROF_INLINE const gprof_command_sort *sort_of(gprof_decoder *decoder,
                                               const gprof_wire_submit *submit)
{
    /* Commands' entries lie at least four numbers apart. */
    gprof_command_sort *sort =
        &decoder->commands
             .sorts[(submit->command / 4 + submit->device) % GPROF_COUNT(decoder->commands.sorts)];
    GPROF_KEEP_IN_REGISTER(sort);
    if (GPROF_UNLIKELY(sort->key != key_of(submit))) {
        describe_sort(decoder, submit, sort);
    }
    return sort;
}

GPROF_COLD static void take_own_name(gprof_decoder *decoder, const gprof_command *command,
                                     gprof_record *out)
{
    const char *name = gprof_batch_text(decoder, command->name);
    if (name) {
        out->name = out->kind == GPROF_RECORD_KERNEL ? gprof_kernel_name(decoder, name) : name;
    }
    out->backend = gprof_decoder_optional(decoder, command->named.backend);
    out->command.kernel_id = command->named.kernel_id;
    out->command.type = (uint32_t)command->named.type;
}

void gprof_commands_emit_ready(gprof_decoder *decoder)
{
    gprof_command *command = decoder->commands.ready;
    const gprof_wire_submit *submit = &command->submit;
    const gprof_command_sort *sort = sort_of(decoder, submit);
    const char *op = command->owned_op ? gprof_batch_text(decoder, command->op) : command->op;

    gprof_record *out = gprof_emit(decoder, NULL, sort->kind);
    out->flags = command->flags | sort->flags;
    out->phase = (uint32_t)submit->phase;
    out->tid = command->tid;
    out->step = submit->step - 1;
    out->correlation = submit->correlation;
    out->bytes = submit->bytes;
    out->name = sort->name;
    out->op = op;
    out->backend = sort->backend;
    out->path = command->path;
    out->command.kernel_id = sort->kernel_id;
    out->command.queue = submit->queue;
    out->command.context = submit->context;
    out->command.parent = submit->parent;
    out->command.range = command->range;
    out->command.weight = GPROF_MAX(submit->weight, 1);
    out->command.status = (int64_t)command->complete.status;
    out->command.type = sort->type;
    out->command.direction = (uint32_t)submit->direction;
    out->command.device = sort->device;
    out->command.device_name = sort->device_name;
    fill_times(out, command);
    if (command->shape.dimensions != 0) {
        out->command.shape = command->shape;
    }
    if (GPROF_UNLIKELY(command->name)) {
        take_own_name(decoder, command, out);
    }

    DL_DELETE(decoder->commands.ready, command);
    recycle(decoder, command);
}

void gprof_commands_abandon(gprof_decoder *decoder, uint32_t flags)
{
    for (gprof_command *command; (command = oldest_command(decoder));) {
        give_up(decoder, command, flags);
    }
}

void gprof_commands_forget(gprof_decoder *decoder)
{
    for (gprof_command *command; (command = oldest_command(decoder));) {
        drop(decoder, command);
    }
}

void gprof_commands_free(gprof_decoder *decoder)
{
    gprof_commands_abandon(decoder, 0);
    gprof_map_clear(&decoder->commands.queues, free);
    gprof_map_clear(&decoder->commands.early, free);
    gprof_command *command = NULL;
    gprof_command *next = NULL;
    DL_FOREACH_SAFE (decoder->commands.ready, command, next) {
        recycle(decoder, command);
    }
    LL_FOREACH_SAFE (decoder->commands.unused, command, next) {
        free(command);
    }
}
