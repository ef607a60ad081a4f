/* Tables of bounded size, whose rows are found by a name or by three numbers.
 *
 * A row begins with a gprof_row and starts zeroed. Once the table is full, every new key gets one
 * shared row, named "(other)", so that totals stay right. */
#ifndef GPROF_ANALYSIS_TABLE_H
#define GPROF_ANALYSIS_TABLE_H

#include "core/base/map.h"

typedef struct gprof_row {
    gprof_map_link link;
    uint64_t key[3];
    const char *name; /* of a row that was found by name, and of the shared one */
    void *in_total;   /* the row that it was merged into */
} gprof_row;

/* Begin with GPROF_TABLE(). An empty one holds no memory. */
typedef struct gprof_table {
    size_t row_size;
    size_t limit;
    bool has_own_doubt; /* so gprof_table_watch() need not tell that it is full */
    gprof_map rows;
    gprof_row *other; /* NULL until the limit is passed */
    /* Rows that were looked for lately, by a hash. It grows with the table. */
    gprof_row **cache;
    unsigned shift; /* that leaves of a hash its place in the cache */
} gprof_table;

extern gprof_row *const gprof_table_no_cache[2];

#define GPROF_TABLE(type, most) gprof_table_new(sizeof(type), most)

GPROF_INLINE gprof_table gprof_table_new(size_t row_size, size_t limit)
{
    return (gprof_table){.row_size = row_size,
                         .limit = limit,
                         .cache = (gprof_row **)gprof_table_no_cache,
                         .shift = 63};
}

/* In order of arrival. The current row may be removed. */
#define GPROF_TABLE_EACH(type, item, table) GPROF_MAP_EACH (type, item, &(table)->rows)

/* For the functions below, where the cache does not have the row. */
gprof_row *gprof_table_search_name(gprof_table *table, const char *name);
gprof_row *gprof_table_search_key(gprof_table *table, uint64_t a, uint64_t b, uint64_t c);
gprof_row *gprof_table_find_uncached(gprof_table *table, uint64_t a, uint64_t b, uint64_t c);

/* Frees a row that was found by key, or the shared one. */
void gprof_table_remove(gprof_table *table, void *row);

/* For merging a later trace's table: each finds the row that stands for `later`, one of that
 * table's, and notes it in `later->in_total`. The shared row goes to the shared row. */
void *gprof_table_merge_by_key(gprof_table *table, gprof_row *later, uint64_t a, uint64_t b,
                               uint64_t c);
void *gprof_table_merge_by_name(gprof_table *table, const gprof_table *from, gprof_row *later);

/* From now on, a table that passes its limit on this thread sets the flag, unless that is NULL. */
void gprof_table_watch(_Atomic bool *has_full_table);

/* Frees every row. The table can be used again. */
void gprof_table_clear(gprof_table *table);

GPROF_INLINE size_t gprof_table_count(const gprof_table *table)
{
    return gprof_map_count(&table->rows);
}

GPROF_INLINE gprof_row **gprof_table_slot(gprof_table *table, uint64_t a, uint64_t b, uint64_t c)
{
    const uint64_t mixed = (a + 31 * b + 961 * c) * UINT64_C(0x9e3779b97f4a7c15);
    return &table->cache[mixed >> table->shift];
}

/* The reader mostly gives the same name at the same address, so the address picks a cached row to
 * try first. */
GPROF_INLINE void *gprof_table_by_name(gprof_table *table, const char *name)
{
    gprof_row *row = *gprof_table_slot(table, (uintptr_t)name, 0, 0);
    return GPROF_LIKELY(row && strcmp(row->name, name) == 0) ? row
                                                             : gprof_table_search_name(table, name);
}

GPROF_INLINE bool gprof_row_has_key(const gprof_row *row, uint64_t a, uint64_t b, uint64_t c)
{
    return row && row->key[0] == a && row->key[1] == b && row->key[2] == c;
}

GPROF_INLINE void *gprof_table_by_key(gprof_table *table, uint64_t a, uint64_t b, uint64_t c)
{
    gprof_row *row = *gprof_table_slot(table, a, b, c);
    return GPROF_LIKELY(gprof_row_has_key(row, a, b, c)) ? row
                                                         : gprof_table_search_key(table, a, b, c);
}

/* The row with this key, or NULL: it adds none. */
GPROF_INLINE void *gprof_table_find(gprof_table *table, uint64_t a, uint64_t b, uint64_t c)
{
    gprof_row *row = *gprof_table_slot(table, a, b, c);
    if (gprof_row_has_key(row, a, b, c)) {
        return row;
    }
    return table->rows.oldest ? gprof_table_find_uncached(table, a, b, c) : NULL;
}

#endif
