#include "backends/opencl/objects/kernel.h"

#include "backends/opencl/objects/buffer.h"
#include "backends/opencl/objects/build.h"
#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

static bool describe(gprof_cl_object *object)
{
    gprof_cl_kernel *kernel = (gprof_cl_kernel *)object;
    const __auto_type ask = object->real->clGetKernelInfo;
    cl_program handle = NULL;
    if (!GPROF_CL_ASK(ask, &handle, object->handle, CL_KERNEL_PROGRAM) ||
        !GPROF_CL_ASK(ask, &kernel->argument_count, object->handle, CL_KERNEL_NUM_ARGS)) {
        return false;
    }
    gprof_cl_program *program = gprof_cl_set_parent(object, &gprof_cl_program_type, handle);
    size_t size = 0;
    char *name = GPROF_CL_ASK_ALL(ask, size, object->handle, CL_KERNEL_FUNCTION_NAME);
    if (!name) {
        return false;
    }
    const uint64_t id =
        gprof_hash(name, strlen(name), program ? gprof_cl_program_hash(program) : 0);
    object->name = gprof_intern_kernel_name(name);
    kernel->command = gprof_intern_command(GPROF_CL_BACKEND, GPROF_RECORD_KERNEL, name,
                                           CL_COMMAND_NDRANGE_KERNEL, id);
    free(name);
    return true;
}

GPROF_CL_COUNTER(clGetKernelInfo, CL_KERNEL_REFERENCE_COUNT)

static void forget_argument(gprof_argument *argument)
{
    if (GPROF_UNLIKELY(argument->whole_value)) {
        free((void *)argument->whole_value);
    }
    *argument = (gprof_argument){.kind = GPROF_ARGUMENT_UNKNOWN};
}

static void forget_arguments(gprof_cl_kernel *kernel)
{
    for (uint32_t i = 0; kernel->arguments && i < kernel->argument_count; i++) {
        forget_argument(&kernel->arguments[i]);
    }
}

static void destroy(gprof_cl_object *object)
{
    gprof_cl_kernel *kernel = (gprof_cl_kernel *)object;
    forget_arguments(kernel);
    free(kernel->arguments);
    free(kernel);
}

gprof_cl_type gprof_cl_kernel_type = {
    .name.text = "kernel",
    .size = sizeof(gprof_cl_kernel),
    .describe = describe,
    .count_references = count_references,
    .destroy = destroy,
};

/* Several threads may launch one kernel at once, hence the lock. */
void gprof_cl_kernel_renew(gprof_cl_kernel *kernel)
{
    GPROF_KEEP_ERRNO;
    gprof_lock(gprof_cl_lock);
    const uint32_t epoch = gprof_cl.argument_epoch;
    if (kernel->epoch != epoch) {
        forget_arguments(kernel);
        if (!kernel->arguments) {
            kernel->arguments = calloc(kernel->argument_count + 1,
                                       sizeof *kernel->arguments + sizeof *kernel->spaces);
            kernel->spaces =
                kernel->arguments ? (uint8_t *)&kernel->arguments[kernel->argument_count] : NULL;
        }
        kernel->resources_for = NULL;
        kernel->epoch = epoch;
    }
    gprof_unlock(gprof_cl_lock);
}

void gprof_cl_kernel_ask_resources(gprof_cl_kernel *kernel, const gprof_cl_device *device,
                                   cl_device_id handle)
{
    GPROF_KEEP_ERRNO;
    const __auto_type ask = kernel->object.real->clGetKernelWorkGroupInfo;
    cl_ulong local = 0;
    cl_ulong private = 0;
    (void)GPROF_CL_ASK(ask, &local, kernel->object.handle, handle, CL_KERNEL_LOCAL_MEM_SIZE);
    (void)GPROF_CL_ASK(ask, &private, kernel->object.handle, handle, CL_KERNEL_PRIVATE_MEM_SIZE);
    kernel->local_bytes = local;
    kernel->private_bytes = private;
    kernel->resources_for = device;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *error)
{
    cl_kernel handle = GPROF_CL_MAYBE_BUILDING(clCreateKernel, program, name, error);
    gprof_cl_created(&gprof_cl_kernel_type, handle);
    return handle;
}

static cl_int create_kernels(cl_program program, cl_uint capacity, cl_kernel *handles,
                             cl_uint *count_ret)
{
    cl_uint count = 0;
    cl_uint *counter = count_ret || !handles ? count_ret : &count;
    const cl_int status =
        GPROF_CL_MAYBE_BUILDING(clCreateKernelsInProgram, program, capacity, handles, counter);
    for (cl_uint i = 0; status == CL_SUCCESS && handles && i < GPROF_MIN(*counter, capacity); i++) {
        gprof_cl_created(&gprof_cl_kernel_type, handles[i]);
    }
    return status;
}

