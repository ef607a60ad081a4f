/* A dispatch's arguments, and what the dumps can ask for. */
#include "backends/hsa/memory.h"
#include "backends/hsa/queue.h"
#include "core/error.h"
#include "core/lock.h"

#include <stdio.h>
#include <stdlib.h>

/* A barrier often waits only for a copy or another queue, so it gets a moment to clear. */
#define GATE_PATIENCE_NS (200 * GPROF_MS)

static gprof_status read_range(const gprof_hsa_range *range, uint64_t offset, size_t bytes,
                               void *to)
{
    if (range->host) {
        memcpy(to, range->host + offset, bytes);
        return GPROF_OK;
    }
    const void *from = (const void *)(uintptr_t)(range->address + offset);
    const hsa_status_t status = gprof_hsa_driver.hsa_memory_copy(to, from, bytes);
    if (status != HSA_STATUS_SUCCESS) {
        return gprof_fail(GPROF_ERROR_DRIVER, "hsa_memory_copy gave %s",
                          gprof_hsa_status_name(status));
    }
    return GPROF_OK;
}

/* Returns how many bytes it could read. Device memory takes a copy, and so a wait. */
static size_t read_kernargs(const void *address, size_t wanted, uint8_t *to)
{
    gprof_hsa_range range;
    if (!gprof_hsa_memory_find((uintptr_t)address, &range) ||
        !(range.host || gprof_needs() & GPROF_NEED_BUFFERS)) {
        return 0;
    }
    const uint64_t offset = (uintptr_t)address - range.address;
    const size_t bytes = GPROF_MIN(wanted, range.bytes - offset);
    return read_range(&range, offset, bytes, to) == GPROF_OK ? bytes : 0;
}

static gprof_argument read_argument(const gprof_hsa_parameter *parameter, const uint8_t *value)
{
    gprof_argument argument = {.kind = GPROF_ARGUMENT_VALUE,
                               .value_size = (uint32_t)parameter->size,
                               .whole_value = value};
    memcpy(argument.value, value, GPROF_MIN(parameter->size, sizeof argument.value));
    if (parameter->kind == GPROF_ARGUMENT_VALUE || parameter->size != sizeof(uint64_t)) {
        return argument;
    }
    uint64_t address;
    gprof_hsa_range range;
    memcpy(&address, value, sizeof address);
    if (gprof_hsa_memory_find(address, &range)) {
        argument.allocation = range.address;
        argument.offset = address - range.address;
        argument.bytes = range.bytes - argument.offset;
    } else if (parameter->kind != GPROF_ARGUMENT_POINTER) {
        return argument;
    }
    argument.kind = GPROF_ARGUMENT_POINTER;
    argument.handle = address;
    return argument;
}

uint32_t gprof_hsa_read_arguments(gprof_hsa_kernel *kernel, const void *kernarg_address,
                                  uint8_t kernargs[GPROF_HSA_KERNARG_LIMIT],
                                  gprof_argument arguments[GPROF_HSA_PARAMETER_LIMIT])
{
    const gprof_hsa_signature *signature = gprof_hsa_kernel_signature(kernel);
    if (!signature || signature->count == 0) {
        return 0;
    }
    const gprof_hsa_parameter *last = &signature->parameters[signature->count - 1];
    const size_t size = read_kernargs(
        kernarg_address, GPROF_MIN(last->offset + last->size, GPROF_HSA_KERNARG_LIMIT), kernargs);
    for (uint32_t i = 0; i < signature->count; i++) {
        const gprof_hsa_parameter *parameter = &signature->parameters[i];
        const bool was_read =
            parameter->offset < size && parameter->size <= size - parameter->offset;
        arguments[i] = was_read ? read_argument(parameter, kernargs + parameter->offset)
                                : (gprof_argument){.kind = GPROF_ARGUMENT_UNKNOWN};
    }
    return signature->count;
}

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
    const bool is_stuck = queue->lane->retired < queue->stuck_gate;
    if (is_stuck ||
        !gprof_hsa_await_retired(queue->lane, queue->gate, gprof_now_ns() + GATE_PATIENCE_NS)) {
        queue->stuck_gate = is_stuck ? queue->stuck_gate : queue->gate;
        return true;
    }
    return false;
}

/* ROCr's own handlers raise the fault. */
static gprof_status wait_for(const gprof_command_event *command, int64_t *status)
{
    gprof_hsa_lane *lane = ((const gprof_hsa_dispatch *)command->native)->queue->lane;
    if (gprof_hsa_await_retired(lane, last_awaited(command), GPROF_NEVER)) {
        return GPROF_OK;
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
    return read_range(&range, start + offset, bytes, to);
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
