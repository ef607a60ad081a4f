/* The batch of records on its way out, and the texts that they point to. */
#include "reader/decoder/state.h"

#include <stdlib.h>

#define ARENA_BYTES (128 * GPROF_KIB)
#define CACHE_LINE 64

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
    const size_t capacity =
        GPROF_MAX(2 * batch->capacity, (size_t)GPROF_BATCH_RECORDS + GPROF_BATCH_SLACK);
    gprof_record *records =
        aligned_alloc(CACHE_LINE, capacity * (sizeof *records + sizeof(void *)));
    if (!records) {
        return false;
    }
    if (batch->records) {
        memcpy(records, batch->records, batch->count * sizeof *records);
        free(batch->records);
    }
    batch->records = records;
    batch->pointers = (gprof_record **)(records + capacity);
    batch->capacity = capacity;
    for (size_t i = 0; i < capacity; i++) {
        batch->pointers[i] = &records[i];
    }
    return true;
}

GPROF_COLD gprof_record *gprof_batch_extend(gprof_decoder *decoder)
{
    gprof_batch *batch = &decoder->batch;
    const bool has_grown = grow(batch);
    decoder->out_of_memory |= !has_grown;
    return has_grown ? &batch->records[batch->count++] : &decoder->spare;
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
    batch->finished = 0;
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
}

bool gprof_decoder_hand_over(gprof_decoder *decoder, gprof_batch **batch)
{
    if (!*batch && !(*batch = gprof_decoder_alloc(decoder, sizeof **batch))) {
        return false;
    }
    const gprof_batch full = decoder->batch;
    decoder->batch = **batch;
    gprof_batch_clear(&decoder->batch);
    **batch = full;
    return true;
}

gprof_batch_view gprof_batch_look(const gprof_batch *batch)
{
    gprof_batch_view view = {.records = batch->pointers, .count = batch->count};
    for (const gprof_arena *arena = batch->arena; arena; arena = arena->older) {
        view.text_bytes += arena->used;
    }
    return view;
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

const char *gprof_decoder_find_op(gprof_decoder *decoder, const gprof_producer *source,
                                  uint64_t entry, char **owned)
{
    const char *local = gprof_decoder_local_name(source, entry);
    const char *copy = !local  ? NULL
                       : owned ? *owned = gprof_decoder_text(decoder, local, strlen(local))
                               : gprof_batch_text(decoder, local);
    return copy ? copy : gprof_decoder_find_name(decoder, (gprof_entry)entry);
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
