/* What the dumps can ask for. */
#include "backends/hsa/commands/harvest.h"
#include "backends/hsa/commands/packets.h"
#include "backends/hsa/memory.h"
#include "core/base/error.h"

#include <stdio.h>
#include <stdlib.h>

/* A barrier often waits only for a copy or another queue, so it gets a moment to clear. */
#define GATE_PATIENCE_NS (200 * GPROF_MS)

static uint64_t last_awaited(const gprof_command_event *command)
{
    const gprof_hsa_dispatch *dispatch = command->native;
    return dispatch->is_submitted ? command->sequence : command->sequence - 1;
}

static bool is_gated(const gprof_command_event *command)
{
    gprof_hsa_queue *queue = ((const gprof_hsa_dispatch *)command->native)->queue;
    if (queue->gate > last_awaited(command)) {
        return true;
    }
    const bool is_stuck = queue->lane->progress->retired < queue->stuck_gate;
    if (is_stuck ||
        !gprof_hsa_await_retired(queue->lane, queue->gate, gprof_now_ns() + GATE_PATIENCE_NS)) {
        queue->stuck_gate = is_stuck ? queue->stuck_gate : queue->gate;
        return true;
    }
    return false;
}

/* ROCr's own handlers raise the fault. A long backlog is waited out for as long as it shrinks. */
static gprof_status wait_for(const gprof_command_event *command, int64_t *status)
{
    gprof_hsa_queue *queue = ((const gprof_hsa_dispatch *)command->native)->queue;
    gprof_hsa_lane *lane = queue->lane;
    uint64_t before = 0;
    do {
        before = lane->progress->retired;
        if (gprof_hsa_await_retired(lane, last_awaited(command),
                                    gprof_now_ns() + gprof_wait_patience_ns)) {
            return GPROF_OK;
        }
    } while (lane->failure == 0 && lane->progress->retired != before);
    if (lane->failure == 0) {
        queue->stuck_gate = lane->progress->retired + 1;
        return gprof_fail(GPROF_ERROR_LIMIT, "the queue made no progress");
    }
    *status = lane->failure;
    return gprof_fail(GPROF_ERROR_DRIVER, "the queue failed with %s",
                      gprof_hsa_status_name((hsa_status_t)*status));
}

static gprof_status read_buffer(const gprof_command_event *command, const gprof_argument *argument,
                                uint64_t offset, size_t bytes, void *to)
{
    (void)command;
    gprof_hsa_range range;
    if (!gprof_hsa_memory_find(argument->handle, &range)) {
        return gprof_fail(GPROF_ERROR_UNSUPPORTED, "it points into no HSA allocation");
    }
    const uint64_t start = argument->handle - range.address;
    if (offset > range.bytes - start || bytes > range.bytes - start - offset) {
        return gprof_fail(GPROF_ERROR_LIMIT, "it reaches past the end of its allocation");
    }
    return gprof_hsa_memory_read(&range, start + offset, bytes, to);
}

static void copy_text(char *to, size_t capacity, gprof_hsa_bytes text)
{
    snprintf(to, capacity, "%.*s", (int)GPROF_MIN(text.size, capacity),
             text.at ? (const char *)text.at : "");
}

static gprof_status describe(const gprof_command_event *command, uint32_t index,
                             gprof_argument_info *info)
{
    gprof_hsa_kernel *kernel = ((const gprof_hsa_dispatch *)command->native)->kernel;
    const gprof_hsa_signature *signature = kernel ? gprof_hsa_kernel_signature(kernel) : NULL;
    *info = (gprof_argument_info){0};
    if (!signature || index >= signature->count) {
        return gprof_fail(GPROF_ERROR_UNSUPPORTED, "the kernel's parameters are not known");
    }
    const gprof_hsa_parameter *parameter = &signature->parameters[index];
    copy_text(info->name, sizeof info->name, parameter->name);
    copy_text(info->type, sizeof info->type, parameter->type);
    info->read_only = parameter->read_only;
    info->write_only = parameter->write_only;
    return GPROF_OK;
}

static gprof_status get_program(const gprof_command_event *command, gprof_program *program)
{
    const gprof_hsa_kernel *kernel = ((const gprof_hsa_dispatch *)command->native)->kernel;
    *program = (gprof_program){0};
    if (!kernel || !kernel->code || !kernel->code->image.at) {
        return gprof_fail(GPROF_ERROR_UNSUPPORTED,
                          "its code object was loaded before the dump was turned on");
    }
    const gprof_hsa_bytes image = kernel->code->image;
    program->binary = malloc(image.size);
    if (!program->binary) {
        return gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
    }
    memcpy(program->binary, image.at, image.size);
    program->binary_size = image.size;
    return GPROF_OK;
}

const gprof_services gprof_hsa_services = {
    .backend = "hsa",
    .is_gated = is_gated,
    .wait = wait_for,
    .read = read_buffer,
    .describe = describe,
    .program = get_program,
};
