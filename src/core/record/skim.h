/* Finds the records of a page that can begin or end something, without decoding the rest. Calls
 * are passed over, and so are brief ranges that end before the next such record. */
#ifndef GPROF_CORE_RECORD_SKIM_H
#define GPROF_CORE_RECORD_SKIM_H

#include "core/record/pages.h"
#include "core/record/wire.h"

/* How far a page has been read. */
typedef struct gprof_skim_place {
    uint64_t next_ticks; /* of the record at `offset`, if that was too late to be read */
    uint32_t offset;
} gprof_skim_place;

typedef struct gprof_skim_scratch {
    gprof_delta_base base;
    uint8_t bytes[GPROF_PAGE_ROOM + GPROF_WIRE_RECORD_MAX];
} gprof_skim_scratch;

typedef void gprof_skim_taker(void *user, const gprof_wire_record *record,
                              const gprof_delta_base *base);

/* Gives the page's `thread` record, and those from `place` up to this time, and moves `place` on.
 * A row of brief records comes as one `range_leave`, and a `range_enter` for each that stays open.
 */
void gprof_skim_page(gprof_skim_scratch *scratch, const gprof_page_view *view,
                     gprof_skim_place *place, uint64_t until_ticks, gprof_skim_taker *take,
                     void *user);

#endif
