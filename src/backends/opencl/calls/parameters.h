/* The vocabulary of the function table. Each ARG_ is one or more of the tuples that
 * core/calls/wrapper.h describes. Their statements also see the call's `status`. */
#ifndef GPROF_OPENCL_CALLS_PARAMETERS_H
#define GPROF_OPENCL_CALLS_PARAMETERS_H

#include "core/base/each.h"
#include "core/record/output.h"

/* clang-format off */

#define ARG_VALUE(c_type, name, type) \
    (c_type, name, type, 0, 0, gprof_capture_word(&call, slot, (uint64_t)(name)), )
#define ARG_ADDRESS(c_type, name) ARG_VALUE(c_type, name, gprof_type_address)
#define ARG_UINT(name) ARG_VALUE(cl_uint, name, gprof_type_u32)
#define ARG_INT(name) ARG_VALUE(cl_int, name, gprof_type_i32)
#define ARG_SIZE(name) ARG_VALUE(size_t, name, gprof_type_u64)
#define ARG_BOOL(name) ARG_VALUE(cl_bool, name, gprof_cl_bool)
#define ARG_ENUM(c_type, name) ARG_VALUE(c_type, name, gprof_##c_type)
#define ARG_CALLBACK(c_type, name) ARG_ADDRESS(c_type, name), ARG_ADDRESS(void *, user_data)
#define ARG_NONE (void, , gprof_type_bytes, GPROF_PARAMETER_EXTRA, 0, gprof_capture_word(&call, slot, 0), )

/* Its id is looked up first, since a release takes it away. */
#define ARG_OBJECT(c_type, name) (c_type, name, gprof_type_address, 0, 0, CAPTURE_OBJECT(&call, slot, name), )
#define ARG_PLATFORM ARG_ADDRESS(cl_platform_id, platform)
#define ARG_DEVICE ARG_ADDRESS(cl_device_id, device)
#define ARG_CONTEXT ARG_OBJECT(cl_context, context)
#define ARG_QUEUE ARG_OBJECT(cl_command_queue, command_queue)
#define ARG_PROGRAM ARG_OBJECT(cl_program, program)
#define ARG_KERNEL ARG_OBJECT(cl_kernel, kernel)
#define ARG_EVENT ARG_OBJECT(cl_event, event)
#define ARG_MEMORY(name) ARG_OBJECT(cl_mem, name)
#define ARG_FLAGS ARG_ENUM(cl_mem_flags, flags)
#define ARG_COMMANDS ARG_OBJECT(gprof_cl_command_buffer, command_buffer)
#define ARG_RECORDING ARG_OBJECT(gprof_cl_recording, recording)
#define ARG_UPDATES(c_type, count, name) ARG_SIZE(count), ARG_ADDRESS(const c_type *, name)
#define ARG_SIZE_UPDATES \
    ARG_UPDATES(gprof_cl_offset_update, num_global_offsets, global_offset_array), \
    ARG_UPDATES(gprof_cl_size_update, num_global_workgroups, global_workgroup_array), \
    ARG_UPDATES(gprof_cl_size_update, num_local_workgroups, local_workgroup_array)

/* A pointer is followed after a call that succeeded, or whose error shows that the driver read it. */
#define ARG_POINTER(c_type, name, type, after) (c_type, name, type, GPROF_PARAMETER_POINTER, 0, , after)
#define ARG_BYTES_IF(c_type, name, type, size, valid) \
    ARG_POINTER(c_type, name, type, gprof_cl_capture_bytes(&call, slot, name, size, valid))
/* Bytes longer than a scalar may hold a key, or padding with whatever lay in memory before. */
#define MAY_KEEP_BYTES(size) \
    GPROF_LIKELY(status == CL_SUCCESS && (GPROF_LIKELY((size) <= sizeof(uint64_t)) || gprof_keeps_arguments))
#define ARG_BYTES(name, size) \
    ARG_BYTES_IF(const void *, name, gprof_type_bytes, size, MAY_KEEP_BYTES(size))
#define ARG_ARRAY_IF(c_type, name, type, count, valid) \
    ARG_BYTES_IF(c_type, name, type, (count) * sizeof(__typeof__(*(name))), valid)
#define ARG_ARRAY(c_type, name, type, count) \
    ARG_ARRAY_IF(c_type, name, type, count, status == CL_SUCCESS)
#define ARG_ONE(c_type, name, type) ARG_ARRAY(c_type *, name, type, 1)
#define ARG_LIST(c_type, count, name) \
    ARG_UINT(count), ARG_ARRAY(const c_type *, name, gprof_cl_handles, count)
#define ARG_TRIPLE(name) ARG_ARRAY(const size_t *, name, gprof_cl_sizes, 3)
#define ARG_TEXT_IF(name, valid) \
    ARG_POINTER(const char *, name, gprof_type_text, gprof_cl_capture_text(&call, slot, name, valid))
#define ARG_TEXTS(name, count, lengths) \
    ARG_POINTER(const char **, name, gprof_type_texts, \
                gprof_cl_capture_texts(&call, slot, name, lengths, count, status == CL_SUCCESS))
#define ARG_PROPERTIES(c_type, name, type) \
    ARG_POINTER(const c_type *, name, type, \
                gprof_cl_capture_properties(&call, slot, name, &(type), status == CL_SUCCESS))

/* The one pointer that is followed inline, since hosts set arguments more than anything else. */
#define ARG_KERNEL_VALUE \
    (const void *, arg_value, gprof_type_bytes, GPROF_PARAMETER_POINTER | GPROF_PARAMETER_FOR_KERNEL, 0, , \
     gprof_capture_bytes(&call, slot, arg_value, arg_size, MAY_KEEP_BYTES(arg_size)))

