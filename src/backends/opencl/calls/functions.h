/* Every OpenCL function that gprof wraps. Wrappers, names and decoders all come from these rows:
 *
 *     X(name, what it returns, traits, the object that picks its driver, parameters…)
 *
 * parameters.h explains the words. The Direct3D entries are left out: Linux has none. */
#ifndef GPROF_OPENCL_CALLS_FUNCTIONS_H
#define GPROF_OPENCL_CALLS_FUNCTIONS_H

#include "backends/opencl/calls/parameters.h"

/* clang-format off */

/* The entries of cl_icd_dispatch. */
#define GPROF_CL_CORE_FUNCTIONS(X) \
    /* The 32 busiest come first: each then has a history slot of its own in the stream. */ \
    X(clSetKernelArg, RETURNS_STATUS, 0, kernel, \
      ARG_KERNEL, ARG_UINT(arg_index), ARG_SIZE(arg_size), ARG_KERNEL_VALUE) \
    X(clSetKernelArgSVMPointer, RETURNS_STATUS, 0, kernel, \
      ARG_KERNEL, ARG_UINT(arg_index), ARG_ADDRESS(const void *, arg_value)) \
    X(clEnqueueNDRangeKernel, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_KERNEL, ARG_RANGE, ARG_EVENTS) \
    X(clEnqueueReadBuffer, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(buffer), ARG_BOOL(blocking_read), ARG_SIZE(offset), ARG_SIZE(size), \
      ARG_ADDRESS(void *, ptr), ARG_EVENTS) \
    X(clEnqueueWriteBuffer, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(buffer), ARG_BOOL(blocking_write), ARG_SIZE(offset), ARG_SIZE(size), \
      ARG_ADDRESS(const void *, ptr), ARG_EVENTS) \
    X(clEnqueueCopyBuffer, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(src_buffer), ARG_MEMORY(dst_buffer), ARG_SIZE(src_offset), \
      ARG_SIZE(dst_offset), ARG_SIZE(size), ARG_EVENTS) \
    X(clEnqueueFillBuffer, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(buffer), ARG_BYTES(pattern, pattern_size), ARG_SIZE(pattern_size), \
      ARG_SIZE(offset), ARG_SIZE(size), ARG_EVENTS) \
    X(clEnqueueMapBuffer, RETURNS_MEMORY, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(buffer), ARG_BOOL(blocking_map), ARG_ENUM(cl_map_flags, map_flags), \
      ARG_SIZE(offset), ARG_SIZE(size), ARG_EVENTS, ARG_ERROR) \
    X(clEnqueueUnmapMemObject, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(memobj), ARG_ADDRESS(void *, mapped_ptr), ARG_EVENTS) \
    X(clEnqueueMarkerWithWaitList, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_EVENTS) \
    X(clEnqueueBarrierWithWaitList, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_EVENTS) \
    X(clFlush, RETURNS_STATUS, 0, command_queue, ARG_QUEUE) \
    X(clFinish, RETURNS_STATUS, GPROF_CALL_WAITS, command_queue, ARG_QUEUE) \
    X(clWaitForEvents, RETURNS_STATUS, GPROF_CALL_WAITS, FIRST_OF(num_events, event_list), \
      ARG_UINT(num_events), \
      ARG_ARRAY_IF(const cl_event *, event_list, gprof_cl_handles, num_events, \
          read_events(status))) \
    X(clGetEventInfo, RETURNS_STATUS, GPROF_CALL_POLLS | GPROF_CALL_QUERIES, event, \
      ARG_EVENT, ARG_INFO(cl_event_info)) \
    X(clGetEventProfilingInfo, RETURNS_STATUS, GPROF_CALL_POLLS | GPROF_CALL_QUERIES, event, \
      ARG_EVENT, ARG_INFO(cl_profiling_info)) \
    X(clRetainEvent, RETURNS_STATUS, 0, event, ARG_EVENT) \
    X(clReleaseEvent, RETURNS_STATUS, 0, event, ARG_EVENT) \
    X(clSetEventCallback, RETURNS_STATUS, 0, event, \
      ARG_EVENT, ARG_VALUE(cl_int, command_exec_callback_type, gprof_cl_execution_status), \
      ARG_CALLBACK(gprof_cl_event_callback, pfn_notify)) \
    X(clCreateBuffer, RETURNS_OBJECT(cl_mem), GPROF_CALL_ALLOCATES, context, \
      ARG_CONTEXT, ARG_FLAGS, ARG_SIZE(size), ARG_ADDRESS(void *, host_ptr), ARG_ERROR) \
    X(clCreateSubBuffer, RETURNS_OBJECT(cl_mem), 0, buffer, \
      ARG_MEMORY(buffer), ARG_FLAGS, ARG_ENUM(cl_buffer_create_type, buffer_create_type), \
      ARG_BYTES_IF(const void *, buffer_create_info, gprof_cl_buffer_region, \
          sizeof(cl_buffer_region), status == CL_SUCCESS && buffer_create_type == \
          CL_BUFFER_CREATE_TYPE_REGION), ARG_ERROR) \
    X(clCreateImage, RETURNS_OBJECT(cl_mem), GPROF_CALL_ALLOCATES, context, \
      ARG_CONTEXT, ARG_FLAGS, ARG_IMAGE_FORMAT, ARG_IMAGE_DESC, ARG_ADDRESS(void *, host_ptr), \
      ARG_ERROR) \
    X(clRetainMemObject, RETURNS_STATUS, 0, memobj, ARG_MEMORY(memobj)) \
    X(clReleaseMemObject, RETURNS_STATUS, 0, memobj, ARG_MEMORY(memobj)) \
    X(clGetMemObjectInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, memobj, ARG_MEMORY(memobj), ARG_INFO(cl_mem_info)) \
    X(clGetImageInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, image, ARG_MEMORY(image), ARG_INFO(cl_image_info)) \
    X(clCreateKernel, RETURNS_OBJECT(cl_kernel), 0, program, \
      ARG_PROGRAM, \
      ARG_TEXT_IF(kernel_name, status == CL_SUCCESS || status == CL_INVALID_KERNEL_NAME), \
      ARG_ERROR) \
    X(clRetainKernel, RETURNS_STATUS, 0, kernel, ARG_KERNEL) \
    X(clReleaseKernel, RETURNS_STATUS, 0, kernel, ARG_KERNEL) \
    X(clGetKernelWorkGroupInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, kernel, \
      ARG_KERNEL, ARG_DEVICE, ARG_INFO(cl_kernel_work_group_info)) \
    X(clGetCommandQueueInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, command_queue, \
      ARG_QUEUE, ARG_INFO(cl_command_queue_info)) \
    X(clGetDeviceInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, device, ARG_DEVICE, ARG_INFO(cl_device_info)) \
    /* Platforms and devices */ \
    X(clGetPlatformIDs, RETURNS_STATUS, GPROF_CALL_QUERIES, NULL, \
      ARG_OUTPUTS(cl_platform_id, num_entries, platforms, gprof_cl_handles, num_platforms)) \
    X(clGetPlatformInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, platform, ARG_PLATFORM, ARG_INFO(cl_platform_info)) \
    X(clGetDeviceIDs, RETURNS_STATUS, GPROF_CALL_QUERIES, platform, \
      ARG_PLATFORM, ARG_ENUM(cl_device_type, device_type), \
      ARG_OUTPUTS(cl_device_id, num_entries, devices, gprof_cl_handles, num_devices)) \
    X(clCreateSubDevices, RETURNS_STATUS, 0, in_device, \
      ARG_ADDRESS(cl_device_id, in_device), \
      ARG_PROPERTIES(cl_device_partition_property, properties, gprof_cl_partition_properties), \
      ARG_OUTPUTS(cl_device_id, num_devices, out_devices, gprof_cl_handles, num_devices_ret)) \
    X(clRetainDevice, RETURNS_STATUS, 0, device, ARG_DEVICE) \
    X(clReleaseDevice, RETURNS_STATUS, 0, device, ARG_DEVICE) \
    X(clGetDeviceAndHostTimer, RETURNS_STATUS, GPROF_CALL_QUERIES, device, \
      ARG_DEVICE, ARG_ONE(cl_ulong, device_timestamp, gprof_type_u64), \
      ARG_ONE(cl_ulong, host_timestamp, gprof_type_u64)) \
    X(clGetHostTimer, RETURNS_STATUS, GPROF_CALL_QUERIES, device, \
      ARG_DEVICE, ARG_ONE(cl_ulong, host_timestamp, gprof_type_u64)) \
    X(clGetExtensionFunctionAddress, RETURNS_ADDRESS, GPROF_CALL_DEPRECATED, NULL, \
      ARG_TEXT_IF(func_name, true)) \
    X(clGetExtensionFunctionAddressForPlatform, RETURNS_ADDRESS, 0, platform, \
      ARG_PLATFORM, ARG_TEXT_IF(func_name, true)) \
    /* Contexts and queues */ \
    X(clCreateContext, RETURNS_OBJECT(cl_context), 0, FIRST_OF(num_devices, devices), \
      ARG_PROPERTIES(cl_context_properties, properties, gprof_cl_context_properties), \
      ARG_LIST(cl_device_id, num_devices, devices), \
      ARG_CALLBACK(gprof_cl_context_callback, pfn_notify), ARG_ERROR) \
    X(clCreateContextFromType, RETURNS_OBJECT(cl_context), 0, NULL, \
      ARG_PROPERTIES(cl_context_properties, properties, gprof_cl_context_properties), \
      ARG_ENUM(cl_device_type, device_type), ARG_CALLBACK(gprof_cl_context_callback, pfn_notify), \
      ARG_ERROR) \
    X(clRetainContext, RETURNS_STATUS, 0, context, ARG_CONTEXT) \
    X(clReleaseContext, RETURNS_STATUS, 0, context, ARG_CONTEXT) \
    X(clGetContextInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, context, ARG_CONTEXT, ARG_INFO(cl_context_info)) \
    X(clSetContextDestructorCallback, RETURNS_STATUS, 0, context, \
      ARG_CONTEXT, ARG_CALLBACK(gprof_cl_context_destructor, pfn_notify)) \
    X(clCreateCommandQueue, RETURNS_OBJECT(cl_command_queue), GPROF_CALL_DEPRECATED, context, \
      ARG_CONTEXT, ARG_DEVICE, ARG_ENUM(cl_command_queue_properties, properties), ARG_ERROR) \
    X(clCreateCommandQueueWithProperties, RETURNS_OBJECT(cl_command_queue), 0, context, \
      ARG_CONTEXT, ARG_DEVICE, ARG_PROPERTIES(cl_ulong, properties, gprof_cl_queue_properties), \
      ARG_ERROR) \
    X(clRetainCommandQueue, RETURNS_STATUS, 0, command_queue, ARG_QUEUE) \
    X(clReleaseCommandQueue, RETURNS_STATUS, 0, command_queue, ARG_QUEUE) \
    X(clSetCommandQueueProperty, RETURNS_STATUS, GPROF_CALL_DEPRECATED, command_queue, \
      ARG_QUEUE, ARG_ENUM(cl_command_queue_properties, properties), ARG_BOOL(enable), \
      ARG_ONE(cl_command_queue_properties, old_properties, gprof_cl_command_queue_properties)) \
    X(clSetDefaultDeviceCommandQueue, RETURNS_STATUS, 0, context, \
      ARG_CONTEXT, ARG_DEVICE, ARG_QUEUE) \
    /* Memory objects and samplers */ \
    X(clCreateBufferWithProperties, RETURNS_OBJECT(cl_mem), GPROF_CALL_ALLOCATES, context, \
      ARG_CONTEXT, ARG_PROPERTIES(cl_ulong, properties, gprof_cl_mem_properties), ARG_FLAGS, \
      ARG_SIZE(size), ARG_ADDRESS(void *, host_ptr), ARG_ERROR) \
    X(clCreateImageWithProperties, RETURNS_OBJECT(cl_mem), GPROF_CALL_ALLOCATES, context, \
      ARG_CONTEXT, ARG_PROPERTIES(cl_ulong, properties, gprof_cl_mem_properties), ARG_FLAGS, \
      ARG_IMAGE_FORMAT, ARG_IMAGE_DESC, ARG_ADDRESS(void *, host_ptr), ARG_ERROR) \
    X(clCreateImage2D, RETURNS_OBJECT(cl_mem), GPROF_CALL_ALLOCATES | GPROF_CALL_DEPRECATED, context, \
      ARG_CONTEXT, ARG_FLAGS, ARG_IMAGE_FORMAT, ARG_SIZE(image_width), ARG_SIZE(image_height), \
      ARG_SIZE(image_row_pitch), ARG_ADDRESS(void *, host_ptr), ARG_ERROR) \
    X(clCreateImage3D, RETURNS_OBJECT(cl_mem), GPROF_CALL_ALLOCATES | GPROF_CALL_DEPRECATED, context, \
      ARG_CONTEXT, ARG_FLAGS, ARG_IMAGE_FORMAT, ARG_SIZE(image_width), ARG_SIZE(image_height), \
      ARG_SIZE(image_depth), ARG_SIZE(image_row_pitch), ARG_SIZE(image_slice_pitch), \
      ARG_ADDRESS(void *, host_ptr), ARG_ERROR) \
    X(clCreatePipe, RETURNS_OBJECT(cl_mem), GPROF_CALL_ALLOCATES, context, \
      ARG_CONTEXT, ARG_FLAGS, ARG_UINT(pipe_packet_size), ARG_UINT(pipe_max_packets), \
      ARG_PROPERTIES(cl_pipe_properties, properties, gprof_cl_mem_properties), ARG_ERROR) \
    X(clGetPipeInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, pipe, ARG_MEMORY(pipe), ARG_INFO(cl_pipe_info)) \
    X(clGetSupportedImageFormats, RETURNS_STATUS, GPROF_CALL_QUERIES, context, \
      ARG_CONTEXT, ARG_FLAGS, ARG_ENUM(cl_mem_object_type, image_type), \
      ARG_OUTPUTS(cl_image_format, num_entries, image_formats, gprof_cl_image_formats, \
          num_image_formats)) \
    X(clSetMemObjectDestructorCallback, RETURNS_STATUS, 0, memobj, \
      ARG_MEMORY(memobj), ARG_CALLBACK(gprof_cl_memory_destructor, pfn_notify)) \
    X(clSVMAlloc, RETURNS_ADDRESS, GPROF_CALL_ALLOCATES, context, \
      ARG_CONTEXT, ARG_FLAGS, ARG_SIZE(size), ARG_UINT(alignment)) \
    X(clSVMFree, RETURNS_NOTHING, 0, context, ARG_CONTEXT, ARG_ADDRESS(void *, svm_pointer)) \
    X(clCreateSampler, RETURNS_OBJECT(cl_sampler), GPROF_CALL_DEPRECATED, context, \
      ARG_CONTEXT, ARG_BOOL(normalized_coords), ARG_ENUM(cl_addressing_mode, addressing_mode), \
      ARG_ENUM(cl_filter_mode, filter_mode), ARG_ERROR) \
    X(clCreateSamplerWithProperties, RETURNS_OBJECT(cl_sampler), 0, context, \
      ARG_CONTEXT, ARG_PROPERTIES(cl_ulong, sampler_properties, gprof_cl_sampler_properties), \
      ARG_ERROR) \
    X(clRetainSampler, RETURNS_STATUS, 0, sampler, ARG_OBJECT(cl_sampler, sampler)) \
    X(clReleaseSampler, RETURNS_STATUS, 0, sampler, ARG_OBJECT(cl_sampler, sampler)) \
    X(clGetSamplerInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, sampler, \
      ARG_OBJECT(cl_sampler, sampler), ARG_INFO(cl_sampler_info)) \
    /* Programs and kernels */ \
    X(clCreateProgramWithSource, RETURNS_OBJECT(cl_program), 0, context, \
      ARG_CONTEXT, ARG_UINT(count), ARG_TEXTS(strings, count, lengths), \
      ARG_ARRAY(const size_t *, lengths, gprof_cl_sizes, count), ARG_ERROR) \
    X(clCreateProgramWithBinary, RETURNS_OBJECT(cl_program), 0, context, \
      ARG_CONTEXT, ARG_LIST(cl_device_id, num_devices, device_list), \
      ARG_ARRAY(const size_t *, lengths, gprof_cl_sizes, num_devices), \
      ARG_ARRAY(const unsigned char **, binaries, gprof_cl_handles, num_devices), \
      ARG_ARRAY(cl_int *, binary_status, gprof_cl_errors, num_devices), ARG_ERROR) \
    X(clCreateProgramWithBuiltInKernels, RETURNS_OBJECT(cl_program), 0, context, \
      ARG_CONTEXT, ARG_LIST(cl_device_id, num_devices, device_list), \
      ARG_TEXT_IF(kernel_names, status == CL_SUCCESS), ARG_ERROR) \
    X(clCreateProgramWithIL, RETURNS_OBJECT(cl_program), 0, context, \
      ARG_CONTEXT, ARG_ADDRESS(const void *, il), ARG_SIZE(length), ARG_ERROR) \
    X(clRetainProgram, RETURNS_STATUS, 0, program, ARG_PROGRAM) \
    X(clReleaseProgram, RETURNS_STATUS, 0, program, ARG_PROGRAM) \
    X(clBuildProgram, RETURNS_STATUS_AND_LOG, GPROF_CALL_BUILDS, program, \
      ARG_PROGRAM, ARG_LIST(cl_device_id, num_devices, device_list), ARG_OPTIONS, \
      ARG_CALLBACK(gprof_cl_program_callback, pfn_notify)) \
    X(clCompileProgram, RETURNS_STATUS_AND_LOG, GPROF_CALL_BUILDS, program, \
      ARG_PROGRAM, ARG_LIST(cl_device_id, num_devices, device_list), ARG_OPTIONS, \
      ARG_LIST(cl_program, num_input_headers, input_headers), \
      ARG_TEXTS(header_include_names, num_input_headers, NULL), \
      ARG_CALLBACK(gprof_cl_program_callback, pfn_notify)) \
    X(clLinkProgram, RETURNS_PROGRAM_AND_LOG, GPROF_CALL_BUILDS, context, \
      ARG_CONTEXT, ARG_LIST(cl_device_id, num_devices, device_list), ARG_OPTIONS, \
      ARG_LIST(cl_program, num_input_programs, input_programs), \
      ARG_CALLBACK(gprof_cl_program_callback, pfn_notify), ARG_ERROR) \
    X(clSetProgramReleaseCallback, RETURNS_STATUS, GPROF_CALL_DEPRECATED, program, \
      ARG_PROGRAM, ARG_CALLBACK(gprof_cl_program_callback, pfn_notify)) \
    X(clSetProgramSpecializationConstant, RETURNS_STATUS, 0, program, \
      ARG_PROGRAM, ARG_UINT(spec_id), ARG_SIZE(spec_size), ARG_BYTES(spec_value, spec_size)) \
    X(clUnloadCompiler, RETURNS_STATUS, GPROF_CALL_DEPRECATED, NULL, ARG_NONE) \
    X(clUnloadPlatformCompiler, RETURNS_STATUS, 0, platform, ARG_PLATFORM) \
    X(clGetProgramInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, program, ARG_PROGRAM, ARG_INFO(cl_program_info)) \
    X(clGetProgramBuildInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, program, \
      ARG_PROGRAM, ARG_DEVICE, ARG_INFO(cl_program_build_info)) \
    X(clCreateKernelsInProgram, RETURNS_STATUS, 0, program, \
      ARG_PROGRAM, \
      ARG_OUTPUTS(cl_kernel, num_kernels, kernels, gprof_cl_handles, num_kernels_ret)) \
    X(clCloneKernel, RETURNS_OBJECT(cl_kernel), 0, source_kernel, \
      ARG_OBJECT(cl_kernel, source_kernel), ARG_ERROR) \
    X(clSetKernelExecInfo, RETURNS_STATUS, 0, kernel, \
      ARG_KERNEL, ARG_ENUM(cl_kernel_exec_info, param_name), ARG_SIZE(param_value_size), \
      ARG_SETTING) \
    X(clGetKernelInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, kernel, ARG_KERNEL, ARG_INFO(cl_kernel_info)) \
    X(clGetKernelArgInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, kernel, \
      ARG_KERNEL, ARG_UINT(arg_indx), ARG_INFO(cl_kernel_arg_info)) \
    X(clGetKernelSubGroupInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, kernel, \
      ARG_KERNEL, ARG_DEVICE, ARG_VALUE(cl_uint, param_name, gprof_cl_kernel_sub_group_info), \
      ARG_SIZE(input_value_size), \
      ARG_BYTES_IF(const void *, input_value, gprof_cl_sizes, input_value_size, status == \
          CL_SUCCESS), ARG_ANSWER(4)) \
    /* Events and other commands */ \
    X(clCreateUserEvent, RETURNS_OBJECT(cl_event), 0, context, ARG_CONTEXT, ARG_ERROR) \
    X(clSetUserEventStatus, RETURNS_STATUS, 0, event, \
      ARG_EVENT, ARG_VALUE(cl_int, execution_status, gprof_cl_execution_status)) \
    X(clEnqueueReadBufferRect, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(buffer), ARG_BOOL(blocking_read), ARG_TRIPLE(buffer_origin), \
      ARG_TRIPLE(host_origin), ARG_TRIPLE(region), ARG_SIZE(buffer_row_pitch), \
      ARG_SIZE(buffer_slice_pitch), ARG_SIZE(host_row_pitch), ARG_SIZE(host_slice_pitch), \
      ARG_ADDRESS(void *, ptr), ARG_EVENTS) \
    X(clEnqueueWriteBufferRect, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(buffer), ARG_BOOL(blocking_write), ARG_TRIPLE(buffer_origin), \
      ARG_TRIPLE(host_origin), ARG_TRIPLE(region), ARG_SIZE(buffer_row_pitch), \
      ARG_SIZE(buffer_slice_pitch), ARG_SIZE(host_row_pitch), ARG_SIZE(host_slice_pitch), \
      ARG_ADDRESS(const void *, ptr), ARG_EVENTS) \
    X(clEnqueueCopyBufferRect, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(src_buffer), ARG_MEMORY(dst_buffer), ARG_TRIPLE(src_origin), \
      ARG_TRIPLE(dst_origin), ARG_TRIPLE(region), ARG_SIZE(src_row_pitch), \
      ARG_SIZE(src_slice_pitch), ARG_SIZE(dst_row_pitch), ARG_SIZE(dst_slice_pitch), ARG_EVENTS) \
    X(clEnqueueReadImage, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(image), ARG_BOOL(blocking_read), ARG_TRIPLE(origin), \
      ARG_TRIPLE(region), ARG_SIZE(row_pitch), ARG_SIZE(slice_pitch), ARG_ADDRESS(void *, ptr), \
      ARG_EVENTS) \
    X(clEnqueueWriteImage, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(image), ARG_BOOL(blocking_write), ARG_TRIPLE(origin), \
      ARG_TRIPLE(region), ARG_SIZE(input_row_pitch), ARG_SIZE(input_slice_pitch), \
      ARG_ADDRESS(const void *, ptr), ARG_EVENTS) \
    X(clEnqueueFillImage, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(image), ARG_ADDRESS(const void *, fill_color), ARG_TRIPLE(origin), \
      ARG_TRIPLE(region), ARG_EVENTS) \
    X(clEnqueueCopyImage, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(src_image), ARG_MEMORY(dst_image), ARG_TRIPLE(src_origin), \
      ARG_TRIPLE(dst_origin), ARG_TRIPLE(region), ARG_EVENTS) \
    X(clEnqueueCopyImageToBuffer, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(src_image), ARG_MEMORY(dst_buffer), ARG_TRIPLE(src_origin), \
      ARG_TRIPLE(region), ARG_SIZE(dst_offset), ARG_EVENTS) \
    X(clEnqueueCopyBufferToImage, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(src_buffer), ARG_MEMORY(dst_image), ARG_SIZE(src_offset), \
      ARG_TRIPLE(dst_origin), ARG_TRIPLE(region), ARG_EVENTS) \
    X(clEnqueueMapImage, RETURNS_MEMORY, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_MEMORY(image), ARG_BOOL(blocking_map), ARG_ENUM(cl_map_flags, map_flags), \
      ARG_TRIPLE(origin), ARG_TRIPLE(region), ARG_ONE(size_t, image_row_pitch, gprof_type_u64), \
      ARG_ONE(size_t, image_slice_pitch, gprof_type_u64), ARG_EVENTS, ARG_ERROR) \
    X(clEnqueueMigrateMemObjects, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_LIST(cl_mem, num_mem_objects, mem_objects), \
      ARG_ENUM(cl_mem_migration_flags, flags), ARG_EVENTS) \
    X(clEnqueueTask, RETURNS_STATUS, GPROF_CALL_ENQUEUES | GPROF_CALL_DEPRECATED, command_queue, \
      ARG_QUEUE, ARG_KERNEL, ARG_EVENTS) \
    X(clEnqueueNativeKernel, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_ADDRESS(gprof_cl_native_kernel, user_func), ARG_ADDRESS(void *, args), \
      ARG_SIZE(cb_args), ARG_LIST(cl_mem, num_mem_objects, mem_list), \
      ARG_ARRAY(const void **, args_mem_loc, gprof_cl_handles, num_mem_objects), ARG_EVENTS) \
    X(clEnqueueMarker, RETURNS_STATUS, GPROF_CALL_ENQUEUES | GPROF_CALL_DEPRECATED, command_queue, \
      ARG_QUEUE, ARG_NEW_EVENT) \
    X(clEnqueueWaitForEvents, RETURNS_STATUS, GPROF_CALL_ENQUEUES | GPROF_CALL_DEPRECATED, command_queue, \
      ARG_QUEUE, ARG_UINT(num_events), \
      ARG_ARRAY_IF(const cl_event *, event_list, gprof_cl_handles, num_events, \
          read_events(status))) \
    X(clEnqueueBarrier, RETURNS_STATUS, GPROF_CALL_ENQUEUES | GPROF_CALL_DEPRECATED, command_queue, \
      ARG_QUEUE) \
    X(clEnqueueSVMFree, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_UINT(num_svm_pointers), \
      ARG_ARRAY(void **, svm_pointers, gprof_cl_handles, num_svm_pointers), \
      ARG_CALLBACK(gprof_cl_svm_callback, pfn_free_func), ARG_EVENTS) \
    X(clEnqueueSVMMemcpy, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_BOOL(blocking_copy), ARG_ADDRESS(void *, dst_ptr), \
      ARG_ADDRESS(const void *, src_ptr), ARG_SIZE(size), ARG_EVENTS) \
    X(clEnqueueSVMMemFill, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_ADDRESS(void *, svm_ptr), ARG_BYTES(pattern, pattern_size), \
      ARG_SIZE(pattern_size), ARG_SIZE(size), ARG_EVENTS) \
    X(clEnqueueSVMMap, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_BOOL(blocking_map), ARG_ENUM(cl_map_flags, flags), \
      ARG_ADDRESS(void *, svm_ptr), ARG_SIZE(size), ARG_EVENTS) \
    X(clEnqueueSVMUnmap, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_ADDRESS(void *, svm_ptr), ARG_EVENTS) \
    X(clEnqueueSVMMigrateMem, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_UINT(num_svm_pointers), \
      ARG_ARRAY(const void **, svm_pointers, gprof_cl_handles, num_svm_pointers), \
      ARG_ARRAY(const size_t *, sizes, gprof_cl_sizes, num_svm_pointers), \
      ARG_ENUM(cl_mem_migration_flags, flags), ARG_EVENTS) \
    /* Extensions that have entries in the dispatch table */ \
    X(clCreateFromGLBuffer, RETURNS_OBJECT(cl_mem), 0, context, \
      ARG_CONTEXT, ARG_FLAGS, ARG_UINT(bufobj), ARG_ERROR) \
    X(clCreateFromGLTexture, RETURNS_OBJECT(cl_mem), 0, context, \
      ARG_CONTEXT, ARG_FLAGS, ARG_UINT(target), ARG_INT(miplevel), ARG_UINT(texture), ARG_ERROR) \
    X(clCreateFromGLTexture2D, RETURNS_OBJECT(cl_mem), GPROF_CALL_DEPRECATED, context, \
      ARG_CONTEXT, ARG_FLAGS, ARG_UINT(target), ARG_INT(miplevel), ARG_UINT(texture), ARG_ERROR) \
    X(clCreateFromGLTexture3D, RETURNS_OBJECT(cl_mem), GPROF_CALL_DEPRECATED, context, \
      ARG_CONTEXT, ARG_FLAGS, ARG_UINT(target), ARG_INT(miplevel), ARG_UINT(texture), ARG_ERROR) \
    X(clCreateFromGLRenderbuffer, RETURNS_OBJECT(cl_mem), 0, context, \
      ARG_CONTEXT, ARG_FLAGS, ARG_UINT(renderbuffer), ARG_ERROR) \
    X(clGetGLObjectInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, memobj, \
      ARG_MEMORY(memobj), ARG_ONE(cl_uint, gl_object_type, gprof_cl_gl_object_type), \
      ARG_ONE(cl_uint, gl_object_name, gprof_type_u32)) \
    X(clGetGLTextureInfo, RETURNS_STATUS, GPROF_CALL_QUERIES, memobj, \
      ARG_MEMORY(memobj), ARG_INFO(cl_gl_texture_info)) \
    X(clEnqueueAcquireGLObjects, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_LIST(cl_mem, num_objects, mem_objects), ARG_EVENTS) \
    X(clEnqueueReleaseGLObjects, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_LIST(cl_mem, num_objects, mem_objects), ARG_EVENTS) \
    X(clGetGLContextInfoKHR, RETURNS_STATUS, GPROF_CALL_QUERIES, platform_in(properties), \
      ARG_PROPERTIES(cl_context_properties, properties, gprof_cl_context_properties), \
      ARG_INFO(cl_gl_context_info)) \
    X(clCreateEventFromGLsyncKHR, RETURNS_OBJECT(cl_event), 0, context, \
      ARG_CONTEXT, ARG_ADDRESS(cl_GLsync, sync), ARG_ERROR) \
    X(clCreateFromEGLImageKHR, RETURNS_OBJECT(cl_mem), 0, context, \
      ARG_CONTEXT, ARG_ADDRESS(void *, egldisplay), ARG_ADDRESS(void *, eglimage), ARG_FLAGS, \
      ARG_PROPERTIES(intptr_t, properties, gprof_cl_mem_properties), ARG_ERROR) \
    X(clEnqueueAcquireEGLObjectsKHR, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_LIST(cl_mem, num_objects, mem_objects), ARG_EVENTS) \
    X(clEnqueueReleaseEGLObjectsKHR, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_LIST(cl_mem, num_objects, mem_objects), ARG_EVENTS) \
    X(clCreateEventFromEGLSyncKHR, RETURNS_OBJECT(cl_event), 0, context, \
      ARG_CONTEXT, ARG_ADDRESS(void *, sync), ARG_ADDRESS(void *, display), ARG_ERROR) \
    X(clCreateSubDevicesEXT, RETURNS_STATUS, 0, in_device, \
      ARG_ADDRESS(cl_device_id, in_device), ARG_ADDRESS(const cl_ulong *, properties), \
      ARG_OUTPUTS(cl_device_id, num_entries, out_devices, gprof_cl_handles, num_devices)) \
    X(clRetainDeviceEXT, RETURNS_STATUS, 0, device, ARG_DEVICE) \
    X(clReleaseDeviceEXT, RETURNS_STATUS, 0, device, ARG_DEVICE) \
    X(clGetKernelSubGroupInfoKHR, RETURNS_STATUS, GPROF_CALL_DEPRECATED | GPROF_CALL_QUERIES, in_kernel, \
      ARG_OBJECT(cl_kernel, in_kernel), ARG_ADDRESS(cl_device_id, in_device), \
      ARG_VALUE(cl_uint, param_name, gprof_cl_kernel_sub_group_info), ARG_SIZE(input_value_size), \
      ARG_BYTES_IF(const void *, input_value, gprof_cl_sizes, input_value_size, status == \
          CL_SUCCESS), ARG_ANSWER(4))

