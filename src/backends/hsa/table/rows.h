/* Every HSA function that gprof wraps, each table in the runtime's own order.
 * Wrappers, names and decoders all come from these rows:
 *
 *     X(name, what it returns, traits, parameters…)
 *
 * parameters.h explains the words. Types that ROCm 5.2's headers lack are given as plain ones. */
#ifndef GPROF_HSA_TABLE_ROWS_H
#define GPROF_HSA_TABLE_ROWS_H

#include "backends/hsa/table/parameters.h"

/* clang-format off */

/* CoreApiTable */
#define GPROF_HSA_CORE_FUNCTIONS(X) \
    X(hsa_init, RETURNS_STATUS, 0, ARG_NONE) \
    X(hsa_shut_down, RETURNS_STATUS, 0, ARG_NONE) \
    X(hsa_system_get_info, RETURNS_STATUS, GPROF_CALL_QUERIES, ARG_INFO(system_info)) \
    X(hsa_system_extension_supported, RETURNS_STATUS, GPROF_CALL_DEPRECATED, \
      ARG_AS(uint16_t, extension, extension), ARG_U16(version_major), ARG_U16(version_minor), \
      ARG_ONE(bool *, result, gprof_type_bool)) \
    X(hsa_system_get_extension_table, RETURNS_STATUS, GPROF_CALL_DEPRECATED, \
      ARG_AS(uint16_t, extension, extension), ARG_U16(version_major), ARG_U16(version_minor), \
      ARG_ADDRESS(void *, table)) \
    X(hsa_iterate_agents, RETURNS_STATUS, 0, \
      ARG_VISITOR(callback, hsa_agent_t, void *), ARG_ADDRESS(void *, data)) \
    X(hsa_agent_get_info, RETURNS_STATUS, GPROF_CALL_QUERIES, ARG_HANDLE(agent, agent), ARG_INFO(agent_info)) \
    X(hsa_queue_create, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_U32(size), ARG_AS(uint32_t, queue_type, type), \
      ARG_CALLBACK(void, callback, hsa_status_t, hsa_queue_t *, void *), \
      ARG_ADDRESS(void *, data), ARG_U32(private_segment_size), ARG_U32(group_segment_size), \
      ARG_NEW_QUEUE) \
    X(hsa_soft_queue_create, RETURNS_STATUS, 0, \
      ARG_HANDLE(region, region), ARG_U32(size), ARG_AS(uint32_t, queue_type, type), \
      ARG_AS(uint32_t, queue_feature, features), ARG_SIGNAL(doorbell_signal), ARG_NEW_QUEUE) \
    X(hsa_queue_destroy, RETURNS_STATUS, 0, ARG_QUEUE(hsa_queue_t *)) \
    X(hsa_queue_inactivate, RETURNS_STATUS, 0, ARG_QUEUE(hsa_queue_t *)) \
    X(hsa_queue_load_read_index_scacquire, RETURNS_U64, GPROF_CALL_POLLS, \
      ARG_QUEUE(const hsa_queue_t *)) \
    X(hsa_queue_load_read_index_relaxed, RETURNS_U64, GPROF_CALL_POLLS, \
      ARG_QUEUE(const hsa_queue_t *)) \
    X(hsa_queue_load_write_index_scacquire, RETURNS_U64, GPROF_CALL_POLLS, \
      ARG_QUEUE(const hsa_queue_t *)) \
    X(hsa_queue_load_write_index_relaxed, RETURNS_U64, GPROF_CALL_POLLS, \
      ARG_QUEUE(const hsa_queue_t *)) \
    X(hsa_queue_store_write_index_relaxed, RETURNS_NOTHING, 0, \
      ARG_QUEUE(const hsa_queue_t *), ARG_U64(value)) \
    X(hsa_queue_store_write_index_screlease, RETURNS_NOTHING, 0, \
      ARG_QUEUE(const hsa_queue_t *), ARG_U64(value)) \
    X(hsa_queue_cas_write_index_scacq_screl, RETURNS_U64, 0, \
      ARG_QUEUE(const hsa_queue_t *), ARG_U64(expected), ARG_U64(value)) \
    X(hsa_queue_cas_write_index_scacquire, RETURNS_U64, 0, \
      ARG_QUEUE(const hsa_queue_t *), ARG_U64(expected), ARG_U64(value)) \
    X(hsa_queue_cas_write_index_relaxed, RETURNS_U64, 0, \
      ARG_QUEUE(const hsa_queue_t *), ARG_U64(expected), ARG_U64(value)) \
    X(hsa_queue_cas_write_index_screlease, RETURNS_U64, 0, \
      ARG_QUEUE(const hsa_queue_t *), ARG_U64(expected), ARG_U64(value)) \
    X(hsa_queue_add_write_index_scacq_screl, RETURNS_U64, 0, \
      ARG_QUEUE(const hsa_queue_t *), ARG_U64(value)) \
    X(hsa_queue_add_write_index_scacquire, RETURNS_U64, 0, \
      ARG_QUEUE(const hsa_queue_t *), ARG_U64(value)) \
    X(hsa_queue_add_write_index_relaxed, RETURNS_U64, 0, \
      ARG_QUEUE(const hsa_queue_t *), ARG_U64(value)) \
    X(hsa_queue_add_write_index_screlease, RETURNS_U64, 0, \
      ARG_QUEUE(const hsa_queue_t *), ARG_U64(value)) \
    X(hsa_queue_store_read_index_relaxed, RETURNS_NOTHING, 0, \
      ARG_QUEUE(const hsa_queue_t *), ARG_U64(value)) \
    X(hsa_queue_store_read_index_screlease, RETURNS_NOTHING, 0, \
      ARG_QUEUE(const hsa_queue_t *), ARG_U64(value)) \
    X(hsa_agent_iterate_regions, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_VISITOR(callback, hsa_region_t, void *), \
      ARG_ADDRESS(void *, data)) \
    X(hsa_region_get_info, RETURNS_STATUS, GPROF_CALL_QUERIES, ARG_HANDLE(region, region), ARG_INFO(region_info)) \
    X(hsa_agent_get_exception_policies, RETURNS_STATUS, GPROF_CALL_DEPRECATED, \
      ARG_HANDLE(agent, agent), ARG_ENUM(profile, profile), \
      ARG_ONE(uint16_t *, mask, gprof_hsa_type_exception_policy)) \
    X(hsa_agent_extension_supported, RETURNS_STATUS, GPROF_CALL_DEPRECATED, \
      ARG_AS(uint16_t, extension, extension), ARG_HANDLE(agent, agent), ARG_U16(version_major), \
      ARG_U16(version_minor), ARG_ONE(bool *, result, gprof_type_bool)) \
    X(hsa_memory_register, RETURNS_STATUS, 0, ARG_ADDRESS(void *, ptr), ARG_U64(size)) \
    X(hsa_memory_deregister, RETURNS_STATUS, 0, ARG_ADDRESS(void *, ptr), ARG_U64(size)) \
    X(hsa_memory_allocate, RETURNS_STATUS, GPROF_CALL_ALLOCATES, \
      ARG_HANDLE(region, region), ARG_U64(size), ARG_OUT_ADDRESS(void **, ptr)) \
    X(hsa_memory_free, RETURNS_STATUS, 0, ARG_ADDRESS(void *, ptr)) \
    X(hsa_memory_copy, RETURNS_STATUS, GPROF_CALL_WAITS, \
      ARG_ADDRESS(void *, dst), ARG_ADDRESS(const void *, src), ARG_U64(size)) \
    X(hsa_memory_assign_agent, RETURNS_STATUS, 0, \
      ARG_ADDRESS(void *, ptr), ARG_HANDLE(agent, agent), ARG_ENUM(access_permission, access)) \
    X(hsa_signal_create, RETURNS_STATUS, 0, \
      ARG_I64(initial_value), ARG_U32(num_consumers), \
      ARG_ARRAY(const hsa_agent_t *, consumers, gprof_hsa_type_agents, num_consumers), \
      ARG_NEW_SIGNAL(signal)) \
    X(hsa_signal_destroy, RETURNS_STATUS, 0, ARG_SIGNAL(signal)) \
    X(hsa_signal_load_relaxed, RETURNS_I64, GPROF_CALL_POLLS, ARG_SIGNAL(signal)) \
    X(hsa_signal_load_scacquire, RETURNS_I64, GPROF_CALL_POLLS, ARG_SIGNAL(signal)) \
    X(hsa_signal_store_relaxed, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_store_screlease, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_wait_relaxed, RETURNS_I64, GPROF_CALL_WAITS | GPROF_CALL_POLLS, \
      ARG_SIGNAL(signal), ARG_ENUM(signal_condition, condition), ARG_I64(compare_value), \
      ARG_U64(timeout_hint), ARG_ENUM(wait_state, wait_state_hint)) \
    X(hsa_signal_wait_scacquire, RETURNS_I64, GPROF_CALL_WAITS | GPROF_CALL_POLLS, \
      ARG_SIGNAL(signal), ARG_ENUM(signal_condition, condition), ARG_I64(compare_value), \
      ARG_U64(timeout_hint), ARG_ENUM(wait_state, wait_state_hint)) \
    X(hsa_signal_and_relaxed, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_and_scacquire, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_and_screlease, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_and_scacq_screl, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_or_relaxed, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_or_scacquire, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_or_screlease, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_or_scacq_screl, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_xor_relaxed, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_xor_scacquire, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_xor_screlease, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_xor_scacq_screl, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_exchange_relaxed, RETURNS_I64, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_exchange_scacquire, RETURNS_I64, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_exchange_screlease, RETURNS_I64, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_exchange_scacq_screl, RETURNS_I64, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_add_relaxed, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_add_scacquire, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_add_screlease, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_add_scacq_screl, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_subtract_relaxed, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_subtract_scacquire, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_subtract_screlease, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_subtract_scacq_screl, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_cas_relaxed, RETURNS_I64, 0, \
      ARG_SIGNAL(signal), ARG_I64(expected), ARG_I64(value)) \
    X(hsa_signal_cas_scacquire, RETURNS_I64, 0, \
      ARG_SIGNAL(signal), ARG_I64(expected), ARG_I64(value)) \
    X(hsa_signal_cas_screlease, RETURNS_I64, 0, \
      ARG_SIGNAL(signal), ARG_I64(expected), ARG_I64(value)) \
    X(hsa_signal_cas_scacq_screl, RETURNS_I64, 0, \
      ARG_SIGNAL(signal), ARG_I64(expected), ARG_I64(value)) \
    X(hsa_isa_from_name, RETURNS_STATUS, 0, ARG_NAME(name), ARG_OUT(isa, isa)) \
    X(hsa_isa_get_info, RETURNS_STATUS, GPROF_CALL_DEPRECATED | GPROF_CALL_QUERIES, \
      ARG_HANDLE(isa, isa), ARG_ATTRIBUTE(isa_info), ARG_U32(index), \
      ARG_SIZED_INFO(isa_info, 2, GPROF_HSA_DRIVER(hsa_isa_get_info_alt)(isa, length_of, &length))) \
    X(hsa_isa_compatible, RETURNS_STATUS, GPROF_CALL_DEPRECATED, \
      ARG_HANDLE(isa, code_object_isa), ARG_HANDLE(isa, agent_isa), \
      ARG_ONE(bool *, result, gprof_type_bool)) \
    X(hsa_code_object_serialize, RETURNS_STATUS, GPROF_CALL_DEPRECATED, \
      ARG_HANDLE(code_object, code_object), \
      ARG_VISITOR(alloc_callback, size_t, hsa_callback_data_t, void **), \
      ARG_HANDLE(callback_data, callback_data), ARG_OPTIONS, \
      ARG_OUT_ADDRESS(void **, serialized_code_object), \
      ARG_ONE(size_t *, serialized_code_object_size, gprof_type_u64)) \
    X(hsa_code_object_deserialize, RETURNS_STATUS, GPROF_CALL_DEPRECATED, \
      ARG_ADDRESS(void *, serialized_code_object), ARG_U64(serialized_code_object_size), \
      ARG_OPTIONS, ARG_OUT(code_object, code_object)) \
    X(hsa_code_object_destroy, RETURNS_STATUS, GPROF_CALL_DEPRECATED, \
      ARG_HANDLE(code_object, code_object)) \
    X(hsa_code_object_get_info, RETURNS_STATUS, GPROF_CALL_DEPRECATED | GPROF_CALL_QUERIES, \
      ARG_HANDLE(code_object, code_object), ARG_INFO(code_object_info)) \
    X(hsa_code_object_get_symbol, RETURNS_STATUS, GPROF_CALL_DEPRECATED, \
      ARG_HANDLE(code_object, code_object), ARG_NAME(symbol_name), ARG_OUT(code_symbol, symbol)) \
    X(hsa_code_symbol_get_info, RETURNS_STATUS, GPROF_CALL_DEPRECATED | GPROF_CALL_QUERIES, \
      ARG_HANDLE(code_symbol, code_symbol), \
      ARG_INFO_FROM(code_symbol_info, hsa_code_symbol_get_info, code_symbol)) \
    X(hsa_code_object_iterate_symbols, RETURNS_STATUS, GPROF_CALL_DEPRECATED, \
      ARG_HANDLE(code_object, code_object), \
      ARG_VISITOR(callback, hsa_code_object_t, hsa_code_symbol_t, void *), \
      ARG_ADDRESS(void *, data)) \
    X(hsa_executable_create, RETURNS_STATUS, GPROF_CALL_DEPRECATED, \
      ARG_ENUM(profile, profile), ARG_ENUM(executable_state, executable_state), ARG_OPTIONS, \
      ARG_NEW_EXECUTABLE(executable)) \
    X(hsa_executable_destroy, RETURNS_STATUS, 0, ARG_EXECUTABLE(executable)) \
    X(hsa_executable_load_code_object, RETURNS_STATUS, GPROF_CALL_BUILDS | GPROF_CALL_DEPRECATED, \
      ARG_EXECUTABLE(executable), ARG_HANDLE(agent, agent), ARG_HANDLE(code_object, code_object), \
      ARG_OPTIONS) \
    X(hsa_executable_freeze, RETURNS_STATUS, GPROF_CALL_BUILDS, \
      ARG_EXECUTABLE(executable), ARG_OPTIONS) \
    X(hsa_executable_get_info, RETURNS_STATUS, GPROF_CALL_QUERIES, \
      ARG_EXECUTABLE(executable), ARG_INFO(executable_info)) \
    X(hsa_executable_global_variable_define, RETURNS_STATUS, 0, \
      ARG_EXECUTABLE(executable), ARG_NAME(variable_name), ARG_ADDRESS(void *, address)) \
    X(hsa_executable_agent_global_variable_define, RETURNS_STATUS, 0, \
      ARG_EXECUTABLE(executable), ARG_HANDLE(agent, agent), ARG_NAME(variable_name), \
      ARG_ADDRESS(void *, address)) \
    X(hsa_executable_readonly_variable_define, RETURNS_STATUS, 0, \
      ARG_EXECUTABLE(executable), ARG_HANDLE(agent, agent), ARG_NAME(variable_name), \
      ARG_ADDRESS(void *, address)) \
    X(hsa_executable_validate, RETURNS_STATUS, 0, \
      ARG_EXECUTABLE(executable), ARG_ONE(uint32_t *, result, gprof_type_u32)) \
    X(hsa_executable_get_symbol, RETURNS_STATUS, GPROF_CALL_DEPRECATED, \
      ARG_EXECUTABLE(executable), ARG_NAME(module_name), ARG_NAME(symbol_name), \
      ARG_HANDLE(agent, agent), ARG_I32(call_convention), ARG_OUT(executable_symbol, symbol)) \
    X(hsa_executable_symbol_get_info, RETURNS_STATUS, GPROF_CALL_QUERIES, \
      ARG_HANDLE(executable_symbol, executable_symbol), \
      ARG_INFO_FROM(executable_symbol_info, hsa_executable_symbol_get_info, executable_symbol)) \
    X(hsa_executable_iterate_symbols, RETURNS_STATUS, GPROF_CALL_DEPRECATED, \
      ARG_EXECUTABLE(executable), \
      ARG_VISITOR(callback, hsa_executable_t, hsa_executable_symbol_t, void *), \
      ARG_ADDRESS(void *, data)) \
    X(hsa_status_string, RETURNS_STATUS, 0, \
      ARG_ENUM(status, status), ARG_OUT_TEXT(status_string)) \
    X(hsa_extension_get_name, RETURNS_STATUS, 0, \
      ARG_AS(uint16_t, extension, extension), ARG_OUT_TEXT(name)) \
    X(hsa_system_major_extension_supported, RETURNS_STATUS, 0, \
      ARG_AS(uint16_t, extension, extension), ARG_U16(version_major), \
      ARG_POINTER(uint16_t *, version_minor, gprof_type_u16, gprof_capture_bytes(&call, slot, \
          version_minor, sizeof(uint16_t), ok && *result)), \
      ARG_ONE(bool *, result, gprof_type_bool)) \
    X(hsa_system_get_major_extension_table, RETURNS_STATUS, 0, \
      ARG_AS(uint16_t, extension, extension), ARG_U16(version_major), ARG_U64(table_length), \
      ARG_ADDRESS(void *, table)) \
    X(hsa_agent_major_extension_supported, RETURNS_STATUS, 0, \
      ARG_AS(uint16_t, extension, extension), ARG_HANDLE(agent, agent), ARG_U16(version_major), \
      ARG_POINTER(uint16_t *, version_minor, gprof_type_u16, gprof_capture_bytes(&call, slot, \
          version_minor, sizeof(uint16_t), ok && *result)), \
      ARG_ONE(bool *, result, gprof_type_bool)) \
    X(hsa_cache_get_info, RETURNS_STATUS, GPROF_CALL_QUERIES, ARG_HANDLE(cache, cache), ARG_INFO(cache_info)) \
    X(hsa_agent_iterate_caches, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_VISITOR(callback, hsa_cache_t, void *), \
      ARG_ADDRESS(void *, data)) \
    X(hsa_signal_silent_store_relaxed, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_silent_store_screlease, RETURNS_NOTHING, 0, ARG_SIGNAL(signal), ARG_I64(value)) \
    X(hsa_signal_group_create, RETURNS_STATUS, 0, \
      ARG_U32(num_signals), \
      ARG_ARRAY(const hsa_signal_t *, signals, gprof_hsa_type_signals, num_signals), \
      ARG_U32(num_consumers), \
      ARG_ARRAY(const hsa_agent_t *, consumers, gprof_hsa_type_agents, num_consumers), \
      ARG_OUT(signal_group, signal_group)) \
    X(hsa_signal_group_destroy, RETURNS_STATUS, 0, ARG_HANDLE(signal_group, signal_group)) \
    X(hsa_signal_group_wait_any_scacquire, RETURNS_STATUS, GPROF_CALL_WAITS, \
      ARG_HANDLE(signal_group, signal_group), \
      ARG_ADDRESS(const hsa_signal_condition_t *, conditions), \
      ARG_ADDRESS(const hsa_signal_value_t *, compare_values), \
      ARG_ENUM(wait_state, wait_state_hint), ARG_NEW_SIGNAL(signal), \
      ARG_ONE(hsa_signal_value_t *, value, gprof_type_i64)) \
    X(hsa_signal_group_wait_any_relaxed, RETURNS_STATUS, GPROF_CALL_WAITS, \
      ARG_HANDLE(signal_group, signal_group), \
      ARG_ADDRESS(const hsa_signal_condition_t *, conditions), \
      ARG_ADDRESS(const hsa_signal_value_t *, compare_values), \
      ARG_ENUM(wait_state, wait_state_hint), ARG_NEW_SIGNAL(signal), \
      ARG_ONE(hsa_signal_value_t *, value, gprof_type_i64)) \
    X(hsa_agent_iterate_isas, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_VISITOR(callback, hsa_isa_t, void *), \
      ARG_ADDRESS(void *, data)) \
    X(hsa_isa_get_info_alt, RETURNS_STATUS, 0, \
      ARG_HANDLE(isa, isa), ARG_INFO_FROM(isa_info, hsa_isa_get_info_alt, isa)) \
    X(hsa_isa_get_exception_policies, RETURNS_STATUS, 0, \
      ARG_HANDLE(isa, isa), ARG_ENUM(profile, profile), \
      ARG_ONE(uint16_t *, mask, gprof_hsa_type_exception_policy)) \
    X(hsa_isa_get_round_method, RETURNS_STATUS, 0, \
      ARG_HANDLE(isa, isa), ARG_ENUM(fp_type, fp_type), ARG_ENUM(flush_mode, flush_mode), \
      ARG_OUT(round_method, round_method)) \
    X(hsa_wavefront_get_info, RETURNS_STATUS, GPROF_CALL_QUERIES, \
      ARG_HANDLE(wavefront, wavefront), ARG_INFO(wavefront_info)) \
    X(hsa_isa_iterate_wavefronts, RETURNS_STATUS, 0, \
      ARG_HANDLE(isa, isa), ARG_VISITOR(callback, hsa_wavefront_t, void *), \
      ARG_ADDRESS(void *, data)) \
    X(hsa_code_object_get_symbol_from_name, RETURNS_STATUS, GPROF_CALL_DEPRECATED, \
      ARG_HANDLE(code_object, code_object), ARG_NAME(module_name), ARG_NAME(symbol_name), \
      ARG_OUT(code_symbol, symbol)) \
    X(hsa_code_object_reader_create_from_file, RETURNS_STATUS, 0, \
      ARG_I32(file), ARG_OUT(code_object_reader, code_object_reader)) \
    X(hsa_code_object_reader_create_from_memory, RETURNS_STATUS, 0, \
      ARG_ADDRESS(const void *, code_object), ARG_U64(size), \
      ARG_OUT(code_object_reader, code_object_reader)) \
    X(hsa_code_object_reader_destroy, RETURNS_STATUS, 0, \
      ARG_HANDLE(code_object_reader, code_object_reader)) \
    X(hsa_executable_create_alt, RETURNS_STATUS, 0, \
      ARG_ENUM(profile, profile), \
      ARG_ENUM(default_float_rounding_mode, default_float_rounding_mode), ARG_OPTIONS, \
      ARG_NEW_EXECUTABLE(executable)) \
    X(hsa_executable_load_program_code_object, RETURNS_STATUS, GPROF_CALL_BUILDS, \
      ARG_EXECUTABLE(executable), ARG_HANDLE(code_object_reader, code_object_reader), ARG_OPTIONS, \
      ARG_OUT(loaded_code_object, loaded_code_object)) \
    X(hsa_executable_load_agent_code_object, RETURNS_STATUS, GPROF_CALL_BUILDS, \
      ARG_EXECUTABLE(executable), ARG_HANDLE(agent, agent), \
      ARG_HANDLE(code_object_reader, code_object_reader), ARG_OPTIONS, \
      ARG_OUT(loaded_code_object, loaded_code_object)) \
    X(hsa_executable_validate_alt, RETURNS_STATUS, 0, \
      ARG_EXECUTABLE(executable), ARG_OPTIONS, ARG_ONE(uint32_t *, result, gprof_type_u32)) \
    X(hsa_executable_get_symbol_by_name, RETURNS_STATUS, 0, \
      ARG_EXECUTABLE(executable), ARG_NAME(symbol_name), ARG_IN(agent, agent), \
      ARG_OUT(executable_symbol, symbol)) \
    X(hsa_executable_iterate_agent_symbols, RETURNS_STATUS, 0, \
      ARG_EXECUTABLE(executable), ARG_HANDLE(agent, agent), \
      ARG_VISITOR(callback, hsa_executable_t, hsa_agent_t, hsa_executable_symbol_t, void *), \
      ARG_ADDRESS(void *, data)) \
    X(hsa_executable_iterate_program_symbols, RETURNS_STATUS, 0, \
      ARG_EXECUTABLE(executable), \
      ARG_VISITOR(callback, hsa_executable_t, hsa_executable_symbol_t, void *), \
      ARG_ADDRESS(void *, data))

