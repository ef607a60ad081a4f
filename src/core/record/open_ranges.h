/* The ledger's part for what each thread has open: its ranges and its step. */
#ifndef GPROF_CORE_RECORD_OPEN_RANGES_H
#define GPROF_CORE_RECORD_OPEN_RANGES_H

#include "core/base/map.h"
#include "core/record/blocks.h"
#include "core/record/rings.h"
#include "core/record/wire.h"

typedef struct gprof_open_ranges gprof_open_ranges;

/* The state of the page's thread, for reading the page. NULL without memory. */
gprof_open_ranges *gprof_open_ranges_enter(gprof_map *threads, const gprof_page *page);

/* False if the record is of a kind that is not the thread's own affair. */
bool gprof_open_ranges_take(gprof_open_ranges *thread, const gprof_wire_record *record,
                            const gprof_delta_base *base);

/* After the page. A thread with nothing open takes no memory. */
void gprof_open_ranges_leave(gprof_map *threads, gprof_open_ranges *thread);

void gprof_open_ranges_give(const gprof_map *threads, gprof_carried_taker *take, void *user);
void gprof_open_ranges_clear(gprof_map *threads);

#endif
