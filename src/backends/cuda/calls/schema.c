#include "backends/cuda/calls/schema.h"

#include "backends/cuda/calls/handles.h"
#include "backends/cuda/calls/signatures.h"
#include "backends/cuda/calls/types.h"
#include "backends/cuda/table/functions.h"
#include "core/base/each.h"

#include <stdlib.h>

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): these make declarations */

#define type_u8 gprof_type_u8
#define type_u16 gprof_type_u16
#define type_u32 gprof_type_u32
#define type_u64 gprof_type_u64
#define type_i32 gprof_type_i32
#define type_float gprof_type_float
#define type_text gprof_type_text
#define type_address gprof_type_address
#define type_cluster gprof_cu_type_cluster

const gprof_type gprof_cu_type_cluster = GPROF_TYPE(STRUCT, uint16_t[3],
    {"x", 0, &gprof_type_u16, 0}, {"y", 2, &gprof_type_u16, 0}, {"z", 4, &gprof_type_u16, 0});

#define COMPOUND(its_kind, its_name, bytes, list) \
    {.kind = its_kind, .size = bytes, .name = its_name, .members = list, .member_count = GPROF_COUNT(list)}

#define NAMED(constant, number) {.name = #constant, .value = number},
#define DEFINE_ENUM(type, kind) \
    static const gprof_member members_##type[] = {GPROF_CU_MEMBERS_##type(NAMED)}; \
    static const gprof_type type_##type = COMPOUND(GPROF_TYPE_##kind, NULL, 4, members_##type);
GPROF_CU_ENUMS(DEFINE_ENUM)
static const gprof_member long_flags[] = {GPROF_CU_MEMBERS_instantiate_flags(NAMED)};
static const gprof_type type_instantiate_flags = COMPOUND(GPROF_TYPE_FLAGS, NULL, 8, long_flags);

#define CHOOSES(constant, number, chosen) {.name = #constant, .value = number, .type = &type_##chosen},
#define DEFINE_ATTRIBUTE(type) \
    static const gprof_member members_##type[] = {GPROF_CU_MEMBERS_##type(CHOOSES)}; \
    static const gprof_type type_##type = COMPOUND(GPROF_TYPE_ENUM, NULL, 4, members_##type);
GPROF_CU_ATTRIBUTES(DEFINE_ATTRIBUTE)

#define FIELD(its, member, offset) {.name = #member, .value = offset, .type = &type_##its},
#define DEFINE_STRUCT(type, theirs, bytes) \
    static const gprof_member members_##type[] = {GPROF_CU_FIELDS_##type(FIELD)}; \
    static const gprof_type type_##type = COMPOUND(GPROF_TYPE_STRUCT, #theirs, bytes, members_##type);
GPROF_CU_STRUCTS(DEFINE_STRUCT)

static const gprof_type type_address_list = GPROF_ARRAY_TYPE(gprof_type_address, 0);
static const gprof_type type_u64_list = GPROF_ARRAY_TYPE(gprof_type_u64, 0);
static const gprof_type type_access_list = GPROF_ARRAY_TYPE(type_access, 0);
static const gprof_type type_pointer_attribute_list = GPROF_ARRAY_TYPE(type_pointer_attribute, 0);
static const gprof_type type_word = GPROF_PLAIN_TYPE(BYTES, uint64_t);
static const gprof_type type_words = GPROF_ARRAY_TYPE(type_word, 0);
const gprof_type gprof_cu_type_attributes = {.kind = GPROF_TYPE_PROPERTIES, .element = &type_launch_attribute};

#define IS(how, other) (GPROF_CU_##how == GPROF_CU_##other)
#define PARAMETER(at, how, type, name, detail) \
    {#name, &type_##type, \
     (GPROF_CU_##how > GPROF_CU_ENDED ? GPROF_PARAMETER_POINTER : 0) | (IS(how, AS_CHOSEN) ? GPROF_PARAMETER_CHOSEN : 0), \
     IS(how, AS_CHOSEN) ? (detail) : 0},
#define STEP(at, how, type, name, detail) {GPROF_CU_##how, detail},
#define HAS_CONFIG(at, how, ...) + 2 * IS(how, AS_CONFIG)

/* Each list ends with a launch's attributes and stream, which count only if the function takes a config. */
#define LISTS(name, version, traits, ...) \
    static const gprof_parameter name##version##_parameters[] = { \
        GPROF_EACH(PARAMETER, GPROF_SPACE, __VA_ARGS__) \
        {"attrs", &gprof_cu_type_attributes, GPROF_PARAMETER_EXTRA, 0}, \
        {"hStream", &type_address, GPROF_PARAMETER_EXTRA, 0}}; \
    static const gprof_cu_step name##version##_steps[] = {GPROF_EACH(STEP, GPROF_SPACE, __VA_ARGS__)};
GPROF_CU_SIGNATURES(LISTS)

#define FUNCTION(base, version, its_traits, ...) \
    {.name = #base, .traits = its_traits, .status = &type_result, .parameters = base##version##_parameters, \
     .parameter_count = GPROF_ARITY(__VA_ARGS__) GPROF_EACH(HAS_CONFIG, GPROF_SPACE, __VA_ARGS__)},
