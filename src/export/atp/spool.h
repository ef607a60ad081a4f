/* What an .atp needs in order to be written in bounded memory. It groups by thread, puts counts
 * first, and joins each call to work that ended later. Failures are as in offline/outfile.h. */
#ifndef GPROF_EXPORT_ATP_SPOOL_H
#define GPROF_EXPORT_ATP_SPOOL_H

#include "offline/outfile.h"

#define GPROF_ITEM_TEXTS 4
#define GPROF_ITEM_TEXT_MAX (16 * GPROF_KIB)

/* Items chain backwards, so that a thread's list takes no memory but its last place. */
typedef struct gprof_atp_item {
    uint64_t previous; /* a place; 0 is none */
    uint64_t numbers[4];
    const char *texts[GPROF_ITEM_TEXTS]; /* NULL is stored as "" */
} gprof_atp_item;

/* A temporary file of items. Zero it. Add all of them before reading any. */
typedef struct gprof_spool {
    FILE *file;
    uint64_t size;
    uint64_t window_start;
    size_t window_size;
    char window[2 * GPROF_ITEM_TEXTS * GPROF_ITEM_TEXT_MAX];
} gprof_spool;

uint64_t gprof_spool_add(gprof_spool *spool, const gprof_atp_item *item);

/* The item's texts last until the spool's next read. */
gprof_atp_item gprof_spool_read(gprof_spool *spool, uint64_t place);
void gprof_spool_close(gprof_spool *spool);

/* A sparse temporary file that maps ids, which are dense, to numbers. Zero it. */
typedef struct gprof_index {
    FILE *file;
    uint64_t base; /* added to the current trace's ids */
    uint64_t end;
} gprof_index;

/* An id's key, which stays valid across traces; 0 for an id of 0 or one too large to be real. */
uint64_t gprof_index_key(gprof_index *index, uint64_t id);
void gprof_index_set(gprof_index *index, uint64_t key, uint64_t number);
uint64_t gprof_index_get(const gprof_index *index, uint64_t key);
void gprof_index_next_trace(gprof_index *index);
void gprof_index_close(gprof_index *index);

#endif
