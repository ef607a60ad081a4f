/* The driver's functions that the backend acts on. CUPTI also reports them when the CUDA runtime
 * makes the call, so the runtime's own functions need no rows.
 *
 *     X(name, version, id, twin, twin's id, role, stream, amount, detail)
 *
 * The twin is the form whose default stream is the calling thread's. CUPTI hands the arguments over
 * as a struct, in which each takes a word of 8 bytes but for a launch's sizes. `stream` and
 * `amount` are the words that hold those, or -1. `detail` depends on the role. The rows are grouped
 * by a version of CUDA that has them all. */
#ifndef GPROF_CUDA_TABLE_ROWS_H
#define GPROF_CUDA_TABLE_ROWS_H

/* clang-format off */

#define GPROF_CU_ROWS_12(X) \
    X(cuLaunchKernel, , 307, _ptsz, 442, LAUNCH, 5, -1, 1) \
    X(cuLaunchCooperativeKernel, , 477, _ptsz, 478, LAUNCH, 5, -1, 0) \
    X(cuLaunchKernelEx, , 652, _ptsz, 653, LAUNCH_EX, -1, -1, 0) \
    X(cuGraphLaunch, , 514, _ptsz, 515, REPLAY, 1, -1, 0) \
    X(cuMemcpy, , 305, _ptds, 408, COPY, -1, 2, GPROF_CU_EITHER_WAY) \
    X(cuMemcpyAsync, , 306, _ptsz, 418, COPY, 3, 2, GPROF_CU_EITHER_WAY) \
    X(cuMemcpyHtoD, _v2, 276, _ptds, 397, COPY, -1, 2, GPROF_CU_UP) \
    X(cuMemcpyHtoDAsync, _v2, 277, _ptsz, 421, COPY, 3, 2, GPROF_CU_UP) \
    X(cuMemcpyDtoH, _v2, 278, _ptds, 398, COPY, -1, 2, GPROF_CU_DOWN) \
    X(cuMemcpyDtoHAsync, _v2, 279, _ptsz, 422, COPY, 3, 2, GPROF_CU_DOWN) \
    X(cuMemcpyDtoD, _v2, 280, _ptds, 399, COPY, -1, 2, GPROF_CU_ACROSS) \
    X(cuMemcpyDtoDAsync, _v2, 281, _ptsz, 423, COPY, 3, 2, GPROF_CU_ACROSS) \
    X(cuMemcpyHtoA, _v2, 292, _ptds, 402, COPY, -1, 3, GPROF_CU_UP) \
    X(cuMemcpyHtoAAsync, _v2, 293, _ptsz, 419, COPY, 4, 3, GPROF_CU_UP) \
    X(cuMemcpyAtoH, _v2, 282, _ptds, 403, COPY, -1, 3, GPROF_CU_DOWN) \
    X(cuMemcpyAtoHAsync, _v2, 283, _ptsz, 420, COPY, 4, 3, GPROF_CU_DOWN) \
    X(cuMemcpyDtoA, _v2, 285, _ptds, 400, COPY, -1, 3, GPROF_CU_ACROSS) \
    X(cuMemcpyAtoD, _v2, 284, _ptds, 401, COPY, -1, 3, GPROF_CU_ACROSS) \
    X(cuMemcpyAtoA, _v2, 286, _ptds, 404, COPY, -1, 4, GPROF_CU_ACROSS) \
    X(cuMemcpyPeer, , 318, _ptds, 409, COPY, -1, 4, GPROF_CU_ACROSS) \
    X(cuMemcpyPeerAsync, , 319, _ptsz, 426, COPY, 5, 4, GPROF_CU_ACROSS) \
    X(cuMemcpy2D, _v2, 287, _ptds, 405, COPY_2D, -1, -1, 0) \
    X(cuMemcpy2DUnaligned, _v2, 288, _ptds, 406, COPY_2D, -1, -1, 0) \
    X(cuMemcpy2DAsync, _v2, 289, _ptsz, 424, COPY_2D, 1, -1, 0) \
    X(cuMemcpy3D, _v2, 290, _ptds, 407, COPY_3D, -1, -1, 0) \
    X(cuMemcpy3DPeer, , 320, _ptds, 410, COPY_3D, -1, -1, 0) \
    X(cuMemcpy3DAsync, _v2, 291, _ptsz, 425, COPY_3D, 1, -1, 0) \
    X(cuMemcpy3DPeerAsync, , 321, _ptsz, 427, COPY_3D, 1, -1, 0) \
    X(cuMemsetD8, _v2, 249, _ptds, 411, FILL, -1, 2, 1) \
    X(cuMemsetD8Async, , 216, _ptsz, 428, FILL, 3, 2, 1) \
    X(cuMemsetD2D8, _v2, 252, _ptds, 414, FILL_2D, -1, 3, 1) \
    X(cuMemsetD2D8Async, , 222, _ptsz, 431, FILL_2D, 5, 3, 1) \
    X(cuMemsetD16, _v2, 250, _ptds, 412, FILL, -1, 2, 2) \
    X(cuMemsetD16Async, , 218, _ptsz, 429, FILL, 3, 2, 2) \
    X(cuMemsetD2D16, _v2, 253, _ptds, 415, FILL_2D, -1, 3, 2) \
    X(cuMemsetD2D16Async, , 224, _ptsz, 432, FILL_2D, 5, 3, 2) \
    X(cuMemsetD32, _v2, 251, _ptds, 413, FILL, -1, 2, 4) \
    X(cuMemsetD32Async, , 220, _ptsz, 430, FILL, 3, 2, 4) \
    X(cuMemsetD2D32, _v2, 254, _ptds, 416, FILL_2D, -1, 3, 4) \
    X(cuMemsetD2D32Async, , 226, _ptsz, 433, FILL_2D, 5, 3, 4) \
    X(cuStreamSynchronize, , 126, _ptsz, 440, WAIT_STREAM, 0, -1, 0) \
    X(cuStreamQuery, , 125, _ptsz, 439, POLL_STREAM, 0, -1, 0) \
    X(cuEventSynchronize, , 121, , 0, WAIT_EVENT, -1, -1, 0) \
    X(cuEventQuery, , 120, , 0, POLL_EVENT, -1, -1, 0) \
    X(cuCtxSynchronize, , 17, , 0, WAIT_CONTEXT, -1, -1, 0) \
    X(cuEventRecord, , 119, _ptsz, 441, RECORD_EVENT, 1, -1, 0) \
    X(cuEventRecordWithFlags, , 587, _ptsz, 588, RECORD_EVENT, 1, -1, 0) \
    X(cuEventDestroy, , 122, , 0, END_EVENT, -1, -1, 0) \
    X(cuEventDestroy, _v2, 325, , 0, END_EVENT, -1, -1, 0) \
    X(cuStreamDestroy, , 127, , 0, END_STREAM, 0, -1, 0) \
    X(cuStreamDestroy, _v2, 326, , 0, END_STREAM, 0, -1, 0) \
    X(cuStreamBeginCapture, , 495, _ptsz, 496, BEGIN_CAPTURE, 0, -1, 0) \
    X(cuStreamBeginCapture, _v2, 539, _ptsz, 540, BEGIN_CAPTURE, 0, -1, 0) \
    X(cuStreamEndCapture, , 497, _ptsz, 498, END_CAPTURE, 0, -1, 0) \
    X(cuGraphExecDestroy, , 516, , 0, END_GRAPH, -1, -1, 0) \
    X(cuGraphExecUpdate, , 561, , 0, CHANGE_GRAPH, -1, -1, 0) \
    X(cuGraphExecUpdate, _v2, 696, , 0, CHANGE_GRAPH, -1, -1, 0) \
    X(cuGraphExecKernelNodeSetParams, , 538, , 0, CHANGE_GRAPH, -1, -1, 0) \
    X(cuGraphExecKernelNodeSetParams, _v2, 692, , 0, CHANGE_GRAPH, -1, -1, 0) \
    X(cuGraphExecMemcpyNodeSetParams, , 562, , 0, CHANGE_GRAPH, -1, -1, 0) \
    X(cuGraphExecMemsetNodeSetParams, , 563, , 0, CHANGE_GRAPH, -1, -1, 0) \
    X(cuGraphExecChildGraphNodeSetParams, , 586, , 0, CHANGE_GRAPH, -1, -1, 0) \
    X(cuGraphNodeSetEnabled, , 650, , 0, CHANGE_GRAPH, -1, -1, 0) \
    X(cuModuleLoad, , 18, , 0, LOAD, -1, -1, 0) \
    X(cuModuleLoadData, , 19, , 0, LOAD, -1, -1, 0) \
    X(cuModuleLoadDataEx, , 20, , 0, LOAD, -1, -1, 0) \
    X(cuModuleLoadFatBinary, , 21, , 0, LOAD, -1, -1, 0) \
    X(cuLibraryLoadData, , 678, , 0, LOAD, -1, -1, 0) \
    X(cuLibraryLoadFromFile, , 679, , 0, LOAD, -1, -1, 0) \
    X(cuLinkAddData, _v2, 382, , 0, LOAD, -1, -1, 0) \
    X(cuLinkComplete, , 365, , 0, LOAD, -1, -1, 0) \
    X(cuKernelGetFunction, , 683, , 0, MAY_LOAD, -1, -1, 0) \
    X(cuKernelGetAttribute, , 686, , 0, MAY_LOAD, -1, -1, 0) \
    X(cuKernelSetAttribute, , 687, , 0, MAY_LOAD, -1, -1, 0) \
    X(cuLibraryGetModule, , 682, , 0, MAY_LOAD, -1, -1, 0) \
    X(cuLibraryGetGlobal, , 684, , 0, MAY_LOAD, -1, -1, 0) \
    X(cuModuleGetFunction, , 23, , 0, MAY_LOAD, -1, -1, 0) \
    X(cuModuleGetGlobal, _v2, 241, , 0, MAY_LOAD, -1, -1, 0) \
    X(cuFuncGetAttribute, , 85, , 0, MAY_LOAD, -1, -1, 0) \
    X(cuFuncSetAttribute, , 481, , 0, MAY_LOAD, -1, -1, 0) \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, , 451, , 0, MAY_LOAD, -1, -1, 0) \
    X(cuGraphAddKernelNode, _v2, 689, , 0, MAY_LOAD, -1, -1, 0) \
    X(cuModuleUnload, , 22, , 0, MAY_LOAD, -1, -1, 0) \
    X(cuLibraryUnload, , 680, , 0, MAY_LOAD, -1, -1, 0) \
    X(cuGraphInstantiate, _v2, 578, , 0, INSTANTIATE, -1, -1, 0) \
    X(cuGraphInstantiateWithFlags, , 643, , 0, INSTANTIATE, -1, -1, 1) \
    X(cuGraphInstantiateWithParams, , 656, _ptsz, 657, INSTANTIATE, -1, -1, 2) \
    X(cuMemAlloc, _v2, 243, , 0, ALLOCATE, -1, 1, GPROF_CU_PLAIN) \
    X(cuMemAllocManaged, , 371, , 0, ALLOCATE, -1, 1, GPROF_CU_MANAGED) \
    X(cuMemAllocHost, _v2, 294, , 0, ALLOCATE, -1, 1, GPROF_CU_PINNED) \
    X(cuMemHostAlloc, , 39, , 0, ALLOCATE, -1, 1, GPROF_CU_PINNED) \
    X(cuMemAllocAsync, , 598, _ptsz, 599, ALLOCATE, 2, 1, GPROF_CU_POOLED) \
    X(cuMemAllocFromPoolAsync, , 611, _ptsz, 612, ALLOCATE, 3, 1, GPROF_CU_POOLED) \
    X(cuMemAllocPitch, _v2, 244, , 0, ALLOCATE_PITCHED, -1, 3, 0) \
    X(cuMemFree, _v2, 245, , 0, FREE, -1, -1, 0) \
    X(cuMemFreeHost, , 38, , 0, FREE, -1, -1, 0) \
    X(cuMemFreeAsync, , 600, _ptsz, 601, FREE, 1, -1, 0) \
    X(cuArrayCreate, _v2, 272, , 0, MAKE_ARRAY, -1, -1, 2) \
    X(cuArray3DCreate, _v2, 274, , 0, MAKE_ARRAY, -1, -1, 3) \
    X(cuMemCreate, , 549, , 0, MAKE_PHYSICAL, -1, 1, 0) \
    X(cuMemRetainAllocationHandle, , 565, , 0, RETAIN, -1, -1, 0) \
    X(cuMemRelease, , 550, , 0, RELEASE, -1, -1, 0) \
    X(cuArrayDestroy, , 89, , 0, RELEASE, -1, -1, 0) \
    X(cuMemMap, , 551, , 0, MAP, -1, 1, 0) \
    X(cuMemUnmap, , 552, , 0, UNMAP, -1, 1, 0)

