/* The memory that holds the pages: one mapping, over the ring file when there is a trace. Its
 * addresses never change, since a writer may be paused anywhere. The file grows as it is used. */
#ifndef GPROF_CORE_RECORD_RINGS_H
#define GPROF_CORE_RECORD_RINGS_H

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
    _Atomic uint64_t horizon_ticks; /* a flight recorder has let go of pages up to here; or 0 */
} gprof_rings_header;

/* Makes the file for a later gprof_pages_open(), and disturbs no recording. Errors: IO. */
gprof_status gprof_rings_create(gprof_own_file *file, const char *path, uint32_t page_count);

/* The path of a trace's rings: in `folder` or, if that is "", beside it. Errors: LIMIT. */
gprof_status gprof_rings_name(const char *trace, const char *folder, char path[PATH_MAX]);

/* Where the rings' file is; "" if they have none. */
const char *gprof_rings_path(void);

/* Gives the file this name, or a sibling's, while writers go on. If that fails, it stays put. */
void gprof_rings_move(const char *path);

/* The first call sets the most pages that there can be, which it returns; 0 without memory. */
uint32_t gprof_rings_allocate(uint32_t page_count);

/* Lays the file, which it takes over, beneath the rings, unless it is not open. `is_held` tells
 * the pages that writers still have from an earlier recording. */
void gprof_rings_open(gprof_own_file *file, const gprof_rings_header *header,
                      bool (*is_held)(uint32_t index));

/* Removes the file, and leaves plain memory in its place. A forked child only lets go of it. */
void gprof_rings_close(void);
void gprof_rings_forked(void);

gprof_rings_header *gprof_pages_header(void);
gprof_page *gprof_rings_page(uint32_t index);

/* Sends every thread's stream to its slow path, by the function that the threads have set. */
void gprof_rings_interrupt_writers(void);
void gprof_rings_on_interrupt(void (*interrupt)(void));

/* For the writer that has just claimed this page. False if the disk has no room for it.
 * Async-signal-safe. */
bool gprof_rings_back_page(uint32_t index, bool may_wait);

/* Writers keep out while the file changes: they check after raising their limit, and wait in their
 * slow path. The wait is bounded. */
bool gprof_rings_are_changing(void);
void gprof_rings_await_change(void);

/* For the drain thread, under the recorder's lock. Moves the rings to a new file if somebody waits
 * to open theirs. While it returns true, it must be called again soon, or upon GPROF_WORKER_SIGNAL.
 */
bool gprof_rings_guard(void);

#endif
