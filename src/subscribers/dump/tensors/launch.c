#include "subscribers/dump/tensors/launch.h"

#include "core/base/error.h"
#include "core/record/note.h"
#include "subscribers/dump/tensors/coverage.h"
#include "subscribers/dump/tensors/replays.h"
#include "subscribers/dump/tensors/running.h"
#include "subscribers/dump/tensors/skipped.h"
#include "subscribers/dump/tensors/storage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static _Atomic uint64_t unchecked_launches;

static void note_unchecked(const gprof_subject *subject, const char *cause)
{
    unchecked_launches++;
    gprof_data_skipped(subject, cause);
    gprof_note_gap("dump_unchecked", "a launch of %s was left unchecked: %s", subject->kernel,
                   cause);
}

void gprof_launches_note_unchecked(void)
{
    const uint64_t count = atomic_exchange(&unchecked_launches, 0);
    if (count > 0) {
        gprof_note_gap("dump_unchecked_total", "launches left unchecked: %" PRIu64, count);
    }
}

void gprof_launches_forked(void)
{
    unchecked_launches = 0;
}

static bool skip(gprof_launch *launch, const char *cause)
{
    launch->skipped = cause;
    note_unchecked(&launch->subject, cause);
    return false;
}

static bool wait_for(gprof_launch *launch, const gprof_command_event *command)
{
    if ((command->flags & GPROF_FLAG_REPLAYED) && command->origin) {
        return skip(launch, "it ran in a graph, whose kernels are heard of only afterwards");
    }
    if (command->flags & GPROF_FLAG_REPLAYED) {
        return skip(
            launch,
            "its command buffer was recorded before the dump was on, or its arguments may change");
    }
    if (command->origin || !command->services || !command->services->wait) {
        return skip(launch, "its backend cannot wait for it or read its tensors");
    }
    if (command->services->is_gated(command)) {
        return skip(launch,
                    "it may stand behind a user event, barrier or kernel that the host has "
                    "yet to release, so a wait could deadlock; or a graph was being captured");
    }
    int64_t status = 0;
    const gprof_status waited = command->services->wait(command, &status);
    if (waited == GPROF_ERROR_LIMIT) {
        return skip(launch, "it, or earlier work, did not end within dumps.wait_ms. It may be "
                            "waiting for the host");
    }
    return waited == GPROF_OK || skip(launch, "the wait for it, or for earlier work, failed");
}

static size_t long_value_size(const gprof_argument *argument)
{
    const bool is_long = argument->kind == GPROF_ARGUMENT_VALUE && argument->whole_value &&
                         argument->value_size > GPROF_ARGUMENT_INLINE_BYTES;
    return is_long ? argument->value_size : 0;
}

/* A fault may be dumped from another thread, when the backend's own copies are gone. */
static bool copy_arguments(gprof_launch *launch, const gprof_command_event *command)
{
    size_t value_bytes = 0;
    for (uint32_t i = 0; i < command->argument_count; i++) {
        value_bytes += long_value_size(&command->arguments[i]);
    }
    launch->arguments = calloc(command->argument_count + 1, sizeof *launch->arguments);
    launch->infos = calloc(command->argument_count + 1, sizeof *launch->infos);
    uint8_t *values = launch->values = malloc(value_bytes + 1);
    if (!launch->arguments || !launch->infos || !values) {
        return false;
    }
    launch->argument_count = command->argument_count;
    for (uint32_t i = 0; i < command->argument_count; i++) {
        const gprof_argument *argument = &command->arguments[i];
        const size_t size = long_value_size(argument);
        launch->arguments[i] = *argument;
        launch->arguments[i].whole_value =
            size ? memcpy(values, argument->whole_value, size) : NULL;
        values += size;
        if (command->services->describe(command, i, &launch->infos[i]) != GPROF_OK) {
            memset(&launch->infos[i], 0, sizeof launch->infos[i]);
        }
    }
    return true;
}

static uint64_t copy_room(const gprof_operand *operand)
{
    return (operand->layout.bytes + 63) / 64 * 64;
}

/* Its copy from before, then one from after, then the span that a strided one is gathered from. */
static uint64_t operand_room(const gprof_operand *operand)
{
    const uint64_t copies = operand->role == GPROF_TENSOR_INPUT ? 1 : 2;
    const uint64_t span = operand->layout.is_packed ? 0 : (operand->layout.span + 63) / 64 * 64;
    return copies * copy_room(operand) + span;
}

static const void *read_operand(const gprof_launch *launch, const gprof_command_event *command,
                                gprof_operand *operand, uint8_t *room, uint8_t *copy)
{
    const gprof_layout *layout = &operand->layout;
    uint8_t *to = layout->is_packed ? copy : room + operand_room(operand) - layout->span;
    if (layout->span > 0 &&
        command->services->read(command, &launch->arguments[operand->argument], operand->offset,
                                layout->span, to) != GPROF_OK) {
        operand->unread = "the driver would not let it be read";
        return NULL;
    }
    if (!layout->is_packed) {
        gprof_layout_gather(layout, to, copy);
    }
    return copy;
}

