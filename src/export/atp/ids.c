/* The numbers by which the format's readers know each function. The original parser makes a call's
 * object by its name and then casts it by its id, so no name may have another's id. */
#include "export/atp/state.h"

#include <string.h>

/* Nothing is cast by these two. */
#define UNKNOWN_OPENCL_ID 999
#define UNKNOWN_HSA_ID 0

/* clang-format off */

/* In the order of their ids, ten to a paragraph. */
static const char *const opencl_names[] = {
    "clGetPlatformIDs", "clGetPlatformInfo", "clGetDeviceIDs", "clGetDeviceInfo", "clCreateContext",
    "clCreateContextFromType", "clRetainContext", "clReleaseContext", "clGetContextInfo",
    "clCreateCommandQueue",

    "clRetainCommandQueue", "clReleaseCommandQueue", "clGetCommandQueueInfo", "clCreateBuffer",
    "clCreateSubBuffer", "clCreateImage2D", "clCreateImage3D", "clRetainMemObject",
    "clReleaseMemObject", "clGetSupportedImageFormats",

    "clGetMemObjectInfo", "clGetImageInfo", "clSetMemObjectDestructorCallback", "clCreateSampler",
    "clRetainSampler", "clReleaseSampler", "clGetSamplerInfo", "clCreateProgramWithSource",
    "clCreateProgramWithBinary", "clRetainProgram",

    "clReleaseProgram", "clBuildProgram", "clUnloadCompiler", "clGetProgramInfo",
    "clGetProgramBuildInfo", "clCreateKernel", "clCreateKernelsInProgram", "clRetainKernel",
    "clReleaseKernel", "clSetKernelArg",

    "clGetKernelInfo", "clGetKernelWorkGroupInfo", "clWaitForEvents", "clGetEventInfo",
    "clCreateUserEvent", "clRetainEvent", "clReleaseEvent", "clSetUserEventStatus",
    "clSetEventCallback", "clGetEventProfilingInfo",

    "clFlush", "clFinish", "clEnqueueReadBuffer", "clEnqueueReadBufferRect", "clEnqueueWriteBuffer",
    "clEnqueueWriteBufferRect", "clEnqueueCopyBuffer", "clEnqueueCopyBufferRect",
    "clEnqueueReadImage", "clEnqueueWriteImage",

    "clEnqueueCopyImage", "clEnqueueCopyImageToBuffer", "clEnqueueCopyBufferToImage",
    "clEnqueueMapBuffer", "clEnqueueMapImage", "clEnqueueUnmapMemObject", "clEnqueueNDRangeKernel",
    "clEnqueueTask", "clEnqueueNativeKernel", "clEnqueueAcquireD3D10ObjectsKHR",

    "clEnqueueReleaseD3D10ObjectsKHR", "clEnqueueAcquireGLObjects", "clEnqueueReleaseGLObjects",
    "clEnqueueMarker", "clEnqueueWaitForEvents", "clEnqueueBarrier", "clCreateFromGLBuffer",
    "clCreateFromGLTexture2D", "clCreateFromGLTexture3D", "clCreateFromGLRenderbuffer",

    "clGetGLObjectInfo", "clGetGLTextureInfo", "clCreateEventFromGLsyncKHR",
    "clGetGLContextInfoKHR", "clCreateSubDevicesEXT", "clRetainDeviceEXT", "clReleaseDeviceEXT",
    "clGetDeviceIDsFromD3D10KHR", "clCreateFromD3D10BufferKHR", "clCreateFromD3D10Texture2DKHR",

    "clCreateFromD3D10Texture3DKHR", "clSetCommandQueueProperty", "clCreateSubDevices",
    "clRetainDevice", "clReleaseDevice", "clCreateImage", "clCreateProgramWithBuiltInKernels",
    "clCompileProgram", "clLinkProgram", "clUnloadPlatformCompiler",

    "clGetKernelArgInfo", "clEnqueueFillBuffer", "clEnqueueFillImage", "clEnqueueMigrateMemObjects",
    "clEnqueueMarkerWithWaitList", "clEnqueueBarrierWithWaitList",
    "clGetExtensionFunctionAddressForPlatform", "clCreateFromGLTexture",
    "clGetExtensionFunctionAddress", "clCreateCommandQueueWithProperties",

    "clCreatePipe", "clGetPipeInfo", "clSVMAlloc", "clSVMFree", "clEnqueueSVMFree",
    "clEnqueueSVMMemcpy", "clEnqueueSVMMemFill", "clEnqueueSVMMap", "clEnqueueSVMUnmap",
    "clCreateSamplerWithProperties",

    "clSetKernelArgSVMPointer", "clSetKernelExecInfo", "clSVMAllocAMD", "clSVMFreeAMD",
    "clEnqueueSVMFreeAMD", "clEnqueueSVMMemcpyAMD", "clEnqueueSVMMemFillAMD", "clEnqueueSVMMapAMD",
    "clEnqueueSVMUnmapAMD", "clSetKernelArgSVMPointerAMD",

    "clSetKernelExecInfoAMD", "clCreateSsgFileObjectAMD", "clGetSsgFileObjectInfoAMD",
    "clRetainSsgFileObjectAMD", "clReleaseSsgFileObjectAMD", "clEnqueueReadSsgFileAMD",
    "clEnqueueWriteSsgFileAMD", "clCloneKernel", "clCreateProgramWithIL", "clEnqueueSVMMigrateMem",

    "clGetDeviceAndHostTimer", "clGetHostTimer", "clGetKernelSubGroupInfo",
    "clSetDefaultDeviceCommandQueue", "clSetProgramReleaseCallback",
    "clSetProgramSpecializationConstant",
};

