/* The attributes of ISAs, code and profiles, each with the type that ROCr writes for it. */
#include "backends/hsa/calls/types.h"

/* clang-format off */

/* Such a name need have no terminator. */
#define NAME_OF_LENGTH(constant) SPECIAL(constant, gprof_type_text, GPROF_HSA_INFO_SIZED | constant##_LENGTH)

static const gprof_type version = {.kind = GPROF_TYPE_TEXT, .size = 64};
static const gprof_type two_bools = GPROF_ARRAY_TYPE(gprof_type_bool, 2);
static const gprof_type three_bools = GPROF_ARRAY_TYPE(gprof_type_bool, 3);

static const gprof_type symbol_kind = GPROF_TYPE(ENUM, hsa_symbol_kind_t,
    GPROF_NAMED(HSA_SYMBOL_KIND_VARIABLE),
    GPROF_NAMED(HSA_SYMBOL_KIND_KERNEL),
    GPROF_NAMED(HSA_SYMBOL_KIND_INDIRECT_FUNCTION));

static const gprof_type symbol_linkage = GPROF_TYPE(ENUM, hsa_symbol_linkage_t,
    GPROF_NAMED(HSA_SYMBOL_LINKAGE_MODULE),
    GPROF_NAMED(HSA_SYMBOL_LINKAGE_PROGRAM));

static const gprof_type variable_allocation = GPROF_TYPE(ENUM, hsa_variable_allocation_t,
    GPROF_NAMED(HSA_VARIABLE_ALLOCATION_AGENT),
    GPROF_NAMED(HSA_VARIABLE_ALLOCATION_PROGRAM));

static const gprof_type variable_segment = GPROF_TYPE(ENUM, hsa_variable_segment_t,
    GPROF_NAMED(HSA_VARIABLE_SEGMENT_GLOBAL),
    GPROF_NAMED(HSA_VARIABLE_SEGMENT_READONLY));

static const gprof_type code_object_kind = GPROF_TYPE(ENUM, uint32_t,
    GPROF_NAMED(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_PROGRAM),
    GPROF_NAMED(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_AGENT));

static const gprof_type pmc_data = GPROF_TYPE(STRUCT, hsa_ven_amd_aqlprofile_info_data_t,
    GPROF_FIELD(hsa_ven_amd_aqlprofile_info_data_t, sample_id, gprof_type_u32),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_info_data_t, pmc_data.event, gprof_hsa_type_ven_amd_aqlprofile_event),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_info_data_t, pmc_data.result, gprof_type_u64));

static const gprof_type trace_data = GPROF_TYPE(STRUCT, hsa_ven_amd_aqlprofile_info_data_t,
    GPROF_FIELD(hsa_ven_amd_aqlprofile_info_data_t, sample_id, gprof_type_u32),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_info_data_t, trace_data, gprof_hsa_type_ven_amd_aqlprofile_descriptor));

static const gprof_type block_id = GPROF_TYPE(STRUCT, hsa_ven_amd_aqlprofile_id_query_t,
    GPROF_FIELD(hsa_ven_amd_aqlprofile_id_query_t, name, gprof_type_address),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_id_query_t, id, gprof_type_u32),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_id_query_t, instance_count, gprof_type_u32));

const gprof_type gprof_hsa_type_isa_info = GPROF_TYPE(ENUM, hsa_isa_info_t,
    GPROF_CHOOSES(HSA_ISA_INFO_NAME_LENGTH, gprof_type_u32),
    NAME_OF_LENGTH(HSA_ISA_INFO_NAME),
    GPROF_CHOOSES(HSA_ISA_INFO_CALL_CONVENTION_COUNT, gprof_type_u32),
    GPROF_CHOOSES(HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONT_SIZE, gprof_type_u32),
    GPROF_CHOOSES(HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONTS_PER_COMPUTE_UNIT, gprof_type_u32),
    GPROF_CHOOSES(HSA_ISA_INFO_MACHINE_MODELS, two_bools),
    GPROF_CHOOSES(HSA_ISA_INFO_PROFILES, two_bools),
    GPROF_CHOOSES(HSA_ISA_INFO_DEFAULT_FLOAT_ROUNDING_MODES, three_bools),
    GPROF_CHOOSES(HSA_ISA_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES, three_bools),
    GPROF_CHOOSES(HSA_ISA_INFO_FAST_F16_OPERATION, gprof_type_bool),
    GPROF_CHOOSES(HSA_ISA_INFO_WORKGROUP_MAX_DIM, gprof_hsa_type_group_dimensions),
    GPROF_CHOOSES(HSA_ISA_INFO_WORKGROUP_MAX_SIZE, gprof_type_u32),
    GPROF_CHOOSES(HSA_ISA_INFO_GRID_MAX_DIM, gprof_hsa_type_dim3),
    GPROF_CHOOSES(HSA_ISA_INFO_GRID_MAX_SIZE, gprof_type_u64),
    GPROF_CHOOSES(HSA_ISA_INFO_FBARRIER_MAX_SIZE, gprof_type_u32));

