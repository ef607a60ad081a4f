#include "subscribers/dump/format/layout.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* Past any address space, and low enough that sums of sizes cannot wrap. */
#define SIZE_LIMIT (UINT64_C(1) << 52)

const gprof_dtype_info gprof_dtypes[GPROF_DTYPE_COUNT] = {
    [GPROF_DTYPE_OPAQUE] = {"opaque", NULL, "|u1", 1, 0},
    [GPROF_DTYPE_FLOAT16] = {"float16", "half", "<f2", 2, 0x7c00},
    [GPROF_DTYPE_BFLOAT16] = {"bfloat16", NULL, "<f4", 2, 0x7f80},
    [GPROF_DTYPE_FLOAT32] = {"float32", "float", "<f4", 4, 0x7f800000},
    [GPROF_DTYPE_FLOAT64] = {"float64", "double", "<f8", 8, 0x7ff0000000000000},
    [GPROF_DTYPE_INT8] = {"int8", "char", "|i1", 1, 0},
    [GPROF_DTYPE_UINT8] = {"uint8", "uchar", "|u1", 1, 0},
    [GPROF_DTYPE_INT16] = {"int16", "short", "<i2", 2, 0},
    [GPROF_DTYPE_UINT16] = {"uint16", "ushort", "<u2", 2, 0},
    [GPROF_DTYPE_INT32] = {"int32", "int", "<i4", 4, 0},
    [GPROF_DTYPE_UINT32] = {"uint32", "uint", "<u4", 4, 0},
    [GPROF_DTYPE_INT64] = {"int64", "long", "<i8", 8, 0},
    [GPROF_DTYPE_UINT64] = {"uint64", "ulong", "<u8", 8, 0},
    [GPROF_DTYPE_BOOL] = {"bool", "bool", "|b1", 1, 0},
    [GPROF_DTYPE_FLOAT8_E4M3] = {"float8_e4m3fn", NULL, "|u1", 1, 0x78},
    [GPROF_DTYPE_FLOAT8_E5M2] = {"float8_e5m2", NULL, "|u1", 1, 0x7c},
    [GPROF_DTYPE_FLOAT8_E4M3_FNUZ] = {"float8_e4m3fnuz", NULL, "|u1", 1, 0x78},
    [GPROF_DTYPE_FLOAT8_E5M2_FNUZ] = {"float8_e5m2fnuz", NULL, "|u1", 1, 0x7c},
};

#define LOAD(type, data, index)                                                            \
    __extension__({                                                                        \
        type loaded;                                                                       \
        memcpy(&loaded, (const uint8_t *)(data) + (index) * sizeof loaded, sizeof loaded); \
        loaded;                                                                            \
    })

uint64_t gprof_element_bits(gprof_dtype dtype, const void *data, uint64_t index)
{
    switch (gprof_dtypes[dtype].bytes) {
    case 1:
        return LOAD(uint8_t, data, index);
    case 2:
        return LOAD(uint16_t, data, index);
    case 4:
        return LOAD(uint32_t, data, index);
    default:
        return LOAD(uint64_t, data, index);
    }
}

int64_t gprof_element_signed(gprof_dtype dtype, const void *data, uint64_t index)
{
    const unsigned spare = 64 - 8 * gprof_dtypes[dtype].bytes;
    return (int64_t)(gprof_element_bits(dtype, data, index) << spare) >> spare;
}

static double half_value(uint16_t bits)
{
    const uint32_t exponent = bits >> 10 & 31;
    const uint32_t fraction = bits & 1023;
    double magnitude = fraction * 0x1p-24;
    if (exponent == 31) {
        magnitude = fraction ? NAN : INFINITY;
    } else if (exponent > 0) {
        magnitude = (1024 + fraction) * 0x1p-25 * (UINT32_C(1) << exponent);
    }
    return bits >> 15 ? -magnitude : magnitude;
}

