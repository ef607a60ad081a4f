/* OpenCL's types, as the schema describes them. */
#ifndef GPROF_OPENCL_CALLS_TYPES_H
#define GPROF_OPENCL_CALLS_TYPES_H

#include "core/calls/schema.h"

#include <CL/cl.h>

/* An extension's constants go by number, since each release of the headers adds and drops some. */
#define NUMBERED(constant, number)           \
    {                                        \
        .name = #constant, .value = (number) \
    }
#define NUMBERED_CHOOSES(constant, number, chosen)              \
    {                                                           \
        .name = #constant, .value = (number), .type = &(chosen) \
    }

extern GPROF_HIDDEN const gprof_type gprof_cl_handles, gprof_cl_sizes, gprof_cl_uints,
    gprof_cl_bool, gprof_cl_error, gprof_cl_errors, gprof_cl_execution_status, gprof_cl_device_type,
    gprof_cl_affinity_domain, gprof_cl_command_queue_properties, gprof_cl_mem_flags,
    gprof_cl_map_flags, gprof_cl_mem_migration_flags, gprof_cl_mem_object_type,
    gprof_cl_buffer_create_type, gprof_cl_addressing_mode, gprof_cl_filter_mode,
    gprof_cl_gl_object_type, gprof_cl_image_format, gprof_cl_image_formats, gprof_cl_image_desc,
    gprof_cl_buffer_region, gprof_cl_context_properties, gprof_cl_queue_properties,
    gprof_cl_mem_properties, gprof_cl_sampler_properties, gprof_cl_partition_key,
    gprof_cl_partition_properties, gprof_cl_command_buffer_properties, gprof_cl_command_properties;

extern GPROF_HIDDEN const gprof_type gprof_cl_platform_info, gprof_cl_device_info,
    gprof_cl_context_info, gprof_cl_command_queue_info, gprof_cl_mem_info, gprof_cl_image_info,
    gprof_cl_pipe_info, gprof_cl_sampler_info, gprof_cl_program_info, gprof_cl_program_build_info,
    gprof_cl_kernel_info, gprof_cl_kernel_arg_info, gprof_cl_kernel_work_group_info,
    gprof_cl_kernel_sub_group_info, gprof_cl_kernel_exec_info, gprof_cl_event_info,
    gprof_cl_profiling_info, gprof_cl_gl_texture_info, gprof_cl_gl_context_info,
    gprof_cl_command_buffer_info, gprof_cl_usm_info;

/* By row. */
extern GPROF_HIDDEN gprof_function gprof_cl_functions[];

#endif