static void keep_whole_value(gprof_argument *argument, const void *value)
{
    GPROF_KEEP_ERRNO;
    void *copy = malloc(argument->value_size);
    argument->whole_value = copy ? memcpy(copy, value, argument->value_size) : NULL;
    argument->kind = copy ? argument->kind : GPROF_ARGUMENT_UNKNOWN;
}

void gprof_cl_argument_copy(gprof_argument *to, const gprof_argument *from)
{
    *to = *from;
    if (from->whole_value) {
        keep_whole_value(to, from->whole_value);
    }
}

static cl_kernel clone_kernel(cl_kernel original, cl_int *error)
{
    cl_kernel handle = gprof_cl_real(original)->clCloneKernel(original, error);
    gprof_cl_kernel *clone = gprof_cl_created(&gprof_cl_kernel_type, handle);
    gprof_cl_kernel *source = gprof_cl_find(&gprof_cl_kernel_type, original);
    if (!clone || !source || !(gprof_needs() & GPROF_NEED_ARGUMENTS)) {
        return handle;
    }
    gprof_cl_kernel_refresh(source);
    gprof_cl_kernel_refresh(clone);
    for (uint32_t i = 0; source->arguments && clone->arguments && i < clone->argument_count; i++) {
        gprof_cl_argument_copy(&clone->arguments[i], &source->arguments[i]);
    }
    return handle;
}

enum {
    SPACE_UNASKED,
    SPACE_UNKNOWN,
    SPACE_PRIVATE, /* and no handle */
    SPACE_SAMPLER,
    SPACE_LOCAL,
    SPACE_GLOBAL /* or constant */
};

static GPROF_COLD uint8_t ask_space(const gprof_cl_kernel *kernel, cl_uint index)
{
    GPROF_KEEP_ERRNO;
    const __auto_type ask = kernel->object.real->clGetKernelArgInfo;
    cl_kernel_arg_address_qualifier space = 0;
    if (!ask ||
        !GPROF_CL_ASK(ask, &space, kernel->object.handle, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER)) {
        return SPACE_UNKNOWN;
    }
    if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        return space == CL_KERNEL_ARG_ADDRESS_LOCAL ? SPACE_LOCAL : SPACE_GLOBAL;
    }
    /* Some drivers call an image private. */
    char type[64] = "";
    ask(kernel->object.handle, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type - 1, type, NULL);
    return strcmp(type, "sampler_t") == 0 ? SPACE_SAMPLER
           : strstr(type, "image")        ? SPACE_UNKNOWN
                                          : SPACE_PRIVATE;
}

static uint8_t space_of(const gprof_cl_kernel *kernel, cl_uint index)
{
    if (GPROF_UNLIKELY(kernel->spaces[index] == SPACE_UNASKED)) {
        kernel->spaces[index] = ask_space(kernel, index);
    }
    return kernel->spaces[index];
}

/* Whether a word may be the handle of a buffer that was made before the hooks went in. */
static bool may_be_unseen_handle(uint64_t word)
{
    return gprof_cl.missed_memory && word % sizeof(void *) == 0 && word >> 20 && !(word >> 48);
}

/* Tells a handle from a number of the same size. */
static void classify_word(const gprof_cl_kernel *kernel, cl_uint index, gprof_argument *argument)
{
    void *handle;
    memcpy(&handle, argument->value, sizeof handle);
    /* Where handles are small numbers, only the declaration tells them from values and apart. */
    const uint8_t declared =
        (uintptr_t)handle <= UINT32_MAX ? space_of(kernel, index) : SPACE_UNASKED;
    if (declared == SPACE_PRIVATE) {
        return;
    }
    const gprof_cl_memory *memory =
        declared == SPACE_SAMPLER ? NULL : gprof_cl_find(&gprof_cl_memory_type, handle);
    if (!memory && space_of(kernel, index) == SPACE_GLOBAL) {
        argument->kind = handle ? GPROF_ARGUMENT_UNKNOWN : GPROF_ARGUMENT_BUFFER;
        memory = gprof_cl_get(&gprof_cl_memory_type, handle); /* the driver has accepted it */
    }
    if (memory && memory->type != CL_MEM_OBJECT_PIPE) {
        argument->kind = gprof_cl_is_image(memory) ? GPROF_ARGUMENT_IMAGE : GPROF_ARGUMENT_BUFFER;
        argument->handle = (uintptr_t)handle;
        argument->bytes = memory->bytes;
        argument->allocation = memory->allocation;
        argument->offset = memory->offset;
    } else if (gprof_cl_find(&gprof_cl_sampler_type, handle)) {
        argument->kind = GPROF_ARGUMENT_SAMPLER;
        argument->handle = (uintptr_t)handle;
    } else if (memory || (space_of(kernel, index) == SPACE_UNKNOWN &&
                          may_be_unseen_handle((uintptr_t)handle))) {
        argument->kind = GPROF_ARGUMENT_UNKNOWN;
    }
}

