#include "export/cut.h"

#include "core/base/map.h"
#include "core/record/frame.h"
#include "core/record/registry.h"
#include "core/record/wire.h"
#include "offline/failure.h"
#include "reader/stored.h"

#define RECORD_BYTES (96 * GPROF_KIB)
#define POOL_BYTES (GPROF_BLOCK_BYTES_MAX - RECORD_BYTES - sizeof(gprof_stored_block))
#define LONGEST_RECORD (9 * (GPROF_STORED_WORDS + 3))

/* Notes come as records. No note in the copied registry is of this session, so none comes twice. */
#define NO_SESSION UINT32_MAX

/* Its key lies in the pool. */
typedef struct pooled {
    gprof_map_link link;
    uint32_t offset;
} pooled;

typedef struct cut {
    FILE *out;
    ZSTD_CCtx *compressor;
    uint32_t tables_written;

    gprof_map pooled;
    bool is_pool_full;
    size_t pool_size;
    size_t records_size;
    uint64_t last[GPROF_STORED_KINDS][GPROF_STORED_WORDS];
    uint8_t pool[POOL_BYTES];
    uint8_t records[RECORD_BYTES];
    uint8_t block[GPROF_BLOCK_BYTES_MAX];
    gprof_block_frame frame;
} cut;

/* Writes a head and its body as one block. */
static void write_block(cut *self, uint32_t type, const void *head, size_t head_size,
                        const void *body, size_t body_size)
{
    memmove(self->block + head_size, body, body_size);
    memcpy(self->block, head, head_size);
    const size_t size =
        gprof_frame_fill(&self->frame, type, self->block, head_size + body_size, self->compressor);
    fwrite(&self->frame, size, 1, self->out);
}

static void write_start(cut *self, const gprof_record *process)
{
    const gprof_trace_header header = {.magic = GPROF_TRACE_MAGIC, .version = GPROF_TRACE_VERSION};
    fwrite(&header, sizeof header, 1, self->out);
    const gprof_start_block start = {
        .size = sizeof start,
        .pid = process->pid,
        .session = NO_SESSION,
        .rank = process->process.rank,
        .wall_offset_ns = process->process.wall_offset_ns,
        .origin = {.ns = process->start_ns},
        .anchor = {.ns = process->start_ns},
    };
    const char *const texts[] = {process->process.version, process->process.host, process->name,
                                 gprof_wire_table, "cut"};
    const size_t size =
        gprof_pack_texts((char *)self->block, RECORD_BYTES, texts, GPROF_COUNT(texts));
    write_block(self, GPROF_BLOCK_START, &start, sizeof start, self->block, size);
}

/* Calls and stacks refer to the registry, which is copied in whole entries as it grows. */
static void write_tables(cut *self, const gprof_tables *tables)
{
    const uint32_t unit = sizeof(gprof_entry_header);
    const uint32_t room = GPROF_BLOCK_BYTES_MAX - sizeof(uint64_t);
    while (self->tables_written < tables->size) {
        const uint64_t from = self->tables_written;
        uint32_t to = (uint32_t)GPROF_MIN(tables->size, from + room);
        if (to < tables->size) {
            gprof_entry last = (gprof_entry)(from / unit);
            for (gprof_entry next = last; next != 0 && next * unit <= to;
                 next = gprof_tables_next(tables, next)) {
                last = next;
            }
            to = last * unit > from ? last * unit : to;
        }
        write_block(self, GPROF_BLOCK_TABLES, &from, sizeof from, tables->bytes + from, to - from);
        self->tables_written = to;
    }
}

static void flush(cut *self)
{
    const gprof_stored_block head = {.pool_size = self->pool_size};
    if (self->records_size > 0) {
        memcpy(mempcpy(self->block, self->pool, self->pool_size), self->records,
               self->records_size);
        write_block(self, GPROF_BLOCK_RECORDS, &head, sizeof head, self->block,
                    self->pool_size + self->records_size);
    }
    gprof_map_clear(&self->pooled, free);
    memset(self->last, 0, sizeof self->last);
    self->is_pool_full = false;
    self->pool_size = 1; /* an offset of 0 is NULL */
    self->records_size = 0;
}

