/* The rings' pool of pages. A thread takes a page, fills it and takes another; the drain thread
 * frees them. A busy thread can so use the whole pool, and an idle one holds a single page. */
#ifndef GPROF_CORE_RECORD_PAGES_H
#define GPROF_CORE_RECORD_PAGES_H

#include "core/base/clock.h"
#include "core/base/own_file.h"
#include "core/record/registry.h"

#define GPROF_PAGE_BYTES (16 * GPROF_KIB)
#define GPROF_PAGE_LIMIT 16384
#define GPROF_PAGE_ROOM (GPROF_PAGE_BYTES - 64)

/* A page decodes on its own, since the stream's delta base restarts with it. */
typedef struct gprof_page {
    _Atomic uint64_t serial; /* unique in the recording; 0 while the page is free */
    uint32_t stream;
    uint32_t number; /* in its stream, from 1 */
    uint32_t tid;
    uint32_t generation;
    /* Its whole records take end - begin bytes, so the writer need only store its cursor. */
    uint32_t begin;
    _Atomic uint32_t end;
    _Atomic uint64_t repeats; /* a pending run of polls: count << 16 | bytes before it */
    _Atomic uint64_t repeat_ticks;
    uint64_t last_ticks; /* of its last record, once it is sealed */
    uint64_t spare;
    uint8_t bytes[GPROF_PAGE_ROOM];
} gprof_page;

#define GPROF_RINGS_MAGIC "GPROFRNG"
#define GPROF_RINGS_SUFFIX ".rings"

/* The ring file is its header, the head of the registry's copy, the pages, then the rest of that
 * copy. So the file of a process that records little stays short. */
#define GPROF_RINGS_HEADER_BYTES (4 * GPROF_KIB)
#define GPROF_RINGS_PAGES_OFFSET (128 * GPROF_KIB)
#define GPROF_RINGS_REGISTRY_HEAD (GPROF_RINGS_PAGES_OFFSET - GPROF_RINGS_HEADER_BYTES)

/* Release 0.1.0 had the first layout, and refuses this as a count of pages. */
#define GPROF_RINGS_SECOND_LAYOUT UINT32_MAX

typedef struct gprof_rings_header {
    char magic[8];
    uint64_t trace_id;
    uint32_t first_page_count; /* the first layout's, or GPROF_RINGS_SECOND_LAYOUT */
    uint32_t generation;
    _Atomic uint32_t registry_size; /* where the copy ends in the registry */
    _Atomic uint32_t newest_anchor; /* of the two, so that a kill never leaves half of one */
    gprof_anchor anchors[2];
    _Atomic uint64_t dropped[2]; /* for want of a page, by role: records, endings */
    uint64_t unwritten[2];       /* that the trace file did not take, likewise */
    uint32_t page_count;
    uint32_t registry_from;         /* where the copy begins in the registry */
    uint64_t tail_offset;           /* of the rest of the copy, in the file */
    _Atomic uint32_t pages_in_file; /* a file with fewer was cut short */
    uint32_t spare;
} gprof_rings_header;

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

gprof_rings_header *gprof_pages_header(void);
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
