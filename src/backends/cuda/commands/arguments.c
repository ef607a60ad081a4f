#include "backends/cuda/commands/arguments.h"

#include "backends/cuda/objects/kernel.h"
#include "core/record/note.h"

#include <stdio.h>
#include <stdlib.h>

#define ARGUMENT_LIMIT 256
#define SIGNATURE_BITS 8

/* No allocation lies outside these, which saves asking the driver about most numbers. */
#define LOWEST_ADDRESS (UINT64_C(1) << 24)
#define ADDRESS_BITS 57

typedef struct signature {
    gprof_cu_handle kernel;
    uint32_t epoch;
    uint32_t count;
    bool is_cut;
    struct {
        uint16_t offset;
        uint16_t size;
    } parameters[GPROF_CU_PARAMETER_LIMIT];
} signature;

/* Each thread has its own, so that nothing has to be freed when a module is unloaded. */
typedef struct gprof_cu_arguments {
    signature signatures[1 << SIGNATURE_BITS];
    uint32_t declared;
    gprof_argument list[ARGUMENT_LIMIT];
    struct {
        uint16_t parameter;
        uint16_t offset;
    } places[ARGUMENT_LIMIT];
} gprof_cu_arguments;

static void ask_signature(signature *its)
{
    its->count = 0;
    its->is_cut = false;
    size_t offset = 0;
    size_t size = 0;
    const bool is_function = GPROF_CU(cuFuncGetParamInfo, its->kernel, 0, &offset, &size) == 0;
    while (!its->is_cut &&
           (is_function
                ? GPROF_CU(cuFuncGetParamInfo, its->kernel, its->count, &offset, &size)
                : GPROF_CU(cuKernelGetParamInfo, its->kernel, its->count, &offset, &size)) == 0) {
        its->is_cut = its->count == GPROF_CU_PARAMETER_LIMIT;
        if (!its->is_cut) {
            its->parameters[its->count].offset = (uint16_t)offset;
            its->parameters[its->count++].size = (uint16_t)size;
        }
    }
}

static const signature *signature_of(gprof_cu_arguments *kept, gprof_cu_handle kernel)
{
    signature *its = &kept->signatures[(uintptr_t)kernel * UINT64_C(0x9e3779b97f4a7c15) >>
                                       (64 - SIGNATURE_BITS)];
    if (its->kernel != kernel || its->epoch != gprof_cu_kernels_epoch) {
        its->kernel = kernel;
        its->epoch = gprof_cu_kernels_epoch;
        ask_signature(its);
    }
    return its;
}

/* The driver is asked, since it also knows the memory from before gprof attached. */
static bool read_pointer(const uint8_t *value, gprof_argument *argument)
{
    uint64_t address;
    uint64_t start = 0;
    uint64_t bytes = 0;
    memcpy(&address, value, sizeof address);
    if (address < LOWEST_ADDRESS || address >> ADDRESS_BITS ||
        GPROF_CU(cuPointerGetAttributes, 2,
                 ((int[]){GPROF_CU_POINTER_RANGE_START, GPROF_CU_POINTER_RANGE_BYTES}),
                 ((void *[]){&start, &bytes}), address) != 0 ||
        address - start >= bytes) {
        return false;
    }
    *argument = (gprof_argument){.kind = GPROF_ARGUMENT_POINTER,
                                 .value_size = sizeof address,
                                 .handle = address,
                                 .bytes = bytes - (address - start),
                                 .allocation = start,
                                 .offset = address - start};
    memcpy(argument->value, value, sizeof address);
    return true;
}

/* A launch gives a pointer to each argument, or one to a block that holds them all. */
static const uint8_t *find_value(const gprof_cu_call *call, const signature *its, uint32_t index)
{
    if (call->parameters) {
        return call->parameters[index];
    }
    const uint8_t *block = NULL;
    const size_t *size = NULL;
    for (void **key = call->extra; key && *key; key += 2) {
        block = (uintptr_t)*key == GPROF_CU_EXTRA_BUFFER ? key[1] : block;
        size = (uintptr_t)*key == GPROF_CU_EXTRA_SIZE ? key[1] : size;
    }
    const size_t offset = its->parameters[index].offset;
    return block && size && offset + its->parameters[index].size <= *size ? block + offset : NULL;
}

