/* The driver's functions whose arguments are decoded:
 *
 *     X(name, version, traits, parameters…)
 *
 * Each parameter is a tuple of a gprof_cu_how, a type of calls/types.h, NVIDIA's name for it and a
 * detail. A row also serves the function's twin for per-thread default streams. The rows are
 * grouped by a version of CUDA that has them all, and tests/cuda/call_declarations.c holds them
 * against its headers. */
#ifndef GPROF_CUDA_CALLS_SIGNATURES_H
#define GPROF_CUDA_CALLS_SIGNATURES_H

/* clang-format off */

#define VALUE(type, name) (BY_VALUE, type, name, 0)
#define INT(name) VALUE(i32, name)
#define UINT(name) VALUE(u32, name)
#define SIZE(name) VALUE(u64, name)
#define AT(name) VALUE(address, name)
#define TO(type, name) (ON_SUCCESS, type, name, 0)
#define GIVEN(type, name) (ALWAYS, type, name, 0)
#define VERDICT(type, name) (AS_VERDICT, type, name, 0)
#define NAME(name) (AS_NAME, text, name, 0)
#define LIST(type, name, count_at) (AS_LIST, type##_list, name, count_at)
#define CHOSEN(name, chooser_at) (AS_CHOSEN, address, name, chooser_at)
#define USES(sort, name) (USED, address, name, GPROF_CU_A_##sort)
#define FINDS(sort, name) (FOUND, address, name, GPROF_CU_A_##sort)
#define MAKES(sort, name) (MADE, address, name, GPROF_CU_A_##sort)
#define ENDS(sort, name) (ENDED, address, name, GPROF_CU_A_##sort)

#define ON USES(STREAM, hStream)
#define EVENT USES(EVENT, hEvent)
#define GRAPH USES(GRAPH, hGraph)
#define BYTES SIZE(ByteCount)
#define EXECUTABLE USES(EXECUTABLE, hGraphExec)
#define KERNEL_PARAMETERS (AS_PARAMETERS, words, kernelParams, 0)
#define GRID \
    USES(KERNEL, f), UINT(gridDimX), UINT(gridDimY), UINT(gridDimZ), UINT(blockDimX), \
    UINT(blockDimY), UINT(blockDimZ), UINT(sharedMemBytes), ON, KERNEL_PARAMETERS
#define NEW_NODE TO(address, phGraphNode), GRAPH, LIST(address, dependencies, 3), SIZE(numDependencies)
#define JIT_OPTIONS UINT(numOptions), AT(options), AT(optionValues)
#define LIBRARY_OPTIONS \
    AT(jitOptions), AT(jitOptionsValues), UINT(numJitOptions), AT(libraryOptions), \
    AT(libraryOptionValues), UINT(numLibraryOptions)
#define ARRAY_END(end) AT(end##Array), SIZE(end##Offset)
#define PEERS AT(dstDevice), USES(CONTEXT, dstContext), AT(srcDevice), USES(CONTEXT, srcContext), BYTES
#define BATCH \
    LIST(address, dsts, 3), LIST(address, srcs, 3), LIST(u64, sizes, 3), SIZE(count), AT(attrs), \
    AT(attrsIdxs), SIZE(numAttrs)

#define ENQUEUES GPROF_CALL_ENQUEUES
#define WAITS GPROF_CALL_WAITS
#define BLOCKS (GPROF_CALL_ENQUEUES | GPROF_CALL_WAITS)
#define POLLS GPROF_CALL_POLLS
#define BUILDS GPROF_CALL_BUILDS
#define ALLOCATES GPROF_CALL_ALLOCATES
#define QUERIES GPROF_CALL_QUERIES
#define DEPRECATED GPROF_CALL_DEPRECATED