/* AmdExtTable. Older ones lack rows in the middle: see table.c. */
#define GPROF_HSA_AMD_FUNCTIONS(X) \
    X(hsa_amd_coherency_get_type, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_OUT(amd_coherency_type, type)) \
    X(hsa_amd_coherency_set_type, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_ENUM(amd_coherency_type, type)) \
    X(hsa_amd_profiling_set_profiler_enabled, RETURNS_STATUS, 0, \
      ARG_QUEUE(hsa_queue_t *), ARG_I32(enable)) \
    X(hsa_amd_profiling_async_copy_enable, RETURNS_STATUS, 0, ARG_BOOL(enable)) \
    X(hsa_amd_profiling_get_dispatch_time, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_SIGNAL(signal), ARG_OUT(amd_profiling_dispatch_time, time)) \
    X(hsa_amd_profiling_get_async_copy_time, RETURNS_STATUS, 0, \
      ARG_SIGNAL(signal), ARG_OUT(amd_profiling_async_copy_time, time)) \
    X(hsa_amd_profiling_convert_tick_to_system_domain, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_U64(agent_tick), \
      ARG_ONE(uint64_t *, system_tick, gprof_type_u64)) \
    X(hsa_amd_signal_async_handler, RETURNS_STATUS, 0, \
      ARG_SIGNAL(signal), ARG_ENUM(signal_condition, cond), ARG_I64(value), \
      ARG_ADDRESS(hsa_amd_signal_handler, handler), ARG_ADDRESS(void *, arg)) \
    X(hsa_amd_async_function, RETURNS_STATUS, 0, \
      ARG_CALLBACK(void, callback, void *), ARG_ADDRESS(void *, arg)) \
    X(hsa_amd_signal_wait_any, RETURNS_U32, GPROF_CALL_WAITS | GPROF_CALL_POLLS, \
      ARG_U32(signal_count), \
      ARG_ARRAY(hsa_signal_t *, signals, gprof_hsa_type_signals, signal_count), \
      ARG_ARRAY(hsa_signal_condition_t *, conds, gprof_hsa_type_conditions, signal_count), \
      ARG_ARRAY(hsa_signal_value_t *, values, gprof_hsa_type_values, signal_count), \
      ARG_U64(timeout_hint), ARG_ENUM(wait_state, wait_hint), \
      ARG_POINTER(hsa_signal_value_t *, satisfying_value, gprof_type_i64, \
          gprof_capture_bytes(&call, slot, satisfying_value, sizeof(int64_t), returned < \
          signal_count))) \
    X(hsa_amd_queue_cu_set_mask, RETURNS_STATUS, 0, \
      ARG_QUEUE(const hsa_queue_t *), ARG_U32(num_cu_mask_count), \
      ARG_ARRAY(const uint32_t *, cu_mask, gprof_hsa_type_masks, num_cu_mask_count / 32)) \
    X(hsa_amd_memory_pool_get_info, RETURNS_STATUS, GPROF_CALL_QUERIES, \
      ARG_HANDLE(amd_memory_pool, memory_pool), ARG_INFO(amd_memory_pool_info)) \
    X(hsa_amd_agent_iterate_memory_pools, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_VISITOR(callback, hsa_amd_memory_pool_t, void *), \
      ARG_ADDRESS(void *, data)) \
    X(hsa_amd_memory_pool_allocate, RETURNS_STATUS, GPROF_CALL_ALLOCATES, \
      ARG_HANDLE(amd_memory_pool, memory_pool), ARG_U64(size), \
      ARG_AS(uint32_t, allocation_flags, flags), ARG_OUT_ADDRESS(void **, ptr)) \
    X(hsa_amd_memory_pool_free, RETURNS_STATUS, 0, ARG_ADDRESS(void *, ptr)) \
    X(hsa_amd_memory_async_copy, RETURNS_STATUS, GPROF_CALL_ENQUEUES, \
      ARG_ADDRESS(void *, dst), ARG_HANDLE(agent, dst_agent), ARG_ADDRESS(const void *, src), \
      ARG_HANDLE(agent, src_agent), ARG_U64(size), ARG_U32(num_dep_signals), \
      ARG_ARRAY(const hsa_signal_t *, dep_signals, gprof_hsa_type_signals, num_dep_signals), \
      ARG_SIGNAL(completion_signal)) \
    X(hsa_amd_memory_async_copy_on_engine, RETURNS_STATUS, GPROF_CALL_ENQUEUES, \
      ARG_ADDRESS(void *, dst), ARG_HANDLE(agent, dst_agent), ARG_ADDRESS(const void *, src), \
      ARG_HANDLE(agent, src_agent), ARG_U64(size), ARG_U32(num_dep_signals), \
      ARG_ARRAY(const hsa_signal_t *, dep_signals, gprof_hsa_type_signals, num_dep_signals), \
      ARG_SIGNAL(completion_signal), ARG_AS(uint32_t, sdma_engines, engine_id), \
      ARG_BOOL(force_copy_on_sdma)) \
    X(hsa_amd_memory_copy_engine_status, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, dst_agent), ARG_HANDLE(agent, src_agent), \
      ARG_ONE(uint32_t *, engine_ids_mask, gprof_hsa_type_sdma_engines)) \
    X(hsa_amd_agent_memory_pool_get_info, RETURNS_STATUS, GPROF_CALL_QUERIES, \
      ARG_HANDLE(agent, agent), ARG_HANDLE(amd_memory_pool, memory_pool), \
      ARG_INFO_FROM(amd_agent_memory_pool_info, hsa_amd_agent_memory_pool_get_info, agent, \
          memory_pool)) \
    X(hsa_amd_agents_allow_access, RETURNS_STATUS, 0, \
      ARG_U32(num_agents), \
      ARG_ARRAY(const hsa_agent_t *, agents, gprof_hsa_type_agents, num_agents), \
      ARG_ADDRESS(const uint32_t *, flags), ARG_ADDRESS(const void *, ptr)) \
    X(hsa_amd_memory_pool_can_migrate, RETURNS_STATUS, 0, \
      ARG_HANDLE(amd_memory_pool, src_memory_pool), ARG_HANDLE(amd_memory_pool, dst_memory_pool), \
      ARG_ONE(bool *, result, gprof_type_bool)) \
    X(hsa_amd_memory_migrate, RETURNS_STATUS, 0, \
      ARG_ADDRESS(const void *, ptr), ARG_HANDLE(amd_memory_pool, memory_pool), ARG_U32(flags)) \
    X(hsa_amd_memory_lock, RETURNS_STATUS, GPROF_CALL_ALLOCATES, \
      ARG_ADDRESS(void *, host_ptr), ARG_U64(size), \
      ARG_ARRAY(hsa_agent_t *, agents, gprof_hsa_type_agents, GPROF_MAX(num_agent, 0)), \
      ARG_I32(num_agent), ARG_OUT_ADDRESS(void **, agent_ptr)) \
    X(hsa_amd_memory_unlock, RETURNS_STATUS, 0, ARG_ADDRESS(void *, host_ptr)) \
    X(hsa_amd_memory_fill, RETURNS_STATUS, GPROF_CALL_WAITS, \
      ARG_ADDRESS(void *, ptr), ARG_U32(value), ARG_U64(count)) \
    X(hsa_amd_interop_map_buffer, RETURNS_STATUS, 0, \
      ARG_U32(num_agents), ARG_ARRAY(hsa_agent_t *, agents, gprof_hsa_type_agents, num_agents), \
      ARG_I32(interop_handle), ARG_U32(flags), ARG_ONE(size_t *, size, gprof_type_u64), \
      ARG_OUT_ADDRESS(void **, ptr), ARG_ONE(size_t *, metadata_size, gprof_type_u64), \
      ARG_OUT_ADDRESS(const void **, metadata)) \
    X(hsa_amd_interop_unmap_buffer, RETURNS_STATUS, 0, ARG_ADDRESS(void *, ptr)) \
    X(hsa_amd_image_create, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_IN(ext_image_descriptor, image_descriptor), \
      ARG_IN(amd_image_descriptor, image_layout), ARG_ADDRESS(const void *, image_data), \
      ARG_ENUM(access_permission, access_permission), ARG_OUT(ext_image, image)) \
    X(hsa_amd_pointer_info, RETURNS_STATUS, 0, \
      ARG_ADDRESS(const void *, ptr), \
      ARG_POINTER(hsa_amd_pointer_info_t *, info, gprof_hsa_type_amd_pointer_info, \
          capture_pointer_info(&call, slot, info, ok)), ARG_CALLBACK(void *, alloc, size_t), \
      ARG_POINTER(uint32_t *, num_agents_accessible, gprof_type_u32, \
          gprof_capture_bytes(&call, slot, num_agents_accessible, sizeof(uint32_t), ok && alloc \
          && accessible)), ARG_ADDRESS(hsa_agent_t **, accessible)) \
    X(hsa_amd_pointer_info_set_userdata, RETURNS_STATUS, 0, \
      ARG_ADDRESS(const void *, ptr), ARG_ADDRESS(void *, userdata)) \
    X(hsa_amd_ipc_memory_create, RETURNS_STATUS, 0, \
      ARG_ADDRESS(void *, ptr), ARG_U64(len), ARG_OUT(amd_ipc_memory, handle)) \
    X(hsa_amd_ipc_memory_attach, RETURNS_STATUS, 0, \
      ARG_IN(amd_ipc_memory, handle), ARG_U64(len), ARG_U32(num_agents), \
      ARG_ARRAY(const hsa_agent_t *, mapping_agents, gprof_hsa_type_agents, num_agents), \
      ARG_OUT_ADDRESS(void **, mapped_ptr)) \
    X(hsa_amd_ipc_memory_detach, RETURNS_STATUS, 0, ARG_ADDRESS(void *, mapped_ptr)) \
    X(hsa_amd_signal_create, RETURNS_STATUS, 0, \
      ARG_I64(initial_value), ARG_U32(num_consumers), \
      ARG_ARRAY(const hsa_agent_t *, consumers, gprof_hsa_type_agents, num_consumers), \
      ARG_AS(uint64_t, amd_signal_attribute, attributes), ARG_NEW_SIGNAL(signal)) \
    X(hsa_amd_ipc_signal_create, RETURNS_STATUS, 0, \
      ARG_SIGNAL(signal), ARG_OUT(amd_ipc_memory, handle)) \
    X(hsa_amd_ipc_signal_attach, RETURNS_STATUS, 0, \
      ARG_IN(amd_ipc_memory, handle), ARG_NEW_SIGNAL(signal)) \
    X(hsa_amd_register_system_event_handler, RETURNS_STATUS, 0, \
      ARG_ADDRESS(hsa_amd_system_event_callback_t, callback), ARG_ADDRESS(void *, data)) \
    X(hsa_amd_queue_intercept_create, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent_handle), ARG_U32(size), ARG_AS(uint32_t, queue_type, type), \
      ARG_CALLBACK(void, callback, hsa_status_t, hsa_queue_t *, void *), \
      ARG_ADDRESS(void *, data), ARG_U32(private_segment_size), ARG_U32(group_segment_size), \
      ARG_NEW_QUEUE) \
    X(hsa_amd_queue_intercept_register, RETURNS_STATUS, 0, \
      ARG_QUEUE(hsa_queue_t *), ARG_ADDRESS(gprof_hsa_packet_handler, callback), \
      ARG_ADDRESS(void *, user_data)) \
    X(hsa_amd_queue_set_priority, RETURNS_STATUS, 0, \
      ARG_QUEUE(hsa_queue_t *), ARG_ENUM(amd_queue_priority, priority)) \
    X(hsa_amd_memory_async_copy_rect, RETURNS_STATUS, GPROF_CALL_ENQUEUES, \
      ARG_IN(pitched_ptr, dst), ARG_IN(dim3, dst_offset), ARG_IN(pitched_ptr, src), \
      ARG_IN(dim3, src_offset), ARG_IN(dim3, range), ARG_HANDLE(agent, copy_agent), \
      ARG_ENUM(amd_copy_direction, dir), ARG_U32(num_dep_signals), \
      ARG_ARRAY(const hsa_signal_t *, dep_signals, gprof_hsa_type_signals, num_dep_signals), \
      ARG_SIGNAL(completion_signal)) \
    X(hsa_amd_runtime_queue_create_register, RETURNS_STATUS, 0, \
      ARG_CALLBACK(void, callback, const hsa_queue_t *, hsa_agent_t, void *), \
      ARG_ADDRESS(void *, user_data)) \
    X(hsa_amd_memory_lock_to_pool, RETURNS_STATUS, GPROF_CALL_ALLOCATES, \
      ARG_ADDRESS(void *, host_ptr), ARG_U64(size), \
      ARG_ARRAY(hsa_agent_t *, agents, gprof_hsa_type_agents, GPROF_MAX(num_agent, 0)), \
      ARG_I32(num_agent), ARG_HANDLE(amd_memory_pool, pool), ARG_U32(flags), \
      ARG_OUT_ADDRESS(void **, agent_ptr)) \
    X(hsa_amd_register_deallocation_callback, RETURNS_STATUS, 0, \
      ARG_ADDRESS(void *, ptr), ARG_ADDRESS(hsa_amd_deallocation_callback_t, callback), \
      ARG_ADDRESS(void *, user_data)) \
    X(hsa_amd_deregister_deallocation_callback, RETURNS_STATUS, 0, \
      ARG_ADDRESS(void *, ptr), ARG_ADDRESS(hsa_amd_deallocation_callback_t, callback)) \
    X(hsa_amd_signal_value_pointer, RETURNS_STATUS, 0, \
      ARG_SIGNAL(signal), ARG_OUT_ADDRESS(volatile hsa_signal_value_t **, value_ptr)) \
    X(hsa_amd_svm_attributes_set, RETURNS_STATUS, 0, \
      ARG_ADDRESS(void *, ptr), ARG_U64(size), \
      ARG_ARRAY(hsa_amd_svm_attribute_pair_t *, attribute_list, gprof_hsa_type_svm_attributes, \
          attribute_count), ARG_U64(attribute_count)) \
    X(hsa_amd_svm_attributes_get, RETURNS_STATUS, 0, \
      ARG_ADDRESS(void *, ptr), ARG_U64(size), \
      ARG_ARRAY(hsa_amd_svm_attribute_pair_t *, attribute_list, gprof_hsa_type_svm_attributes, \
          attribute_count), ARG_U64(attribute_count)) \
    X(hsa_amd_svm_prefetch_async, RETURNS_STATUS, GPROF_CALL_ENQUEUES, \
      ARG_ADDRESS(void *, ptr), ARG_U64(size), ARG_HANDLE(agent, agent), ARG_U32(num_dep_signals), \
      ARG_ARRAY(const hsa_signal_t *, dep_signals, gprof_hsa_type_signals, num_dep_signals), \
      ARG_SIGNAL(completion_signal)) \
    X(hsa_amd_spm_acquire, RETURNS_STATUS, 0, ARG_HANDLE(agent, preferred_agent)) \
    X(hsa_amd_spm_release, RETURNS_STATUS, 0, ARG_HANDLE(agent, preferred_agent)) \
    X(hsa_amd_spm_set_dest_buffer, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, preferred_agent), ARG_U64(size_in_bytes), \
      ARG_ONE(uint32_t *, timeout, gprof_type_u32), \
      ARG_ONE(uint32_t *, size_copied, gprof_type_u32), ARG_ADDRESS(void *, dest), \
      ARG_ONE(bool *, is_data_loss, gprof_type_bool)) \
    X(hsa_amd_queue_cu_get_mask, RETURNS_STATUS, 0, \
      ARG_QUEUE(const hsa_queue_t *), ARG_U32(num_cu_mask_count), \
      ARG_ARRAY(uint32_t *, cu_mask, gprof_hsa_type_masks, num_cu_mask_count / 32)) \
    X(hsa_amd_portable_export_dmabuf, RETURNS_STATUS, 0, \
      ARG_ADDRESS(const void *, ptr), ARG_U64(size), ARG_ONE(int *, dmabuf, gprof_type_i32), \
      ARG_ONE(uint64_t *, offset, gprof_type_u64)) \
    X(hsa_amd_portable_close_dmabuf, RETURNS_STATUS, 0, ARG_I32(dmabuf)) \
    X(hsa_amd_vmem_address_reserve, RETURNS_STATUS, 0, \
      ARG_OUT_ADDRESS(void **, va), ARG_U64(size), ARG_U64(address), ARG_U64(flags)) \
    X(hsa_amd_vmem_address_free, RETURNS_STATUS, 0, ARG_ADDRESS(void *, va), ARG_U64(size)) \
    X(hsa_amd_vmem_handle_create, RETURNS_STATUS, GPROF_CALL_ALLOCATES, \
      ARG_HANDLE(amd_memory_pool, pool), ARG_U64(size), ARG_AS(uint32_t, memory_type, type), \
      ARG_U64(flags), ARG_OUT_ADDRESS(uint64_t *, memory_handle)) \
    X(hsa_amd_vmem_handle_release, RETURNS_STATUS, 0, ARG_ADDRESS(uint64_t, memory_handle)) \
    X(hsa_amd_vmem_map, RETURNS_STATUS, 0, \
      ARG_ADDRESS(void *, va), ARG_U64(size), ARG_U64(in_offset), \
      ARG_ADDRESS(uint64_t, memory_handle), ARG_U64(flags)) \
    X(hsa_amd_vmem_unmap, RETURNS_STATUS, 0, ARG_ADDRESS(void *, va), ARG_U64(size)) \
    X(hsa_amd_vmem_set_access, RETURNS_STATUS, 0, \
      ARG_ADDRESS(void *, va), ARG_U64(size), \
      ARG_BYTES(const void *, desc, gprof_hsa_type_memory_accesses, desc_cnt * \
          sizeof(gprof_hsa_memory_access)), ARG_U64(desc_cnt)) \
    X(hsa_amd_vmem_get_access, RETURNS_STATUS, 0, \
      ARG_ADDRESS(void *, va), ARG_OUT(access_permission, perms), ARG_HANDLE(agent, agent_handle)) \
    X(hsa_amd_vmem_export_shareable_handle, RETURNS_STATUS, 0, \
      ARG_ONE(int *, dmabuf_fd, gprof_type_i32), ARG_ADDRESS(uint64_t, handle), ARG_U64(flags)) \
    X(hsa_amd_vmem_import_shareable_handle, RETURNS_STATUS, 0, \
      ARG_I32(dmabuf_fd), ARG_OUT_ADDRESS(uint64_t *, handle)) \
    X(hsa_amd_vmem_retain_alloc_handle, RETURNS_STATUS, 0, \
      ARG_OUT_ADDRESS(uint64_t *, memory_handle), ARG_ADDRESS(void *, addr)) \
    X(hsa_amd_vmem_get_alloc_properties_from_handle, RETURNS_STATUS, 0, \
      ARG_ADDRESS(uint64_t, memory_handle), ARG_OUT(amd_memory_pool, pool), \
      ARG_ONE(uint32_t *, type, gprof_hsa_type_memory_type)) \
    X(hsa_amd_agent_set_async_scratch_limit, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_U64(threshold)) \
    X(hsa_amd_queue_get_info, RETURNS_STATUS, GPROF_CALL_QUERIES, \
      ARG_QUEUE(hsa_queue_t *), ARG_AS(uint32_t, queue_info, attribute), \
      ARG_SIZED_INFO(queue_info, 1, HSA_STATUS_ERROR)) \
    X(hsa_amd_vmem_address_reserve_align, RETURNS_STATUS, 0, \
      ARG_OUT_ADDRESS(void **, va), ARG_U64(size), ARG_U64(address), ARG_U64(alignment), \
      ARG_U64(flags)) \
    X(hsa_amd_enable_logging, RETURNS_STATUS, 0, \
      ARG_ARRAY(uint8_t *, flags, gprof_type_bytes, 8), ARG_ADDRESS(void *, file)) \
    X(hsa_amd_signal_wait_all, RETURNS_U32, GPROF_CALL_WAITS | GPROF_CALL_POLLS, \
      ARG_U32(signal_count), ARG_ADDRESS(hsa_signal_t *, signals), \
      ARG_ADDRESS(hsa_signal_condition_t *, conds), ARG_ADDRESS(hsa_signal_value_t *, values), \
      ARG_U64(timeout_hint), ARG_ENUM(wait_state, wait_hint), \
      ARG_ADDRESS(hsa_signal_value_t *, satisfying_values)) \
    X(hsa_amd_memory_get_preferred_copy_engine, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, dst_agent), ARG_HANDLE(agent, src_agent), \
      ARG_ONE(uint32_t *, recommended_ids_mask, gprof_type_u32)) \
    X(hsa_amd_portable_export_dmabuf_v2, RETURNS_STATUS, 0, \
      ARG_ADDRESS(const void *, ptr), ARG_U64(size), ARG_ONE(int *, dmabuf, gprof_type_i32), \
      ARG_ONE(uint64_t *, offset, gprof_type_u64), ARG_U64(flags)) \
    X(hsa_amd_ais_file_write, RETURNS_STATUS, 0, \
      ARG_ADDRESS(uint64_t, handle), ARG_ADDRESS(void *, devicePtr), ARG_U64(size), \
      ARG_I64(file_offset), ARG_ONE(uint64_t *, size_copied, gprof_type_u64), \
      ARG_ONE(int32_t *, status, gprof_type_i32)) \
    X(hsa_amd_ais_file_read, RETURNS_STATUS, 0, \
      ARG_ADDRESS(uint64_t, handle), ARG_ADDRESS(void *, devicePtr), ARG_U64(size), \
      ARG_I64(file_offset), ARG_ONE(uint64_t *, size_copied, gprof_type_u64), \
      ARG_ONE(int32_t *, status, gprof_type_i32)) \
    X(hsa_amd_counted_queue_acquire, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_AS(uint32_t, queue_type, type), ARG_U32(priority), \
      ARG_CALLBACK(void, callback, hsa_status_t, hsa_queue_t *, void *), \
      ARG_ADDRESS(void *, data), ARG_U64(flags), ARG_NEW_QUEUE) \
    X(hsa_amd_counted_queue_release, RETURNS_STATUS, 0, ARG_QUEUE(hsa_queue_t *)) \
    X(hsa_amd_memory_async_batch_copy, RETURNS_STATUS, GPROF_CALL_ENQUEUES, \
      ARG_ADDRESS(const gprof_hsa_copy_descriptor *, copy_ops), ARG_U32(num_copy_ops), \
      ARG_U32(num_dep_signals), ARG_ADDRESS(const hsa_signal_t *, dep_signals)) \
    X(hsa_amd_agent_preload, RETURNS_STATUS, 0, ARG_HANDLE(agent, agent), ARG_U64(flags)) \
    X(hsa_amd_svm_discard_batch_async, RETURNS_STATUS, 0, \
      ARG_ADDRESS(void **, ptrs), ARG_ADDRESS(size_t *, sizes), ARG_U32(count), \
      ARG_U32(num_dep_signals), ARG_ADDRESS(const hsa_signal_t *, dep_signals), \
      ARG_SIGNAL(completion_signal)) \
    X(hsa_amd_signal_get_event_id, RETURNS_STATUS, 0, \
      ARG_SIGNAL(signal), ARG_ONE(uint32_t *, event_id, gprof_type_u32)) \
    X(hsa_amd_external_semaphore_handle_open, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_ADDRESS(const void *, desc), \
      ARG_OUT_ADDRESS(uint64_t *, out_sem)) \
    X(hsa_amd_external_semaphore_handle_close, RETURNS_STATUS, 0, ARG_ADDRESS(uint64_t, sem)) \
    X(hsa_amd_vmem_export_fabric_handle, RETURNS_STATUS, 0, \
      ARG_ADDRESS(void *, fabric_handle), ARG_ADDRESS(uint64_t, handle), ARG_U64(flags)) \
    X(hsa_amd_vmem_import_fabric_handle, RETURNS_STATUS, 0, \
      ARG_ADDRESS(uint64_t, fabric_handle_low), ARG_ADDRESS(uint64_t, fabric_handle_high), \
      ARG_OUT_ADDRESS(uint64_t *, handle)) \
    X(hsa_amd_queue_create, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_ADDRESS(gprof_hsa_queue_descriptor *, descs), \
      ARG_U32(num_descs)) \
    X(hsa_amd_queue_signal_external_semaphore, RETURNS_STATUS, 0, \
      ARG_QUEUE(hsa_queue_t *), ARG_ADDRESS(uint64_t, sem), ARG_U64(value)) \
    X(hsa_amd_queue_wait_external_semaphore, RETURNS_STATUS, 0, \
      ARG_QUEUE(hsa_queue_t *), ARG_ADDRESS(uint64_t, sem), ARG_U64(value)) \
    X(hsa_amd_image_create_v2, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_ADDRESS(const void *, image_descriptor), \
      ARG_ADDRESS(const void *, image_layout), ARG_ADDRESS(const void *, image_data), \
      ARG_ENUM(access_permission, access_permission), ARG_OUT(ext_image, image)) \
    X(hsa_amd_interop_map_buffer_with_size, RETURNS_STATUS, 0, \
      ARG_U32(num_agents), ARG_ADDRESS(hsa_agent_t *, agents), \
      ARG_I32(interop_handle), ARG_U32(flags), ARG_U64(size_hint), \
      ARG_ONE(size_t *, size, gprof_type_u64), ARG_OUT_ADDRESS(void **, ptr), \
      ARG_ADDRESS(size_t *, metadata_size), ARG_ADDRESS(const void **, metadata))