/* An fp8 whose largest exponent holds numbers too. `unit` is its least value above zero. */
static double finite_fp8_value(uint8_t bits, unsigned fraction_bits, double unit)
{
    const uint32_t exponent = (bits & 127u) >> fraction_bits;
    const uint32_t one = 1u << fraction_bits;
    const uint64_t fraction = bits & (one - 1);
    const uint64_t units = exponent ? (one + fraction) << (exponent - 1) : fraction;
    return (double)units * (bits >> 7 ? -unit : unit);
}

static double fp8_value(gprof_dtype dtype, uint8_t bits)
{
    if (dtype == GPROF_DTYPE_FLOAT8_E5M2) {
        return half_value((uint16_t)(bits << 8));
    }
    if (dtype == GPROF_DTYPE_FLOAT8_E4M3) {
        return (bits & 127) == 127 ? NAN : finite_fp8_value(bits, 3, 0x1p-9);
    }
    if (bits == 128) {
        return NAN;
    }
    return dtype == GPROF_DTYPE_FLOAT8_E4M3_FNUZ ? finite_fp8_value(bits, 3, 0x1p-10)
                                                 : finite_fp8_value(bits, 2, 0x1p-17);
}

double gprof_element_value(gprof_dtype dtype, const void *data, uint64_t index)
{
    switch (dtype) {
    case GPROF_DTYPE_FLOAT16:
        return half_value(LOAD(uint16_t, data, index));
    case GPROF_DTYPE_BFLOAT16: {
        const uint32_t widened = (uint32_t)LOAD(uint16_t, data, index) << 16;
        return LOAD(float, &widened, 0);
    }
    case GPROF_DTYPE_FLOAT32:
        return LOAD(float, data, index);
    case GPROF_DTYPE_FLOAT64:
        return LOAD(double, data, index);
    case GPROF_DTYPE_FLOAT8_E4M3:
    case GPROF_DTYPE_FLOAT8_E5M2:
    case GPROF_DTYPE_FLOAT8_E4M3_FNUZ:
    case GPROF_DTYPE_FLOAT8_E5M2_FNUZ:
        return fp8_value(dtype, LOAD(uint8_t, data, index));
    case GPROF_DTYPE_INT8:
    case GPROF_DTYPE_INT16:
    case GPROF_DTYPE_INT32:
    case GPROF_DTYPE_INT64:
        return (double)gprof_element_signed(dtype, data, index);
    default:
        return (double)gprof_element_bits(dtype, data, index);
    }
}

bool gprof_dtype_named(const char *name, gprof_dtype *dtype)
{
    static const char *const short_names[GPROF_DTYPE_COUNT] = {
        [GPROF_DTYPE_FLOAT16] = "fp16",
        [GPROF_DTYPE_BFLOAT16] = "bf16",
        [GPROF_DTYPE_FLOAT32] = "fp32",
        [GPROF_DTYPE_FLOAT64] = "fp64",
        [GPROF_DTYPE_FLOAT8_E4M3] = "e4m3",
        [GPROF_DTYPE_FLOAT8_E5M2] = "e5m2",
        [GPROF_DTYPE_FLOAT8_E4M3_FNUZ] = "e4m3fnuz",
        [GPROF_DTYPE_FLOAT8_E5M2_FNUZ] = "e5m2fnuz",
    };
    for (int each = 0; each < GPROF_DTYPE_COUNT; each++) {
        const char *const names[] = {gprof_dtypes[each].name, gprof_dtypes[each].declared,
                                     short_names[each]};
        for (size_t i = 0; i < GPROF_COUNT(names); i++) {
            if (names[i] && strcasecmp(name, names[i]) == 0) {
                *dtype = (gprof_dtype)each;
                return true;
            }
        }
    }
    return false;
}

