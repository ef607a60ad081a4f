/* The memory behind the rings: a fixed pool of pages, in a shared file mapping when there is a
 * trace file. A thread takes a page, fills it and takes another; the drain thread frees them. A
 * busy thread can so use the whole pool, and an idle one holds a single page. */
#ifndef GPROF_CORE_PAGES_H
#define GPROF_CORE_PAGES_H

#include "core/clock.h"
#include "core/registry.h"

#define GPROF_PAGE_BYTES (16 * GPROF_KIB)
#define GPROF_PAGE_LIMIT 16384
#define GPROF_PAGE_ROOM (GPROF_PAGE_BYTES - 64)

/* A page decodes on its own, since the stream's history restarts with it. */
typedef struct gprof_page {
    _Atomic uint64_t serial; /* unique in the recording; 0 while the page is free */
    uint32_t stream;
    uint32_t number; /* in its stream, from 1 */
    uint32_t tid;
    _Atomic uint32_t committed; /* bytes of whole records */
    _Atomic uint32_t sealed;    /* its writer has moved on */
    uint32_t reserved;
    _Atomic uint64_t repeats; /* a pending run of polls: count << 16 | `committed` at its start */
    _Atomic uint64_t repeat_ticks;
    uint64_t spare[2];
    uint8_t bytes[GPROF_PAGE_ROOM];
} gprof_page;

#define GPROF_RINGS_MAGIC "GPROFRNG"
#define GPROF_RINGS_SUFFIX ".rings"

/* The ring file is this, padded to GPROF_RINGS_HEADER_BYTES, the registry's copy, then the pages.
 */
#define GPROF_RINGS_HEADER_BYTES (64 * GPROF_KIB)

typedef struct gprof_rings_header {
    char magic[8];
    uint64_t trace_id;
    uint32_t page_count;
    _Atomic uint32_t registry_size;
    _Atomic uint64_t dropped[2]; /* by role: records, endings */
} gprof_rings_header;

/* Maps the pool over a preallocated file, or over plain memory if `fd` is -1. Errors: IO, LIMIT. */
gprof_status gprof_pages_open(int fd, uint32_t page_count, uint64_t trace_id);

/* Stops the taking of pages and sends every stream to its slow path. */
void gprof_pages_stop(void);

/* Lets go of the file. The addresses stay mapped: a thread may be in the middle of a record. */
void gprof_pages_close(void);
void gprof_pages_forked(void);

/* Odd while pages can be taken, and different for each recording. */
uint32_t gprof_pages_generation(void);

gprof_rings_header *gprof_pages_header(void);
gprof_page *gprof_page_at(uint32_t index);
uint32_t gprof_pages_count(void);
uint32_t gprof_pages_in_use(void);

/* The first page in use from `index` on, or gprof_pages_count(). */
uint32_t gprof_pages_next_used(uint32_t index);

/* These take no lock and are async-signal-safe. gprof_page_take() gives NULL if none is free. */
gprof_page *gprof_page_take(uint32_t generation, uint32_t stream, uint32_t number, uint32_t tid);
void gprof_page_hand_over(gprof_page *page, uint32_t generation);
void gprof_page_free(gprof_page *page);

#endif
