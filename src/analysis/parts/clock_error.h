/* How far devices' times are typically off against the host's. The worst error says little: a
 * driver's first commands are slow, and so tie its clock to the host's only loosely. */
#ifndef GPROF_ANALYSIS_PARTS_CLOCK_ERROR_H
#define GPROF_ANALYSIS_PARTS_CLOCK_ERROR_H

#include "analysis/table.h"

typedef struct gprof_device_errors {
    gprof_row row;
    struct {
        uint64_t count;
        double ns;
    } octaves[64];
} gprof_device_errors;

typedef struct gprof_clock_errors {
    gprof_device_errors *last; /* the device of the last command, or NULL */
    gprof_table devices;
} gprof_clock_errors;

void gprof_clock_errors_begin(gprof_clock_errors *errors);

/* Makes the device the last one. */
void gprof_clock_errors_choose(gprof_clock_errors *errors, uint32_t device);

GPROF_INLINE bool gprof_clock_errors_are_at(const gprof_clock_errors *errors, uint32_t device)
{
    return errors->last && errors->last->row.key[0] == device;
}

/* Adds the error of a timed command of the last device. */
GPROF_INLINE void gprof_clock_errors_add(gprof_clock_errors *errors, uint64_t ns)
{
    const __auto_type octave = &errors->last->octaves[63 ^ __builtin_clzll(ns | 1)];
    octave->count++;
    octave->ns += (double)ns;
}

/* The median error of the device for which that is largest. It frees the rest. */
uint64_t gprof_clock_errors_finish(gprof_clock_errors *errors);

#endif