static bool read_before(gprof_launch *launch, const gprof_command_event *command)
{
    gprof_operand *const end = launch->operands + launch->operand_count;
    uint64_t total = 0;
    gprof_replay_mark(launch);
    for (gprof_operand *operand = launch->operands; operand < end; operand++) {
        if (!operand->unread && total + operand_room(operand) > gprof_dumps.max_launch_bytes) {
            operand->unread = "its copies would pass dumps.max_launch_bytes";
        }
        total += operand->unread ? 0 : operand_room(operand);
    }
    if (!(launch->block = gprof_block_take(total))) {
        return false;
    }
    uint8_t *room = launch->block->bytes;
    for (gprof_operand *operand = launch->operands; operand < end; operand++) {
        if (!operand->unread) {
            operand->before = read_operand(launch, command, operand, room, room);
            room += operand_room(operand);
        }
    }
    return true;
}

static void read_after(gprof_launch *launch, const gprof_command_event *command)
{
    for (size_t i = 0; i < launch->operand_count; i++) {
        gprof_operand *operand = &launch->operands[i];
        if (operand->before && operand->role != GPROF_TENSOR_INPUT) {
            uint8_t *room = (uint8_t *)operand->before;
            operand->after =
                read_operand(launch, command, operand, room, room + copy_room(operand));
            operand->changed =
                operand->after && memcmp(room, operand->after, operand->layout.bytes) != 0;
        }
    }
}

static gprof_launch *begin(const gprof_thread *thread, const gprof_dump_local *local,
                           const gprof_command_event *command, const gprof_subject *subject)
{
    gprof_launch *launch = calloc(1, sizeof *launch);
    if (!launch) {
        note_unchecked(subject, "memory ran out");
        return NULL;
    }
    launch->subject = *subject;
    if (thread->depth > 0) {
        launch->range = thread->frames[GPROF_MIN(thread->depth, GPROF_RANGE_DEPTH) - 1].token;
    }
    if (wait_for(launch, command) &&
        !(copy_arguments(launch, command) && gprof_launch_list_operands(launch, local) &&
          read_before(launch, command))) {
        skip(launch, "memory ran out");
    }
    return launch;
}

static gprof_launch *find_or_begin(gprof_thread *thread, const gprof_command_event *command,
                                   const gprof_subject *subject)
{
    gprof_dump_local *local = gprof_dump_local_of(thread);
    if (!local) {
        note_unchecked(subject, "memory ran out");
        return NULL;
    }
    if (!local->launch || local->launch->subject.correlation != command->correlation) {
        gprof_launch_free(local->launch);
        local->launch = NULL;
        local->launch = begin(thread, local, command, subject);
    }
    return local->launch;
}

gprof_launch *gprof_launch_join(gprof_thread *thread, const gprof_command_event *command,
                                gprof_dump_filter filter, gprof_launch_handler on_end)
{
    command = gprof_replay_enter(thread, command, filter);
    if (command->kind != GPROF_RECORD_KERNEL) {
        return NULL;
    }
    gprof_subject subject = {
        .op = gprof_command_op_name(thread, command),
        .path = gprof_command_path(thread, command),
        .step = gprof_command_step(thread, command),
        .correlation = command->correlation,
        .queue = command->queue,
        .shape = command->shape ? *command->shape : (gprof_launch_shape){0},
    };
    gprof_subject_name(&subject, command->command, command->device);
    /* `exception` shares the filter, but has no use for the tensors from afterwards. */
    const bool is_check = filter == GPROF_FILTER_CHECK && on_end;
    const char *left_out = gprof_dump_leaves_out(filter, subject.kernel, subject.op, subject.step);
    gprof_launch *launch = left_out ? NULL : find_or_begin(thread, command, &subject);
    if (!launch || launch->skipped) {
        const char *cause = launch ? launch->skipped : "memory ran out";
        if (is_check) {
            gprof_check_skipped(thread, &subject, left_out ? left_out : cause);
        }
        return NULL;
    }
    launch->is_checked |= is_check;
    if (on_end) {
        launch->handlers[launch->handler_count++] = on_end;
    }
    return launch;
}

void gprof_launch_end(gprof_thread *thread, const gprof_command_event *command)
{
    command = gprof_replay_leave(thread, command);
    gprof_dump_local *local = thread->locals[GPROF_LOCAL_DUMPS].data;
    gprof_launch *launch = local ? local->launch : NULL;
    if (!launch || launch->subject.correlation != command->correlation) {
        return;
    }
    GPROF_KEEP_ERRNO;
    local->launch = NULL;
    if (!launch->skipped && command->status == 0 && wait_for(launch, command) &&
        launch->handler_count > 0) {
        gprof_running_remove(launch);
        read_after(launch, command);
        for (size_t i = 0; i < launch->handler_count; i++) {
            launch->handlers[i](thread, launch);
        }
    } else if (launch->is_checked && launch->skipped) {
        gprof_check_skipped(thread, &launch->subject, launch->skipped);
    }
    gprof_launch_free(launch);
}
