/* gprof_wire_decode() for the reader's innermost loop, where a call would cost as much as the work.
 */
#ifndef GPROF_CORE_RECORD_WIRE_READ_H
#define GPROF_CORE_RECORD_WIRE_READ_H

#include "core/record/wire.h"

/* A varint of several bytes, of which `first` has been read. */
GPROF_INLINE const uint8_t *gprof_get_long(const uint8_t *at, uint64_t first, uint64_t *value)
{
    if (GPROF_LIKELY(first & 2)) {
        uint16_t both;
        memcpy(&both, at, sizeof both);
        uint64_t coded = both;
        GPROF_KEEP_IN_REGISTER(coded); /* whole, which spares widening it again */
        *value = coded >> 2;
        return at + 2;
    }
    return gprof_get_varint(at, value);
}

/* As gprof_get_varint(). Its branches let the processor run ahead of the bytes that it has read. */
GPROF_INLINE const uint8_t *gprof_get_short(const uint8_t *at, uint64_t *value)
{
    const uint64_t first = at[0];
    *value = first >> 1;
    return GPROF_LIKELY(first & 1) ? at + 1 : gprof_get_long(at, first, value);
}

/* The differences that the varints 4n + 1 and 4n + 3 stand for, and for so many n in a row. */
#define GPROF_SMALL_1(n) 0, (n), 0, -1 - (n)
#define GPROF_SMALL_4(n) \
    GPROF_SMALL_1(n), GPROF_SMALL_1((n) + 1), GPROF_SMALL_1((n) + 2), GPROF_SMALL_1((n) + 3)
#define GPROF_SMALL_16(n) \
    GPROF_SMALL_4(n), GPROF_SMALL_4((n) + 4), GPROF_SMALL_4((n) + 8), GPROF_SMALL_4((n) + 12)

/* A zigzag-coded varint. Most take one byte, and looking those up is quicker than working them out.
 */
GPROF_INLINE const uint8_t *gprof_get_difference(const uint8_t *at, uint64_t *difference)
{
    static const int8_t small[256] = {GPROF_SMALL_16(0), GPROF_SMALL_16(16), GPROF_SMALL_16(32),
                                      GPROF_SMALL_16(48)};
    uint64_t first = at[0];
    GPROF_KEEP_IN_REGISTER(first);
    if (GPROF_LIKELY(first & 1)) {
        *difference = (uint64_t)(int64_t)small[first];
        return at + 1;
    }
    at = gprof_get_long(at, first, difference);
    *difference = gprof_unzigzag(*difference);
    return at;
}

/* Takes a record in any layout, from the end of its kind. */
GPROF_INLINE const uint8_t *gprof_wire_read_general(uint64_t kind, const uint8_t *at,
                                                    const uint8_t *end, gprof_delta_base *base,
                                                    gprof_wire_record *record)
{
    uint64_t step = 0;
    uint64_t mask = 0;
    at = gprof_get_difference(at, &step);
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
        at = gprof_get_difference(at, &difference);
        words[(unsigned)__builtin_ctzll(changed)] += difference;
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
    record->ticks = base->ticks += step;
    record->data_size = (uint32_t)data_size;
    record->data = at;
    return at + data_size;
}

/* For a record whose kind has been read, up to `rest`. A constant kind makes it much shorter. */
GPROF_INLINE const uint8_t *gprof_wire_read_as(uint64_t kind, const uint8_t *at,
                                               const uint8_t *rest, const uint8_t *end,
                                               gprof_delta_base *base, gprof_wire_record *record)
{
    gprof_brief brief;
    const uint8_t *next = gprof_wire_is_brief(kind) ? gprof_wire_read_brief(at, &brief) : NULL;
    const bool enters = kind == gprof_kind_range_enter;
    if (!next || brief.enters != enters || next > end) {
        return gprof_wire_read_general(kind, rest, end, base, record);
    }
    uint64_t *words = gprof_delta_base_slot(base, (uint32_t)kind);
    words[0] = enters ? brief.name : brief.depth;
    words[1] = enters ? brief.depth : 0;
    *record = (gprof_wire_record){.kind = (uint32_t)kind,
                                  .ticks = base->ticks += brief.elapsed,
                                  .words = words,
                                  .data = next};
    return next;
}

/* After damage, `record` holds nothing of use. */
GPROF_INLINE const uint8_t *gprof_wire_read(const uint8_t *at, const uint8_t *end,
                                            gprof_delta_base *base, gprof_wire_record *record)
{
    uint64_t kind = 0;
    const uint8_t *rest = gprof_get_short(at, &kind);
    return gprof_wire_read_as(kind, at, rest, end, base, record);
}

#endif
