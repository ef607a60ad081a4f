/* The little that gprof uses of the CUDA driver and of CUPTI, in words of its own, so that the
 * build needs no toolkit. A struct ends after the last member that is used.
 * tests/cuda/declarations.c holds all of this against NVIDIA's headers. */
#ifndef GPROF_CUDA_TABLE_INTERFACE_H
#define GPROF_CUDA_TABLE_INTERFACE_H

#include <stddef.h>
#include <stdint.h>

#define GPROF_CU_DRIVER "libcuda.so.1"

/* A context, stream, event, function or graph. */
typedef void *gprof_cu_handle;

#define GPROF_CU_LEGACY_STREAM ((gprof_cu_handle)1)
#define GPROF_CU_THREAD_STREAM ((gprof_cu_handle)2)

enum {
    GPROF_CU_NOT_INITIALIZED = 3,
    GPROF_CU_NO_DEVICE = 100,
    GPROF_CU_NOT_READY = 600,

    GPROF_CU_STREAM_APART = 1, /* it does not wait for the default stream */
    GPROF_CU_EVENT_UNTIMED = 2,
    GPROF_CU_EXTRA_BUFFER = 1, /* in a launch's `extra`, before a pointer to all its arguments */
    GPROF_CU_EXTRA_SIZE = 2,
    GPROF_CU_CAPTURE_RELAXED = 2,
    GPROF_CU_GRAPH_ON_DEVICE = 4, /* a flag of an instantiation: kernels may launch the graph */

    GPROF_CU_DEVICE_BLOCK_THREADS = 1,
    GPROF_CU_DEVICE_WARP_THREADS = 10,
    GPROF_CU_DEVICE_CLOCK_KHZ = 13,
    GPROF_CU_DEVICE_PROCESSORS = 16,
    GPROF_CU_DEVICE_INTEGRATED = 18,
    GPROF_CU_DEVICE_MAJOR = 75,
    GPROF_CU_DEVICE_MINOR = 76,
    GPROF_CU_DEVICE_SHARED_BYTES = 97,

    GPROF_CU_KERNEL_SHARED_BYTES = 1,
    GPROF_CU_KERNEL_LOCAL_BYTES = 3,
    GPROF_CU_KERNEL_REGISTERS = 4,

    GPROF_CU_POINTER_MEMORY_TYPE = 2,
    GPROF_CU_POINTER_DEVICE = 9,
    GPROF_CU_POINTER_RANGE_START = 11,
    GPROF_CU_POINTER_RANGE_BYTES = 12,
    GPROF_CU_MEMORY_PAGEABLE = 0, /* what the driver says of memory that it does not know */
    GPROF_CU_MEMORY_HOST = 1,
    GPROF_CU_MEMORY_DEVICE = 2,
    GPROF_CU_MEMORY_UNIFIED = 4,
    GPROF_CU_LOCATION_DEVICE = 1,
    GPROF_CU_OPERAND_POINTER = 1
};

typedef struct gprof_cu_geometry {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t shared_bytes;
    gprof_cu_handle stream;
} gprof_cu_geometry;

/* The arguments of cuLaunchKernel() and cuLaunchCooperativeKernel(), which has no `extra`. */
typedef struct gprof_cu_launch {
    gprof_cu_handle kernel;
    gprof_cu_geometry geometry;
    void **parameters;
    void **extra;
} gprof_cu_launch;

typedef struct gprof_cu_launch_ex {
    const gprof_cu_geometry *geometry;
    gprof_cu_handle kernel;
    void **parameters;
    void **extra;
} gprof_cu_launch_ex;

/* One end of a copy in two or three dimensions. */
typedef struct gprof_cu_place {
    uint32_t memory_type;
    uint64_t host;
    uint64_t device;
    gprof_cu_handle array;
} gprof_cu_place;

typedef struct gprof_cu_copy_2d {
    struct {
        size_t corner[2];
        gprof_cu_place place;
        size_t pitch;
    } from, to;
    size_t width_bytes;
    size_t height;
} gprof_cu_copy_2d;

/* A copy between peers has the same layout. */
typedef struct gprof_cu_copy_3d {
    struct {
        size_t corner[4];
        gprof_cu_place place;
        size_t layout[3];
    } from, to;
    size_t width_bytes;
    size_t height;
    size_t depth;
} gprof_cu_copy_3d;

/* One copy of a batch in three dimensions. Its extent counts bytes only between two pointers. */
typedef struct gprof_cu_batched_3d {
    struct {
        uint32_t type;
        uint64_t address;
        uint64_t layout[3];
    } from, to;
    size_t extent[3];
    uint32_t options[2];
} gprof_cu_batched_3d;

typedef struct gprof_cu_array_2d {
    size_t width;
    size_t height;
    uint32_t format;
    uint32_t channels;
} gprof_cu_array_2d;

typedef struct gprof_cu_array_3d {
    size_t width;
    size_t height;
    size_t depth;
    uint32_t format;
    uint32_t channels;
} gprof_cu_array_3d;

/* What cuMemCreate() is to make. */
typedef struct gprof_cu_physical {
    uint32_t types[2];
    uint32_t location_type;
    int32_t location;
} gprof_cu_physical;

