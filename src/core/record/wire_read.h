/* gprof_wire_decode() for the reader's innermost loop, where a call would cost as much as the work.
 */
#ifndef GPROF_CORE_RECORD_WIRE_READ_H
#define GPROF_CORE_RECORD_WIRE_READ_H

#include "core/record/wire.h"

/* As gprof_get_varint(). Its branches let the processor run ahead of the bytes that it has read. */
GPROF_INLINE const uint8_t *gprof_get_short(const uint8_t *at, uint64_t *value)
{
    uint64_t coded = at[0];
    GPROF_KEEP_IN_REGISTER(coded); /* whole, which spares widening it again */
    if (GPROF_LIKELY(coded & 1)) {
        *value = coded >> 1;
        return at + 1;
    }
    if (GPROF_LIKELY(coded & 2)) {
        uint16_t both;
        memcpy(&both, at, sizeof both);
        coded = both;
        GPROF_KEEP_IN_REGISTER(coded);
        *value = coded >> 2;
        return at + 2;
    }
    return gprof_get_varint(at, value);
}

/* Takes a record in any layout. */
GPROF_INLINE const uint8_t *gprof_wire_read_general(const uint8_t *at, const uint8_t *end,
                                                    gprof_delta_base *base,
                                                    gprof_wire_record *record)
{
    uint64_t kind = 0;
    uint64_t step = 0;
    uint64_t mask = 0;
    at = gprof_get_short(gprof_get_short(at, &kind), &step);
    at = gprof_get_varint(at, &mask);
    if (kind < GPROF_KIND_FIRST_CALL ? mask >= UINT64_C(2) << GPROF_COUNT(base->kinds[0])
                                     : mask >= UINT64_C(2) << GPROF_COUNT(base->calls[0]) ||
                                           kind >= GPROF_KIND_FIRST_CALL + GPROF_FUNCTION_LIMIT) {
        return NULL;
    }
    uint64_t *words = gprof_delta_base_slot_to_write(base, kind);
    if (GPROF_UNLIKELY(gprof_wire_is_brief(kind))) {
        words[0] = 0;
        words[1] = 0;
    }
    record->kind = (uint32_t)kind;
    record->words = words;
    for (uint64_t changed = mask >> 1; changed != 0; changed &= changed - 1) {
        uint64_t difference = 0;
        at = gprof_get_short(at, &difference);
        words[(unsigned)__builtin_ctzll(changed)] += gprof_unzigzag(difference);
    }
    uint64_t data_size = 0;
    if (GPROF_UNLIKELY(mask & 1)) {
        at = gprof_get_varint(at, &data_size);
        if (data_size > GPROF_WIRE_DATA_MAX || (ptrdiff_t)data_size > end - at) {
            return NULL;
        }
    }
    if (GPROF_UNLIKELY(at > end)) {
        return NULL;
    }
    record->ticks = base->ticks += gprof_unzigzag(step);
    record->data_size = (uint32_t)data_size;
    record->data = at;
    return at + data_size;
}

/* After damage, `record` holds nothing of use. */
GPROF_INLINE const uint8_t *gprof_wire_read(const uint8_t *at, const uint8_t *end,
                                            gprof_delta_base *base, gprof_wire_record *record)
{
    const uint8_t first = at[0];
    gprof_brief brief;
    const uint8_t *next = first == (uint8_t)GPROF_ENTER_FRAME || first == (uint8_t)GPROF_LEAVE_FRAME
                              ? gprof_wire_read_brief(at, &brief)
                              : NULL;
    if (!next || next > end) {
        return gprof_wire_read_general(at, end, base, record);
    }
    const uint32_t kind = brief.enters ? gprof_kind_range_enter : gprof_kind_range_leave;
    uint64_t *words = gprof_delta_base_slot(base, kind);
    words[0] = brief.enters ? brief.name : brief.depth;
    words[1] = brief.enters ? brief.depth : 0;
    *record = (gprof_wire_record){
        .kind = kind, .ticks = base->ticks += brief.elapsed, .words = words, .data = next};
    return next;
}

#endif
