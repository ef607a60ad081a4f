#include "analysis/parts/clock_error.h"

#define DEVICE_LIMIT 4096

void gprof_clock_errors_begin(gprof_clock_errors *errors)
{
    errors->devices = GPROF_TABLE(gprof_device_errors, DEVICE_LIMIT);
}

void gprof_clock_errors_choose(gprof_clock_errors *errors, uint32_t device)
{
    errors->last = gprof_table_by_key(&errors->devices, device, 0, 0);
}

/* The mean of the octave that holds the median. */
static double median_ns(const gprof_device_errors *device)
{
    uint64_t count = 0;
    for (size_t i = 0; i < GPROF_COUNT(device->octaves); i++) {
        count += device->octaves[i].count;
    }
    size_t octave = 0;
    for (uint64_t seen = 0; 2 * (seen += device->octaves[octave].count) < count;) {
        octave++;
    }
    return device->octaves[octave].ns / (double)device->octaves[octave].count;
}

uint64_t gprof_clock_errors_finish(gprof_clock_errors *errors)
{
    double largest_ns = 0;
    GPROF_TABLE_EACH (gprof_device_errors, device, &errors->devices) {
        largest_ns = GPROF_MAX(largest_ns, median_ns(device));
    }
    gprof_table_clear(&errors->devices);
    errors->last = NULL;
    return (uint64_t)GPROF_MIN(largest_ns, 0x1p63);
}