/* X(name, parameters). Each returns 0 or an error code, and is in every driver for CUDA 12. */
#define GPROF_CU_DRIVER_CALLS(X)                                                             \
    X(cuInit, (unsigned flags))                                                              \
    X(cuDriverGetVersion, (int *version))                                                    \
    X(cuGetErrorName, (int error, const char **name))                                        \
    X(cuDeviceGetCount, (int *count))                                                        \
    X(cuDeviceGetName, (char *name, int capacity, int device))                               \
    X(cuDeviceGetAttribute, (int *value, int attribute, int device))                         \
    X(cuDeviceTotalMem_v2, (size_t * bytes, int device))                                     \
    X(cuDevicePrimaryCtxGetState, (int device, unsigned *flags, int *is_active))             \
    X(cuCtxGetCurrent, (gprof_cu_handle * context))                                          \
    X(cuCtxGetDevice, (int *device))                                                         \
    X(cuCtxPushCurrent_v2, (gprof_cu_handle context))                                        \
    X(cuCtxPopCurrent_v2, (gprof_cu_handle * context))                                       \
    X(cuStreamCreate, (gprof_cu_handle * stream, unsigned flags))                            \
    X(cuStreamDestroy_v2, (gprof_cu_handle stream))                                          \
    X(cuStreamSynchronize, (gprof_cu_handle stream))                                         \
    X(cuEventCreate, (gprof_cu_handle * event, unsigned flags))                              \
    X(cuEventRecord, (gprof_cu_handle event, gprof_cu_handle stream))                        \
    X(cuEventDestroy_v2, (gprof_cu_handle event))                                            \
    X(cuMemcpyAsync, (uint64_t to, uint64_t from, size_t bytes, gprof_cu_handle stream))     \
    X(cuEventQuery, (gprof_cu_handle event))                                                 \
    X(cuStreamGetId, (gprof_cu_handle stream, unsigned long long *id))                       \
    X(cuStreamGetCtx, (gprof_cu_handle stream, gprof_cu_handle * context))                   \
    X(cuStreamIsCapturing, (gprof_cu_handle stream, int *status))                            \
    X(cuStreamQuery, (gprof_cu_handle stream))                                               \
    X(cuThreadExchangeStreamCaptureMode, (int *mode))                                        \
    X(cuFuncGetAttribute, (int *value, int attribute, gprof_cu_handle function))             \
    X(cuKernelGetAttribute, (int *value, int attribute, gprof_cu_handle kernel, int device)) \
    X(cuPointerGetAttributes, (unsigned count, int *attributes, void **values, uint64_t pointer))

/* These came with the driver for CUDA 12.4. */
#define GPROF_CU_NEWER_CALLS(X)                                                 \
    X(cuFuncGetParamInfo,                                                       \
      (gprof_cu_handle function, size_t index, size_t * offset, size_t * size)) \
    X(cuKernelGetParamInfo, (gprof_cu_handle kernel, size_t index, size_t * offset, size_t * size))

/* CUPTI: callbacks. */

enum {
    GPROF_CUPTI_TAKEN = 39,

    GPROF_CUPTI_DOMAIN_DRIVER = 1,
    GPROF_CUPTI_DOMAIN_RESOURCE = 3,
    GPROF_CUPTI_DOMAIN_STATE = 6,

    GPROF_CUPTI_CONTEXT_ENDS = 2,
    GPROF_CUPTI_MODULE_LOADED = 6,
    GPROF_CUPTI_MODULE_UNLOADS = 7,
    GPROF_CUPTI_NODE_MADE = 13,
    GPROF_CUPTI_NODE_ENDS = 14,
    GPROF_CUPTI_NODE_CLONED = 20,

    GPROF_CUPTI_FATAL_ERROR = 1
};

typedef struct gprof_cupti_call {
    uint32_t has_returned;
    const char *function;
    const void *arguments; /* as a struct, in their order */
    const int *result;
    const char *kernel; /* in a launch */
    gprof_cu_handle context;
    uint32_t context_number;
    uint64_t *scratch;
    uint32_t correlation; /* also of the calls that a callback makes meanwhile */
} gprof_cupti_call;

typedef struct gprof_cupti_resource {
    gprof_cu_handle context;
    gprof_cu_handle stream;
    const void *details;
} gprof_cupti_resource;

typedef struct gprof_cupti_node {
    gprof_cu_handle graphs[2];
    gprof_cu_handle node;
    gprof_cu_handle original;
} gprof_cupti_node;

typedef struct gprof_cupti_state {
    int result;
    const char *message;
} gprof_cupti_state;

/* Before CUPTI 13.2 it ends ahead of `allows_others`. */
typedef struct gprof_cupti_terms {
    size_t size;
    const char *name;
    char *holder;
    size_t holder_capacity;
    uint8_t allows_others;
    uint8_t padding[7];
} gprof_cupti_terms;

typedef void (*gprof_cupti_callback)(void *user, uint32_t domain, uint32_t id, const void *data);

/* CUPTI: records. */