const gprof_type gprof_hsa_type_wavefront_info = GPROF_TYPE(ENUM, hsa_wavefront_info_t,
    GPROF_CHOOSES(HSA_WAVEFRONT_INFO_SIZE, gprof_type_u32));

const gprof_type gprof_hsa_type_executable_info = GPROF_TYPE(ENUM, hsa_executable_info_t,
    GPROF_CHOOSES(HSA_EXECUTABLE_INFO_PROFILE, gprof_hsa_type_profile),
    GPROF_CHOOSES(HSA_EXECUTABLE_INFO_STATE, gprof_hsa_type_executable_state),
    GPROF_CHOOSES(HSA_EXECUTABLE_INFO_DEFAULT_FLOAT_ROUNDING_MODE, gprof_hsa_type_default_float_rounding_mode));

/* ROCr has only the large machine model, in which an indirect function's handle has 8 bytes. */
const gprof_type gprof_hsa_type_executable_symbol_info = GPROF_TYPE(ENUM, hsa_executable_symbol_info_t,
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_TYPE, symbol_kind),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH, gprof_type_u32),
    NAME_OF_LENGTH(HSA_EXECUTABLE_SYMBOL_INFO_NAME),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME_LENGTH, gprof_type_u32),
    NAME_OF_LENGTH(HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_LINKAGE, symbol_linkage),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_IS_DEFINITION, gprof_type_bool),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALLOCATION, variable_allocation),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SEGMENT, variable_segment),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALIGNMENT, gprof_type_u32),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE, gprof_type_u32),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST, gprof_type_bool),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE, gprof_type_u32),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT, gprof_type_u32),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, gprof_type_u32),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, gprof_type_u32),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK, gprof_type_bool),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_CALL_CONVENTION, gprof_type_u32),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_CALL_CONVENTION, gprof_type_u32),
    LATER_CHOOSES(HSA_CODE_SYMBOL_INFO_KERNEL_WAVEFRONT_SIZE, 19, gprof_type_u32),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_AGENT, gprof_hsa_type_agent),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, gprof_type_address),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, gprof_type_address),
    GPROF_CHOOSES(HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_OBJECT, gprof_type_address));

const gprof_type gprof_hsa_type_code_object_info = GPROF_TYPE(ENUM, hsa_code_object_info_t,
    GPROF_CHOOSES(HSA_CODE_OBJECT_INFO_VERSION, version),
    GPROF_CHOOSES(HSA_CODE_OBJECT_INFO_TYPE, gprof_hsa_type_code_object_type),
    GPROF_CHOOSES(HSA_CODE_OBJECT_INFO_ISA, gprof_hsa_type_isa),
    GPROF_CHOOSES(HSA_CODE_OBJECT_INFO_MACHINE_MODEL, gprof_hsa_type_machine_model),
    GPROF_CHOOSES(HSA_CODE_OBJECT_INFO_PROFILE, gprof_hsa_type_profile),
    GPROF_CHOOSES(HSA_CODE_OBJECT_INFO_DEFAULT_FLOAT_ROUNDING_MODE, gprof_hsa_type_default_float_rounding_mode));

