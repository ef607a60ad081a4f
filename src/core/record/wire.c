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
