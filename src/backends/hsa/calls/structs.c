/* The handles, structs and arrays that HSA's functions take. */
#include "backends/hsa/calls/types.h"

/* clang-format off */

#define HANDLE(kind) const gprof_type gprof_hsa_type_##kind = GPROF_PLAIN_TYPE(ADDRESS, hsa_##kind##_t)
HANDLE(agent);
HANDLE(signal);
HANDLE(executable);
HANDLE(cache);
HANDLE(region);
HANDLE(isa);
HANDLE(wavefront);
HANDLE(signal_group);
HANDLE(code_object_reader);
HANDLE(loaded_code_object);
HANDLE(executable_symbol);
HANDLE(code_object);
HANDLE(code_symbol);
HANDLE(callback_data);
HANDLE(amd_memory_pool);
HANDLE(ext_image);
HANDLE(ext_sampler);
HANDLE(ext_program);

const gprof_type gprof_hsa_type_amd_ipc_memory = GPROF_PLAIN_TYPE(BYTES, hsa_amd_ipc_memory_t);
const gprof_type gprof_hsa_type_ext_amd_aql_pm4_packet = GPROF_PLAIN_TYPE(BYTES, hsa_ext_amd_aql_pm4_packet_t);

const gprof_type gprof_hsa_type_dim3 = GPROF_TYPE(STRUCT, hsa_dim3_t,
    GPROF_FIELD(hsa_dim3_t, x, gprof_type_u32),
    GPROF_FIELD(hsa_dim3_t, y, gprof_type_u32),
    GPROF_FIELD(hsa_dim3_t, z, gprof_type_u32));

const gprof_type gprof_hsa_type_pitched_ptr = GPROF_TYPE(STRUCT, hsa_pitched_ptr_t,
    GPROF_FIELD(hsa_pitched_ptr_t, base, gprof_type_address),
    GPROF_FIELD(hsa_pitched_ptr_t, pitch, gprof_type_u64),
    GPROF_FIELD(hsa_pitched_ptr_t, slice, gprof_type_u64));

const gprof_type gprof_hsa_type_amd_profiling_dispatch_time = GPROF_TYPE(STRUCT, hsa_amd_profiling_dispatch_time_t,
    GPROF_FIELD(hsa_amd_profiling_dispatch_time_t, start, gprof_type_u64),
    GPROF_FIELD(hsa_amd_profiling_dispatch_time_t, end, gprof_type_u64));

const gprof_type gprof_hsa_type_amd_profiling_async_copy_time = GPROF_TYPE(STRUCT, hsa_amd_profiling_async_copy_time_t,
    GPROF_FIELD(hsa_amd_profiling_async_copy_time_t, start, gprof_type_u64),
    GPROF_FIELD(hsa_amd_profiling_async_copy_time_t, end, gprof_type_u64));

const gprof_type gprof_hsa_type_amd_pointer_info = GPROF_TYPE(STRUCT, hsa_amd_pointer_info_t,
    GPROF_FIELD(hsa_amd_pointer_info_t, size, gprof_type_u32),
    GPROF_FIELD(hsa_amd_pointer_info_t, type, gprof_hsa_type_amd_pointer_type),
    GPROF_FIELD(hsa_amd_pointer_info_t, agentBaseAddress, gprof_type_address),
    GPROF_FIELD(hsa_amd_pointer_info_t, hostBaseAddress, gprof_type_address),
    GPROF_FIELD(hsa_amd_pointer_info_t, sizeInBytes, gprof_type_u64),
    GPROF_FIELD(hsa_amd_pointer_info_t, userData, gprof_type_address),
    GPROF_FIELD(hsa_amd_pointer_info_t, agentOwner, gprof_hsa_type_agent),
    GPROF_FIELD(hsa_amd_pointer_info_t, global_flags, gprof_hsa_type_amd_memory_pool_global_flag));

const gprof_type gprof_hsa_type_amd_image_descriptor = GPROF_TYPE(STRUCT, hsa_amd_image_descriptor_t,
    GPROF_FIELD(hsa_amd_image_descriptor_t, version, gprof_type_u32),
    GPROF_FIELD(hsa_amd_image_descriptor_t, deviceID, gprof_type_u32));