/* A copy has a form that returns at once, and one that may not. */
#define COPIES(X, name, version, traits, ...) \
    X(name, version, traits, __VA_ARGS__) X(name##Async, version, ENQUEUES, __VA_ARGS__, ON)
#define FILLS(X, bits, value) \
    X(cuMemsetD##bits, _v2, ENQUEUES, AT(dstDevice), value, SIZE(N)) \
    X(cuMemsetD##bits##Async, , ENQUEUES, AT(dstDevice), value, SIZE(N), ON) \
    X(cuMemsetD2D##bits, _v2, ENQUEUES, AT(dstDevice), SIZE(dstPitch), value, SIZE(Width), SIZE(Height)) \
    X(cuMemsetD2D##bits##Async, , ENQUEUES, AT(dstDevice), SIZE(dstPitch), value, SIZE(Width), SIZE(Height), ON)
#define STREAM_VALUES(X, bits, version) \
    X(cuStreamWaitValue##bits, version, ENQUEUES, USES(STREAM, stream), AT(addr), VALUE(u##bits, value), VALUE(comparison, flags)) \
    X(cuStreamWriteValue##bits, version, ENQUEUES, USES(STREAM, stream), AT(addr), VALUE(u##bits, value), UINT(flags))
#define NODE_PARAMETERS(X, sort, version, type) \
    X(cuGraph##sort##NodeGetParams, version, QUERIES, AT(hNode), TO(type, nodeParams)) \
    X(cuGraph##sort##NodeSetParams, version, 0, AT(hNode), TO(type, nodeParams))
#define KERNEL_NODES(X, version) \
    NODE_PARAMETERS(X, Kernel, version, kernel_node) \
    X(cuGraphAddKernelNode, version, 0, NEW_NODE, TO(kernel_node, nodeParams)) \
    X(cuGraphExecKernelNodeSetParams, version, 0, EXECUTABLE, AT(hNode), TO(kernel_node, nodeParams))
#define EVENT_NODES(X, sort) \
    X(cuGraphAddEvent##sort##Node, , 0, NEW_NODE, USES(EVENT, event)) \
    X(cuGraphEvent##sort##NodeGetEvent, , QUERIES, AT(hNode), FINDS(EVENT, event_out)) \
    X(cuGraphEvent##sort##NodeSetEvent, , 0, AT(hNode), USES(EVENT, event)) \
    X(cuGraphExecEvent##sort##NodeSetEvent, , 0, EXECUTABLE, AT(hNode), USES(EVENT, event))

/* What programs call most. */
#define GPROF_CU_BUSY_COUNT 10
#define GPROF_CU_BUSY(X) \
    X(cuLaunchKernel, , ENQUEUES, GRID, AT(extra)) \
    X(cuLaunchKernelEx, , ENQUEUES, (AS_CONFIG, launch_config, config, 0), USES(KERNEL, f), KERNEL_PARAMETERS, AT(extra)) \
    X(cuCtxGetCurrent, , QUERIES, FINDS(CONTEXT, pctx)) \
    X(cuCtxGetDevice, , QUERIES, TO(i32, device)) \
    X(cuDevicePrimaryCtxGetState, , QUERIES, INT(dev), TO(u32, flags), TO(i32, active)) \
    X(cuStreamIsCapturing, , QUERIES, ON, TO(capture_status, captureStatus)) \
    X(cuStreamSynchronize, , WAITS, ON) \
    X(cuStreamWaitEvent, , ENQUEUES, ON, EVENT, VALUE(wait_flags, Flags)) \
    X(cuEventRecord, , ENQUEUES, EVENT, ON) \
    X(cuEventQuery, , POLLS, EVENT)

#define GPROF_CU_OF_DEVICES(X) \
    X(cuInit, , QUERIES, UINT(Flags)) \
    X(cuDriverGetVersion, , QUERIES, TO(i32, driverVersion)) \
    X(cuGetProcAddress, _v2, QUERIES, NAME(symbol), TO(address, pfn), INT(cudaVersion), SIZE(flags), TO(i32, symbolStatus)) \
    X(cuDeviceGet, , QUERIES, TO(i32, device), INT(ordinal)) \
    X(cuDeviceGetCount, , QUERIES, TO(i32, count)) \
    X(cuDeviceGetAttribute, , QUERIES, TO(i32, pi), INT(attrib), INT(dev)) \
    X(cuDeviceTotalMem, _v2, QUERIES, TO(u64, bytes), INT(dev)) \
    X(cuDeviceComputeCapability, , QUERIES | DEPRECATED, TO(i32, major), TO(i32, minor), INT(dev)) \
    X(cuDeviceGetProperties, , QUERIES | DEPRECATED, AT(prop), INT(dev)) \
    X(cuDeviceCanAccessPeer, , QUERIES, TO(i32, canAccessPeer), INT(dev), INT(peerDev)) \
    X(cuDevicePrimaryCtxRetain, , 0, MAKES(CONTEXT, pctx), INT(dev)) \
    X(cuDevicePrimaryCtxRelease, , 0, INT(dev)) \
    X(cuDevicePrimaryCtxRelease, _v2, 0, INT(dev)) \
    X(cuDevicePrimaryCtxReset, _v2, 0, INT(dev)) \
    X(cuCtxCreate, _v2, 0, MAKES(CONTEXT, pctx), UINT(flags), INT(dev)) \
    X(cuCtxDestroy, _v2, 0, ENDS(CONTEXT, ctx)) \
    X(cuCtxAttach, , DEPRECATED, FINDS(CONTEXT, pctx), UINT(flags)) \
    X(cuCtxDetach, , DEPRECATED, ENDS(CONTEXT, ctx)) \
    X(cuCtxSetCurrent, , 0, USES(CONTEXT, ctx)) \
    X(cuCtxPushCurrent, _v2, 0, USES(CONTEXT, ctx)) \
    X(cuCtxPopCurrent, _v2, 0, FINDS(CONTEXT, pctx)) \
    X(cuCtxGetLimit, , QUERIES, TO(u64, pvalue), VALUE(limit, limit)) \
    X(cuCtxSetLimit, , 0, VALUE(limit, limit), SIZE(value)) \
    X(cuCtxEnablePeerAccess, , QUERIES, USES(CONTEXT, peerContext), UINT(Flags))

#define GPROF_CU_OF_KERNELS(X) \
    X(cuLaunchCooperativeKernel, , ENQUEUES, GRID) \
    X(cuLaunchHostFunc, , ENQUEUES, ON, AT(fn), AT(userData)) \
    X(cuLaunch, , ENQUEUES | DEPRECATED, USES(KERNEL, f)) \
    X(cuLaunchGrid, , ENQUEUES | DEPRECATED, USES(KERNEL, f), INT(grid_width), INT(grid_height)) \
    X(cuLaunchGridAsync, , ENQUEUES | DEPRECATED, USES(KERNEL, f), INT(grid_width), INT(grid_height), ON) \
    X(cuLaunchCooperativeKernelMultiDevice, , ENQUEUES | DEPRECATED, AT(launchParamsList), UINT(numDevices), UINT(flags)) \
    X(cuModuleLoad, , BUILDS, MAKES(MODULE, module), NAME(fname)) \
    X(cuModuleLoadData, , BUILDS, MAKES(MODULE, module), AT(image)) \
    X(cuModuleLoadDataEx, , BUILDS, MAKES(MODULE, module), AT(image), JIT_OPTIONS) \
    X(cuModuleLoadFatBinary, , BUILDS, MAKES(MODULE, module), AT(fatCubin)) \
    X(cuModuleUnload, , 0, ENDS(MODULE, hmod)) \
    X(cuModuleGetFunction, , QUERIES, FINDS(KERNEL, hfunc), USES(MODULE, hmod), NAME(name)) \
    X(cuModuleGetGlobal, _v2, QUERIES, TO(address, dptr), TO(u64, bytes), USES(MODULE, hmod), NAME(name)) \
    X(cuLibraryLoadData, , BUILDS, MAKES(LIBRARY, library), AT(code), LIBRARY_OPTIONS) \
    X(cuLibraryLoadFromFile, , BUILDS, MAKES(LIBRARY, library), NAME(fileName), LIBRARY_OPTIONS) \
    X(cuLibraryUnload, , 0, ENDS(LIBRARY, library)) \
    X(cuLibraryGetKernel, , QUERIES, FINDS(KERNEL, pKernel), USES(LIBRARY, library), NAME(name)) \
    X(cuLibraryGetGlobal, , QUERIES, TO(address, dptr), TO(u64, bytes), USES(LIBRARY, library), NAME(name)) \
    X(cuLinkAddData, _v2, BUILDS, AT(state), INT(type), AT(data), SIZE(size), NAME(name), JIT_OPTIONS) \
    X(cuLinkComplete, , BUILDS, AT(state), TO(address, cubinOut), TO(u64, sizeOut)) \
    X(cuKernelGetFunction, , QUERIES, FINDS(KERNEL, pFunc), USES(KERNEL, kernel)) \
    X(cuKernelGetAttribute, , QUERIES, TO(i32, pi), VALUE(kernel_attribute, attrib), USES(KERNEL, kernel), INT(dev)) \
    X(cuKernelSetAttribute, , 0, VALUE(kernel_attribute, attrib), INT(val), USES(KERNEL, kernel), INT(dev)) \
    X(cuFuncGetAttribute, , QUERIES, TO(i32, pi), VALUE(kernel_attribute, attrib), USES(KERNEL, hfunc)) \
    X(cuFuncSetAttribute, , 0, USES(KERNEL, hfunc), VALUE(kernel_attribute, attrib), INT(value))

#define GPROF_CU_OF_COPIES(X) \
    COPIES(X, cuMemcpy, , BLOCKS, AT(dst), AT(src), BYTES) \
    COPIES(X, cuMemcpyHtoD, _v2, BLOCKS, AT(dstDevice), AT(srcHost), BYTES) \
    COPIES(X, cuMemcpyDtoH, _v2, BLOCKS, AT(dstHost), AT(srcDevice), BYTES) \
    COPIES(X, cuMemcpyDtoD, _v2, ENQUEUES, AT(dstDevice), AT(srcDevice), BYTES) \
    COPIES(X, cuMemcpyHtoA, _v2, BLOCKS, ARRAY_END(dst), AT(srcHost), BYTES) \
    COPIES(X, cuMemcpyAtoH, _v2, BLOCKS, AT(dstHost), ARRAY_END(src), BYTES) \
    COPIES(X, cuMemcpyPeer, , ENQUEUES, PEERS) \
    COPIES(X, cuMemcpy2D, _v2, BLOCKS, GIVEN(copy_2d, pCopy)) \
    COPIES(X, cuMemcpy3D, _v2, BLOCKS, GIVEN(copy_3d, pCopy)) \
    COPIES(X, cuMemcpy3DPeer, , ENQUEUES, GIVEN(peer_copy_3d, pCopy)) \
    X(cuMemcpy2DUnaligned, _v2, BLOCKS, GIVEN(copy_2d, pCopy)) \
    X(cuMemcpyDtoA, _v2, ENQUEUES, ARRAY_END(dst), AT(srcDevice), BYTES) \
    X(cuMemcpyAtoD, _v2, ENQUEUES, AT(dstDevice), ARRAY_END(src), BYTES) \
    X(cuMemcpyAtoA, _v2, ENQUEUES, ARRAY_END(dst), ARRAY_END(src), BYTES) \
    FILLS(X, 8, VALUE(u8, uc)) \
    FILLS(X, 16, VALUE(u16, us)) \
    FILLS(X, 32, UINT(ui))

#define GPROF_CU_OF_MEMORY(X) \
    X(cuMemGetInfo, _v2, QUERIES, TO(u64, free), TO(u64, total)) \
    X(cuMemAlloc, _v2, ALLOCATES, TO(address, dptr), SIZE(bytesize)) \
    X(cuMemAllocPitch, _v2, ALLOCATES, TO(address, dptr), TO(u64, pPitch), SIZE(WidthInBytes), SIZE(Height), UINT(ElementSizeBytes)) \
    X(cuMemAllocManaged, , ALLOCATES, TO(address, dptr), SIZE(bytesize), VALUE(attach_flags, flags)) \
    X(cuMemAllocHost, _v2, ALLOCATES, TO(address, pp), SIZE(bytesize)) \
    X(cuMemHostAlloc, , ALLOCATES, TO(address, pp), SIZE(bytesize), VALUE(pin_flags, Flags)) \
    X(cuMemAllocAsync, , ALLOCATES, TO(address, dptr), SIZE(bytesize), ON) \
    X(cuMemAllocFromPoolAsync, , ALLOCATES, TO(address, dptr), SIZE(bytesize), USES(POOL, pool), ON) \
    X(cuMemFree, _v2, 0, AT(dptr)) \
    X(cuMemFreeHost, , 0, AT(p)) \
    X(cuMemFreeAsync, , 0, AT(dptr), ON) \
    X(cuMemHostRegister, _v2, 0, AT(p), SIZE(bytesize), VALUE(register_flags, Flags)) \
    X(cuMemHostUnregister, , 0, AT(p)) \
    X(cuMemHostGetFlags, , QUERIES, TO(pin_flags, pFlags), AT(p)) \
    X(cuMemHostGetDevicePointer, _v2, QUERIES, TO(address, pdptr), AT(p), UINT(Flags)) \
    X(cuMemGetAddressRange, _v2, QUERIES, TO(address, pbase), TO(u64, psize), AT(dptr)) \
    X(cuMemAdvise, , 0, AT(devPtr), SIZE(count), VALUE(advice, advice), INT(device)) \
    X(cuMemPrefetchAsync, , ENQUEUES, AT(devPtr), SIZE(count), INT(dstDevice), ON) \
    X(cuPointerGetAttribute, , QUERIES, CHOSEN(data, 1), VALUE(pointer_attribute, attribute), AT(ptr)) \
    X(cuPointerSetAttribute, , 0, CHOSEN(value, 1), VALUE(pointer_attribute, attribute), AT(ptr)) \
    X(cuPointerGetAttributes, , QUERIES, UINT(numAttributes), LIST(pointer_attribute, attributes, 0), AT(data), AT(ptr)) \
    X(cuArrayCreate, _v2, ALLOCATES, TO(address, pHandle), TO(array_2d, pAllocateArray)) \
    X(cuArray3DCreate, _v2, ALLOCATES, TO(address, pHandle), TO(array_3d, pAllocateArray)) \
    X(cuArrayDestroy, , 0, AT(hArray)) \
    X(cuMipmappedArrayCreate, , ALLOCATES, TO(address, pHandle), TO(array_3d, pMipmappedArrayDesc), UINT(numMipmapLevels)) \
    X(cuMipmappedArrayDestroy, , 0, AT(hMipmappedArray)) \
    X(cuMemAddressReserve, , 0, TO(address, ptr), SIZE(size), SIZE(alignment), AT(addr), SIZE(flags)) \
    X(cuMemAddressFree, , 0, AT(ptr), SIZE(size)) \
    X(cuMemCreate, , ALLOCATES, TO(address, handle), SIZE(size), TO(physical, prop), SIZE(flags)) \
    X(cuMemRetainAllocationHandle, , 0, TO(address, handle), AT(addr)) \
    X(cuMemRelease, , 0, AT(handle)) \
    X(cuMemMap, , 0, AT(ptr), SIZE(size), SIZE(offset), AT(handle), SIZE(flags)) \
    X(cuMemUnmap, , 0, AT(ptr), SIZE(size)) \
    X(cuMemSetAccess, , 0, AT(ptr), SIZE(size), LIST(access, desc, 3), SIZE(count)) \
    X(cuMemGetAllocationGranularity, , QUERIES, TO(u64, granularity), TO(physical, prop), INT(option)) \
    X(cuMemExportToShareableHandle, , 0, AT(shareableHandle), AT(handle), VALUE(share_flags, handleType), SIZE(flags)) \
    X(cuMemImportFromShareableHandle, , 0, TO(address, handle), AT(osHandle), VALUE(share_flags, shHandleType)) \
    X(cuIpcGetMemHandle, , 0, AT(pHandle), AT(dptr)) \
    X(cuIpcOpenMemHandle, _v2, 0, TO(address, pdptr)) \
    X(cuIpcCloseMemHandle, , 0, AT(dptr)) \
    X(cuMemPoolCreate, , 0, MAKES(POOL, pool), TO(pool_properties, poolProps)) \
    X(cuMemPoolDestroy, , 0, ENDS(POOL, pool)) \
    X(cuMemPoolTrimTo, , 0, USES(POOL, pool), SIZE(minBytesToKeep)) \
    X(cuMemPoolGetAttribute, , QUERIES, USES(POOL, pool), VALUE(pool_attribute, attr), CHOSEN(value, 1)) \
    X(cuMemPoolSetAttribute, , 0, USES(POOL, pool), VALUE(pool_attribute, attr), CHOSEN(value, 1)) \
    X(cuMemPoolSetAccess, , 0, USES(POOL, pool), LIST(access, map, 2), SIZE(count)) \
    X(cuDeviceGetDefaultMemPool, , QUERIES, FINDS(POOL, pool_out), INT(dev)) \
    X(cuDeviceGetMemPool, , QUERIES, FINDS(POOL, pool), INT(dev)) \
    X(cuDeviceSetMemPool, , 0, INT(dev), USES(POOL, pool))

#define GPROF_CU_OF_STREAMS(X) \
    X(cuStreamCreate, , 0, MAKES(STREAM, phStream), VALUE(stream_flags, Flags)) \
    X(cuStreamCreateWithPriority, , 0, MAKES(STREAM, phStream), VALUE(stream_flags, flags), INT(priority)) \
    X(cuStreamDestroy, , 0, ENDS(STREAM, hStream)) \
    X(cuStreamDestroy, _v2, 0, ENDS(STREAM, hStream)) \
    X(cuStreamQuery, , POLLS, ON) \
    X(cuStreamGetFlags, , QUERIES, ON, TO(stream_flags, flags)) \
    X(cuStreamGetPriority, , QUERIES, ON, TO(i32, priority)) \
    X(cuStreamGetId, , QUERIES, ON, TO(u64, streamId)) \
    X(cuStreamGetCtx, , QUERIES, ON, FINDS(CONTEXT, pctx)) \
    X(cuStreamGetAttribute, , QUERIES, ON, VALUE(launch_attribute, attr), AT(value)) \
    X(cuStreamSetAttribute, , 0, ON, VALUE(launch_attribute, attr), AT(param)) \
    X(cuStreamAddCallback, , ENQUEUES, ON, AT(callback), AT(userData), UINT(flags)) \
    X(cuStreamAttachMemAsync, , ENQUEUES, ON, AT(dptr), SIZE(length), VALUE(attach_flags, flags)) \
    X(cuStreamBatchMemOp, _v2, ENQUEUES, USES(STREAM, stream), UINT(count), AT(paramArray), UINT(flags)) \
    STREAM_VALUES(X, 32, _v2) \
    STREAM_VALUES(X, 64, _v2) \
    X(cuStreamBeginCapture, _v2, 0, ON, VALUE(capture_mode, mode)) \
    X(cuStreamEndCapture, , 0, ON, MAKES(GRAPH, phGraph)) \
    X(cuStreamGetCaptureInfo, , QUERIES, ON, TO(capture_status, captureStatus_out), AT(id_out)) \
    X(cuStreamGetCaptureInfo, _v2, QUERIES, ON, TO(capture_status, captureStatus_out), AT(id_out), AT(graph_out), AT(dependencies_out), AT(numDependencies_out)) \
    X(cuStreamUpdateCaptureDependencies, , 0, ON, LIST(address, dependencies, 2), SIZE(numDependencies), UINT(flags)) \
    X(cuThreadExchangeStreamCaptureMode, , 0, TO(capture_mode, mode)) \
    X(cuEventCreate, , 0, MAKES(EVENT, phEvent), VALUE(event_flags, Flags)) \
    X(cuEventDestroy, , 0, ENDS(EVENT, hEvent)) \
    X(cuEventDestroy, _v2, 0, ENDS(EVENT, hEvent)) \
    X(cuEventRecordWithFlags, , ENQUEUES, EVENT, ON, VALUE(record_flags, flags)) \
    X(cuEventSynchronize, , WAITS, EVENT) \
    X(cuEventElapsedTime, , QUERIES, TO(float, pMilliseconds), USES(EVENT, hStart), USES(EVENT, hEnd)) \
    X(cuIpcGetEventHandle, , 0, AT(pHandle), USES(EVENT, event)) \
    X(cuIpcOpenEventHandle, , 0, MAKES(EVENT, phEvent))

#define GPROF_CU_OF_GRAPHS(X) \
    X(cuGraphLaunch, , ENQUEUES, USES(EXECUTABLE, hGraph), ON) \
    X(cuGraphUpload, , ENQUEUES, USES(EXECUTABLE, hGraph), ON) \
    X(cuGraphCreate, , 0, MAKES(GRAPH, phGraph), UINT(flags)) \
    X(cuGraphClone, , 0, MAKES(GRAPH, phGraphClone), USES(GRAPH, originalGraph)) \
    X(cuGraphDestroy, , 0, ENDS(GRAPH, hGraph)) \
    X(cuGraphInstantiate, _v2, 0, MAKES(EXECUTABLE, phGraphExec), GRAPH, AT(phErrorNode), AT(logBuffer), SIZE(bufferSize)) \
    X(cuGraphInstantiateWithFlags, , 0, MAKES(EXECUTABLE, phGraphExec), GRAPH, VALUE(instantiate_flags, flags)) \
    X(cuGraphInstantiateWithParams, , 0, MAKES(EXECUTABLE, phGraphExec), GRAPH, GIVEN(instantiation, instantiateParams)) \
    X(cuGraphExecDestroy, , 0, ENDS(EXECUTABLE, hGraphExec)) \
    X(cuGraphExecUpdate, , QUERIES, EXECUTABLE, GRAPH, AT(hErrorNode_out), VERDICT(update_result, updateResult_out)) \
    X(cuGraphExecUpdate, _v2, QUERIES, EXECUTABLE, GRAPH, VERDICT(update_outcome, resultInfo)) \
    X(cuGraphGetNodes, , QUERIES, GRAPH, AT(nodes), TO(u64, numNodes)) \
    X(cuGraphGetRootNodes, , QUERIES, GRAPH, AT(rootNodes), TO(u64, numRootNodes)) \
    X(cuGraphNodeGetType, , QUERIES, AT(hNode), TO(node_type, type)) \
    X(cuGraphNodeSetEnabled, , 0, EXECUTABLE, AT(hNode), UINT(isEnabled)) \
    X(cuGraphDestroyNode, , 0, AT(hNode)) \
    X(cuGraphAddDependencies, , 0, GRAPH, LIST(address, from, 3), LIST(address, to, 3), SIZE(numDependencies)) \
    X(cuGraphRemoveDependencies, , 0, GRAPH, LIST(address, from, 3), LIST(address, to, 3), SIZE(numDependencies)) \
    X(cuGraphAddEmptyNode, , 0, NEW_NODE) \
    X(cuGraphAddChildGraphNode, , 0, NEW_NODE, USES(GRAPH, childGraph)) \
    X(cuGraphExecChildGraphNodeSetParams, , 0, EXECUTABLE, AT(hNode), USES(GRAPH, childGraph)) \
    X(cuGraphAddMemcpyNode, , 0, NEW_NODE, TO(copy_3d, copyParams), USES(CONTEXT, ctx)) \
    X(cuGraphExecMemcpyNodeSetParams, , 0, EXECUTABLE, AT(hNode), TO(copy_3d, copyParams), USES(CONTEXT, ctx)) \
    X(cuGraphAddMemsetNode, , 0, NEW_NODE, TO(fill_node, memsetParams), USES(CONTEXT, ctx)) \
    X(cuGraphExecMemsetNodeSetParams, , 0, EXECUTABLE, AT(hNode), TO(fill_node, memsetParams), USES(CONTEXT, ctx)) \
    X(cuGraphAddHostNode, , 0, NEW_NODE, TO(host_node, nodeParams)) \
    X(cuGraphExecHostNodeSetParams, , 0, EXECUTABLE, AT(hNode), TO(host_node, nodeParams)) \
    X(cuGraphAddMemAllocNode, , 0, NEW_NODE, TO(allocation_node, nodeParams)) \
    X(cuGraphAddMemFreeNode, , 0, NEW_NODE, AT(dptr)) \
    NODE_PARAMETERS(X, Memcpy, , copy_3d) \
    NODE_PARAMETERS(X, Memset, , fill_node) \
    NODE_PARAMETERS(X, Host, , host_node) \
    KERNEL_NODES(X, ) \
    KERNEL_NODES(X, _v2) \
    EVENT_NODES(X, Record) \
    EVENT_NODES(X, Wait)

#define GPROF_CU_SIGNATURES_12(X) \
    GPROF_CU_BUSY(X) GPROF_CU_OF_DEVICES(X) GPROF_CU_OF_KERNELS(X) GPROF_CU_OF_COPIES(X) \
    GPROF_CU_OF_MEMORY(X) GPROF_CU_OF_STREAMS(X) GPROF_CU_OF_GRAPHS(X)

/* A node's parameters begin with its type. */
#define GPROF_CU_SIGNATURES_12_8(X) \
    X(cuCtxCreate, _v4, 0, MAKES(CONTEXT, pctx), AT(ctxCreateParams), UINT(flags), INT(dev)) \
    X(cuCtxRecordEvent, , ENQUEUES, USES(CONTEXT, hCtx), EVENT) \
    X(cuCtxWaitEvent, , ENQUEUES, USES(CONTEXT, hCtx), EVENT) \
    X(cuMemcpyBatchAsync, , ENQUEUES, BATCH, AT(failIdx), ON) \
    X(cuMemcpy3DBatchAsync, , ENQUEUES, SIZE(numOps), AT(opList), AT(failIdx), SIZE(flags), ON) \
    X(cuMemAdvise, _v2, 0, AT(devPtr), SIZE(count), VALUE(advice, advice), VALUE(location, location)) \
    X(cuMemPrefetchAsync, _v2, ENQUEUES, AT(devPtr), SIZE(count), VALUE(location, location), UINT(flags), ON) \
    X(cuGreenCtxStreamCreate, , 0, MAKES(STREAM, phStream), AT(greenCtx), VALUE(stream_flags, flags), INT(priority)) \
    X(cuStreamGetDevice, , QUERIES, ON, TO(i32, device)) \
    X(cuStreamGetCtx, _v2, QUERIES, ON, FINDS(CONTEXT, pCtx), TO(address, pGreenCtx)) \
    X(cuStreamBeginCaptureToGraph, , 0, ON, GRAPH, LIST(address, dependencies, 4), AT(dependencyData), SIZE(numDependencies), VALUE(capture_mode, mode)) \
    X(cuStreamGetCaptureInfo, _v3, QUERIES, ON, TO(capture_status, captureStatus_out), AT(id_out), AT(graph_out), AT(dependencies_out), AT(edgeData_out), AT(numDependencies_out)) \
    X(cuStreamUpdateCaptureDependencies, _v2, 0, ON, LIST(address, dependencies, 3), AT(dependencyData), SIZE(numDependencies), UINT(flags)) \
    X(cuEventElapsedTime, _v2, QUERIES, TO(float, pMilliseconds), USES(EVENT, hStart), USES(EVENT, hEnd)) \
    X(cuGraphAddNode, , 0, NEW_NODE, TO(node_type, nodeParams)) \
    X(cuGraphAddNode, _v2, 0, TO(address, phGraphNode), GRAPH, LIST(address, dependencies, 4), AT(dependencyData), SIZE(numDependencies), TO(node_type, nodeParams)) \
    X(cuGraphNodeSetParams, , 0, AT(hNode), TO(node_type, nodeParams)) \
    X(cuGraphExecNodeSetParams, , 0, EXECUTABLE, AT(hNode), TO(node_type, nodeParams)) \
    X(cuGraphAddDependencies, _v2, 0, GRAPH, LIST(address, from, 4), LIST(address, to, 4), AT(edgeData), SIZE(numDependencies)) \
    X(cuGraphRemoveDependencies, _v2, 0, GRAPH, LIST(address, from, 4), LIST(address, to, 4), AT(edgeData), SIZE(numDependencies))

#define GPROF_CU_SIGNATURES_13(X) \
    X(cuCtxGetDevice, _v2, QUERIES, TO(i32, device), USES(CONTEXT, ctx)) \
    X(cuCtxSynchronize, _v2, WAITS, USES(CONTEXT, ctx)) \
    X(cuMemcpyBatchAsync, _v2, ENQUEUES, BATCH, ON) \
    X(cuMemcpy3DBatchAsync, _v2, ENQUEUES, SIZE(numOps), AT(opList), SIZE(flags), ON)

#define GPROF_CU_SIGNATURES_13_2(X) \
    X(cuLaunchHostFunc, _v2, ENQUEUES, ON, AT(fn), AT(userData), UINT(syncMode)) \
    X(cuMemcpyWithAttributesAsync, , ENQUEUES, AT(dst), AT(src), SIZE(size), AT(attr), ON) \
    X(cuMemcpy3DWithAttributesAsync, , ENQUEUES, AT(op), SIZE(flags), ON)

#define GPROF_CU_SIGNATURES(X) \
    GPROF_CU_SIGNATURES_12(X) GPROF_CU_SIGNATURES_12_8(X) GPROF_CU_SIGNATURES_13(X) \
    GPROF_CU_SIGNATURES_13_2(X)

/* clang-format on */

#endif
