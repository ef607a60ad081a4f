/* Numbers as text. The C library's conversions are not async-signal-safe, and follow the host's
 * locale. Each function terminates its text and returns the terminator's place, like stpcpy(). */
#ifndef GPROF_DUMP_PRINT_H
#define GPROF_DUMP_PRINT_H

#include "core/base/common.h"

#define GPROF_NUMBER_BYTES 32

/* Zeros in front make up `least` digits. */
char *gprof_print_digits(char *to, uint64_t value, unsigned base, unsigned least);
char *gprof_print_unsigned(char *to, uint64_t value);
char *gprof_print_signed(char *to, int64_t value);

/* A finite value, to at most 17 significant digits. */
char *gprof_print_real(char *to, double value, int digits);

#endif
