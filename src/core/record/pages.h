/* The rings' pool of pages. A thread takes a page, fills it and takes another; the drain thread
 * frees them. A busy thread can so use the whole pool, and an idle one holds a single page. */
#ifndef GPROF_CORE_RECORD_PAGES_H
#define GPROF_CORE_RECORD_PAGES_H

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

/* For writers. They take no lock and are async-signal-safe. NULL if no page is free; the last
 * is kept for what is urgent, such as a fault. */
gprof_page *gprof_page_take(uint32_t generation, uint32_t stream, uint32_t number, uint32_t tid,
                            bool is_urgent);
void gprof_page_hand_over(gprof_page *page, uint32_t generation);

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
