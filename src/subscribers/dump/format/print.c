#include "subscribers/dump/format/print.h"

#include <math.h>
#include <string.h>

char *gprof_print_digits(char *to, uint64_t value, unsigned base, unsigned least)
{
    unsigned length = 1;
    for (uint64_t rest = value / base; rest != 0; rest /= base) {
        length++;
    }
    length = GPROF_MAX(length, least);
    to[length] = '\0';
    for (unsigned i = length; i-- > 0; value /= base) {
        to[i] = "0123456789abcdef"[value % base];
    }
    return to + length;
}

char *gprof_print_unsigned(char *to, uint64_t value)
{
    return gprof_print_digits(to, value, 10, 1);
}

char *gprof_print_signed(char *to, int64_t value)
{
    if (value < 0) {
        *to++ = '-';
    }
    return gprof_print_unsigned(to, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

static long double scaled(long double value, int power_of_ten)
{
    long double factor = 1;
    long double square = 10;
    for (int rest = power_of_ten < 0 ? -power_of_ten : power_of_ten; rest != 0; rest /= 2) {
        factor *= rest % 2 ? square : 1;
        square *= square;
    }
    return power_of_ten < 0 ? value / factor : value * factor;
}

char *gprof_print_real(char *to, double value, int digits)
{
    if (signbit(value)) {
        *to++ = '-';
        value = -value;
    }
    if (value < 1e15 && value == (double)(uint64_t)value) {
        return gprof_print_unsigned(to, (uint64_t)value);
    }
    int exponent = 0;
    while (scaled(value, -exponent) >= 10) {
        exponent++;
    }
    while (scaled(value, -exponent) < 1) {
        exponent--;
    }
    char text[GPROF_NUMBER_BYTES];
    const uint64_t rounded = (uint64_t)(scaled(value, digits - 1 - exponent) + 0.5L);
    char *end = gprof_print_unsigned(text, rounded);
    exponent += (int)(end - text) - digits; /* 9.99… may have become 10 */

    const bool plain = exponent >= -4 && exponent < digits;
    const int whole = plain ? exponent + 1 : 1;
    if (whole > 0) {
        to = mempcpy(to, text, (size_t)whole);
        to = stpcpy(stpcpy(to, "."), text + whole);
    } else {
        to = stpcpy(mempcpy(to, "0.000", (size_t)(2 - whole)), text);
    }
    while (to[-1] == '0') {
        to--;
    }
    to -= to[-1] == '.';
    *to = '\0';
    return plain ? to : gprof_print_signed(stpcpy(to, "e"), exponent);
}
