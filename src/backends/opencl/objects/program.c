#include "backends/opencl/objects/kernel.h"

#include "backends/opencl/objects/build.h"
#include "backends/opencl/objects/callback.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARGUMENT_INFO "-cl-kernel-arg-info"

static bool describe(gprof_cl_object *program)
{
    cl_context context = NULL;
    return GPROF_CL_ASK(program->real->clGetProgramInfo, &context, program->handle,
                        CL_PROGRAM_CONTEXT) &&
           gprof_cl_set_parent(program, &gprof_cl_context_type, context);
}

GPROF_CL_COUNTER(clGetProgramInfo, CL_PROGRAM_REFERENCE_COUNT)

/* The host's build options. The caller frees them. NULL on failure. */
static char *ask_options(const gprof_cl_program *program, cl_device_id device)
{
    if (program->host_options) {
        return strdup(program->host_options);
    }
    size_t size = 0;
    return GPROF_CL_ASK_ALL(program->object.real->clGetProgramBuildInfo, size,
                            program->object.handle, device, CL_PROGRAM_BUILD_OPTIONS);
}

/* The binary for a device, or the first for NULL. The caller frees it. Some drivers write every
 * device's binary, even where the list has NULL. */
static void *ask_binary(const gprof_cl_program *program, cl_device_id device, size_t *size)
{
    const __auto_type ask = program->object.real->clGetProgramInfo;
    size_t count = 0;
    cl_device_id *devices = gprof_cl_program_devices(&program->object, &count);
    size_t list_size = 0;
    size_t *sizes =
        GPROF_CL_ASK_ALL(ask, list_size, program->object.handle, CL_PROGRAM_BINARY_SIZES);
    count = sizes ? GPROF_MIN(count, list_size / sizeof *sizes) : 0;
    void **binaries = calloc(count + 1, sizeof *binaries);
    bool has_room = binaries;
    for (size_t i = 0; has_room && i < count; i++) {
        has_room = (binaries[i] = malloc(sizes[i] + 1));
    }
    const bool is_read = has_room && ask(program->object.handle, CL_PROGRAM_BINARIES,
                                         count * sizeof *binaries, binaries, NULL) == CL_SUCCESS;
    void *wanted = NULL;
    for (size_t i = 0; binaries && i < count; i++) {
        if (is_read && !wanted && sizes[i] != 0 && (!device || devices[i] == device)) {
            wanted = binaries[i];
            *size = sizes[i];
        } else {
            free(binaries[i]);
        }
    }
    free(binaries);
    free(sizes);
    free(devices);
    return wanted;
}

static void copy_kept(const gprof_program *kept, gprof_program *copy)
{
    copy->source = kept->source ? strdup(kept->source) : NULL;
    copy->options = kept->options ? strdup(kept->options) : NULL;
    copy->binary = kept->binary ? malloc(kept->binary_size) : NULL;
    if (copy->binary) {
        copy->binary_size = kept->binary_size;
        memcpy(copy->binary, kept->binary, kept->binary_size);
    }
}

static void ask_content(const gprof_cl_program *program, cl_device_id device, gprof_program *copy)
{
    size_t size = 0;
    copy->source = GPROF_CL_ASK_ALL(program->object.real->clGetProgramInfo, size,
                                    program->object.handle, CL_PROGRAM_SOURCE);
    if (!copy->source || !*copy->source) {
        free(copy->source);
        copy->source = NULL;
        copy->binary = ask_binary(program, device, &copy->binary_size);
    }
    size_t count = 0;
    cl_device_id *devices = device ? NULL : gprof_cl_program_devices(&program->object, &count);
    copy->options = ask_options(program, count ? devices[0] : device);
    free(devices);
}

bool gprof_cl_program_copy(const gprof_cl_program *program, cl_device_id device,
                           gprof_program *copy)
{
    *copy = (gprof_program){0};
    if (program->kept) {
        copy_kept(program->kept, copy);
    } else {
        ask_content(program, device, copy);
    }
    if (!copy->source && !copy->binary) {
        free(copy->options);
        copy->options = NULL;
    }
    return copy->source || copy->binary;
}

/* Runtimes release a program as soon as they have its kernels, and a dump needs it later. */
static void abandon(gprof_cl_object *object)
{
    gprof_cl_program *program = (gprof_cl_program *)object;
    const bool is_needed = gprof_cl.running && object->holds > 1 && !program->kept &&
                           gprof_cl_driver_of(object->handle)->counts_host_only;
    gprof_program *kept = is_needed ? malloc(sizeof *kept) : NULL;
    if (kept) {
        gprof_cl_program_copy(program, NULL, kept);
        program->kept = kept;
    }
}

static void destroy(gprof_cl_object *object)
{
    gprof_cl_program *program = (gprof_cl_program *)object;
    gprof_program *kept = program->kept;
    if (kept) {
        free(kept->source);
        free(kept->binary);
        free(kept->options);
        free(kept);
    }
    free(program->host_options);
    free(program);
}