enum {
    GPROF_CUPTI_COPY = 1,
    GPROF_CUPTI_FILL = 2,
    GPROF_CUPTI_KERNEL = 10, /* the kind that lets kernels overlap */
    GPROF_CUPTI_PEER_COPY = 22,

    GPROF_CUPTI_TO_DEVICE = 1,
    GPROF_CUPTI_TO_HOST = 2,
    GPROF_CUPTI_TO_ARRAY = 3,
    GPROF_CUPTI_FROM_ARRAY = 4,
    GPROF_CUPTI_ON_HOST = 9,

    GPROF_CUPTI_FLUSH_FORCED = 1
};

/* How every one of those records begins. */
typedef struct gprof_cupti_record {
    uint32_t kind;
    uint8_t copy_kind;
    uint16_t registers; /* of a kernel */
    uint64_t bytes;     /* of any other */
    uint64_t start;
    uint64_t end;
} gprof_cupti_record;

typedef struct gprof_cupti_kernel {
    gprof_cupti_record head;
    uint32_t unused_1[4];
    uint32_t stream;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t shared_bytes[2]; /* static and dynamic */
    uint32_t local_bytes;
    uint32_t unused_2;
    uint32_t correlation;
    uint64_t unused_3;
    const char *name;
    uint64_t unused_4[4];
    uint64_t node;
} gprof_cupti_kernel;

/* Of a copy or a fill. */
typedef struct gprof_cupti_transfer {
    gprof_cupti_record head;
    uint32_t unused_1[2];
    uint32_t stream;
    uint32_t correlation;
    uint64_t unused_2[2];
    uint64_t node;
} gprof_cupti_transfer;

typedef struct gprof_cupti_peer_copy {
    gprof_cupti_record head;
    uint32_t unused_1[2];
    uint32_t stream;
    uint32_t unused_2[4];
    uint32_t correlation;
    uint64_t unused_3;
    uint64_t node;
} gprof_cupti_peer_copy;

typedef void (*gprof_cupti_lend)(uint8_t **buffer, size_t *size, size_t *record_limit);
typedef void (*gprof_cupti_return)(gprof_cu_handle context, uint32_t stream, uint8_t *buffer,
                                   size_t size, size_t used);
typedef void (*gprof_cupti_lend_v2)(uint8_t **buffer, size_t *size, size_t *record_limit,
                                    void *details);
typedef void (*gprof_cupti_return_v2)(uint8_t *buffer, size_t size, size_t used, void *details);

#define GPROF_CUPTI_CALLS(X)                                                                     \
    X(cuptiGetVersion, (uint32_t * version))                                                     \
    X(cuptiGetResultString, (int result, const char **text))                                     \
    X(cuptiSubscribe, (void **subscriber, gprof_cupti_callback callback, void *user))            \
    X(cuptiUnsubscribe, (void *subscriber))                                                      \
    X(cuptiEnableCallback, (uint32_t on, void *subscriber, uint32_t domain, uint32_t id))        \
    X(cuptiGetGraphNodeId, (gprof_cu_handle node, uint64_t * id))                                \
    X(cuptiGetTimestamp, (uint64_t * ns))                                                        \
    X(cuptiActivityRegisterCallbacks, (gprof_cupti_lend lend, gprof_cupti_return take_back))     \
    X(cuptiActivityEnable, (uint32_t kind))                                                      \
    X(cuptiActivityDisable, (uint32_t kind))                                                     \
    X(cuptiActivityFlushAll, (uint32_t flags))                                                   \
    X(cuptiActivityGetNextRecord, (uint8_t * buffer, size_t used, gprof_cupti_record * *record)) \
    X(cuptiActivityGetNumDroppedRecords,                                                         \
      (gprof_cu_handle context, uint32_t stream, size_t * count))                                \
    X(cuptiFinalize, (void))

/* The first two came with CUPTI 12.3 and 13.0. The rest came with 13.2, for subscribers that allow
 * others. */
#define GPROF_CUPTI_NEWER_CALLS(X)                                                              \
    X(cuptiGetGraphExecId, (gprof_cu_handle executable, uint32_t * id))                         \
    X(cuptiSubscribe_v2,                                                                        \
      (void **subscriber, gprof_cupti_callback callback, void *user, gprof_cupti_terms *terms)) \
    X(cuptiGetTimestamp_v2, (void *subscriber, uint64_t *ns))                                   \
    X(cuptiActivityRegisterCallbacks_v2,                                                        \
      (void *subscriber, gprof_cupti_lend_v2 lend, gprof_cupti_return_v2 take_back))            \
    X(cuptiActivityEnable_v2, (void *subscriber, uint32_t kind, void *options))                 \
    X(cuptiActivityDisable_v2, (void *subscriber, uint32_t kind, void *options))                \
    X(cuptiActivityGetNextRecord_v2,                                                            \
      (void *subscriber, uint8_t *buffer, size_t used, gprof_cupti_record **record))            \
    X(cuptiActivityGetNumDroppedRecords_v2,                                                     \
      (void *subscriber, gprof_cu_handle context, uint32_t stream, size_t *count))

#endif