/* FinalizerExtTable */
#define GPROF_HSA_FINALIZER_FUNCTIONS(X) \
    X(hsa_ext_program_create, RETURNS_STATUS, 0, \
      ARG_ENUM(machine_model, machine_model), ARG_ENUM(profile, profile), \
      ARG_ENUM(default_float_rounding_mode, default_float_rounding_mode), ARG_OPTIONS, \
      ARG_OUT(ext_program, program)) \
    X(hsa_ext_program_destroy, RETURNS_STATUS, 0, ARG_HANDLE(ext_program, program)) \
    X(hsa_ext_program_add_module, RETURNS_STATUS, 0, \
      ARG_HANDLE(ext_program, program), ARG_ADDRESS(hsa_ext_module_t, module)) \
    X(hsa_ext_program_iterate_modules, RETURNS_STATUS, 0, \
      ARG_HANDLE(ext_program, program), \
      ARG_VISITOR(callback, hsa_ext_program_t, hsa_ext_module_t, void *), \
      ARG_ADDRESS(void *, data)) \
    X(hsa_ext_program_get_info, RETURNS_STATUS, GPROF_CALL_QUERIES, \
      ARG_HANDLE(ext_program, program), ARG_INFO(ext_program_info)) \
    X(hsa_ext_program_finalize, RETURNS_STATUS, GPROF_CALL_BUILDS, \
      ARG_HANDLE(ext_program, program), ARG_HANDLE(isa, isa), ARG_I32(call_convention), \
      ARG_STRUCT(ext_control_directives, control_directives), ARG_OPTIONS, \
      ARG_ENUM(code_object_type, code_object_type), ARG_OUT(code_object, code_object))