gprof_cl_type gprof_cl_program_type = {
    .name.text = "program",
    .size = sizeof(gprof_cl_program),
    .describe = describe,
    .count_references = count_references,
    .abandon = abandon,
    .destroy = destroy,
};

static uint64_t hash_content(const gprof_cl_program *program)
{
    size_t size = 0;
    char *content = GPROF_CL_ASK_ALL(program->object.real->clGetProgramInfo, size,
                                     program->object.handle, CL_PROGRAM_SOURCE);
    size = content ? strlen(content) : 0;
    if (size == 0 && program->object.adopted) {
        free(content);
        content = ask_binary(program, NULL, &size);
    }
    const uint64_t hash = gprof_hash(content ? content : "", size, 0);
    free(content);
    return hash;
}

uint64_t gprof_cl_program_hash(gprof_cl_program *program)
{
    if (program->content == 0) {
        program->content = hash_content(program);
    }
    const char *kept = program->kept ? program->kept->options : NULL;
    if (kept && *kept) {
        return gprof_hash(kept, strlen(kept), program->content);
    }
    /* A device that it was not built for has no options. */
    size_t count = 0;
    cl_device_id *devices = gprof_cl_program_devices(&program->object, &count);
    uint64_t hash = program->content;
    for (size_t i = 0; i < count && hash == program->content; i++) {
        char *options = ask_options(program, devices[i]);
        if (options && *options) {
            hash = gprof_hash(options, strlen(options), hash);
        }
        free(options);
    }
    free(devices);
    return hash;
}

/* Asking a driver for a binary can make it compile, so one is hashed as it comes in. */
static cl_program created(cl_program handle, const void *content, size_t size)
{
    gprof_cl_program *program = gprof_cl_created(&gprof_cl_program_type, handle);
    if (program && content) {
        program->content = gprof_hash(content, size, 0);
    }
    return handle;
}

static cl_program create_with_source(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *error)
{
    return created(
        gprof_cl_real(context)->clCreateProgramWithSource(context, count, strings, lengths, error),
        NULL, 0);
}

/* Calls a function that loads compiled code into a new program, and whose last parameter is for its
 * status. */
#define LOADING(function, error, context, ...)                                                 \
    __extension__({                                                                            \
        static gprof_lazy_name name_ = {.text = #function};                                    \
        cl_int status_ = CL_SUCCESS;                                                           \
        const gprof_cl_stall stall_ = gprof_cl_stall_begin();                                  \
        cl_program handle_ = gprof_cl_real(context)->function(context, __VA_ARGS__, &status_); \
        gprof_cl_build_end(&stall_, &name_, NULL, status_);                                    \
        if (error) {                                                                           \
            *(error) = status_;                                                                \
        }                                                                                      \
        handle_;                                                                               \
    })

static cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *error)
{
    cl_program handle = LOADING(clCreateProgramWithBinary, error, context, count, devices, lengths,
                                binaries, statuses);
    return handle ? created(handle, binaries[0], lengths[0]) : NULL;
}

static cl_program create_with_il(cl_context context, const void *il, size_t size, cl_int *error)
{
    return created(LOADING(clCreateProgramWithIL, error, context, il, size), il, size);
}

static cl_program create_with_il_khr(cl_context context, const void *il, size_t size, cl_int *error)
{
    return created(LOADING(clCreateProgramWithILKHR, error, context, il, size), il, size);
}

static cl_program create_built_in(cl_context context, cl_uint count, const cl_device_id *devices,
                                  const char *names, cl_int *error)
{
    cl_program handle = gprof_cl_real(context)->clCreateProgramWithBuiltInKernels(
        context, count, devices, names, error);
    return handle ? created(handle, names, strlen(names)) : NULL;
}

static bool wants_argument_info(cl_program handle, const char *options)
{
    const gprof_cl_argument_info given = gprof_cl_driver_of(handle)->argument_info;
    return (gprof_needs() & GPROF_NEED_BUFFERS) && given != GPROF_CL_ARGUMENT_INFO_UNSUPPORTED &&
           (options ? !strstr(options, ARGUMENT_INFO)
                    : given != GPROF_CL_ARGUMENT_INFO_WITHOUT_OPTIONS);
}

typedef struct build {
    gprof_cl_program *program;
    char *options;          /* ours, or NULL for the host's */
    char *previous_options; /* the program's `host_options`, in case the driver refuses */
    void *callback;
} build;

/* The program changes first, since the host's callback may ask for its options. */
static build begin_build(cl_program handle, const char *options, gprof_cl_program_callback *notify,
                         void **user)
{
    GPROF_KEEP_ERRNO;
    build begun = {.program = gprof_cl_get(&gprof_cl_program_type, handle),
                   .callback = gprof_cl_wrap_build_callback(notify, user)};
    if (!begun.program) {
        return begun;
    }
    char *hosts = wants_argument_info(handle, options) ? strdup(options ? options : "") : NULL;
    if (hosts && asprintf(&begun.options, "%s " ARGUMENT_INFO, hosts) < 0) {
        free(hosts);
        hosts = begun.options = NULL;
    }
    begun.previous_options = atomic_exchange(&begun.program->host_options, hosts);
    begun.program->object.holds++; /* the callback may release it */
    return begun;
}