/* Those that clGetExtensionFunctionAddress*() hands out. */
#define GPROF_CL_PLAIN_EXTENSIONS(X) \
    /* cl_khr_command_buffer */ \
    X(clCreateCommandBufferKHR, RETURNS_OBJECT(gprof_cl_command_buffer), 0, FIRST_OF(num_queues, queues), \
      ARG_LIST(cl_command_queue, num_queues, queues), \
      ARG_PROPERTIES(cl_ulong, properties, gprof_cl_command_buffer_properties), ARG_ERROR) \
    X(clFinalizeCommandBufferKHR, RETURNS_STATUS, 0, command_buffer, ARG_COMMANDS) \
    X(clRetainCommandBufferKHR, RETURNS_STATUS, 0, command_buffer, ARG_COMMANDS) \
    X(clReleaseCommandBufferKHR, RETURNS_STATUS, 0, command_buffer, ARG_COMMANDS) \
    X(clEnqueueCommandBufferKHR, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_buffer, \
      ARG_UINT(num_queues), ARG_ARRAY(cl_command_queue *, queues, gprof_cl_handles, num_queues), \
      ARG_COMMANDS, ARG_EVENTS) \
    X(clGetCommandBufferInfoKHR, RETURNS_STATUS, GPROF_CALL_POLLS | GPROF_CALL_QUERIES, command_buffer, \
      ARG_COMMANDS, ARG_INFO(cl_command_buffer_info)) \
    X(clCommandNDRangeKernelKHR, RETURNS_STATUS, 0, command_buffer, \
      ARG_COMMANDS, ARG_QUEUE, ARG_PROPERTIES(cl_ulong, properties, gprof_cl_command_properties), \
      ARG_KERNEL, ARG_RANGE, ARG_SYNC_POINTS) \
    /* cl_intel_unified_shared_memory */ \
    X(clHostMemAllocINTEL, RETURNS_MEMORY, GPROF_CALL_ALLOCATES, context, \
      ARG_CONTEXT, ARG_PROPERTIES(cl_ulong, properties, gprof_cl_mem_properties), ARG_SIZE(size), \
      ARG_UINT(alignment), ARG_ERROR) \
    X(clDeviceMemAllocINTEL, RETURNS_MEMORY, GPROF_CALL_ALLOCATES, context, \
      ARG_CONTEXT, ARG_DEVICE, ARG_PROPERTIES(cl_ulong, properties, gprof_cl_mem_properties), \
      ARG_SIZE(size), ARG_UINT(alignment), ARG_ERROR) \
    X(clSharedMemAllocINTEL, RETURNS_MEMORY, GPROF_CALL_ALLOCATES, context, \
      ARG_CONTEXT, ARG_DEVICE, ARG_PROPERTIES(cl_ulong, properties, gprof_cl_mem_properties), \
      ARG_SIZE(size), ARG_UINT(alignment), ARG_ERROR) \
    X(clMemFreeINTEL, RETURNS_STATUS, 0, context, ARG_CONTEXT, ARG_ADDRESS(void *, ptr)) \
    X(clMemBlockingFreeINTEL, RETURNS_STATUS, GPROF_CALL_WAITS, context, \
      ARG_CONTEXT, ARG_ADDRESS(void *, ptr)) \
    X(clGetMemAllocInfoINTEL, RETURNS_STATUS, GPROF_CALL_QUERIES, context, \
      ARG_CONTEXT, ARG_ADDRESS(const void *, ptr), ARG_INFO(cl_usm_info)) \
    X(clSetKernelArgMemPointerINTEL, RETURNS_STATUS, 0, kernel, \
      ARG_KERNEL, ARG_UINT(arg_index), ARG_ADDRESS(const void *, arg_value)) \
    X(clEnqueueMemFillINTEL, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_ADDRESS(void *, dst_ptr), ARG_BYTES(pattern, pattern_size), \
      ARG_SIZE(pattern_size), ARG_SIZE(size), ARG_EVENTS) \
    X(clEnqueueMemcpyINTEL, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_BOOL(blocking), ARG_ADDRESS(void *, dst_ptr), \
      ARG_ADDRESS(const void *, src_ptr), ARG_SIZE(size), ARG_EVENTS) \
    X(clEnqueueMemAdviseINTEL, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_ADDRESS(const void *, ptr), ARG_SIZE(size), ARG_UINT(advice), ARG_EVENTS) \
    X(clEnqueueMigrateMemINTEL, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_ADDRESS(const void *, ptr), ARG_SIZE(size), \
      ARG_ENUM(cl_mem_migration_flags, flags), ARG_EVENTS) \
    X(clEnqueueMemsetINTEL, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_ADDRESS(void *, dst_ptr), ARG_INT(value), ARG_SIZE(size), ARG_EVENTS) \
    /* cl_qcom_recordable_queues */ \
    X(clNewRecordingQCOM, RETURNS_OBJECT(gprof_cl_recording), 0, command_queue, \
      ARG_QUEUE, ARG_ERROR) \
    X(clEndRecordingQCOM, RETURNS_STATUS, 0, recording, ARG_RECORDING) \
    X(clRetainRecordingQCOM, RETURNS_STATUS, 0, recording, ARG_RECORDING) \
    X(clReleaseRecordingQCOM, RETURNS_STATUS, 0, recording, ARG_RECORDING) \
    X(clEnqueueRecordingQCOM, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_RECORDING, ARG_UPDATES(gprof_cl_argument_update, num_args, arg_array), \
      ARG_SIZE_UPDATES, ARG_EVENTS) \
    X(clEnqueueRecordingSVMQCOM, RETURNS_STATUS, GPROF_CALL_ENQUEUES, command_queue, \
      ARG_QUEUE, ARG_RECORDING, ARG_UPDATES(gprof_cl_argument_update, num_args, arg_array), \
      ARG_UPDATES(gprof_cl_argument_update, num_svm_args, arg_svm_array), ARG_SIZE_UPDATES, \
      ARG_UPDATES(void, num_exec_infos, exec_info_array), ARG_EVENTS) \
    /* Others */ \
    X(clCreateProgramWithILKHR, RETURNS_OBJECT(cl_program), 0, context, \
      ARG_CONTEXT, ARG_ADDRESS(const void *, il), ARG_SIZE(length), ARG_ERROR) \
    X(clCreateCommandQueueWithPropertiesKHR, RETURNS_OBJECT(cl_command_queue), 0, context, \
      ARG_CONTEXT, ARG_DEVICE, ARG_PROPERTIES(cl_ulong, properties, gprof_cl_queue_properties), \
      ARG_ERROR) \
    X(clCreateBufferWithPropertiesINTEL, RETURNS_OBJECT(cl_mem), GPROF_CALL_ALLOCATES, context, \
      ARG_CONTEXT, ARG_PROPERTIES(cl_ulong, properties, gprof_cl_mem_properties), ARG_FLAGS, \
      ARG_SIZE(size), ARG_ADDRESS(void *, host_ptr), ARG_ERROR) \
    X(clGetKernelSuggestedLocalWorkSizeKHR, RETURNS_STATUS, GPROF_CALL_QUERIES, command_queue, \
      ARG_QUEUE, ARG_KERNEL, ARG_UINT(work_dim), ARG_WORK(global_work_offset), \
      ARG_WORK(global_work_size), \
      ARG_ARRAY(size_t *, suggested_local_work_size, gprof_cl_sizes, work_dim)) \
    /* OpenCL 3.1's, which the cl_icd_dispatch of older headers lacks */ \
    X(clGetKernelSuggestedLocalWorkSize, RETURNS_STATUS, GPROF_CALL_QUERIES, command_queue, \
      ARG_QUEUE, ARG_KERNEL, ARG_UINT(work_dim), ARG_WORK(global_work_offset), \
      ARG_WORK(global_work_size), \
      ARG_ARRAY(size_t *, suggested_local_work_size, gprof_cl_sizes, work_dim)) \
    X(clSetContentSizeBufferPoCL, RETURNS_STATUS, 0, buffer, \
      ARG_MEMORY(buffer), ARG_MEMORY(content_size_buffer))

