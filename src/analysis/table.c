#include "analysis/table.h"

#include <libiberty/libiberty.h>

/* The cache has at least so many places for each row, until it has 2 to the power of the last. */
#define PLACES_A_ROW 8
#define LEAST_CACHE_BITS 6
#define MOST_CACHE_BITS 17

gprof_row *const gprof_table_no_cache[2] = {NULL, NULL};

static _Thread_local _Atomic bool *watcher;

void gprof_table_watch(_Atomic bool *has_full_table)
{
    watcher = has_full_table;
}

static void drop_cache(gprof_table *table)
{
    if (table->cache != gprof_table_no_cache) {
        free((void *)table->cache);
    }
    table->cache = (gprof_row **)gprof_table_no_cache;
    table->shift = 63;
}

static void fit_cache(gprof_table *table)
{
    const unsigned bits = 64 - table->shift;
    if (bits < MOST_CACHE_BITS && gprof_table_count(table) * PLACES_A_ROW > (size_t)1 << bits) {
        drop_cache(table);
        table->shift = 64 - GPROF_MAX(bits + 1, LEAST_CACHE_BITS);
        table->cache = XCNEWVEC(gprof_row *, (size_t)1 << (64 - table->shift));
    }
}

static gprof_row *add(gprof_table *table, const void *key, size_t size, bool is_name)
{
    gprof_row *row = xcalloc(1, table->row_size + (is_name ? size + 1 : 0));
    void *kept = is_name ? (char *)row + table->row_size : (char *)row->key;
    memcpy(kept, key, size);
    row->name = is_name ? kept : NULL;
    if (!gprof_map_add(&table->rows, &row->link, kept, size)) {
        xmalloc_failed(table->row_size);
    }
    fit_cache(table);
    return row;
}

static gprof_row *shared_row(gprof_table *table)
{
    static const char other[] = "(other)";
    if (!table->other) {
        /* This key includes the terminator, so it cannot clash with a real "(other)". */
        table->other = add(table, other, sizeof other, true);
        if (watcher && !table->has_own_doubt) {
            GPROF_STORE(*watcher, true);
        }
    }
    return table->other;
}

static gprof_row *add_if_room(gprof_table *table, const void *key, size_t size, bool is_name)
{
    return gprof_table_count(table) < table->limit ? add(table, key, size, is_name)
                                                   : shared_row(table);
}

gprof_row *gprof_table_search_name(gprof_table *table, const char *name)
{
    const size_t size = strlen(name);
    gprof_row *row = gprof_map_find(&table->rows, name, size);
    row = row ? row : add_if_room(table, name, size, true);
    return *gprof_table_slot(table, (uintptr_t)name, 0, 0) = row;
}

gprof_row *gprof_table_search_key(gprof_table *table, uint64_t a, uint64_t b, uint64_t c)
{
    const uint64_t key[] = {a, b, c};
    gprof_row *row = gprof_table_find_uncached(table, a, b, c);
    return row ? row : add_if_room(table, key, sizeof key, false);
}

void *gprof_table_merge_by_key(gprof_table *table, gprof_row *later, uint64_t a, uint64_t b,
                               uint64_t c)
{
    return later->in_total = later->name ? shared_row(table) : gprof_table_by_key(table, a, b, c);
}

void *gprof_table_merge_by_name(gprof_table *table, const gprof_table *from, gprof_row *later)
{
    return later->in_total = later == from->other ? shared_row(table)
                                                  : gprof_table_search_name(table, later->name);
}

gprof_row *gprof_table_find_uncached(gprof_table *table, uint64_t a, uint64_t b, uint64_t c)
{
    const uint64_t key[] = {a, b, c};
    gprof_row *row = GPROF_MAP_FIND(&table->rows, key);
    if (row) {
        *gprof_table_slot(table, a, b, c) = row;
    }
    return row;
}

void gprof_table_remove(gprof_table *table, void *row)
{
    gprof_row *removed = row;
    *gprof_table_slot(table, removed->key[0], removed->key[1], removed->key[2]) = NULL;
    if (removed == table->other) {
        table->other = NULL;
    }
    gprof_map_remove(&table->rows, removed);
    free(removed);
    if (!table->rows.oldest) {
        drop_cache(table);
    }
}

void gprof_table_clear(gprof_table *table)
{
    gprof_map_clear(&table->rows, free);
    table->other = NULL;
    drop_cache(table);
}
