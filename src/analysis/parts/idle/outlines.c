#include "analysis/parts/idle/outlines.h"

#include <libiberty/libiberty.h>
#include <string.h>

#define FIRST_CAPACITY 256

gprof_outline *gprof_outline_add(gprof_outlines *outlines, uint64_t serial)
{
    const size_t index = serial % GPROF_STEP_WINDOW;
    while (index >= outlines->capacity) {
        const size_t had = outlines->capacity;
        outlines->capacity = had ? 2 * had : FIRST_CAPACITY;
        outlines->ring = XRESIZEVEC(gprof_outline, outlines->ring, outlines->capacity);
        memset(outlines->ring + had, 0, (outlines->capacity - had) * sizeof *outlines->ring);
    }
    gprof_outline *outline = &outlines->ring[index];
    if (outline->serial != serial) {
        *outline = (gprof_outline){.serial = serial, .weight = 1};
        outlines->newest = GPROF_MAX(outlines->newest, serial);
    }
    return outline;
}

const gprof_outline *gprof_outline_of(const gprof_outlines *outlines, uint64_t serial)
{
    static const gprof_outline outside;
    const size_t index = serial % GPROF_STEP_WINDOW;
    return serial > outlines->window->retired && index < outlines->capacity &&
                   outlines->ring[index].serial == serial
               ? &outlines->ring[index]
               : &outside;
}

uint64_t gprof_period_start_ns(const gprof_outlines *outlines, uint64_t serial)
{
    const gprof_outline *step = gprof_outline_of(outlines, serial);
    if (!step->ended) {
        return 0;
    }
    const gprof_outline *before = gprof_outline_of(outlines, serial - 1);
    return GPROF_MIN(before->ended ? before->end_ns : step->start_ns - step->gap_ns,
                     step->start_ns);
}
