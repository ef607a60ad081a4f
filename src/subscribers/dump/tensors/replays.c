#include "subscribers/dump/tensors/replays.h"

#include "core/base/error.h"
#include "subscribers/dump/tensors/local.h"
#include "subscribers/dump/tensors/skipped.h"
#include "switch/module.h"

#include <stdlib.h>
#include <string.h>

/* An argument's memory as it was before the replay. */
typedef struct snapshot {
    gprof_extent extent;
    uint64_t image; /* its handle, if it is one */
    uint8_t *bytes;
} snapshot;

typedef struct replay {
    uint64_t correlation;
    gprof_recorded_kernel *kernels;
    uint32_t kernel_count;
    snapshot *snapshots;
    size_t snapshot_count;
    uint64_t snapshot_bytes;
    bool is_gated;
    gprof_status waited; /* before the replay, and then for it */
    bool has_ended;

    uint32_t shown; /* how many of the kernels' events have come; the last is the current one */
    const gprof_command_event *original;
    gprof_command_event stand_in;
    bool is_after;
} replay;

/* From a replay's `submit` to its `submitted`, which are in one call of the host's. */
static _Thread_local replay *current;

static bool is_memory(const gprof_argument *argument)
{
    return argument->handle != 0 &&
           (argument->kind == GPROF_ARGUMENT_BUFFER || argument->kind == GPROF_ARGUMENT_POINTER ||
            argument->kind == GPROF_ARGUMENT_IMAGE);
}

static gprof_extent extent_of(const gprof_argument *argument)
{
    return (gprof_extent){argument->allocation ? argument->allocation : argument->handle,
                          argument->offset, argument->offset + argument->bytes};
}

static uint64_t image_of(const gprof_argument *argument)
{
    return argument->kind == GPROF_ARGUMENT_IMAGE ? argument->handle : 0;
}

static const snapshot *find_snapshot(const replay *work, const gprof_argument *argument)
{
    const gprof_extent wanted = extent_of(argument);
    for (size_t i = 0; i < work->snapshot_count; i++) {
        const snapshot *taken = &work->snapshots[i];
        if (taken->image == image_of(argument) && taken->extent.allocation == wanted.allocation &&
            taken->extent.begin <= wanted.begin && wanted.end <= taken->extent.end) {
            return taken;
        }
    }
    return NULL;
}

static uint64_t readable_bytes(const gprof_argument *argument, const gprof_argument_info *info)
{
    if (argument->kind != GPROF_ARGUMENT_IMAGE) {
        return argument->bytes;
    }
    return info->image.pixel_bytes * info->image.width * GPROF_MAX(info->image.height, 1) *
           GPROF_MAX(info->image.depth, 1) * GPROF_MAX(info->image.layers, 1);
}

/* Whether one of these kernels is given the memory without a promise to only read it. */
static bool may_write(const replay *work, uint32_t from, uint32_t to, const gprof_argument *memory)
{
    const gprof_extent target = extent_of(memory);
    for (const gprof_recorded_kernel *kernel = work->kernels + from; kernel < work->kernels + to;
         kernel++) {
        if (!kernel->arguments) {
            return true;
        }
        for (uint32_t i = 0; i < kernel->argument_count; i++) {
            const gprof_argument *argument = &kernel->arguments[i];
            const gprof_extent other = extent_of(argument);
            const bool overlaps = is_memory(argument) && other.allocation == target.allocation &&
                                  other.begin < target.end && target.begin < other.end;
            if (!kernel->infos[i].read_only &&
                (overlaps || argument->kind == GPROF_ARGUMENT_UNKNOWN)) {
                return true;
            }
        }
    }
    return false;
}

static bool may_be_written_earlier(const replay *work, uint32_t kernel, uint32_t argument)
{
    return may_write(work, 0, kernel, &work->kernels[kernel].arguments[argument]);
}

static bool may_be_written_later(const replay *work, uint32_t kernel, uint32_t argument)
{
    return work->kernels[kernel].is_beside_transfers ||
           may_write(work, kernel + 1, work->kernel_count,
                     &work->kernels[kernel].arguments[argument]);
}

/* What a kernel read is still there after the replay, unless it or a later command may write it. */
static bool needs_snapshot(const replay *work, uint32_t kernel, uint32_t argument)
{
    const gprof_recorded_kernel *recorded = &work->kernels[kernel];
    return is_memory(&recorded->arguments[argument]) &&
           (!recorded->infos[argument].read_only || may_be_written_later(work, kernel, argument) ||
            may_write(work, kernel, kernel + 1, &recorded->arguments[argument]));
}

