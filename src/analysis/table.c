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

static gprof_row *search(gprof_table *table, const void *key, size_t size, bool is_name)
{
    static const char other[] = "(other)";
    gprof_row *row = gprof_map_find(&table->rows, key, size);
    if (row) {
        return row;
    }
    if (gprof_table_count(table) < table->limit) {
        return add(table, key, size, is_name);
    }
    if (!table->other) {
        /* This key includes the terminator, so it cannot clash with a real "(other)". */
        table->other = add(table, other, sizeof other, true);
        overflows++;
    }
    return table->other;
}

gprof_row *gprof_table_search_name(gprof_table *table, const char *name)
{
    return search(table, name, strlen(name), true);
}

gprof_row *gprof_table_search_key(gprof_table *table, const uint64_t key[3])
{
    return search(table, key, 3 * sizeof *key, false);
}

void *gprof_table_find(gprof_table *table, uint64_t a, uint64_t b, uint64_t c)
{
    const uint64_t key[] = {a, b, c};
    return GPROF_MAP_FIND(&table->rows, key);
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
