#include "core/base/text.h"

#include <libiberty/libiberty.h>

#define uthash_malloc(size) xmalloc(size)
#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)gprof_hash(key, size, 0))
#include "analysis/table.h"

static gprof_row *add(gprof_table *table, const void *key, size_t size, bool is_name)
{
    gprof_row *row = xcalloc(1, table->row_size + (is_name ? size + 1 : 0));
    void *kept = is_name ? (char *)row + table->row_size : (char *)row->key;
    memcpy(kept, key, size);
    row->name = is_name ? kept : NULL;
    HASH_ADD_KEYPTR(hh, table->rows, kept, size, row);
    return row;
}

static gprof_row *search(gprof_table *table, const void *key, size_t size, bool is_name)
{
    static const char other[] = "(other)";
    gprof_row *row = NULL;
    HASH_FIND(hh, table->rows, key, size, row);
    if (row) {
        return row;
    }
    if (gprof_table_count(table) < table->limit) {
        return add(table, key, size, is_name);
    }
    if (!table->other) {
        /* With its terminator, this key is no name's. */
        table->other = add(table, other, sizeof other, true);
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
    gprof_row *row = NULL;
    HASH_FIND(hh, table->rows, key, sizeof key, row);
    return row;
}

void gprof_table_remove(gprof_table *table, void *row)
{
    gprof_row *removed = row;
    *gprof_table_slot(table, removed->key[0], removed->key[1], removed->key[2]) = NULL;
    if (removed == table->other) {
        table->other = NULL;
    }
    HASH_DELETE(hh, table->rows, removed);
    free(removed);
}

void gprof_table_clear(gprof_table *table)
{
    gprof_row *row = table->rows;
    HASH_CLEAR(hh, table->rows);
    while (row) {
        gprof_row *next = row->hh.next;
        free(row);
        row = next;
    }
    table->other = NULL;
    memset(table->cache, 0, sizeof table->cache);
}
