#include "analysis/table.h"

#include <libiberty/libiberty.h>

static _Thread_local uint64_t overflows;

uint64_t gprof_table_overflows(void)
{
    return overflows;
}

void gprof_table_set_overflows(uint64_t count)
{
    overflows = count;
}

static _Thread_local _Atomic bool *watcher;

void gprof_table_watch(_Atomic bool *has_full_table)
{
    watcher = has_full_table;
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
    return row;
}

static gprof_row *shared_row(gprof_table *table)
{
    static const char other[] = "(other)";
    if (!table->other) {
        /* This key includes the terminator, so it cannot clash with a real "(other)". */
        table->other = add(table, other, sizeof other, true);
        overflows++;
        if (watcher && !table->has_own_doubt) {
            GPROF_STORE(*watcher, true);
        }
    }
    return table->other;
}

static gprof_row *search(gprof_table *table, const void *key, size_t size, bool is_name)
{
    gprof_row *row = gprof_map_find(&table->rows, key, size);
    if (row) {
        return row;
    }
    return gprof_table_count(table) < table->limit ? add(table, key, size, is_name)
                                                   : shared_row(table);
}

gprof_row *gprof_table_search_name(gprof_table *table, const char *name)
{
    return search(table, name, strlen(name), true);
}

gprof_row *gprof_table_search_key(gprof_table *table, const uint64_t key[3])
{
    return search(table, key, 3 * sizeof *key, false);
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
}

void gprof_table_clear(gprof_table *table)
{
    gprof_map_clear(&table->rows, free);
    table->other = NULL;
    memset(table->cache, 0, sizeof table->cache);
}