static void take_snapshot(replay *work, const gprof_command_event *command,
                          const gprof_argument *argument, const gprof_argument_info *info)
{
    const uint64_t size = readable_bytes(argument, info);
    if (find_snapshot(work, argument) ||
        work->snapshot_bytes + size > gprof_dumps.max_launch_bytes) {
        return;
    }
    uint8_t *bytes = malloc(size + 1);
    if (bytes && command->services->read(command, argument, 0, size, bytes) == GPROF_OK) {
        work->snapshots[work->snapshot_count++] =
            (snapshot){extent_of(argument), image_of(argument), bytes};
        work->snapshot_bytes += size;
    } else {
        free(bytes);
    }
}

static gprof_subject subject_of(gprof_thread *thread, const gprof_command_event *command,
                                const gprof_recorded_kernel *kernel)
{
    gprof_subject subject = {.op = gprof_command_op_name(thread, command),
                             .path = gprof_command_path(thread, command),
                             .step = gprof_command_step(thread, command)};
    gprof_subject_name(&subject, kernel->command, command->device);
    return subject;
}

static void end(void)
{
    for (size_t i = 0; current && i < current->snapshot_count; i++) {
        free(current->snapshots[i].bytes);
    }
    if (current) {
        free(current->snapshots);
        free(current->kernels);
        free(current);
    }
    current = NULL;
}

static void begin(gprof_thread *thread, const gprof_command_event *command,
                  gprof_dump_filter filter)
{
    const gprof_services *services = command->services;
    gprof_recorded_kernel kernel;
    uint32_t count = 0;
    size_t arguments = 0;
    bool is_selected = false;
    for (; services->recorded(command, count, &kernel); count++) {
        const gprof_subject subject = subject_of(thread, command, &kernel);
        is_selected =
            is_selected || gprof_dump_selects(filter, subject.kernel, subject.op, subject.step);
        arguments += kernel.argument_count;
    }
    /* Only a thread that has the dumps' own state is told of `submitted`. */
    if (!is_selected || !gprof_dump_local_of(thread)) {
        return;
    }
    end();
    replay *work = current = calloc(1, sizeof *work);
    if (!work || !(work->kernels = calloc(count + 1, sizeof *work->kernels)) ||
        !(work->snapshots = calloc(arguments + 1, sizeof *work->snapshots))) {
        end();
        return;
    }
    work->correlation = command->correlation;
    while (work->kernel_count < count &&
           services->recorded(command, work->kernel_count, &work->kernels[work->kernel_count])) {
        work->kernel_count++;
    }
    int64_t status = 0;
    work->is_gated = services->is_gated(command);
    if (work->is_gated || (work->waited = services->wait(command, &status)) != GPROF_OK) {
        return;
    }
    for (uint32_t k = 0; k < work->kernel_count; k++) {
        for (uint32_t i = 0; i < work->kernels[k].argument_count; i++) {
            if (needs_snapshot(work, k, i)) {
                take_snapshot(work, command, &work->kernels[k].arguments[i],
                              &work->kernels[k].infos[i]);
            }
        }
    }
}

static bool is_gated(const gprof_command_event *command)
{
    return ((const replay *)command->native)->is_gated;
}

static gprof_status wait_for(const gprof_command_event *command, int64_t *status)
{
    replay *work = command->native;
    if (work->waited == GPROF_OK && !work->has_ended) {
        work->has_ended = true;
        work->waited = work->original->services->wait(work->original, status);
    }
    return work->waited;
}

/* The launch asks with its own copy of an argument. Arguments with one handle are read alike. */
static gprof_status read_argument(const gprof_command_event *command,
                                  const gprof_argument *argument, uint64_t offset, size_t bytes,
                                  void *to)
{
    const replay *work = command->native;
    bool is_from_start = false;
    for (uint32_t i = 0; !work->is_after && i < command->argument_count; i++) {
        is_from_start |= command->arguments[i].handle == argument->handle &&
                         needs_snapshot(work, work->shown - 1, i);
    }
    if (!is_from_start) {
        return work->original->services->read(work->original, argument, offset, bytes, to);
    }
    const snapshot *taken = find_snapshot(work, argument);
    if (!taken || (!taken->image && offset + bytes > argument->bytes)) {
        return gprof_fail(GPROF_ERROR_LIMIT, "it was not copied before the replay");
    }
    memcpy(to, taken->bytes + (argument->offset - taken->extent.begin) + offset, bytes);
    return GPROF_OK;
}

