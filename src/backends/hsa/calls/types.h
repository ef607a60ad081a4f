/* The schema types of HSA's parameters and of its *_get_info attributes. */
#ifndef GPROF_HSA_CALLS_TYPES_H
#define GPROF_HSA_CALLS_TYPES_H

#include "backends/hsa/table.h"
#include "core/calls/schema.h"

/* Bits of an attribute's `hint`. */
#define GPROF_HSA_INFO_SIZED (UINT64_C(1) << 32)    /* the low word's attribute counts it */
#define GPROF_HSA_INFO_INDIRECT (UINT64_C(1) << 33) /* a pointer to a text */
#define GPROF_HSA_INFO_MAY_CHANGE \
    (UINT64_C(1) << 34) /* is read only on a runtime that we have tried */
#define GPROF_HSA_INFO_ONE_IF_ZERO (UINT64_C(1) << 35) /* a first word of 0 may be the only one */

/* clang-format off */

/* Constants that ROCm 5.2's headers lack. */
#define LATER(constant, number) {.name = #constant, .value = (number)}
#define LATER_CHOOSES(constant, number, chosen) {.name = #constant, .value = (number), .type = &(chosen)}
#define SPECIAL(constant, chosen, hints) {.name = #constant, .value = (constant), .type = &(chosen), .hint = (hints)}

/* clang-format on */

/* hsa_amd_memory_access_desc_t */
typedef struct gprof_hsa_memory_access {
    hsa_access_permission_t permissions;
    hsa_agent_t agent_handle;
} gprof_hsa_memory_access;

extern GPROF_HIDDEN const gprof_type gprof_hsa_type_access_permission, gprof_hsa_type_agent,
    gprof_hsa_type_agent_info, gprof_hsa_type_agents, gprof_hsa_type_allocation_flags,
    gprof_hsa_type_amd_agent_memory_pool_info, gprof_hsa_type_amd_coherency_type,
    gprof_hsa_type_amd_copy_direction, gprof_hsa_type_amd_image_descriptor,
    gprof_hsa_type_amd_ipc_memory, gprof_hsa_type_amd_memory_pool,
    gprof_hsa_type_amd_memory_pool_global_flag, gprof_hsa_type_amd_memory_pool_info,
    gprof_hsa_type_amd_pointer_info, gprof_hsa_type_amd_pointer_type,
    gprof_hsa_type_amd_profiling_async_copy_time, gprof_hsa_type_amd_profiling_dispatch_time,
    gprof_hsa_type_amd_queue_priority, gprof_hsa_type_amd_signal_attribute,
    gprof_hsa_type_amd_svm_attribute, gprof_hsa_type_cache, gprof_hsa_type_cache_info,
    gprof_hsa_type_callback_data, gprof_hsa_type_code_object, gprof_hsa_type_code_object_info,
    gprof_hsa_type_code_object_reader, gprof_hsa_type_code_object_type, gprof_hsa_type_code_symbol,
    gprof_hsa_type_code_symbol_info, gprof_hsa_type_conditions,
    gprof_hsa_type_default_float_rounding_mode, gprof_hsa_type_dim3,
    gprof_hsa_type_exception_policy, gprof_hsa_type_executable, gprof_hsa_type_executable_info,
    gprof_hsa_type_executable_state, gprof_hsa_type_executable_symbol,
    gprof_hsa_type_executable_symbol_info, gprof_hsa_type_ext_amd_aql_pm4_packet,
    gprof_hsa_type_ext_control_directives, gprof_hsa_type_ext_image,
    gprof_hsa_type_ext_image_capability, gprof_hsa_type_ext_image_channel_order,
    gprof_hsa_type_ext_image_channel_type, gprof_hsa_type_ext_image_data_info,
    gprof_hsa_type_ext_image_data_layout, gprof_hsa_type_ext_image_descriptor,
    gprof_hsa_type_ext_image_format, gprof_hsa_type_ext_image_geometry,
    gprof_hsa_type_ext_image_region, gprof_hsa_type_ext_program, gprof_hsa_type_ext_program_info,
    gprof_hsa_type_ext_sampler, gprof_hsa_type_ext_sampler_addressing_mode,
    gprof_hsa_type_ext_sampler_coordinate_mode, gprof_hsa_type_ext_sampler_descriptor,
    gprof_hsa_type_ext_sampler_filter_mode, gprof_hsa_type_extension, gprof_hsa_type_flush_mode,
    gprof_hsa_type_fp_type, gprof_hsa_type_group_dimensions, gprof_hsa_type_isa,
    gprof_hsa_type_isa_info, gprof_hsa_type_loaded_code_object, gprof_hsa_type_machine_model,
    gprof_hsa_type_masks, gprof_hsa_type_memory_accesses, gprof_hsa_type_memory_type,
    gprof_hsa_type_pitched_ptr, gprof_hsa_type_profile, gprof_hsa_type_queue_feature,
    gprof_hsa_type_queue_info, gprof_hsa_type_queue_type, gprof_hsa_type_region,
    gprof_hsa_type_region_info, gprof_hsa_type_round_method, gprof_hsa_type_sdma_engines,
    gprof_hsa_type_segments, gprof_hsa_type_signal, gprof_hsa_type_signal_condition,
    gprof_hsa_type_signal_group, gprof_hsa_type_signals, gprof_hsa_type_status,
    gprof_hsa_type_svm_attributes, gprof_hsa_type_system_info, gprof_hsa_type_values,
    gprof_hsa_type_ven_amd_aqlprofile_block_name, gprof_hsa_type_ven_amd_aqlprofile_descriptor,
    gprof_hsa_type_ven_amd_aqlprofile_event, gprof_hsa_type_ven_amd_aqlprofile_event_type,
    gprof_hsa_type_ven_amd_aqlprofile_info_type, gprof_hsa_type_ven_amd_aqlprofile_profile,
    gprof_hsa_type_ven_amd_loader_code_object_storage_type,
    gprof_hsa_type_ven_amd_loader_loaded_code_object_info, gprof_hsa_type_wait_state,
    gprof_hsa_type_wavefront, gprof_hsa_type_wavefront_info;

/* By row. */
extern GPROF_HIDDEN gprof_function gprof_hsa_functions[];

#endif
