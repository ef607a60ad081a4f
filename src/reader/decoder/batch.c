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
    const size_t capacity = GPROF_MAX(2 * batch->capacity, (size_t)2 * GPROF_BATCH_RECORDS);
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

gprof_record *gprof_emit(gprof_decoder *decoder, const gprof_producer *source,
                         gprof_record_kind kind)
{
    /* Copying this is quicker than the string instruction that zeroing compiles to. */
    static const gprof_record blank = {
        .size = sizeof blank,
        .step = GPROF_NO_STEP,
        .count = 1,
        .name = "",
    };
    gprof_batch *batch = &decoder->batch;
    gprof_record *record = &batch->spare;
    if (GPROF_LIKELY(batch->count < batch->capacity) || grow(batch)) {
        record = &batch->records[batch->count++];
    } else {
        decoder->out_of_memory = true;
    }
    enum {
        HALF = sizeof blank / 2
    };
    memcpy(record, &blank, HALF);
    memcpy((char *)record + HALF, (const char *)&blank + HALF, sizeof blank - HALF);
    record->kind = kind;
    record->pid = decoder->start.pid;
    record->tid = source ? source->tid : 0;
    record->start_ns = decoder->now_ns;
    record->end_ns = decoder->now_ns;
    record->tables = &decoder->tables;
    return record;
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

const char *gprof_decoder_name(const gprof_decoder *decoder, uint64_t entry)
{
    const char *text = gprof_tables_text(&decoder->tables, (gprof_entry)entry);
    return text ? text : GPROF_UNKNOWN_NAME;
}

const char *gprof_decoder_optional(const gprof_decoder *decoder, uint64_t entry)
{
    return entry != 0 ? gprof_decoder_name(decoder, entry) : NULL;
}

const char *gprof_decoder_op(gprof_decoder *decoder, const gprof_producer *source, uint64_t entry)
{
    const char *copy = gprof_batch_text(decoder, gprof_decoder_local_name(source, entry));
    return copy ? copy : gprof_decoder_optional(decoder, entry);
}

const char *gprof_decoder_keep_op(gprof_decoder *decoder, const gprof_producer *source,
                                  uint64_t entry, char **owned)
{
    const char *local = gprof_decoder_local_name(source, entry);
    *owned = local ? gprof_decoder_text(decoder, local, strlen(local)) : NULL;
    return *owned ? *owned : gprof_decoder_optional(decoder, entry);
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
