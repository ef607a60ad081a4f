/* Holds the call trace's signatures, enums and structs against NVIDIA's headers, as declarations.c
 * does for the rest of the backend. */
#include "backends/cuda/calls/layouts.h"
#include "backends/cuda/calls/signatures.h"
#include "backends/cuda/calls/types.h"
#include "core/base/each.h"

#if __has_include(<cupti_driver_cbid.h>)

#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>
#include <generated_cuda_meta.h>

/* clang-format off */

#define EQUAL(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours " is " #theirs);

EQUAL(GPROF_CU_FILE_NOT_FOUND, CUDA_ERROR_FILE_NOT_FOUND)
EQUAL(GPROF_CU_NOT_FOUND, CUDA_ERROR_NOT_FOUND)
EQUAL(GPROF_CU_UPDATE_REFUSED, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE)
EQUAL(sizeof(gprof_cu_launch_attribute), sizeof(CUlaunchAttribute))
EQUAL(offsetof(gprof_cu_launch_attribute, cluster[2]), offsetof(CUlaunchAttribute, value.clusterDim.z))
EQUAL(offsetof(gprof_cu_launch_config, attributes), offsetof(CUlaunchConfig, attrs))
EQUAL(offsetof(gprof_cu_launch_config, attribute_count), offsetof(CUlaunchConfig, numAttrs))

/* The bytes that are read of each type, or of a list's item. */
#define ENUM_BYTES(type, ...) BYTES_##type = 4,
#define STRUCT_BYTES(type, theirs, bytes) BYTES_##type = (bytes),
enum {
    GPROF_CU_ENUMS(ENUM_BYTES) GPROF_CU_ATTRIBUTES(ENUM_BYTES) GPROF_CU_STRUCTS(STRUCT_BYTES)
    BYTES_u8 = 1, BYTES_u16 = 2, BYTES_u32 = 4, BYTES_i32 = 4, BYTES_float = 4, BYTES_u64 = 8,
    BYTES_address = 8, BYTES_text = 1, BYTES_words = 8, BYTES_instantiate_flags = 8,
    BYTES_address_list = 8, BYTES_u64_list = 8, BYTES_access_list = BYTES_access,
    BYTES_pointer_attribute_list = 4
};

/* A constant keeps its value, so one version that has them all will do. */
#if CUDA_VERSION >= 13000
#define CONSTANT(name, value, ...) EQUAL(name, value)
#define ENUM(type, ...) GPROF_CU_MEMBERS_##type(CONSTANT)
GPROF_CU_ENUMS(ENUM)
GPROF_CU_ATTRIBUTES(ENUM)
GPROF_CU_ABSENCES(CONSTANT)
ENUM(instantiate_flags, FLAGS)
#endif

#define MEMBER(member) ((theirs *)0)->member
#define FIELD(type, member, offset) \
    EQUAL(offset, offsetof(theirs, member)) EQUAL(BYTES_##type, sizeof MEMBER(member)) \
    EQUAL((offset) + BYTES_##type <= read_bytes, 1)
#define STRUCT(type, their_type, bytes) \
    { typedef their_type theirs; enum { read_bytes = (bytes) }; \
      EQUAL(read_bytes <= sizeof(theirs), 1) GPROF_CU_FIELDS_##type(FIELD) }

/* Our struct is laid out as calls/schema.c does it. */
#define OURS(at, how, type, name, detail) OURS_##how(type, name)
#define OURS_BY_VALUE(type, name) _Alignas(sizeof #type == sizeof "location" ? 4 : BYTES_##type) char name[BYTES_##type];
#define OURS_USED OURS_BY_VALUE
#define OURS_ENDED OURS_BY_VALUE
#define OURS_FOUND(type, name) void *name;
#define OURS_MADE OURS_FOUND
#define OURS_ON_SUCCESS OURS_FOUND
#define OURS_ALWAYS OURS_FOUND
#define OURS_AS_CONFIG OURS_FOUND
#define OURS_AS_VERDICT OURS_FOUND
#define OURS_AS_NAME OURS_FOUND
#define OURS_AS_LIST OURS_FOUND
#define OURS_AS_CHOSEN OURS_FOUND
#define OURS_AS_PARAMETERS OURS_FOUND

/* What is read through a pointer is all that it points to, or the beginning of a struct. */
#define READS_BY_VALUE(type, name)
#define READS_USED(type, name)
#define READS_ENDED(type, name)
#define READS_AS_CHOSEN(type, name)
#define READS_FOUND(type, name) EQUAL(BYTES_##type, sizeof *MEMBER(name))
#define READS_MADE READS_FOUND
#define READS_AS_NAME READS_FOUND
#define READS_AS_LIST READS_FOUND
#define READS_AS_PARAMETERS READS_FOUND
#define READS_ON_SUCCESS(type, name) \
    EQUAL(BYTES_##type == sizeof *MEMBER(name) || \
          (BYTES_##type < sizeof *MEMBER(name) && __builtin_classify_type(*MEMBER(name)) == A_STRUCT), 1)
#define READS_ALWAYS READS_ON_SUCCESS
#define READS_AS_CONFIG READS_ON_SUCCESS
#define READS_AS_VERDICT READS_ON_SUCCESS
#define A_STRUCT 12

#define PARAMETER(at, how, type, name, detail) \
    EQUAL(offsetof(ours, name), offsetof(theirs, name)) EQUAL(sizeof ((ours *)0)->name, sizeof MEMBER(name)) \
    READS_##how(type, name)

/* A key for another process, of 64 bytes, is the only argument that is left out with what follows. */
#define SIGNATURE(name, version, traits, ...) \
    { typedef name##version##_params theirs; \
      typedef struct { GPROF_EACH(OURS, GPROF_SPACE, __VA_ARGS__) } ours; \
      GPROF_EACH(PARAMETER, GPROF_SPACE, __VA_ARGS__) \
      EQUAL(sizeof(ours) == sizeof(theirs) || sizeof(theirs) >= sizeof(ours) + CU_IPC_HANDLE_SIZE, 1) }

void check_calls(void);
/* NOLINTNEXTLINE(readability-function-size): it is the table of functions, as assertions */
void check_calls(void)
{
    GPROF_CU_STRUCTS(STRUCT)
    GPROF_CU_SIGNATURES_12(SIGNATURE)
#if CUDA_VERSION >= 12080
    GPROF_CU_SIGNATURES_12_8(SIGNATURE)
#endif
#if CUDA_VERSION >= 13000
    GPROF_CU_SIGNATURES_13(SIGNATURE)
#endif
#if CUDA_VERSION >= 13020
    GPROF_CU_SIGNATURES_13_2(SIGNATURE)
#endif
}

/* clang-format on */

#endif
