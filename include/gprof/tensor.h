/* Tensors, for the dump switches: what a kernel's buffers mean, and those of the host's CPU ops.
 * Both calls return at once while off. The second starts gprof, but only under `gprofctl run`. */
#ifndef GPROF_TENSOR_H
#define GPROF_TENSOR_H

#include "base.h"

GPROF_BEGIN_DECLS

#define GPROF_TENSOR_RANK_MAX 8

typedef enum gprof_dtype {
    GPROF_DTYPE_OPAQUE = 0, /* such as quantised blocks: dumped as bytes, and reported unchecked */
    GPROF_DTYPE_FLOAT16 = 1,
    GPROF_DTYPE_BFLOAT16 = 2,
    GPROF_DTYPE_FLOAT32 = 3,
    GPROF_DTYPE_FLOAT64 = 4,
    GPROF_DTYPE_INT8 = 5,
    GPROF_DTYPE_UINT8 = 6,
    GPROF_DTYPE_INT16 = 7,
    GPROF_DTYPE_UINT16 = 8,
    GPROF_DTYPE_INT32 = 9,
    GPROF_DTYPE_UINT32 = 10,
    GPROF_DTYPE_INT64 = 11,
    GPROF_DTYPE_UINT64 = 12,
    GPROF_DTYPE_BOOL = 13,
    GPROF_DTYPE_FLOAT8_E4M3 = 14, /* OCP's, also called e4m3fn: it has NaN, but no Inf */
    GPROF_DTYPE_FLOAT8_E5M2 = 15,
    GPROF_DTYPE_FLOAT8_E4M3_FNUZ = 16, /* these two have no Inf, and NaN in place of -0 */
    GPROF_DTYPE_FLOAT8_E5M2_FNUZ = 17
} gprof_dtype;

typedef enum gprof_tensor_role {
    GPROF_TENSOR_INOUT = 0, /* updated in place, or not known */
    GPROF_TENSOR_INPUT = 1,
    GPROF_TENSOR_OUTPUT = 2
} gprof_tensor_role;

/* A view of memory. Zero it, then set `size`, `handle`, and `bytes` or a shape. */
typedef struct gprof_tensor {
    size_t size;        /* sizeof(gprof_tensor) */
    const char *name;   /* may be NULL; cut after 63 bytes */
    const void *handle; /* a cl_mem, or a pointer into SVM, HSA or host memory */
    uint64_t offset;    /* in bytes, from the handle */
    uint64_t bytes;     /* 0: as many as the shape spans */
    uint32_t dtype;     /* a gprof_dtype. An opaque tensor needs `bytes`, and has no shape */
    uint32_t role;      /* a gprof_tensor_role */
    uint64_t rank;      /* 0: one dimension that fills `bytes` */
    uint64_t shape[GPROF_TENSOR_RANK_MAX];   /* outermost first, as in NumPy */
    uint64_t strides[GPROF_TENSOR_RANK_MAX]; /* in bytes; all 0 for a packed tensor */
} gprof_tensor;

/* Describes a tensor of this thread's innermost range, until that range ends. It applies to each
 * launch in the range that has its memory as an argument, and takes the place of what the kernel
 * declares. The struct is copied, and the handle is never dereferenced.
 * Errors: ARGUMENT, STATE (no range is open), LIMIT (256 views in a thread's open ranges). */
GPROF_API gprof_status gprof_tensor_view(const gprof_tensor *tensor) GPROF_OR(GPROF_OK);

/* Hands GPROF_DUMP_HOST the inputs and outputs of a CPU op that has just run. They are checked and
 * dumped, as a kernel's are, before this returns. A NULL `name` is the innermost range's.
 * Errors: ARGUMENT, LIMIT (256 tensors, or no memory). A dump that cannot be written is no error
 * here: it leaves a note in the trace. */
GPROF_API gprof_status gprof_host_tensors(const char *name, const gprof_tensor *tensors,
                                          size_t count) GPROF_OR(GPROF_OK);

GPROF_END_DECLS

#endif