/* Version 0.9.5 of cl_khr_command_buffer gave these a further parameter, under the same names. */
#define GPROF_CL_COMMANDS(FORM, X) \
    FORM(X, clCommandBarrierWithWaitListKHR, ARG_SYNC_POINTS) \
    FORM(X, clCommandCopyBufferKHR, \
      ARG_MEMORY(src_buffer), ARG_MEMORY(dst_buffer), ARG_SIZE(src_offset), ARG_SIZE(dst_offset), \
      ARG_SIZE(size), ARG_SYNC_POINTS) \
    FORM(X, clCommandCopyBufferRectKHR, \
      ARG_MEMORY(src_buffer), ARG_MEMORY(dst_buffer), ARG_TRIPLE(src_origin), \
      ARG_TRIPLE(dst_origin), ARG_TRIPLE(region), ARG_SIZE(src_row_pitch), \
      ARG_SIZE(src_slice_pitch), ARG_SIZE(dst_row_pitch), ARG_SIZE(dst_slice_pitch), \
      ARG_SYNC_POINTS) \
    FORM(X, clCommandCopyBufferToImageKHR, \
      ARG_MEMORY(src_buffer), ARG_MEMORY(dst_image), ARG_SIZE(src_offset), \
      ARG_TRIPLE(dst_origin), ARG_TRIPLE(region), ARG_SYNC_POINTS) \
    FORM(X, clCommandCopyImageKHR, \
      ARG_MEMORY(src_image), ARG_MEMORY(dst_image), ARG_TRIPLE(src_origin), \
      ARG_TRIPLE(dst_origin), ARG_TRIPLE(region), ARG_SYNC_POINTS) \
    FORM(X, clCommandCopyImageToBufferKHR, \
      ARG_MEMORY(src_image), ARG_MEMORY(dst_buffer), ARG_TRIPLE(src_origin), ARG_TRIPLE(region), \
      ARG_SIZE(dst_offset), ARG_SYNC_POINTS) \
    FORM(X, clCommandFillBufferKHR, \
      ARG_MEMORY(buffer), ARG_BYTES(pattern, pattern_size), ARG_SIZE(pattern_size), \
      ARG_SIZE(offset), ARG_SIZE(size), ARG_SYNC_POINTS) \
    FORM(X, clCommandFillImageKHR, \
      ARG_MEMORY(image), ARG_ADDRESS(const void *, fill_color), ARG_TRIPLE(origin), \
      ARG_TRIPLE(region), ARG_SYNC_POINTS)
#define GPROF_CL_FIRST_FORM(X, name, ...) \
    X(name, RETURNS_STATUS, 0, command_buffer, ARG_COMMANDS, ARG_QUEUE, __VA_ARGS__)
#define GPROF_CL_SECOND_FORM(X, name, ...) \
    X(name##_v2, name, RETURNS_STATUS, 0, command_buffer, ARG_COMMANDS, ARG_QUEUE, \
      ARG_PROPERTIES(cl_ulong, properties, gprof_cl_command_properties), __VA_ARGS__)

/* A second form's row has its name in the trace as a further, second column. */
#define GPROF_CL_EXTENSION_ROWS(X, SECOND) \
    GPROF_CL_PLAIN_EXTENSIONS(X) \
    GPROF_CL_COMMANDS(GPROF_CL_FIRST_FORM, X) \
    GPROF_CL_COMMANDS(GPROF_CL_SECOND_FORM, SECOND)
#define GPROF_CL_EXTENSION_FUNCTIONS(X) GPROF_CL_EXTENSION_ROWS(X, X)
#define GPROF_CL_ROWS(X, SECOND) GPROF_CL_CORE_FUNCTIONS(X) GPROF_CL_EXTENSION_ROWS(X, SECOND)

/* clang-format on */

#endif
