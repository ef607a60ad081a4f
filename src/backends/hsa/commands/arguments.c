#include "backends/hsa/commands/arguments.h"

#include "backends/hsa/memory.h"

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
    return gprof_hsa_memory_read(&range, offset, bytes, to) == GPROF_OK ? bytes : 0;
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
