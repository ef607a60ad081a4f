#include "backends/hsa/objects/program.h"

#include "backends/hsa/clients.h"
#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/base/text.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#define CODE_INFO(name) HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_##name
#define SYMBOL_INFO(name) HSA_EXECUTABLE_SYMBOL_INFO_##name

typedef struct program {
    uint64_t id;
    gprof_hsa_code *_Atomic codes;
    gprof_hsa_kernel *kernels;
} program;

static gprof_handle_map kernels;
static hsa_ven_amd_loader_1_01_pfn_t loader;
static char *(*demangle)(const char *symbol, char *buffer, size_t *size, int *status);

void gprof_hsa_programs_open(void)
{
    GPROF_HSA_DRIVER(hsa_system_get_major_extension_table)
    (HSA_EXTENSION_AMD_LOADER, 1, sizeof loader, &loader);
    /* ROCr is C++, so its own dependencies have a demangler, even where it was loaded locally. */
    void *runtime = dlopen(GPROF_HSA_RUNTIME, RTLD_LAZY | RTLD_NOLOAD);
    *(void **)&demangle = dlsym(runtime ? runtime : RTLD_DEFAULT, "__cxa_demangle");
    if (runtime) {
        dlclose(runtime);
    }
}

static gprof_hsa_bytes copy_of(gprof_hsa_bytes bytes)
{
    uint8_t *copy = bytes.size > 0 ? malloc(bytes.size) : NULL;
    return copy ? (gprof_hsa_bytes){memcpy(copy, bytes.at, bytes.size), bytes.size}
                : (gprof_hsa_bytes){0};
}