gprof_dtype gprof_dtype_parse(const char *declared, uint32_t *lanes)
{
    static const char *const widths[] = {
        [1] = "", [2] = "2", [3] = "3", [4] = "4", [8] = "8", [16] = "16"};
    const size_t length = strcspn(declared, "* ");
    const char *rest = declared + length + strspn(declared + length, " ");
    *lanes = 1;
    if (strcmp(rest, "*") != 0 && *rest) {
        return GPROF_DTYPE_OPAQUE;
    }
    for (int dtype = 0; dtype < GPROF_DTYPE_COUNT; dtype++) {
        const char *scalar = gprof_dtypes[dtype].declared;
        if (!scalar || strncmp(declared, scalar, strlen(scalar)) != 0) {
            continue;
        }
        const size_t digits = length - strlen(scalar);
        for (uint32_t width = 1; width < GPROF_COUNT(widths); width++) {
            if (widths[width] && strlen(widths[width]) == digits &&
                strncmp(declared + strlen(scalar), widths[width], digits) == 0) {
                *lanes = width;
                return (gprof_dtype)dtype;
            }
        }
    }
    return GPROF_DTYPE_OPAQUE;
}

static bool multiply(uint64_t a, uint64_t b, uint64_t *product)
{
    return !__builtin_mul_overflow(a, b, product) && *product < SIZE_LIMIT;
}

bool gprof_layout_finish(gprof_layout *layout)
{
    const uint32_t element = gprof_dtypes[layout->dtype].bytes;
    bool has_strides = false;
    for (uint32_t axis = 0; axis < layout->rank; axis++) {
        has_strides |= layout->strides[axis] != 0;
    }
    layout->bytes = element;
    layout->span = element;
    layout->is_packed = true;
    for (uint32_t axis = layout->rank; axis-- > 0;) {
        const uint64_t length = layout->shape[axis];
        if (!has_strides || length <= 1) {
            layout->strides[axis] = layout->bytes;
        }
        layout->is_packed &= layout->strides[axis] == layout->bytes;
        uint64_t reach = 0;
        if (!multiply(layout->strides[axis], length ? length - 1 : 0, &reach) ||
            !multiply(layout->bytes, length, &layout->bytes)) {
            return false;
        }
        layout->span += reach;
    }
    layout->count = layout->bytes / element;
    if (layout->count == 0) {
        layout->span = 0;
        layout->is_packed = true;
    }
    return true;
}

gprof_layout gprof_layout_of_array(gprof_dtype dtype, uint32_t lanes, uint64_t bytes)
{
    const uint64_t element = gprof_dtypes[dtype].bytes;
    /* A vector of three takes the room of four, and the fourth holds anything. */
    const uint64_t stride = element * (lanes == 3 ? 4 : lanes);
    gprof_layout layout = {
        .dtype = dtype,
        .rank = lanes > 1 ? 2 : 1,
        .shape = {GPROF_MIN(bytes, SIZE_LIMIT - 1) / stride, lanes},
        .strides = {stride, element},
    };
    gprof_layout_finish(&layout);
    return layout;
}

static void copy_strided(const gprof_layout *layout, const uint8_t *from, uint8_t *to, bool packs)
{
    /* The inner axes that are packed are copied as one run. */
    uint64_t run = gprof_dtypes[layout->dtype].bytes;
    uint32_t outer = layout->rank;
    while (outer > 0 && layout->strides[outer - 1] == run) {
        run *= layout->shape[--outer];
    }
    uint64_t position[GPROF_TENSOR_RANK_MAX] = {0};
    uint64_t strided = 0;
    for (uint64_t packed = 0; packed < layout->bytes; packed += run) {
        memcpy(to + (packs ? packed : strided), from + (packs ? strided : packed), run);
        for (uint32_t axis = outer; axis-- > 0;) {
            strided += layout->strides[axis];
            if (++position[axis] < layout->shape[axis]) {
                break;
            }
            strided -= layout->strides[axis] * layout->shape[axis];
            position[axis] = 0;
        }
    }
}

void gprof_layout_gather(const gprof_layout *layout, const void *strided, void *packed)
{
    copy_strided(layout, strided, packed, true);
}

void gprof_layout_scatter(const gprof_layout *layout, const void *packed, void *strided)
{
    copy_strided(layout, packed, strided, false);
}

void gprof_layout_position(const gprof_layout *layout, uint64_t index,
                           uint64_t position[GPROF_TENSOR_RANK_MAX])
{
    for (uint32_t axis = layout->rank; axis-- > 0;) {
        position[axis] = index % layout->shape[axis];
        index /= layout->shape[axis];
    }
}