#define GPROF_CU_ROWS_12_8(X) \
    X(cuMemcpyBatchAsync, , 776, _ptsz, 777, BATCH, 8, 3, 0) \
    X(cuMemcpy3DBatchAsync, , 778, _ptsz, 779, BATCH_3D, 4, 0, 0) \
    X(cuStreamBeginCaptureToGraph, , 720, _ptsz, 721, BEGIN_CAPTURE, 0, -1, 0) \
    X(cuGraphExecNodeSetParams, , 714, , 0, CHANGE_GRAPH, -1, -1, 0) \
    X(cuGraphConditionalHandleCreate, , 722, , 0, MAKE_CONDITION, -1, -1, 0) \
    X(cuFuncLoad, , 742, , 0, MAY_LOAD, -1, -1, 0)

#define GPROF_CU_ROWS_13(X) \
    X(cuMemcpyBatchAsync, _v2, 796, _ptsz, 797, BATCH, 7, 3, 0) \
    X(cuMemcpy3DBatchAsync, _v2, 798, _ptsz, 799, BATCH_3D, 3, 0, 0) \
    X(cuCtxSynchronize, _v2, 800, , 0, WAIT_CONTEXT, -1, -1, 1)

#define GPROF_CU_ROWS_13_2(X) \
    X(cuMemcpyWithAttributesAsync, , 837, _ptsz, 838, COPY, 4, 2, GPROF_CU_EITHER_WAY) \
    X(cuMemcpy3DWithAttributesAsync, , 839, _ptsz, 840, BATCH_3D, 2, -1, 0)

#define GPROF_CU_ROWS(X) \
    GPROF_CU_ROWS_12(X) GPROF_CU_ROWS_12_8(X) GPROF_CU_ROWS_13(X) GPROF_CU_ROWS_13_2(X)

/* clang-format on */

#endif
