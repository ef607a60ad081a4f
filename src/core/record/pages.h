/* The rings' pool of pages. A thread takes a page, fills it and takes another; the drain thread
 * frees them. A busy thread can so use the whole pool, and an idle one holds a single page,
 * which the drain takes back when there are many. */
#ifndef GPROF_CORE_RECORD_PAGES_H
#define GPROF_CORE_RECORD_PAGES_H

#include "core/record/call_runs.h"
#include "core/record/rings.h"

/* Lays the pool over a file from gprof_rings_create(), which it takes over, or over plain memory if
 * that is not open. It doubles, up to `most_pages`, when writers hold half of it. The first pool of
 * a process sets the most pages that later ones can have. Errors: LIMIT. */
gprof_status gprof_pages_open(gprof_own_file *file, uint32_t page_count, uint32_t most_pages,
                              uint64_t trace_id);

/* Lets writers take pages. */
void gprof_pages_start(void);

/* Stops the taking of pages and sends every stream to its slow path. */
void gprof_pages_stop(void);

void gprof_pages_forked(void);

/* Odd while pages can be taken, and different for each recording. */
uint32_t gprof_pages_generation(void);

uint32_t gprof_pages_count(void);
uint32_t gprof_pages_most(void);

/* Fewer than that once the disk has refused a page, until gprof_pages_allow_growth(). */
uint32_t gprof_pages_usable(void);
void gprof_pages_allow_growth(void);

/* How many pages their writers have handed over, which wait for the drain thread. */
uint32_t gprof_pages_sealed(void);

/* How many pages writers hold. */
uint32_t gprof_pages_held(void);

/* Doubles the pool, if it may grow. False if it is as large as it can be. Async-signal-safe. */
bool gprof_pages_grow(void);

/* A writer's place in its page, which the drain also reads so that it can take the page back.
 *
 * The writer stores its cursor to `writing` before it looks at the limit. So once the limit is 0
 * and every processor has seen that, a writer is in the middle of a record only if the two are
 * equal. `volatile` keeps the compiler from swapping that store and that load. */
typedef struct gprof_page_hold {
    uint8_t *cursor;
    volatile _Atomic uintptr_t limit; /* a record may start below this. 0 forces the slow path */
    volatile _Atomic uintptr_t writing;
    _Atomic uint32_t state;
} gprof_page_hold;

/* A writer calls these around whatever it does to its page outside the fast path, and the page
 * stays its own in between. The first returns false if the drain has taken the page back. */
bool gprof_page_enter(gprof_page_hold *hold);
void gprof_page_leave(gprof_page_hold *hold, const gprof_page *page);

/* For the drain. While writers hold much of the pool, seals the pages of those that are idle. */
void gprof_pages_take_back(void);

/* False once the system has refused the call that this takes. */
bool gprof_pages_can_take_back(void);

/* For writers. They take no lock and are async-signal-safe. NULL if no page is free; the last
 * is kept for what is urgent, such as a fault. */
gprof_page *gprof_page_take(uint32_t generation, uint32_t stream, uint32_t number, uint32_t tid,
                            bool is_urgent);
void gprof_page_hand_over(gprof_page *page, uint32_t generation);

/* Of a page in this process's pool. It has none when it is taken. */
gprof_call_runs *gprof_page_call_runs(const gprof_page *page);

/* A page as it was at one moment. */
typedef struct gprof_page_view {
    const gprof_page *page;
    uint64_t serial;
    uint64_t repeats;
    uint64_t repeat_ticks;
    uint32_t index;
    uint32_t committed;
    bool sealed;
} gprof_page_view;

void gprof_page_look(const gprof_page *page, gprof_page_view *view);
void gprof_page_views_sort(gprof_page_view *views, size_t count);

/* For the drain. Fills in views of the pages in use, oldest first, with no stream's page missing
 * before a later one. Returns their number. */
size_t gprof_pages_snapshot(gprof_page_view *views);
void gprof_page_free(uint32_t index);

#endif