/* ImageExtTable */
#define GPROF_HSA_IMAGE_FUNCTIONS(X) \
    X(hsa_ext_image_get_capability, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_ENUM(ext_image_geometry, geometry), \
      ARG_IN(ext_image_format, image_format), \
      ARG_ONE(uint32_t *, capability_mask, gprof_hsa_type_ext_image_capability)) \
    X(hsa_ext_image_data_get_info, RETURNS_STATUS, GPROF_CALL_QUERIES, \
      ARG_HANDLE(agent, agent), ARG_IN(ext_image_descriptor, image_descriptor), \
      ARG_ENUM(access_permission, access_permission), \
      ARG_OUT(ext_image_data_info, image_data_info)) \
    X(hsa_ext_image_create, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_IN(ext_image_descriptor, image_descriptor), \
      ARG_ADDRESS(const void *, image_data), ARG_ENUM(access_permission, access_permission), \
      ARG_OUT(ext_image, image)) \
    X(hsa_ext_image_import, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_ADDRESS(const void *, src_memory), ARG_U64(src_row_pitch), \
      ARG_U64(src_slice_pitch), ARG_HANDLE(ext_image, dst_image), \
      ARG_IN(ext_image_region, image_region)) \
    X(hsa_ext_image_export, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_HANDLE(ext_image, src_image), ARG_ADDRESS(void *, dst_memory), \
      ARG_U64(dst_row_pitch), ARG_U64(dst_slice_pitch), ARG_IN(ext_image_region, image_region)) \
    X(hsa_ext_image_copy, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_HANDLE(ext_image, src_image), ARG_IN(dim3, src_offset), \
      ARG_HANDLE(ext_image, dst_image), ARG_IN(dim3, dst_offset), ARG_IN(dim3, range)) \
    X(hsa_ext_image_clear, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_HANDLE(ext_image, image), ARG_ADDRESS(const void *, data), \
      ARG_IN(ext_image_region, image_region)) \
    X(hsa_ext_image_destroy, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_HANDLE(ext_image, image)) \
    X(hsa_ext_sampler_create, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_IN(ext_sampler_descriptor, sampler_descriptor), \
      ARG_OUT(ext_sampler, sampler)) \
    X(hsa_ext_sampler_destroy, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_HANDLE(ext_sampler, sampler)) \
    X(hsa_ext_image_get_capability_with_layout, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_ENUM(ext_image_geometry, geometry), \
      ARG_IN(ext_image_format, image_format), ARG_ENUM(ext_image_data_layout, image_data_layout), \
      ARG_ONE(uint32_t *, capability_mask, gprof_hsa_type_ext_image_capability)) \
    X(hsa_ext_image_data_get_info_with_layout, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_IN(ext_image_descriptor, image_descriptor), \
      ARG_ENUM(access_permission, access_permission), \
      ARG_ENUM(ext_image_data_layout, image_data_layout), ARG_U64(image_data_row_pitch), \
      ARG_U64(image_data_slice_pitch), ARG_OUT(ext_image_data_info, image_data_info)) \
    X(hsa_ext_image_create_with_layout, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_IN(ext_image_descriptor, image_descriptor), \
      ARG_ADDRESS(const void *, image_data), ARG_ENUM(access_permission, access_permission), \
      ARG_ENUM(ext_image_data_layout, image_data_layout), ARG_U64(image_data_row_pitch), \
      ARG_U64(image_data_slice_pitch), ARG_OUT(ext_image, image)) \
    X(hsa_ext_sampler_create_v2, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_ADDRESS(const void *, sampler_descriptor), \
      ARG_OUT(ext_sampler, sampler))

