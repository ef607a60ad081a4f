/* The batch of records on its way out, and the texts that they point to. */
#include "reader/decoder/state.h"

#include <stdlib.h>

#define ARENA_BYTES (128 * GPROF_KIB)

typedef struct gprof_arena {
    struct gprof_arena *older;
    size_t used;
    uint8_t bytes[ARENA_BYTES];
} gprof_arena;

void *gprof_decoder_alloc(gprof_decoder *decoder, size_t size)
{
    void *memory = calloc(1, size);
    decoder->out_of_memory |= !memory;
    return memory;
}

char *gprof_decoder_text(gprof_decoder *decoder, const void *bytes, size_t size)
{
    char *text = size != 0 ? strndup(bytes, size) : NULL;
    decoder->out_of_memory |= size != 0 && !text;
    return text;
}

static bool grow(gprof_batch *batch)
{
    const size_t capacity = GPROF_MAX(2 * batch->capacity, (size_t)GPROF_BATCH_RECORDS + 32);
    const gprof_record **pointers = reallocarray(batch->pointers, capacity, sizeof(void *));
    if (!pointers) {
        return false;
    }
    batch->pointers = pointers;
    gprof_record *records = reallocarray(batch->records, capacity, sizeof *records);
    if (!records) {
        return false;
    }
    batch->records = records;
    batch->capacity = capacity;
    for (size_t i = 0; i < capacity; i++) {
        pointers[i] = &records[i];
    }
    return true;
}

GPROF_INLINE gprof_record *begin_record(gprof_decoder *decoder, const gprof_producer *source,
                                        gprof_record_kind kind, gprof_record *record)
{
    /* Small pieces are quicker than the string instruction that zeroing the whole compiles to. */
    enum {
        PIECE = 64
    };
#pragma GCC unroll 8
    for (size_t at = 0; at < sizeof *record; at += PIECE) {
        memset((char *)record + at, 0, GPROF_MIN((size_t)PIECE, sizeof *record - at));
    }
    record->size = sizeof *record;
    record->step = GPROF_NO_STEP;
    record->count = 1;
    record->name = "";
    record->kind = kind;
    record->pid = decoder->start.pid;
    record->tid = source ? source->tid : 0;
    record->start_ns = decoder->now_ns;
    record->end_ns = decoder->now_ns;
    record->tables = &decoder->tables;
    return record;
}

GPROF_COLD static gprof_record *
emit_past_capacity(gprof_decoder *decoder, const gprof_producer *source, gprof_record_kind kind)
{
    gprof_batch *batch = &decoder->batch;
    const bool has_grown = grow(batch);
    decoder->out_of_memory |= !has_grown;
    return begin_record(decoder, source, kind,
                        has_grown ? &batch->records[batch->count++] : &batch->spare);
}

gprof_record *gprof_emit(gprof_decoder *decoder, const gprof_producer *source,
                         gprof_record_kind kind)
{
    gprof_batch *batch = &decoder->batch;
    return batch->count < batch->capacity
               ? begin_record(decoder, source, kind, &batch->records[batch->count++])
               : emit_past_capacity(decoder, source, kind);
}

static void *reserve(gprof_decoder *decoder, size_t size)
{
    gprof_arena *arena = decoder->batch.arena;
    size = (size + 7) / 8 * 8;
    if (!arena || arena->used + size > ARENA_BYTES) {
        arena = size <= ARENA_BYTES ? malloc(sizeof *arena) : NULL;
        if (!arena) {
            decoder->out_of_memory = true;
            return NULL;
        }
        arena->older = decoder->batch.arena;
        arena->used = 0;
        decoder->batch.arena = arena;
    }
    arena->used += size;
    return arena->bytes + arena->used - size;
}

void *gprof_batch_copy(gprof_decoder *decoder, const void *bytes, size_t size)
{
    void *copy = size != 0 ? reserve(decoder, size) : NULL;
    return copy ? memcpy(copy, bytes, size) : NULL;
}