static gprof_status describe(const gprof_command_event *command, uint32_t index,
                             gprof_argument_info *info)
{
    const replay *work = command->native;
    *info = work->kernels[work->shown - 1].infos[index];
    return GPROF_OK;
}

static gprof_status get_program(const gprof_command_event *command, gprof_program *program)
{
    const gprof_command_event *original = ((const replay *)command->native)->original;
    return original->services->program(original, program);
}

static const gprof_services stand_in_services = {
    .is_gated = is_gated,
    .wait = wait_for,
    .read = read_argument,
    .describe = describe,
    .program = get_program,
};

static const gprof_command_event *stand_in_for(const gprof_command_event *command, bool is_after)
{
    replay *work = current;
    if (!work || command->parent != work->correlation) {
        return command;
    }
    if (work->stand_in.correlation != command->correlation) {
        work->shown++;
    }
    work->stand_in = *command;
    if (work->shown > work->kernel_count || !work->kernels[work->shown - 1].arguments) {
        return command;
    }
    work->original = command;
    work->is_after = is_after;
    work->stand_in.flags &= ~(uint32_t)GPROF_FLAG_REPLAYED;
    work->stand_in.arguments = work->kernels[work->shown - 1].arguments;
    work->stand_in.argument_count = work->kernels[work->shown - 1].argument_count;
    work->stand_in.services = &stand_in_services;
    work->stand_in.native = work;
    return &work->stand_in;
}

const gprof_command_event *gprof_replay_enter(gprof_thread *thread,
                                              const gprof_command_event *command,
                                              gprof_dump_filter filter)
{
    if (command->flags & GPROF_FLAG_REPLAYED) {
        return stand_in_for(command, false);
    }
    /* `exception` shares the filter of `overflow`, but has no use for copies that come too late. */
    const bool reads = filter == GPROF_FILTER_DATA || gprof_dump_on(GPROF_DUMP_OVERFLOW);
    if (reads && command->kind == GPROF_RECORD_COMMAND && command->services &&
        command->services->recorded && !(current && current->correlation == command->correlation)) {
        begin(thread, command, filter);
    }
    return command;
}

const gprof_command_event *gprof_replay_leave(gprof_thread *thread,
                                              const gprof_command_event *command)
{
    if (command->flags & GPROF_FLAG_REPLAYED) {
        return stand_in_for(command, true);
    }
    if (current && current->correlation == command->correlation) {
        GPROF_KEEP_ERRNO;
        for (uint32_t i = current->shown; command->status == 0 && i < current->kernel_count; i++) {
            const gprof_subject subject = subject_of(thread, command, &current->kernels[i]);
            gprof_data_skipped(&subject, "its kernels were recorded where gprof could not see it");
        }
        end();
    }
    return command;
}

void gprof_replay_mark(gprof_launch *launch)
{
    const replay *work = current;
    if (!work || work->stand_in.correlation != launch->subject.correlation) {
        return;
    }
    const uint32_t kernel = work->shown - 1;
    launch->is_replayed = true;
    launch->is_uncertain = work->kernels[kernel].is_beside_transfers;
    for (size_t i = 0; i < launch->operand_count; i++) {
        gprof_operand *operand = &launch->operands[i];
        const uint32_t index = operand->argument;
        if (operand->unread) {
            continue;
        }
        const bool is_earlier = may_be_written_earlier(work, kernel, index);
        const bool is_from_start = needs_snapshot(work, kernel, index);
        if (operand->role != GPROF_TENSOR_INPUT) {
            launch->is_uncertain |= is_earlier || may_be_written_later(work, kernel, index);
        } else if (is_earlier && is_from_start) {
            launch->is_uncertain = true;
            operand->unread = GPROF_OVERWRITTEN_IN_REPLAY;
        }
        if (!operand->unread && is_from_start && !find_snapshot(work, &launch->arguments[index])) {
            operand->unread = "its replay's copies would pass dumps.max_launch_bytes, or the "
                              "driver would not let it be read";
        }
    }
}