static cl_int end_build(build *begun, cl_int status)
{
    GPROF_KEEP_ERRNO;
    const bool was_tried = status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE ||
                           status == CL_COMPILE_PROGRAM_FAILURE;
    gprof_cl_build_returned(begun->callback, status, was_tried);
    if (begun->program && !was_tried) {
        begun->previous_options =
            atomic_exchange(&begun->program->host_options, begun->previous_options);
    }
    free(begun->previous_options);
    free(begun->options);
    gprof_cl_drop_hold((gprof_cl_object *)begun->program);
    return status;
}

static cl_int build_program(cl_program handle, cl_uint count, const cl_device_id *devices,
                            const char *options, gprof_cl_program_callback notify, void *user)
{
    static gprof_lazy_name name = {.text = "clBuildProgram"};
    build begun = begin_build(handle, options, &notify, &user);
    const gprof_cl_stall stall = gprof_cl_stall_begin();
    const cl_int status = gprof_cl_real(handle)->clBuildProgram(
        handle, count, devices, begun.options ? begun.options : options, notify, user);
    gprof_cl_build_end(&stall, &name, handle, status);
    return end_build(&begun, status);
}

static cl_int compile_program(cl_program handle, cl_uint count, const cl_device_id *devices,
                              const char *options, cl_uint header_count, const cl_program *headers,
                              const char **names, gprof_cl_program_callback notify, void *user)
{
    static gprof_lazy_name name = {.text = "clCompileProgram"};
    build begun = begin_build(handle, options, &notify, &user);
    const gprof_cl_stall stall = gprof_cl_stall_begin();
    const cl_int status = gprof_cl_real(handle)->clCompileProgram(
        handle, count, devices, begun.options ? begun.options : options, header_count, headers,
        names, notify, user);
    gprof_cl_build_end(&stall, &name, handle, status);
    return end_build(&begun, status);
}

static cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices,
                               const char *options, cl_uint input_count, const cl_program *inputs,
                               gprof_cl_program_callback notify, void *user, cl_int *error)
{
    static gprof_lazy_name name = {.text = "clLinkProgram"};
    void *callback = gprof_cl_wrap_build_callback(&notify, &user);
    cl_int status = CL_SUCCESS;
    const gprof_cl_stall stall = gprof_cl_stall_begin();
    cl_program handle = gprof_cl_real(context)->clLinkProgram(
        context, count, devices, options, input_count, inputs, notify, user, &status);
    GPROF_KEEP_ERRNO;
    gprof_cl_build_returned(callback, status, handle || status == CL_LINK_PROGRAM_FAILURE);
    if (error) {
        *error = status;
    }
    gprof_cl_program *linked = gprof_cl_created(&gprof_cl_program_type, handle);
    gprof_cl_build_end(&stall, &name, handle, status);
    for (cl_uint i = 0; linked && i < input_count; i++) {
        gprof_cl_program *input = gprof_cl_get(&gprof_cl_program_type, inputs[i]);
        const uint64_t hash = input ? gprof_cl_program_hash(input) : 0;
        linked->content = gprof_hash(&hash, sizeof hash, linked->content);
    }
    return handle;
}

static cl_int get_build_info(cl_program handle, cl_device_id device, cl_program_build_info name,
                             size_t capacity, void *value, size_t *size_ret)
{
    const __auto_type ask = gprof_cl_real(handle)->clGetProgramBuildInfo;
    const gprof_cl_program *program = gprof_cl_find(&gprof_cl_program_type, handle);
    const char *options = program ? program->host_options : NULL;
    size_t size = 0;
    if (options && name == CL_PROGRAM_BUILD_OPTIONS &&
        ask(handle, device, name, 0, NULL, &size) == CL_SUCCESS && size > 1) {
        return gprof_cl_answer(options, strlen(options) + 1, capacity, value, size_ret);
    }
    return ask(handle, device, name, capacity, value, size_ret);
}

/* PoCL makes machine code only when it is asked for the binary. */
static cl_int get_info(cl_program handle, cl_program_info name, size_t capacity, void *value,
                       size_t *size_ret)
{
    return name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES
               ? GPROF_CL_MAYBE_BUILDING(clGetProgramInfo, handle, name, capacity, value, size_ret)
               : gprof_cl_real(handle)->clGetProgramInfo(handle, name, capacity, value, size_ret);
}

const gprof_cl_hook gprof_cl_program_hooks[] = {
    GPROF_CL_HOOK(clCreateProgramWithSource, create_with_source, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCreateProgramWithBinary, create_with_binary, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCreateProgramWithIL, create_with_il, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCreateProgramWithILKHR, create_with_il_khr, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCreateProgramWithBuiltInKernels, create_built_in, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clBuildProgram, build_program, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCompileProgram, compile_program, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clLinkProgram, link_program, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clGetProgramBuildInfo, get_build_info, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clGetProgramInfo, get_info, GPROF_NEED_STALLS),
    {0},
};
