#include "core/record/wire.h"

#define KIND_LINE(kind, role, ...) #kind ": " #__VA_ARGS__ "\n"
const char gprof_wire_table[] = GPROF_WIRE_KINDS(KIND_LINE);

#define KIND_FITS(kind, role, ...) \
    _Static_assert(sizeof(gprof_wire_##kind) <= sizeof((gprof_delta_base *)0)->kinds[0], #kind);
GPROF_WIRE_KINDS(KIND_FITS)
_Static_assert(GPROF_KIND_COUNT <= GPROF_KIND_FIRST_CALL, "kinds run into the calls' numbers");

void gprof_delta_base_restart(gprof_delta_base *base)
{
    base->ticks = 0;
    for (size_t kind = 0; kind < GPROF_KIND_FIRST_CALL; kind++) {
        if (base->written_kinds[kind]) {
            memset(base->kinds[kind], 0, sizeof base->kinds[kind]);
        }
    }
    for (size_t slot = 0; slot < GPROF_DELTA_CALL_SLOTS; slot++) {
        if (base->written_calls[slot]) {
            memset(base->calls[slot], 0, sizeof base->calls[slot]);
        }
    }
    memset(base->written_kinds, 0, sizeof base->written_kinds);
    memset(base->written_calls, 0, sizeof base->written_calls);
}

gprof_wire_role gprof_wire_role_of(uint32_t kind)
{
#define KIND_ROLE(kind, role, ...) GPROF_ROLE_##role,
    static const gprof_wire_role roles[] = {GPROF_WIRE_KINDS(KIND_ROLE)};
    return kind < GPROF_KIND_COUNT ? roles[kind] : GPROF_ROLE_RECORD;
}

/* As gprof_get_varint(). Its branches let the processor run ahead of the bytes that it has read. */
GPROF_INLINE const uint8_t *get_short(const uint8_t *at, uint64_t *value)
{
    if (at[0] & 1) {
        *value = at[0] >> 1;
        return at + 1;
    }
    if (GPROF_LIKELY(at[0] & 2)) {
        *value = (uint64_t)(at[0] >> 2 | at[1] << 6);
        return at + 2;
    }
    return gprof_get_varint(at, value);
}

const uint8_t *gprof_wire_decode(const uint8_t *at, const uint8_t *end, gprof_delta_base *base,
                                 gprof_wire_record *record)
{
    uint64_t kind = 0;
    uint64_t step = 0;
    uint64_t mask = 0;
    at = get_short(at, &kind);
    at = gprof_get_varint(at, &step);
    at = get_short(at, &mask);
    const size_t room =
        kind < GPROF_KIND_FIRST_CALL ? GPROF_COUNT(base->kinds[0]) : GPROF_COUNT(base->calls[0]);
    if (kind >= GPROF_KIND_FIRST_CALL + GPROF_FUNCTION_LIMIT || mask >> (room + 1) != 0) {
        return NULL;
    }

    uint64_t *words = gprof_delta_base_slot(base, (uint32_t)kind);
    if (gprof_wire_is_brief(kind)) {
        words[0] = 0;
        words[1] = 0;
    }
    for (uint64_t changed = mask >> 1; changed != 0; changed &= changed - 1) {
        uint64_t difference = 0;
        at = get_short(at, &difference);
        words[__builtin_ctzll(changed)] += gprof_unzigzag(difference);
    }
    uint64_t data_size = 0;
    if (mask & 1) {
        at = gprof_get_varint(at, &data_size);
    }
    if (at > end || data_size > (uint64_t)(end - at) || data_size > GPROF_WIRE_DATA_MAX) {
        return NULL;
    }

    base->ticks += gprof_unzigzag(step);
    *record = (gprof_wire_record){
        .kind = (uint32_t)kind,
        .data_size = (uint32_t)data_size,
        .ticks = base->ticks,
        .words = words,
        .data = at,
    };
    return at + data_size;
}

const uint8_t *gprof_wire_skip_call(const uint8_t *at, const uint8_t *end, uint64_t *ticks)
{
    uint64_t kind = 0;
    uint64_t step = 0;
    uint64_t mask = 0;
    uint64_t last = 0;
    at = get_short(at, &kind);
    if (kind - GPROF_KIND_FIRST_CALL >= GPROF_FUNCTION_LIMIT) {
        return NULL;
    }
    at = get_short(get_short(at, &step), &mask);
    if (mask >> (GPROF_WIRE_WORDS + 1) != 0) {
        return NULL;
    }
    /* Each bit of the mask stands for a varint. That of bit 0 comes last, and is the data's size.
     */
    for (uint64_t left = mask; left != 0; left &= left - 1) {
        at = get_short(at, &last);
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
