/* The decoding that wire.h declares. */
#include "core/record/wire_read.h"

const uint8_t *gprof_wire_decode(const uint8_t *at, const uint8_t *end, gprof_delta_base *base,
                                 gprof_wire_record *record)
{
    return gprof_wire_read(at, end, base, record);
}

const uint8_t *gprof_wire_skip_call(const uint8_t *at, const uint8_t *end, uint64_t *ticks)
{
    uint64_t kind = 0;
    uint64_t step = 0;
    uint64_t mask = 0;
    uint64_t last = 0;
    at = gprof_get_short(at, &kind);
    if (kind - GPROF_KIND_FIRST_CALL >= GPROF_FUNCTION_LIMIT) {
        return NULL;
    }
    at = gprof_get_short(gprof_get_short(at, &step), &mask);
    if (mask >> (GPROF_WIRE_WORDS + 1) != 0) {
        return NULL;
    }
    /* Each bit of the mask stands for a varint. That of bit 0 comes last, and is the data's size.
     */
    for (uint64_t left = mask; left != 0; left &= left - 1) {
        at = gprof_get_short(at, &last);
    }
    const uint64_t data_size = mask & 1 ? last : 0;
    if (at > end || data_size > (uint64_t)(end - at)) {
        return NULL;
    }
    *ticks += gprof_unzigzag(step);
    return at + data_size;
}

void gprof_wire_count(const uint8_t *at, const uint8_t *end, uint64_t counts[3])
{
    /* Only kinds and lengths matter here, so the delta base need not be the page's own. The drain
     * calls this under its lock. */
    static gprof_delta_base scratch;
    gprof_wire_record record;
    while (at < end && (at = gprof_wire_decode(at, end, &scratch, &record))) {
        counts[gprof_wire_role_of(record.kind)]++;
    }
}