const gprof_type gprof_hsa_type_ext_image_format = GPROF_TYPE(STRUCT, hsa_ext_image_format_t,
    GPROF_FIELD(hsa_ext_image_format_t, channel_type, gprof_hsa_type_ext_image_channel_type),
    GPROF_FIELD(hsa_ext_image_format_t, channel_order, gprof_hsa_type_ext_image_channel_order));

const gprof_type gprof_hsa_type_ext_image_descriptor = GPROF_TYPE(STRUCT, hsa_ext_image_descriptor_t,
    GPROF_FIELD(hsa_ext_image_descriptor_t, geometry, gprof_hsa_type_ext_image_geometry),
    GPROF_FIELD(hsa_ext_image_descriptor_t, width, gprof_type_u64),
    GPROF_FIELD(hsa_ext_image_descriptor_t, height, gprof_type_u64),
    GPROF_FIELD(hsa_ext_image_descriptor_t, depth, gprof_type_u64),
    GPROF_FIELD(hsa_ext_image_descriptor_t, array_size, gprof_type_u64),
    GPROF_FIELD(hsa_ext_image_descriptor_t, format, gprof_hsa_type_ext_image_format));

const gprof_type gprof_hsa_type_ext_image_region = GPROF_TYPE(STRUCT, hsa_ext_image_region_t,
    GPROF_FIELD(hsa_ext_image_region_t, offset, gprof_hsa_type_dim3),
    GPROF_FIELD(hsa_ext_image_region_t, range, gprof_hsa_type_dim3));

const gprof_type gprof_hsa_type_ext_image_data_info = GPROF_TYPE(STRUCT, hsa_ext_image_data_info_t,
    GPROF_FIELD(hsa_ext_image_data_info_t, size, gprof_type_u64),
    GPROF_FIELD(hsa_ext_image_data_info_t, alignment, gprof_type_u64));

const gprof_type gprof_hsa_type_ext_sampler_descriptor = GPROF_TYPE(STRUCT, hsa_ext_sampler_descriptor_t,
    GPROF_FIELD(hsa_ext_sampler_descriptor_t, coordinate_mode, gprof_hsa_type_ext_sampler_coordinate_mode),
    GPROF_FIELD(hsa_ext_sampler_descriptor_t, filter_mode, gprof_hsa_type_ext_sampler_filter_mode),
    GPROF_FIELD(hsa_ext_sampler_descriptor_t, address_mode, gprof_hsa_type_ext_sampler_addressing_mode));

static const gprof_type grid_size = GPROF_ARRAY_TYPE(gprof_type_u64, 3 * sizeof(uint64_t));
const gprof_type gprof_hsa_type_ext_control_directives = GPROF_TYPE(STRUCT, hsa_ext_control_directives_t,
    GPROF_FIELD(hsa_ext_control_directives_t, control_directives_mask, gprof_type_address),
    GPROF_FIELD(hsa_ext_control_directives_t, break_exceptions_mask, gprof_type_u16),
    GPROF_FIELD(hsa_ext_control_directives_t, detect_exceptions_mask, gprof_type_u16),
    GPROF_FIELD(hsa_ext_control_directives_t, max_dynamic_group_size, gprof_type_u32),
    GPROF_FIELD(hsa_ext_control_directives_t, max_flat_grid_size, gprof_type_u64),
    GPROF_FIELD(hsa_ext_control_directives_t, max_flat_workgroup_size, gprof_type_u32),
    GPROF_FIELD(hsa_ext_control_directives_t, required_grid_size, grid_size),
    GPROF_FIELD(hsa_ext_control_directives_t, required_workgroup_size, gprof_hsa_type_dim3),
    GPROF_FIELD(hsa_ext_control_directives_t, required_dim, gprof_type_u8));

const gprof_type gprof_hsa_type_ven_amd_aqlprofile_event = GPROF_TYPE(STRUCT, hsa_ven_amd_aqlprofile_event_t,
    GPROF_FIELD(hsa_ven_amd_aqlprofile_event_t, block_name, gprof_hsa_type_ven_amd_aqlprofile_block_name),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_event_t, block_index, gprof_type_u32),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_event_t, counter_id, gprof_type_u32));