#define ARG_WORK(name) \
    ARG_ARRAY_IF(const size_t *, name, gprof_cl_sizes, work_dim, read_work_sizes(status, work_dim))
#define ARG_RANGE \
    ARG_UINT(work_dim), ARG_WORK(global_work_offset), ARG_WORK(global_work_size), ARG_WORK(local_work_size)
#define ARG_OPTIONS ARG_TEXT_IF(options, status == CL_SUCCESS || gprof_cl_compiler_failed(status))
#define ARG_IMAGE_FORMAT \
    ARG_ARRAY_IF(const cl_image_format *, image_format, gprof_cl_image_format, 1, read_image(status))
#define ARG_IMAGE_DESC \
    ARG_ARRAY_IF(const cl_image_desc *, image_desc, gprof_cl_image_desc, 1, read_image(status))

/* Hosts do pass one event as both the wait list and the output, which overwrites the list. */
#define ARG_WAIT_LIST(count, name) \
    (const cl_event *, name, gprof_cl_handles, GPROF_PARAMETER_POINTER, 0, \
     if (is_within(event, name, count)) gprof_cl_capture_bytes(&call, slot, name, (count) * sizeof(cl_event), true), \
     if (!is_within(event, name, count)) gprof_cl_capture_bytes(&call, slot, name, (count) * sizeof(cl_event), read_events(status)))
#define ARG_NEW_EVENT \
    ARG_POINTER(cl_event *, event, gprof_type_address, capture_new_event(&call, slot, event, status))
#define ARG_EVENTS \
    ARG_UINT(num_events_in_wait_list), ARG_WAIT_LIST(num_events_in_wait_list, event_wait_list), ARG_NEW_EVENT
#define ARG_SYNC_POINTS \
    ARG_UINT(num_sync_points_in_wait_list), \
    ARG_ARRAY(const cl_uint *, sync_point_wait_list, gprof_cl_uints, num_sync_points_in_wait_list), \
    ARG_ONE(cl_uint, sync_point, gprof_type_u32), \
    ARG_ONE(gprof_cl_mutable_command, mutable_handle, gprof_type_address)

/* An output is valid only as far as the driver filled it, so the driver is given `spare` to say how
 * far when the host did not ask. */
#define ARG_FILLED(c_type, name, type, flags, back, unit, capacity, count) \
    (c_type, name, type, GPROF_PARAMETER_POINTER | (flags), back, \
     if ((name) && !(count)) (count) = (void *)&spare, \
     gprof_cl_capture_bytes(&call, slot, name, (name) && status == CL_SUCCESS ? GPROF_MIN(capacity, *(count)) * (unit) : 0, status == CL_SUCCESS))
#define ARG_COUNT(c_type, name, type) \
    ARG_POINTER(c_type *, name, type, \
                gprof_capture_bytes(&call, slot, (void *)(name) == &spare ? NULL : (name), sizeof(c_type), status == CL_SUCCESS))
#define ARG_OUTPUTS(c_type, capacity, name, type, count) \
    ARG_UINT(capacity), ARG_FILLED(c_type *, name, type, 0, 0, sizeof(c_type), capacity, count), \
    ARG_COUNT(cl_uint, count, gprof_type_u32)
#define ARG_ANSWER(back) \
    ARG_SIZE(param_value_size), \
    ARG_FILLED(void *, param_value, gprof_type_bytes, GPROF_PARAMETER_CHOSEN, back, 1, param_value_size, param_value_size_ret), \
    ARG_COUNT(size_t, param_value_size_ret, gprof_type_u64)
#define ARG_INFO(type) ARG_VALUE(cl_uint, param_name, gprof_##type), ARG_ANSWER(2)
#define ARG_SETTING \
    (const void *, param_value, gprof_type_bytes, GPROF_PARAMETER_POINTER | GPROF_PARAMETER_CHOSEN, 2, , \
     gprof_cl_capture_bytes(&call, slot, param_value, param_value_size, status == CL_SUCCESS))

/* The driver always gets `status` to write to, so the code is known even if the host passed NULL. */
#define ARG_ERROR \
    (cl_int *, errcode_ret, gprof_cl_error, GPROF_PARAMETER_POINTER, 0, \
     errcode_ret = borrow_error(errcode_ret, &hosts_error, &status), \
     gprof_capture_held(&call, slot, sizeof status, (uint32_t)status))

/* (form, C type). wrappers.c and schema.c each say what a form means to them. */
#define RETURNS_STATUS (STATUS, cl_int)
#define RETURNS_STATUS_AND_LOG (BUILT, cl_int)
#define RETURNS_OBJECT(c_type) (OBJECT, c_type)
#define RETURNS_PROGRAM_AND_LOG (LINKED, cl_program)
#define RETURNS_MEMORY (MEMORY, void *)
#define RETURNS_ADDRESS (ADDRESS, void *)
#define RETURNS_NOTHING (NOTHING, void)

#define GPROF_CL_DECLARE_ONE(index, c_type, name, ...) c_type name
#define GPROF_CL_DECLARE(...) GPROF_EACH(GPROF_CL_DECLARE_ONE, GPROF_COMMA, __VA_ARGS__)
#define GPROF_CL_NAME_ONE(index, c_type, name, ...) name
#define GPROF_CL_NAMES(...) GPROF_EACH(GPROF_CL_NAME_ONE, GPROF_COMMA, __VA_ARGS__)
#define GPROF_CL_FORM(form, c_type) form
#define GPROF_CL_RETURN_TYPE(form, c_type) c_type

/* clang-format on */

#endif