/* hsa_ven_amd_loader_1_03_pfn_t */
#define GPROF_HSA_LOADER_FUNCTIONS(X) \
    X(hsa_ven_amd_loader_query_host_address, RETURNS_STATUS, 0, \
      ARG_ADDRESS(const void *, device_address), ARG_OUT_ADDRESS(const void **, host_address)) \
    X(hsa_ven_amd_loader_query_segment_descriptors, RETURNS_STATUS, 0, \
      ARG_ARRAY(hsa_ven_amd_loader_segment_descriptor_t *, segment_descriptors, \
          gprof_hsa_type_segments, ok ? *num_segment_descriptors : 0), \
      ARG_ONE(size_t *, num_segment_descriptors, gprof_type_u64)) \
    X(hsa_ven_amd_loader_query_executable, RETURNS_STATUS, 0, \
      ARG_ADDRESS(const void *, device_address), ARG_NEW_EXECUTABLE(executable)) \
    X(hsa_ven_amd_loader_executable_iterate_loaded_code_objects, RETURNS_STATUS, 0, \
      ARG_EXECUTABLE(executable), \
      ARG_VISITOR(callback, hsa_executable_t, hsa_loaded_code_object_t, void *), \
      ARG_ADDRESS(void *, data)) \
    X(hsa_ven_amd_loader_loaded_code_object_get_info, RETURNS_STATUS, GPROF_CALL_QUERIES, \
      ARG_HANDLE(loaded_code_object, loaded_code_object), \
      ARG_INFO_FROM(ven_amd_loader_loaded_code_object_info, \
          hsa_ven_amd_loader_loaded_code_object_get_info, loaded_code_object)) \
    X(hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size, RETURNS_STATUS, 0, \
      ARG_I32(file), ARG_U64(offset), ARG_U64(size), \
      ARG_OUT(code_object_reader, code_object_reader)) \
    X(hsa_ven_amd_loader_iterate_executables, RETURNS_STATUS, 0, \
      ARG_VISITOR(callback, hsa_executable_t, void *), ARG_ADDRESS(void *, data))