static void read_declared(const uint8_t *value, uint32_t size, gprof_argument *argument)
{
    if (!value) {
        *argument = (gprof_argument){.kind = GPROF_ARGUMENT_UNKNOWN};
    } else if (size != sizeof(uint64_t) || !read_pointer(value, argument)) {
        *argument = (gprof_argument){
            .kind = GPROF_ARGUMENT_VALUE, .value_size = size, .whole_value = value};
        memcpy(argument->value, value, GPROF_MIN(size, sizeof argument->value));
    }
}

/* Returns the new count, which is one short of the limit at most. */
static uint32_t add_held_pointers(gprof_cu_arguments *kept, uint32_t parameter, uint32_t count,
                                  bool *is_cut)
{
    const gprof_argument *holder = &kept->list[parameter];
    for (uint32_t at = 0;
         holder->kind == GPROF_ARGUMENT_VALUE && at + sizeof(uint64_t) <= holder->value_size;
         at += sizeof(uint64_t)) {
        if (read_pointer((const uint8_t *)holder->whole_value + at, &kept->list[count])) {
            kept->places[count].parameter = (uint16_t)parameter;
            kept->places[count].offset = (uint16_t)at;
            *is_cut |= count == ARGUMENT_LIMIT - 1;
            count += count < ARGUMENT_LIMIT - 1;
        }
    }
    return count;
}

static bool can_ask_sizes(void)
{
    return gprof_cu_driver.cuFuncGetParamInfo && gprof_cu_driver.cuKernelGetParamInfo;
}

static gprof_cu_arguments *kept_of(gprof_cu_call *call)
{
    call->arguments = call->arguments ? call->arguments : calloc(1, sizeof *call->arguments);
    return call->arguments;
}

void gprof_cu_read_arguments(gprof_cu_call *call)
{
    if (!can_ask_sizes()) {
        gprof_note_info("cuda_no_arguments",
                        "Dumps lack kernels' arguments, which drivers tell from CUDA 12.4 on.");
        return;
    }
    gprof_cu_arguments *kept = kept_of(call);
    if (!kept || !call->data->kernel) {
        return;
    }
    const signature *its = signature_of(kept, call->kernel);
    uint32_t count = kept->declared = its->count;
    bool is_cut = its->is_cut;
    for (uint32_t i = 0; i < its->count; i++) {
        read_declared(find_value(call, its, i), its->parameters[i].size, &kept->list[i]);
    }
    for (uint32_t i = 0; i < its->count && (gprof_needs() & GPROF_NEED_BUFFERS); i++) {
        count = add_held_pointers(kept, i, count, &is_cut);
    }
    /* One unknown argument stands for all that did not fit, so that no check counts as whole. */
    if (is_cut) {
        kept->places[count].parameter = UINT16_MAX;
        kept->list[count++] = (gprof_argument){.kind = GPROF_ARGUMENT_UNKNOWN};
    }
    call->event.arguments = kept->list;
    call->event.argument_count = count;
}

int gprof_cu_argument_words(gprof_cu_call *call, uint64_t words[GPROF_CU_PARAMETER_LIMIT])
{
    gprof_cu_arguments *kept = can_ask_sizes() ? kept_of(call) : NULL;
    const signature *its = kept ? signature_of(kept, call->kernel) : NULL;
    if (!its || its->is_cut) {
        return -1;
    }
    for (uint32_t i = 0; i < its->count; i++) {
        const uint8_t *value = find_value(call, its, i);
        const bool is_short = value && its->parameters[i].size <= sizeof *words;
        words[i] = is_short ? 0 : (uintptr_t)value;
        if (is_short) {
            memcpy(&words[i], value, its->parameters[i].size);
        }
    }
    return (int)its->count;
}

void gprof_cu_name_argument(const gprof_cu_call *call, uint32_t index, char *name, size_t capacity)
{
    const gprof_cu_arguments *kept = call->arguments;
    if (index < kept->declared) {
        snprintf(name, capacity, "arg%u", index);
    } else if (kept->places[index].parameter == UINT16_MAX) {
        snprintf(name, capacity, "the rest");
    } else {
        snprintf(name, capacity, "arg%u+%u", kept->places[index].parameter,
                 kept->places[index].offset);
    }
}