static uint32_t put_bytes(cut *self, const void *bytes, size_t size)
{
    if (size == 0) {
        return 0;
    }
    pooled *item = gprof_map_find(&self->pooled, bytes, size);
    if (item) {
        return item->offset;
    }
    if (size > POOL_BYTES - self->pool_size) {
        self->is_pool_full = true;
        return 0;
    }
    item = gprof_outfile_need(calloc(1, sizeof *item));
    item->offset = (uint32_t)self->pool_size;
    void *key = memcpy(self->pool + self->pool_size, bytes, size);
    self->pool_size += size;
    gprof_outfile_need(gprof_map_add(&self->pooled, &item->link, key, size) ? item : NULL);
    return item->offset;
}

static uint32_t put_text(cut *self, const char *text)
{
    return text ? put_bytes(self, text, strlen(text) + 1) : 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): the decoder bounds a path's depth */
static uint32_t put_path(cut *self, const gprof_path *path)
{
    if (!path) {
        return 0;
    }
    gprof_stored_path stored = {.parent = put_path(self, path->parent), .flags = path->flags};
    stored.name = put_text(self, path->name);
    stored.detail = put_text(self, path->detail);
    return put_bytes(self, &stored, sizeof stored);
}

static void put_pointers(cut *self, const gprof_record *record, uint64_t *words)
{
    memcpy(words, record, sizeof *record);
    for (uint64_t texts = gprof_stored_texts(record->kind); texts != 0; texts &= texts - 1) {
        uint64_t *word = &words[__builtin_ctzll(texts)];
        const char *text = NULL;
        memcpy(&text, word, sizeof text);
        *word = put_text(self, text);
    }
    if (record->kind == GPROF_RECORD_API) {
        const gprof_record_call *call = &record->call;
        words[GPROF_STORED_WORD(call.words)] =
            put_bytes(self, call->words, call->word_count * sizeof *call->words);
        words[GPROF_STORED_WORD(call.data)] = put_bytes(self, call->data, call->data_size);
    }
    words[GPROF_STORED_WORD(tables)] = 0;
    words[GPROF_STORED_WORD(path)] = put_path(self, record->path);
}

static void put_record(cut *self, const gprof_record *record)
{
    uint64_t words[GPROF_STORED_WORDS];
    put_pointers(self, record, words);
    if (self->is_pool_full || self->records_size + LONGEST_RECORD > RECORD_BYTES) {
        flush(self);
        put_pointers(self, record, words);
    }
    uint64_t *last = self->last[record->kind];
    uint64_t mask = 0;
    for (size_t i = 0; i < GPROF_STORED_WORDS; i++) {
        mask |= (uint64_t)(words[i] != last[i]) << i;
    }
    uint8_t *at = self->records + self->records_size;
    at = gprof_put_varint(gprof_put_varint(at, record->kind), mask);
    for (; mask != 0; mask &= mask - 1) {
        const int i = __builtin_ctzll(mask);
        at = gprof_put_varint(at, gprof_zigzag(words[i] - last[i]));
        last[i] = words[i];
    }
    self->records_size = (size_t)(at - self->records);
}

static void write_records(const gprof_record *const *records, size_t count, void *user)
{
    cut *self = user;
    for (size_t i = 0; i < count; i++) {
        const gprof_record *record = records[i];
        if (record->kind == GPROF_RECORD_PROCESS) {
            write_start(self, record);
            continue;
        }
        if (record->tables && (record->kind == GPROF_RECORD_API || record->stack != 0)) {
            write_tables(self, record->tables);
        }
        put_record(self, record);
    }
}

static void close_cut(void *user)
{
    cut *self = user;
    flush(self);
    ZSTD_freeCCtx(self->compressor);
    free(self);
}

gprof_status gprof_cut_sink(FILE *out, gprof_sink *sink)
{
    cut *self = gprof_outfile_need(calloc(1, sizeof *self));
    self->out = out;
    self->compressor = gprof_outfile_need(ZSTD_createCCtx());
    self->tables_written = sizeof(gprof_entry_header);
    flush(self);
    *sink = (gprof_sink){
        .size = sizeof *sink, .write = write_records, .close = close_cut, .user = self};
    return GPROF_OK;
}
