#include "export/atp/spool.h"

#include <string.h>
#include <unistd.h>

#define ID_LIMIT (UINT64_C(1) << 36)
#define READ_BEHIND (4 * GPROF_KIB)

/* It follows the item's texts, and the item's place is its end. */
typedef struct trailer {
    uint64_t previous;
    uint64_t numbers[4];
    uint64_t text_size;
} trailer;

static FILE *opened(FILE **file)
{
    *file = *file ? *file : gprof_temporary_open();
    return *file;
}

uint64_t gprof_spool_add(gprof_spool *spool, const gprof_atp_item *item)
{
    FILE *file = opened(&spool->file);
    trailer tail = {.previous = item->previous};
    memcpy(tail.numbers, item->numbers, sizeof tail.numbers);
    for (size_t i = 0; i < GPROF_ITEM_TEXTS; i++) {
        const char *text = item->texts[i] ? item->texts[i] : "";
        const size_t size = strnlen(text, GPROF_ITEM_TEXT_MAX - 1);
        gprof_temporary_check(fwrite(text, 1, size, file) == size && fputc('\0', file) != EOF);
        tail.text_size += size + 1;
    }
    gprof_temporary_grow(file, tail.text_size + sizeof tail);
    gprof_temporary_check(fwrite(&tail, sizeof tail, 1, file) == 1);
    spool->size += tail.text_size + sizeof tail;
    return spool->size;
}

/* Reading goes backwards, so the window is filled with what lies before `end`. */
static const char *bytes_before(gprof_spool *spool, uint64_t end, size_t size)
{
    if (end - size < spool->window_start || end > spool->window_start + spool->window_size) {
        spool->window_size = GPROF_MIN(end, size + READ_BEHIND);
        spool->window_start = end - spool->window_size;
        gprof_temporary_check(fflush(spool->file) == 0 &&
                              pread(fileno(spool->file), spool->window, spool->window_size,
                                    (off_t)spool->window_start) == (ssize_t)spool->window_size);
    }
    return spool->window + (end - size - spool->window_start);
}

gprof_atp_item gprof_spool_read(gprof_spool *spool, uint64_t place)
{
    trailer tail;
    memcpy(&tail, bytes_before(spool, place, sizeof tail), sizeof tail);
    gprof_atp_item item = {.previous = tail.previous};
    memcpy(item.numbers, tail.numbers, sizeof item.numbers);
    const char *text = bytes_before(spool, place - sizeof tail, tail.text_size);
    for (size_t i = 0; i < GPROF_ITEM_TEXTS; i++) {
        item.texts[i] = text;
        text += strlen(text) + 1;
    }
    return item;
}

void gprof_spool_close(gprof_spool *spool)
{
    if (spool->file) {
        fclose(spool->file);
    }
}

uint64_t gprof_index_key(gprof_index *index, uint64_t id)
{
    if (id == 0 || id >= ID_LIMIT || index->base + id >= ID_LIMIT) {
        return 0;
    }
    index->end = GPROF_MAX(index->end, index->base + id);
    return index->base + id;
}

void gprof_index_set(gprof_index *index, uint64_t key, uint64_t number)
{
    if (key != 0) {
        gprof_temporary_grow(opened(&index->file), sizeof number);
        gprof_temporary_check(pwrite(fileno(index->file), &number, sizeof number,
                                     (off_t)(key * sizeof number)) == sizeof number);
    }
}

uint64_t gprof_index_get(const gprof_index *index, uint64_t key)
{
    uint64_t number = 0;
    gprof_temporary_check(
        key == 0 || !index->file ||
        pread(fileno(index->file), &number, sizeof number, (off_t)(key * sizeof number)) >= 0);
    return number;
}

void gprof_index_next_trace(gprof_index *index)
{
    index->base = index->end;
}

void gprof_index_close(gprof_index *index)
{
    if (index->file) {
        fclose(index->file);
    }
}
