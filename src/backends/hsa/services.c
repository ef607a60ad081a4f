/* A dispatch's arguments, and what the dumps can ask for. */
#include "backends/hsa/memory.h"
#include "backends/hsa/objects/queue.h"
#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/device/errand.h"

#include <stdio.h>
#include <stdlib.h>

/* A barrier often waits only for a copy or another queue, so it gets a moment to clear. */
#define GATE_PATIENCE_NS (200 * GPROF_MS)

typedef struct device_read {
    const void *from;
    size_t bytes;
    hsa_status_t status;
    uint8_t data[];
} device_read;

/* Once a copy has been given up on, no other is tried until one has returned. */
static _Atomic uint64_t reads_returned;
static _Atomic uint64_t stuck_at = UINT64_MAX;

static void copy_from_device(void *context)
{
    device_read *read = context;
    read->status = gprof_hsa_driver.hsa_memory_copy(read->data, read->from, read->bytes);
    reads_returned++;
}

/* ROCr's copy may queue behind one of the host's that waits for a signal, and has no timeout. */
static gprof_status read_device(uint64_t address, size_t bytes, void *to)
{
    const uint64_t returned = reads_returned;
    if (returned == stuck_at) {
        return gprof_fail(GPROF_ERROR_LIMIT, "an earlier copy from the device has not ended");
    }
    device_read *read = malloc(sizeof *read + bytes);
    if (!read) {
        return gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
    }
    *read = (device_read){.from = (const void *)(uintptr_t)address, .bytes = bytes};
    if (!gprof_errand(copy_from_device, read, gprof_now_ns() + gprof_wait_patience_ns)) {
        stuck_at = errno == ETIMEDOUT ? returned : stuck_at;
        return gprof_fail(GPROF_ERROR_LIMIT, "the copy from the device did not end in time");
    }
    const hsa_status_t status = read->status;
    if (status == HSA_STATUS_SUCCESS) {
        memcpy(to, read->data, bytes);
    }
    free(read);
    return status == HSA_STATUS_SUCCESS ? GPROF_OK
                                        : gprof_fail(GPROF_ERROR_DRIVER, "hsa_memory_copy gave %s",
                                                     gprof_hsa_status_name(status));
}

static gprof_status read_range(const gprof_hsa_range *range, uint64_t offset, size_t bytes,
                               void *to)
{
    if (!range->host) {
        return read_device(range->address + offset, bytes, to);
    }
    if (range->is_managed && !gprof_hsa_range_is_mapped(range)) {
        return gprof_fail(GPROF_ERROR_UNSUPPORTED, "its memory has been freed");
    }
    memcpy(to, range->host + offset, bytes);
    return GPROF_OK;
}

/* Returns how many bytes it could read. Memory that the CPU cannot reach takes a copy, and so a
 * wait, which only the dumps that read buffers accept. */
static size_t read_kernargs(const void *address, size_t wanted, uint8_t *to)
{
    const size_t size = gprof_hsa_memory_peek((uintptr_t)address, wanted, to);
    gprof_hsa_range range;
    if (size != 0 || !(gprof_needs() & GPROF_NEED_BUFFERS) ||
        !gprof_hsa_memory_find((uintptr_t)address, &range)) {
        return size;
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
    const size_t size = read_kernargs(
        kernarg_address, GPROF_MIN(gprof_hsa_signature_bytes(signature), GPROF_HSA_KERNARG_LIMIT),
        kernargs);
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

/* ROCr's own handlers raise the fault. A long backlog is waited out for as long as it shrinks. */
static gprof_status wait_for(const gprof_command_event *command, int64_t *status)
{
    gprof_hsa_queue *queue = ((const gprof_hsa_dispatch *)command->native)->queue;
    gprof_hsa_lane *lane = queue->lane;
    uint64_t before = 0;
    do {
        before = lane->retired;
        if (gprof_hsa_await_retired(lane, last_awaited(command),
                                    gprof_now_ns() + gprof_wait_patience_ns)) {
            return GPROF_OK;
        }
    } while (lane->failure == 0 && lane->retired != before);
    if (lane->failure == 0) {
        queue->stuck_gate = lane->retired + 1;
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
