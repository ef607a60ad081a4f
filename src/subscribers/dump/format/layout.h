/* Element types, and how a tensor's elements lie in memory. All of it is async-signal-safe. */
#ifndef GPROF_DUMP_LAYOUT_H
#define GPROF_DUMP_LAYOUT_H

#include "core/base/common.h"

#include <gprof/tensor.h>

#define GPROF_DTYPE_COUNT (GPROF_DTYPE_FLOAT8_E5M2_FNUZ + 1)

typedef struct gprof_dtype_info {
    const char *name;     /* in manifests */
    const char *declared; /* in OpenCL C, or NULL */
    const char *npy;      /* NumPy lacks some: files hold bfloat16 widened, and fp8 as bytes */
    uint32_t bytes;
    uint64_t exponent; /* the mask of its exponent; 0 unless it is floating-point */
} gprof_dtype_info;

extern const gprof_dtype_info gprof_dtypes[GPROF_DTYPE_COUNT];

static inline bool gprof_dtype_is_float(gprof_dtype dtype)
{
    return gprof_dtypes[dtype].exponent != 0;
}

/* One element of packed data, which need not be aligned: its bits, and its value. */
uint64_t gprof_element_bits(gprof_dtype dtype, const void *data, uint64_t index);
double gprof_element_value(gprof_dtype dtype, const void *data, uint64_t index);

/* The same for the signed integer types, exactly. */
int64_t gprof_element_signed(gprof_dtype dtype, const void *data, uint64_t index);

/* Reads a name that a user gave, such as "float16" or "fp16". False if it is none. */
bool gprof_dtype_named(const char *name, gprof_dtype *dtype);

/* Reads a declared type such as "half4*". Anything else, a typedef too, is opaque. */
gprof_dtype gprof_dtype_parse(const char *declared, uint32_t *lanes);

typedef struct gprof_layout {
    gprof_dtype dtype;
    uint32_t rank; /* at least 1 */
    uint64_t shape[GPROF_TENSOR_RANK_MAX];
    uint64_t strides[GPROF_TENSOR_RANK_MAX]; /* in bytes */

    uint64_t count; /* of elements */
    uint64_t bytes; /* when packed */
    uint64_t span;  /* from its first byte to its last */
    bool is_packed;
} gprof_layout;

/* Fills in the second group of fields, and strides that are all 0. False if a size is absurd. */
bool gprof_layout_finish(gprof_layout *layout);

/* As many scalars or vectors as fit in `bytes`. */
gprof_layout gprof_layout_of_array(gprof_dtype dtype, uint32_t lanes, uint64_t bytes);

void gprof_layout_gather(const gprof_layout *layout, const void *strided, void *packed);
void gprof_layout_scatter(const gprof_layout *layout, const void *packed, void *strided);

/* The coordinates of the element at a packed index. */
void gprof_layout_position(const gprof_layout *layout, uint64_t index,
                           uint64_t position[GPROF_TENSOR_RANK_MAX]);

#endif
