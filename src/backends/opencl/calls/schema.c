/* The function table, as the schema that goes into a trace. */
#include "backends/opencl/calls/table.h"
#include "backends/opencl/calls/types.h"
#include "core/calls/wrapper.h"

#define RETURNED {"returned", &gprof_type_address, GPROF_PARAMETER_RETURNED, 0},
#define BUILD_LOG {"build_log", &gprof_type_text, GPROF_PARAMETER_EXTRA, 0},

/* For each form, what follows the parameters and what names its status. */
#define TAIL_STATUS
#define TAIL_BUILT BUILD_LOG
#define TAIL_OBJECT RETURNED
#define TAIL_LINKED RETURNED BUILD_LOG
#define TAIL_MEMORY RETURNED
#define TAIL_ADDRESS RETURNED
#define TAIL_NOTHING
#define ERROR_STATUS (&gprof_cl_error)
#define ERROR_BUILT (&gprof_cl_error)
#define ERROR_OBJECT (&gprof_cl_error)
#define ERROR_LINKED (&gprof_cl_error)
#define ERROR_MEMORY (&gprof_cl_error)
#define ERROR_ADDRESS NULL
#define ERROR_NOTHING NULL

#define PARAMETERS(name, returns, traits, object, ...)              \
    static const gprof_parameter name##_parameters[] = {GPROF_EACH( \
        GPROF_PARAMETER_OF, GPROF_SPACE, __VA_ARGS__) GPROF_PASTE(TAIL_, GPROF_CL_FORM returns)};
#define SECOND_PARAMETERS(name, shown, ...) PARAMETERS(name, __VA_ARGS__)
GPROF_CL_ROWS(PARAMETERS, SECOND_PARAMETERS)

#define SHOWN_AS(row, shown, returns, call_traits, ...)    \
    {.name = #shown,                                       \
     .traits = (call_traits),                              \
     .status = GPROF_PASTE(ERROR_, GPROF_CL_FORM returns), \
     .parameters = row##_parameters,                       \
     .parameter_count = GPROF_COUNT(row##_parameters)},
#define FUNCTION(name, ...) SHOWN_AS(name, name, __VA_ARGS__)
gprof_function gprof_cl_functions[] = {GPROF_CL_ROWS(FUNCTION, SHOWN_AS)};

static const gprof_type absences = GPROF_TYPE(
    ENUM, cl_int, GPROF_NAMED(CL_INVALID_VALUE), GPROF_NAMED(CL_DEVICE_NOT_FOUND),
    GPROF_NAMED(CL_DEVICE_NOT_AVAILABLE), GPROF_NAMED(CL_COMPILER_NOT_AVAILABLE),
    GPROF_NAMED(CL_LINKER_NOT_AVAILABLE), GPROF_NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    GPROF_NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE), GPROF_NAMED(CL_PLATFORM_NOT_FOUND_KHR));

static const gprof_replacement replacements[] = {
    {"clSetCommandQueueProperty", "the properties given when the queue is made", "1.1"},
    {"clCreateImage2D", "clCreateImage", "1.2"},
    {"clCreateImage3D", "clCreateImage", "1.2"},
    {"clCreateFromGLTexture2D", "clCreateFromGLTexture", "1.2"},
    {"clCreateFromGLTexture3D", "clCreateFromGLTexture", "1.2"},
    {"clEnqueueMarker", "clEnqueueMarkerWithWaitList", "1.2"},
    {"clEnqueueBarrier", "clEnqueueBarrierWithWaitList", "1.2"},
    {"clEnqueueWaitForEvents", "clEnqueueBarrierWithWaitList", "1.2"},
    {"clUnloadCompiler", "clUnloadPlatformCompiler", "1.2"},
    {"clGetExtensionFunctionAddress", "clGetExtensionFunctionAddressForPlatform", "1.2"},
    {"clEnqueueTask", "clEnqueueNDRangeKernel", "1.0"},
    {"clCreateCommandQueue", "clCreateCommandQueueWithProperties", "2.0"},
    {"clCreateSampler", "clCreateSamplerWithProperties", "2.0"},
};

void gprof_cl_calls_start(void)
{
    static const gprof_schema schema = {.backend = "opencl",
                                        .functions = gprof_cl_functions,
                                        .function_count = GPROF_COUNT(gprof_cl_functions),
                                        .busy_count = 48,
                                        .library = "libOpenCL.so",
                                        .absences = &absences,
                                        .api = "OpenCL",
                                        .common_version = "1.2",
                                        .replacements = replacements,
                                        .replacement_count = GPROF_COUNT(replacements)};
    gprof_schema_register(&schema);
}

const char *gprof_cl_error_name(cl_int error)
{
    const gprof_member *member = gprof_type_member(&gprof_cl_error, error);
    return member ? member->name : NULL;
}