const char *gprof_batch_text(gprof_decoder *decoder, const char *text)
{
    return text ? gprof_batch_copy(decoder, text, strlen(text) + 1) : NULL;
}

const char *gprof_batch_unpack(gprof_decoder *decoder, const uint8_t **at, const uint8_t *end)
{
    const size_t room = (size_t)(end - *at);
    const size_t length = room != 0 ? strnlen((const char *)*at, room) : 0;
    char *text = length != 0 && length <= GPROF_WIRE_DATA_MAX ? reserve(decoder, length + 1) : NULL;
    if (text) {
        memcpy(text, *at, length);
        text[length] = '\0';
    }
    *at += GPROF_MIN(length + 1, room);
    return text;
}

void gprof_batch_clear(gprof_batch *batch)
{
    batch->count = 0;
    gprof_kernel_names_free(&batch->old_kernel_names);
    while (batch->arena && batch->arena->older) {
        gprof_arena *older = batch->arena->older;
        free(batch->arena);
        batch->arena = older;
    }
    if (batch->arena) {
        batch->arena->used = 0;
    }
}

void gprof_batch_free(gprof_batch *batch)
{
    gprof_batch_clear(batch);
    free(batch->arena);
    free(batch->records);
    free(batch->pointers);
}

bool gprof_decoder_hand_over(gprof_decoder *decoder, gprof_batch **batch)
{
    if (!*batch && !(*batch = gprof_decoder_alloc(decoder, sizeof **batch))) {
        return false;
    }
    gprof_batch full = decoder->batch;
    decoder->batch = **batch;
    gprof_batch_clear(&decoder->batch);

    /* The decoder's own tables go on growing. In a damaged trace, what a record's entry means would
     * then depend on how far ahead the decoder happens to be. */
    full.tables = &decoder->received_tables;
    full.tables_size = decoder->tables.size;
    for (size_t i = 0; i < full.count; i++) {
        full.records[i].tables = full.tables;
    }
    **batch = full;
    return true;
}

const gprof_record *const *gprof_batch_receive(const gprof_batch *batch, size_t *count)
{
    batch->tables->size = batch->tables_size;
    *count = batch->count;
    return batch->pointers;
}

size_t gprof_batch_bytes(const gprof_batch *batch)
{
    size_t bytes = batch->capacity * sizeof *batch->records;
    for (const gprof_arena *arena = batch->arena; arena; arena = arena->older) {
        bytes += arena->used;
    }
    return bytes;
}

void gprof_batch_delete(gprof_batch *batch)
{
    if (batch) {
        gprof_batch_free(batch);
        free(batch);
    }
}

const char *gprof_decoder_find_name(gprof_decoder *decoder, gprof_entry entry)
{
    const char *text = gprof_tables_text(&decoder->tables, entry);
    if (!text) {
        return GPROF_UNKNOWN_NAME;
    }
    decoder->known_texts[entry % GPROF_COUNT(decoder->known_texts)] = entry;
    return text;
}

void gprof_emit_note(gprof_decoder *decoder, uint32_t flags, const char *code, const char *message)
{
    gprof_record *record = gprof_emit(decoder, NULL, GPROF_RECORD_NOTE);
    record->flags = flags & GPROF_FLAG_GAP;
    record->name = code;
    record->detail = message;
    decoder->end.gaps += record->flags != 0;
}

void gprof_decoder_note_gap(gprof_decoder *decoder, const char *code, const char *message)
{
    for (size_t i = 0; i < GPROF_COUNT(decoder->noted); i++) {
        if (!decoder->noted[i]) {
            decoder->noted[i] = code;
            gprof_emit_note(decoder, GPROF_FLAG_GAP, code, message);
        }
        if (strcmp(decoder->noted[i], code) == 0) {
            return;
        }
    }
}

void gprof_decoder_note_damage(gprof_decoder *decoder)
{
    gprof_decoder_note_gap(decoder, "damaged", "parts of the trace are damaged, and were skipped");
}

void gprof_decoder_note_info(gprof_decoder *decoder, const char *code, const char *message)
{
    gprof_emit_note(decoder, 0, code, message);
}