const gprof_type gprof_hsa_type_ven_amd_aqlprofile_descriptor = GPROF_TYPE(STRUCT, hsa_ven_amd_aqlprofile_descriptor_t,
    GPROF_FIELD(hsa_ven_amd_aqlprofile_descriptor_t, ptr, gprof_type_address),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_descriptor_t, size, gprof_type_u32));

const gprof_type gprof_hsa_type_ven_amd_aqlprofile_profile = GPROF_TYPE(STRUCT, hsa_ven_amd_aqlprofile_profile_t,
    GPROF_FIELD(hsa_ven_amd_aqlprofile_profile_t, agent, gprof_hsa_type_agent),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_profile_t, type, gprof_hsa_type_ven_amd_aqlprofile_event_type),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_profile_t, events, gprof_type_address),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_profile_t, event_count, gprof_type_u32),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_profile_t, parameters, gprof_type_address),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_profile_t, parameter_count, gprof_type_u32),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_profile_t, output_buffer, gprof_hsa_type_ven_amd_aqlprofile_descriptor),
    GPROF_FIELD(hsa_ven_amd_aqlprofile_profile_t, command_buffer, gprof_hsa_type_ven_amd_aqlprofile_descriptor));

static const gprof_type svm_attribute = GPROF_TYPE(STRUCT, hsa_amd_svm_attribute_pair_t,
    GPROF_FIELD(hsa_amd_svm_attribute_pair_t, attribute, gprof_hsa_type_amd_svm_attribute),
    GPROF_FIELD(hsa_amd_svm_attribute_pair_t, value, gprof_type_u64));

static const gprof_type memory_access = GPROF_TYPE(STRUCT, gprof_hsa_memory_access,
    GPROF_FIELD(gprof_hsa_memory_access, permissions, gprof_hsa_type_access_permission),
    GPROF_FIELD(gprof_hsa_memory_access, agent_handle, gprof_hsa_type_agent));

static const gprof_type segment = GPROF_TYPE(STRUCT, hsa_ven_amd_loader_segment_descriptor_t,
    GPROF_FIELD(hsa_ven_amd_loader_segment_descriptor_t, agent, gprof_hsa_type_agent),
    GPROF_FIELD(hsa_ven_amd_loader_segment_descriptor_t, executable, gprof_hsa_type_executable),
    GPROF_FIELD(hsa_ven_amd_loader_segment_descriptor_t, code_object_storage_type, gprof_hsa_type_ven_amd_loader_code_object_storage_type),
    GPROF_FIELD(hsa_ven_amd_loader_segment_descriptor_t, code_object_storage_base, gprof_type_address),
    GPROF_FIELD(hsa_ven_amd_loader_segment_descriptor_t, code_object_storage_size, gprof_type_u64),
    GPROF_FIELD(hsa_ven_amd_loader_segment_descriptor_t, code_object_storage_offset, gprof_type_u64),
    GPROF_FIELD(hsa_ven_amd_loader_segment_descriptor_t, segment_base, gprof_type_address),
    GPROF_FIELD(hsa_ven_amd_loader_segment_descriptor_t, segment_size, gprof_type_u64));

const gprof_type gprof_hsa_type_agents = GPROF_ARRAY_TYPE(gprof_hsa_type_agent, 0);
const gprof_type gprof_hsa_type_signals = GPROF_ARRAY_TYPE(gprof_hsa_type_signal, 0);
const gprof_type gprof_hsa_type_conditions = GPROF_ARRAY_TYPE(gprof_hsa_type_signal_condition, 0);
const gprof_type gprof_hsa_type_values = GPROF_ARRAY_TYPE(gprof_type_i64, 0);
const gprof_type gprof_hsa_type_svm_attributes = GPROF_ARRAY_TYPE(svm_attribute, 0);
const gprof_type gprof_hsa_type_memory_accesses = GPROF_ARRAY_TYPE(memory_access, 0);
const gprof_type gprof_hsa_type_segments = GPROF_ARRAY_TYPE(segment, 0);
static const gprof_type mask = GPROF_PLAIN_TYPE(BYTES, uint32_t);
const gprof_type gprof_hsa_type_masks = GPROF_ARRAY_TYPE(mask, 0);

/* clang-format on */