#define ROW(name, version, traits, ...) {name##version##_steps, GPROF_ARITY(__VA_ARGS__), #version},

/* One function that matters to the advice has no parameters. */
static gprof_function functions[] = {
    GPROF_CU_SIGNATURES(FUNCTION) {.name = "cuCtxSynchronize", .traits = WAITS, .status = &type_result}};
static const struct {
    const gprof_cu_step *steps;
    uint8_t count;
    char version[4];
} rows[] = {GPROF_CU_SIGNATURES(ROW) {NULL, 0, ""}};

static const gprof_member absent[] = {GPROF_CU_ABSENCES(NAMED)};
static const gprof_type absences = COMPOUND(GPROF_TYPE_ENUM, NULL, 4, absent);

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

static const gprof_replacement replacements[] = {
    {"cuLaunch", "cuLaunchKernel", "4.0"},
    {"cuLaunchGrid", "cuLaunchKernel", "4.0"},
    {"cuLaunchGridAsync", "cuLaunchKernel", "4.0"},
    {"cuLaunchCooperativeKernelMultiDevice", "cuLaunchCooperativeKernel", "9.0"},
    {"cuCtxAttach", "cuCtxGetCurrent", "4.0"},
    {"cuCtxDetach", "cuCtxDestroy", "4.0"},
    {"cuDeviceComputeCapability", "cuDeviceGetAttribute", "5.0"},
    {"cuDeviceGetProperties", "cuDeviceGetAttribute", "5.0"},
};

static const gprof_schema schema = {.backend = GPROF_CU_BACKEND,
                                    .functions = functions,
                                    .function_count = GPROF_COUNT(functions),
                                    .busy_count = GPROF_CU_BUSY_COUNT,
                                    .open_prefix = "cu",
                                    .library = "libcuda.so libcupti.so libcudart.so",
                                    .absences = &absences,
                                    .api = "CUDA",
                                    .common_version = "12.0",
                                    .replacements = replacements,
                                    .replacement_count = GPROF_COUNT(replacements)};

/* Each is made at its function's first call, and lasts as long as the process. */
typedef struct described {
    gprof_cu_signature signature;
    gprof_function unlisted;
    char name[];
} described;

static described *_Atomic by_id[GPROF_CU_FUNCTION_LIMIT];

void gprof_cu_schema_register(void)
{
    gprof_schema_register(&schema);
}

/* The struct has C's layout. The only struct that is passed by value has members of four bytes. */
static void lay_out(gprof_cu_signature *signature)
{
    size_t offset = 0;
    for (unsigned i = 0; i < signature->count; i++) {
        const gprof_parameter *parameter = &signature->function->parameters[i];
        const bool is_pointer = parameter->flags & GPROF_PARAMETER_POINTER;
        const size_t size = is_pointer ? sizeof(void *) : parameter->type->size;
        const size_t alignment = !is_pointer && parameter->type == &type_location ? 4 : size;
        offset = (offset + alignment - 1) / alignment * alignment;
        signature->offsets[i] = (uint8_t)offset;
        offset += size;
    }
}

/* A name such as cuMemcpyHtoD_v2_ptds has a version and a twin's mark, and is shown without. */
static described *describe(const char *name)
{
    const size_t length = strcspn(name, "_");
    described *its = calloc(1, sizeof *its + length + 1);
    if (!its) {
        return NULL;
    }
    memcpy(its->name, name, length);
    const char *version = name + length;
    const size_t version_length =
        strncmp(version, "_v", 2) == 0 ? 1 + strcspn(version + 1, "_") : 0;
    its->unlisted = (gprof_function){.name = its->name,
                                     .traits = strstr(its->name, "Get") ? QUERIES : 0,
                                     .status = &type_result};
    its->signature.function = &its->unlisted;
    for (size_t i = 0; i < GPROF_COUNT(rows); i++) {
        if (strcmp(functions[i].name, its->name) != 0) {
            continue;
        }
        if (strlen(rows[i].version) == version_length &&
            strncmp(rows[i].version, version, version_length) == 0) {
            its->signature = (gprof_cu_signature){
                .function = &functions[i], .steps = rows[i].steps, .count = rows[i].count};
            lay_out(&its->signature);
            return its;
        }
        /* Another version has other parameters, and does the same. */
        its->unlisted.traits = functions[i].traits;
    }
    gprof_schema_add(&schema, &its->unlisted);
    return its;
}

const gprof_cu_signature *gprof_cu_signature_of(uint32_t id, const char *name)
{
    described *its = atomic_load_explicit(&by_id[id], memory_order_acquire);
    if (GPROF_UNLIKELY(!its)) {
        described *made = describe(name ? name : "cuUnnamed");
        if (atomic_compare_exchange_strong(&by_id[id], &its, made)) {
            its = made;
        } else {
            free(made);
        }
    }
    return its ? &its->signature : NULL;
}