/* hsa_ven_amd_aqlprofile_1_00_pfn_t */
#define GPROF_HSA_AQLPROFILE_FUNCTIONS(X) \
    X(hsa_ven_amd_aqlprofile_version_major, RETURNS_U32, 0, ARG_NONE) \
    X(hsa_ven_amd_aqlprofile_version_minor, RETURNS_U32, 0, ARG_NONE) \
    X(hsa_ven_amd_aqlprofile_error_string, RETURNS_STATUS, 0, ARG_OUT_TEXT(str)) \
    X(hsa_ven_amd_aqlprofile_validate_event, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_IN(ven_amd_aqlprofile_event, event), \
      ARG_ONE(bool *, result, gprof_type_bool)) \
    X(hsa_ven_amd_aqlprofile_start, RETURNS_STATUS, 0, \
      ARG_OUT(ven_amd_aqlprofile_profile, profile), \
      ARG_OUT(ext_amd_aql_pm4_packet, aql_start_packet)) \
    X(hsa_ven_amd_aqlprofile_stop, RETURNS_STATUS, 0, \
      ARG_IN(ven_amd_aqlprofile_profile, profile), \
      ARG_OUT(ext_amd_aql_pm4_packet, aql_stop_packet)) \
    X(hsa_ven_amd_aqlprofile_read, RETURNS_STATUS, 0, \
      ARG_IN(ven_amd_aqlprofile_profile, profile), \
      ARG_OUT(ext_amd_aql_pm4_packet, aql_read_packet)) \
    X(hsa_ven_amd_aqlprofile_legacy_get_pm4, RETURNS_STATUS, 0, \
      ARG_IN(ext_amd_aql_pm4_packet, aql_packet), ARG_ADDRESS(void *, data)) \
    X(hsa_ven_amd_aqlprofile_get_info, RETURNS_STATUS, GPROF_CALL_QUERIES, \
      ARG_IN(ven_amd_aqlprofile_profile, profile), ARG_INFO(ven_amd_aqlprofile_info_type)) \
    X(hsa_ven_amd_aqlprofile_iterate_data, RETURNS_STATUS, 0, \
      ARG_IN(ven_amd_aqlprofile_profile, profile), \
      ARG_VISITOR(callback, hsa_ven_amd_aqlprofile_info_type_t, \
          hsa_ven_amd_aqlprofile_info_data_t *, void *), ARG_ADDRESS(void *, data)) \
    X(hsa_ven_amd_aqlprofile_iterate_event_ids, RETURNS_STATUS, 0, \
      ARG_VISITOR(callback, int, const char *)) \
    X(hsa_ven_amd_aqlprofile_iterate_event_coord, RETURNS_STATUS, 0, \
      ARG_HANDLE(agent, agent), ARG_STRUCT(ven_amd_aqlprofile_event, event), ARG_U32(sample_id), \
      ARG_VISITOR(callback, int, int, int, int, const char *, void *), \
      ARG_ADDRESS(void *, userdata)) \
    X(hsa_ven_amd_aqlprofile_att_marker, RETURNS_STATUS, 0, \
      ARG_OUT(ven_amd_aqlprofile_profile, profile), \
      ARG_OUT(ext_amd_aql_pm4_packet, aql_marker_packet), ARG_U32(data), ARG_U32(channel))

#define GPROF_HSA_FUNCTIONS(X) \
    GPROF_HSA_CORE_FUNCTIONS(X) GPROF_HSA_AMD_FUNCTIONS(X) GPROF_HSA_FINALIZER_FUNCTIONS(X) \
    GPROF_HSA_IMAGE_FUNCTIONS(X) GPROF_HSA_LOADER_FUNCTIONS(X) GPROF_HSA_AQLPROFILE_FUNCTIONS(X)

/* clang-format on */

#endif
