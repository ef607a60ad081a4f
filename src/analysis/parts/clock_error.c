#include "analysis/parts/clock_error.h"

#define DEVICE_LIMIT 4096

typedef struct device_errors {
    gprof_row row;
    uint64_t count;
    struct {
        uint64_t count;
        double ns;
    } octaves[64];
} device_errors;

gprof_table gprof_clock_errors(void)
{
    return GPROF_TABLE(device_errors, DEVICE_LIMIT);
}

void gprof_clock_errors_add(gprof_table *errors, const gprof_record_command *timed)
{
    device_errors *device = gprof_table_by_key(errors, timed->device, 0, 0);
    const int octave = 63 - __builtin_clzll(timed->clock_error_ns | 1);
    device->count++;
    device->octaves[octave].count++;
    device->octaves[octave].ns += (double)timed->clock_error_ns;
}

/* The mean of the octave that holds the median. */
static double median_ns(const device_errors *device)
{
    size_t octave = 0;
    for (uint64_t seen = 0; 2 * (seen += device->octaves[octave].count) < device->count;) {
        octave++;
    }
    return device->octaves[octave].ns / (double)device->octaves[octave].count;
}

uint64_t gprof_clock_errors_finish(gprof_table *errors)
{
    double largest_ns = 0;
    GPROF_TABLE_EACH (device_errors, device, errors) {
        largest_ns = GPROF_MAX(largest_ns, median_ns(device));
    }
    gprof_table_clear(errors);
    return (uint64_t)GPROF_MIN(largest_ns, 0x1p63);
}