/* Only those that its parser or rules treat specially. */
static const struct {
    const char *name;
    uint32_t id;
} hsa_ids[] = {
    {"hsa_init", 1},
    {"hsa_shut_down", 2},
    {"hsa_signal_create", 10},
    {"hsa_signal_destroy", 11},
    {"hsa_queue_create", 46},
    {"hsa_soft_queue_create", 47},
    {"hsa_queue_destroy", 48},
    {"hsa_memory_allocate", 68},
    {"hsa_memory_free", 69},
    {"hsa_memory_copy", 70},
    {"hsa_memory_register", 72},
    {"hsa_memory_deregister", 73},
    {"hsa_executable_create", 84},
    {"hsa_executable_destroy", 85},
    {"hsa_ext_program_create", 96},
    {"hsa_ext_program_destroy", 97},
    {"hsa_ext_image_create", 104},
    {"hsa_ext_image_destroy", 105},
    {"hsa_ext_sampler_create", 110},
    {"hsa_ext_sampler_destroy", 111},
    {"hsa_amd_memory_pool_allocate", 126},
    {"hsa_amd_memory_pool_free", 127},
    {"hsa_amd_memory_async_copy", 128},
    {"hsa_amd_memory_lock", 133},
    {"hsa_amd_memory_unlock", 134},
    {"hsa_amd_memory_fill", 135},
    {"hsa_amd_interop_map_buffer", 136},
    {"hsa_amd_interop_unmap_buffer", 137},
    {"hsa_amd_ipc_memory_attach", 171},
    {"hsa_amd_ipc_memory_detach", 172},
    {"hsa_amd_memory_async_copy_rect", 197},
};

/* clang-format on */

/* The copy on an engine, which HIP uses, is the plain copy with two more parameters at the end.
 * Only under the plain one's name can it have device times. */
const char *gprof_atp_name(const char *function)
{
    return strcmp(function, "hsa_amd_memory_async_copy_on_engine") == 0
               ? "hsa_amd_memory_async_copy"
               : function;
}

uint32_t gprof_atp_id(gprof_atp_api api, const char *function)
{
    for (uint32_t id = 0; api == GPROF_ATP_OPENCL && id < GPROF_COUNT(opencl_names); id++) {
        if (strcmp(opencl_names[id], function) == 0) {
            return id;
        }
    }
    for (size_t i = 0; api == GPROF_ATP_HSA && i < GPROF_COUNT(hsa_ids); i++) {
        if (strcmp(hsa_ids[i].name, function) == 0) {
            return hsa_ids[i].id;
        }
    }
    return api == GPROF_ATP_OPENCL ? UNKNOWN_OPENCL_ID : UNKNOWN_HSA_ID;
}

bool gprof_atp_has_command(gprof_atp_api api, uint32_t id)
{
    static const uint32_t enqueues[][2] = {{52, 73},   {101, 105}, {114, 118},
                                           {124, 128}, {135, 136}, {139, 139}};
    if (api == GPROF_ATP_HSA) {
        return id == 128 || id == 197;
    }
    for (size_t i = 0; i < GPROF_COUNT(enqueues); i++) {
        if (id >= enqueues[i][0] && id <= enqueues[i][1]) {
            return true;
        }
    }
    return false;
}