const gprof_type gprof_hsa_type_code_symbol_info = GPROF_TYPE(ENUM, hsa_code_symbol_info_t,
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_TYPE, symbol_kind),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_NAME_LENGTH, gprof_type_u32),
    NAME_OF_LENGTH(HSA_CODE_SYMBOL_INFO_NAME),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_MODULE_NAME_LENGTH, gprof_type_u32),
    NAME_OF_LENGTH(HSA_CODE_SYMBOL_INFO_MODULE_NAME),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_LINKAGE, symbol_linkage),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_IS_DEFINITION, gprof_type_bool),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_VARIABLE_ALLOCATION, variable_allocation),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_VARIABLE_SEGMENT, variable_segment),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_VARIABLE_ALIGNMENT, gprof_type_u32),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_VARIABLE_SIZE, gprof_type_u32),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_VARIABLE_IS_CONST, gprof_type_bool),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE, gprof_type_u32),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT, gprof_type_u32),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, gprof_type_u32),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, gprof_type_u32),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK, gprof_type_bool),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_KERNEL_CALL_CONVENTION, gprof_type_u32),
    GPROF_CHOOSES(HSA_CODE_SYMBOL_INFO_INDIRECT_FUNCTION_CALL_CONVENTION, gprof_type_u32),
    LATER_CHOOSES(HSA_CODE_SYMBOL_INFO_KERNEL_WAVEFRONT_SIZE, 19, gprof_type_u32));

const gprof_type gprof_hsa_type_ext_program_info = GPROF_TYPE(ENUM, hsa_ext_program_info_t,
    GPROF_CHOOSES(HSA_EXT_PROGRAM_INFO_MACHINE_MODEL, gprof_hsa_type_machine_model),
    GPROF_CHOOSES(HSA_EXT_PROGRAM_INFO_PROFILE, gprof_hsa_type_profile),
    GPROF_CHOOSES(HSA_EXT_PROGRAM_INFO_DEFAULT_FLOAT_ROUNDING_MODE, gprof_hsa_type_default_float_rounding_mode));

const gprof_type gprof_hsa_type_ven_amd_loader_loaded_code_object_info = GPROF_TYPE(ENUM, hsa_ven_amd_loader_loaded_code_object_info_t,
    GPROF_CHOOSES(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_EXECUTABLE, gprof_hsa_type_executable),
    GPROF_CHOOSES(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_KIND, code_object_kind),
    GPROF_CHOOSES(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_AGENT, gprof_hsa_type_agent),
    GPROF_CHOOSES(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_TYPE, gprof_hsa_type_ven_amd_loader_code_object_storage_type),
    GPROF_CHOOSES(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_BASE, gprof_type_address),
    GPROF_CHOOSES(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_SIZE, gprof_type_u64),
    GPROF_CHOOSES(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_FILE, gprof_type_i32),
    GPROF_CHOOSES(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_DELTA, gprof_type_i64),
    GPROF_CHOOSES(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_BASE, gprof_type_address),
    GPROF_CHOOSES(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE, gprof_type_u64),
    GPROF_CHOOSES(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI_LENGTH, gprof_type_u32),
    NAME_OF_LENGTH(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI));

const gprof_type gprof_hsa_type_ven_amd_aqlprofile_info_type = GPROF_TYPE(ENUM, hsa_ven_amd_aqlprofile_info_type_t,
    GPROF_CHOOSES(HSA_VEN_AMD_AQLPROFILE_INFO_COMMAND_BUFFER_SIZE, gprof_type_u32),
    GPROF_CHOOSES(HSA_VEN_AMD_AQLPROFILE_INFO_PMC_DATA_SIZE, gprof_type_u32),
    GPROF_CHOOSES(HSA_VEN_AMD_AQLPROFILE_INFO_PMC_DATA, pmc_data),
    GPROF_CHOOSES(HSA_VEN_AMD_AQLPROFILE_INFO_TRACE_DATA, trace_data),
    GPROF_CHOOSES(HSA_VEN_AMD_AQLPROFILE_INFO_BLOCK_COUNTERS, gprof_type_u32),
    GPROF_CHOOSES(HSA_VEN_AMD_AQLPROFILE_INFO_BLOCK_ID, block_id),
    GPROF_CHOOSES(HSA_VEN_AMD_AQLPROFILE_INFO_ENABLE_CMD, gprof_hsa_type_ven_amd_aqlprofile_descriptor),
    GPROF_CHOOSES(HSA_VEN_AMD_AQLPROFILE_INFO_DISABLE_CMD, gprof_hsa_type_ven_amd_aqlprofile_descriptor));

/* clang-format on */
