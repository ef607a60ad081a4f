/* The scan, layouts and number printing, against plain reference code. */
#include "subscribers/dump/format/scan.h"
#include "core/base/spell.h"
#include "support/support.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static uint64_t next_random(void)
{
    static uint64_t state = 88172645463325252u;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static void check_scan(gprof_dtype dtype, const void *data, uint64_t count)
{
    gprof_bad_values expected = {0};
    for (uint64_t i = 0; i < count; i++) {
        const double value = gprof_element_value(dtype, data, i);
        const gprof_bad_kind infinity = value > 0 ? GPROF_BAD_POSITIVE : GPROF_BAD_NEGATIVE;
        const gprof_bad_kind kind = isnan(value) ? GPROF_BAD_NAN : infinity;
        if (!isfinite(value) && expected.count[kind]++ == 0) {
            expected.first[kind] = i;
        }
    }
    const gprof_bad_values found = gprof_scan(dtype, data, NULL, count);
    cr_assert(memcmp(&found, &expected, sizeof found) == 0, "%s", gprof_dtypes[dtype].name);
}

Test(scan, knows_every_fp8_pattern)
{
    static const struct {
        gprof_dtype dtype;
        double least, most;
        uint64_t nan, inf;
    } formats[] = {
        {GPROF_DTYPE_FLOAT8_E4M3, 0x1p-9, 448, 2, 0},
        {GPROF_DTYPE_FLOAT8_E5M2, 0x1p-16, 57344, 6, 1},
        {GPROF_DTYPE_FLOAT8_E4M3_FNUZ, 0x1p-10, 240, 1, 0},
        {GPROF_DTYPE_FLOAT8_E5M2_FNUZ, 0x1p-17, 57344, 1, 0},
    };
    uint8_t all[256];
    for (size_t bits = 0; bits < sizeof all; bits++) {
        all[bits] = (uint8_t)bits;
    }
    for (size_t i = 0; i < GPROF_COUNT(formats); i++) {
        const gprof_layout layout = gprof_layout_of_array(formats[i].dtype, 1, sizeof all);
        const gprof_statistics found = gprof_statistics_of(&layout, all);
        cr_assert(found.max == formats[i].most && found.min == -formats[i].most);
        cr_assert(gprof_element_value(layout.dtype, all, 1) == formats[i].least);
        assert_count(found.bad.count[GPROF_BAD_NAN], formats[i].nan);
        assert_count(found.bad.count[GPROF_BAD_POSITIVE], formats[i].inf);
        check_scan(layout.dtype, all, sizeof all);
    }
}

Test(scan, counts_every_16_bit_pattern)
{
    static uint16_t all[65536];
    for (uint32_t bits = 0; bits < 65536; bits++) {
        all[bits] = (uint16_t)bits;
    }
    const gprof_bad_values half = gprof_scan(GPROF_DTYPE_FLOAT16, all, NULL, 65536);
    assert_count(half.count[GPROF_BAD_NAN], 2046);
    assert_count(half.first[GPROF_BAD_POSITIVE], 0x7c00);
    assert_count(half.first[GPROF_BAD_NEGATIVE], 0xfc00);
    assert_count(gprof_scan(GPROF_DTYPE_BFLOAT16, all, NULL, 65536).count[GPROF_BAD_NAN], 254);
    assert_count(gprof_scan(GPROF_DTYPE_UINT16, all, NULL, 65536).count[GPROF_BAD_NAN], 0);
    cr_assert(gprof_element_value(GPROF_DTYPE_FLOAT16, all, 0x7bff) == 65504);
    cr_assert(gprof_element_value(GPROF_DTYPE_FLOAT16, all, 0x8001) == -0x1p-24);
}

Test(scan, finds_one_bad_value_at_any_place_among_the_largest_good_ones)
{
    enum {
        COUNT = 1100
    };
    static uint8_t room[8 * COUNT + 1];
    uint8_t *unaligned = room + 1;
    for (gprof_dtype dtype = GPROF_DTYPE_FLOAT16; dtype <= GPROF_DTYPE_FLOAT64; dtype++) {
        const size_t bytes = gprof_dtypes[dtype].bytes;
        const uint64_t infinity = gprof_dtypes[dtype].exponent;
        const uint64_t largest = (infinity - 1) | UINT64_C(1) << (8 * bytes - 1);
        for (size_t i = 0; i < COUNT; i++) {
            memcpy(unaligned + i * bytes, &largest, bytes);
        }
        for (size_t i = 0; i < COUNT; i++) {
            memcpy(unaligned + i * bytes, &infinity, bytes);
            const gprof_bad_values found = gprof_scan(dtype, unaligned, NULL, COUNT);
            cr_assert(gprof_bad_count(&found, 7) == 1 && found.first[GPROF_BAD_POSITIVE] == i);
            memcpy(unaligned + i * bytes, &largest, bytes);
        }
    }
}

Test(scan, agrees_with_isfinite_on_random_bits)
{
    static uint64_t data[20000];
    for (size_t i = 0; i < GPROF_COUNT(data); i++) {
        data[i] = next_random();
    }
    for (gprof_dtype dtype = GPROF_DTYPE_FLOAT16; dtype <= GPROF_DTYPE_FLOAT64; dtype++) {
        check_scan(dtype, data, sizeof data / gprof_dtypes[dtype].bytes - 3);
    }
}

Test(scan, statistics_skip_bad_values_and_do_not_overflow)
{
    const double values[] = {0x3p1000, NAN, -0x4p1000, INFINITY};
    const gprof_layout layout = gprof_layout_of_array(GPROF_DTYPE_FLOAT64, 1, sizeof values);
    const gprof_statistics found = gprof_statistics_of(&layout, values);
    cr_assert(found.min == -0x4p1000 && found.max == 0x3p1000);
    cr_assert(found.mean == -0x1p999 && found.norm == 0x5p1000);
}

Test(layout, reads_declared_types_and_guesses_at_none)
{
    uint32_t lanes = 0;
    cr_assert(gprof_dtype_parse("half16*", &lanes) == GPROF_DTYPE_FLOAT16 && lanes == 16);
    cr_assert(gprof_dtype_parse("float *", &lanes) == GPROF_DTYPE_FLOAT32 && lanes == 1);
    const char *const unknown[] = {"",        "FLOAT*", "float_t*", "float5*",
                                   "float**", "void*",  "integer"};
    for (size_t i = 0; i < GPROF_COUNT(unknown); i++) {
        cr_assert_eq(gprof_dtype_parse(unknown[i], &lanes), GPROF_DTYPE_OPAQUE, "%s", unknown[i]);
    }
}

Test(print, doubles_read_back_exactly)
{
    for (int i = 0; i < 20000; i++) {
        const uint64_t bits = next_random();
        double value = gprof_element_value(GPROF_DTYPE_FLOAT64, &bits, 0);
        value = i % 2 ? value : ldexp((double)(bits >> 11), (int)(bits % 90) - 80);
        char text[GPROF_NUMBER_BYTES];
        if (isfinite(value)) {
            gprof_spell_real(text, value, 17);
            cr_assert(strtod(text, NULL) == value, "%s is not %.17g", text, value);
        }
    }
}

Test(print, writes_what_json_allows)
{
    const struct {
        double value;
        const char *text;
    } cases[] = {{0, "0"},
                 {-2.5, "-2.5"},
                 {0.001, "0.001"},
                 {1e-5, "1e-5"},
                 {1e20, "1e20"},
                 {100.25, "100.25"},
                 {9.9999999999, "10"},
                 {DBL_MAX, "1.79769313e308"},
                 {DBL_TRUE_MIN, "4.94065646e-324"}};
    for (size_t i = 0; i < GPROF_COUNT(cases); i++) {
        char text[GPROF_NUMBER_BYTES];
        gprof_spell_real(text, cases[i].value, 9);
        cr_assert_str_eq(text, cases[i].text);
    }
}