/* The host may free the image as soon as it has loaded, so take what is needed now. */
static hsa_status_t add_code(hsa_executable_t executable, hsa_loaded_code_object_t handle,
                             void *context)
{
    (void)executable;
    program *owner = context;
    for (const gprof_hsa_code *known = owner->codes; known; known = known->next) {
        if (known->handle.handle == handle.handle) {
            return HSA_STATUS_SUCCESS;
        }
    }
    gprof_hsa_code *code = calloc(1, sizeof *code);
    if (!code) {
        return HSA_STATUS_SUCCESS;
    }
    const __typeof__(loader.hsa_ven_amd_loader_loaded_code_object_get_info) get =
        loader.hsa_ven_amd_loader_loaded_code_object_get_info;
    gprof_hsa_bytes image = {0};
    get(handle, CODE_INFO(CODE_OBJECT_STORAGE_MEMORY_BASE), &image.at);
    get(handle, CODE_INFO(CODE_OBJECT_STORAGE_MEMORY_SIZE), &image.size);
    get(handle, CODE_INFO(LOAD_BASE), &code->load_base);
    get(handle, CODE_INFO(LOAD_SIZE), &code->load_size);
    code->handle = handle;
    if (image.at) {
        code->hash = gprof_hash(image.at, image.size, 0);
        code->metadata = copy_of(gprof_hsa_find_metadata(image));
        code->image = gprof_needs() & GPROF_NEED_BUFFERS ? copy_of(image) : code->image;
    }
    gprof_lock(gprof_hsa_lock);
    code->next = owner->codes;
    owner->codes = code;
    gprof_unlock(gprof_hsa_lock);
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t add_kernel(hsa_executable_t executable, hsa_executable_symbol_t symbol,
                               void *context)
{
    (void)executable;
    program *owner = context;
    const __typeof__(GPROF_HSA_DRIVER(hsa_executable_symbol_get_info)) get =
        GPROF_HSA_DRIVER(hsa_executable_symbol_get_info);
    hsa_symbol_kind_t kind = HSA_SYMBOL_KIND_VARIABLE;
    uint32_t length = 0;
    get(symbol, SYMBOL_INFO(TYPE), &kind);
    get(symbol, SYMBOL_INFO(NAME_LENGTH), &length);
    gprof_hsa_kernel *kernel =
        kind == HSA_SYMBOL_KIND_KERNEL ? calloc(1, sizeof *kernel + length + 1) : NULL;
    if (!kernel) {
        return HSA_STATUS_SUCCESS;
    }
    get(symbol, SYMBOL_INFO(NAME), kernel->symbol);
    get(symbol, SYMBOL_INFO(KERNEL_OBJECT), &kernel->object);
    get(symbol, SYMBOL_INFO(KERNEL_KERNARG_SEGMENT_SIZE), &kernel->kernarg_bytes);
    for (const gprof_hsa_code *code = owner->codes; code; code = code->next) {
        if (kernel->object - code->load_base < code->load_size) {
            kernel->code = code;
        }
    }
    LL_PREPEND(owner->kernels, kernel);
    gprof_handle_map_put(&kernels, kernel->object, kernel, 0, NULL);
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t created(hsa_status_t status, const hsa_executable_t *executable)
{
    GPROF_KEEP_ERRNO;
    program *owner = status == HSA_STATUS_SUCCESS ? calloc(1, sizeof *owner) : NULL;
    if (!owner) {
        return status;
    }
    owner->id = gprof_new_object_id();
    if (gprof_handle_map_put(&gprof_hsa_executables, executable->handle, owner, owner->id, NULL)) {
        gprof_hsa_announce("executable", NULL, owner->id, executable->handle, 0, false);
    } else {
        free(owner);
    }
    return status;
}

static hsa_status_t create(hsa_profile_t profile, hsa_executable_state_t state, const char *options,
                           hsa_executable_t *executable)
{
    return created(GPROF_HSA_NEXT(hsa_executable_create)(profile, state, options, executable),
                   executable);
}

static hsa_status_t create_alt(hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding,
                               const char *options, hsa_executable_t *executable)
{
    return created(
        GPROF_HSA_NEXT(hsa_executable_create_alt)(profile, rounding, options, executable),
        executable);
}

static hsa_status_t loaded(hsa_status_t status, hsa_executable_t executable, gprof_hsa_row function,
                           uint64_t start)
{
    GPROF_KEEP_ERRNO;
    gprof_hsa_load_end(start, function, status);
    program *owner = gprof_handle_map_find(&gprof_hsa_executables, executable.handle);
    if (owner && status == HSA_STATUS_SUCCESS &&
        loader.hsa_ven_amd_loader_executable_iterate_loaded_code_objects) {
        loader.hsa_ven_amd_loader_executable_iterate_loaded_code_objects(executable, add_code,
                                                                         owner);
    }
    return status;
}

static hsa_status_t load(hsa_executable_t executable, hsa_agent_t agent, hsa_code_object_t code,
                         const char *options)
{
    const uint64_t start = gprof_hsa_own_stall_begin();
    return loaded(GPROF_HSA_NEXT(hsa_executable_load_code_object)(executable, agent, code, options),
                  executable, gprof_row_hsa_executable_load_code_object, start);
}

static hsa_status_t load_for_agent(hsa_executable_t executable, hsa_agent_t agent,
                                   hsa_code_object_reader_t reader, const char *options,
                                   hsa_loaded_code_object_t *code)
{
    const uint64_t start = gprof_hsa_own_stall_begin();
    return loaded(GPROF_HSA_NEXT(hsa_executable_load_agent_code_object)(executable, agent, reader,
                                                                        options, code),
                  executable, gprof_row_hsa_executable_load_agent_code_object, start);
}

static hsa_status_t load_for_program(hsa_executable_t executable, hsa_code_object_reader_t reader,
                                     const char *options, hsa_loaded_code_object_t *code)
{
    const uint64_t start = gprof_hsa_own_stall_begin();
    return loaded(
        GPROF_HSA_NEXT(hsa_executable_load_program_code_object)(executable, reader, options, code),
        executable, gprof_row_hsa_executable_load_program_code_object, start);
}

static hsa_status_t freeze(hsa_executable_t executable, const char *options)
{
    const uint64_t start = gprof_hsa_own_stall_begin();
    const hsa_status_t status = GPROF_HSA_NEXT(hsa_executable_freeze)(executable, options);
    GPROF_KEEP_ERRNO;
    gprof_hsa_load_end(start, gprof_row_hsa_executable_freeze, status);
    program *owner = gprof_handle_map_find(&gprof_hsa_executables, executable.handle);
    if (owner && status == HSA_STATUS_SUCCESS) {
        GPROF_HSA_DRIVER(hsa_executable_iterate_symbols)(executable, add_kernel, owner);
    }
    return status;
}

static bool free_program(uint64_t handle, void *object, void *context)
{
    (void)handle;
    (void)context;
    program *owner = object;
    for (gprof_hsa_kernel *kernel = owner->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        free(kernel->signature);
        free(kernel);
    }
    for (gprof_hsa_code *code = owner->codes, *next; code; code = next) {
        next = code->next;
        free((void *)code->metadata.at);
        free((void *)code->image.at);
        free(code);
    }
    free(owner);
    return false;
}

static hsa_status_t destroy(hsa_executable_t executable)
{
    program *owner = gprof_handle_map_remove(&gprof_hsa_executables, executable.handle);
    if (owner) {
        GPROF_KEEP_ERRNO;
        for (const gprof_hsa_kernel *kernel = owner->kernels; kernel; kernel = kernel->next) {
            gprof_handle_map_remove(&kernels, kernel->object);
        }
        gprof_hsa_announce("executable", NULL, owner->id, executable.handle, 0, true);
        free_program(executable.handle, owner, NULL);
    }
    return GPROF_HSA_NEXT(hsa_executable_destroy)(executable);
}

void gprof_hsa_program_hooks(gprof_hsa_table *hooks)
{
    hooks->hsa_executable_create = create;
    hooks->hsa_executable_create_alt = create_alt;
    hooks->hsa_executable_load_code_object = load;
    hooks->hsa_executable_load_agent_code_object = load_for_agent;
    hooks->hsa_executable_load_program_code_object = load_for_program;
    hooks->hsa_executable_freeze = freeze;
    hooks->hsa_executable_destroy = destroy;
}

void gprof_hsa_programs_close(void)
{
    gprof_handle_map_sweep(&kernels, gprof_hsa_forget_record, NULL);
    gprof_handle_map_sweep(&gprof_hsa_executables, free_program, NULL);
}

gprof_hsa_kernel *gprof_hsa_kernel_at(uint64_t object)
{
    return gprof_handle_map_find(&kernels, object);
}

gprof_record_kind gprof_hsa_signature_kind(const gprof_hsa_signature *signature)
{
    const gprof_hsa_blit *blit = signature ? signature->blit : NULL;
    if (!blit) {
        return GPROF_RECORD_KERNEL;
    }
    const bool is_transfer = blit->job == GPROF_HSA_BLIT_COPY || blit->job == GPROF_HSA_BLIT_FILL;
    return is_transfer ? GPROF_RECORD_COPY : GPROF_RECORD_COMMAND;
}

uint64_t gprof_hsa_signature_bytes(const gprof_hsa_signature *signature)
{
    const gprof_hsa_parameter *end = signature->parameters + signature->count;
    return signature->count > 0 ? end[-1].offset + end[-1].size : 0;
}

static gprof_entry intern_kernel(const gprof_hsa_signature *signature, const char *name,
                                 uint64_t id)
{
    const gprof_record_kind kind = gprof_hsa_signature_kind(signature);
    if (kind == GPROF_RECORD_KERNEL) {
        return gprof_intern_command("hsa", kind, name, HSA_PACKET_TYPE_KERNEL_DISPATCH, id);
    }
    return signature->blit->job == GPROF_HSA_BLIT_WAIT
               ? gprof_intern_barrier("hsa", name, 0)
               : gprof_intern_command("hsa", kind, name, 0, 0);
}

gprof_entry gprof_hsa_kernel_command(gprof_hsa_kernel *kernel)
{
    if (!kernel) {
        return intern_kernel(NULL, "(unknown kernel)", 0);
    }
    if (GPROF_LIKELY(GPROF_LOAD(kernel->command) != 0)) {
        return kernel->command;
    }
    size_t length = strlen(kernel->symbol);
    const uint64_t id = gprof_hash(kernel->symbol, length, kernel->code ? kernel->code->hash : 0);
    if (length > strlen(".kd") && strcmp(kernel->symbol + length - strlen(".kd"), ".kd") == 0) {
        length -= strlen(".kd");
    }
    char *name = strndup(kernel->symbol, length);
    /* A plain name such as "f" would demangle as a type. */
    const bool is_mangled = name && demangle && strncmp(name, "_Z", 2) == 0;
    char *readable = is_mangled ? demangle(name, NULL, NULL, &(int){0}) : NULL;
    const gprof_hsa_signature *signature = gprof_hsa_kernel_signature(kernel);
    kernel->command = name ? intern_kernel(signature, readable ? readable : name, id) : 0;
    free(readable);
    free(name);
    return kernel->command;
}

const gprof_hsa_signature *gprof_hsa_kernel_signature(gprof_hsa_kernel *kernel)
{
    gprof_hsa_signature *known = kernel->signature;
    if (GPROF_LIKELY(known)) {
        return known;
    }
    gprof_hsa_parameter parameters[GPROF_HSA_PARAMETER_LIMIT];
    uint32_t count = 0;
    if (!kernel->code ||
        !gprof_hsa_read_parameters(kernel->code->metadata, kernel->symbol, parameters, &count)) {
        for (; count < GPROF_HSA_PARAMETER_LIMIT && count * 8 < kernel->kernarg_bytes; count++) {
            parameters[count] = (gprof_hsa_parameter){
                .offset = count * 8, .size = GPROF_MIN(8, kernel->kernarg_bytes - count * 8)};
        }
    }
    gprof_hsa_signature *signature = malloc(sizeof *signature + count * sizeof *parameters);
    if (!signature) {
        return NULL;
    }
    const gprof_hsa_bytes note = kernel->code ? kernel->code->metadata : (gprof_hsa_bytes){0};
    signature->registers = gprof_hsa_read_registers(note, kernel->symbol);
    signature->blit = gprof_hsa_find_blit(kernel->symbol, parameters, count);
    signature->count = count;
    memcpy(signature->parameters, parameters, count * sizeof *parameters);
    if (!atomic_compare_exchange_strong(&kernel->signature, &known, signature)) {
        free(signature);
    }
    return kernel->signature;
}