/* The argument that the driver has just accepted, cleared; NULL if it cannot be kept. */
GPROF_INLINE gprof_argument *replace_argument(gprof_cl_kernel *kernel, cl_uint index)
{
    if (!kernel || index >= kernel->argument_count) {
        return NULL;
    }
    gprof_cl_kernel_refresh(kernel);
    if (!kernel->arguments) {
        return NULL;
    }
    forget_argument(&kernel->arguments[index]);
    return &kernel->arguments[index];
}

static cl_int set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value)
{
    const cl_int status = gprof_cl_real(handle)->clSetKernelArg(handle, index, size, value);
    const bool is_kept = gprof_needs() & GPROF_NEED_ARGUMENTS;
    if (status != CL_SUCCESS || (value && !is_kept)) {
        return status;
    }
    gprof_cl_kernel *kernel = gprof_cl_get(&gprof_cl_kernel_type, handle);
    gprof_argument *argument = replace_argument(kernel, index);
    if (!argument) {
        return status;
    }
    if (!value) {
        /* Without argument info, a NULL buffer is likelier than 8 bytes of local memory. */
        const bool is_local = size != sizeof(cl_mem) || space_of(kernel, index) == SPACE_LOCAL;
        argument->kind = is_local ? GPROF_ARGUMENT_LOCAL : GPROF_ARGUMENT_BUFFER;
        argument->bytes = is_local ? size : 0;
        GPROF_STORE(kernel->resources_for, NULL);
        return status;
    }
    argument->kind = GPROF_ARGUMENT_VALUE;
    argument->value_size = (uint32_t)size;
    if (size == sizeof(cl_mem)) {
        memcpy(argument->value, value, sizeof(cl_mem));
        classify_word(kernel, index, argument);
    } else if (size == sizeof(cl_int)) {
        memcpy(argument->value, value, sizeof(cl_int)); /* a fixed size needs no call */
    } else {
        memcpy(argument->value, value, GPROF_MIN(size, sizeof argument->value));
        if (size > sizeof argument->value) {
            keep_whole_value(argument, value);
        }
    }
    return status;
}

static cl_int pointer_set(cl_int status, cl_kernel handle, cl_uint index, const void *pointer)
{
    gprof_argument *argument =
        status == CL_SUCCESS ? replace_argument(gprof_cl_get(&gprof_cl_kernel_type, handle), index)
                             : NULL;
    if (!argument) {
        return status;
    }
    argument->value_size = sizeof pointer;
    memcpy(argument->value, &pointer, sizeof pointer);
    gprof_cl_allocation allocation;
    if (!pointer) {
        argument->kind = GPROF_ARGUMENT_BUFFER;
    } else if (gprof_cl_find_allocation(pointer, &allocation)) {
        argument->kind = GPROF_ARGUMENT_POINTER;
        argument->handle = (uintptr_t)pointer;
        argument->allocation = allocation.event.address;
        argument->offset = argument->handle - argument->allocation;
        argument->bytes = allocation.event.bytes - argument->offset;
    }
    return status;
}

static cl_int set_svm_pointer(cl_kernel handle, cl_uint index, const void *pointer)
{
    return pointer_set(gprof_cl_real(handle)->clSetKernelArgSVMPointer(handle, index, pointer),
                       handle, index, pointer);
}

static cl_int set_usm_pointer(cl_kernel handle, cl_uint index, const void *pointer)
{
    return pointer_set(gprof_cl_real(handle)->clSetKernelArgMemPointerINTEL(handle, index, pointer),
                       handle, index, pointer);
}

/* Hides what our build option brought, on the drivers known to have nothing without it. Others may
 * answer anyway, and a host that counts on that must not be refused. */
static cl_int get_argument_info(cl_kernel handle, cl_uint index, cl_kernel_arg_info name,
                                size_t capacity, void *value, size_t *size_ret)
{
    const gprof_cl_driver *driver = gprof_cl_driver_of(handle);
    const gprof_cl_kernel *kernel = gprof_cl_find(&gprof_cl_kernel_type, handle);
    if (kernel && kernel->object.parent && index < kernel->argument_count &&
        driver->argument_info != GPROF_CL_ARGUMENT_INFO_MAYBE &&
        ((const gprof_cl_program *)kernel->object.parent)->host_options) {
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    }
    return driver->real.clGetKernelArgInfo(handle, index, name, capacity, value, size_ret);
}

const gprof_cl_hook gprof_cl_kernel_hooks[] = {
    GPROF_CL_HOOK(clCreateKernel, create_kernel, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCreateKernelsInProgram, create_kernels, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCloneKernel, clone_kernel, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clGetKernelArgInfo, get_argument_info, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clSetKernelArg, set_argument, GPROF_NEED_ARGUMENTS | GPROF_NEED_RESOURCES),
    GPROF_CL_HOOK(clSetKernelArgSVMPointer, set_svm_pointer, GPROF_NEED_ARGUMENTS),
    GPROF_CL_HOOK(clSetKernelArgMemPointerINTEL, set_usm_pointer, GPROF_NEED_ARGUMENTS),
    {0},
};
