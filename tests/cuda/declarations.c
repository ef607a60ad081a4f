/* Holds the backend's declarations against NVIDIA's headers. It only has to compile, which
 * tests/interop/cuda_headers.sh tries with several versions. Without those headers it is empty. */
#include "backends/cuda/table/interface.h"
#include "backends/cuda/table/rows.h"

#if __has_include(<cupti_activity.h>)

/* cupti.h would also bring in the runtime's headers, which need the compiler's. The definition
 * gives the types of the oldest functions. */
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>
#include <cupti_activity.h>
#include <cupti_driver_cbid.h>
#include <cupti_version.h>
#include <generated_cuda_meta.h>

/* clang-format off */

#define EQUAL(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours " is " #theirs);
#define MEMBER(ours, member, theirs, their_member) \
    EQUAL(offsetof(ours, member), offsetof(theirs, their_member)) \
    EQUAL(sizeof(((ours *)0)->member), sizeof(((theirs *)0)->their_member))

#ifndef __clang__ /* to which no pointer is a constant */
EQUAL(GPROF_CU_LEGACY_STREAM, CU_STREAM_LEGACY)
EQUAL(GPROF_CU_THREAD_STREAM, CU_STREAM_PER_THREAD)
#endif
EQUAL(GPROF_CU_NOT_INITIALIZED, CUDA_ERROR_NOT_INITIALIZED)
EQUAL(GPROF_CU_NO_DEVICE, CUDA_ERROR_NO_DEVICE)
EQUAL(GPROF_CU_NOT_READY, CUDA_ERROR_NOT_READY)
EQUAL(GPROF_CU_CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED)
EQUAL(GPROF_CU_DEVICE_BLOCK_THREADS, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
EQUAL(GPROF_CU_DEVICE_WARP_THREADS, CU_DEVICE_ATTRIBUTE_WARP_SIZE)
EQUAL(GPROF_CU_DEVICE_CLOCK_KHZ, CU_DEVICE_ATTRIBUTE_CLOCK_RATE)
EQUAL(GPROF_CU_DEVICE_PROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
EQUAL(GPROF_CU_DEVICE_INTEGRATED, CU_DEVICE_ATTRIBUTE_INTEGRATED)
EQUAL(GPROF_CU_DEVICE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
EQUAL(GPROF_CU_DEVICE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
EQUAL(GPROF_CU_DEVICE_SHARED_BYTES, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
EQUAL(GPROF_CU_KERNEL_SHARED_BYTES, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
EQUAL(GPROF_CU_KERNEL_LOCAL_BYTES, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)
EQUAL(GPROF_CU_KERNEL_REGISTERS, CU_FUNC_ATTRIBUTE_NUM_REGS)
EQUAL(GPROF_CU_POINTER_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
EQUAL(GPROF_CU_POINTER_DEVICE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
EQUAL(GPROF_CU_POINTER_RANGE_START, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
EQUAL(GPROF_CU_POINTER_RANGE_BYTES, CU_POINTER_ATTRIBUTE_RANGE_SIZE)
EQUAL(GPROF_CU_STREAM_APART, CU_STREAM_NON_BLOCKING)
EQUAL(GPROF_CU_EVENT_UNTIMED, CU_EVENT_DISABLE_TIMING)
EQUAL(GPROF_CU_EXTRA_BUFFER, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
EQUAL(GPROF_CU_EXTRA_SIZE, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)
EQUAL(GPROF_CU_MEMORY_HOST, CU_MEMORYTYPE_HOST)
EQUAL(GPROF_CU_MEMORY_DEVICE, CU_MEMORYTYPE_DEVICE)
EQUAL(GPROF_CU_MEMORY_UNIFIED, CU_MEMORYTYPE_UNIFIED)
EQUAL(GPROF_CU_LOCATION_DEVICE, CU_MEM_LOCATION_TYPE_DEVICE)

#define LAUNCH(theirs) \
    MEMBER(gprof_cu_launch, kernel, theirs, f) \
    MEMBER(gprof_cu_launch, geometry.grid[0], theirs, gridDimX) \
    MEMBER(gprof_cu_launch, geometry.block[2], theirs, blockDimZ) \
    MEMBER(gprof_cu_launch, geometry.shared_bytes, theirs, sharedMemBytes) \
    MEMBER(gprof_cu_launch, geometry.stream, theirs, hStream) \
    MEMBER(gprof_cu_launch, parameters, theirs, kernelParams)
MEMBER(gprof_cu_launch, extra, cuLaunchKernel_params, extra)
MEMBER(gprof_cu_geometry, grid[0], CUlaunchConfig, gridDimX)
MEMBER(gprof_cu_geometry, block[2], CUlaunchConfig, blockDimZ)
MEMBER(gprof_cu_geometry, shared_bytes, CUlaunchConfig, sharedMemBytes)
MEMBER(gprof_cu_geometry, stream, CUlaunchConfig, hStream)

#define COPY(ours, theirs) \
    MEMBER(ours, from.place.memory_type, theirs, srcMemoryType) \
    MEMBER(ours, from.place.host, theirs, srcHost) \
    MEMBER(ours, from.place.device, theirs, srcDevice) \
    MEMBER(ours, to.place.memory_type, theirs, dstMemoryType) \
    MEMBER(ours, to.place.host, theirs, dstHost) \
    MEMBER(ours, to.place.device, theirs, dstDevice) \
    MEMBER(ours, width_bytes, theirs, WidthInBytes) \
    MEMBER(ours, height, theirs, Height) \
    EQUAL(sizeof(ours), sizeof(theirs))
COPY(gprof_cu_copy_2d, CUDA_MEMCPY2D)
COPY(gprof_cu_copy_3d, CUDA_MEMCPY3D)
COPY(gprof_cu_copy_3d, CUDA_MEMCPY3D_PEER)

#define ARRAY(ours, theirs) \
    MEMBER(ours, width, theirs, Width) \
    MEMBER(ours, height, theirs, Height) \
    MEMBER(ours, format, theirs, Format) \
    MEMBER(ours, channels, theirs, NumChannels)
ARRAY(gprof_cu_array_2d, CUDA_ARRAY_DESCRIPTOR)
ARRAY(gprof_cu_array_3d, CUDA_ARRAY3D_DESCRIPTOR)
MEMBER(gprof_cu_physical, location_type, CUmemAllocationProp, location.type)
MEMBER(gprof_cu_physical, location, CUmemAllocationProp, location.id)

EQUAL(GPROF_CUPTI_TAKEN, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
EQUAL(GPROF_CUPTI_DOMAIN_DRIVER, CUPTI_CB_DOMAIN_DRIVER_API)
EQUAL(GPROF_CUPTI_DOMAIN_RESOURCE, CUPTI_CB_DOMAIN_RESOURCE)
EQUAL(GPROF_CUPTI_CONTEXT_ENDS, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
EQUAL(GPROF_CUPTI_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_LOADED)
EQUAL(GPROF_CUPTI_MODULE_UNLOADS, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING)
EQUAL(GPROF_CUPTI_NODE_MADE, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED)
EQUAL(GPROF_CUPTI_NODE_ENDS, CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING)
EQUAL(GPROF_CUPTI_NODE_CLONED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED)
EQUAL(1, CUPTI_API_EXIT)
MEMBER(gprof_cupti_call, has_returned, CUpti_CallbackData, callbackSite)
MEMBER(gprof_cupti_call, function, CUpti_CallbackData, functionName)
MEMBER(gprof_cupti_call, arguments, CUpti_CallbackData, functionParams)
MEMBER(gprof_cupti_call, result, CUpti_CallbackData, functionReturnValue)
MEMBER(gprof_cupti_call, kernel, CUpti_CallbackData, symbolName)
MEMBER(gprof_cupti_call, context, CUpti_CallbackData, context)
MEMBER(gprof_cupti_call, scratch, CUpti_CallbackData, correlationData)
MEMBER(gprof_cupti_call, correlation, CUpti_CallbackData, correlationId)
MEMBER(gprof_cupti_resource, context, CUpti_ResourceData, context)
MEMBER(gprof_cupti_resource, details, CUpti_ResourceData, resourceDescriptor)
MEMBER(gprof_cupti_node, node, CUpti_GraphData, node)
MEMBER(gprof_cupti_node, original, CUpti_GraphData, originalNode)

EQUAL(GPROF_CUPTI_COPY, CUPTI_ACTIVITY_KIND_MEMCPY)
EQUAL(GPROF_CUPTI_FILL, CUPTI_ACTIVITY_KIND_MEMSET)
EQUAL(GPROF_CUPTI_KERNEL, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
EQUAL(GPROF_CUPTI_PEER_COPY, CUPTI_ACTIVITY_KIND_MEMCPY2)
EQUAL(GPROF_CUPTI_TO_DEVICE, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD)
EQUAL(GPROF_CUPTI_TO_HOST, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH)
EQUAL(GPROF_CUPTI_TO_ARRAY, CUPTI_ACTIVITY_MEMCPY_KIND_HTOA)
EQUAL(GPROF_CUPTI_FROM_ARRAY, CUPTI_ACTIVITY_MEMCPY_KIND_ATOH)
EQUAL(GPROF_CUPTI_ON_HOST, CUPTI_ACTIVITY_MEMCPY_KIND_HTOH)
EQUAL(GPROF_CUPTI_FLUSH_FORCED, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)

#define RECORD(ours, theirs) \
    MEMBER(ours, head.kind, theirs, kind) \
    MEMBER(ours, head.start, theirs, start) \
    MEMBER(ours, head.end, theirs, end) \
    MEMBER(ours, stream, theirs, streamId) \
    MEMBER(ours, correlation, theirs, correlationId) \
    MEMBER(ours, node, theirs, graphNodeId)
#define KERNEL_RECORD(theirs) \
    RECORD(gprof_cupti_kernel, theirs) \
    MEMBER(gprof_cupti_kernel, head.registers, theirs, registersPerThread) \
    MEMBER(gprof_cupti_kernel, grid[0], theirs, gridX) \
    MEMBER(gprof_cupti_kernel, block[2], theirs, blockZ) \
    MEMBER(gprof_cupti_kernel, shared_bytes[0], theirs, staticSharedMemory) \
    MEMBER(gprof_cupti_kernel, shared_bytes[1], theirs, dynamicSharedMemory) \
    MEMBER(gprof_cupti_kernel, local_bytes, theirs, localMemoryPerThread) \
    MEMBER(gprof_cupti_kernel, name, theirs, name)
#define COPY_RECORD(ours, theirs) \
    RECORD(ours, theirs) \
    MEMBER(ours, head.copy_kind, theirs, copyKind) \
    MEMBER(ours, head.bytes, theirs, bytes)
KERNEL_RECORD(CUpti_ActivityKernel9)
COPY_RECORD(gprof_cupti_transfer, CUpti_ActivityMemcpy5)
COPY_RECORD(gprof_cupti_peer_copy, CUpti_ActivityMemcpyPtoP4)
RECORD(gprof_cupti_transfer, CUpti_ActivityMemset4)
MEMBER(gprof_cupti_transfer, head.bytes, CUpti_ActivityMemset4, bytes)

/* Each function is declared, or this would not compile. */
#define IS_DECLARED(name, parameters) EQUAL(sizeof &name, sizeof(void *))
GPROF_CU_DRIVER_CALLS(IS_DECLARED)
GPROF_CUPTI_CALLS(IS_DECLARED)

/* The rows. Each role says which of a function's arguments it reads, by their names in the headers. */
#define WORD(theirs, member, index) EQUAL(offsetof(theirs, member), 8 * (index))
#define CHECK_LAUNCH(theirs, stream, amount) LAUNCH(theirs)
#define CHECK_LAUNCH_EX(theirs, stream, amount) \
    MEMBER(gprof_cu_launch_ex, geometry, theirs, config) \
    MEMBER(gprof_cu_launch_ex, kernel, theirs, f) \
    MEMBER(gprof_cu_launch_ex, parameters, theirs, kernelParams) \
    MEMBER(gprof_cu_launch_ex, extra, theirs, extra)
#define CHECK_REPLAY(theirs, stream, amount) WORD(theirs, hStream, stream) EQUAL(sizeof(theirs), 16)
/* The amount comes last, but for the stream, if there is one. */
#define ENDS_WITH(theirs, stream, amount) EQUAL(sizeof(theirs), 8 * ((stream) < 0 ? (amount) + 1 : (stream) + 1))
#define CHECK_COPY(theirs, stream, amount) ENDS_WITH(theirs, stream, amount)
#define CHECK_COPY_2D(theirs, stream, amount) WORD(theirs, pCopy, 0) ENDS_WITH(theirs, stream, 0)
#define CHECK_COPY_3D CHECK_COPY_2D
#define CHECK_BATCH(theirs, stream, amount) \
    WORD(theirs, dsts, 0) WORD(theirs, srcs, 1) WORD(theirs, sizes, 2) WORD(theirs, count, amount) \
    WORD(theirs, hStream, stream)
#define CHECK_BATCH_3D(theirs, stream, amount) WORD(theirs, hStream, stream)
#define CHECK_FILL(theirs, stream, amount) WORD(theirs, N, amount) ENDS_WITH(theirs, stream, amount)
#define CHECK_FILL_2D(theirs, stream, amount) \
    WORD(theirs, Width, amount) WORD(theirs, Height, (amount) + 1) ENDS_WITH(theirs, stream, (amount) + 1)
#define CHECK_WAIT_STREAM(theirs, stream, amount) WORD(theirs, hStream, stream)
#define CHECK_POLL_STREAM CHECK_WAIT_STREAM
#define CHECK_END_STREAM CHECK_WAIT_STREAM
#define CHECK_BEGIN_CAPTURE CHECK_WAIT_STREAM
#define CHECK_END_CAPTURE CHECK_WAIT_STREAM
#define CHECK_WAIT_EVENT(theirs, stream, amount) WORD(theirs, hEvent, 0)
#define CHECK_POLL_EVENT CHECK_WAIT_EVENT
#define CHECK_END_EVENT CHECK_WAIT_EVENT
#define CHECK_RECORD_EVENT(theirs, stream, amount) WORD(theirs, hEvent, 0) WORD(theirs, hStream, stream)
#define CHECK_CHANGE_GRAPH(theirs, stream, amount) WORD(theirs, hGraphExec, 0)
#define CHECK_END_GRAPH CHECK_CHANGE_GRAPH
#define CHECK_INSTANTIATE(theirs, stream, amount) WORD(theirs, phGraphExec, 0)
#define CHECK_ALLOCATE(theirs, stream, amount) \
    WORD(theirs, bytesize, amount) EQUAL((stream) < 0 || sizeof(theirs) == 8 * ((stream) + 1), 1)
#define CHECK_ALLOCATE_PITCHED(theirs, stream, amount) WORD(theirs, pPitch, 1) WORD(theirs, Height, amount)
#define CHECK_FREE(theirs, stream, amount) ENDS_WITH(theirs, stream, 0)
#define CHECK_RELEASE CHECK_FREE
#define CHECK_MAKE_ARRAY(theirs, stream, amount) WORD(theirs, pAllocateArray, 1)
#define CHECK_MAKE_PHYSICAL(theirs, stream, amount) WORD(theirs, size, amount) WORD(theirs, prop, 2)
#define CHECK_RETAIN(theirs, stream, amount) WORD(theirs, handle, 0)
#define CHECK_MAP(theirs, stream, amount) WORD(theirs, size, amount) WORD(theirs, handle, 3)
#define CHECK_UNMAP(theirs, stream, amount) WORD(theirs, size, amount)
#define CHECK_WAIT_CONTEXT(...)
#define CHECK_MAKE_CONDITION(...)
#define CHECK_LOAD(...)
#define CHECK_MAY_LOAD(...)

#define ROW(name, version, id, twin, twin_id, role, stream, amount, detail) \
    EQUAL(id, CUPTI_DRIVER_TRACE_CBID_##name##version) \
    EQUAL((twin_id) ? (twin_id) : (id), CUPTI_DRIVER_TRACE_CBID_##name##version##twin) \
    CHECK_##role(name##version##_params, stream, amount) \
    CHECK_##role(name##version##twin##_params, stream, amount)

GPROF_CU_ROWS_12(ROW)

#if CUDA_VERSION >= 12080
GPROF_CU_ROWS_12_8(ROW)
GPROF_CU_NEWER_CALLS(IS_DECLARED)
EQUAL(GPROF_CU_GRAPH_ON_DEVICE, CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH)
EQUAL(offsetof(CUDA_GRAPH_INSTANTIATE_PARAMS, flags), 0)
WORD(cuGraphInstantiateWithFlags_params, flags, 2)
WORD(cuGraphInstantiateWithParams_params, instantiateParams, 2)
EQUAL(GPROF_CU_OPERAND_POINTER, CU_MEMCPY_OPERAND_TYPE_POINTER)
EQUAL(sizeof(gprof_cu_batched_3d), sizeof(CUDA_MEMCPY3D_BATCH_OP))
MEMBER(gprof_cu_batched_3d, from.address, CUDA_MEMCPY3D_BATCH_OP, src.op.ptr.ptr)
MEMBER(gprof_cu_batched_3d, to.type, CUDA_MEMCPY3D_BATCH_OP, dst.type)
MEMBER(gprof_cu_batched_3d, extent, CUDA_MEMCPY3D_BATCH_OP, extent)
EQUAL(GPROF_CUPTI_DOMAIN_STATE, CUPTI_CB_DOMAIN_STATE)
EQUAL(GPROF_CUPTI_FATAL_ERROR, CUPTI_CBID_STATE_FATAL_ERROR)
MEMBER(gprof_cupti_state, message, CUpti_StateData, notification.message)
COPY_RECORD(gprof_cupti_transfer, CUpti_ActivityMemcpy6)
#endif

#if CUDA_VERSION >= 13000
GPROF_CU_ROWS_13(ROW)
KERNEL_RECORD(CUpti_ActivityKernel10)
MEMBER(gprof_cupti_terms, name, CUpti_SubscriberParams, subscriberName)
MEMBER(gprof_cupti_terms, holder, CUpti_SubscriberParams, oldSubscriberName)
MEMBER(gprof_cupti_terms, holder_capacity, CUpti_SubscriberParams, oldSubscriberSize)
#endif

#if CUDA_VERSION >= 13020
GPROF_CU_ROWS_13_2(ROW)
GPROF_CUPTI_NEWER_CALLS(IS_DECLARED)
KERNEL_RECORD(CUpti_ActivityKernel11)
MEMBER(gprof_cupti_terms, allows_others, CUpti_SubscriberParams, allowMultipleSubscribers)
EQUAL(sizeof(gprof_cupti_terms), CUpti_SubscriberParams_STRUCT_SIZE)
#endif

/* clang-format on */

#endif
