/* The ledger follows the records that go to a trace, and keeps those that began something which has
 * not ended: ranges, steps, spans, commands, allocations and objects. A new segment gets a copy, so
 * that it stands alone. The drain does this work, under the recorder's lock, and writers do none.
 */
#ifndef GPROF_CORE_RECORD_LEDGER_H
#define GPROF_CORE_RECORD_LEDGER_H

#include "core/record/blocks.h"
#include "core/record/pages.h"

typedef struct gprof_ledger gprof_ledger;

/* NULL without memory. */
gprof_ledger *gprof_ledger_new(void);
void gprof_ledger_free(gprof_ledger *ledger);

/* Forgets what is open, after records have gone by unread. */
void gprof_ledger_clear(gprof_ledger *ledger);

/* Reads what is new in the pages, up to `until_ticks`. They hold every thread's records up to
 * `whole_ticks`, which is no later, so it may settle that far as it goes. */
void gprof_ledger_read(gprof_ledger *ledger, const gprof_page_view *views, size_t count,
                       uint64_t whole_ticks, uint64_t until_ticks);

/* Every thread's records up to this time have been read, so endings can meet their beginnings. */
void gprof_ledger_settle(gprof_ledger *ledger, uint64_t until_ticks);

/* How long ledgers have worked so far, for any thread to read. Whoever waits for the drain does not
 * count that time, since a drain that is busy here is not stuck on the disk. */
uint64_t gprof_ledger_busy_ns(void);

/* False once an allocation could not be kept. */
bool gprof_ledger_is_whole(const gprof_ledger *ledger);

/* Gives each open record, in an order in which they can be decoded. */
void gprof_ledger_give(gprof_ledger *ledger, gprof_carried_taker *take_one, void *user);

#endif
